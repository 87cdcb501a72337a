//! Streams load-in-place items from archives, loose folders and servers.
//!
//! ```no_run
//! use lip::{Block, Storage};
//! use lip_stream::{Loader, Mount};
//!
//! let mut loader = Loader::new(Storage::with_capacity(64 << 20))?;
//! loader.mount(Mount::open("game.lipa")?);
//! let indices = loader.load::<Block<4096, u16>>("tower/indices");
//! while indices.is_loading() {
//!     loader.update(std::time::Duration::from_millis(2));
//! }
//! println!("{:?}", loader.get(&indices));
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | load items by name | [`Loader`], [`Handle`], [`Mount`] |
//! | load from any thread, or await a load | [`Requester`] |
//! | survive broken mods, or cache unused items | [`LoaderOptions`], and the feature `migrate` |
//! | load a seamless world around its viewers | [`regions`] |
//! | stream voxels by level of detail | [`octree`] |
//! | play music, or read a format of your own | [`RawFile`], [`scheduler`] |
//! | see where the time of a load went | [`log`] |
//! | look into archives and folders | [`archive`] |
//! | say where bytes come from, or make reads fail | [`device`] |
//! | learn what a disc would take | [`drive`] |
//! | do the reads and the decoding yourself | [`scheduler::Work`] |
//! | read from a web server, and cache that | `device::HttpFolder`, with the feature `http` or `https` |
//! | reload files as they are saved | `HotReload`, with the feature `hot-reload` |
//! | let a tool edit a running game | `live`, with the feature of that name |

#![forbid(unsafe_code)]

pub mod archive;
pub mod device;
pub mod drive;
pub mod limits;
#[cfg(feature = "live")]
pub mod live;
mod loader;
pub mod log;
mod mount;
pub mod octree;
pub mod regions;
#[cfg(feature = "hot-reload")]
mod reload;
pub mod scheduler;
mod sync;

pub use archive::Archive;
pub use loader::{
    Budget, Handle, Keeper, Load, LoadError, LoadMemory, LoadProgress, LoadState, Loader,
    LoaderOptions, Loading, MountedItem, Prefetch, Requester, Why,
};
pub use mount::{Mount, MountId, RawFile, RawReader};
#[cfg(feature = "hot-reload")]
pub use reload::HotReload;
pub use scheduler::{Priority, Scheduler};

/// The names that most games need, with those of [`lip::prelude`]: `use lip_stream::prelude::*`.
pub mod prelude {
    pub use crate::{Budget, Handle, Loader, Mount, Priority};
    pub use lip::prelude::*;
}

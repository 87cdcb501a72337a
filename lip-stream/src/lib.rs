//! Streams load-in-place items from archives, loose folders and servers.
//!
//! ```no_run
//! use lip::{Block, Storage};
//! use lip_stream::{Budget, Loader, Mount};
//!
//! let mut loader = Loader::new(Storage::with_capacity(64 << 20))?;
//! loader.mount(Mount::open("game.lipa")?);
//! let indices = loader.load::<Block<4096, u16>>("tower/indices");
//! while indices.is_loading() {
//!     loader.update(Budget::FRAME);
//! }
//! println!("{:?}", loader.get(&indices));
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | load items by name | [`Loader`], [`Handle`], [`Mount`] |
//! | load a seamless world around its viewers | [`regions`] |
//! | stream voxels by level of detail | [`octree`] |
//! | look into archives and folders | [`Archive`], [`Contents`], [`FolderScan`] |
//! | say where bytes come from | [`Device`], [`FileDevice`], [`MemoryDevice`] |
//! | learn what a disc would take | [`SimulatedDrive`], [`DriveModel`] |
//! | see how a game copes with bad reads | [`FaultyDevice`] |
//! | read from a web server | `HttpFolder`, with the feature `http` or `https` |
//! | reload files as they are saved | `HotReload`, with the feature `hot-reload` |
//! | let a tool edit a running game | `live`, with the feature of that name |

#![forbid(unsafe_code)]

mod archive;
mod device;
mod drive;
pub mod limits;
#[cfg(feature = "live")]
pub mod live;
mod loader;
mod log;
mod mount;
pub mod octree;
pub mod regions;
#[cfg(feature = "hot-reload")]
mod reload;
mod scheduler;

pub use archive::{
    Archive, ArchiveHeader, Contents, Deletion, EntryReader, FileEntry, Folder, FolderScan,
    ListedItem, LoadList, Run, UnitEntry,
};
pub use device::{Device, DriveId, Fault, FaultyDevice, FileDevice, MemoryDevice, Placement};
#[cfg(feature = "http")]
pub use device::{HttpDevice, HttpFolder, HttpOptions};
pub use drive::{
    Disc, DriveModel, DrivePreset, DriveStats, ReadTime, SeekSegment, SimulatedDevice,
    SimulatedDrive, UnknownDrive,
};
pub use loader::{Budget, Handle, Load, LoadError, LoadProgress, LoadState, Loader};
pub use log::{Event, HeadMove, ReadLog, Recording, Stage, StageTimer};
pub use mount::{Mount, MountId, RawFile};
#[cfg(feature = "hot-reload")]
pub use reload::HotReload;
pub use scheduler::{
    ClosedFile, Driver, Incoming, Music, MusicOptions, Pause, Piece, Priority, Request, RequestId,
    Scheduler, SchedulerHandle, SchedulerOptions, SchedulerStatus, Source,
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/streaming.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/archives.md")]
struct ArchivesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/devices.md")]
struct DevicesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/live.md")]
struct LiveManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/scheduler.md")]
struct SchedulerManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/regions.md")]
struct RegionsManual;

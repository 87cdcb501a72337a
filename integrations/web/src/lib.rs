//! Streams load-in-place archives into a page or a worker, by `fetch` with ranges from any static host.
//!
//! ```no_run
//! use lip::{Block, Storage};
//!
//! async fn start() -> Result<(), lip::Error> {
//!     let mut loader = lip_web::loader(Storage::with_capacity(64 << 20))?;
//!     loader.mount(lip_web::Site::new("assets").open_archive("game.lipa").await?);
//!     let indices = loader.load::<Block<4096, u16>>("tower/indices");
//!     // In each frame:
//!     loader.update(std::time::Duration::from_millis(2));
//!     println!("{}", indices.progress().fraction());
//!     Ok(())
//! }
//! ```
//!
//! Nothing may wait in a browser. So `Loader::wait` and `read_blocking` fail, and `Loader::finish` panics.

mod browser;
mod driver;
mod fetch;
mod file;
mod opening;
mod site;

pub use driver::{loader, scheduler};
pub use site::Site;

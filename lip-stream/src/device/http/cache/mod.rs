//! A bounded cache on disc, under HTTP devices.

mod file;
mod index;
mod store;

pub(super) use file::{CachedFile, Shelf};

use lip::Error;
use std::{fmt, path::Path, sync::Arc};
use store::Store;

/// Keeps the blocks that [`HttpFolder`](super::HttpFolder)s have fetched, from one run to the next.
///
/// When it is full, the block that was used longest ago goes. Each is checked as it is read, so a kill,
/// a power cut or a second process can cost a fetch, but never gives wrong bytes. Its clones share it.
///
/// ```no_run
/// use lip_stream::{Archive, device::{HttpCache, HttpFolder}};
///
/// let cache = HttpCache::open("downloads", 2 << 30)?;
/// let server = HttpFolder::new("http://127.0.0.1:7878")?.with_cache(cache);
/// let game = Archive::open_in(server, "game.lipa")?;
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone)]
pub struct HttpCache(Arc<Store>);

impl HttpCache {
    /// Files are fetched and kept in blocks of this many bytes.
    pub const BLOCK_SIZE: usize = super::HttpDevice::HEAD_SIZE;

    /// The lowest limit.
    pub const MIN_LIMIT: u64 = 1 << 20;

    /// Opens or makes the cache in `folder`. Its two files never take more than `limit` bytes
    /// together, and are cut down to that now.
    ///
    /// # Errors
    /// If `limit` is below [`MIN_LIMIT`](Self::MIN_LIMIT), or the files cannot be opened for writing.
    pub fn open(folder: impl AsRef<Path>, limit: u64) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let store = Store::open(folder, limit);
        Ok(Self(store.map_err(|error| Error::from(error).in_file(folder.display()))?.into()))
    }

    /// How many bytes of its limit are taken.
    #[must_use]
    pub fn size(&self) -> u64 {
        self.0.size()
    }

    /// The first thing that it could not keep since the last call, as on a full disc. Loads go on without the
    /// cache then, so ask this before you promise that something will play offline.
    #[must_use]
    pub fn take_error(&self) -> Option<Error> {
        self.0.take_error().map(|error| Error::from(error).in_file(self.0.folder.display()))
    }

    /// The place of the file that is called `name`.
    pub(super) fn shelf(&self, name: &str) -> Shelf {
        Shelf::new(self.0.clone(), name)
    }
}

impl fmt::Debug for HttpCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpCache").field(&self.0.folder).finish()
    }
}

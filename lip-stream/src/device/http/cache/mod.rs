//! A cache on disk for HTTP devices, with a size limit.

mod file;
mod index;
mod store;

pub(super) use file::{CachedFile, UrlRecord};

use lip::Error;
use std::{fmt, path::Path, sync::Arc};
use store::Store;

/// Keeps the blocks that [`HttpFolder`](super::HttpFolder)s have fetched, from one run to the next.
///
/// When the cache is full, the least recently used block is evicted. Each block is verified as it
/// is read, so a kill, a power cut or a second process can cost a fetch, but never gives wrong
/// bytes. Clones share the cache.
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

    /// The lowest size limit that [`open`](Self::open) accepts.
    pub const MIN_LIMIT: u64 = 1 << 20;

    /// Opens or creates the cache in `folder`. Its two files never take more than `limit` bytes
    /// together, and are truncated now if they do.
    ///
    /// # Errors
    /// If `limit` is below [`MIN_LIMIT`](Self::MIN_LIMIT), or the files cannot be opened for writing.
    pub fn open(folder: impl AsRef<Path>, limit: u64) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let store = Store::open(folder, limit);
        Ok(Self(store.map_err(|error| Error::from(error).in_file(folder.display()))?.into()))
    }

    /// How many bytes of the limit are in use.
    #[must_use]
    pub fn size(&self) -> u64 {
        self.0.size()
    }

    /// Takes the first error in storing a block since the last call, such as a full disk. Loads go
    /// on without the cache after such an error, so check this before you promise that something
    /// will play offline.
    #[must_use]
    pub fn take_error(&self) -> Option<Error> {
        self.0.take_error().map(|error| Error::from(error).in_file(self.0.folder.display()))
    }

    /// The record for the file called `name`.
    pub(super) fn url_record(&self, name: &str) -> UrlRecord {
        UrlRecord::new(self.0.clone(), name)
    }
}

impl fmt::Debug for HttpCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpCache").field(&self.0.folder).finish()
    }
}

//! A file on a web server, read by range requests.

// `folder` opens a device, from its `cache` or by a first request (`open`). `remote` reads ranges of
// one `version`. `client` sends each request, and `reply` checks its answer.

mod cache;
mod client;
mod download;
mod folder;
mod open;
mod options;
mod proxy;
mod remote;
mod reply;
mod request;
mod retry;
mod server;
#[cfg(feature = "https")]
mod tls;
mod url;
mod version;

pub use cache::HttpCache;
pub use folder::HttpFolder;
pub use options::HttpOptions;
pub use request::HttpRequest;
#[cfg(feature = "https")]
pub use tls::tls;

use super::{Advice, Device, available};
use cache::CachedFile;
use lip::Error;
use remote::{ReadTarget, RemoteFile};
use std::{fmt, io, num::NonZeroU32, ops::Range};

/// One version of a file on a web server.
///
/// Once the server has another version, reads that need the server fail with
/// [`StaleNetworkFileHandle`](io::ErrorKind::StaleNetworkFileHandle).
pub struct HttpDevice {
    remote: RemoteFile,
    local: LocalBytes,
    is_offline: bool,
}

/// What a device can read without the server.
enum LocalBytes {
    /// The first bytes, which came with the first response.
    Head(Vec<u8>),
    Cached(CachedFile),
}

impl HttpDevice {
    /// The bytes that opening a file fetches and keeps. A file of up to this size takes one request.
    pub const HEAD_SIZE: usize = 32 << 10;

    /// Opens the file at `url`, with connections of its own. An [`HttpFolder`] shares them between
    /// files, and takes options.
    ///
    /// # Errors
    /// If the server cannot be reached, or refuses. The error names the URL. A file that is absent
    /// gives [`io::ErrorKind::NotFound`] inside [`lip::ErrorKind::Io`], as with a
    /// [`FileDevice`](super::FileDevice).
    pub fn open(url: &str) -> Result<Self, Error> {
        HttpFolder::new(url)?.open_itself()
    }

    /// Whether the whole file had to be downloaded, because the server cannot serve it in ranges.
    #[must_use]
    pub fn is_downloaded(&self) -> bool {
        self.remote.is_downloaded()
    }

    /// Whether the file was opened from the cache without the server confirming its version.
    #[must_use]
    pub fn is_offline(&self) -> bool {
        self.is_offline
    }
}

impl Device for HttpDevice {
    fn size(&self) -> u64 {
        self.remote.version.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = available(self.size(), offset, buffer.len());
        let buffer = &mut buffer[..wanted];
        match &self.local {
            LocalBytes::Cached(file) => file.read(offset, buffer, &self.remote)?,
            LocalBytes::Head(head) => {
                let local = usize::try_from(offset).ok().and_then(|offset| head.get(offset..));
                let count = io::Read::read(&mut local.unwrap_or_default(), buffer)?;
                let mut ignore = |_: &[u8]| ();
                let rest =
                    ReadTarget::new(offset + count as u64, &mut buffer[count..], &mut ignore);
                self.remote.read(rest)?;
            }
        }
        Ok(wanted)
    }

    fn queue_depth(&self) -> NonZeroU32 {
        self.remote.client.options.connections
    }

    fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.end.saturating_sub(gap.start) <= self.max_gap()
    }

    /// With a cache, no unwanted block is fetched, so the same loads always need the same blocks.
    fn max_gap(&self) -> u64 {
        let max_gap = self.remote.client.options.max_gap;
        match self.local {
            LocalBytes::Head(_) => max_gap,
            LocalBytes::Cached(_) => max_gap.min(HttpCache::BLOCK_SIZE as u64 - 1),
        }
    }

    fn times_out(&self) -> bool {
        true
    }

    fn advise(&self, bytes: Range<u64>, advice: Advice) {
        if let LocalBytes::Cached(file) = &self.local {
            file.advise(bytes, advice);
        }
    }
}

impl fmt::Debug for HttpDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("HttpDevice");
        fields.field("url", &self.remote.route.url).field("size", &self.size()).finish()
    }
}

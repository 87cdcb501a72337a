//! The settings and limits of HTTP devices.

use crate::device::http_rules;
use std::{num::NonZeroU32, path::PathBuf, time::Duration};

/// How to talk to a server. Take the default, and set what differs.
///
/// ```
/// use lip_stream::device::HttpOptions;
///
/// let options = HttpOptions::default().retries(2).immutable(true);
/// assert_eq!((options.retries, options.immutable), (2, true));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpOptions {
    /// The longest wait for a DNS lookup, a connection, a response or its next bytes: 10 s by
    /// default.
    pub timeout: Duration,
    /// How often a request that may yet succeed is sent again: 4 times by default.
    pub retries: u32,
    /// The wait before the first retry, which doubles with each: 100 ms by default.
    pub backoff: Duration,
    /// The [queue depth](crate::device::Device::queue_depth), and how many connections stay open: 4 by
    /// default.
    pub connections: NonZeroU32,
    /// The largest gap between two reads that is fetched too, to save a request. The default of
    /// 256 KiB is about what arrives in a round trip of 20 ms at 100 Mbit/s.
    pub max_gap: u64,
    /// The largest file that is fetched whole, if it cannot be read in parts: 2 GiB by default.
    pub max_download: u64,
    /// The folder in which such a download is kept while it is open. By default the system's
    /// temporary folder.
    pub download_folder: Option<PathBuf>,
    /// Promises that a URL's content never changes, so that only its size is compared. This is for
    /// mirrors whose validators disagree, and servers that send none.
    pub immutable: bool,
    /// Certificates in PEM form, to trust in place of Mozilla's roots.
    #[cfg(feature = "https")]
    pub root_certificates: Option<String>,
}

impl HttpOptions {
    /// The most redirects that one request follows.
    pub const MAX_REDIRECTS: u32 = 10;

    /// The longest wait before a retry, unless the server asks for more.
    pub const MAX_BACKOFF: Duration = http_rules::MAX_BACKOFF;

    /// The longest `Retry-After` that requests wait out. While more is left, they fail at once.
    pub const MAX_RETRY_AFTER: Duration = http_rules::MAX_RETRY_AFTER;

    /// A longer [`timeout`](field@Self::timeout) counts as this.
    pub const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

    /// A transfer times out if it is slower than this many bytes a second. A transfer that breaks
    /// off after this many bytes has made progress, so its retry count restarts.
    pub const MIN_RATE: u64 = http_rules::PROGRESS;

    /// The default options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`timeout`](field@Self::timeout).
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets [`retries`](field@Self::retries).
    #[must_use]
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets [`backoff`](field@Self::backoff).
    #[must_use]
    pub fn backoff(self, backoff: Duration) -> Self {
        Self { backoff, ..self }
    }

    /// Sets [`connections`](field@Self::connections).
    #[must_use]
    pub fn connections(self, connections: NonZeroU32) -> Self {
        Self { connections, ..self }
    }

    /// Sets [`max_gap`](field@Self::max_gap).
    #[must_use]
    pub fn max_gap(self, max_gap: u64) -> Self {
        Self { max_gap, ..self }
    }

    /// Sets [`max_download`](field@Self::max_download).
    #[must_use]
    pub fn max_download(self, max_download: u64) -> Self {
        Self { max_download, ..self }
    }

    /// Sets [`download_folder`](field@Self::download_folder).
    #[must_use]
    pub fn download_folder(self, download_folder: impl Into<PathBuf>) -> Self {
        Self { download_folder: Some(download_folder.into()), ..self }
    }

    /// Sets [`immutable`](field@Self::immutable).
    #[must_use]
    pub fn immutable(self, immutable: bool) -> Self {
        Self { immutable, ..self }
    }

    /// Sets [`root_certificates`](field@Self::root_certificates).
    #[cfg(feature = "https")]
    #[must_use]
    pub fn root_certificates(self, root_certificates: impl Into<String>) -> Self {
        Self { root_certificates: Some(root_certificates.into()), ..self }
    }
}

impl Default for HttpOptions {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(10),
            retries: http_rules::RETRIES,
            backoff: http_rules::BACKOFF,
            connections: const { NonZeroU32::new(4).unwrap() },
            max_gap: 256 << 10,
            max_download: 2 << 30,
            download_folder: None,
            immutable: false,
            #[cfg(feature = "https")]
            root_certificates: None,
        }
    }
}

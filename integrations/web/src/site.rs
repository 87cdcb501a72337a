//! A folder on a static host.

use crate::fetch::{Ask, Failure, Reply};
use lip::Error;
use lip_stream::{Archive, Priority};
use std::{
    fmt, io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// A folder on a static host, whose archives stream by ranges.
#[derive(Clone)]
pub struct Site {
    /// The folder's URL, without a trailing slash.
    folder: String,
    /// The URL's query with its question mark, or empty.
    query: String,
    received: Arc<AtomicU64>,
}

impl Site {
    /// The largest file that is fetched whole into memory, if its server ignores ranges.
    pub const MAX_DOWNLOAD: u64 = 512 << 20;

    /// The folder at `url`, which may be relative to the page. A query, such as a CDN's token, goes
    /// with every request and into no error. Nothing is sent until an archive is opened.
    #[must_use]
    pub fn new(url: &str) -> Self {
        let url = url.trim().split('#').next().unwrap_or_default();
        let (folder, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        Self {
            folder: if folder.is_empty() { "." } else { folder.trim_end_matches('/') }.into(),
            query: query.into(),
            received: Arc::default(),
        }
    }

    /// Fetches the table of contents of the archive `name`, for a [`loader`](crate::loader) to mount.
    ///
    /// # Errors
    /// If a segment cannot be fetched or is of another build, or the contents are damaged.
    pub async fn open_archive(&self, name: &str) -> Result<Archive, Error> {
        if self
            .folder
            .split('/')
            .nth(2)
            .is_some_and(|host| self.folder.contains("//") && host.contains('@'))
        {
            let message = "a browser fetches no URL with a password: use a query or a cookie";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message).into());
        }
        crate::opening::open_archive(self, name).await
    }

    /// How many bytes have arrived so far, for this site and its clones together.
    #[must_use]
    pub fn bytes_received(&self) -> u64 {
        self.received.load(Relaxed)
    }

    pub(crate) async fn ask(
        &self,
        name: &str,
        ask: Ask,
        priority: Priority,
    ) -> Result<Reply, Failure> {
        let parts = name.split('/').map(|part| String::from(js_sys::encode_uri_component(part)));
        let url = format!("{}/{}{}", self.folder, Vec::from_iter(parts).join("/"), self.query);
        Reply::to(&url, ask, priority).await
    }

    /// The next bytes of `reply`, or `None` at its end.
    pub(crate) async fn receive(&self, reply: &Reply) -> Result<Option<Vec<u8>>, Failure> {
        let chunk = reply.chunk().await?;
        self.received.fetch_add(chunk.as_ref().map_or(0, Vec::len) as u64, Relaxed);
        Ok(chunk)
    }
}

/// Shows the URL without its query, which may hold a token.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.folder)
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Site").field(&self.folder).finish()
    }
}

//! A file on a web server, read by range requests.

mod client;
mod download;
mod folder;
mod open;
mod options;
mod reply;
mod retry;
mod url;

#[cfg(feature = "https")]
pub use client::tls;
pub use folder::HttpFolder;
pub use options::HttpOptions;

use super::{Device, FileDevice, available};
use crate::sync::lock;
use client::Client;
use download::Obstacle;
use lip::Error;
use reply::{Reply, Validator};
use retry::{Failure, retry};
use std::{
    fmt,
    io::{self, ErrorKind},
    num::NonZeroU32,
    ops::Range,
    sync::{Arc, Mutex},
};
use url::Url;

/// One version of a file on a web server.
///
/// Once the server has another version, reads that need the server fail with
/// [`StaleNetworkFileHandle`](ErrorKind::StaleNetworkFileHandle).
pub struct HttpDevice {
    client: Arc<Client>,
    url: Url,
    /// Where `url` last led.
    redirected: Mutex<Url>,
    size: u64,
    validator: Option<Validator>,
    /// The first bytes, which came with the first answer.
    head: Vec<u8>,
    /// All of the file, once it has turned out that it cannot be read in parts.
    copy: Mutex<Option<Arc<FileDevice>>>,
}

impl HttpDevice {
    /// The bytes that opening a file fetches and keeps. A file of up to this size takes one request.
    pub const HEAD_SIZE: usize = 32 << 10;

    /// Opens the file at `url`, with connections of its own. An [`HttpFolder`] shares them between
    /// files, and takes options.
    ///
    /// # Errors
    /// If the server cannot be reached, or refuses. The error names the URL. A file that is absent
    /// gives [`ErrorKind::NotFound`] inside [`lip::ErrorKind::Io`], as with a [`FileDevice`].
    pub fn open(url: &str) -> Result<Self, Error> {
        let HttpFolder { client, url } = HttpFolder::new(url)?;
        Self::connect(&client, url)
    }

    /// Whether the file had to be fetched whole, because of what its server lacks.
    #[must_use]
    pub fn is_downloaded(&self) -> bool {
        lock(&self.copy).is_some()
    }

    /// Gives an answer that is of the version that was opened.
    fn get(&self, bytes: Option<Range<u64>>) -> Result<Reply, Failure> {
        let target = lock(&self.redirected).clone();
        let mut reply = self.client.get(&target, bytes.clone());
        if reply.is_err() && target != self.url {
            // A redirect's signature expires, or its mirror goes away.
            *lock(&self.redirected) = self.url.clone();
            reply = self.client.get(&self.url, bytes);
        }
        let reply = reply.map_err(|failure| match failure {
            Failure::Lasting(error) if error.kind() == ErrorKind::NotFound => Failure::changed(),
            failure => failure,
        })?;
        if reply.size.is_some_and(|size| size != self.size)
            || reply.part.as_ref().is_some_and(Range::is_empty)
            || self.validator.as_ref().is_some_and(|validator| !reply.matches(validator))
        {
            return Err(Failure::changed());
        }
        *lock(&self.redirected) = reply.url.clone();
        Ok(reply)
    }

    /// Reads on from `buffer[filled]`, and counts there what arrives.
    fn read_once(&self, offset: u64, buffer: &mut [u8], filled: &mut usize) -> Result<(), Failure> {
        let (offset, buffer) = (offset + *filled as u64, &mut buffer[*filled..]);
        // A CDN may ignore a range just once, while it fills its cache.
        for _ in (0..2).take_while(|_| !self.is_downloaded()) {
            let mut reply = self.get(Some(offset..offset + buffer.len() as u64))?;
            if let Some(size) = reply.part_from(offset)? {
                let (size, before) = (available(size, 0, buffer.len()), *filled);
                let result = reply.fill(&mut buffer[..size], filled);
                let has_progressed = (*filled - before) as u64 >= HttpOptions::MIN_RATE;
                return result.map_err(|failure| match failure {
                    Failure::Passing(error, _) if has_progressed => Failure::Progressing(error),
                    failure => failure,
                });
            }
        }
        *filled += self.download()?.read_at(offset, buffer).map_err(Failure::Lasting)?;
        Ok(())
    }

    /// The copy. One thread fetches it, while the others wait.
    fn download(&self) -> Result<Arc<FileDevice>, Failure> {
        let (mut copy, limit) = (lock(&self.copy), self.client.options.max_download);
        if let Some(copy) = &*copy {
            return Ok(copy.clone());
        }
        Obstacle::IgnoresRange.check_size(self.size, limit)?;
        let file = Obstacle::IgnoresRange.download(self.get(None)?, limit)?;
        if file.size() != self.size {
            return Err(Failure::changed());
        }
        Ok(copy.insert(Arc::new(file)).clone())
    }
}

impl Device for HttpDevice {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = available(self.size, offset, buffer.len());
        let kept = usize::try_from(offset).ok().and_then(|offset| self.head.get(offset..));
        let mut filled = io::Read::read(&mut kept.unwrap_or_default(), buffer)?;
        if filled < wanted {
            let read = || self.read_once(offset, &mut buffer[..wanted], &mut filled);
            retry(&self.client.options, read)
                .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.url)))?;
        }
        Ok(filled)
    }

    fn queue_depth(&self) -> NonZeroU32 {
        self.client.options.connections
    }

    fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.end.saturating_sub(gap.start) <= self.client.options.max_gap
    }
}

impl fmt::Debug for HttpDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpDevice").field("url", &self.url).field("size", &self.size).finish()
    }
}

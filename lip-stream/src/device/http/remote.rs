//! Reads ranges of one version of a file from its server.

use super::{
    HttpOptions,
    client::{Client, RequestKind, Route},
    download::DownloadReason,
    reply::Reply,
    retry::{Failure, pause, retry},
    version::Version,
};
use crate::{
    device::{Device, FileDevice, available},
    sync::lock,
};
use std::{
    io::{self, ErrorKind},
    ops::Range,
    sync::{Arc, Mutex},
};

pub(super) struct RemoteFile {
    pub(super) client: Client,
    pub(super) route: Arc<Route>,
    pub(super) version: Version,
    /// The downloaded file, once the server has turned out not to serve ranges.
    copy: Mutex<Option<Arc<FileDevice>>>,
}

/// A buffer for the bytes from some offset, which may take several replies to fill.
pub(super) struct ReadTarget<'a> {
    offset: u64,
    buffer: &'a mut [u8],
    filled: usize,
    /// Called with all the filled bytes whenever more have arrived.
    on_arrival: &'a mut dyn FnMut(&[u8]),
}

impl<'a> ReadTarget<'a> {
    pub(super) fn new(
        offset: u64,
        buffer: &'a mut [u8],
        on_arrival: &'a mut dyn FnMut(&[u8]),
    ) -> Self {
        Self { offset, buffer, filled: 0, on_arrival }
    }

    /// The range of the file that is still missing.
    fn missing(&self) -> Range<u64> {
        self.offset + self.filled as u64..self.offset + self.buffer.len() as u64
    }

    fn advance(&mut self, count: usize) {
        self.filled += count;
        (self.on_arrival)(&self.buffer[..self.filled]);
    }

    /// Reads the missing bytes from `reply`, whose body has `size` bytes.
    pub(super) fn take(&mut self, reply: &mut Reply, size: u64) -> Result<(), Failure> {
        let end = self.filled + available(size, 0, self.buffer.len() - self.filled);
        while self.filled < end {
            match reply.read(&mut self.buffer[self.filled..end])? {
                0 => return Err(reply.cut_short()),
                count => self.advance(count),
            }
        }
        // A connection returns to the pool only once the end of its chunks has been seen.
        _ = reply.read(&mut [0]);
        Ok(())
    }
}

impl RemoteFile {
    pub(super) fn new(
        client: Client,
        route: Arc<Route>,
        version: Version,
        copy: Option<FileDevice>,
    ) -> Self {
        Self { client, route, version, copy: Mutex::new(copy.map(Arc::new)) }
    }

    pub(super) fn is_downloaded(&self) -> bool {
        lock(&self.copy).is_some()
    }

    /// Fills all of `target_buffer`, whose range must be within the file.
    pub(super) fn read(&self, mut target_buffer: ReadTarget<'_>) -> io::Result<()> {
        while !target_buffer.missing().is_empty() {
            retry(&self.client.options, || self.read_once(&mut target_buffer)).map_err(
                |error| io::Error::new(error.kind(), format!("{}: {error}", self.route.url)),
            )?;
        }
        Ok(())
    }

    /// Fills at least one byte, or fails.
    fn read_once(&self, target_buffer: &mut ReadTarget<'_>) -> Result<(), Failure> {
        let (bytes, options) = (target_buffer.missing(), &self.client.options);
        for tries in (1..).take_while(|_| !self.is_downloaded()) {
            let mut reply = self.get(RequestKind::Range(bytes.clone()))?;
            if let Some(size) = reply.part_from(bytes.start)? {
                let result = target_buffer.take(&mut reply, size);
                let has_progressed =
                    target_buffer.missing().start - bytes.start >= HttpOptions::MIN_RATE;
                return result.map_err(|failure| match failure {
                    Failure::Transient(error) if has_progressed => Failure::Progressing(error),
                    failure => failure,
                });
            }
            if !reply.should_retry_range(tries, options) {
                break;
            }
            drop(reply);
            pause(options, tries - 1);
        }
        let rest = &mut target_buffer.buffer[target_buffer.filled..];
        self.download()?.read_exact_at(bytes.start, rest).map_err(Failure::Permanent)?;
        target_buffer.advance((bytes.end - bytes.start) as usize);
        Ok(())
    }

    /// Sends a request, and checks that the reply is of the version that was opened.
    fn get(&self, kind: RequestKind) -> Result<Reply, Failure> {
        let reply = self.client.get(&self.route, &kind).map_err(|failure| match failure {
            Failure::Permanent(error) if error.kind() == ErrorKind::NotFound => Failure::changed(),
            failure => failure,
        })?;
        if reply.part.as_ref().is_some_and(Range::is_empty) || !self.version.matches(&reply) {
            self.route.forget_redirect();
            return Err(Failure::changed());
        }
        Ok(reply)
    }

    /// Downloads the whole file, once. One thread fetches it while the others wait.
    fn download(&self) -> Result<Arc<FileDevice>, Failure> {
        let (mut copy, options) = (lock(&self.copy), &self.client.options);
        if let Some(copy) = &*copy {
            return Ok(copy.clone());
        }
        DownloadReason::IgnoresRange.check_size(self.version.size, options)?;
        let file =
            DownloadReason::IgnoresRange.download(&mut self.get(RequestKind::Whole)?, options)?;
        if file.size() != self.version.size {
            return Err(Failure::changed());
        }
        Ok(copy.insert(Arc::new(file)).clone())
    }
}

//! The mounted files that are not units.

use crate::{
    Priority,
    archive::FileEntry,
    scheduler::{Request, RequestId, SchedulerHandle, Source},
};
use lip::Error;
use std::{ops::Range, sync::Arc};

/// A mounted raw file, from [`Loader::file`](crate::Loader::file).
#[derive(Clone, Debug)]
pub struct RawFile {
    pub(super) entry: Arc<FileEntry>,
    /// A loose file has none.
    pub(super) checksum: Option<u32>,
    pub(super) source: Source,
    pub(super) scheduler: SchedulerHandle,
}

impl RawFile {
    /// Its bytes.
    #[must_use]
    pub fn size(&self) -> u64 {
        self.entry.size
    }

    /// Reads all of it, and calls `done` on one of the scheduler's workers.
    ///
    /// A file in an archive is held against its checksum. If that is wrong it is read again, from
    /// another copy if there is one. If the request is cancelled, `done` is dropped.
    pub fn read_with(
        &self,
        priority: Priority,
        done: impl FnOnce(Result<Vec<u8>, Error>) + Send + 'static,
    ) -> RequestId {
        let whole = crate::scheduler::gather(self.checksum, done);
        self.scheduler.read_with(self.request().priority(priority), whole)
    }

    /// As [`read_with`](Self::read_with), but goes before all priorities and waits.
    ///
    /// # Errors
    /// If no copy can be read, or none is intact.
    pub fn read_blocking(&self) -> Result<Vec<u8>, Error> {
        self.scheduler.read_checked(self.request(), self.checksum)
    }

    /// A request for all of it, from the nearest copy, for a stream such as music. Nothing checks
    /// the pieces that it gives.
    pub fn request(&self) -> Request {
        self.request_range(0..self.size())
    }

    /// A request for those of `bytes` that it has.
    pub fn request_range(&self, bytes: Range<u64>) -> Request {
        let (start, end) = (bytes.start.min(self.size()), bytes.end.min(self.size()));
        let FileEntry { name, copies, .. } = &*self.entry;
        let first = Request::new(&**name, &self.source, copies[0] + start..copies[0] + end);
        copies[1..].iter().fold(first, |request, copy| request.or(&self.source, copy + start))
    }
}

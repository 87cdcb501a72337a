//! The mounted files that are not units.

use super::{Mount, MountId, RawReader};
use crate::{
    Priority,
    archive::{FileEntry, without_path},
    scheduler::{ClosedFile, Request, RequestId, SchedulerHandle, Source},
};
use lip::Error;
use std::{ops::Range, sync::Arc};

/// The largest file for [`RawFile::read_if_cached`]. For a larger file, the cost of a request is
/// negligible.
const MAX_CACHED_READ: u64 = 16 << 10;

/// A raw file in a catalog.
pub(super) struct MountedFile(Arc<FileEntry>);

impl MountedFile {
    pub(super) fn new(entry: FileEntry) -> Self {
        Self(Arc::new(entry))
    }

    pub(super) fn name(&self) -> &str {
        &self.0.name
    }

    /// Creates the [`RawFile`]. A loose file is opened again for each read, unless its mount's
    /// device is wrapped.
    pub(super) fn open(
        &self,
        id: MountId,
        mount: &Mount,
        source: &Source,
        scheduler: SchedulerHandle,
    ) -> RawFile {
        let entry = self.0.clone();
        let checksum = mount.folder.is_none().then_some(entry.checksum);
        let files = mount.folder.as_ref().filter(|_| !mount.is_wrapped || entry.copies.is_empty());
        let Some(files) = files else {
            return RawFile {
                entry,
                mount: id,
                checksum,
                source: source.clone(),
                is_own_file: false,
                scheduler,
            };
        };
        let (folder, name) = (files.folder.clone(), entry.name.clone());
        let file = ClosedFile::new(move || folder.open(&name).map_err(without_path));
        let source = file.timing_out_like(&mount.device).into();
        RawFile { entry, mount: id, checksum, source, is_own_file: true, scheduler }
    }
}

/// A mounted raw file, from [`Loader::file`](crate::Loader::file).
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::fs::write(folder.path().join("credits.txt"), "Thanks for playing")?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(folder.path())?);
/// let credits = loader.file("credits.txt").unwrap();
/// assert_eq!(credits.size(), 18);
/// assert_eq!(credits.read_blocking()?, b"Thanks for playing");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RawFile {
    pub(super) entry: Arc<FileEntry>,
    mount: MountId,
    /// The file's CRC-32. A loose file has none.
    pub(super) checksum: Option<u32>,
    source: Source,
    /// Whether `source` is this file alone, and not its whole mount.
    is_own_file: bool,
    pub(super) scheduler: SchedulerHandle,
}

impl RawFile {
    /// The file's path within its mount.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.entry.name
    }

    /// The mount that supplies the file.
    #[must_use]
    pub fn mount(&self) -> MountId {
        self.mount
    }

    /// The file's size in bytes. For a loose file, this is its size when it was mounted or last
    /// [refreshed](crate::Loader::refresh).
    #[must_use]
    pub fn size(&self) -> u64 {
        self.entry.size
    }

    /// The file as [`Read`](std::io::Read) and [`Seek`](std::io::Seek), for a decoder.
    #[must_use]
    pub fn reader(&self) -> RawReader {
        RawReader::new(self.clone())
    }

    /// Reads the whole file, and calls `done` on one of the scheduler's workers.
    ///
    /// A file in an archive is verified against its checksum. On a mismatch it is read again, from
    /// another copy if there is one. If the request is cancelled, `done` is dropped without being
    /// called.
    pub fn read_with(
        &self,
        priority: Priority,
        done: impl FnOnce(Result<Vec<u8>, Error>) + Send + 'static,
    ) -> RequestId {
        self.read_with_progress(priority, |_| (), done)
    }

    /// As [`read_with`](Self::read_with), and tells `progress` how many bytes have arrived, after each piece.
    pub fn read_with_progress(
        &self,
        priority: Priority,
        mut progress: impl FnMut(u64) + Send + 'static,
        done: impl FnOnce(Result<Vec<u8>, Error>) + Send + 'static,
    ) -> RequestId {
        let mut gather = crate::scheduler::gather(self.checksum, done);
        self.scheduler.read_with(self.request().priority(priority), move |piece| {
            if let Ok(piece) = &piece {
                progress(piece.offset() + piece.len() as u64);
            }
            gather(piece);
        })
    }

    /// Returns a small file of an archive at once, if the operating system has it in memory. It
    /// never waits.
    ///
    /// This is several times cheaper than a request. `None` means that the file must be read in
    /// another way: it is loose, is over 16 KiB, is not
    /// [cached](crate::device::Device::read_cached) or is damaged, or the scheduler is paused or
    /// logging.
    #[must_use]
    pub fn read_if_cached(&self) -> Option<Vec<u8>> {
        let checksum = self.checksum.filter(|_| self.size() <= MAX_CACHED_READ)?;
        if self.scheduler.log().is_on() || self.scheduler.is_paused() {
            return None;
        }
        let mut bytes = vec![0; self.size() as usize];
        let is_read =
            self.source.open_device()?.read_cached(*self.entry.copies.first()?, &mut bytes);
        (is_read && crc32fast::hash(&bytes) == checksum).then_some(bytes)
    }

    /// As [`read_with`](Self::read_with), but blocks until the file has been read. The read goes
    /// ahead of all priorities.
    ///
    /// # Errors
    /// If no copy can be read, or none is intact.
    pub fn read_blocking(&self) -> Result<Vec<u8>, Error> {
        self.scheduler.read_checked(self.request(), self.checksum)
    }

    /// A request for the whole file from its nearest copy, for a stream such as music. Its pieces
    /// are not verified against the checksum.
    pub fn request(&self) -> Request {
        if self.is_own_file {
            return Request::whole(&*self.entry.name, &self.source);
        }
        self.request_range(0..self.size())
    }

    /// A request for a range of the file. The range is clamped to the file's size.
    pub fn request_range(&self, bytes: Range<u64>) -> Request {
        let (start, end) = (bytes.start.min(self.size()), bytes.end.min(self.size()));
        let FileEntry { name, copies, .. } = &*self.entry;
        if self.is_own_file {
            return Request::new(&**name, &self.source, start..end);
        }
        let starts = copies.iter().map(|copy| copy + start);
        Request::of_copies(name.as_str().into(), &self.source, starts, end.saturating_sub(start))
    }
}

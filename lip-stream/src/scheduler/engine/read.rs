//! A read that the engine submits to its own I/O, and finishes.

use super::{EngineJob, Work, dropped, job::JobKind};
use crate::{
    Priority,
    device::{Device, EnginePlace, check_count},
    scheduler::{
        shared::Shared,
        task::{ReadSuccess, ReadTask, failed_read},
    },
    sync::contain_panic,
};
use std::{any::Any, fmt, io, ops::Range, sync::Arc};

/// A read for the engine to make: fill the [buffer](Self::buffer) from an [offset](Self::offset) of
/// one of the engine's [files](Self::file). Any thread may [`finish`](Self::finish) it.
///
/// The buffer keeps its address when this value is moved. Keep the value alive until the system has
/// stopped writing to the buffer. Dropping it without finishing it fails the read.
#[must_use = "a read that is dropped fails"]
pub struct EngineRead {
    shared: Arc<Shared>,
    /// `None` only after `finish` or `drop` has taken it.
    split_read: Option<SplitRead>,
    range: EngineFileRange,
}

/// One read of the scheduler. It takes several [`EngineRead`]s if it spans files or a read is
/// short.
pub(super) struct SplitRead {
    task: Box<ReadTask>,
    /// How many bytes of the buffer have been read.
    filled: usize,
}

/// The next bytes of a [`SplitRead`] that lie in one of the engine's files.
struct EngineFileRange {
    device: Arc<dyn Device>,
    device_size: u64,
    /// The range of the whole read on the device.
    all_bytes: Range<u64>,
    place: EnginePlace,
}

impl SplitRead {
    pub(super) fn new(task: ReadTask) -> Self {
        Self { task: Box::new(task), filled: 0 }
    }

    /// Makes a read for the engine, or a job that calls the device if the bytes are not in one of
    /// the engine's files. The lock must not be held.
    pub(super) fn into_work(mut self, shared: Arc<Shared>) -> Work {
        match contain_panic("the device", || self.next_range()) {
            Ok(Some(range)) => {
                // A span of `tracing` cannot stay entered while the engine reads.
                self.task.trace = Default::default();
                Work::Read(EngineRead { shared, split_read: Some(self), range })
            }
            _ => Work::Job(EngineJob::new(
                shared.clone(),
                &mut shared.lock(),
                JobKind::Read(self.task),
            )),
        }
    }

    fn next_range(&self) -> Option<EngineFileRange> {
        let device = self.task.source.open_device()?.clone();
        let device_size = device.size();
        let all_bytes = self.task.span.in_file_of(device_size);
        let offset = all_bytes.start + self.filled as u64;
        let place = device.engine_place(offset)?.at_most(all_bytes.end - offset);
        (!place.bytes.is_empty()).then_some(EngineFileRange {
            device,
            device_size,
            all_bytes,
            place,
        })
    }
}

impl EngineFileRange {
    fn len(&self) -> usize {
        (self.place.bytes.end - self.place.bytes.start) as usize
    }
}

impl EngineRead {
    /// The file handle that the device gave to [`EnginePlace::new`], or `None` if it is not a `T`.
    #[must_use]
    pub fn file<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.range.place.file.clone().downcast().ok()
    }

    /// The offset in the file at which the read starts.
    #[must_use]
    pub fn offset(&self) -> u64 {
        self.range.place.bytes.start
    }

    /// The memory to fill. It is not empty.
    pub fn buffer(&mut self) -> &mut [u8] {
        let Some(SplitRead { task, filled }) = &mut self.split_read else { return &mut [] };
        &mut task.buffer.bytes_mut()[*filled..][..self.range.len()]
    }

    /// The read's priority. Music, and a read that a thread waits for, count as high.
    #[must_use]
    pub fn priority(&self) -> Priority {
        self.split_read.as_ref().map(|it| it.task.priority).unwrap_or_default()
    }

    /// Reports how many bytes were read into the start of the buffer, or the error.
    ///
    /// The rest of a short read comes as another `EngineRead`. After an error the scheduler
    /// retries, as it does for any device.
    pub fn finish(mut self, count: io::Result<usize>) {
        self.end(count);
    }

    fn end(&mut self, count: io::Result<usize>) {
        let Some(mut split_read) = self.split_read.take() else { return };
        let (EngineFileRange { device, device_size, all_bytes, .. }, shared) =
            (&self.range, &self.shared);
        let count = check_count(count, self.offset(), self.range.len());
        if let Ok(count) = &count {
            split_read.filled += count;
        }
        if count.is_ok() && (split_read.filled as u64) < all_bytes.end - all_bytes.start {
            let mut state = shared.lock();
            if !state.closed && state.reads_in_flight.contains_key(&split_read.task.id) {
                return state.backlog.unfinished.push_back(split_read);
            }
        }
        let success = count.map_err(|error| failed_read(all_bytes, &error)).map(|_| ReadSuccess {
            device: device.clone(),
            file_size: *device_size,
            placement: None,
            time: None,
        });
        let (drive, completed) = (split_read.task.drive, split_read.task.end(success));
        shared.complete_real_time_read(&mut shared.lock(), drive, completed);
    }
}

impl Drop for EngineRead {
    fn drop(&mut self) {
        if self.split_read.is_some() {
            self.end(Err(dropped("read")));
        }
    }
}

impl fmt::Debug for EngineRead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EngineRead").field("bytes", &self.range.place.bytes).finish_non_exhaustive()
    }
}

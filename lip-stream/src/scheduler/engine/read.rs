//! A read that the engine submits to its own I/O, and finishes.

use super::{EngineJob, Work, dropped, job::Duty};
use crate::{
    Priority,
    device::{Device, EnginePlace, check_count},
    scheduler::{
        shared::Shared,
        task::{Task, Transfer, failed_read},
    },
    sync::contain_panic,
};
use std::{any::Any, fmt, io, ops::Range, sync::Arc};

/// Asks for the bytes of one of the engine's [files](Self::file), from an [offset](Self::offset), in a
/// [buffer](Self::buffer). Any thread may [`finish`](Self::finish) it.
///
/// The buffer keeps its address when this is moved, so keep this until the system has let go of the
/// buffer. If it is dropped instead of finished, the read has failed.
#[must_use = "a read that is dropped fails"]
pub struct EngineRead {
    shared: Arc<Shared>,
    /// Only `finish` and `drop` take it.
    reading: Option<Reading>,
    part: Part,
}

/// One read of the scheduler's. It takes several of the engine's if it spans files, or comes short.
pub(super) struct Reading {
    task: Box<Task>,
    /// How many bytes of the buffer have been read.
    filled: usize,
}

/// The next bytes of a [`Reading`] that are in one file.
struct Part {
    device: Arc<dyn Device>,
    device_size: u64,
    /// Those of the whole reading, on the device.
    all_bytes: Range<u64>,
    place: EnginePlace,
}

impl Reading {
    pub(super) fn new(task: Task) -> Self {
        Self { task: Box::new(task), filled: 0 }
    }

    /// A read for the engine, or else a job that calls the device. The lock must not be held.
    pub(super) fn into_work(mut self, shared: Arc<Shared>) -> Work {
        match contain_panic("the device", || self.next_part()) {
            Ok(Some(part)) => {
                // A span of `tracing` cannot stay entered while the engine reads.
                self.task.trace = Default::default();
                Work::Read(EngineRead { shared, reading: Some(self), part })
            }
            _ => {
                Work::Job(EngineJob::new(shared.clone(), &mut shared.lock(), Duty::Read(self.task)))
            }
        }
    }

    fn next_part(&self) -> Option<Part> {
        let device = self.task.source.open_device()?.clone();
        let device_size = device.size();
        let all_bytes = self.task.span.in_file_of(device_size);
        let offset = all_bytes.start + self.filled as u64;
        let place = device.engine_place(offset)?.at_most(all_bytes.end - offset);
        (!place.bytes.is_empty()).then_some(Part { device, device_size, all_bytes, place })
    }
}

impl Part {
    fn len(&self) -> usize {
        (self.place.bytes.end - self.place.bytes.start) as usize
    }
}

impl EngineRead {
    /// The handle that the device has given to [`EnginePlace::new`], unless that is no `T`.
    #[must_use]
    pub fn file<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.part.place.file.clone().downcast().ok()
    }

    /// Where in that file to start.
    #[must_use]
    pub fn offset(&self) -> u64 {
        self.part.place.bytes.start
    }

    /// The memory to fill. It is not empty.
    pub fn buffer(&mut self) -> &mut [u8] {
        let Some(Reading { task, filled }) = &mut self.reading else { return &mut [] };
        &mut task.buffer.bytes_mut()[*filled..][..self.part.len()]
    }

    /// How urgent it is. Music, and a read that a thread waits for, count as high.
    #[must_use]
    pub fn priority(&self) -> Priority {
        self.reading.as_ref().map(|it| it.task.priority).unwrap_or_default()
    }

    /// Says how many bytes are now at the start of the buffer, or why there are none. The rest of a
    /// short read comes as another. After an error the scheduler tries again, as for any device.
    pub fn finish(mut self, count: io::Result<usize>) {
        self.end(count);
    }

    fn end(&mut self, count: io::Result<usize>) {
        let Some(mut reading) = self.reading.take() else { return };
        let (Part { device, device_size, all_bytes, .. }, shared) = (&self.part, &self.shared);
        let count = check_count(count, self.offset(), self.part.len());
        reading.filled += count.as_ref().unwrap_or(&0);
        if count.is_ok() && (reading.filled as u64) < all_bytes.end - all_bytes.start {
            let mut state = shared.lock();
            if !state.closed && state.flights.contains_key(&reading.task.id) {
                return state.backlog.unfinished.push_back(reading);
            }
        }
        let transfer = count.map_err(|error| failed_read(all_bytes, &error)).map(|_| Transfer {
            device: device.clone(),
            file_size: *device_size,
            placement: None,
            time: None,
        });
        let (drive, landing) = (reading.task.drive, reading.task.end(transfer));
        shared.land_in_real_time(&mut shared.lock(), drive, landing);
    }
}

impl Drop for EngineRead {
    fn drop(&mut self) {
        if self.reading.is_some() {
            self.end(Err(dropped("read")));
        }
    }
}

impl fmt::Debug for EngineRead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EngineRead").field("bytes", &self.part.place.bytes).finish_non_exhaustive()
    }
}

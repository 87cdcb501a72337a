//! The call to a device, which is made without the scheduler's lock.

use super::{Priority, Source, buffer::Buffer, destination::DirectRead, machine::ReadSpan};
use crate::{
    device::{Device, DriveId, Placement},
    drive::ReadTime,
    log::ReadTrace,
    sync::contain_panic,
};
use std::{io, mem, ops::Range, sync::Arc};

/// What a driver needs in order to make a read.
pub(super) struct ReadTask {
    pub(super) id: u64,
    pub(super) drive: DriveId,
    pub(super) priority: Priority,
    pub(super) source: Source,
    pub(super) span: ReadSpan,
    pub(super) buffer: Buffer,
    pub(super) direct_reads: Vec<DirectRead>,
    pub(super) trace: ReadTrace,
}

/// A read that has ended, with its result.
pub(super) struct CompletedRead {
    pub(super) id: u64,
    /// `None` for a read that timed out, since the device may still write to its buffer.
    pub(super) buffer: Option<Buffer>,
    pub(super) result: io::Result<ReadSuccess>,
}

pub(super) struct ReadSuccess {
    pub(super) device: Arc<dyn Device>,
    pub(super) file_size: u64,
    pub(super) placement: Option<Placement>,
    /// The time that a simulated drive has charged.
    pub(super) time: Option<ReadTime>,
}

impl ReadTask {
    pub(super) fn perform(mut self) -> CompletedRead {
        let Self { source, span, buffer, direct_reads, trace, .. } = &mut self;
        let read = || {
            let spans = mem::take(trace).enter(span.start);
            let device = source.open()?;
            let file_size = device.size();
            let bytes = span.in_file_of(file_size);
            let size = (bytes.end - bytes.start) as usize;
            let buffer = &mut buffer.bytes_mut()[..size];
            let time = if direct_reads.is_empty() || !device.reads_in_place() {
                device.read_timed(bytes.start, buffer)
            } else {
                read_in_place(&*device, bytes.start, buffer, direct_reads).map(|()| None)
            };
            let time = time.map_err(|error| failed_read(&bytes, &error))?;
            spans.end(time);
            Ok(ReadSuccess { file_size, placement: device.placement(), time, device })
        };
        let result = contain_panic("the device", read).flatten();
        self.end(result)
    }

    /// Ends the read with `result`. The scheduler's lock must not be held, since this may close the
    /// device.
    pub(super) fn end(self, result: io::Result<ReadSuccess>) -> CompletedRead {
        let Self { id, source, buffer, .. } = self;
        if result.is_err() {
            source.forget_device();
        }
        _ = contain_panic("the device", || drop(source));
        CompletedRead { id, buffer: Some(buffer), result }
    }
}

pub(super) fn failed_read(bytes: &Range<u64>, cause: &io::Error) -> io::Error {
    let (size, offset) = (bytes.end - bytes.start, bytes.start);
    io::Error::new(cause.kind(), format!("reading {size} bytes at offset {offset} failed: {cause}"))
}

/// Reads the bytes from `start` on. The ranges in `direct_reads` go to their destinations, and all
/// other bytes to their usual offsets in `buffer`.
fn read_in_place(
    device: &dyn Device,
    start: u64,
    buffer: &mut [u8],
    direct_reads: &[DirectRead],
) -> io::Result<()> {
    let (end, mut done) = (start + buffer.len() as u64, start);
    let mut read_to_buffer = |bytes: Range<u64>| {
        let part = &mut buffer[(bytes.start - start) as usize..(bytes.end - start) as usize];
        if part.is_empty() { Ok(()) } else { device.read_exact_at(bytes.start, part) }
    };
    // A file that has been cut short may end before a request does.
    for (bytes, destination) in direct_reads.iter().filter(|(bytes, _)| bytes.end <= end) {
        read_to_buffer(done..bytes.start)?;
        done = bytes.start;
        let Some(destination) = destination.upgrade() else { continue };
        let mut result = Ok(());
        destination.receive(&mut |memory| {
            let read = || device.read_exact_at(bytes.start, memory);
            result = contain_panic("the device", read).flatten();
            result.as_ref().copied().map_err(|error| error.kind().into())
        });
        result?;
        done = bytes.end;
    }
    read_to_buffer(done..end)
}

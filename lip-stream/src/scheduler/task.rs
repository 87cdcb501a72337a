//! The call to a device, which is made without the scheduler's lock.

use super::{Source, buffer::Buffer, machine::Span};
use crate::{
    device::{Device, DriveId, Placement},
    drive::ReadTime,
    log::ReadTrace,
    sync::contain_panic,
};
use std::{io, sync::Arc};

/// What a driver needs in order to make a read.
pub(super) struct Task {
    pub(super) id: u64,
    pub(super) drive: DriveId,
    pub(super) source: Source,
    pub(super) span: Span,
    pub(super) buffer: Buffer,
    pub(super) trace: ReadTrace,
}

/// A read that has been made.
pub(super) struct Landing {
    pub(super) id: u64,
    /// A read that stalls keeps its buffer.
    pub(super) buffer: Option<Buffer>,
    pub(super) result: io::Result<Transfer>,
}

pub(super) struct Transfer {
    pub(super) device: Arc<dyn Device>,
    pub(super) file_size: u64,
    pub(super) placement: Option<Placement>,
    /// What a simulated drive has charged.
    pub(super) time: Option<ReadTime>,
}

impl Task {
    pub(super) fn perform(self) -> Landing {
        let Self { id, source, span, mut buffer, trace, .. } = self;
        let read = || {
            let spans = trace.enter(span.start);
            let device = source.open()?;
            let file_size = device.size();
            let bytes = span.in_file_of(file_size);
            let size = (bytes.end - bytes.start) as usize;
            let time = device.read_timed(bytes.start, &mut buffer.bytes_mut()[..size]);
            let time = time.map_err(|error| {
                let message =
                    format!("reading {size} bytes at offset {} failed: {error}", bytes.start);
                io::Error::new(error.kind(), message)
            })?;
            spans.end(time);
            Ok(Transfer { file_size, placement: device.placement(), time, device })
        };
        let result = contain_panic("the device", read).flatten();
        if result.is_err() {
            source.forget_device();
        }
        _ = contain_panic("the device", || drop(source));
        Landing { id, buffer: Some(buffer), result }
    }
}

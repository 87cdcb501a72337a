//! Where bytes come from: anything that can be read at an offset.

#[macro_use]
mod forward;

mod engine_place;
mod faults;
mod file;
mod folder;
#[cfg(feature = "http")]
mod http;
#[doc(hidden)] // For `lip-web`.
pub mod http_rules;
mod memory;
mod placement;
mod range;

pub use engine_place::EnginePlace;
pub use faults::{Fault, FaultyDevice};
pub use file::FileDevice;
pub use folder::Folder;
pub(crate) use folder::{Forbidden, join};
#[cfg(feature = "https")]
#[doc(hidden)] // For `lip-cook`.
pub use http::tls;
#[cfg(feature = "http")]
pub use http::{HttpCache, HttpDevice, HttpFolder, HttpOptions, HttpRequest};
pub use memory::MemoryDevice;
pub use placement::{DriveId, Placement};
pub use range::DeviceRange;

use crate::drive::{DriveModel, ReadTime};
use std::{io, num::NonZeroU32, ops::Range};

/// Unless a device knows better, a gap of up to this many bytes is cheaper read than skipped.
pub(crate) const SHORT_GAP: u64 = 64 << 10;

/// A run of bytes that can be read at any offset, from any thread.
///
/// Only [`size`](Self::size) and [`read_at`](Self::read_at) are needed. The other methods tell a
/// scheduler how to read quickly, and their answers never change. Any read works, aligned or not.
pub trait Device: Send + Sync {
    /// How many bytes it holds.
    fn size(&self) -> u64;

    /// Reads into the start of `buffer` from `offset`, and returns how many bytes that gave.
    ///
    /// It may give fewer than were asked for, but none only at or past the end.
    ///
    /// # Errors
    /// If the bytes cannot be read. [`Interrupted`](io::ErrorKind::Interrupted) asks for a retry.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Fills all of `buffer` from `offset`, through short and interrupted reads.
    ///
    /// # Errors
    /// If a read fails, or the device ends first.
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        fill(offset, buffer, |offset, buffer| self.read_at(offset, buffer))
    }

    /// Does what [`read_exact_at`](Self::read_exact_at) does, and returns the time that a simulated
    /// drive charged for it. Other devices return `None`: their time is that of the call.
    ///
    /// # Errors
    /// If a read fails, or the device ends first.
    fn read_timed(&self, offset: u64, buffer: &mut [u8]) -> io::Result<Option<ReadTime>> {
        self.read_exact_at(offset, buffer).map(|()| None)
    }

    /// The least that it reads at a time, by default one byte. Reads are quickest if they start at
    /// a multiple of this, and end at one or at the device's end.
    fn sector_size(&self) -> NonZeroU32 {
        NonZeroU32::MIN
    }

    /// How many reads are worth having in flight at once, each on its own thread. By default one,
    /// as for anything with a head. Devices on one drive share that number.
    fn queue_depth(&self) -> NonZeroU32 {
        NonZeroU32::MIN
    }

    /// Whether reading the unwanted bytes of `gap` is quicker than seeking past them. By default
    /// it is, up to 64 KiB.
    fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.end.saturating_sub(gap.start) <= SHORT_GAP
    }

    /// Whether a read is as quick into any address, and as quick in parts of 16 KiB as in one. The
    /// loader then has it read uncompressed blocks straight into the storage. By default not.
    fn reads_in_place(&self) -> bool {
        false
    }

    /// Fills all of `buffer` if that needs no drive, as from the system's cache, and returns whether
    /// it has. It must never wait. By default it does not try.
    fn read_cached(&self, _offset: u64, _buffer: &mut [u8]) -> bool {
        false
    }

    /// Whether it ends its own reads when they stall. The scheduler's
    /// [`stall_limit`](crate::scheduler::SchedulerOptions::stall_limit) then leaves a slow read alone.
    /// By default not.
    fn times_out(&self) -> bool {
        false
    }

    /// Which drive it lies on and where, if that is known.
    fn placement(&self) -> Option<Placement> {
        None
    }

    /// The figures of its drive, if they are known. They go by [`Placement::position`].
    fn drive_model(&self) -> Option<&DriveModel> {
        None
    }

    /// Hears what its reader has found out about `bytes`. Only a cache needs to care, and a device
    /// that reads through another passes it on.
    fn advise(&self, bytes: Range<u64>, advice: Advice) {
        _ = (bytes, advice);
    }

    /// Where its bytes from `offset` on are, if they are in a file that an engine reads by itself.
    /// With [`Driver::Engine`](crate::scheduler::Driver::Engine), those reads go to the engine and not to
    /// [`read_at`](Self::read_at). This must not block.
    fn engine_place(&self, offset: u64) -> Option<EnginePlace> {
        _ = offset;
        None
    }
}

/// What a reader has found out about some bytes of a [`Device`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// They have failed a check, so the next read should not give the same again.
    Damaged,
    /// Nothing else can be read without them, as with a table of contents.
    Essential,
}

/// Calls `read` until `buffer` is full.
fn fill(
    mut offset: u64,
    mut buffer: &mut [u8],
    mut read: impl FnMut(u64, &mut [u8]) -> io::Result<usize>,
) -> io::Result<()> {
    while !buffer.is_empty() {
        let count = check_count(read(offset, buffer), offset, buffer.len())?;
        offset += count as u64;
        buffer = &mut buffer[count..];
    }
    Ok(())
}

/// Checks the answer to a read of `asked` bytes, which all exist. An interrupted one has given none.
pub(crate) fn check_count(
    count: io::Result<usize>,
    offset: u64,
    asked: usize,
) -> io::Result<usize> {
    match count {
        Ok(0) => {
            let message = format!("the device has no byte at offset {offset}");
            Err(io::Error::new(io::ErrorKind::UnexpectedEof, message))
        }
        Ok(count) if count > asked => {
            let message = format!("the device claims {count} bytes for a read of {asked}");
            Err(io::Error::new(io::ErrorKind::InvalidData, message))
        }
        Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(0),
        count => count,
    }
}

/// Runs `read`, which needs `bytes` of `device` to mount anything, and advises the device of the result.
pub(crate) fn read_essential<T>(
    device: &dyn Device,
    bytes: Range<u64>,
    read: impl FnOnce() -> Result<T, lip::Error>,
) -> Result<T, lip::Error> {
    let result = read();
    match &result {
        Ok(_) => device.advise(bytes, Advice::Essential),
        Err(error) => advise_of_failure(device, bytes, error),
    }
    result
}

/// Tells `device` if `error` may come from damage to its `bytes`. Even a version number may be damaged.
pub(crate) fn advise_of_failure(device: &dyn Device, bytes: Range<u64>, error: &lip::Error) {
    if error.is_damaged() || !matches!(error.kind(), lip::ErrorKind::Io(_)) {
        device.advise(bytes, Advice::Damaged);
    }
}

/// How many of `wanted` bytes from `offset` lie before `end`.
fn available(end: u64, offset: u64, wanted: usize) -> usize {
    end.saturating_sub(offset).min(wanted as u64) as usize
}

/// The longest gap that `device` reads through, by bisection.
pub(crate) fn short_gap(device: &dyn Device) -> u64 {
    let grow = |gap, bit: u32| Some(gap | 1 << bit).filter(|&it| device.reads_through(0..it));
    (0..31).rev().fold(0, |gap, bit| grow(gap, bit).unwrap_or(gap))
}

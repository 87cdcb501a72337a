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

/// By default, a gap of up to this many bytes is cheaper to read than to skip.
pub(crate) const DEFAULT_MAX_GAP: u64 = 64 << 10;

/// A sequence of bytes that can be read at any offset, from any thread.
///
/// Only [`size`](Self::size) and [`read_at`](Self::read_at) are required. The other methods tell a
/// scheduler how to read quickly, and their answers must never change. Any read must work, aligned
/// or not.
///
/// ```
/// use lip_stream::device::Device;
///
/// struct Ones(u64);
///
/// impl Device for Ones {
///     fn size(&self) -> u64 {
///         self.0
///     }
///
///     fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<usize> {
///         let count = self.0.saturating_sub(offset).min(buffer.len() as u64) as usize;
///         buffer[..count].fill(1);
///         Ok(count)
///     }
/// }
///
/// let mut buffer = [0; 4];
/// assert_eq!(Ones(10).read_at(8, &mut buffer)?, 2);
/// assert_eq!(buffer, [1, 1, 0, 0]);
/// # Ok::<(), std::io::Error>(())
/// ```
pub trait Device: Send + Sync {
    /// The device's size in bytes.
    fn size(&self) -> u64;

    /// Reads from `offset` into the start of `buffer`, and returns the number of bytes read.
    ///
    /// It may read fewer bytes than were asked for, but returns 0 only at or past the end.
    ///
    /// # Errors
    /// If the bytes cannot be read. [`Interrupted`](io::ErrorKind::Interrupted) asks for a retry.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Fills all of `buffer` from `offset`, continuing after short and interrupted reads.
    ///
    /// # Errors
    /// If a read fails, or the device ends first.
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        fill(offset, buffer, |offset, buffer| self.read_at(offset, buffer))
    }

    /// As [`read_exact_at`](Self::read_exact_at), and returns the time that a simulated drive
    /// charged for the read. Other devices return `None`, since their time is the duration of the
    /// call.
    ///
    /// # Errors
    /// If a read fails, or the device ends first.
    fn read_timed(&self, offset: u64, buffer: &mut [u8]) -> io::Result<Option<ReadTime>> {
        self.read_exact_at(offset, buffer).map(|()| None)
    }

    /// The smallest number of bytes that the hardware reads, by default one. Reads are quickest if
    /// they start at a multiple of this, and end at a multiple or at the device's end.
    fn sector_size(&self) -> NonZeroU32 {
        NonZeroU32::MIN
    }

    /// How many reads are worth having in flight at once, each on its own thread. The default is
    /// one, which suits a drive with a head. Devices on one drive share this number.
    fn queue_depth(&self) -> NonZeroU32 {
        NonZeroU32::MIN
    }

    /// Whether reading the unwanted bytes of `gap` is quicker than seeking past them. By default
    /// it is, up to 64 KiB.
    fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.end.saturating_sub(gap.start) <= DEFAULT_MAX_GAP
    }

    /// The longest gap in bytes that is quicker to read than to skip. A scheduler uses this for a
    /// device that has no [drive model](Self::drive_model).
    ///
    /// By default it is found by a binary search over [`reads_through`](Self::reads_through), among
    /// gaps below 2 GiB that start at offset 0. A device that knows the number can return it
    /// directly, but the two methods must agree.
    fn max_gap(&self) -> u64 {
        let mut gap = 0;
        for bit in (0..31).rev() {
            let longer = gap | 1 << bit;
            if self.reads_through(0..longer) {
                gap = longer;
            }
        }
        gap
    }

    /// Whether a read is equally quick into any address, and as quick in parts of 16 KiB as in one
    /// piece. The loader then reads uncompressed blocks straight into the storage. False by
    /// default.
    fn reads_in_place(&self) -> bool {
        false
    }

    /// Fills all of `buffer` if the bytes are available without the drive, as from the system's
    /// cache, and returns whether it did. This must never wait. By default it returns false.
    fn read_cached(&self, _offset: u64, _buffer: &mut [u8]) -> bool {
        false
    }

    /// Whether the device times out its own stalled reads. The scheduler's
    /// [`stall_limit`](crate::scheduler::SchedulerOptions::stall_limit) then does not apply to it.
    /// False by default.
    fn times_out(&self) -> bool {
        false
    }

    /// Which drive the device lies on and where, if that is known.
    fn placement(&self) -> Option<Placement> {
        None
    }

    /// The model of the device's drive, if it is known. Its offsets are
    /// [positions](Placement::position) on the drive.
    fn drive_model(&self) -> Option<&DriveModel> {
        None
    }

    /// Tells the device what a reader has found out about `bytes`. Only a cache needs to act on
    /// this. A device that wraps another should pass it on.
    fn advise(&self, bytes: Range<u64>, advice: Advice) {
        _ = (bytes, advice);
    }

    /// Where the bytes from `offset` on are, if they are in a file that the engine reads by itself.
    /// With [`Driver::Engine`](crate::scheduler::Driver::Engine), such reads go to the engine
    /// instead of [`read_at`](Self::read_at). This must not block.
    fn engine_place(&self, offset: u64) -> Option<EnginePlace> {
        _ = offset;
        None
    }
}

/// What a reader has found out about some bytes of a [`Device`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// The bytes have failed a check, so the next read should not return the same ones.
    Damaged,
    /// Nothing else can be read without these bytes, as with a table of contents.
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

/// Checks the result of a read of `asked` bytes, all of which exist. An interrupted read counts as
/// 0.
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

/// Runs `read`, which reads `bytes` that are needed to mount anything from `device`. Then advises
/// the device that they are essential, or that they may be damaged.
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

/// Advises `device` that `bytes` are damaged, if damage could have caused `error`. That includes an
/// unknown version, since the version number itself may be damaged.
pub(crate) fn advise_of_failure(device: &dyn Device, bytes: Range<u64>, error: &lip::Error) {
    if error.is_damaged() || !matches!(error.kind(), lip::ErrorKind::Io(_)) {
        device.advise(bytes, Advice::Damaged);
    }
}

/// How many of `wanted` bytes from `offset` lie before `end`.
fn available(end: u64, offset: u64, wanted: usize) -> usize {
    end.saturating_sub(offset).min(wanted as u64) as usize
}

//! Where bytes come from: anything that can be read at an offset.

mod file;
mod memory;

pub use file::FileDevice;
pub use memory::MemoryDevice;

use std::{io, num::NonZeroU32, ops::Range};

/// Unless a device knows better, a gap of up to this many bytes is cheaper read than skipped.
const SHORT_GAP: u64 = 64 << 10;

/// A run of bytes that can be read at any offset, from any thread.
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
    fn read_exact_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            match self.read_at(offset, buffer) {
                Ok(0) => {
                    let message = format!("the device has no byte at offset {offset}");
                    return Err(io::Error::new(io::ErrorKind::UnexpectedEof, message));
                }
                Ok(count) if count > buffer.len() => {
                    let asked = buffer.len();
                    let message = format!("the device claims {count} bytes for a read of {asked}");
                    return Err(io::Error::new(io::ErrorKind::InvalidData, message));
                }
                Ok(count) => {
                    offset += count as u64;
                    buffer = &mut buffer[count..];
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The least that it reads at a time, by default one byte. A [`Streamer`](crate::Streamer)
    /// starts its reads at multiples of this, and ends them at one or at the device's end.
    fn sector_size(&self) -> NonZeroU32 {
        NonZeroU32::MIN
    }

    /// Whether reading the unwanted bytes of `gap` is quicker than seeking past them. By default
    /// it is, up to 64 KiB.
    fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.end.saturating_sub(gap.start) <= SHORT_GAP
    }
}

//! A music stream as `Read` and `Seek`, for a decoder on a thread that may wait.

use super::{Music, into_io};
use crate::archive::seek_within;
use std::io::{self, Read, Seek, SeekFrom};

/// Unlike [`Music::read`], this waits for the drive if nothing is buffered, so it gives 0 only at the
/// end of the track. On the virtual clock, it lets that time pass.
impl Read for Music {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let buffered = self.wait_for_bytes();
        let count = out.len().min(buffered.max(1));
        Self::read(self, &mut out[..count]).map_err(into_io)
    }
}

/// Positions are offsets in the track, and wrap if it loops. A seek outside the buffered bytes
/// empties the buffer.
impl Seek for Music {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (position, length) = self.position_and_length().map_err(into_io)?;
        Ok(self.seek_to(seek_within(length, position, to)?))
    }
}

//! Fetches and decompresses the blocks of a unit that is read piece by piece.

use super::Head;
use crate::{Checksums, Error, ErrorKind};
use alloc::{borrow::Cow, vec::Vec};
use core::ops::Range;

#[cfg(feature = "std")]
pub(crate) trait Stream: std::io::Read + std::io::Seek + Send {}
#[cfg(feature = "std")]
impl<T: std::io::Read + std::io::Seek + Send> Stream for T {}

/// A whole unit as it is stored.
pub(crate) enum Stored<'a> {
    Bytes(Cow<'a, [u8]>),
    /// With a buffer for one compressed block.
    #[cfg(feature = "std")]
    Stream(alloc::boxed::Box<dyn Stream + 'a>, Vec<u8>),
}

/// Appends `len` zeros, which it returns.
fn grow(bytes: &mut Vec<u8>, len: usize) -> Result<&mut [u8], ErrorKind> {
    let start = bytes.len();
    bytes.try_reserve_exact(len).or(Err(ErrorKind::OutOfMemory { size: start + len }))?;
    bytes.resize(start + len, 0);
    Ok(&mut bytes[start..])
}

impl<'a> Stored<'a> {
    #[cfg(feature = "std")]
    pub(crate) fn stream(source: impl Stream + 'a) -> Self {
        Self::Stream(alloc::boxed::Box::new(source), Vec::new())
    }

    /// The raw bytes of `blocks`, which are one group, and of which the first is at `start`.
    pub(crate) fn unpack(
        &mut self,
        head: &Head<'_>,
        blocks: Range<usize>,
        mut start: u64,
        checksums: Checksums,
    ) -> Result<Vec<u8>, Error> {
        let size = head.blocks()[blocks.clone()].iter().map(|block| block.raw_size()).sum();
        let mut raw = Vec::new();
        raw.try_reserve_exact(size).or(Err(ErrorKind::OutOfMemory { size }))?;
        for index in blocks {
            let block = &head.blocks()[index];
            let raw = grow(&mut raw, block.raw_size())?;
            let verify = |stored: &[u8]| match checksums {
                Checksums::Verify => block.verify(index, stored),
                Checksums::Skip => Ok(()),
            };
            match self {
                Self::Bytes(all) => {
                    let stored = &all[start as usize..][..block.stored_size()];
                    verify(stored)?;
                    block.decode(index, stored, raw)?;
                }
                #[cfg(feature = "std")]
                Self::Stream(source, buffer) => {
                    source.seek(std::io::SeekFrom::Start(start))?;
                    if block.is_raw() {
                        source.read_exact(raw)?;
                        verify(raw)?;
                    } else {
                        buffer.clear();
                        source.read_exact(grow(buffer, block.stored_size())?)?;
                        verify(buffer)?;
                        block.decode(index, buffer, raw)?;
                    }
                }
            }
            start += block.stored_size() as u64;
        }
        Ok(raw)
    }
}

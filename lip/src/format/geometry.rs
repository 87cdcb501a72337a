//! The size and alignment of an item, which every pass over it may rely on.

use crate::{
    ErrorKind,
    limits::{MAX_ALIGN, MAX_ITEM_SIZE, MIN_ITEM_ALIGN},
};

/// An item's size, its alignment, and where its strings start.
///
/// Invariant: `0 < strings <= size <= MAX_ITEM_SIZE`, and the alignment is a power of two from
/// `MIN_ITEM_ALIGN` to `MAX_ALIGN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    size: u32,
    strings: u32,
    align_log2: u8,
}

impl Geometry {
    #[inline]
    pub(crate) fn new(size: usize, strings: usize, align_log2: u8) -> Option<Self> {
        let aligns = MIN_ITEM_ALIGN.ilog2()..=MAX_ALIGN.ilog2();
        (0 < strings
            && strings <= size
            && size <= MAX_ITEM_SIZE
            && aligns.contains(&align_log2.into()))
        .then_some(Self { size: size as u32, strings: strings as u32, align_log2 })
    }

    #[inline]
    pub(crate) fn size(self) -> usize {
        self.size as usize
    }

    /// Where the string pool starts.
    #[inline]
    pub(crate) fn strings(self) -> usize {
        self.strings as usize
    }

    #[inline]
    pub(crate) fn align(self) -> usize {
        1 << self.align_log2
    }

    /// Checks that the item can start at any multiple of `chunk`, and ends before the next.
    pub(crate) fn check_fits(self, chunk: usize) -> Result<(), ErrorKind> {
        self.check_fits_in(self.size(), chunk)
    }

    /// As `check_fits`, for an item that takes `size` bytes in the pool.
    pub(crate) fn check_fits_in(self, size: usize, chunk: usize) -> Result<(), ErrorKind> {
        let align = self.align();
        if size <= chunk && chunk.is_multiple_of(align) {
            return Ok(());
        }
        Err(ErrorKind::ChunkTooSmall { size, align, chunk })
    }
}

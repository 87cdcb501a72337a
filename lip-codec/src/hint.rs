//! What a writer can tell the encoder about the bytes of a block.

use core::ops::Range;

/// Planes of fewer rows than this are not worth the time to join them.
pub(crate) const MIN_ROWS: usize = 32;

/// What a range of a block is known to hold. A wrong hint can only make the result larger.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The range of the block.
    pub bytes: Range<usize>,
    /// What the range holds.
    pub content: Content,
}

/// The kinds of data that a [`Hint`] can describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// Text, which has no zeros.
    Text,
    /// Elements of this many bytes each.
    Array(usize),
}

impl Hint {
    /// A hint about fewer bytes than this is ignored, as they are not worth a segment.
    pub const MIN_LEN: usize = 1024;

    /// Clips the hint to the whole elements that lie in `block`, with positions relative to the
    /// block's start. Returns `None` if too little is left to be useful.
    #[must_use]
    pub fn within(&self, block: Range<usize>) -> Option<Self> {
        let stride = self.content.stride();
        let start = self.bytes.start
            + block.start.saturating_sub(self.bytes.start).checked_next_multiple_of(stride)?;
        let len = self.bytes.end.min(block.end).checked_sub(start)? / stride * stride;
        let start = start - block.start;
        let is_useful = len >= Self::MIN_LEN && len / stride >= MIN_ROWS;
        is_useful.then_some(Self { bytes: start..start + len, content: self.content })
    }
}

impl Content {
    pub(crate) fn stride(self) -> usize {
        match self {
            Self::Text => 1,
            Self::Array(stride) => stride,
        }
    }
}

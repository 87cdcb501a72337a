//! What a writer knows of the bytes that it hands to the encoder.

use core::ops::Range;

/// Shorter planes are not worth joining.
pub(crate) const MIN_ROWS: usize = 32;

/// What a part of a block is known to hold. A wrong hint costs only size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// Where it is.
    pub bytes: Range<usize>,
    /// What it is.
    pub content: Content,
}

/// What a [`Hint`] can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// Text, which has no zeros.
    Text,
    /// Elements of this many bytes each.
    Array(usize),
}

impl Hint {
    /// Fewer bytes than this are not worth a segment, so a hint about them is passed over.
    pub const MIN_LEN: usize = 1024;

    /// The part of it that lies in `block`, with places that count from there.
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

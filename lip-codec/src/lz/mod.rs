//! An LZ format whose decoder does not branch on the data.
//!
//! LZ4's decoder needs each token's lengths to find the next token, and mispredicts a branch at
//! every long or near match. Here tokens, distances and literals are stored separately. A token
//! stands for at most [`STEP`] literals and [`STEP`] matched bytes, and no match is nearer than
//! that. So each token is the same two copies. Only a rare token for long runs takes another path.

#[allow(unsafe_code)]
mod decode;
mod encode;

pub(crate) use decode::Decompress;
pub use encode::common_prefix;
pub(crate) use encode::{Compressor, Effort};

/// The number of bytes that are copied at once. It is also the least distance of a match.
const STEP: usize = 32;

/// The greatest distance that a short token can have.
const MAX_SHORT_DISTANCE: usize = STEP + u16::MAX as usize;

/// The long token. Its two lengths and its distance are among the stream's long numbers.
const LONG: u8 = 8;

/// A token for at most 7 literals, and then a match of 3 to 32 bytes.
const fn match_token(literals: usize, matched: usize) -> u8 {
    ((matched - 1) << 3 | literals) as u8
}

/// A token for 4 to 32 literals, in steps of 4, and no match.
const fn literal_token(literals: usize) -> u8 {
    (literals / 4 - 1) as u8
}

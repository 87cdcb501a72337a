//! What each preset aims at, and the prices by which trials are judged.
//!
//! The cost of a storage method is its time to decode, plus a price that the preset sets for each
//! stored byte. Times are estimates from counts, in hundredths of a processor cycle. No clock is
//! read, so the same bytes always give the same choice.

use crate::lz::Effort;

/// What an encoder aims at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// The shortest time from a very fast drive, or from memory.
    Fastest,
    /// A small block that still decodes at several gigabytes a second.
    Balanced,
    /// The smallest block, with zstd.
    #[cfg(feature = "zstd")]
    Smallest,
}

/// The time to write one byte by copying, by expanding a mask, by joining planes, and by adding up deltas.
pub(crate) const COPIED_BYTE: u64 = 6;
pub(crate) const EXPANDED_BYTE: u64 = 18;
pub(crate) const JOINED_BYTE: u64 = 30;
pub(crate) const SUMMED_BYTE: u64 = 25;

pub(crate) const SHORT_TOKEN: u64 = 700;
pub(crate) const LONG_TOKEN: u64 = 8000;

/// The time to start on a stream or a set of planes.
pub(crate) const START: u64 = 10_000;

/// The time to start on a zstd frame, and for each of its stored bytes.
#[cfg(feature = "zstd")]
pub(crate) const ZSTD_START: u64 = 500_000;
#[cfg(feature = "zstd")]
pub(crate) const ZSTD_BYTE: u64 = 1000;

/// Whether a stream is compressed quickly, to compare methods, or for the final output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    Trial,
    Final,
}

impl Preset {
    /// The price of one stored byte, as a decoding time.
    pub(crate) fn stored_byte(self) -> u64 {
        match self {
            Self::Fastest => 50,
            Self::Balanced => 400,
            #[cfg(feature = "zstd")]
            Self::Smallest => 10_000,
        }
    }

    pub(crate) fn lz_effort(self, pass: Pass) -> Effort {
        let min_match = if self == Self::Fastest { 12 } else { 6 };
        let (candidates, is_thorough) = match (pass, self) {
            (Pass::Trial, _) => (1, false),
            (Pass::Final, Self::Fastest) => (4, false),
            (Pass::Final, _) => (12, true),
        };
        Effort { min_match, candidates, is_thorough }
    }

    #[cfg(feature = "zstd")]
    pub(crate) fn zstd_level(self, pass: Pass) -> Option<i32> {
        (self == Self::Smallest).then_some(if pass == Pass::Trial { 5 } else { 19 })
    }
}

//! LIP's presets, and what a peer's bytes are compressed with to stand beside each.
//!
//! A peer's bytes are one block, which gives a codec its best ratio. They decompress into a new buffer
//! that is not cleared first.

use lip::Compression;
use lz4::block::CompressionMode;

/// The levels that LIP uses too.
const LZ4_HC_LEVEL: i32 = 12;
const ZSTD_LEVEL: i32 = 19;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Preset {
    Balanced,
    Fastest,
    Smallest,
}

impl Preset {
    pub(crate) const ALL: [Self; 3] = [Self::Balanced, Self::Fastest, Self::Smallest];

    pub(crate) fn compression(self) -> Compression {
        match self {
            Self::Balanced => Compression::Balanced,
            Self::Fastest => Compression::Fastest,
            Self::Smallest => Compression::Smallest,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.compression().name()
    }

    /// What the peers use. rkyv tries all and is given its best figure, and the others take the first.
    pub(super) fn peer_encoders(self) -> &'static [Encoder] {
        match self {
            Self::Balanced | Self::Fastest => {
                &[Encoder::LongMatches, Encoder::Flex, Encoder::Reference, Encoder::HighCompression]
            }
            Self::Smallest => &[Encoder::Zstd],
        }
    }

    pub(crate) fn peer_codec(self) -> &'static str {
        if self == Self::Smallest { "zstd" } else { "LZ4" }
    }

    pub(super) fn decompress_peer(self, stored: &[u8], raw_size: usize) -> Vec<u8> {
        let raw = match self {
            Self::Balanced | Self::Fastest => lz4_flex::block::decompress(stored, raw_size).ok(),
            Self::Smallest => zstd::bulk::decompress(stored, raw_size).ok(),
        };
        raw.expect("the codec wrote these bytes")
    }
}

/// All but the last write LZ4.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoder {
    /// That of `Compression::Lz4`, whose blocks tend to be larger and to decode faster.
    LongMatches,
    Flex,
    /// The C library's usual one.
    Reference,
    /// The C library's slow one, which gets a column of its own.
    HighCompression,
    Zstd,
}

impl Encoder {
    pub(super) fn compress(self, raw: &[u8]) -> Vec<u8> {
        let slow = Some(CompressionMode::HIGHCOMPRESSION(LZ4_HC_LEVEL));
        let stored = match self {
            Self::LongMatches => {
                let mut stored = Vec::new();
                lip::__private::compress_lz4(raw, &mut stored);
                Ok(stored)
            }
            Self::Flex => Ok(lz4_flex::block::compress(raw)),
            Self::Reference => lz4::block::compress(raw, None, false),
            Self::HighCompression => lz4::block::compress(raw, slow, false),
            Self::Zstd => zstd::bulk::compress(raw, ZSTD_LEVEL),
        };
        stored.expect("any bytes compress")
    }
}

//! Compresses a peer's bytes with the libraries, features and levels that LIP uses.
//!
//! The bytes are one block, which gives the codec its best ratio. They decompress into a new buffer
//! that is not cleared first.

use lip::Compression;
use lz4::block::CompressionMode;

/// These follow `lip/src/format/block.rs`.
const LZ4_HC_LEVEL: i32 = 12;
const ZSTD_LEVEL: i32 = 19;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Codec {
    Lz4,
    Lz4Hc,
    Zstd,
}

impl Codec {
    pub(crate) const ALL: [Self; 3] = [Self::Lz4, Self::Lz4Hc, Self::Zstd];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lz4 => "LZ4",
            Self::Lz4Hc => "LZ4-HC",
            Self::Zstd => "zstd",
        }
    }

    pub(super) fn compression(self) -> Compression {
        match self {
            Self::Lz4 => Compression::Lz4,
            Self::Lz4Hc => Compression::Lz4Hc,
            Self::Zstd => Compression::Zstd,
        }
    }

    pub(super) fn compress(self, raw: &[u8]) -> Vec<u8> {
        let slow = Some(CompressionMode::HIGHCOMPRESSION(LZ4_HC_LEVEL));
        let stored = match self {
            Self::Lz4 => {
                let mut stored = Vec::new();
                // LIP's own encoder, whose blocks decode faster than lz4_flex's whatever they hold.
                lip::__private::compress_lz4(raw, &mut stored);
                Ok(stored)
            }
            Self::Lz4Hc => lz4::block::compress(raw, slow, false),
            Self::Zstd => zstd::bulk::compress(raw, ZSTD_LEVEL),
        };
        stored.expect("any bytes compress")
    }

    pub(super) fn decompress(self, stored: &[u8], raw_size: usize) -> Vec<u8> {
        let raw = match self {
            Self::Lz4 | Self::Lz4Hc => lz4_flex::block::decompress(stored, raw_size).ok(),
            Self::Zstd => zstd::bulk::decompress(stored, raw_size).ok(),
        };
        raw.expect("the codec wrote these bytes")
    }
}

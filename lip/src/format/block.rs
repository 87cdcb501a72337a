//! Compresses, checksums and decompresses one block.

use super::{BlockRecord, records::is_intact};
use crate::{
    Error, ErrorKind,
    limits::{MAX_LZ4_RATIO, MAX_ZSTD_RATIO},
};
use alloc::vec::Vec;

const RAW: u32 = 0;
const LZ4: u32 = 1;
const ZSTD: u32 = 2;

#[cfg(feature = "lz4-hc")]
const LZ4_HC_LEVEL: i32 = 12;
#[cfg(feature = "zstd")]
const ZSTD_LEVEL: i32 = 19;

/// Compression must save one part in this many, or the block is stored raw.
const WORTHWHILE: usize = 32;

/// How a [`UnitWriter`](crate::UnitWriter) stores its blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// As they are.
    None = 0,
    /// With LZ4, or as they are where that saves less than 3%.
    #[default]
    Lz4 = 1,
    /// With LZ4's slow compressor, whose blocks are smaller and decode faster.
    #[cfg(feature = "lz4-hc")]
    Lz4Hc = 2,
    /// With zstd, whose blocks are smaller still and decode slower. Loading needs the feature too.
    #[cfg(feature = "zstd")]
    Zstd = 3,
}

impl Compression {
    /// Each that this build can write.
    pub const ALL: &[Self] = &[
        Self::None,
        Self::Lz4,
        #[cfg(feature = "lz4-hc")]
        Self::Lz4Hc,
        #[cfg(feature = "zstd")]
        Self::Zstd,
    ];

    /// Its name in command lines and JSON: `none`, `lz4`, `lz4-hc` or `zstd`.
    #[must_use]
    pub const fn name(self) -> &'static str {
        ["none", "lz4", "lz4-hc", "zstd"][self as usize]
    }

    /// Replaces the contents of `out` by `raw` compressed, and returns the codec.
    fn compress(self, raw: &[u8], out: &mut Vec<u8>) -> Option<u32> {
        out.clear();
        match self {
            Self::None => None,
            Self::Lz4 => {
                super::lz4::compress(raw, out);
                Some(LZ4)
            }
            #[cfg(feature = "lz4-hc")]
            Self::Lz4Hc => {
                let mode = lz4::block::CompressionMode::HIGHCOMPRESSION(LZ4_HC_LEVEL);
                *out = lz4::block::compress(raw, Some(mode), false).ok()?;
                Some(LZ4)
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => {
                *out = zstd::bulk::compress(raw, ZSTD_LEVEL).ok()?;
                if raw.len() > out.len().saturating_mul(MAX_ZSTD_RATIO) {
                    return Self::Lz4.compress(raw, out);
                }
                Some(ZSTD)
            }
        }
    }
}

impl BlockRecord {
    /// The record and stored bytes of the block `raw`, in which `items` items start.
    /// `scratch` holds those bytes if they are compressed.
    pub(crate) fn encode<'a>(
        raw: &'a [u8],
        items: usize,
        compression: Compression,
        scratch: &'a mut Vec<u8>,
    ) -> (Self, &'a [u8]) {
        let (codec, stored) = match compression.compress(raw, scratch) {
            Some(codec) if scratch.len() < raw.len() - raw.len() / WORTHWHILE => {
                (codec, &scratch[..])
            }
            _ => (RAW, raw),
        };
        let record = Self {
            stored_size: (stored.len() as u32).into(),
            raw_size: (raw.len() as u32).into(),
            checksum: crc32fast::hash(stored).into(),
            items: (items as u32).into(),
            codec: codec.into(),
        };
        (record, stored)
    }

    pub(crate) fn stored_size(&self) -> usize {
        self.stored_size.get() as usize
    }

    pub(crate) fn raw_size(&self) -> usize {
        self.raw_size.get() as usize
    }

    pub(crate) fn is_raw(&self) -> bool {
        self.codec == RAW
    }

    /// Refuses sizes that the codec cannot give, so that no file asks for more than it justifies.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let (stored, raw) = (self.stored_size(), self.raw_size());
        match self.codec.get() {
            _ if raw == 0 => Err("a block is empty"),
            RAW if stored == raw => Ok(()),
            LZ4 if stored < raw && raw <= stored.saturating_mul(MAX_LZ4_RATIO) => Ok(()),
            ZSTD if stored < raw && raw <= stored.saturating_mul(MAX_ZSTD_RATIO) => Ok(()),
            RAW | LZ4 | ZSTD => Err("a block's stored size does not go with its raw size"),
            _ => Err("a block has an unknown codec"),
        }
    }

    /// Checks the stored bytes of block number `index`.
    pub(crate) fn verify(&self, index: usize, stored: &[u8]) -> Result<(), Error> {
        let (expected, found) = (self.stored_size() as u64, stored.len() as u64);
        super::head::check_length(expected, found)?;
        if !is_intact(stored, self.checksum) {
            return Err(ErrorKind::Checksum { block: Some(index) }.into());
        }
        Ok(())
    }

    /// Checks the stored bytes, and decodes them into `raw` if they are wanted.
    pub(crate) fn unpack(
        &self,
        index: usize,
        stored: &[u8],
        raw: Option<&mut [u8]>,
    ) -> Result<(), Error> {
        self.verify(index, stored)?;
        raw.map_or(Ok(()), |raw| self.decode(index, stored, raw))
    }

    /// Overwrites all of `raw`, which has the block's raw size, or fails.
    pub(crate) fn decode(&self, index: usize, stored: &[u8], raw: &mut [u8]) -> Result<(), Error> {
        let written = match self.codec.get() {
            RAW => {
                raw.copy_from_slice(stored);
                return Ok(());
            }
            LZ4 => lz4_flex::block::decompress_into(stored, raw).ok(),
            #[cfg(feature = "zstd")]
            ZSTD => zstd::bulk::decompress_to_buffer(stored, raw).ok(),
            _ => return Err(ErrorKind::NeedsZstd.into()),
        };
        if written == Some(raw.len()) {
            Ok(())
        } else {
            Err(ErrorKind::Decompression { block: index }.into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_lz4_encoder_writes_other_decoders_read() {
        let mut rng = fastrand::Rng::with_seed(4);
        for len in (1..300).chain([65_540, 70_000, 200_000]) {
            // Noise, with copies of every length from near and from far.
            let mut raw = Vec::new();
            while raw.len() < len {
                let longest = [4, 40, 600][rng.usize(..3)];
                raw.extend((0..rng.usize(1..longest)).map(|_| rng.u8(..)));
                let distance =
                    rng.usize(1..=raw.len()).min([3, 100, 65_535, 65_536][rng.usize(..4)]);
                (0..rng.usize(..longest)).for_each(|_| raw.push(raw[raw.len() - distance]));
            }
            for raw in [&raw[..len], &alloc::vec![0; len]] {
                let mut stored = Vec::new();
                assert_eq!(Compression::Lz4.compress(raw, &mut stored), Some(LZ4));
                assert_eq!(lz4_flex::block::decompress(&stored, len).unwrap(), raw);
                // The reference decoder also insists on the rules for the end of a block.
                #[cfg(feature = "lz4-hc")]
                assert_eq!(lz4::block::decompress(&stored, Some(len as i32)).unwrap(), raw);
                assert!(len <= stored.len() * MAX_LZ4_RATIO && (len < 1000 || stored.len() < len));
            }
        }
    }
}

//! Compresses one block, or reuses the stored bytes that the block had in another unit.

use super::{
    BlockReader, BlockRecord, BlockSource, Compression, Method, StoredGroup, block::LZ4, lz4,
};
use crate::{Checksums, limits::MAX_RATIO};
use alloc::{borrow::Cow, sync::Arc, vec::Vec};
use lip_codec::{Encoder, Hint, Output};

#[cfg(feature = "lz4-hc")]
const LZ4_HC_LEVEL: i32 = 12;
#[cfg(feature = "zstd")]
const ZSTD_LEVEL: i32 = 19;

/// Compression must save more than the raw size divided by this number, or the block is stored raw.
const MIN_SAVING_DIVISOR: usize = 32;

/// A block that is to be stored.
pub(crate) struct RawBlock<'a> {
    pub(crate) bytes: Cow<'a, [u8]>,
    pub(crate) hints: Vec<Hint>,
    /// How many items start in the block.
    pub(crate) items: usize,
    pub(crate) method: Method,
    /// The block of another unit that may have the same bytes, as its group and its index in the
    /// group.
    pub(crate) original: Option<(Arc<StoredGroup>, usize)>,
}

/// A block's record, with its compressed bytes, or `None` if the block is stored raw.
pub(crate) type StoredBlock = (BlockRecord, Option<Vec<u8>>);

/// Compresses blocks, and reuses its working memory from one block to the next.
#[derive(Default)]
pub(crate) struct BlockWriter {
    encoder: Encoder,
}

impl BlockWriter {
    pub(crate) fn store(&mut self, block: &RawBlock<'_>) -> StoredBlock {
        let RawBlock { bytes: raw, items, .. } = block;
        if let Some(same) = reuse_original(block) {
            return same;
        }
        let compressed = self.compress(block).map(|stored| {
            if raw.len() > stored.len().saturating_mul(MAX_RATIO) {
                (LZ4, as_lz4(raw))
            } else {
                (block.method.codec(), stored)
            }
        });
        match compressed
            .filter(|(_, stored)| stored.len() < raw.len() - raw.len() / MIN_SAVING_DIVISOR)
        {
            Some((codec, stored)) => {
                (BlockRecord::new(codec, &stored, raw.len(), *items), Some(stored))
            }
            None => (BlockRecord::raw(raw, *items), None),
        }
    }

    fn compress(&mut self, block: &RawBlock<'_>) -> Option<Vec<u8>> {
        let raw = &*block.bytes;
        match block.method {
            Method::Custom(codec) => codec.compress(raw),
            Method::BuiltIn(Compression::Lz4) => Some(as_lz4(raw)),
            #[cfg(feature = "lz4-hc")]
            Method::BuiltIn(Compression::Lz4Hc) => {
                let mode = ::lz4::block::CompressionMode::HIGHCOMPRESSION(LZ4_HC_LEVEL);
                ::lz4::block::compress(raw, Some(mode), false).ok()
            }
            #[cfg(feature = "zstd")]
            Method::BuiltIn(Compression::Zstd) => zstd::bulk::compress(raw, ZSTD_LEVEL).ok(),
            Method::BuiltIn(other) => Some(self.encoder.encode(raw, &block.hints, other.preset()?)),
        }
    }
}

fn as_lz4(raw: &[u8]) -> Vec<u8> {
    let mut stored = Vec::new();
    lz4::compress(raw, &mut stored);
    stored
}

/// The stored form of the block's original, if the original used the same method and has the same
/// raw bytes. Decoding the original to compare takes far less time than compressing.
fn reuse_original(block: &RawBlock<'_>) -> Option<StoredBlock> {
    let (group, number) = block.original.as_ref()?;
    let (record, stored) = group.blocks.get(*number)?;
    if group.method.code() != block.method.code() || record.raw_size() != block.bytes.len() {
        return None;
    }
    let Some(stored) = stored else {
        // A checksum collision is harmless here: the block would only stay uncompressed.
        let own = BlockRecord::raw(&block.bytes, block.items);
        return (own.checksum == record.checksum).then_some((own, None));
    };
    // The first release did not record whether a unit mixed methods, so check the block itself.
    if record.codec != block.method.codec() {
        return None;
    }
    let (mut reader, mut raw) =
        (BlockReader::new(Checksums::Skip), Vec::with_capacity(record.raw_size()));
    let decode = |output: &mut Output<'_>| {
        reader.read(record, 0, BlockSource::Bytes(stored), Some(output)).map(drop)
    };
    Output::append(&mut raw, record.raw_size(), decode).ok()?;
    let record = BlockRecord { items: (block.items as u32).into(), ..*record };
    (raw == *block.bytes).then(|| (record, Some(stored.clone())))
}

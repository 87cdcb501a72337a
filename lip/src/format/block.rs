//! One block's record, and the rules for its codec and sizes.

use super::{BlockRecord, codec::is_custom};
use crate::limits::{MAX_LZ4_RATIO, MAX_RATIO};

pub(super) const RAW: u32 = 0;
pub(super) const LZ4: u32 = 1;
pub(super) const ZSTD: u32 = 2;
/// The codec of the presets, in `lip-codec`.
pub(super) const SEGMENTS: u32 = 3;

impl BlockRecord {
    /// The record of an uncompressed block in which `items` items start.
    pub(crate) fn raw(bytes: &[u8], items: usize) -> Self {
        Self::new(RAW, bytes, bytes.len(), items)
    }

    pub(super) fn new(codec: u32, stored: &[u8], raw_size: usize, items: usize) -> Self {
        Self {
            stored_size: (stored.len() as u32).into(),
            raw_size: (raw_size as u32).into(),
            checksum: crc32fast::hash(stored).into(),
            items: (items as u32).into(),
            codec: codec.into(),
        }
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

    /// Whether the block uses a codec that the first release cannot decode.
    pub(super) fn has_later_codec(&self) -> bool {
        self.codec.get() > ZSTD
    }

    /// Refuses sizes that the codec cannot produce, so that a small file cannot ask for a huge
    /// buffer.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let (stored, raw) = (self.stored_size(), self.raw_size());
        let has_shrunk_within = |ratio| stored < raw && raw <= stored.saturating_mul(ratio);
        let is_possible = match self.codec.get() {
            _ if raw == 0 => return Err("a block is empty"),
            RAW => stored == raw,
            LZ4 => has_shrunk_within(MAX_LZ4_RATIO),
            ZSTD | SEGMENTS => has_shrunk_within(MAX_RATIO),
            codec if is_custom(codec) => has_shrunk_within(MAX_RATIO),
            _ => return Err("a block has an unknown codec"),
        };
        if is_possible {
            Ok(())
        } else {
            Err("a block's stored size is impossible for its raw size")
        }
    }
}

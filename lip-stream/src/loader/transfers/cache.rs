//! An LRU cache of blocks from which only some items were wanted, so that the other items need no
//! second read.

use super::batch::PartKey;
use crate::{device::MemoryDevice, limits::BLOCK_CACHE_SIZE, scheduler::Source};
use std::collections::BTreeMap;

/// The bytes charged for each entry in addition to its block.
const OVERHEAD: usize = 512;

struct CachedBlock {
    source: Source,
    size: usize,
    /// How many items are still to be taken before the block is of no more use.
    items_left: usize,
    last_use: u64,
}

#[derive(Default)]
pub(super) struct BlockCache {
    entries: BTreeMap<PartKey, CachedBlock>,
    by_last_use: BTreeMap<u64, PartKey>,
    uses: u64,
    size: usize,
}

impl BlockCache {
    pub(super) fn can_hold(stored_size: usize) -> bool {
        stored_size <= BLOCK_CACHE_SIZE / 2
    }

    pub(super) fn add(&mut self, part: PartKey, stored: Vec<u8>, items_left: usize) {
        self.remove(part);
        let size = stored.len() + OVERHEAD;
        while self.size + size > BLOCK_CACHE_SIZE
            && let Some((_, &oldest)) = self.by_last_use.first_key_value()
        {
            self.remove(oldest);
        }
        let source = Source::new(MemoryDevice::new(stored));
        self.insert(part, CachedBlock { source, size, items_left, last_use: 0 });
    }

    /// Returns the stored bytes of a part's block, and records that the caller takes `items` items
    /// from it.
    pub(super) fn take(&mut self, part: PartKey, items: usize) -> Option<Source> {
        let mut entry = self.remove(part)?;
        let source = entry.source.clone();
        entry.items_left = entry.items_left.saturating_sub(items);
        if entry.items_left > 0 {
            self.insert(part, entry);
        }
        Some(source)
    }

    fn insert(&mut self, part: PartKey, entry: CachedBlock) {
        self.uses += 1;
        self.size += entry.size;
        self.by_last_use.insert(self.uses, part);
        self.entries.insert(part, CachedBlock { last_use: self.uses, ..entry });
    }

    fn remove(&mut self, part: PartKey) -> Option<CachedBlock> {
        let entry = self.entries.remove(&part)?;
        self.by_last_use.remove(&entry.last_use);
        self.size -= entry.size;
        Some(entry)
    }
}

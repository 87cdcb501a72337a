//! The cache's two files: slots of one block each, and a table with an entry for each slot.
//!
//! The files cannot outgrow the limit, as the number of slots is fixed. Nothing is locked, renamed
//! or synced. A block is valid only if it matches the checksum in its entry, which also covers the
//! block's identity. So any mixture of old, new and half-written bytes is a cache miss.

use super::{
    HttpCache,
    index::{Index, Slot, SlotEntry},
};
use crate::{
    device::{
        file::system::{read_at, write_all_at},
        fill,
    },
    sync::lock,
};
use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Mutex,
};
use twox_hash::XxHash3_64;
use zerocopy::{FromZeros, IntoBytes};

const BLOCK_SIZE: u64 = HttpCache::BLOCK_SIZE as u64;
const ENTRY_SIZE: u64 = size_of::<SlotEntry>() as u64;

/// Two hashes of a block's identity. One is for the lookup, and the other seeds the checksum.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BlockKey {
    lookup: u64,
    seed: u64,
}

pub(super) struct Store {
    pub(super) folder: PathBuf,
    blocks: File,
    table: File,
    index: Mutex<Index>,
    error: Mutex<Option<io::Error>>,
}

impl BlockKey {
    /// All keys derive from this one. A release that stores blocks differently must change it, so
    /// that it finds none of the old blocks.
    pub(super) const ROOT: Self = Self { lookup: 1, seed: 2 };

    /// The key of a child, such as a version of a URL or a block of a version.
    pub(super) fn with(self, name: &[u8]) -> Self {
        let [lookup, seed] =
            [self.lookup, self.seed].map(|it| XxHash3_64::oneshot_with_seed(it, name));
        Self { lookup, seed }
    }

    fn checksum(self, block: &[u8]) -> u64 {
        XxHash3_64::oneshot_with_seed(self.seed, block)
    }
}

impl Store {
    pub(super) fn open(folder: &Path, limit: u64) -> io::Result<Self> {
        if limit < HttpCache::MIN_LIMIT {
            let message =
                format!("a cache needs {} bytes or more, not {limit}", HttpCache::MIN_LIMIT);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let capacity = (limit / (BLOCK_SIZE + ENTRY_SIZE)).min(Slot::MAX.into());
        fs::create_dir_all(folder)?;
        let open = |name: &str, most: u64| -> io::Result<(File, u64)> {
            let mut options = File::options();
            let file = options.read(true).write(true).create(true).open(folder.join(name))?;
            let size = file.metadata()?.len();
            if size > most {
                file.set_len(most)?;
            }
            Ok((file, size.min(most)))
        };
        let (blocks, size) = open("lip-cache.blocks", capacity * BLOCK_SIZE)?;
        let (table, size) = open("lip-cache.table", size.div_ceil(BLOCK_SIZE) * ENTRY_SIZE)?;
        let mut entries = vec![SlotEntry::new_zeroed(); (size / ENTRY_SIZE) as usize];
        fill(0, entries.as_mut_bytes(), |offset, buffer| read_at(&table, offset, buffer))?;
        let index = Mutex::new(Index::new(entries, capacity as usize));
        Ok(Self { folder: folder.into(), blocks, table, index, error: Mutex::default() })
    }

    pub(super) fn size(&self) -> u64 {
        lock(&self.index).len() as u64 * (BLOCK_SIZE + ENTRY_SIZE)
    }

    pub(super) fn has(&self, key: BlockKey) -> bool {
        lock(&self.index).has(key.lookup)
    }

    /// Reads an intact block into `buffer`, and returns it.
    pub(super) fn get<'a>(&self, key: BlockKey, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        let (slot, entry) = self.change(|index| index.find(key.lookup))?;
        let block = buffer.get_mut(..entry.size.min(BLOCK_SIZE) as usize).and_then(|block| {
            let read = |offset, buffer: &mut _| read_at(&self.blocks, offset, buffer);
            fill(u64::from(slot) * BLOCK_SIZE, block, read).ok()?;
            (key.checksum(block) == entry.checksum).then_some(&*block)
        });
        if block.is_none() {
            self.remove(key);
        }
        block
    }

    pub(super) fn put(&self, key: BlockKey, block: &[u8]) {
        let size = block.len() as u64;
        let Some(slot) = (size <= BLOCK_SIZE).then(|| self.change(Index::claim)).flatten() else {
            return self
                .record_error(io::Error::other("it has no room beside the tables of contents"));
        };
        match write_all_at(&self.blocks, u64::from(slot) * BLOCK_SIZE, block) {
            Ok(()) => {
                let entry =
                    SlotEntry { key: key.lookup, checksum: key.checksum(block), size, last_use: 0 };
                self.change(|index| index.fill(slot, entry));
            }
            Err(error) => {
                self.change(|index| index.release(slot));
                self.record_error(error);
            }
        }
    }

    pub(super) fn remove(&self, key: BlockKey) {
        self.change(|index| index.remove(key.lookup));
    }

    /// Protects a block from eviction, until it has been unpinned as often as it was pinned.
    pub(super) fn pin(&self, key: BlockKey) {
        lock(&self.index).pin(key.lookup);
    }

    pub(super) fn unpin(&self, key: BlockKey) {
        self.change(|index| index.unpin(key.lookup));
    }

    /// Changes the index, and writes the changed entries to the table.
    fn change<T>(&self, change: impl FnOnce(&mut Index) -> T) -> T {
        let mut index = lock(&self.index);
        let result = change(&mut index);
        for (slot, entry) in index.take_changes() {
            write_all_at(&self.table, u64::from(slot) * ENTRY_SIZE, entry.as_bytes())
                .unwrap_or_else(|error| self.record_error(error));
        }
        result
    }

    /// Keeps `error` for `take_error`, unless an earlier one is waiting.
    pub(super) fn record_error(&self, error: io::Error) {
        let message = format!("the cache cannot keep a block: {error}");
        lock(&self.error).get_or_insert(io::Error::new(error.kind(), message));
    }

    pub(super) fn take_error(&self) -> Option<io::Error> {
        lock(&self.error).take()
    }
}

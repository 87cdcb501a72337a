//! Collects an item's strings into its pool.

use alloc::vec::Vec;
use core::hash::BuildHasher;
use hashbrown::{DefaultHashBuilder, HashTable, hash_table::Entry};

#[derive(Default)]
pub(super) struct StringPool {
    pub(super) bytes: Vec<u8>,
    /// The bytes that interning has saved.
    pub(super) saved: u64,
    pub(super) intern: bool,
    /// The offset and length of each distinct string, when interning.
    seen: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl StringPool {
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.saved = 0;
        // A table that one large item has grown would make every small one slow to clear.
        self.seen = HashTable::new();
    }

    /// Appends `text`, or returns the offset of a copy to share. The caller keeps the pool within
    /// 32 bits.
    #[inline]
    pub(super) fn add(&mut self, text: &[u8]) -> Option<usize> {
        let shared = if self.intern && !text.is_empty() { self.find_or_note(text) } else { None };
        if shared.is_none() {
            self.bytes.extend_from_slice(text);
        }
        shared
    }

    fn find_or_note(&mut self, text: &[u8]) -> Option<usize> {
        let Self { bytes, seen, hasher, .. } = self;
        let known = |&(offset, len): &(u32, u32)| &bytes[offset as usize..][..len as usize];
        match seen.entry(
            hasher.hash_one(text),
            |it| known(it) == text,
            |it| hasher.hash_one(known(it)),
        ) {
            Entry::Occupied(entry) => {
                self.saved += text.len() as u64;
                Some(entry.get().0 as usize)
            }
            Entry::Vacant(entry) => {
                entry.insert((bytes.len() as u32, text.len() as u32));
                None
            }
        }
    }
}

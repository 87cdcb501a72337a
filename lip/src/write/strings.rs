//! Collects an item's strings into its pool.

use crate::limits::MAX_ITEM_SIZE;
use alloc::vec::Vec;
use core::hash::BuildHasher;
use hashbrown::{DefaultHashBuilder, HashTable, hash_table::Entry};

pub(crate) struct TooLarge;

#[derive(Default)]
pub(crate) struct StringPool {
    /// The pool is the first `len` bytes. The rest is initialised spare room, which lets short
    /// strings be copied without calling `memcpy`.
    buffer: Vec<u8>,
    len: usize,
    /// The bytes that interning has saved.
    pub(super) saved: u64,
    pub(crate) intern: bool,
    /// The offset and length of each distinct string, when interning.
    seen: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl StringPool {
    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.saved = 0;
        // A table that one large item has grown would make every small one slow to clear.
        self.seen = HashTable::new();
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Appends `text` if the buffer has room and interning is off. Returns whether it did.
    #[inline(always)]
    pub(super) fn add_quickly(&mut self, text: &[u8]) -> bool {
        !self.intern && self.append(text)
    }

    #[inline(always)]
    fn append(&mut self, text: &[u8]) -> bool {
        let Some(room) = self.buffer.get_mut(self.len..self.len + text.len()) else { return false };
        copy_short(room, text);
        self.len += text.len();
        true
    }

    /// Appends `text`, or returns the offset of an equal string in the pool if interning finds one.
    pub(crate) fn add(&mut self, text: &[u8]) -> Result<Option<usize>, TooLarge> {
        let needed = self.len + text.len();
        if needed > MAX_ITEM_SIZE {
            return Err(TooLarge);
        }
        let shared = if self.intern && !text.is_empty() { self.find_or_note(text) } else { None };
        if shared.is_none() && !self.append(text) {
            // Zero only a little room ahead, so that it is still in the CPU cache when it is used.
            self.buffer.resize((needed + needed.clamp(64, 8 << 10)).min(MAX_ITEM_SIZE), 0);
            self.append(text);
        }
        Ok(shared)
    }

    fn find_or_note(&mut self, text: &[u8]) -> Option<usize> {
        let Self { buffer, seen, hasher, .. } = self;
        let known = |&(offset, len): &(u32, u32)| &buffer[offset as usize..][..len as usize];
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
                entry.insert((self.len as u32, text.len() as u32));
                None
            }
        }
    }
}

/// Copies between slices of equal length. Lengths up to 64, which cover most names, use fixed-size
/// copies that overlap.
#[inline(always)]
fn copy_short(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..].copy_from_slice(&from[last..]);
    }
    match from.len() {
        0 => {}
        len @ 1..4 => (to[0], to[len / 2], to[len - 1]) = (from[0], from[len / 2], from[len - 1]),
        len @ 4..=16 => {
            // Four words cover any of these lengths, so there is no branch to mispredict.
            for at in [0, (len / 8) * 4, len - 4 - (len / 8) * 4, len - 4] {
                to[at..][..4].copy_from_slice(&from[at..][..4]);
            }
        }
        17..=32 => both_ends::<16>(to, from),
        33..=64 => both_ends::<32>(to, from),
        _ => to.copy_from_slice(from),
    }
}

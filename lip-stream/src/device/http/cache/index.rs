//! Which slot of the cache holds which block, and which slot to evict next. It does no I/O.

use std::collections::{BTreeSet, HashMap};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

pub(super) type Slot = u32;

/// The table's entry for one slot. It is in native byte order, so a machine of the other order
/// finds no key.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct SlotEntry {
    pub(super) key: u64,
    pub(super) checksum: u64,
    pub(super) size: u64,
    /// Higher for a later use, and 0 for an empty slot.
    pub(super) last_use: u64,
}

/// Invariant: a slot is in `empty`, in both `by_key` and `by_use`, or claimed by a writer.
#[derive(Default)]
pub(super) struct Index {
    entries: Vec<SlotEntry>,
    capacity: usize,
    empty: Vec<Slot>,
    by_key: HashMap<u64, Slot>,
    by_use: BTreeSet<(u64, Slot)>,
    /// For each pinned key, the number of open files that need it.
    pins: HashMap<u64, usize>,
    last_use: u64,
    /// The slots whose entries have not been written to the table yet.
    changed: Vec<Slot>,
}

impl Index {
    /// `entries` may be damaged in any way.
    pub(super) fn new(entries: Vec<SlotEntry>, capacity: usize) -> Self {
        let mut index = Self { entries, capacity, ..Self::default() };
        for slot in 0..index.entries.len() as Slot {
            let SlotEntry { key, last_use, .. } = index.entries[slot as usize];
            if (1..1 << 62).contains(&last_use) && !index.by_key.contains_key(&key) {
                index.by_key.insert(key, slot);
                index.by_use.insert((last_use, slot));
                index.last_use = index.last_use.max(last_use);
            } else {
                index.release(slot);
            }
        }
        index
    }

    pub(super) fn len(&self) -> usize {
        self.by_key.len()
    }

    pub(super) fn has(&self, key: u64) -> bool {
        self.by_key.contains_key(&key)
    }

    /// Finds `key`, and counts that as a use.
    pub(super) fn find(&mut self, key: u64) -> Option<(Slot, SlotEntry)> {
        let slot = *self.by_key.get(&key)?;
        self.touch(slot);
        Some((slot, self.entries[slot as usize]))
    }

    fn touch(&mut self, slot: Slot) {
        let entry = &mut self.entries[slot as usize];
        self.by_use.remove(&(entry.last_use, slot));
        self.last_use += 1;
        entry.last_use = self.last_use;
        self.by_use.insert((entry.last_use, slot));
        self.changed.push(slot);
    }

    /// Claims a slot to [`fill`](Self::fill) or [`release`](Self::release), evicting the least
    /// recently used block if necessary. Returns `None` if all are pinned.
    pub(super) fn claim(&mut self) -> Option<Slot> {
        if let Some(slot) = self.empty.pop() {
            return Some(slot);
        }
        if self.entries.len() < self.capacity {
            self.entries.push(SlotEntry::new_zeroed());
            return Some(self.entries.len() as Slot - 1);
        }
        for _ in 0..self.by_use.len() {
            let (_, oldest) = *self.by_use.first()?;
            let key = self.entries[oldest as usize].key;
            if !self.pins.contains_key(&key) {
                self.remove(key);
                return self.empty.pop();
            }
            self.touch(oldest);
        }
        None
    }

    pub(super) fn fill(&mut self, slot: Slot, entry: SlotEntry) {
        self.remove(entry.key);
        self.entries[slot as usize] = entry;
        self.by_key.insert(entry.key, slot);
        self.touch(slot);
    }

    pub(super) fn release(&mut self, slot: Slot) {
        if std::mem::replace(&mut self.entries[slot as usize], SlotEntry::new_zeroed()).last_use
            != 0
        {
            self.changed.push(slot);
        }
        self.empty.push(slot);
    }

    pub(super) fn remove(&mut self, key: u64) {
        if let Some(slot) = self.by_key.remove(&key) {
            self.by_use.remove(&(self.entries[slot as usize].last_use, slot));
            self.release(slot);
        }
    }

    pub(super) fn pin(&mut self, key: u64) {
        *self.pins.entry(key).or_default() += 1;
    }

    pub(super) fn unpin(&mut self, key: u64) {
        if let Some(count @ 2..) = self.pins.remove(&key) {
            self.pins.insert(key, count - 1);
        }
        self.find(key);
    }

    pub(super) fn take_changes(&mut self) -> impl Iterator<Item = (Slot, &SlotEntry)> {
        self.changed.drain(..).map(|slot| (slot, &self.entries[slot as usize]))
    }
}

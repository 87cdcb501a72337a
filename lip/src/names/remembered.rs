//! Keeps the names that references are made from, so that the writer can put them in units.
//!
//! A reference has no room for its name. Instead its slot, which is never trusted, holds the name's
//! index in a table that the whole process shares. So a unit gets the exact spelling that each
//! reference was made with, even if another thread spells the same name differently.

use crate::{ItemId, limits::DEFAULT_REFERENCE_NAMES_SIZE, types::RawRef};
use alloc::{string::String, vec::Vec};
use core::sync::atomic::{AtomicUsize, Ordering};
use hashbrown::HashTable;
use std::sync::{PoisonError, RwLock};

/// The bit that marks a slot as the index of a name. Slots that a storage assigns never have it.
const NAMED: u32 = 1 << 31;

/// The bytes that a name takes beside its text: its entry, and its share of the index.
const OVERHEAD: usize = size_of::<NameEntry>() + 8;

static LIMIT: AtomicUsize = AtomicUsize::new(DEFAULT_REFERENCE_NAMES_SIZE);

static TABLE: RwLock<NameTable> =
    RwLock::new(NameTable { text: String::new(), entries: Vec::new(), index: HashTable::new() });

struct NameTable {
    text: String,
    entries: Vec<NameEntry>,
    index: HashTable<u32>,
}

struct NameEntry {
    hash: u64,
    start: u32,
    end: u32,
}

impl NameTable {
    fn name(&self, number: u32, hash: u64) -> Option<&str> {
        let entry = self.entries.get(number as usize).filter(|entry| entry.hash == hash)?;
        Some(&self.text[entry.start as usize..entry.end as usize])
    }

    fn number(&self, hash: u64, name: &str) -> Option<u32> {
        self.index.find(hash, |&number| self.name(number, hash) == Some(name)).copied()
    }

    fn has_room_for(&self, name: &str, limit: usize) -> bool {
        self.text.len() + name.len() + (self.entries.len() + 1) * OVERHEAD <= limit
    }

    fn add(&mut self, hash: u64, name: &str) -> u32 {
        let Self { text, entries, index } = self;
        let (number, start) = (entries.len() as u32, text.len() as u32);
        text.push_str(name);
        entries.push(NameEntry { hash, start, end: text.len() as u32 });
        index.insert_unique(hash, number, |&number| entries[number as usize].hash);
        number
    }
}

/// A reference to `id` that remembers `name`, if the table has room for the name.
pub(crate) fn remember(id: ItemId, name: &str) -> RawRef {
    RawRef { id, slot: number_for(id.name_hash(), name).map_or(0, |number| number | NAMED) }
}

fn number_for(hash: u64, name: &str) -> Option<u32> {
    let limit = LIMIT.load(Ordering::Relaxed);
    if limit == 0 {
        return None;
    }
    {
        let table = TABLE.read().unwrap_or_else(PoisonError::into_inner);
        let known = table.number(hash, name);
        if known.is_some() || !table.has_room_for(name, limit) {
            return known;
        }
    }
    let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
    let known = table.number(hash, name);
    known.or_else(|| table.has_room_for(name, limit).then(|| table.add(hash, name)))
}

/// The name that `reference` was made from, if the table has it.
#[inline]
pub(crate) fn recall(reference: RawRef) -> Option<String> {
    let number = reference.slot.checked_sub(NAMED)?;
    let table = TABLE.read().unwrap_or_else(PoisonError::into_inner);
    table.name(number, reference.id.name_hash()).map(String::from)
}

/// Limits the memory in which this process keeps the names that references are made from.
///
/// [`Ref::named`](crate::Ref::named) keeps each distinct name until the process ends, so that units
/// and messages can show it. Past the limit a reference still works, but is shown as its id. A game
/// that keeps generating names can set 0. An exporter of millions of items can set more than the
/// [default](crate::limits::DEFAULT_REFERENCE_NAMES_SIZE), up to 2 GiB.
pub fn limit_reference_names(bytes: usize) {
    LIMIT.store(bytes.min(NAMED as usize - 1), Ordering::Relaxed);
}

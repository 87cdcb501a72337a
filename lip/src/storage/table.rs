//! The asset table: from an item's id, or from the slot that a `Ref` remembers, to its root.

use super::{ledger::RecordId, memory::Place};
use crate::{Item, ItemId, Lip, Ref, schema::Type, types::RawRef};
use alloc::vec::Vec;
use core::{any::TypeId, hash::BuildHasher, ptr::NonNull};
use hashbrown::{DefaultHashBuilder, HashTable};

pub(super) type Slot = u32;

/// One slot. It keeps its id while the item is absent, so `Ref`s find the item when it comes.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Entry {
    pub(super) id: ItemId,
    record: RecordId,
    /// Invariant: none, or a loaded `ty` that is the item `record`.
    pub(super) root: Place,
    pub(super) ty: &'static Type,
}

impl Entry {
    pub(super) const fn vacant(id: ItemId) -> Self {
        Self { id, record: RecordId::MAX, root: Place::NONE, ty: <()>::TYPE }
    }

    pub(super) const fn loaded(
        id: ItemId,
        record: RecordId,
        root: Place,
        ty: &'static Type,
    ) -> Self {
        Self { id, record, root, ty }
    }

    #[inline]
    pub(super) fn record(&self) -> Option<RecordId> {
        (self.record != RecordId::MAX).then_some(self.record)
    }

    /// The file's type id has only chosen the slot. What guards the cast is the `TypeId`.
    #[inline]
    fn root_as<T: Item>(&self) -> Option<NonNull<T>> {
        NonNull::new(self.root.0.cast()).filter(|_| self.ty.rust_id() == TypeId::of::<T>())
    }
}

/// Invariant: `index` has the slot of every entry whose id is not null.
#[derive(Clone, Default)]
pub(super) struct Table {
    entries: Vec<Entry>,
    index: HashTable<Slot>,
    /// Seeded at random, so that a file cannot choose ids that collide.
    hasher: DefaultHashBuilder,
}

impl Table {
    #[inline]
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn slot_of(&self, id: ItemId) -> Option<Slot> {
        self.index
            .find(self.hasher.hash_one(id), |&slot| self.entries[slot as usize].id == id)
            .copied()
    }

    #[inline(never)]
    fn entry_of(&self, id: ItemId) -> Option<&Entry> {
        self.slot_of(id).map(|slot| &self.entries[slot as usize])
    }

    #[inline]
    pub(super) fn find<T: Item>(&self, reference: Ref<T>) -> Option<(RecordId, NonNull<T>)> {
        let RawRef { id, slot } = reference.0;
        let entry = match self.entries.get(slot as usize) {
            Some(entry) if entry.id.name_hash() == id.name_hash() && entry.id.ty == id.ty => entry,
            _ => self.entry_of(id)?,
        };
        Some((entry.record, entry.root_as()?))
    }

    /// Every loaded `T`.
    pub(super) fn all<T: Item>(&self) -> impl Iterator<Item = (Ref<T>, NonNull<T>)> {
        (0..).zip(&self.entries).filter_map(|(slot, entry)| {
            Some((Ref::from_raw(RawRef { id: entry.id, slot }), entry.root_as()?))
        })
    }

    /// Sets a slot, which may be a new one.
    #[inline]
    pub(super) fn set(&mut self, slot: Slot, entry: Entry) {
        if slot as usize >= self.entries.len() {
            self.entries.resize(slot as usize + 1, Entry::vacant(ItemId::NULL));
        }
        let old = core::mem::replace(&mut self.entries[slot as usize], entry).id;
        if old != entry.id {
            self.reindex(slot, old, entry.id);
        }
    }

    fn reindex(&mut self, slot: Slot, old: ItemId, new: ItemId) {
        let Self { entries, index, hasher } = self;
        if old != ItemId::NULL
            && let Ok(indexed) = index.find_entry(hasher.hash_one(old), |&other| other == slot)
        {
            indexed.remove();
        }
        if new != ItemId::NULL {
            index.insert_unique(hasher.hash_one(new), slot, |&other| {
                hasher.hash_one(entries[other as usize].id)
            });
        }
    }
}

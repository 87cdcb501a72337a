//! The asset table: from an item's id, or from the slot that a `Ref` remembers, to its root.
//!
//! The cost of a lookup is mostly one cache miss, so an entry has 16 bytes and little work depends
//! on it. Slots come in pages of one type, so the type can be checked while the entry is being
//! fetched.

use super::{
    memory::PoolPtr,
    record::RecordId,
    tables::{IdIndex, Paged},
};
use crate::{Item, ItemId, Redirects, Ref, TypeHash, schema::Type, types::RawRef};
use alloc::{sync::Arc, vec::Vec};
use core::{any::TypeId, ptr::NonNull};

pub(super) type Slot = u32;

/// The slots in a page.
pub(super) const PAGE: usize = 256;

/// In place of a record: the slot has an id, but its item is not loaded.
const ABSENT: RecordId = RecordId::MAX;
/// In place of a record: the slot has never had an id.
const UNUSED: RecordId = RecordId::MAX - 1;

/// One slot. It keeps its id while the item is absent, so `Ref`s find the item when it comes.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct SlotEntry {
    name: u64,
    /// Invariant: null, or a loaded item of the type that its page's `rust_id` names.
    root: PoolPtr,
}

#[derive(Clone, Copy)]
struct PageType {
    /// The `TypeId` of `Unknown` until the page gets its first item. It never changes after that.
    rust_id: TypeId,
    type_hash: TypeHash,
}

enum Unknown {}

/// Invariant: each page has `PAGE` entries and records, and `index` has each slot that is not unused.
#[derive(Clone, Default)]
pub(super) struct Table {
    /// In a few large pages, so that the list of pages stays in the fastest cache.
    entries: Paged<SlotEntry, { 8 << 10 }>,
    pages: Vec<PageType>,
    records: Paged<RecordId>,
    index: IdIndex,
    pub(super) redirects: Arc<Redirects>,
}

impl Table {
    #[inline]
    pub(super) fn id(&self, slot: Slot) -> ItemId {
        ItemId::from_hashes(self.pages[slot as usize / PAGE].type_hash, self.entries[slot].name)
    }

    /// The item that counts as loaded in a slot.
    #[inline]
    pub(super) fn record(&self, slot: Slot) -> Option<RecordId> {
        Some(self.records[slot]).filter(|&record| record < UNUSED)
    }

    pub(super) fn records(&self) -> impl Iterator<Item = RecordId> {
        self.records.iter().copied().filter(|&record| record < UNUSED)
    }

    /// Whether `slot` is the slot of `id`. `slot` may be any number.
    #[inline]
    pub(super) fn has(&self, slot: Slot, id: ItemId) -> bool {
        self.records.get(slot).is_some_and(|&record| record != UNUSED) && self.id(slot) == id
    }

    #[inline]
    pub(super) fn slot_of(&self, id: ItemId) -> Option<Slot> {
        self.index.find(id, |slot| self.id(slot))
    }

    /// The item that counts as loaded under `id`.
    pub(super) fn record_of(&self, id: ItemId) -> Option<RecordId> {
        self.record(self.slot_of(id)?)
    }

    /// The name hash and root in a slot, if the slot's page is for a `T`. The type id from a file
    /// only chooses the page: the cast is guarded by the `TypeId`.
    #[inline]
    fn entry<T: Item>(&self, slot: Slot) -> Option<(u64, Option<NonNull<T>>)> {
        self.pages.get(slot as usize / PAGE).filter(|page| page.rust_id == TypeId::of::<T>())?;
        // SAFETY: the slot's page exists, and `add_page` pushes all of a page's entries before the
        // page, so `slot` is below `entries.end()`.
        let entry = unsafe { self.entries.get_unchecked(slot) };
        Some((entry.name, NonNull::new(entry.root.0.cast())))
    }

    /// The slot and root of an item that is loaded and not released.
    #[inline]
    pub(super) fn find<T: Item>(&self, reference: Ref<T>) -> Option<(Slot, NonNull<T>)> {
        let RawRef { id, slot } = reference.0;
        match self.entry(slot) {
            Some((name, Some(root))) if name == id.name_hash() => Some((slot, root)),
            _ if id.type_hash() != T::ID => None,
            _ => self.search(id.name_hash(), slot),
        }
    }

    #[cold]
    #[inline(never)]
    fn search<T: Item>(&self, name: u64, likely: Slot) -> Option<(Slot, NonNull<T>)> {
        let id = ItemId::from_hashes(T::ID, name);
        let with_root = |slot| Some((slot, self.entry(slot)?.1?));
        let slot = if self.has(likely, id) { Some(likely) } else { self.slot_of(id) };
        slot.and_then(with_root).or_else(|| with_root(self.slot_of(self.renamed(id)?)?))
    }

    /// The id that the item `id` is loaded under, if it has been renamed.
    #[inline]
    fn renamed(&self, id: ItemId) -> Option<ItemId> {
        self.redirects.ids_of(id).iter().copied().find(|&it| self.record_of(it).is_some())
    }

    /// `id`, or another id of the same item if it is loaded only under that.
    #[inline]
    pub(super) fn loaded_id(&self, id: impl Into<ItemId>) -> ItemId {
        let id = id.into();
        self.renamed(id).filter(|_| self.record_of(id).is_none()).unwrap_or(id)
    }

    /// The record of the item `id`, under whichever of its ids it is loaded.
    #[inline]
    pub(super) fn record_by_any_id(&self, id: impl Into<ItemId>) -> Option<RecordId> {
        self.record_of(self.loaded_id(id))
    }

    /// Every `T` that is loaded and not released.
    pub(super) fn all<T: Item>(&self) -> impl Iterator<Item = (Ref<T>, NonNull<T>)> {
        let pages =
            self.pages.iter().enumerate().filter(|(_, page)| page.rust_id == TypeId::of::<T>());
        pages.flat_map(|(page, _)| (page * PAGE) as Slot..((page + 1) * PAGE) as Slot).filter_map(
            |slot| {
                let root = self.entry(slot)?.1?;
                Some((Ref::from_raw(RawRef { id: self.id(slot), slot }), root))
            },
        )
    }

    /// Adds a page of unused slots, and returns the first.
    pub(super) fn add_page(&mut self, type_hash: TypeHash) -> Slot {
        let end = Slot::try_from((self.pages.len() + 1) * PAGE);
        let end = end.expect("a storage has fewer than 2^32 slots");
        for _ in 0..PAGE {
            self.entries.push(SlotEntry { name: 0, root: PoolPtr::NULL });
            self.records.push(UNUSED);
        }
        self.pages.push(PageType { rust_id: TypeId::of::<Unknown>(), type_hash });
        end - PAGE as Slot
    }

    /// Gives a slot that has no item to another name of its page's type.
    pub(super) fn rename(&mut self, slot: Slot, name: u64) {
        self.entries[slot] = SlotEntry { name, root: PoolPtr::NULL };
        if core::mem::replace(&mut self.records[slot], ABSENT) != UNUSED {
            self.index.remove(slot);
        }
        self.index.insert(self.id(slot), slot);
    }

    /// Puts a loaded `ty` in the slot of its id.
    #[inline]
    pub(super) fn fill(&mut self, slot: Slot, record: RecordId, ty: &Type, root: PoolPtr) {
        let page = &mut self.pages[slot as usize / PAGE];
        if page.rust_id != ty.rust_id() {
            // The registry gives no type for an id that has come to have two.
            assert!(page.rust_id == TypeId::of::<Unknown>(), "a type id has one type");
            page.rust_id = ty.rust_id();
        }
        self.records[slot] = record;
        self.entries[slot].root = root;
    }

    /// Points a slot at its item's new address, or at null if the item has been released.
    #[inline]
    pub(super) fn set_root(&mut self, slot: Slot, root: PoolPtr) {
        self.entries[slot].root = root;
    }

    #[inline]
    pub(super) fn vacate(&mut self, slot: Slot) {
        self.records[slot] = ABSENT;
        self.entries[slot].root = PoolPtr::NULL;
    }

    /// Copies one slot that is in use from `newer`, from which `self` was cloned earlier.
    pub(super) fn copy_slot(&mut self, newer: &Self, slot: Slot) {
        while self.pages.len() < newer.pages.len() {
            self.add_page(newer.pages[self.pages.len()].type_hash);
        }
        let page = slot as usize / PAGE;
        if !self.has(slot, newer.id(slot)) {
            self.rename(slot, newer.entries[slot].name);
        }
        self.pages[page] = newer.pages[page];
        self.entries[slot] = newer.entries[slot];
        self.records[slot] = newer.records[slot];
    }
}

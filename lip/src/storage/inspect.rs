//! Reports what a storage holds: for the engine, for tools, and for error messages.

use super::{
    Storage, UnitId,
    record::{Flag, Record},
    spans::{FIRST, SpanOwner},
    streamed::Room,
    table::Slot,
};
use crate::{Error, ErrorKind, Item, ItemId, MemoryClass, Ref, Shortage, schema::Type};
use alloc::{collections::BTreeMap, vec::Vec};
use core::cmp::Reverse;

/// How full one pool is. All figures are bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolUsage {
    /// The class that the pool was made for.
    pub class: MemoryClass,
    /// The pool's size.
    pub capacity: usize,
    /// The bytes that items and loads in progress take. Each item takes a multiple of 16 bytes, or
    /// one chunk.
    pub used: usize,
    /// The bytes that are not used.
    pub free: usize,
    /// The size of the largest free range.
    pub largest_hole: usize,
    /// The total size of the [released](Storage::release) items that still count as loaded. They
    /// take no room in the pool, so this is what the engine keeps elsewhere, such as on the GPU.
    pub released: usize,
}

/// One item that counts as loaded.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ItemInfo {
    /// The item's id.
    pub id: ItemId,
    /// The item's type.
    pub ty: &'static Type,
    /// The item's size in bytes, including all that it owns.
    pub size: usize,
    /// The memory class of the item's pool.
    pub class: MemoryClass,
    /// Whether the item's bytes have been [released](Storage::release).
    pub released: bool,
}

/// Where a storage's memory goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoryMap {
    /// Each pool, with its spans in the order of their addresses.
    pub pools: Vec<(PoolUsage, Vec<MapSpan>)>,
    /// The loaded items of each type, the largest total first.
    pub by_type: Vec<(&'static Type, Total)>,
    /// The items of each unit, oldest first. An item counts for every unit that holds it.
    pub by_unit: Vec<(UnitId, Total)>,
}

/// A range of a pool that is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapSpan {
    /// The offset in bytes from the start of the pool.
    pub offset: usize,
    /// The size in bytes.
    pub size: usize,
    /// What the span is used for.
    pub state: SpanState,
}

/// What a span of a pool is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpanState {
    /// A load in progress.
    Reserved,
    /// An item that can move.
    Loaded(ItemId),
    /// An item that a lock pins.
    Locked(ItemId),
    /// An item that is unloaded, replaced or released, and waits for a reader, a lock or a hook.
    Waiting(ItemId),
}

/// A number of items, and the bytes that they take. A released item takes none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Total {
    /// How many items.
    pub items: usize,
    /// How many bytes.
    pub bytes: usize,
}

/// The targets of the `Ref`s that `walk` visits, sorted and without duplicates.
pub(super) fn needs(walk: impl FnOnce(&mut dyn FnMut(ItemId, bool))) -> Vec<ItemId> {
    let mut needs = Vec::new();
    walk(&mut |to, soft| {
        if !soft {
            needs.push(to);
        }
    });
    needs.sort_unstable();
    needs.dedup();
    needs
}

impl Storage {
    /// The number of items that count as loaded.
    #[must_use]
    pub fn len(&self) -> usize {
        self.ledger.len
    }

    /// Whether no item counts as loaded.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every loaded item of one type that has not been released, in no particular order.
    pub fn iter<T: Item>(&self) -> impl Iterator<Item = (Ref<T>, &T)> {
        // SAFETY: as in `get`.
        self.ledger.table.all().map(|(reference, root)| (reference, unsafe { root.as_ref() }))
    }

    fn loaded_records(&self) -> impl Iterator<Item = &Record> {
        self.ledger
            .records
            .iter()
            .map(|(_, record)| record)
            .filter(|record| !record.is(Flag::Unloaded))
    }

    /// The id of every item that counts as loaded, in no particular order.
    pub fn ids(&self) -> impl Iterator<Item = ItemId> {
        self.loaded_records().map(|record| self.ledger.id(record))
    }

    /// The size, type and class of one item that counts as loaded.
    #[must_use]
    pub fn info(&self, item: impl Into<ItemId>) -> Option<ItemInfo> {
        Some(self.describe(&self.ledger.records[self.ledger.table.record_by_any_id(item)?]))
    }

    fn describe(&self, record: &Record) -> ItemInfo {
        ItemInfo {
            id: self.ledger.id(record),
            ty: record.ty.ty(),
            size: record.size(),
            class: self.arenas[record.arena()].class,
            released: record.is(Flag::Released),
        }
    }

    /// The [`info`](Self::info) of every item that counts as loaded, in no particular order.
    pub fn items(&self) -> impl Iterator<Item = ItemInfo> {
        self.loaded_records().map(|record| self.describe(record))
    }

    /// The loaded units, oldest first, followed by each file from which a loader holds items.
    pub fn units(&self) -> impl Iterator<Item = UnitId> {
        self.units.keys().copied().chain(self.streamed_units())
    }

    /// The unit's path, or the name that it was loaded under.
    #[must_use]
    pub fn unit_name(&self, unit: UnitId) -> Option<&str> {
        match self.units.get(&unit) {
            Some(unit) => unit.name.as_deref(),
            None => self.streamed_file(unit).map(|file| &*file.name),
        }
    }

    fn records_in(&self, unit: UnitId) -> impl Iterator<Item = &Record> {
        let holds = self.units.get(&unit).into_iter().flat_map(|unit| unit.holds());
        let streamed = self.streamed_slots(unit).map(|(_, slot)| self.ledger.current_hold(slot));
        holds.chain(streamed).filter_map(|hold| self.ledger.held(hold))
    }

    /// The items that `unit` holds, in the order of its files.
    pub fn ids_in(&self, unit: UnitId) -> impl Iterator<Item = ItemId> {
        self.records_in(unit).map(|record| self.ledger.id(record))
    }

    /// The items of one type that `unit` holds, in the order in which they were written.
    pub fn iter_in<T: Item>(&self, unit: UnitId) -> impl Iterator<Item = (Ref<T>, &T)> {
        self.ids_in(unit)
            .filter_map(Ref::from_id)
            .filter_map(|it| Some((self.resolve(it), self.get(it)?)))
    }

    /// How many units hold the item.
    #[must_use]
    pub fn holders(&self, item: impl Into<ItemId>) -> usize {
        self.ledger
            .table
            .slot_of(self.ledger.table.loaded_id(item))
            .map_or(0, |slot| self.ledger.hold_counts[slot].holders as usize)
    }

    /// The name of each item in the loaded units that are not stripped.
    pub fn names(&self) -> impl Iterator<Item = (ItemId, &str)> {
        let streamed = self.streamed_units().flat_map(|unit| self.streamed_slots(unit));
        let streamed = streamed
            .filter_map(|(_, slot)| Some((self.ledger.table.id(slot), self.streamed_name(slot)?)));
        self.names_in_units().chain(streamed)
    }

    fn names_in_units(&self) -> impl Iterator<Item = (ItemId, &str)> {
        let files = self.units.values().flat_map(|unit| unit.files());
        files.filter(|file| file.head.is_some()).flat_map(|file| {
            let held = (file.first_item..).zip(&file.holds).filter(|(_, hold)| hold.is_some());
            held.filter_map(|(index, _)| {
                let item = file.head.as_ref()?.item(index);
                Some((item.id, item.name?))
            })
        })
    }

    /// The name of a slot's item in the last unit that named it, if that unit is still loaded.
    fn last_loaded_name(&self, slot: Slot) -> Option<&str> {
        let &(load, index) = self.named_by.get(slot)?;
        let unit = self.units.get(&UnitId { storage: self.serial, load })?;
        let item = unit.head.as_ref()?.item(index as usize);
        item.name.filter(|_| item.id == self.ledger.table.id(slot))
    }

    /// The name of a loaded item, unless its units are stripped.
    #[must_use]
    pub fn name_of(&self, item: impl Into<ItemId>) -> Option<&str> {
        let item = self.ledger.table.loaded_id(item);
        let slot = self.ledger.records[self.ledger.record_of(item)?].slot;
        self.streamed_name(slot)
            .or_else(|| self.last_loaded_name(slot))
            .or_else(|| self.names_in_units().find_map(|(id, name)| (id == item).then_some(name)))
    }

    /// The items that the `Ref`s of `item` name, sorted. `SoftRef`s do not count.
    ///
    /// # Errors
    /// If the item is not loaded, or has been released.
    pub fn needs(&self, item: impl Into<ItemId>) -> Result<Vec<ItemId>, Error> {
        let record = &self.ledger.records[self.loaded(self.ledger.table.loaded_id(item))?];
        if record.is(Flag::Released) {
            return Err(self.item_error(self.ledger.id(record), ErrorKind::Released));
        }
        Ok(needs(|visit| record.for_each_reference(visit)))
    }

    /// The items among [`needs`](Self::needs) that are not loaded.
    ///
    /// # Errors
    /// As for [`needs`](Self::needs).
    pub fn unresolved(&self, item: impl Into<ItemId>) -> Result<Vec<ItemId>, Error> {
        Ok(self.needs(item)?.into_iter().filter(|&id| !self.contains(id)).collect())
    }

    /// The loaded items that have a `Ref` or `SoftRef` to `item`. This searches every loaded item.
    #[must_use]
    pub fn referrers(&self, item: impl Into<ItemId>) -> Vec<ItemId> {
        let (item, mut referrers) = (item.into(), Vec::new());
        for record in self.loaded_records() {
            record.for_each_reference(|to, _| {
                if to == item {
                    referrers.push(self.ledger.id(record));
                }
            });
        }
        referrers.dedup();
        referrers
    }

    /// How full the pool that serves `class` is.
    #[must_use]
    pub fn usage(&self, class: MemoryClass) -> PoolUsage {
        let arena = self.arena_of(class);
        let pool = &self.arenas[arena];
        let (capacity, free) = (pool.spans.capacity(), pool.spans.free());
        PoolUsage {
            class: pool.class,
            capacity,
            used: capacity - free,
            free,
            largest_hole: pool.spans.largest_hole(),
            released: self.ledger.totals[arena].released,
        }
    }

    fn spans_in(&self, arena: usize) -> impl Iterator<Item = MapSpan> {
        let spans = &self.arenas[arena].spans;
        spans.iter().map(move |span| {
            let state = match span.owner() {
                SpanOwner::Item(id) => match &self.ledger.records[id] {
                    record if record.is_retired() => SpanState::Waiting(self.ledger.id(record)),
                    record if self.ledger.pins.is_locked(id) => {
                        SpanState::Locked(self.ledger.id(record))
                    }
                    record => SpanState::Loaded(self.ledger.id(record)),
                },
                _ => SpanState::Reserved,
            };
            MapSpan { offset: span.start - spans[FIRST].start, size: span.size, state }
        })
    }

    pub(super) fn shortage_in(&self, arena: usize, needed: usize, readers: bool) -> Shortage {
        let Room { class, capacity, free, waiting, .. } = self.room(self.arenas[arena].class);
        let locked = self.ledger.pins.locked().filter_map(|id| self.ledger.records.get(id));
        let locked = locked.filter(|record| record.arena() == arena && !record.is_retired());
        let locked: usize = locked.map(|record| self.ledger.footprint(record)).sum();
        let pinned = capacity - free - self.ledger.totals[arena].loaded + locked;
        let padding = if needed <= free { self.arenas[arena].spans.padding() } else { 0 };
        Shortage { class, needed, free, padding, pinned, waiting, capacity, readers }
    }

    /// Every span of every pool, with totals by type and by unit.
    #[must_use]
    pub fn memory_map(&self) -> MemoryMap {
        let add = |total: Total, record: &Record| {
            let bytes = if record.is(Flag::Released) { 0 } else { self.ledger.footprint(record) };
            Total { items: total.items + 1, bytes: total.bytes + bytes }
        };
        let mut types = BTreeMap::new();
        for record in self.loaded_records() {
            let (_, total) =
                types.entry(record.ty.ty().id()).or_insert((record.ty.ty(), Total::default()));
            *total = add(*total, record);
        }
        let mut by_type: Vec<_> = types.into_values().collect();
        by_type.sort_by_key(|(_, total)| Reverse(total.bytes));
        let pools = self.arenas.iter().enumerate();
        MemoryMap {
            pools: pools
                .map(|(arena, pool)| (self.usage(pool.class), self.spans_in(arena).collect()))
                .collect(),
            by_type,
            by_unit: self
                .units()
                .map(|unit| (unit, self.records_in(unit).fold(Total::default(), add)))
                .collect(),
        }
    }
}

//! Tracks the life of each item: which units hold it, which readers and locks can reach it, and
//! when its bytes may be freed.
//!
//! A record is *retired* once the table no longer points at its bytes, because the item was
//! unloaded, replaced or released.

use super::{
    claims::Claims,
    listeners::{Listeners, Notice},
    lock::Pins,
    memory::{PoolMemory, PoolPtr},
    pool::{Arena, footprint},
    reader::Snapshots,
    record::{Flag, Record, RecordId},
    referrers::Referrers,
    release::Releases,
    slots::Slots,
    spans::{SpanId, SpanOwner},
    table::{PAGE, Slot, Table},
    tables::{Paged, Slab},
};
use crate::ItemId;
use alloc::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};
use core::num::NonZero;

/// How many holds the item in one slot has.
#[derive(Default)]
pub(super) struct HoldCount {
    /// The number of units that hold the item.
    pub(super) holders: u32,
    /// Incremented when the item is taken from all its holders, which makes their `Hold`s stale.
    generation: u32,
}

/// Running totals for the records of one pool, in bytes.
#[derive(Default)]
pub(super) struct Totals {
    chunk: Option<usize>,
    /// The spans of the items in the table.
    pub(super) loaded: usize,
    /// The part of `loaded` that is transient.
    pub(super) transient: usize,
    /// The spans of retired records.
    pub(super) waiting: usize,
    /// The sizes of the released items that count as loaded.
    pub(super) released: usize,
    /// All spans that records have ever freed.
    pub(super) freed: u64,
}

impl Totals {
    /// The size of a record's span.
    #[inline]
    pub(super) fn footprint(&self, record: &Record) -> usize {
        footprint(self.chunk, record.size())
    }

    /// Moves a record's bytes from `loaded` to `waiting`.
    #[inline]
    fn retire(&mut self, record: &Record) {
        let footprint = self.footprint(record);
        self.loaded -= footprint;
        self.waiting += footprint;
        if record.is(Flag::Transient) {
            self.transient -= footprint;
        }
    }
}

/// One unit's hold on one item. An item stays loaded while it has a hold.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    slot: NonZero<Slot>,
    generation: u32,
}

impl Hold {
    #[inline]
    fn new(slot: Slot, count: &HoldCount) -> Self {
        Self {
            slot: NonZero::new(slot).expect("no item has the null slot"),
            generation: count.generation,
        }
    }

    #[inline]
    pub(super) fn slot(self) -> Slot {
        self.slot.get()
    }
}

/// The asset table, with all the bookkeeping of its items.
///
/// Invariant: `table` points at the bytes of exactly the records that are not retired. A retired
/// record keeps its span until no reader and no lock can reach it. So that it is not forgotten, it
/// is always in `due`, watched by `pins`, in `locked_old_copies`, in a snapshot's
/// `waiting_records`, or named by a queued notice.
pub(super) struct Ledger {
    pub(super) table: Table,
    /// One for each slot.
    pub(super) hold_counts: Paged<HoldCount>,
    pub(super) claims: Claims,
    pub(super) records: Slab<Record>,
    pub(super) snapshots: Snapshots,
    pub(super) pins: Pins,
    pub(super) listeners: Listeners,
    /// The number of records in the table.
    pub(super) len: usize,
    /// Retired records for `Storage::try_free` to look at.
    pub(super) due: VecDeque<RecordId>,
    /// For each old copy, the record of the item that has moved. A lock on the old copy is counted
    /// on that record, because that is what an old reader's table names.
    pub(super) moved_to: BTreeMap<RecordId, RecordId>,
    /// Pairs of a locked record and an old copy of it, which waits for the locks to be dropped.
    pub(super) locked_old_copies: BTreeSet<(RecordId, RecordId)>,
    /// One for each pool.
    pub(super) totals: [Totals; 3],
    pub(super) referrers: Referrers,
    pub(super) releases: Releases,
    slots: Slots,
}

impl Ledger {
    pub(super) fn new(memory: Arc<PoolMemory>, arenas: &[Arena]) -> Self {
        let totals = |arena: usize| Totals {
            chunk: arenas.get(arena).and_then(|it| it.chunk),
            ..Totals::default()
        };
        Self {
            table: Table::default(),
            hold_counts: Paged::default(),
            claims: Claims::default(),
            moved_to: BTreeMap::new(),
            records: Slab::default(),
            snapshots: Snapshots::default(),
            pins: Pins::new(memory),
            listeners: Listeners::default(),
            len: 0,
            due: VecDeque::new(),
            locked_old_copies: BTreeSet::new(),
            totals: core::array::from_fn(totals),
            referrers: Referrers::default(),
            releases: Releases::default(),
            slots: Slots::default(),
        }
    }

    pub(super) fn record_of(&self, id: ItemId) -> Option<RecordId> {
        self.table.record_of(id)
    }

    #[inline]
    pub(super) fn id(&self, record: &Record) -> ItemId {
        record.id(&self.table)
    }

    #[inline]
    pub(super) fn footprint(&self, record: &Record) -> usize {
        self.totals[record.arena()].footprint(record)
    }

    /// The record that `hold` keeps loaded, or `None` if the hold is stale.
    pub(super) fn held(&self, hold: Hold) -> Option<&Record> {
        let current = self.hold_counts[hold.slot()].generation == hold.generation;
        self.table.record(hold.slot()).filter(|_| current).map(|record| &self.records[record])
    }

    #[inline]
    fn changed(&mut self, slot: Slot) {
        self.snapshots.note_changed_slot(slot, self.hold_counts.end() as usize);
    }

    /// The slot of `id`. A slot is assigned if the id has none.
    #[inline]
    pub(super) fn slot_for(&mut self, id: ItemId) -> Slot {
        self.table.slot_of(id).unwrap_or_else(|| self.new_slot(id))
    }

    /// As `slot_for`, but tries `likely` first. A unit that is loaded again finds its slots in a
    /// row, and so needs no hash lookups.
    #[inline]
    pub(super) fn slot_near(&mut self, likely: Slot, id: ItemId) -> Slot {
        if self.table.has(likely, id) { likely } else { self.slot_for(id) }
    }

    fn new_slot(&mut self, id: ItemId) -> Slot {
        let Self { table, hold_counts, claims, slots, .. } = self;
        let is_vacant = |slot| claims.get(slot).is_none() && table.record(slot).is_none();
        let slot = slots.recycle(id.type_hash(), is_vacant).unwrap_or_else(|| {
            slots.fresh(id.type_hash(), || {
                let first = table.add_page(id.type_hash());
                hold_counts.grow_to(first + (PAGE as Slot - 1));
                first
            })
        });
        table.rename(slot, id.name_hash());
        self.changed(slot);
        slot
    }

    /// Keeps the slot, and any item in it, for a load in progress.
    #[inline]
    pub(super) fn claim(&mut self, slot: Slot, load: u64, content: u64) {
        self.claims.add(slot, load, content);
        *self.slots.busy(slot) += 1;
    }

    /// Turns a claim on a slot that has an item into a hold.
    #[inline]
    pub(super) fn hold(&mut self, slot: Slot) -> Hold {
        self.claims.remove(slot);
        *self.slots.busy(slot) -= 1;
        let count = &mut self.hold_counts[slot];
        count.holders += 1;
        Hold::new(slot, count)
    }

    /// A `Hold` equal to each valid hold on a slot. It does not add to the count.
    pub(super) fn current_hold(&self, slot: Slot) -> Hold {
        Hold::new(slot, &self.hold_counts[slot])
    }

    pub(super) fn drop_claim(&mut self, slot: Slot) {
        self.claims.remove(slot);
        *self.slots.busy(slot) -= 1;
        self.unload_if_unwanted(slot);
    }

    #[inline]
    pub(super) fn drop_hold(&mut self, hold: Hold) {
        let count = &mut self.hold_counts[hold.slot()];
        if count.generation == hold.generation {
            count.holders -= 1;
            self.unload_if_unwanted(hold.slot());
        }
    }

    pub(super) fn drop_all_holds(&mut self, slot: Slot) {
        let count = &mut self.hold_counts[slot];
        count.holders = 0;
        count.generation = count.generation.wrapping_add(1);
        self.unload_if_unwanted(slot);
    }

    #[inline]
    pub(super) fn unload_if_unwanted(&mut self, slot: Slot) {
        if self.hold_counts[slot].holders > 0 || self.claims.get(slot).is_some() {
            return;
        }
        let Some(record) = self.table.record(slot) else { return };
        if !self.pins.watch_if_locked(record) {
            self.retire(record);
            self.table.vacate(slot);
            self.changed(slot);
        }
    }

    /// Marks a record as unloaded. The caller puts something else in its slot.
    #[inline]
    fn retire(&mut self, id: RecordId) {
        let record = &mut self.records[id];
        self.referrers.remove(id, record);
        record.mark_unloaded(&self.table);
        if record.is(Flag::Released) {
            // A released item has no bytes to read, so the notice need not wait for readers. It
            // then comes before the notices of any new version.
            self.listeners.notify(Notice::Unloading, id);
            self.totals[record.arena()].released -= record.size();
        } else {
            self.snapshots.mark_hidden(id);
            self.totals[record.arena()].retire(record);
        }
        self.len -= 1;
        *self.slots.busy(record.slot) -= 1;
        self.due.push_back(id);
    }

    /// Puts a new record in its slot, in place of any that is there.
    #[inline]
    pub(super) fn publish(&mut self, record: Record) -> RecordId {
        let Record { slot, root, ty, .. } = record;
        let replaced = self.table.record(slot);
        if let Some(old) = replaced {
            self.retire(old);
        }
        let id = self.records.insert(record);
        let totals = &mut self.totals[record.arena()];
        totals.loaded += totals.footprint(&record);
        if record.is(Flag::Transient) {
            totals.transient += totals.footprint(&record);
            self.releases.ensure_link(id);
        }
        self.snapshots.mark_visible(id);
        self.referrers.add(id, &record);
        self.pins.ensure_count(id);
        self.table.fill(slot, id, ty.ty(), root);
        self.changed(slot);
        self.len += 1;
        *self.slots.busy(slot) += 1;
        self.listeners.announce_loaded(id, ty);
        if replaced.is_some() {
            self.listeners.notify(Notice::Replaced, id);
        }
        id
    }

    /// Releases a transient item: the table keeps its record, but no longer points at its bytes.
    pub(super) fn release(&mut self, id: RecordId) {
        let record = &mut self.records[id];
        self.referrers.remove(id, record);
        record.set(Flag::Released);
        self.snapshots.mark_hidden(id);
        self.totals[record.arena()].retire(record);
        self.totals[record.arena()].released += record.size();
        let slot = record.slot;
        self.table.set_root(slot, PoolPtr::NULL);
        self.changed(slot);
        self.due.push_back(id);
    }

    pub(super) fn begin_edit(&mut self, id: RecordId) {
        let record = &mut self.records[id];
        self.referrers.remove(id, record);
        record.set(Flag::Edited);
        self.referrers.add(id, record);
    }

    /// Gives a record `new_span`. Returns another record, which is retired and keeps the old span
    /// for the readers that exist already.
    pub(super) fn leave_old_copy(&mut self, id: RecordId, new_span: SpanId) -> RecordId {
        let mut old_copy = self.records[id];
        self.records[id].span = NonZero::new(new_span);
        old_copy.mark_unloaded(&self.table);
        old_copy.flags = old_copy.flags.with(Flag::OldCopy, true).with(Flag::HasRuntimes, false);
        self.totals[old_copy.arena()].waiting += self.footprint(&old_copy);
        let old_copy = self.records.insert(old_copy);
        self.snapshots.mark_old_copy_hidden(old_copy, id);
        self.moved_to.insert(old_copy, id);
        self.pins.ensure_count(old_copy);
        self.due.push_back(old_copy);
        old_copy
    }

    /// Queues in `due` the records whose last lock has been dropped, and unloads any that only a
    /// lock kept loaded.
    pub(super) fn collect_unlocked(&mut self) {
        for id in self.pins.take_unlocked() {
            let waiting =
                self.locked_old_copies.extract_if((id, 0)..=(id, RecordId::MAX), |_| true);
            self.due.extend(waiting.map(|(_, old_copy)| old_copy));
            self.due.push_back(id);
            if let Some(record) = self.records.get(id).filter(|record| !record.is(Flag::Unloaded)) {
                self.unload_if_unwanted(record.slot);
            }
        }
    }

    /// Whether a span could move, if no reader were alive.
    #[inline]
    pub(super) fn can_move(&self, owner: SpanOwner) -> bool {
        match owner {
            SpanOwner::Edge | SpanOwner::Filling => false,
            SpanOwner::Planned => true,
            SpanOwner::Item(id) => !self.records[id].is_retired() && !self.pins.is_locked(id),
        }
    }

    /// Records that an item's bytes have moved, and that its root is at `root`.
    #[inline]
    pub(super) fn moved(&mut self, id: RecordId, root: PoolPtr) {
        let record = &mut self.records[id];
        record.root = root;
        self.listeners.notify(Notice::Moved, id);
        let slot = record.slot;
        self.table.set_root(slot, root);
        self.changed(slot);
    }
}

//! The life of each item: who holds it, who can see it, and when its bytes may go.

use super::{
    listeners::{Listeners, Notice, Notices},
    lock::Pins,
    memory::{Keep, Place},
    reader::Snapshots,
    referrers::Referrers,
    release::ReleaseLink,
    slots::Slots,
    spans::{SpanId, Tenant},
    streamed::StreamedFile,
    table::{PAGE, Slot, Table},
    tables::{Paged, Slab},
};
use crate::{ItemId, ItemType, format::ItemRecord, load::for_each_reference};
use alloc::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

pub(super) type RecordId = u32;

/// One version of one item, from its commit until nothing can reach it.
pub(super) struct Record {
    pub(super) id: ItemId,
    pub(super) slot: Slot,
    pub(super) ty: &'static ItemType,
    pub(super) content: u64,
    /// Invariant: while there is a `span`, this is a loaded `ty` of `size` bytes at its start.
    pub(super) root: Place,
    pub(super) size: usize,
    /// The size of its span.
    pub(super) footprint: usize,
    pub(super) arena: usize,
    pub(super) span: Option<SpanId>,
    /// The epochs in which the table pointed at its bytes.
    pub(super) visible: core::ops::Range<u64>,
    pub(super) has_runtimes: bool,
    pub(super) has_references: bool,
    pub(super) transient: bool,
    pub(super) edited: bool,
    pub(super) released: bool,
    /// It has left the table.
    pub(super) unloaded: bool,
    pub(super) notices: Notices,
    /// Set if this is only the place that another record has left while readers were alive. Locks
    /// made through those readers count on that other record.
    pub(super) moved_to: Option<RecordId>,
    pub(super) release_link: ReleaseLink,
}

impl Record {
    /// Whether the table no longer points at its bytes.
    pub(super) fn is_retired(&self) -> bool {
        self.unloaded || self.released
    }

    #[inline]
    pub(super) fn may_have_references(&self) -> bool {
        !self.is_retired() && (self.has_references || self.edited)
    }

    /// Calls `visit` with each id that it refers to, and whether it does so softly.
    pub(super) fn for_each_reference(&self, visit: impl FnMut(ItemId, bool)) {
        if self.may_have_references() {
            // SAFETY: a record that is not retired is a loaded value. Only a `Mut` writes to its
            // references, and that borrows the storage which has this record.
            unsafe { for_each_reference(self.ty.ty(), self.root.0, visit) }
        }
    }

    /// Whether loading `item` would give just what is here.
    pub(super) fn is_fresh_copy_of(&self, item: &ItemRecord) -> bool {
        item.has_content(self.content) && !self.edited && !self.released
    }
}

/// Who wants the item of one slot.
#[derive(Default)]
pub(super) struct Demand {
    /// Units that hold it.
    pub(super) holders: u32,
    /// Loads under way that will.
    pub(super) claims: u32,
    /// Rises when the item is taken from its holders, whose holds then count for nothing.
    generation: u32,
    /// The content that the first claim brings.
    pub(super) claimed_content: u64,
    /// The number of the load that claimed it last, and the item's index in that load's head.
    pub(super) claimed_by: u64,
    pub(super) claimed_index: u32,
    /// Set while a loader is among the holders: the file that it has the item from, and where.
    pub(super) streamed_file: Option<Arc<StreamedFile>>,
    pub(super) streamed_index: u32,
}

/// What the records of one pool add up to, in bytes.
#[derive(Default)]
pub(super) struct Totals {
    /// The spans of the items in the table.
    pub(super) loaded: usize,
    /// The part of `loaded` that is transient.
    pub(super) transient: usize,
    /// The spans of retired records.
    pub(super) waiting: usize,
    /// The sizes of the released items that count as loaded.
    pub(super) released: usize,
    /// Every span that a record has given back.
    pub(super) freed: u64,
}

impl Totals {
    /// Counts that the table no longer points at a record's bytes.
    #[inline]
    fn retire(&mut self, record: &Record) {
        self.loaded -= record.footprint;
        self.waiting += record.footprint;
        if record.transient {
            self.transient -= record.footprint;
        }
    }
}

/// One unit's count on one item.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    pub(super) slot: Slot,
    generation: u32,
}

/// Invariant: `table` points at exactly the records that are not retired. A retired record keeps
/// its span until no reader and no lock can reach it, and is then in `due`, watched by `pins`,
/// in `locked_old_copies`, among a snapshot's dependants, or named by a notice.
pub(super) struct Ledger {
    pub(super) table: Table,
    /// One for each slot.
    pub(super) demand: Paged<Demand>,
    pub(super) records: Slab<Record>,
    pub(super) snapshots: Snapshots,
    pub(super) pins: Pins,
    pub(super) listeners: Listeners,
    /// The number of records in the table.
    pub(super) len: usize,
    /// Retired records that may be ready for their next step.
    pub(super) due: VecDeque<RecordId>,
    /// Each record whose locks an old copy of it waits for, with that copy.
    pub(super) locked_old_copies: BTreeSet<(RecordId, RecordId)>,
    /// One for each pool.
    pub(super) totals: [Totals; 3],
    pub(super) referrers: Referrers,
    /// The start of the chain of records that are to be released.
    pub(super) release_later: ReleaseLink,
    slots: Slots,
}

impl Ledger {
    pub(super) fn new(keep: Arc<Keep>) -> Self {
        Self {
            table: Table::default(),
            demand: Paged::default(),
            records: Slab::default(),
            snapshots: Snapshots::default(),
            pins: Pins::new(keep),
            listeners: Listeners::default(),
            len: 0,
            due: VecDeque::new(),
            locked_old_copies: BTreeSet::new(),
            totals: Default::default(),
            referrers: Referrers::default(),
            release_later: ReleaseLink::default(),
            slots: Slots::default(),
        }
    }

    pub(super) fn record_of(&self, id: ItemId) -> Option<RecordId> {
        self.table.record_of(id)
    }

    /// The item that `hold` still counts on.
    pub(super) fn held(&self, hold: Hold) -> Option<&Record> {
        let current = self.demand[hold.slot].generation == hold.generation;
        self.table.record(hold.slot).filter(|_| current).map(|record| &self.records[record])
    }

    #[inline]
    fn changed(&mut self, slot: Slot) {
        self.snapshots.outdate(slot, self.demand.end() as usize);
    }

    /// The slot of `id`, which gets one if it has none.
    #[inline]
    pub(super) fn slot_for(&mut self, id: ItemId) -> Slot {
        self.table.slot_of(id).unwrap_or_else(|| self.new_slot(id))
    }

    /// As `slot_for`. A unit that comes back finds its slots in a row, and so needs no hash lookups.
    #[inline]
    pub(super) fn slot_near(&mut self, likely: Slot, id: ItemId) -> Slot {
        if self.table.has(likely, id) { likely } else { self.slot_for(id) }
    }

    fn new_slot(&mut self, id: ItemId) -> Slot {
        let Self { table, demand, slots, .. } = self;
        let is_vacant = |slot| demand[slot].claims == 0 && table.record(slot).is_none();
        let slot = slots.recycle(id.type_hash(), is_vacant).unwrap_or_else(|| {
            slots.fresh(id.type_hash(), || {
                let first = table.add_page(id.type_hash());
                demand.grow_to(first + (PAGE as Slot - 1));
                first
            })
        });
        table.rename(slot, id.name_hash());
        self.changed(slot);
        slot
    }

    /// Keeps the slot, and whatever item it has, for a load under way.
    #[inline]
    pub(super) fn claim(&mut self, slot: Slot, load: u64, index: usize, content: u64) {
        let demand = &mut self.demand[slot];
        if demand.claims == 0 {
            demand.claimed_content = content;
        }
        demand.claims += 1;
        demand.claimed_by = load;
        demand.claimed_index = index as u32;
        *self.slots.busy(slot) += 1;
    }

    /// Turns a claim on a slot that has an item into a hold.
    #[inline]
    pub(super) fn hold(&mut self, slot: Slot) -> Hold {
        let demand = &mut self.demand[slot];
        demand.holders += 1;
        demand.claims -= 1;
        *self.slots.busy(slot) -= 1;
        Hold { slot, generation: demand.generation }
    }

    /// Stands for one of the holds that a slot has now.
    pub(super) fn current_hold(&self, slot: Slot) -> Hold {
        Hold { slot, generation: self.demand[slot].generation }
    }

    pub(super) fn drop_claim(&mut self, slot: Slot) {
        self.demand[slot].claims -= 1;
        *self.slots.busy(slot) -= 1;
        self.unload_if_unwanted(slot);
    }

    #[inline]
    pub(super) fn drop_hold(&mut self, hold: Hold) {
        let demand = &mut self.demand[hold.slot];
        if demand.generation == hold.generation {
            demand.holders -= 1;
            self.unload_if_unwanted(hold.slot);
        }
    }

    pub(super) fn drop_all_holds(&mut self, slot: Slot) {
        let demand = &mut self.demand[slot];
        demand.holders = 0;
        demand.generation = demand.generation.wrapping_add(1);
        self.unload_if_unwanted(slot);
    }

    #[inline]
    pub(super) fn unload_if_unwanted(&mut self, slot: Slot) {
        let Demand { holders: 0, claims: 0, .. } = self.demand[slot] else { return };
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
        record.visible.end = record.visible.end.min(self.snapshots.epoch());
        record.unloaded = true;
        if record.released {
            // It has no bytes to read, so this need not wait, and comes before any new version.
            self.listeners.notify(Notice::Unloading, id, &mut record.notices);
            self.totals[record.arena].released -= record.size;
        } else {
            self.totals[record.arena].retire(record);
        }
        self.len -= 1;
        *self.slots.busy(record.slot) -= 1;
        self.due.push_back(id);
    }

    /// Puts a new record in its slot, in place of any that is there.
    #[inline]
    pub(super) fn publish(&mut self, mut record: Record) -> RecordId {
        let replaced = self.table.record(record.slot).inspect(|&old| self.retire(old)).is_some();
        record.visible = self.snapshots.epoch()..u64::MAX;
        let Record { slot, root, ty, .. } = record;
        let totals = &mut self.totals[record.arena];
        totals.loaded += record.footprint;
        if record.transient {
            totals.transient += record.footprint;
        }
        let id = self.records.insert(record);
        self.referrers.add(id, &self.records[id]);
        self.pins.cover(id);
        self.table.fill(slot, id, ty.ty(), root);
        self.changed(slot);
        self.len += 1;
        *self.slots.busy(slot) += 1;
        let notices = &mut self.records[id].notices;
        self.listeners.welcome(id, ty, notices);
        if replaced {
            self.listeners.notify(Notice::Replaced, id, notices);
        }
        id
    }

    /// Takes a record's bytes out of the table, and leaves the record in it.
    pub(super) fn release(&mut self, id: RecordId) {
        let record = &mut self.records[id];
        self.referrers.remove(id, record);
        record.released = true;
        record.visible.end = self.snapshots.epoch();
        self.totals[record.arena].retire(record);
        self.totals[record.arena].released += record.size;
        let slot = record.slot;
        self.table.set_root(slot, Place::NONE);
        self.changed(slot);
        self.due.push_back(id);
    }

    pub(super) fn begin_edit(&mut self, id: RecordId) {
        let record = &mut self.records[id];
        self.referrers.remove(id, record);
        record.edited = true;
        self.referrers.add(id, record);
    }

    /// Gives a record `new_span`, and returns a retired record that keeps its old span for the
    /// readers so far.
    pub(super) fn leave_old_copy(&mut self, id: RecordId, new_span: SpanId) -> RecordId {
        let record = &mut self.records[id];
        let old_copy = Record {
            span: record.span.replace(new_span),
            visible: record.visible.start..self.snapshots.epoch(),
            has_runtimes: false,
            unloaded: true,
            notices: Notices::default(),
            moved_to: Some(id),
            release_link: ReleaseLink::default(),
            ..*record
        };
        self.totals[old_copy.arena].waiting += old_copy.footprint;
        let old_copy = self.records.insert(old_copy);
        self.pins.cover(old_copy);
        *self.due.push_back_mut(old_copy)
    }

    /// Passes on the records that have waited for locks which are gone now.
    pub(super) fn collect_unlocked(&mut self) {
        for id in self.pins.take_unlocked() {
            let waiting =
                self.locked_old_copies.extract_if((id, 0)..=(id, RecordId::MAX), |_| true);
            self.due.extend(waiting.map(|(_, old_copy)| old_copy));
            self.due.push_back(id);
            if let Some(record) = self.records.get(id).filter(|record| !record.unloaded) {
                self.unload_if_unwanted(record.slot);
            }
        }
    }

    /// Whether a span could move, if no reader were alive.
    #[inline]
    pub(super) fn can_move(&self, tenant: Tenant) -> bool {
        match tenant {
            Tenant::Edge | Tenant::Filling => false,
            Tenant::Planned => true,
            Tenant::Item(id) => !self.records[id].is_retired() && !self.pins.is_locked(id),
        }
    }

    /// Follows a record's bytes to `root`.
    #[inline]
    pub(super) fn moved(&mut self, id: RecordId, root: Place) {
        let record = &mut self.records[id];
        record.root = root;
        self.listeners.notify(Notice::Moved, id, &mut record.notices);
        let slot = record.slot;
        self.table.set_root(slot, root);
        self.changed(slot);
    }
}

//! The life of each item: who holds it, who can see it, and when its bytes may go.

use super::{
    listeners::{Listeners, Notice, Notices},
    lock::Pins,
    memory::{Keep, Place},
    reader::Snapshots,
    slab::Slab,
    slots::Slots,
    spans::{SpanId, Tenant},
    table::{PAGE, Slot, Table},
};
use crate::{ItemId, ItemType, format::ItemRecord};
use alloc::{collections::VecDeque, sync::Arc, vec::Vec};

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
}

impl Record {
    /// Whether the table no longer points at its bytes.
    pub(super) fn is_retired(&self) -> bool {
        self.unloaded || self.released
    }

    /// Whether loading `item` would give just what is here.
    pub(super) fn is_fresh_copy_of(&self, item: &ItemRecord) -> bool {
        item.has_content(self.content) && !self.edited && !self.released
    }
}

/// Who wants the item of one slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    /// Units that hold it.
    pub(super) holders: u32,
    /// Loads under way that will.
    pub(super) claims: u32,
    /// Rises when the item is taken from its holders, whose holds then count for nothing.
    generation: u32,
    /// The content that the first claim brings.
    pub(super) claimed_content: u64,
    /// The number of the load that claimed it last.
    pub(super) claimed_by: u64,
}

/// One unit's count on one item.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    slot: Slot,
    generation: u32,
}

/// Invariant: `table` points at exactly the records that are not retired. A retired record keeps
/// its span until no reader and no lock can reach it, and is then in `due`, in `locked_out`, among
/// a snapshot's dependants, or named by a notice.
pub(super) struct Ledger {
    pub(super) table: Table,
    /// One for each slot.
    pub(super) demand: Vec<Demand>,
    pub(super) records: Slab<Record>,
    pub(super) snapshots: Snapshots,
    pub(super) pins: Pins,
    pub(super) listeners: Listeners,
    /// The number of records in the table.
    pub(super) len: usize,
    /// Retired records that may be ready for their next step.
    pub(super) due: VecDeque<RecordId>,
    /// Retired records that wait for a lock.
    pub(super) locked_out: Vec<RecordId>,
    /// Slots that nothing holds, whose items stay loaded because they are locked.
    pub(super) lingering: Vec<Slot>,
    slots: Slots,
}

impl Ledger {
    pub(super) fn new(keep: Arc<Keep>) -> Self {
        Self {
            table: Table::default(),
            demand: Vec::new(),
            records: Slab::new(),
            snapshots: Snapshots::default(),
            pins: Pins::new(keep),
            listeners: Listeners::default(),
            len: 0,
            due: VecDeque::new(),
            locked_out: Vec::new(),
            lingering: Vec::new(),
            slots: Slots::default(),
        }
    }

    pub(super) fn record_of(&self, id: ItemId) -> Option<RecordId> {
        self.table.record_of(id)
    }

    /// The item that `hold` still counts on.
    pub(super) fn held(&self, hold: Hold) -> Option<&Record> {
        let current = self.demand[hold.slot as usize].generation == hold.generation;
        self.table.record(hold.slot).filter(|_| current).map(|record| &self.records[record])
    }

    #[inline]
    fn changed(&mut self, slot: Slot) {
        self.snapshots.outdate(slot, self.demand.len());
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
        let is_vacant = |slot| demand[slot as usize].claims == 0 && table.record(slot).is_none();
        let slot = slots.recycle(id.type_hash(), is_vacant).unwrap_or_else(|| {
            slots.fresh(id.type_hash(), || {
                demand.resize(demand.len() + PAGE, Demand::default());
                table.add_page(id.type_hash())
            })
        });
        table.rename(slot, id.name_hash());
        self.changed(slot);
        slot
    }

    /// Keeps the slot, and whatever item it has, for a load under way.
    #[inline]
    pub(super) fn claim(&mut self, slot: Slot, load: u64, content: u64) {
        let demand = &mut self.demand[slot as usize];
        if demand.claims == 0 {
            demand.claimed_content = content;
        }
        demand.claims += 1;
        demand.claimed_by = load;
        *self.slots.busy(slot) += 1;
    }

    /// Turns a claim on a slot that has an item into a hold.
    #[inline]
    pub(super) fn hold(&mut self, slot: Slot) -> Hold {
        let demand = &mut self.demand[slot as usize];
        demand.holders += 1;
        demand.claims -= 1;
        *self.slots.busy(slot) -= 1;
        Hold { slot, generation: demand.generation }
    }

    pub(super) fn drop_claim(&mut self, slot: Slot) {
        self.demand[slot as usize].claims -= 1;
        *self.slots.busy(slot) -= 1;
        self.unload_if_unwanted(slot);
    }

    #[inline]
    pub(super) fn drop_hold(&mut self, hold: Hold) {
        let demand = &mut self.demand[hold.slot as usize];
        if demand.generation == hold.generation {
            demand.holders -= 1;
            self.unload_if_unwanted(hold.slot);
        }
    }

    pub(super) fn drop_all_holds(&mut self, slot: Slot) {
        let demand = &mut self.demand[slot as usize];
        demand.holders = 0;
        demand.generation = demand.generation.wrapping_add(1);
        self.unload_if_unwanted(slot);
    }

    #[inline]
    pub(super) fn unload_if_unwanted(&mut self, slot: Slot) {
        let Demand { holders: 0, claims: 0, .. } = self.demand[slot as usize] else { return };
        let Some(record) = self.table.record(slot) else { return };
        if self.pins.is_locked(record) {
            self.lingering.push(slot);
        } else {
            self.retire(record);
            self.table.vacate(slot);
            self.changed(slot);
        }
    }

    /// Marks a record as unloaded. The caller puts something else in its slot.
    #[inline]
    fn retire(&mut self, id: RecordId) {
        let record = &mut self.records[id];
        record.visible.end = record.visible.end.min(self.snapshots.epoch());
        record.unloaded = true;
        if record.released {
            // It has no bytes to read, so this need not wait, and comes before any new version.
            self.listeners.notify(Notice::Unloading, id, &mut record.notices);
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
        let id = self.records.insert(record);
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
        (record.released, record.visible.end) = (true, self.snapshots.epoch());
        let slot = record.slot;
        self.table.set_root(slot, Place::NONE);
        self.changed(slot);
        self.due.push_back(id);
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

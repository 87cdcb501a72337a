//! The hidden methods that the loader of `lip-stream` needs from a storage: to hold single items of
//! files, to commit a few items at a time, and to learn how much room there is. No user calls them.

use super::{
    Progress, Reservation, Reserving, Storage, UnitId, ledger::Hold, pending::LoadToken,
    record::Flag, table::Slot, tables::Sparse,
};
use crate::{Error, ItemId, MemoryClass, UnitHead};
use alloc::{
    boxed::Box,
    collections::btree_map::{BTreeMap, Entry},
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::sync::atomic::{AtomicUsize, Ordering};

/// A bit that is set in the `UnitId::load` of every streamed file, and of no ordinary load.
const STREAMED: u64 = 1 << 63;

/// One version of a file that a loader takes items from. A storage lists it as one unit.
pub struct StreamedFile {
    number: u64,
    pub name: String,
    pub head: UnitHead,
}

impl StreamedFile {
    pub fn new(name: String, head: UnitHead) -> Arc<Self> {
        static FILES: AtomicUsize = AtomicUsize::new(0);
        let number = STREAMED | FILES.fetch_add(1, Ordering::Relaxed) as u64;
        Arc::new(Self { number, name, head })
    }

    /// A number that no other file has.
    pub fn number(&self) -> u64 {
        self.number
    }
}

#[derive(Default)]
pub(super) struct Streamed {
    /// Each file from which the loader holds items, and how many it holds, by the file's number.
    files: BTreeMap<u64, (Arc<StreamedFile>, usize)>,
    /// For each slot whose item the loader holds: the item's file, and its index in that file's
    /// head.
    sources: Sparse<Option<(Arc<StreamedFile>, u32)>>,
    /// Called with each of the loader's items that the engine unloads.
    on_loss: Option<Box<dyn Fn(ItemId) + Send + Sync>>,
}

/// A reservation whose items are committed or skipped in the order of the file.
#[must_use]
pub struct Committing(LoadToken);

/// The byte counts of one pool that are known without a search.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The class that the pool was made for.
    pub class: MemoryClass,
    /// The size of the pool's chunks, if it has any.
    pub chunk: Option<usize>,
    pub capacity: usize,
    pub free: usize,
    /// The bytes of unloaded items that wait for a reader, a lock or a hook.
    pub waiting: usize,
    /// The bytes of transient items that have not been released yet.
    pub transient: usize,
    /// The total of all bytes that items have ever freed.
    pub freed: u64,
}

#[doc(hidden)]
impl Storage {
    pub fn room(&self, class: MemoryClass) -> Room {
        let arena = self.arena_of(class);
        let (pool, totals) = (&self.arenas[arena], &self.ledger.totals[arena]);
        Room {
            class: pool.class,
            chunk: pool.chunk,
            capacity: pool.spans.capacity(),
            free: pool.spans.free(),
            waiting: totals.waiting,
            transient: totals.transient,
            freed: totals.freed,
        }
    }

    /// Whether the item is loaded, is not transient, and has not been edited.
    pub fn is_worth_caching(&self, item: ItemId) -> bool {
        let record = self.ledger.record_of(item).map(|record| &self.ledger.records[record]);
        record.is_some_and(|record| !record.is(Flag::Transient) && !record.is(Flag::Edited))
    }

    pub fn has_readers(&mut self) -> bool {
        self.ledger.snapshots.any_alive()
    }

    pub fn is_released(&self, item: ItemId) -> bool {
        self.ledger
            .table
            .record_by_any_id(item)
            .is_some_and(|record| self.ledger.records[record].is(Flag::Released))
    }

    /// Sets the callback for each of the loader's items that the engine unloads.
    pub fn on_streamed_loss(&mut self, callback: Box<dyn Fn(ItemId) + Send + Sync>) {
        self.streamed.on_loss = Some(callback);
    }

    /// Places a load in existing holes. Unlike `continue_reserve`, this neither moves items nor
    /// searches for items to move.
    pub fn reserve_in_holes(&mut self, reserving: Reserving) -> Result<Progress, Error> {
        let mut load = self.pending.take(&reserving.0)?;
        self.place_in_holes(&mut load);
        let is_placed = load.unplaced.is_empty();
        self.pending.insert(load);
        Ok(self.progress(reserving, is_placed))
    }

    pub fn cancel_reserving(&mut self, reserving: Reserving) {
        self.cancel_committing(Committing(reserving.0));
    }

    pub fn begin_committing(&mut self, reservation: Reservation) -> Result<Committing, Error> {
        let load = self.pending.take(&reservation.0)?;
        let filled = load.check_filled();
        self.pending.insert(load);
        let committing = Committing(reservation.0);
        match filled {
            Ok(()) => Ok(committing),
            Err(error) => {
                self.cancel_committing(committing);
                Err(error)
            }
        }
    }

    /// Commits some items of a load, and skips the items between them. Each pair in `indices` is an
    /// item's index in the load's head, and its index in `file`. The first indices must rise. The
    /// loader then holds each item, as an item of `file`.
    pub fn commit_streamed(
        &mut self,
        committing: &Committing,
        file: &Arc<StreamedFile>,
        indices: impl Iterator<Item = (u32, u32)>,
    ) -> Result<(), Error> {
        let mut load = self.pending.take(&committing.0)?;
        let (items, first) = (committing.0.head.view().items(), committing.0.scope.items.start);
        for (index, index_in_file) in indices {
            let position = (index as usize).wrapping_sub(first);
            assert!(
                (load.committed..load.item_plans.len()).contains(&position),
                "the indices rise"
            );
            while load.committed < position {
                self.skip_item(&mut load);
            }
            if let (Some(hold), _) = self.commit_item(&mut load, &items[index as usize]) {
                self.hold_streamed(hold, file, index_in_file);
            }
        }
        self.pending.insert(load);
        self.reclaim();
        Ok(())
    }

    /// Skips the items that have not been committed.
    pub fn cancel_committing(&mut self, committing: Committing) {
        if let Ok(load) = self.pending.close(committing.0) {
            self.abandon(&load);
            self.reclaim();
        }
    }

    /// Records that one of the loader's items belongs to `file`, at `index` of its head.
    pub fn refile_streamed(&mut self, item: ItemId, file: &Arc<StreamedFile>, index: u32) {
        let Some(slot) = self.ledger.table.slot_of(item) else { return };
        if let Some(hold) = self.take_streamed(slot) {
            self.hold_streamed(hold, file, index);
        }
    }

    /// Drops the loader's hold on an item, if it has one.
    pub fn unload_streamed(&mut self, item: ItemId) {
        let hold = self.ledger.table.slot_of(item).and_then(|slot| self.take_streamed(slot));
        if let Some(hold) = hold {
            self.ledger.drop_hold(hold);
            self.reclaim();
        }
    }
}

impl Storage {
    /// Makes `hold` the loader's one hold on its item.
    fn hold_streamed(&mut self, hold: Hold, file: &Arc<StreamedFile>, index: u32) {
        if let Some(earlier) = self.take_streamed(hold.slot()) {
            self.ledger.drop_hold(earlier);
        }
        let (file, count) =
            self.streamed.files.entry(file.number).or_insert_with(|| (file.clone(), 0));
        *count += 1;
        *self.streamed.sources.entry(hold.slot()) = Some((file.clone(), index));
    }

    /// Removes the loader's hold on a slot from `self.streamed`. The caller must drop the hold or
    /// store it again.
    fn take_streamed(&mut self, slot: Slot) -> Option<Hold> {
        let (file, _) = self.streamed.sources.get_mut(slot)?.take()?;
        if let Entry::Occupied(mut entry) = self.streamed.files.entry(file.number) {
            entry.get_mut().1 -= 1;
            if entry.get().1 == 0 {
                entry.remove();
            }
        }
        Some(self.ledger.current_hold(slot))
    }

    /// Drops the loader's hold on a slot at the engine's request, and tells the loader.
    pub(super) fn take_from_loader(&mut self, slot: Slot) {
        if let Some(hold) = self.take_streamed(slot) {
            if let Some(on_loss) = &self.streamed.on_loss {
                on_loss(self.ledger.table.id(slot));
            }
            self.ledger.drop_hold(hold);
        }
    }

    /// Drops the loader's holds on all items of a file. Returns whether `unit` was a streamed file.
    pub(super) fn take_file_from_loader(&mut self, unit: UnitId) -> bool {
        let slots: Vec<_> = self.streamed_slots(unit).map(|(_, slot)| slot).collect();
        slots.iter().for_each(|&slot| self.take_from_loader(slot));
        !slots.is_empty()
    }

    pub(super) fn streamed_name(&self, slot: Slot) -> Option<&str> {
        let (file, index) = self.streamed.sources.get(slot)?.as_ref()?;
        file.head.view().name(*index as usize)
    }

    pub(super) fn streamed_units(&self) -> impl Iterator<Item = UnitId> {
        self.streamed.files.keys().map(|&load| UnitId { storage: self.serial, load })
    }

    pub(super) fn streamed_file(&self, unit: UnitId) -> Option<&StreamedFile> {
        let file = self.streamed.files.get(&unit.load).filter(|_| unit.storage == self.serial);
        file.map(|(file, _)| &**file)
    }

    /// The index in the head, and the slot, of each item that the loader holds of a file.
    pub(super) fn streamed_slots(&self, unit: UnitId) -> impl Iterator<Item = (usize, Slot)> {
        let items = self.streamed_file(unit).into_iter().flat_map(|it| it.head.view().items());
        items.enumerate().filter_map(move |(index, item)| {
            let slot = self.ledger.table.slot_of(item.id())?;
            let (file, _) = self.streamed.sources.get(slot)?.as_ref()?;
            (file.number == unit.load).then_some((index, slot))
        })
    }
}

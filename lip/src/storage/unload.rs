//! Takes items out of the table, and frees their bytes once nothing can reach them.

use super::{
    Storage, Unit, UnitId,
    ledger::Ledger,
    listeners::Notice,
    record::{Flag, RecordId},
};
use crate::{Error, ErrorKind, ItemId, load::drop_runtimes};
use alloc::vec::Vec;
use core::mem::take;

impl Storage {
    /// Drops a unit's hold on its items. Those that no other unit holds are unloaded.
    ///
    /// A locked item stays loaded until its last lock is dropped. The bytes of an unloaded item are
    /// freed once the readers that saw it are gone, and its `unloading` hooks have run.
    ///
    /// # Errors
    /// If the unit is not loaded in this storage.
    pub fn unload(&mut self, unit: UnitId) -> Result<(), Error> {
        self.finish_commit(unit);
        if !self.take_file_from_loader(unit) {
            let unit = self.units.remove(&unit).ok_or(ErrorKind::NotLoaded)?;
            self.drop_unit(&unit);
        }
        self.reclaim();
        Ok(())
    }

    /// Drops a unit's hold on the item at `index` of its head. When its last hold is dropped, the
    /// unit is unloaded.
    ///
    /// # Errors
    /// If the unit is not loaded, or does not hold that item.
    pub fn unload_from(&mut self, id: UnitId, index: usize) -> Result<(), Error> {
        self.finish_commit(id);
        let streamed = self.streamed_slots(id).find(|&(other, _)| other == index);
        if let Some((_, slot)) = streamed {
            self.take_from_loader(slot);
            self.reclaim();
            return Ok(());
        }
        let unit = self.units.get_mut(&id).ok_or(ErrorKind::NotLoaded)?;
        let hold = unit.holds.get_mut(index.wrapping_sub(unit.first_item)).and_then(Option::take);
        self.ledger.drop_hold(hold.ok_or(ErrorKind::NotLoaded)?);
        unit.held -= 1;
        if unit.held == 0 && unit.localised.is_empty() {
            self.units.remove(&id);
        }
        self.reclaim();
        Ok(())
    }

    /// Drops every unit's hold on one item, and unloads it as [`unload`](Self::unload) does. A load
    /// in progress that includes the item still gets it.
    ///
    /// # Errors
    /// If the item is not loaded.
    pub fn unload_item(&mut self, item: impl Into<ItemId>) -> Result<(), Error> {
        let slot = self.ledger.records[self.loaded(self.ledger.table.loaded_id(item))?].slot;
        self.take_from_loader(slot);
        self.ledger.drop_all_holds(slot);
        self.reclaim();
        Ok(())
    }

    /// Unloads every unit. Dropping the storage runs no hooks, so call this and then run the hooks
    /// before dropping it.
    pub fn unload_all(&mut self) {
        self.continue_commit(usize::MAX);
        take(&mut self.units).values().for_each(|unit| self.drop_unit(unit));
        for file in self.streamed_units().collect::<Vec<_>>() {
            self.take_file_from_loader(file);
        }
        self.reclaim();
    }

    pub(super) fn loaded(&self, id: ItemId) -> Result<RecordId, Error> {
        self.ledger.record_of(id).ok_or_else(|| self.item_error(id, ErrorKind::NotLoaded))
    }

    pub(super) fn drop_unit(&mut self, unit: &Unit) {
        unit.holds().for_each(|hold| self.ledger.drop_hold(hold));
    }

    /// Frees what was waiting for locks, readers and reservations that have been dropped since.
    ///
    /// Every call that loads, unloads or defragments does this too.
    pub fn reclaim(&mut self) {
        for load in self.pending.dropped() {
            self.abandon(&load);
        }
        self.release_requested();
        self.ledger.collect_unlocked();
        self.ledger.snapshots.collect(&mut self.ledger.due);
        while let Some(record) = self.ledger.due.pop_front() {
            self.try_free(record);
        }
    }

    /// Frees a retired record's span, and then the record, unless a reader, a lock or a queued
    /// notice still needs them. Does nothing for an id that is not a retired record's.
    fn try_free(&mut self, id: RecordId) {
        let Ledger {
            records, snapshots, pins, moved_to, locked_old_copies, listeners, totals, ..
        } = &mut self.ledger;
        let Some(record) = records.get_mut(id).filter(|record| record.is_retired()) else { return };
        if record.span.is_some() {
            // Check readers before locks, because a live reader could make a lock after the check.
            if snapshots.wait_for_readers(id) {
                return;
            }
            let current = record.is(Flag::OldCopy).then(|| moved_to[&id]);
            if pins.watch_if_locked(current.unwrap_or(id)) {
                if let Some(current) = current {
                    locked_old_copies.insert((current, id));
                }
                return;
            }
        }
        if record.is(Flag::Unloaded) {
            listeners.notify(Notice::Unloading, id);
        }
        let (all_delivered, is_released) = (listeners.all_delivered(id), record.is(Flag::Released));
        let span = if is_released || all_delivered { record.span.take() } else { None };
        let record = *record;
        if record.is(Flag::Unloaded) && all_delivered {
            records.remove(id);
            listeners.forget(id);
        }
        if record.is(Flag::OldCopy) {
            moved_to.remove(&id);
        }
        if let Some(span) = span {
            self.arenas[record.arena()].spans.remove(span.get());
            let totals = &mut totals[record.arena()];
            totals.waiting -= totals.footprint(&record);
            totals.freed += totals.footprint(&record) as u64;
            if record.is(Flag::HasRuntimes) {
                // SAFETY: the checks above found no reader or lock that can reach the item, and no
                // hook is given a record without a span. The bytes are intact, because nothing has
                // been placed in the freed span yet. An old copy never has `HasRuntimes`, so each
                // slot is dropped once. This comes last, so a destructor that panics leaves the
                // storage consistent.
                unsafe { drop_runtimes(record.ty.ty(), record.root.0) };
            }
        }
    }
}

/// Drops the `Runtime` slots of all items. If a lock or a reader can still reach an item, its slots
/// are dropped later, with the storage's last lock, reader or reservation.
impl Drop for Storage {
    fn drop(&mut self) {
        let Ledger { records, snapshots, pins, .. } = &mut self.ledger;
        let mut left: Vec<_> = records
            .iter()
            .filter(|(_, record)| record.is(Flag::HasRuntimes) && record.span.is_some())
            .collect();
        for (id, _) in left.iter().filter(|(_, record)| !record.is_retired()) {
            snapshots.mark_hidden(*id);
        }
        // A slot may hold the lock on another item, so repeat, in alternating directions, until a
        // round frees nothing.
        loop {
            let before = left.len();
            left.retain(|&(id, record)| {
                let reached = snapshots.wait_for_readers(id) || pins.is_locked(id);
                if !reached {
                    // SAFETY: the record has a span, so it is a loaded value. No reader or lock can
                    // reach it or an old copy of it, and the storage is being dropped.
                    unsafe { drop_runtimes(record.ty.ty(), record.root.0) };
                }
                reached
            });
            if left.len() == before {
                break;
            }
            left.reverse();
        }
        pins.memory
            .orphans
            .get_or_init(|| left.iter().map(|(_, record)| (record.ty.ty(), record.root)).collect());
    }
}

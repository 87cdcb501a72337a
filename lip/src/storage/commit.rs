//! The last step of a load: links the items' references, and puts the items in the asset table.
//!
//! Every check has been made before a commit starts, so it cannot fail halfway.

use super::{
    Reservation, Storage, Unit, UnitId,
    ledger::Hold,
    memory::PoolPtr,
    plan::{ItemPlan, Load},
    record::{Flag, Flags, Record},
    spans::SpanOwner,
};
use crate::{Error, format::ItemRecord, load::RootLast, types::RawRef};
use core::num::NonZero;

impl Storage {
    /// Makes the items of a filled reservation visible in the storage.
    ///
    /// # Errors
    /// If a block has not been filled, or the reservation is another storage's. The load is then
    /// cancelled.
    pub fn commit(&mut self, reservation: Reservation) -> Result<UnitId, Error> {
        let unit = self.begin_commit(reservation)?;
        self.finish_commit(unit);
        self.reclaim();
        Ok(unit)
    }

    /// As [`commit`](Self::commit), but leaves the work to [`continue_commit`](Self::continue_commit).
    ///
    /// # Errors
    /// As for [`commit`](Self::commit).
    pub fn begin_commit(&mut self, reservation: Reservation) -> Result<UnitId, Error> {
        let mut load = self.pending.close(reservation.0)?;
        if let Err(error) = load.check_filled() {
            self.abandon(&load);
            return Err(error);
        }
        load.holds.reserve_exact(load.item_plans.len());
        Ok(self.commits.push_back_mut(load).shared.unit)
    }

    /// Cancels a load. Dropping the reservation does the same, but the storage must then search its
    /// pending loads for the dropped one.
    ///
    /// # Errors
    /// If the reservation is another storage's.
    pub fn cancel(&mut self, reservation: Reservation) -> Result<(), Error> {
        let load = self.pending.close(reservation.0)?;
        self.abandon(&load);
        self.reclaim();
        Ok(())
    }

    /// Continues the commits that have begun, oldest first. Returns whether all are done.
    ///
    /// Each item costs 1 of `budget`, and 1 more for each of its references. The last item may
    /// exceed the budget. Each item is visible once it is committed, but its hooks wait for the
    /// whole unit.
    pub fn continue_commit(&mut self, mut budget: usize) -> bool {
        while budget > 0 && !self.commits.is_empty() {
            self.commit_slice(&mut budget);
        }
        self.reclaim();
        self.commits.is_empty()
    }

    /// Whether `unit` is wholly committed, and has not been unloaded.
    #[must_use]
    pub fn is_loaded(&self, unit: UnitId) -> bool {
        self.units.contains_key(&unit) || self.streamed_file(unit).is_some()
    }

    pub(super) fn finish_commit(&mut self, unit: UnitId) {
        while self.commits.iter().any(|load| load.shared.unit == unit) {
            let mut unlimited = usize::MAX;
            self.commit_slice(&mut unlimited);
        }
    }

    /// Works on the oldest commit until it is done or `budget` is used up.
    fn commit_slice(&mut self, budget: &mut usize) {
        let Some(mut load) = self.commits.pop_front() else { return };
        self.ledger.listeners.start_withholding();
        let shared = load.shared.clone();
        let items = &shared.head.view().items()[shared.scope.items.clone()];
        let has_names = shared.head.view().has_names();
        while *budget > 0 && load.committed < items.len() {
            let index = load.committed;
            let (hold, references) = self.commit_item(&mut load, &items[index]);
            if has_names && let Some(hold) = hold {
                let index_in_head = (shared.scope.items.start + index) as u32;
                *self.named_by.entry(hold.slot()) = (shared.unit.load, index_in_head);
            }
            load.holds.push(hold);
            *budget = budget.saturating_sub(1 + references);
        }
        if load.committed < items.len() {
            return self.commits.push_front(load);
        }
        self.ledger.listeners.stop_withholding();
        self.add_redirects(&shared.head);
        let head = has_names.then(|| shared.head.clone());
        let unit = Unit {
            name: shared.name.clone(),
            first_item: shared.scope.items.start,
            head,
            held: load.holds.iter().flatten().count(),
            holds: load.holds,
            ..Unit::default()
        };
        self.units.insert(shared.unit, unit);
    }

    /// Skips the load's next item instead of committing it.
    pub(super) fn skip_item(&mut self, load: &mut Load) {
        let index = load.committed;
        load.committed += 1;
        if let ItemPlan::New { allocation, .. } = load.item_plans[index] {
            self.free_finished_allocation(load, allocation, index);
        }
        if let Some(slot) = load.item_plans[index].slot() {
            self.ledger.drop_claim(slot);
        }
    }

    /// Frees the unused rest of an allocation, if item `index` is the last one in it.
    #[inline]
    fn free_finished_allocation(&mut self, load: &mut Load, allocation: u32, index: usize) {
        let allocation = &mut load.allocations[allocation as usize];
        if index == allocation.last_item
            && let Some(span) = allocation.span.take()
        {
            self.arenas[allocation.arena].spans.remove(span);
        }
    }

    /// Commits the next item of a load. The load must be filled, and its `Reservation` consumed.
    /// Returns the load's hold on the item, and the number of references that were linked.
    #[inline]
    pub(super) fn commit_item(
        &mut self,
        load: &mut Load,
        item: &ItemRecord,
    ) -> (Option<Hold>, usize) {
        let index = load.committed;
        load.committed += 1;
        let (slot, ty, allocation_index, replace) = match load.item_plans[index] {
            ItemPlan::Skipped => return (None, 0),
            ItemPlan::Present(slot) => return (Some(self.ledger.hold(slot)), 0),
            ItemPlan::New { slot, ty, allocation, replace, .. } => (slot, ty, allocation, replace),
        };
        let allocation = &load.allocations[allocation_index as usize];
        let reserved = allocation.span.expect("a reservation is wholly placed");
        // Another load may have committed the item since this load was reserved.
        let present = self.ledger.table.record(slot).map(|record| &self.ledger.records[record]);
        let mut references = 0;
        if present.is_none_or(|record| replace && !record.is_fresh_copy_of(item)) {
            let (start, contents) = load.shared.fill_state().loaded_item(index);
            let geometry = item.geometry();
            let root_last = RootLast::of(ty.ty(), geometry);
            let size = root_last.map_or(geometry.size(), RootLast::size);
            let root_offset = if root_last.is_some() { RootLast::root_offset(size) } else { 0 };
            let root = start.at(start.0.addr() + root_offset);
            // SAFETY: `check_filled` saw every group loaded and the reservation has been taken, so
            // nothing else reaches the item until it is published.
            references = unsafe { self.link_references(root, contents.last_reference) };
            let flags = (Flags::default().with(Flag::HasRuntimes, contents.runtimes))
                .with(Flag::HasReferences, references > 0)
                .with(Flag::Transient, item.is_transient())
                .with(Flag::RootLast, root_last.is_some());
            let (hash, arena) = (item.content(), allocation.arena as u8);
            let record =
                Record { ty, root, hash, slot, size: size as u32, span: None, arena, flags };
            let record = self.ledger.publish(record);
            let pool = &mut self.arenas[allocation.arena];
            let (footprint, owner) = (pool.footprint(size), SpanOwner::Item(record));
            let span =
                pool.spans.carve(reserved, start.0.addr(), footprint, geometry.align(), owner);
            self.ledger.records[record].span = NonZero::new(span);
        }
        self.free_finished_allocation(load, allocation_index, index);
        (Some(self.ledger.hold(slot)), references)
    }

    /// Gives each reference in an item the slot of its target, by following the chain that the load
    /// pass has left in the references. Returns how many there were.
    ///
    /// # Safety
    /// `root` is a newly loaded item that is the caller's own, and `link` is the start of its chain.
    #[inline]
    unsafe fn link_references(&mut self, root: PoolPtr, mut link: u32) -> usize {
        let mut count = 0;
        while let Some(offset) = link.checked_sub(1) {
            // SAFETY: each link is the offset of a `RawRef` in the item, and only the load pass has
            // written to them.
            let reference = unsafe { &mut *root.0.add(offset as usize).cast::<RawRef>() };
            link = core::mem::replace(&mut reference.slot, self.ledger.slot_for(reference.id));
            count += 1;
        }
        count
    }
}

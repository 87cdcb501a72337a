//! The last step of a load, which cannot fail: links its references and puts its items in the table.

use super::{
    Reservation, Storage, Unit, UnitId,
    ledger::Record,
    memory::Place,
    options::blame,
    plan::{Arrival, Load},
    spans::Tenant,
};
use crate::{Error, ErrorKind, format::ItemRecord, types::RawRef};

impl Storage {
    /// Makes the items of a filled reservation appear.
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
        if let Some(block) = load.ticket.work().unfinished_block() {
            self.abandon(&load);
            return Err(blame(load.ticket.name.as_deref(), ErrorKind::Unfilled { block }.into()));
        }
        load.holds.reserve_exact(load.arrivals.len());
        Ok(self.commits.push_back_mut(load).ticket.unit)
    }

    /// Cancels a load. Dropping the reservation does the same, but makes the storage search for it.
    ///
    /// # Errors
    /// If the reservation is another storage's.
    pub fn cancel(&mut self, reservation: Reservation) -> Result<(), Error> {
        let load = self.pending.close(reservation.0)?;
        self.abandon(&load);
        self.reclaim();
        Ok(())
    }

    /// Goes on with the commits that have begun, oldest first, and says whether all are done.
    ///
    /// Each item counts as 1 against `budget`, and 1 more for each of its references. The last
    /// item may pass it. Items appear as they are done, but their hooks wait for the whole unit.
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
        self.units.contains_key(&unit)
    }

    pub(super) fn finish_commit(&mut self, unit: UnitId) {
        while self.commits.iter().any(|load| load.ticket.unit == unit) {
            self.commit_slice(&mut { usize::MAX });
        }
    }

    /// Works on the oldest commit until it is done or `budget` is used up.
    fn commit_slice(&mut self, budget: &mut usize) {
        let Some(mut load) = self.commits.pop_front() else { return };
        self.ledger.listeners.withhold();
        let ticket = load.ticket.clone();
        let items = &ticket.head.view().items()[ticket.scope.items.clone()];
        while *budget > 0 && load.committed < items.len() {
            let index = load.committed;
            *budget = budget.saturating_sub(1 + self.commit_item(&mut load, index, &items[index]));
            load.committed += 1;
        }
        if load.committed < items.len() {
            return self.commits.push_front(load);
        }
        self.ledger.listeners.hand_over();
        let head = ticket.head.view().has_names().then(|| ticket.head.clone());
        let unit = Unit {
            name: ticket.name.clone(),
            first_item: ticket.scope.items.start,
            head,
            held: load.holds.iter().flatten().count(),
            holds: load.holds,
            ..Unit::default()
        };
        self.units.insert(ticket.unit, unit);
    }

    /// Commits arrival `index`, and returns the number of references that it has linked.
    #[inline]
    fn commit_item(&mut self, load: &mut Load, index: usize, item: &ItemRecord) -> usize {
        let (slot, ty, berth, replace) = match load.arrivals[index] {
            Arrival::Skipped => {
                load.holds.push(None);
                return 0;
            }
            Arrival::Present(slot) => {
                load.holds.push(Some(self.ledger.hold(slot)));
                return 0;
            }
            Arrival::New { slot, ty, berth, replace, .. } => {
                (slot, ty, &load.berths[berth as usize], replace)
            }
        };
        let reserved = berth.span.expect("a reservation is wholly placed");
        // Another load may have brought the item since this one was reserved.
        let present = self.ledger.table.record(slot).map(|record| &self.ledger.records[record]);
        let mut references = 0;
        if present.is_none_or(|record| replace && !record.is_fresh_copy_of(item)) {
            let ((root, contents), geometry) =
                (load.ticket.work().loaded_item(index), item.geometry());
            // SAFETY: `begin_commit` saw every group loaded and took the reservation, so nothing
            // else reaches the item until it is published.
            references = unsafe { self.link_references(root, contents.last_reference) };
            let record = self.ledger.publish(Record {
                id: item.id(),
                slot,
                ty,
                content: item.content(),
                root,
                size: geometry.size(),
                arena: berth.arena,
                span: None,
                visible: 0..0,
                has_runtimes: contents.runtimes,
                has_references: references > 0,
                transient: item.is_transient(),
                edited: false,
                released: false,
                unloaded: false,
                notices: Default::default(),
            });
            let pool = &mut self.arenas[berth.arena];
            let size = pool.footprint(geometry.size());
            let span = pool.spans.carve(
                reserved,
                root.0.addr(),
                size,
                geometry.align(),
                Tenant::Item(record),
            );
            self.ledger.records[record].span = Some(span);
        }
        if index == berth.last_item {
            self.arenas[berth.arena].spans.remove(reserved);
        }
        load.holds.push(Some(self.ledger.hold(slot)));
        references
    }

    /// Follows the chain that the load pass has left in an item's references, and gives each its slot.
    ///
    /// # Safety
    /// `root` is a newly loaded item that is the caller's own, and `link` is the start of its chain.
    #[inline]
    unsafe fn link_references(&mut self, root: Place, mut link: u32) -> usize {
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

//! The first step of a load: claims its items' slots, and finds room for those that are new.

use super::{
    Admit, LoadOptions, Reservation, Storage, UnitId,
    compact::{Opening, Outcome},
    ledger::Hold,
    options::blame,
    reservation::{Ticket, Work},
    spans::{SpanId, Tenant},
    table::Slot,
};
use crate::{
    Error, ErrorKind, ItemType, UnitHead,
    format::{Group, Head, ItemRecord},
    limits::MIN_ITEM_ALIGN,
    registry,
};
use alloc::{string::String, sync::Arc, vec::Vec};
use core::{cmp::Reverse, fmt};

/// A load that is still looking for room, from [`Storage::begin_reserve`]. Dropping it cancels it.
#[must_use]
pub struct Reserving(Arc<Ticket>);

/// What has come of a call to [`Storage::continue_reserve`].
#[derive(Debug)]
#[must_use]
pub enum Progress {
    /// There is room.
    Reserved(Reservation),
    /// More has to move, or a reader has kept anything from moving.
    Pending(Reserving),
}

/// The owner's side of a load, from its claims to the end of its commit.
pub(super) struct Load {
    pub(super) unit: UnitId,
    pub(super) ticket: Arc<Ticket>,
    /// One for each item of the unit, as far as they have been claimed.
    pub(super) arrivals: Vec<Arrival>,
    pub(super) berths: Vec<Berth>,
    /// Indices of the berths that have no span yet. The largest is last.
    unplaced: Vec<usize>,
    opening: Opening,
    /// How many arrivals have been committed, and their holds.
    pub(super) committed: usize,
    pub(super) holds: Vec<Hold>,
}

#[derive(Clone, Copy)]
pub(super) enum Arrival {
    Skipped,
    /// The storage has it, and the claim keeps it there.
    Present(Slot),
    /// It will lie `offset` bytes into a berth.
    New {
        slot: Slot,
        ty: &'static ItemType,
        berth: u32,
        offset: u32,
        replace: bool,
    },
}

/// Room for a whole group of blocks, or in a pool of chunks for one item.
pub(super) struct Berth {
    pub(super) arena: usize,
    size: usize,
    align: usize,
    /// The index of the last new item in it.
    pub(super) last_item: usize,
    pub(super) span: Option<SpanId>,
}

impl Storage {
    /// Sets room aside for a unit, and compacts at once whatever that needs.
    ///
    /// # Errors
    /// If the unit is for another target, has unknown or outdated types, conflicts with a loaded
    /// item, or does not fit.
    pub fn reserve(
        &mut self,
        head: &UnitHead,
        options: &LoadOptions<'_>,
    ) -> Result<Reservation, Error> {
        let reserving = self.begin_reserve(head, options)?;
        self.place_all(&reserving)?;
        Ok(self.seal(reserving))
    }

    /// As [`reserve`](Self::reserve), but moves nothing. [`continue_reserve`](Self::continue_reserve) does.
    ///
    /// # Errors
    /// As for [`reserve`](Self::reserve).
    pub fn begin_reserve(
        &mut self,
        head: &UnitHead,
        options: &LoadOptions<'_>,
    ) -> Result<Reserving, Error> {
        self.reclaim();
        self.loads_started += 1;
        let ticket = Arc::new(Ticket::new(
            head.clone(),
            options.name.map(String::from),
            self.ledger.pins.keep.clone(),
        ));
        // The engine's code runs first, so that a panic in it leaves nothing half done.
        let admits: Vec<_> =
            head.view().items().iter().map(|item| (options.admit)(item.id())).collect();
        let mut load = Load {
            unit: UnitId { storage: self.serial, load: self.loads_started },
            ticket: ticket.clone(),
            arrivals: Vec::with_capacity(admits.len()),
            berths: Vec::with_capacity(head.blocks().len()),
            unplaced: Vec::new(),
            opening: Opening::default(),
            committed: 0,
            holds: Vec::new(),
        };
        if let Err(error) = self.plan(&mut load, &head.view(), &admits, options) {
            self.abandon(&load);
            return Err(options.blame(error));
        }
        self.pending.push(load);
        Ok(Reserving(ticket))
    }

    /// Looks for room, and moves at most `budget` bytes plus one item to make it.
    ///
    /// # Errors
    /// If pinned items keep the load from fitting, or it is another storage's.
    pub fn continue_reserve(
        &mut self,
        reserving: Reserving,
        budget: usize,
    ) -> Result<Progress, Error> {
        self.reclaim();
        Ok(if self.place(&reserving, Some(budget))? {
            Progress::Reserved(self.seal(reserving))
        } else {
            Progress::Pending(reserving)
        })
    }

    fn plan(
        &mut self,
        load: &mut Load,
        head: &Head<'_>,
        admits: &[Admit],
        options: &LoadOptions<'_>,
    ) -> Result<(), Error> {
        head.check_target()?;
        let (items, mut last_type, mut next_slot) = (head.items(), None, 0);
        self.ledger.table.expect(items.len());
        for group in head.groups() {
            let first_berth = load.berths.len();
            let arena = self.arena_of(options.class.unwrap_or(items[group.items.start].class()));
            for index in group.items.clone() {
                let (item, admit) = (&items[index], admits[index]);
                let in_item =
                    |kind: ErrorKind| Error::from(kind).in_item(item.id(), head.name(index));
                if admit == Admit::Skip {
                    load.arrivals.push(Arrival::Skipped);
                    continue;
                }
                let ty = item_type(head, item, &mut last_type).map_err(in_item)?;
                let slot = self.ledger.slot_near(next_slot, item.id());
                next_slot = slot + 1;
                let arrival = if self.is_new(load, slot, item, admit).map_err(in_item)? {
                    let offset = self
                        .berth(load, first_berth, arena, items, &group, index)
                        .map_err(in_item)?;
                    let (berth, replace) = (load.berths.len() as u32 - 1, admit == Admit::Replace);
                    Arrival::New { slot, ty, berth, offset: offset as u32, replace }
                } else {
                    Arrival::Present(slot)
                };
                self.ledger.claim(slot, load.unit.load, item.content());
                load.arrivals.push(arrival);
            }
        }
        load.unplaced = (0..load.berths.len()).collect();
        load.unplaced
            .sort_unstable_by_key(|&i| (load.berths[i].align, load.berths[i].size, Reverse(i)));
        match (0..self.arenas.len())
            .find(|&arena| load.needs(arena) > self.arenas[arena].spans.free())
        {
            Some(arena) => Err(self.shortage(load, arena, false)),
            None => Ok(()),
        }
    }

    /// Whether the item's bytes are needed.
    #[inline]
    fn is_new(
        &self,
        load: &Load,
        slot: Slot,
        item: &ItemRecord,
        admit: Admit,
    ) -> Result<bool, ErrorKind> {
        let demand = &self.ledger.demand[slot as usize];
        if demand.claims > 0 && demand.claimed_by == load.unit.load {
            return Err(ErrorKind::DuplicateItem);
        }
        let present = self.ledger.record_at(slot).map(|record| &self.ledger.records[record]);
        let known = present
            .map(|record| record.content)
            .or((demand.claims > 0).then_some(demand.claimed_content));
        if admit == Admit::Strict && known.is_some_and(|content| !item.has_content(content)) {
            return Err(ErrorKind::ConflictingItem);
        }
        Ok(present.is_none_or(|record| admit == Admit::Replace && !record.is_fresh_copy_of(item)))
    }

    /// Makes the load's last berth the one for item `index`, and returns the item's offset in it.
    #[inline]
    fn berth(
        &self,
        load: &mut Load,
        first_of_group: usize,
        arena: usize,
        items: &[ItemRecord],
        group: &Group,
        index: usize,
    ) -> Result<usize, ErrorKind> {
        let pool = &self.arenas[arena];
        if let Some(chunk) = pool.chunk {
            items[index].geometry().check_fits(chunk)?;
            load.berths.push(Berth {
                arena,
                size: chunk,
                align: MIN_ITEM_ALIGN,
                last_item: index,
                span: None,
            });
            return Ok(0);
        }
        if let Some(berth) = load.berths.get_mut(first_of_group) {
            berth.last_item = index;
        } else {
            let (all, last) = (&items[group.items.clone()], &items[group.items.end - 1]);
            let size = pool.footprint(last.offset() + last.geometry().size());
            let align =
                all.iter().fold(MIN_ITEM_ALIGN, |align, item| align.max(item.geometry().align()));
            load.berths.push(Berth { arena, size, align, last_item: index, span: None });
        }
        Ok(items[index].offset())
    }

    pub(super) fn take_pending(&mut self, ticket: &Arc<Ticket>) -> Result<Load, Error> {
        let position = self.pending.iter().position(|load| Arc::ptr_eq(&load.ticket, ticket));
        Ok(self.pending.remove(position.ok_or(ErrorKind::ForeignReservation)?))
    }

    pub(super) fn place_all(&mut self, reserving: &Reserving) -> Result<(), Error> {
        self.place(reserving, None).map(drop)
    }

    /// Gives each berth a span, and says whether all have one. Without a budget it cannot wait.
    fn place(&mut self, reserving: &Reserving, budget: Option<usize>) -> Result<bool, Error> {
        let mut load = self.take_pending(&reserving.0)?;
        let mut moved = 0;
        while let Some(&next) = load.unplaced.last() {
            let Berth { arena, size, align, .. } = load.berths[next];
            let pool = &mut self.arenas[arena];
            if let Some(spot) = pool.spans.find(size, align) {
                load.berths[next].span =
                    Some(pool.spans.insert(spot, size, align, Tenant::Planned));
                load.unplaced.pop();
                load.opening = Opening::default();
                continue;
            }
            let outcome = if pool.chunk.is_some() || pool.spans.free() < size {
                Some(Outcome::Impossible)
            } else {
                let (opening, budget) = (&mut load.opening, budget.unwrap_or(usize::MAX));
                self.compact(arena, budget, &mut moved, |compactor| {
                    compactor.open_hole(opening, size, align)
                })
            };
            match outcome {
                Some(Outcome::Done) => {}
                Some(Outcome::OutOfBudget) | None if budget.is_some() => break,
                _ => {
                    self.abandon(&load);
                    return Err(blame(
                        load.ticket.name(),
                        self.shortage(&load, arena, outcome.is_none()),
                    ));
                }
            }
        }
        let placed = load.unplaced.is_empty();
        self.pending.push(load);
        Ok(placed)
    }

    /// Pins the spans of a load that is wholly placed, and hands their addresses out.
    pub(super) fn seal(&mut self, reserving: Reserving) -> Reservation {
        let load = self.take_pending(&reserving.0).expect("the load has just been placed");
        let places = load.berths.iter().map(|berth| {
            let (pool, span) = (&mut self.arenas[berth.arena], berth.span.expect("as above"));
            pool.spans.set_tenant(span, Tenant::Filling);
            (pool.base.at(pool.spans[span].start), pool.chunk.is_none())
        });
        let work =
            Work::new(&load.ticket.head().view(), &load.arrivals, &places.collect::<Vec<_>>());
        self.pending.push(load);
        // SAFETY: each place starts a span of its berth's size and alignment. Those stay pinned and
        // unused until the load is committed, which takes the reservation, or its ticket is unshared.
        unsafe { Reservation::new(reserving.0, work) }
    }

    pub(super) fn drop_abandoned_loads(&mut self) {
        while let Some(position) =
            self.pending.iter_mut().position(|load| Arc::get_mut(&mut load.ticket).is_some())
        {
            let load = self.pending.remove(position);
            self.abandon(&load);
        }
    }

    /// Undoes a load that nothing can fill any more, and that has committed nothing.
    pub(super) fn abandon(&mut self, load: &Load) {
        for berth in &load.berths {
            berth.span.inspect(|&span| self.arenas[berth.arena].spans.remove(span));
        }
        for arrival in &load.arrivals {
            if let Arrival::Present(slot) | Arrival::New { slot, .. } = *arrival {
                self.ledger.drop_claim(slot);
            }
        }
    }

    #[cold]
    fn shortage(&self, load: &Load, arena: usize, readers: bool) -> Error {
        ErrorKind::StorageFull(self.shortage_in(arena, load.needs(arena), readers)).into()
    }
}

impl Load {
    fn needs(&self, arena: usize) -> usize {
        self.berths
            .iter()
            .filter(|berth| berth.arena == arena)
            .fold(0, |sum, berth| sum.saturating_add(berth.size))
    }
}

/// The registered type of `item`, if the unit has its version. Neighbours often share the `last`.
#[inline]
fn item_type(
    head: &Head<'_>,
    item: &ItemRecord,
    last: &mut Option<&'static ItemType>,
) -> Result<&'static ItemType, ErrorKind> {
    let id = item.id().type_hash();
    if let Some(ty) = last.filter(|ty| ty.ty().id() == id) {
        return Ok(ty);
    }
    let ty = registry::find::<ItemType>(id)?
        .ok_or_else(|| ErrorKind::UnknownType { id, name: head.type_name(id) })?;
    head.check_version(ty.ty())?;
    Ok(last.insert(ty))
}

impl fmt::Debug for Reserving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reserving").field(self.0.head()).finish()
    }
}

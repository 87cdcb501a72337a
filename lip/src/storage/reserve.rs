//! The first step of a load: claims its items' slots, and finds room for those that are new.

use super::{
    Admit, LoadOptions, Part, Reservation, Storage, UnitId,
    compact::{Opening, Outcome},
    ledger::Hold,
    options::blame,
    part::Scope,
    pending::{Stub, Ticket},
    reservation::Work,
    spans::{SpanId, Tenant},
    table::Slot,
};
use crate::{
    Error, ErrorKind, ItemType, UnitHead,
    format::{Head, ItemRecord},
    limits::MIN_ITEM_ALIGN,
    registry,
};
use alloc::{string::String, sync::Arc, vec::Vec};
use core::{cmp::Reverse, fmt};

/// A load that is still looking for room, from [`Storage::begin_reserve`]. Dropping it cancels it.
#[must_use]
pub struct Reserving(Stub);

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
    pub(super) ticket: Arc<Ticket>,
    /// One for each item in its scope, as far as they have been claimed.
    pub(super) arrivals: Vec<Arrival>,
    pub(super) berths: Vec<Berth>,
    /// Indices of the berths that have no span yet. The largest is last.
    unplaced: Vec<usize>,
    opening: Opening,
    /// How many arrivals have been committed, and their holds.
    pub(super) committed: usize,
    pub(super) holds: Vec<Option<Hold>>,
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

/// Room for a whole group of blocks, or for one of its items.
pub(super) struct Berth {
    pub(super) arena: usize,
    size: usize,
    align: usize,
    /// Whether the group's blocks decompress straight into it.
    direct: bool,
    /// The index of the last arrival that is new in it.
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
        self.begin(head, Scope::whole(head), options)
    }

    /// As [`begin_reserve`](Self::begin_reserve), for one part of a unit.
    ///
    /// # Errors
    /// As for [`reserve`](Self::reserve).
    pub fn begin_reserve_part(
        &mut self,
        part: Part<'_>,
        options: &LoadOptions<'_>,
    ) -> Result<Reserving, Error> {
        self.begin(part.head(), part.scope(), options)
    }

    fn begin(
        &mut self,
        head: &UnitHead,
        scope: Scope,
        options: &LoadOptions<'_>,
    ) -> Result<Reserving, Error> {
        self.reclaim();
        self.loads_started += 1;
        // The engine's code runs first, so that a panic in it leaves nothing half done.
        let items = &head.view().items()[scope.items.clone()];
        let admits: Vec<_> = items.iter().map(|item| (options.admit)(item.id())).collect();
        let unit = UnitId { storage: self.serial, load: self.loads_started };
        let (name, keep) = (options.name.map(String::from), self.ledger.pins.keep.clone());
        let stub = Stub::new(unit, head.clone(), scope, name, keep);
        let mut load = Load {
            ticket: stub.share(),
            arrivals: Vec::with_capacity(admits.len()),
            berths: Vec::with_capacity(stub.scope.blocks.len()),
            unplaced: Vec::new(),
            opening: Opening::default(),
            committed: 0,
            holds: Vec::new(),
        };
        if let Err(error) = self.plan(&mut load, &stub, &admits, options) {
            self.abandon(&load);
            return Err(options.blame(error));
        }
        self.pending.insert(load);
        Ok(Reserving(stub))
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
        ticket: &Ticket,
        admits: &[Admit],
        options: &LoadOptions<'_>,
    ) -> Result<(), Error> {
        let head = &ticket.head.view();
        head.check_target()?;
        let (items, mut last_type, mut next_slot) = (head.items(), None, 0);
        self.ledger.table.expect(admits.len());
        for group in ticket.scope.groups(&ticket.head) {
            let admits = &admits[load.arrivals.len()..][..group.items.len()];
            let arena = self.arena_of(options.class.unwrap_or(items[group.items.start].class()));
            let direct = self.arenas[arena].chunk.is_none() && !admits.contains(&Admit::Skip);
            let first_berth = load.berths.len();
            for (index, &admit) in group.items.clone().zip(admits) {
                let item = &items[index];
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
                    let offset = if direct {
                        self.shared_berth(load, first_berth, arena, &items[group.items.clone()]);
                        item.offset()
                    } else {
                        self.own_berth(load, arena, item, group.items.len() == 1)
                            .map_err(in_item)?;
                        0
                    };
                    let (berth, replace) = (load.berths.len() as u32 - 1, admit == Admit::Replace);
                    Arrival::New { slot, ty, berth, offset: offset as u32, replace }
                } else {
                    Arrival::Present(slot)
                };
                self.ledger.claim(slot, load.ticket.unit.load, item.content());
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
        if demand.claims > 0 && demand.claimed_by == load.ticket.unit.load {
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

    /// Gives the load's next arrival, which is `alone` in its group or not, a berth to itself.
    fn own_berth(
        &self,
        load: &mut Load,
        arena: usize,
        item: &ItemRecord,
        alone: bool,
    ) -> Result<(), ErrorKind> {
        let (pool, item) = (&self.arenas[arena], item.geometry());
        let align = match pool.chunk {
            Some(chunk) => item.check_fits(chunk).map(|()| MIN_ITEM_ALIGN)?,
            None => item.align(),
        };
        let (size, last_item) = (pool.footprint(item.size()), load.arrivals.len());
        load.berths.push(Berth { arena, size, align, direct: alone, last_item, span: None });
        Ok(())
    }

    /// Puts the load's next arrival in berth `number`, which has room for all of `group`.
    #[inline]
    fn shared_berth(&self, load: &mut Load, number: usize, arena: usize, group: &[ItemRecord]) {
        let last_item = load.arrivals.len();
        if let Some(berth) = load.berths.get_mut(number) {
            berth.last_item = last_item;
            return;
        }
        let last = &group[group.len() - 1];
        let size = self.arenas[arena].footprint(last.offset() + last.geometry().size());
        let align =
            group.iter().fold(MIN_ITEM_ALIGN, |align, item| align.max(item.geometry().align()));
        load.berths.push(Berth { arena, size, align, direct: true, last_item, span: None });
    }

    pub(super) fn place_all(&mut self, reserving: &Reserving) -> Result<(), Error> {
        self.place(reserving, None).map(drop)
    }

    /// Gives each berth a span, and says whether all have one. Without a budget it cannot wait.
    fn place(&mut self, reserving: &Reserving, budget: Option<usize>) -> Result<bool, Error> {
        let mut load = self.pending.take(&reserving.0)?;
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
                        load.ticket.name.as_deref(),
                        self.shortage(&load, arena, outcome.is_none()),
                    ));
                }
            }
        }
        let placed = load.unplaced.is_empty();
        self.pending.insert(load);
        Ok(placed)
    }

    /// Pins the spans of a load that is wholly placed, and hands their addresses out.
    pub(super) fn seal(&mut self, reserving: Reserving) -> Reservation {
        let load = self.pending.take(&reserving.0).expect("the load has just been placed");
        let places = load.berths.iter().map(|berth| {
            let (pool, span) = (&mut self.arenas[berth.arena], berth.span.expect("as above"));
            pool.spans.set_tenant(span, Tenant::Filling);
            (pool.base.at(pool.spans[span].start), berth.direct)
        });
        let work = Work::new(&load.ticket, &load.arrivals, &places.collect::<Vec<_>>());
        self.pending.insert(load);
        // SAFETY: each place starts a span of its berth's size and alignment. Those stay pinned and
        // unused until the load is committed, which takes the reservation, or its stub is gone.
        unsafe { Reservation::new(reserving.0, work) }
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
        f.debug_tuple("Reserving").field(&self.0.head).finish()
    }
}

//! The first step of a load: plans it, and finds room in the pools for its allocations.

use super::{
    LoadOptions, Part, Reservation, Storage, UnitId,
    compact::{CompactionOutcome, OpeningStage},
    options::with_unit_name,
    part::LoadScope,
    pending::LoadToken,
    plan::{Allocation, Load},
    reservation::FillState,
    spans::SpanOwner,
};
use crate::{Error, UnitHead, limits::MIN_ITEM_ALIGN};
use alloc::{string::String, vec::Vec};
use core::fmt;

/// A load that is still looking for room, from [`Storage::begin_reserve`]. Dropping it cancels it.
#[must_use]
pub struct Reserving(pub(super) LoadToken);

/// The result of a call to [`Storage::continue_reserve`].
#[derive(Debug)]
#[must_use]
pub enum Progress {
    /// There is room.
    Reserved(Reservation),
    /// There is no room yet: more items have to move, or a reader keeps them from moving.
    Pending(Reserving),
}

impl Storage {
    /// Reserves room for a unit, and moves at once any items that must move to make the room.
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
        Ok(self.finish_reserving(reserving))
    }

    /// As [`reserve`](Self::reserve), but leaves finding room and moving items to
    /// [`continue_reserve`](Self::continue_reserve).
    ///
    /// # Errors
    /// As for [`reserve`](Self::reserve).
    pub fn begin_reserve(
        &mut self,
        head: &UnitHead,
        options: &LoadOptions<'_>,
    ) -> Result<Reserving, Error> {
        self.begin(head, LoadScope::whole_unit(head), options)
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
        scope: LoadScope,
        options: &LoadOptions<'_>,
    ) -> Result<Reserving, Error> {
        self.reclaim();
        self.loads_started += 1;
        // The engine's code runs first, so that a panic in it leaves nothing half done.
        let items = &head.view().items()[scope.items.clone()];
        let admits: Vec<_> = items.iter().map(|item| (options.admit)(item.id())).collect();
        let unit = UnitId { storage: self.serial, load: self.loads_started };
        let name = options.name.map(String::from);
        let token = LoadToken::new(unit, head.clone(), scope, name, &self.pending);
        let mut load = Load::new(token.share());
        if let Err(error) = self.plan(&mut load, &token, &admits, options) {
            self.abandon(&load);
            return Err(options.with_unit_name(error));
        }
        self.pending.insert(load);
        Ok(Reserving(token))
    }

    /// Looks for room, and moves at most `budget` bytes plus one item to make it.
    ///
    /// # Errors
    /// If pinned items keep the load from fitting, or the load is another storage's.
    pub fn continue_reserve(
        &mut self,
        reserving: Reserving,
        budget: usize,
    ) -> Result<Progress, Error> {
        self.reclaim();
        let is_placed = self.place_allocations(&reserving, Some(budget))?;
        Ok(self.progress(reserving, is_placed))
    }

    pub(super) fn progress(&mut self, reserving: Reserving, is_placed: bool) -> Progress {
        if is_placed {
            Progress::Reserved(self.finish_reserving(reserving))
        } else {
            Progress::Pending(reserving)
        }
    }

    /// Places allocations in existing holes. Returns the index of the first allocation that no hole
    /// fits.
    pub(super) fn place_in_holes(&mut self, load: &mut Load) -> Option<usize> {
        while let Some(&next) = load.unplaced.last() {
            let Allocation { arena, size, align, .. } = load.allocations[next];
            let spans = &mut self.arenas[arena].spans;
            let Some(placement) = spans.find(size, align) else { return Some(next) };
            load.allocations[next].span =
                Some(spans.insert(placement, size, align, SpanOwner::Planned));
            load.unplaced.pop();
            load.opening = OpeningStage::default();
        }
        None
    }

    pub(super) fn place_all(&mut self, reserving: &Reserving) -> Result<(), Error> {
        self.place_allocations(reserving, None).map(drop)
    }

    /// Gives each allocation a span, and returns whether all have one. Without a budget the load
    /// cannot be continued later, so it is either wholly placed or fails.
    fn place_allocations(
        &mut self,
        reserving: &Reserving,
        budget: Option<usize>,
    ) -> Result<bool, Error> {
        let mut load = self.pending.take(&reserving.0)?;
        let mut moved = 0;
        while let Some(next) = self.place_in_holes(&mut load) {
            let Allocation { arena, size, align, .. } = load.allocations[next];
            let pool = &self.arenas[arena];
            let outcome = if pool.chunk.is_some() || pool.spans.free() < size {
                Some(CompactionOutcome::Impossible)
            } else {
                let (opening, budget) = (&mut load.opening, budget.unwrap_or(usize::MAX));
                self.compact(arena, budget, &mut moved, |compactor| {
                    compactor.open_hole(opening, size, align)
                })
            };
            match outcome {
                Some(CompactionOutcome::Done) => {}
                None if let Some(budget) = budget.filter(|_| self.moves_under_readers) => {
                    // Wherever a stretch of this length starts, it has `size` aligned bytes.
                    let stretch = size.saturating_add(align - MIN_ITEM_ALIGN);
                    self.evacuate(arena, stretch, budget, &mut moved);
                    break;
                }
                Some(CompactionOutcome::OutOfBudget) | None if budget.is_some() => break,
                _ => {
                    self.abandon(&load);
                    return Err(with_unit_name(
                        load.shared.name.as_deref(),
                        self.shortage(&load, arena, outcome.is_none()),
                    ));
                }
            }
        }
        let placed = load.unplaced.is_empty();
        self.pending.insert(load);
        Ok(placed)
    }

    /// Turns a load that is wholly placed into a reservation. Its spans can no longer move, because
    /// the reservation has their addresses.
    pub(super) fn finish_reserving(&mut self, reserving: Reserving) -> Reservation {
        let load = self.pending.take(&reserving.0).expect("the load has just been placed");
        let places = load.allocations.iter().map(|allocation| {
            let (pool, span) =
                (&mut self.arenas[allocation.arena], allocation.span.expect("as above"));
            pool.spans.set_owner(span, SpanOwner::Filling);
            (pool.base.at(pool.spans[span].start), allocation.direct)
        });
        let fill_state =
            FillState::new(&load.shared, &load.item_plans, &places.collect::<Vec<_>>());
        load.shared.memory.get_or_init(|| self.ledger.pins.memory.clone());
        self.pending.insert(load);
        // SAFETY: each address starts a span of its allocation's size and alignment, and `take` has
        // checked that the token is this load's. The items and blocks fit those sizes, because a
        // parsed head's items are aligned, do not overlap, and fill their blocks exactly. The spans
        // are `Filling`, so nothing moves or reuses them until the reservation is consumed or
        // dropped, and `memory` keeps the pools alive.
        unsafe { Reservation::new(reserving.0, fill_state) }
    }
}

impl fmt::Debug for Reserving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reserving").field(&self.0.head).finish()
    }
}

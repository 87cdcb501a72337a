//! Finds room for the next part in the queue, and hands its blocks to the scheduler.

use super::{
    Loader,
    asset::Activity,
    budget::Meter,
    fill::Submission,
    queue::{PartKey, key_of},
};
use crate::{
    Priority,
    limits::ROOM_PATIENCE,
    mount::Place,
    scheduler::{RequestId, Source},
};
use lip::{
    BlockEntry, Error, ErrorKind, ItemId, Shortage,
    storage::{Admit, LoadOptions, Progress, Reservation, Reserving},
};
use std::mem;

/// What it costs to reserve a part, beside its items, and to ask for a block.
const PART_STEPS: usize = 6;
const BLOCK_STEPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FlightId(u64);

/// One part, from its reservation to its commit.
pub(super) struct Flight {
    /// Sorted, each with its index in the head.
    pub(super) assets: Vec<(ItemId, u32)>,
    /// That of one of them.
    pub(super) place: Place,
    pub(super) source: Source,
    pub(super) priority: Priority,
    pub(super) reads: Vec<RequestId>,
}

/// Parts are launched one at a time, so that the storage makes room for only one.
#[derive(Default)]
pub(super) struct Launch {
    step: Step,
    launched: u64,
    /// The reservations that have not come back.
    pub(super) out: usize,
    /// Whether this update has found that room must be waited for.
    pub(super) is_blocked: bool,
    /// The updates in a row that have waited for the engine to let go of memory.
    waited: usize,
    /// The last shortage that no wait could end, and how many items the storage then had.
    full: Option<(Shortage, usize)>,
}

#[derive(Default)]
enum Step {
    #[default]
    Idle,
    Placing(FlightId, Reserving),
    Submitting(FlightId, Submission),
}

impl Launch {
    pub(super) fn is_idle(&self) -> bool {
        matches!(self.step, Step::Idle) && self.out == 0
    }
}

impl Loader {
    /// Takes the launch under way further, or starts one of any `priority` given. Returns its steps.
    pub(super) fn launch(&mut self, priority: Option<Priority>, meter: &mut Meter) -> usize {
        if self.launch.is_blocked {
            return 0;
        }
        match mem::take(&mut self.launch.step) {
            Step::Idle => match priority.and_then(|priority| self.queue.pop(priority)) {
                Some((key, ids)) => PART_STEPS + ids.len() + self.begin_flight(key, ids),
                None => {
                    self.launch.waited *= usize::from(!self.queue.is_empty());
                    0
                }
            },
            Step::Placing(id, reserving) if self.flights.contains_key(&id) => {
                self.place(id, reserving, meter);
                1
            }
            Step::Submitting(id, submission) if let Some(flight) = self.flights.get_mut(&id) => {
                if let Some(rest) = submission.submit_next(flight, &self.scheduler) {
                    self.launch.step = Step::Submitting(id, rest);
                }
                BLOCK_STEPS
            }
            // The flight has been cancelled.
            Step::Placing(..) | Step::Submitting(..) => 1,
        }
    }

    /// Returns the steps that the unwanted items of the part have cost.
    fn begin_flight(&mut self, key: PartKey, ids: Vec<ItemId>) -> usize {
        self.launch.launched += 1;
        let (flight_id, mut assets) = (FlightId(self.launch.launched), Vec::new());
        let (mut found, mut priority) = (None, Priority::Low);
        for id in ids {
            let Some(asset) = self.assets.get_mut(&id) else { continue };
            let Activity::Queued(place) = &asset.activity else { continue };
            match self.mounts.source_of(place) {
                _ if key_of(place) != key => {}
                None => self.fetch(id, None),
                Some(source) => {
                    found.get_or_insert_with(|| (place.clone(), source.clone()));
                    assets.push((id, place.index));
                    priority = priority.max(asset.priority().unwrap_or_default());
                    asset.activity = Activity::Reading(place.clone(), flight_id);
                }
            }
        }
        let Some((place, source)) = found else { return 0 };
        let is_wanted = |id| assets.binary_search_by_key(&id, |&(id, _)| id).is_ok();
        let admit = |id| if is_wanted(id) { Admit::Replace } else { Admit::Skip };
        let options = LoadOptions::new().name(&place.unit.path).admit(&admit);
        let part = place.unit.entry.parts.get(key.2).expect("the key is that of this place");
        let reserving = (!self.is_dry).then(|| match self.known_shortage(&place, &assets) {
            Some(shortage) => Err(ErrorKind::StorageFull(shortage).into()),
            None => self.storage.begin_reserve_part(part, &options),
        });
        let dry_blocks = if self.is_dry { part.blocks().collect() } else { Vec::new() };
        let steps = part.item_indices().len() / 8;
        self.flights
            .insert(flight_id, Flight { assets, place, source, priority, reads: Vec::new() });
        match reserving {
            Some(Ok(reserving)) => self.launch.step = Step::Placing(flight_id, reserving),
            Some(Err(error)) => self.refuse(flight_id, error),
            None => self.submit(flight_id, dry_blocks, None),
        }
        steps
    }

    /// The last shortage again, if nothing has changed and `assets` need more than is free. The
    /// storage would pass over all its items to say so, for each part that is still in the queue.
    fn known_shortage(&self, place: &Place, assets: &[(ItemId, u32)]) -> Option<Shortage> {
        let (mut shortage, items) = self.launch.full?;
        let pool = self.storage.usage(place.item().class);
        let absent = assets.iter().filter(|&&(id, _)| !self.storage.contains(id));
        shortage.needed = absent.map(|&(_, index)| place.unit.item(index).size).sum();
        let is_unchanged =
            (pool.class, pool.free, self.storage.len()) == (shortage.class, shortage.free, items);
        (is_unchanged && shortage.needed > shortage.free).then_some(shortage)
    }

    fn place(&mut self, id: FlightId, reserving: Reserving, meter: &mut Meter) {
        let before = self.storage.bytes_moved();
        let progress = self.storage.continue_reserve(reserving, meter.movable);
        let moved = (self.storage.bytes_moved() - before) as usize;
        let could_move = meter.movable;
        meter.movable = could_move.saturating_sub(moved);
        match progress {
            Ok(Progress::Reserved(reservation)) => {
                self.submit(id, reservation.blocks().collect(), Some(reservation));
            }
            // Only a reader keeps anything from moving while there is budget.
            Ok(Progress::Pending(_)) if moved == 0 && could_move > 0 && !self.has_patience() => {
                self.abort(id, ErrorKind::ReadersAlive.into());
            }
            Ok(Progress::Pending(reserving)) => {
                (self.launch.step, self.launch.is_blocked) = (Step::Placing(id, reserving), true);
            }
            Err(error) => self.refuse(id, error),
        }
    }

    fn submit(&mut self, id: FlightId, blocks: Vec<BlockEntry>, reservation: Option<Reservation>) {
        (self.launch.out, self.launch.waited) = (self.launch.out + 1, 0);
        let submission = Submission::new(id, &self.flights[&id], blocks, reservation, &self.sender);
        self.launch.step = Step::Submitting(id, submission);
    }

    fn has_patience(&mut self) -> bool {
        self.launch.waited += 1;
        self.launch.waited <= ROOM_PATIENCE
    }

    /// Fails a flight that has got no reservation, or queues it again if room may yet come.
    fn refuse(&mut self, id: FlightId, error: Error) {
        let ErrorKind::StorageFull(shortage) = *error.kind() else { return self.abort(id, error) };
        let may_change = self.launch.out > 0 || !self.requests.releases.is_empty();
        let is_held_up = shortage.pinned > 0 && shortage.needed <= shortage.free + shortage.waiting;
        if shortage.needed > shortage.capacity || !(may_change || is_held_up && self.has_patience())
        {
            self.launch.full = (shortage.waiting == 0).then_some((shortage, self.storage.len()));
            return self.abort(id, error);
        }
        self.launch.is_blocked = true;
        for (id, place) in self.ground(id) {
            self.fetch(id, Some(&place));
        }
    }

    /// Ends a flight and its reads. Returns the assets that are still wanted, which are left idle.
    pub(super) fn ground(&mut self, id: FlightId) -> Vec<(ItemId, Place)> {
        let Some(flight) = self.flights.remove(&id) else { return Vec::new() };
        flight.reads.into_iter().for_each(|read| _ = self.scheduler.cancel(read));
        let take = |(id, _)| match mem::take(&mut self.assets.get_mut(&id)?.activity) {
            Activity::Reading(place, _) if !self.forget_if_unwanted(id) => Some((id, place)),
            _ => None,
        };
        flight.assets.into_iter().filter_map(take).collect()
    }

    /// Gives one flight the priority of its assets, or cancels it. Returns the steps of that.
    pub(super) fn tune(&mut self) -> usize {
        let Some(id) = self.untuned.pop_first() else { return 0 };
        let Some(flight) = self.flights.get_mut(&id) else { return 1 };
        let steps = flight.assets.len() + BLOCK_STEPS * flight.reads.len();
        let priorities = flight.assets.iter().filter_map(|(id, _)| self.assets.get(id)?.priority());
        match priorities.max() {
            None => _ = self.ground(id),
            Some(priority) if mem::replace(&mut flight.priority, priority) != priority => {
                flight.reads.iter().for_each(|&it| _ = self.scheduler.set_priority(it, priority));
            }
            Some(_) => {}
        }
        steps
    }
}

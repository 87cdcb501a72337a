//! Takes in what other threads have done: commits flights, and finds a way round those that fail.

use super::{
    LoadError, Loader,
    asset::{Activity, Held},
    launch::FlightId,
    request::RequestId,
};
use crate::mount::{Place, Seen};
use lip::{Error, ErrorKind, ItemId, storage::Reservation};
use std::{mem, sync::Arc};

/// What it costs to commit a part, beside its items and their references.
const COMMIT_STEPS: usize = 4;

/// What each asset of a flight needs, unless the storage had it already.
type Needs = Vec<Option<Arc<[ItemId]>>>;

pub(super) enum Message {
    /// The last handle of a request has gone.
    Dropped(RequestId),
    /// So many more bytes of a large item are in place.
    Filled(FlightId, usize),
    Failed(FlightId, Error),
    /// The reads of a flight are over.
    Returned(FlightId, Reservation, Needs),
    /// The same in a dry run.
    Read(FlightId),
    /// A look on behalf of these assets is over.
    Looked(Vec<ItemId>, Result<Vec<Seen>, Error>),
}

impl Loader {
    /// Returns the steps that it has taken.
    pub(super) fn receive(&mut self, message: Message) -> usize {
        match message {
            Message::Dropped(request) => self.drop_request(request),
            Message::Filled(flight, bytes) => {
                if let Some(&(id, _)) = self.flights.get(&flight).and_then(|it| it.assets.first()) {
                    self.assets.entry(id).and_modify(|asset| asset.filled += bytes as u64);
                    self.announce(id);
                }
            }
            Message::Failed(flight, error) => {
                let steps = self.flights.get(&flight).map_or(0, |flight| flight.assets.len());
                self.abort(flight, error);
                return 1 + steps;
            }
            Message::Returned(flight, reservation, needs) => {
                self.launch.out -= 1;
                return COMMIT_STEPS + self.commit(flight, reservation, needs);
            }
            Message::Read(flight) => return COMMIT_STEPS + self.land_dry(flight),
            Message::Looked(ids, seen) => return 1 + self.end_look(ids, seen),
        }
        1
    }

    fn commit(&mut self, flight: FlightId, reservation: Reservation, needs: Needs) -> usize {
        if !self.flights.contains_key(&flight) {
            self.storage.cancel(reservation).expect("the reservation is this storage's");
            return 0;
        }
        let unit = match self.storage.commit(reservation) {
            Ok(unit) => Some(unit),
            Err(error) => {
                self.abort(flight, error);
                return needs.len();
            }
        };
        let (flight, mut steps) = (self.flights.remove(&flight).expect("as above"), 0);
        for ((id, index), needs) in flight.assets.into_iter().zip(needs) {
            let needs = needs.unwrap_or_else(|| self.storage.needs(id).unwrap_or_default().into());
            steps += 2 + needs.len() / 4;
            self.arrive(id, Held { unit, place: Place { index, ..flight.place.clone() }, needs });
        }
        steps
    }

    pub(super) fn arrive(&mut self, id: ItemId, held: Held) {
        let asset = self.assets.get_mut(&id).expect("an asset stays while it is read");
        let is_outdated = asset.is_outdated;
        self.review.walks_are_stale |= asset.held.as_ref().is_some_and(|it| it.needs != held.needs);
        let old = asset.held.replace(held);
        self.let_go(old);
        self.settle(id, None);
        if !self.forget_if_unwanted(id) && is_outdated {
            self.fetch(id, None);
        }
    }

    /// Ends a flight because of `error`. If that names one item, the others are read again.
    pub(super) fn abort(&mut self, flight: FlightId, error: Error) {
        let is_aboard = |id: &ItemId| {
            self.flights.get(&flight).is_some_and(|it| it.assets.iter().any(|it| it.0 == *id))
        };
        let culprit = error.item().filter(is_aboard);
        let mut struck = self.ground(flight);
        let is_spared = |id, place: &Place, this: &Self| {
            culprit.is_some_and(|culprit| culprit != id)
                || this.mounts.source_of(place).is_none()
                || this.assets[&id].is_outdated
        };
        for (id, place) in mem::take(&mut struck) {
            if is_spared(id, &place, self) {
                self.fetch(id, Some(&place));
            } else {
                struck.push((id, place));
            }
        }
        let Some((first, place)) = struck.first() else { return };
        let (lacks_room, lacks_schema) = match error.kind() {
            ErrorKind::StorageFull(_) | ErrorKind::ReadersAlive => (true, false),
            ErrorKind::Outdated { .. } | ErrorKind::UnknownType { .. } => {
                (false, place.unit.entry.omitted > 0)
            }
            _ => (false, false),
        };
        let may_have_changed = !lacks_room && self.mounts.is_loose(place.mount);
        if (lacks_schema || may_have_changed) && !self.assets[first].has_looked {
            let looks = self.mounts.look_at(place).into_iter().collect();
            return self.look(looks, struck.into_iter().map(|(id, _)| id).collect());
        }
        let cause = Arc::new(error);
        for (id, place) in struck {
            let asset = self.assets.get_mut(&id).expect("it is wanted");
            asset.tried.insert(place.unit_number);
            let is_untried = |other: &Place| !asset.tried.contains(&other.unit_number);
            if !lacks_room && self.mounts.find(id).iter().any(is_untried) {
                self.fetch(id, None);
            } else {
                let (name, unit) = (place.item().name, Some(&*place.unit.path));
                let error = LoadError::new(id, name.or(asset.name.as_deref()), unit, cause.clone());
                self.fail(error);
            }
        }
    }

    fn end_look(&mut self, ids: Vec<ItemId>, seen: Result<Vec<Seen>, Error>) -> usize {
        self.looks.out -= 1;
        let seen =
            seen.map_err(Arc::new).map(|seen| seen.into_iter().for_each(|it| self.learn(it)));
        if let (Err(cause), []) = (&seen, &*ids) {
            self.fail(LoadError::new(ItemId::NULL, cause.file(), None, cause.clone()));
        }
        for &id in &ids {
            let asset = self.assets.get(&id).filter(|it| matches!(it.activity, Activity::Looking));
            match (asset, &seen) {
                (None, _) => {}
                (Some(_), Ok(())) => self.fetch(id, None),
                (Some(asset), Err(cause)) => {
                    self.fail(LoadError::new(id, asset.name.as_deref(), None, cause.clone()));
                }
            }
        }
        ids.len()
    }

    fn learn(&mut self, seen: Seen) {
        if seen.changed {
            self.review.begin();
        }
        self.mounts.learn(seen);
    }
}

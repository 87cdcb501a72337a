//! One item that is wanted: who wants it, where it comes from, and what has come of it.

use super::{LoadError, Loader, launch::FlightId, request::Waiter};
use crate::{Priority, limits::MAX_ERRORS, mount::Place};
use lip::{ItemId, UnitId};
use std::{collections::BTreeSet, mem, sync::Arc};

/// What an asset needs, or why it has failed.
pub(super) type Outcome<'a> = Result<&'a Arc<[ItemId]>, &'a LoadError>;

/// Invariant: it is wanted or being read. If it is idle, it is held or has an error.
#[derive(Default)]
pub(super) struct Asset {
    /// How many requests want it, by priority.
    wanted: [u32; 3],
    pub(super) waiters: Vec<Waiter>,
    /// The name that it was asked for by.
    pub(super) name: Option<Arc<str>>,
    /// Its bytes in memory, and how many of them have been filled.
    pub(super) size: u64,
    pub(super) filled: u64,
    pub(super) activity: Activity,
    /// The version in the storage, which serves while another is fetched.
    pub(super) held: Option<Held>,
    pub(super) error: Option<LoadError>,
    /// The numbers of the units whose copies have failed.
    pub(super) tried: BTreeSet<u32>,
    /// Whether its file has been looked at since it was last asked for.
    pub(super) has_looked: bool,
    /// Whether another version has come to win while this one is being read.
    pub(super) is_outdated: bool,
}

#[derive(Default)]
pub(super) enum Activity {
    #[default]
    Idle,
    Queued(Place),
    Reading(Place, FlightId),
    Looking,
}

pub(super) struct Held {
    /// A dry run has none.
    pub(super) unit: Option<UnitId>,
    pub(super) place: Place,
    pub(super) needs: Arc<[ItemId]>,
}

impl Asset {
    pub(super) fn outcome(&self) -> Option<Outcome<'_>> {
        self.held.as_ref().map(|held| Ok(&held.needs)).or(self.error.as_ref().map(Err))
    }

    /// That of the most urgent request, if any wants it.
    pub(super) fn priority(&self) -> Option<Priority> {
        let all = [Priority::High, Priority::Normal, Priority::Low];
        all.into_iter().find(|&priority| self.wanted[priority as usize] > 0)
    }
}

impl Loader {
    /// Counts a request on an asset, in place of any count that it had `before`. Returns the
    /// steps that it took to look the asset up, if it had to.
    pub(super) fn want(
        &mut self,
        id: ItemId,
        before: Option<Priority>,
        priority: Priority,
        name: Option<Arc<str>>,
        copy: Option<&Place>,
    ) -> usize {
        let asset = self.assets.entry(id).or_default();
        let was = asset.priority();
        asset.wanted[priority as usize] += 1;
        before.inspect(|&before| asset.wanted[before as usize] -= 1);
        if asset.name.is_none() && name.is_some() {
            asset.name = name;
            // With a name, it may yet be found as a loose file.
            let was_missing = asset.error.take_if(|it| it.is_not_mounted());
            self.review.walks_are_stale |= was_missing.is_some();
        }
        if before.is_none()
            && let Some(shortage) = asset.error.as_ref().and_then(LoadError::shortage)
            && (!self.requests.releases.is_empty()
                || self.storage.usage(shortage.class).free > shortage.free)
        {
            // A new load does not inherit a lack of room that may be over.
            (asset.error, self.review.walks_are_stale) = (None, true);
        }
        match &asset.activity {
            Activity::Idle if asset.outcome().is_none() => {
                self.fetch(id, copy);
                return self.mounts.steps_to_find();
            }
            Activity::Queued(place) if was < Some(priority) => self.queue.add(id, place, priority),
            Activity::Reading(_, flight) if was != asset.priority() => {
                self.untuned.insert(*flight);
            }
            _ => {}
        }
        0
    }

    pub(super) fn unwant(&mut self, id: ItemId, priority: Priority) {
        let Some(asset) = self.assets.get_mut(&id) else { return };
        let was = asset.priority();
        asset.wanted[priority as usize] -= 1;
        match asset.activity {
            _ if was == asset.priority() => {}
            Activity::Reading(_, flight) => _ = self.untuned.insert(flight),
            _ => _ = self.forget_if_unwanted(id),
        }
    }

    /// Says whether the asset has gone. It must not be in a flight.
    pub(super) fn forget_if_unwanted(&mut self, id: ItemId) -> bool {
        if self.assets.get(&id).is_some_and(|asset| asset.priority().is_some()) {
            return false;
        }
        let held = self.assets.remove(&id).and_then(|asset| asset.held);
        self.let_go(held);
        true
    }

    pub(super) fn let_go(&mut self, held: Option<Held>) {
        if let Some(Held { unit: Some(unit), place, .. }) = held {
            // The engine may have unloaded it through the storage.
            _ = self.storage.unload_from(unit, place.index as usize);
        }
    }

    /// Queues the version of an asset that the mounts now have, unless that is the one it holds.
    /// If they have none it fails, once its name has been tried as that of a loose file.
    pub(super) fn fetch(&mut self, id: ItemId, preferred: Option<&Place>) {
        let Some(asset) = self.assets.get_mut(&id) else { return };
        asset.is_outdated = false;
        let mut places = self.mounts.find(id);
        let is_held = |place: &Place| {
            asset.held.as_ref().is_some_and(|held| held.place.has_same_content(place))
        };
        if places.first().is_some_and(is_held) {
            asset.activity = Activity::Idle;
            return;
        }
        if places.iter().any(|place| !asset.tried.contains(&place.unit_number)) {
            places.retain(|place| !asset.tried.contains(&place.unit_number));
        }
        if let Some(place) = self.queue.choose(places, preferred) {
            (asset.size, asset.filled) = (place.item().size as u64, 0);
            self.queue.add(id, &place, asset.priority().unwrap_or_default());
            asset.activity = Activity::Queued(place);
            return;
        }
        let name = asset.name.as_deref().filter(|_| !asset.has_looked);
        let guesses = name.map(|name| self.mounts.guesses(id, name)).unwrap_or_default();
        if !guesses.is_empty() {
            return self.look(guesses, vec![id]);
        }
        let held = asset.held.take();
        let name = asset.name.as_deref().or_else(|| held.as_ref()?.place.item().name);
        let error = LoadError::not_mounted(id, name);
        self.review.walks_are_stale |= held.is_some();
        self.let_go(held);
        self.settle(id, Some(error));
    }

    pub(super) fn log(&mut self, error: LoadError) {
        if self.errors.len() == MAX_ERRORS {
            self.errors.pop_front();
        }
        self.errors.push_back(error);
    }

    pub(super) fn fail(&mut self, error: LoadError) {
        self.log(error.clone());
        self.settle(error.item(), Some(error));
    }

    /// Ends the fetching of an asset.
    pub(super) fn settle(&mut self, id: ItemId, error: Option<LoadError>) {
        let Some(asset) = self.assets.get_mut(&id) else { return };
        (asset.activity, asset.error) = (Activity::Idle, error);
        (asset.tried, asset.has_looked) = (BTreeSet::new(), false);
        self.announce(id);
    }

    /// Has those who wait for an asset look at it again.
    pub(super) fn announce(&mut self, id: ItemId) {
        let waiters = self.assets.get_mut(&id).map(|asset| mem::take(&mut asset.waiters));
        self.requests.news.extend(waiters.into_iter().flatten().map(|waiter| (id, waiter)));
    }
}

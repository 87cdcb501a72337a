//! Follows a request's load list and references, and counts what arrives for it.

use super::{
    Loader,
    asset::{Asset, Outcome},
    release::Release,
    request::{Key, Listing, Member, Needs, Request, RequestId, Waiter},
};
use crate::{
    Priority,
    mount::{Mounts, Place},
};
use lip::ItemId;

/// A walk takes this many steps before the next of its priority has a turn.
const TURN: usize = 16;

/// An item that a walk has come to.
struct Stop {
    id: ItemId,
    /// Whether a root leads to it.
    reached: bool,
    /// The item that refers to it.
    referrer: Option<ItemId>,
    /// The copy that the load list means.
    copy: Option<Place>,
}

impl Listing {
    fn next(&mut self, mounts: &Mounts) -> Option<Stop> {
        let (mount, list) = (self.list.mount, &self.list.list);
        let Some(run) = list.runs.get(self.entry) else {
            let item = list.items.get(self.entry - list.runs.len())?;
            self.entry += 1;
            return Some(Stop { id: item.id, reached: false, referrer: None, copy: None });
        };
        let index = run.items.start + self.in_run;
        self.in_run += 1;
        if index + 1 >= run.items.end {
            (self.entry, self.in_run) = (self.entry + 1, 0);
        }
        // A list is only a hint, so one whose units have gone can end here.
        let unit = mounts.unit(mount, run.unit)?.clone();
        let id = unit.entry.item(index as usize)?.id;
        Some(Stop {
            id,
            reached: false,
            referrer: None,
            copy: Some(Place { mount, unit_number: run.unit, unit, index }),
        })
    }
}

impl Request {
    fn next_stop(&mut self, mounts: &Mounts) -> Option<Stop> {
        if let Some(stop) = self.walk.listing.as_mut().and_then(|listing| listing.next(mounts)) {
            return Some(stop);
        }
        self.walk.listing = None;
        loop {
            let &mut Needs { referrer, ref ids, ref mut seen } = self.walk.frontier.last_mut()?;
            *seen += 1;
            match ids.get(*seen - 1) {
                Some(&ItemId::NULL) => {}
                Some(&id) => return Some(Stop { id, reached: true, referrer, copy: None }),
                None => _ = self.walk.frontier.pop(),
            }
        }
    }

    /// Brings the progress up to date with a member, and says whether that has arrived.
    fn count(&mut self, id: ItemId, asset: &Asset) -> bool {
        let Some(member) = self.members.get_mut(&id).filter(|member| !member.arrived) else {
            return true;
        };
        let (progress, outcome) = (&mut self.walk.progress, asset.outcome());
        let bytes = [if outcome.is_some() { asset.size } else { asset.filled }, asset.size];
        let [done, total] = std::mem::replace(&mut member.bytes, bytes);
        progress.bytes = progress.bytes - done + bytes[0];
        progress.total_bytes = progress.total_bytes - total + bytes[1];
        let Some(outcome) = outcome else { return false };
        (member.arrived, progress.items) = (true, progress.items + 1);
        if member.reached {
            self.walk.awaited -= 1;
            self.pass_through(id, outcome);
        }
        true
    }

    /// Goes on from a member that is reached and has arrived.
    fn pass_through(&mut self, id: ItemId, outcome: Outcome<'_>) {
        match outcome {
            Ok(needs) if needs.is_empty() => {}
            Ok(needs) => {
                self.walk.frontier.push(Needs { referrer: Some(id), ids: needs.clone(), seen: 0 })
            }
            Err(error) => _ = self.walk.error.get_or_insert_with(|| error.clone()),
        }
    }

    fn reach(&mut self, id: ItemId, referrer: Option<ItemId>, asset: &Asset) {
        let Some(member) = self.members.get_mut(&id).filter(|member| !member.reached) else {
            return;
        };
        (member.reached, member.referrer) = (true, referrer);
        self.walk.reached += 1;
        match asset.outcome().filter(|_| member.arrived) {
            Some(outcome) => self.pass_through(id, outcome),
            // If it has arrived and is being fetched again, the walk is about to start again.
            None => self.walk.awaited += 1,
        }
    }
}

impl Loader {
    /// Gives the next walk of `priority` a turn, and returns its steps.
    pub(super) fn walk(&mut self, priority: Priority) -> usize {
        let Some(id) = self.requests.walks[priority as usize].pop_front() else { return 0 };
        match self.requests.all.get_mut(&id) {
            Some(request) if request.queued == Some(priority) => request.queued = None,
            _ => return 1,
        }
        let mut steps = 0;
        while steps < TURN {
            steps += 1;
            let request = self.requests.all.get_mut(&id).expect("only a release removes one");
            let Some(stop) = request.next_stop(&self.mounts) else {
                self.pause_walk(id);
                return steps;
            };
            steps += self.visit(id, Stop { reached: stop.reached || self.is_dry, ..stop });
        }
        self.requests.wake(id);
        steps
    }

    /// Ends a walk that has nowhere to go, unless it waits for something.
    fn pause_walk(&mut self, id: RequestId) {
        let Some(request) = self.requests.all.get_mut(&id) else { return };
        if request.walk.awaited == 0 && !request.walk.has_ended {
            request.walk.has_ended = true;
            if request.members.len() > request.walk.reached {
                let walk = Waiter { request: id, walk: request.walk.number };
                self.requests.releases.push_back(Release::Unreached { walk, after: None });
            }
            self.explain(id);
        }
        self.requests.all[&id].publish();
    }

    /// Returns the steps that it took to look the item up.
    fn visit(&mut self, request_id: RequestId, stop: Stop) -> usize {
        let Stop { id, reached, referrer, copy } = stop;
        let request = self.requests.all.get_mut(&request_id).expect("it is walking");
        let (walk, priority) = (request.walk.number, request.priority);
        let known = request.members.get(&id).map(|member| (member.walk, member.priority));
        let is_new = known.is_none_or(|(other, _)| other != walk);
        let name = request.name.clone().filter(|_| request.key == Key::Item(id));
        let mut steps = 0;
        if is_new {
            let member = Member {
                priority,
                walk,
                reached: false,
                referrer: None,
                arrived: false,
                bytes: [0; 2],
            };
            request.members.insert(id, member);
            request.walk.progress.total_items += 1;
            steps = self.want(id, known.map(|(_, before)| before), priority, name, copy.as_ref());
        }
        let request = self.requests.all.get_mut(&request_id).expect("it is walking");
        let asset = self.assets.get_mut(&id).expect("a member is wanted");
        if is_new && !request.count(id, asset) {
            asset.waiters.push(Waiter { request: request_id, walk });
        }
        if reached {
            request.reach(id, referrer, asset);
        }
        steps
    }

    /// Tells one walk of one asset, and returns the steps of that.
    pub(super) fn tell_news(&mut self) -> usize {
        let Some((id, waiter)) = self.requests.news.pop_front() else { return 0 };
        let request = self.requests.all.get_mut(&waiter.request);
        if let Some(request) = request.filter(|request| request.walk.number == waiter.walk)
            && let Some(asset) = self.assets.get_mut(&id)
        {
            if !request.count(id, asset) {
                asset.waiters.push(waiter);
            }
            self.requests.wake(waiter.request);
        }
        1
    }
}

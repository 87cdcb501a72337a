//! Decides which copy each wanted item is fetched from, and what to try when that fails.

mod errands;
mod fetched;
#[cfg(feature = "migrate")]
mod migrate;
mod redirect;
mod review;
mod setback;

pub(super) use errands::{Answer, ErrandId};
pub(super) use review::Reviews;

use super::{
    LoadError, LoaderOptions, Message,
    context::Context,
    fifo::Fifo,
    graph::{Demand, NodeId, Released},
    transfers::{BatchId, Wish},
};
use crate::{
    MountId, Priority,
    mount::{Location, Look, Mounts},
    scheduler::SchedulerHandle,
};
use errands::{Errands, Job, Subject};
use lip::ItemId;
use setback::Resumption;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::mpsc::Sender,
};

pub(super) struct Finder {
    options: LoaderOptions,
    errands: Errands,
    /// Only for the items whose first try has failed.
    attempts: BTreeMap<NodeId, Attempt>,
    /// Nodes whose errands have been answered.
    resumptions: Fifo<Resumption>,
    /// One for each node whose own status is `Failed`.
    failures: BTreeMap<NodeId, Failure>,
    /// How many failures there have been. It wraps.
    failure_count: u32,
    /// The failed items and replacements that no retry has taken yet: those that found no room, and
    /// the others.
    lacking_room: BTreeSet<NodeId>,
    otherwise_failed: BTreeSet<NodeId>,
    /// Items that serve, although no mount has them any more.
    vanished: Fifo<NodeId>,
    /// Whether a refresh has been answered since the last retry.
    has_refreshed: bool,
}

/// What has been tried for an item.
#[derive(Default)]
struct Attempt {
    failed_units: Vec<(MountId, u32)>,
    /// The mounts that it has fallen back from.
    failed_mounts: Vec<MountId>,
    /// Whether its file's head has been read again.
    has_looked: bool,
    has_migrated: bool,
    /// What it waits for.
    errand: Option<ErrandId>,
}

pub(super) struct Failure {
    pub(super) error: LoadError,
    /// The finder's count of failures before this one.
    pub(super) number: u32,
}

impl Finder {
    pub(super) fn new(loader: Sender<Message>, scheduler: SchedulerHandle) -> Self {
        Self {
            options: LoaderOptions::default(),
            errands: Errands::new(loader, scheduler),
            attempts: BTreeMap::new(),
            resumptions: Fifo::default(),
            failures: BTreeMap::new(),
            failure_count: 0,
            lacking_room: BTreeSet::new(),
            otherwise_failed: BTreeSet::new(),
            vanished: Fifo::default(),
            has_refreshed: false,
        }
    }

    pub(super) fn set_options(&mut self, options: LoaderOptions) {
        self.options = options;
    }

    pub(super) fn is_idle(&self) -> bool {
        self.errands.is_idle()
            && self.resumptions.is_empty()
            && self.vanished.is_empty()
            && !self.has_refreshed
    }

    pub(super) fn has_errands(&self) -> bool {
        !self.errands.is_idle()
    }

    pub(super) fn failure(&self, node: NodeId) -> Option<&Failure> {
        self.failures.get(&node)
    }

    pub(super) fn failure_count(&self) -> u32 {
        self.failure_count
    }

    /// Has the head of a loose file read again.
    pub(super) fn refresh(&mut self, mounts: &Mounts, mount: MountId, name: &str) {
        if let Some(look) = mounts.look_at_file(mount, name) {
            self.errands.start(None, Job::Looks(vec![look]));
        }
    }

    /// Fetches the next absent item of this priority, and returns the steps of that.
    pub(super) fn fetch_next(&mut self, cx: &mut Context<'_>, priority: Priority) -> Option<usize> {
        let node = cx.graph.pop_to_fetch(priority)?;
        if !cx.graph.is_absent(node) || cx.graph.demand(node).is_none() {
            return Some(1);
        }
        self.fetch(cx, node, None);
        Some(cx.mounts.steps_to_find())
    }

    /// Passes the next change of an item's demand on to its transfer, and returns the steps of that.
    pub(super) fn follow_demand(&mut self, cx: &mut Context<'_>) -> Option<usize> {
        if let Some(node) = cx.graph.pop_interrupted() {
            if cx.graph.is_fetching(node) && cx.graph.serving(node).is_none() {
                cx.transfers.cancel(node);
                self.attempts.remove(&node);
                self.fetch(cx, node, None);
            }
            return Some(cx.mounts.steps_to_find());
        }
        let node = cx.graph.pop_demand_changed()?;
        match cx.graph.demand(node) {
            _ if !cx.graph.is_fetching(node) => {}
            Some(demand) => cx.transfers.set_demand(node, urgency(cx, node, demand)),
            None => self.evict(cx, node),
        }
        Some(1)
    }

    /// Queues the version of an item that the mounts now have, unless that one serves or is on its
    /// way. Returns the batch that the item has joined.
    pub(super) fn fetch(
        &mut self,
        cx: &mut Context<'_>,
        node: NodeId,
        preferred: Option<&Location>,
    ) -> Option<BatchId> {
        let id = cx.graph.item(node)?;
        if self.follow_redirect(cx, node, id) {
            return None;
        }
        let attempt = self.attempts.get(&node);
        let mut copies = cx.mounts.find_except(id, attempt.map_or(&[], |it| &it.failed_mounts));
        let content = copies.first().map(|copy| copy.item().content_hash);
        if content.is_some_and(|it| it != 0) && cx.graph.serving(node) == content {
            cx.storage.refile_streamed(id, &copies[0].unit.file, copies[0].index);
            cx.transfers.cancel(node);
            cx.graph.end_fetch(node);
            self.forget(node);
            return None;
        }
        if cx.graph.demand(node).is_none() {
            self.evict(cx, node);
            return None;
        }
        if let Some((copy, has_room)) = cx.transfers.copy_of(node) {
            let copy = copy.original();
            if Some(copy.item().content_hash) == content
                && (has_room || cx.mounts.is_current(&copy))
            {
                return None;
            }
            cx.transfers.cancel(node);
        }
        if let Some(attempt) = attempt.filter(|it| copies.iter().any(|copy| it.is_untried(copy))) {
            copies.retain(|copy| attempt.is_untried(copy));
        }
        match cx.transfers.choose(copies, preferred) {
            Some(copy) => self.queue(cx, node, copy),
            None => {
                self.miss(cx, node, id);
                None
            }
        }
    }

    fn queue(&mut self, cx: &mut Context<'_>, node: NodeId, copy: Location) -> Option<BatchId> {
        let demand = urgency(cx, node, cx.graph.demand(node)?);
        self.begin(cx, node);
        let item = copy.item();
        let is_replacement = cx.graph.serving(node).is_some();
        let pool = cx.storage.room(item.class).class;
        if !is_replacement {
            cx.graph.set_size(node, item.size, pool);
        }
        Some(cx.transfers.add(node, Wish { copy, pool, demand, is_replacement }, cx.mounts))
    }

    fn begin(&mut self, cx: &mut Context<'_>, node: NodeId) {
        self.clear_failure(node);
        cx.graph.begin_fetch(node);
    }

    /// Sees to an item that no mount has. It fails once its name has been tried as that of a loose file.
    fn miss(&mut self, cx: &mut Context<'_>, node: NodeId, id: ItemId) {
        let has_looked = self.attempts.get(&node).is_some_and(|attempt| attempt.has_looked);
        let name =
            cx.graph.watcher(node).and_then(|request| request.name()).filter(|_| !has_looked);
        let guesses = name.map(|name| cx.mounts.guesses(id, name)).unwrap_or_default();
        if !guesses.is_empty() {
            self.look(cx, node, guesses, None);
        } else if cx.graph.serving(node).is_some() {
            self.attempts.remove(&node);
            cx.graph.end_fetch(node);
            self.vanished.push(node);
        } else {
            self.fail_as_missing(cx, node, id);
        }
    }

    fn fail_as_missing(&mut self, cx: &mut Context<'_>, node: NodeId, id: ItemId) {
        let name = cx.graph.watcher(node).and_then(|request| request.name());
        let absence = cx.mounts.explain_absence(id, name);
        let name = name.or(absence.name.as_deref()).or_else(|| cx.storage.name_of(id));
        let error = LoadError::not_mounted(id, name, absence.reason);
        self.fail(cx, node, error);
    }

    /// Fails the next item that no mount has any more, and returns the steps of that. The caller
    /// waits until no replacement is under way, as one may do without the item.
    pub(super) fn fail_next_vanished(&mut self, cx: &mut Context<'_>) -> Option<usize> {
        if !self.errands.is_idle() || !self.resumptions.is_empty() {
            return None;
        }
        let node = self.vanished.pop()?;
        let id = cx.graph.item(node).filter(|_| cx.graph.serving(node).is_some());
        match id.filter(|&id| cx.mounts.find(id).is_empty()) {
            Some(_) if cx.graph.demand(node).is_none() => self.evict(cx, node),
            Some(id) => self.fail_as_missing(cx, node, id),
            None => {}
        }
        Some(4 * cx.mounts.steps_to_find())
    }

    /// Parks a node until these looks have been made.
    fn look(
        &mut self,
        cx: &mut Context<'_>,
        node: NodeId,
        looks: Vec<Look>,
        copy: Option<Location>,
    ) {
        let subject = copy.as_ref().map(|copy| (copy.unit.file.number(), None));
        self.wait_for(cx, node, subject, Job::Looks(looks), copy).has_looked = true;
    }

    fn wait_for(
        &mut self,
        cx: &mut Context<'_>,
        node: NodeId,
        subject: Option<Subject>,
        job: Job,
        copy: Option<Location>,
    ) -> &mut Attempt {
        self.begin(cx, node);
        let (id, errand) = self.errands.start(subject, job);
        errand.nodes.push((node, copy));
        let attempt = self.attempts.entry(node).or_default();
        attempt.errand = Some(id);
        attempt
    }

    /// Fails a node, and any version of it that the storage has.
    pub(super) fn fail(&mut self, cx: &mut Context<'_>, node: NodeId, error: LoadError) {
        self.note_for_retry(node, &error);
        self.failures.insert(node, Failure { error, number: self.failure_count });
        self.failure_count = self.failure_count.wrapping_add(1);
        cx.graph.fail(node);
    }

    /// Logs an item's error. The item fails, unless an older version serves.
    pub(super) fn give_up(&mut self, cx: &mut Context<'_>, node: NodeId, error: LoadError) {
        cx.errors.add(error.clone());
        if cx.graph.serving(node).is_none() {
            return self.fail(cx, node, error);
        }
        self.note_for_retry(node, &error);
        cx.graph.end_fetch(node);
        if cx.graph.demand(node).is_none() {
            self.evict(cx, node);
        }
    }

    fn note_for_retry(&mut self, node: NodeId, error: &LoadError) {
        self.forget(node);
        let failed =
            if error.lacks_room() { &mut self.lacking_room } else { &mut self.otherwise_failed };
        failed.insert(node);
    }

    fn clear_failure(&mut self, node: NodeId) {
        self.failures.remove(&node);
        self.lacking_room.remove(&node);
        self.otherwise_failed.remove(&node);
    }

    /// Drops all that is known of a node, because it has arrived or gone.
    pub(super) fn forget(&mut self, node: NodeId) {
        self.attempts.remove(&node);
        self.clear_failure(node);
    }

    /// Lets go of a node that no root leads to, and does not cache it.
    pub(super) fn evict(&mut self, cx: &mut Context<'_>, node: NodeId) {
        let (_, released) = cx.graph.evict(node);
        self.discard(cx, &released);
    }

    fn discard(&mut self, cx: &mut Context<'_>, released: &Released) {
        self.forget(released.node);
        cx.discard(released);
    }

    /// Unloads or caches the next node that may be unwanted, and returns the steps of that.
    pub(super) fn release_next(&mut self, cx: &mut Context<'_>) -> Option<usize> {
        let is_cached = |node, id| {
            let is_outdated =
                self.lacking_room.contains(&node) || self.otherwise_failed.contains(&node);
            self.options.caches && !is_outdated && cx.storage.is_worth_caching(id)
        };
        let (steps, released) = cx.graph.release_next(is_cached)?;
        if let Some(released) = &released {
            self.discard(cx, released);
        }
        Some(steps)
    }
}

impl Attempt {
    fn is_untried(&self, copy: &Location) -> bool {
        !self.failed_units.contains(&(copy.mount, copy.unit_number))
    }
}

/// The graph keeps no priority for what is loaded, so its replacement is at least of normal priority.
fn urgency(cx: &Context<'_>, node: NodeId, mut demand: Demand) -> Demand {
    if cx.graph.is_stored(node) {
        demand.priority = demand.priority.max(Priority::Normal);
    }
    demand
}

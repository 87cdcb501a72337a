//! Decides which copy each wanted item is fetched from, and what to try when that fails.

mod blocking_jobs;
mod fetched;
#[cfg(feature = "migrate")]
mod migrate;
mod recheck;
mod recovery;
mod redirect;

pub(super) use blocking_jobs::{BlockingJobId, JobOutput};
pub(super) use recheck::Rechecks;

use super::{
    LoadError, LoaderOptions, WorkerMessage,
    context::UpdateContext,
    fifo::Fifo,
    graph::{Demand, NodeId, ReleasedNode},
    transfers::{BatchId, FetchOrder},
};
use crate::{
    MountId, Priority,
    mount::{HeadRead, ItemCopy, Mounts},
    scheduler::SchedulerHandle,
};
use blocking_jobs::{BlockingJob, BlockingJobs, JobKey};
use lip::ItemId;
use recovery::NodeToResume;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::mpsc::Sender,
};

pub(super) struct Finder {
    options: LoaderOptions,
    blocking_jobs: BlockingJobs,
    /// What has been tried so far, for each item whose first try failed.
    attempts: BTreeMap<NodeId, Attempt>,
    /// Nodes whose blocking jobs have finished.
    to_resume: Fifo<NodeToResume>,
    /// The failure of each node whose own status is `Failed`.
    failures: BTreeMap<NodeId, Failure>,
    /// How many failures there have been. It wraps.
    failure_count: u32,
    /// The failed items and replacements that are not queued for a retry yet. `lacking_room` has
    /// those that found no room, and `otherwise_failed` has the rest.
    lacking_room: BTreeSet<NodeId>,
    otherwise_failed: BTreeSet<NodeId>,
    /// Items that are still in use, although no mount has them any more.
    vanished: Fifo<NodeId>,
    /// Whether a refresh has finished since the last retry.
    has_refreshed: bool,
}

/// What has been tried for an item.
#[derive(Default)]
struct Attempt {
    failed_units: Vec<(MountId, u32)>,
    /// The mounts that it has fallen back from.
    failed_mounts: Vec<MountId>,
    /// Whether the head of the item's file has been read again.
    has_reread_head: bool,
    has_migrated: bool,
    /// The blocking job that the item waits for.
    job: Option<BlockingJobId>,
}

pub(super) struct Failure {
    pub(super) error: LoadError,
    /// The finder's count of failures before this one.
    pub(super) number: u32,
}

impl Finder {
    pub(super) fn new(loader: Sender<WorkerMessage>, scheduler: SchedulerHandle) -> Self {
        Self {
            options: LoaderOptions::default(),
            blocking_jobs: BlockingJobs::new(loader, scheduler),
            attempts: BTreeMap::new(),
            to_resume: Fifo::default(),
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
        self.blocking_jobs.is_idle()
            && self.to_resume.is_empty()
            && self.vanished.is_empty()
            && !self.has_refreshed
    }

    pub(super) fn has_blocking_jobs(&self) -> bool {
        !self.blocking_jobs.is_idle()
    }

    pub(super) fn failure(&self, node: NodeId) -> Option<&Failure> {
        self.failures.get(&node)
    }

    pub(super) fn failure_count(&self) -> u32 {
        self.failure_count
    }

    /// Starts a job that reads the head of a loose file again.
    pub(super) fn refresh(&mut self, mounts: &Mounts, mount: MountId, name: &str) {
        if let Some(head_read) = mounts.head_read_for_file(mount, name) {
            self.blocking_jobs.start(None, BlockingJob::ReadHeads(vec![head_read]));
        }
    }

    /// Fetches the next absent item of this priority.
    pub(super) fn fetch_next(
        &mut self,
        cx: &mut UpdateContext<'_>,
        priority: Priority,
    ) -> Option<usize> {
        let node = cx.graph.pop_to_fetch(priority)?;
        if !cx.graph.is_absent(node) || cx.graph.demand(node).is_none() {
            return Some(1);
        }
        self.fetch(cx, node, None);
        Some(cx.mounts.steps_to_find())
    }

    /// Applies the next change in an item's demand to its transfer. An item whose old version was
    /// lost during its replacement is fetched afresh.
    pub(super) fn apply_demand_change(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
        if let Some(node) = cx.graph.pop_interrupted() {
            if cx.graph.is_fetching(node) && cx.graph.usable_version(node).is_none() {
                cx.transfers.cancel(node);
                self.attempts.remove(&node);
                self.fetch(cx, node, None);
            }
            return Some(cx.mounts.steps_to_find());
        }
        let node = cx.graph.pop_demand_changed()?;
        match cx.graph.demand(node) {
            _ if !cx.graph.is_fetching(node) => {}
            Some(demand) => cx.transfers.set_demand(node, fetch_demand(cx, node, demand)),
            None => self.evict(cx, node),
        }
        Some(1)
    }

    /// Queues the version of an item that the mounts currently supply, unless that version is in
    /// use or in flight already. Returns the batch that the item joined.
    pub(super) fn fetch(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        preferred: Option<&ItemCopy>,
    ) -> Option<BatchId> {
        let id = cx.graph.item(node)?;
        if self.follow_redirect(cx, node, id) {
            return None;
        }
        let attempt = self.attempts.get(&node);
        let mut copies = cx.mounts.find_except(id, attempt.map_or(&[], |it| &it.failed_mounts));
        let content = copies.first().map(|copy| copy.item().content_hash);
        if content.is_some_and(|it| it != 0) && cx.graph.usable_version(node) == content {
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
                self.handle_missing(cx, node, id);
                None
            }
        }
    }

    fn queue(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        copy: ItemCopy,
    ) -> Option<BatchId> {
        let demand = fetch_demand(cx, node, cx.graph.demand(node)?);
        self.begin(cx, node);
        let item = copy.item();
        let is_replacement = cx.graph.usable_version(node).is_some();
        let pool = cx.storage.room(item.class).class;
        if !is_replacement {
            cx.graph.set_size(node, item.size, pool);
        }
        Some(cx.transfers.add(node, FetchOrder { copy, pool, demand, is_replacement }, cx.mounts))
    }

    fn begin(&mut self, cx: &mut UpdateContext<'_>, node: NodeId) {
        self.clear_failure(node);
        cx.graph.begin_fetch(node);
    }

    /// Handles an item that no mount has. Before the item fails, a loose file with its name is
    /// looked for.
    fn handle_missing(&mut self, cx: &mut UpdateContext<'_>, node: NodeId, id: ItemId) {
        let has_reread_head =
            self.attempts.get(&node).is_some_and(|attempt| attempt.has_reread_head);
        let name =
            cx.graph.watcher(node).and_then(|request| request.name()).filter(|_| !has_reread_head);
        let guesses = name.map(|name| cx.mounts.guess_loose_files(id, name)).unwrap_or_default();
        if !guesses.is_empty() {
            self.wait_for_head_reads(cx, node, guesses, None);
        } else if cx.graph.usable_version(node).is_some() {
            self.attempts.remove(&node);
            cx.graph.end_fetch(node);
            self.vanished.push(node);
        } else {
            self.fail_as_missing(cx, node, id);
        }
    }

    fn fail_as_missing(&mut self, cx: &mut UpdateContext<'_>, node: NodeId, id: ItemId) {
        let name = cx.graph.watcher(node).and_then(|request| request.name());
        let absence = cx.mounts.explain_absence(id, name);
        let name = name.or(absence.name.as_deref()).or_else(|| cx.storage.name_of(id));
        let error = LoadError::not_mounted(id, name, absence.reason);
        self.fail(cx, node, error);
    }

    /// Fails the next item that no mount has any more. The caller must wait until no replacement is
    /// in flight, because a replacement may drop the reference to the item.
    pub(super) fn fail_next_vanished(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
        if !self.blocking_jobs.is_idle() || !self.to_resume.is_empty() {
            return None;
        }
        let node = self.vanished.pop()?;
        let id = cx.graph.item(node).filter(|_| cx.graph.usable_version(node).is_some());
        match id.filter(|&id| cx.mounts.find(id).is_empty()) {
            Some(_) if cx.graph.demand(node).is_none() => self.evict(cx, node),
            Some(id) => self.fail_as_missing(cx, node, id),
            None => {}
        }
        Some(4 * cx.mounts.steps_to_find())
    }

    /// Parks a node until these heads have been read.
    fn wait_for_head_reads(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        head_reads: Vec<HeadRead>,
        copy: Option<ItemCopy>,
    ) {
        let key = copy.as_ref().map(|copy| (copy.unit.file.number(), None));
        self.wait_for(cx, node, key, BlockingJob::ReadHeads(head_reads), copy).has_reread_head =
            true;
    }

    fn wait_for(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        key: Option<JobKey>,
        job: BlockingJob,
        copy: Option<ItemCopy>,
    ) -> &mut Attempt {
        self.begin(cx, node);
        let (id, waiters) = self.blocking_jobs.start(key, job);
        waiters.nodes.push((node, copy));
        let attempt = self.attempts.entry(node).or_default();
        attempt.job = Some(id);
        attempt
    }

    /// Marks a node as failed, which also unloads any stored version.
    pub(super) fn fail(&mut self, cx: &mut UpdateContext<'_>, node: NodeId, error: LoadError) {
        self.note_for_retry(node, &error);
        self.failures.insert(node, Failure { error, number: self.failure_count });
        self.failure_count = self.failure_count.wrapping_add(1);
        cx.graph.fail(node);
    }

    /// Logs an item's error. The item fails, unless an older version is still usable.
    pub(super) fn give_up(&mut self, cx: &mut UpdateContext<'_>, node: NodeId, error: LoadError) {
        cx.errors.add(error.clone());
        if cx.graph.usable_version(node).is_none() {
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

    /// Drops the finder's state for a node that has arrived or been released.
    pub(super) fn forget(&mut self, node: NodeId) {
        self.attempts.remove(&node);
        self.clear_failure(node);
    }

    /// Releases a node that no root leads to, without caching it.
    pub(super) fn evict(&mut self, cx: &mut UpdateContext<'_>, node: NodeId) {
        let (_, released) = cx.graph.evict(node);
        self.discard(cx, &released);
    }

    fn discard(&mut self, cx: &mut UpdateContext<'_>, released: &ReleasedNode) {
        self.forget(released.node);
        cx.discard(released);
    }

    /// Unloads or caches the next node that may be unwanted.
    pub(super) fn release_next(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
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
    fn is_untried(&self, copy: &ItemCopy) -> bool {
        !self.failed_units.contains(&(copy.mount, copy.unit_number))
    }
}

/// The demand to fetch a node with. The graph keeps no priority for loaded items, so a replacement
/// gets at least normal priority.
fn fetch_demand(cx: &UpdateContext<'_>, node: NodeId, mut demand: Demand) -> Demand {
    if cx.graph.is_stored(node) {
        demand.priority = demand.priority.max(Priority::Normal);
    }
    demand
}

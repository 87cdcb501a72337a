//! The loader's side of the handles. It adds a root to the graph for each request, and reports the
//! result.

mod lists;
mod progress;
mod request;
mod shared;

pub(super) use request::{LoadRequest, RequestKey};
pub(super) use shared::SharedState;

use super::{
    LoadError,
    context::UpdateContext,
    explain::describe_failure,
    fifo::Fifo,
    finder::{Finder, Rechecks},
    graph::{Needs, NodeId, Status, Watcher},
    transfers::{BatchId, Sink},
};
use crate::{Priority, archive::LoadList, mount::ListCursor};
use lip::ItemId;
use lists::Lists;
use shared::RequestChanges;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, atomic::Ordering::Relaxed},
};

/// The state of all requests. Dropping it abandons them.
#[derive(Default)]
pub(super) struct Requests {
    shared: Arc<SharedState>,
    changes: RequestChanges,
    lists: Lists,
    /// The root of each `load_list` request, with the list that its needs came from.
    list_loads: BTreeMap<NodeId, Option<Arc<LoadList>>>,
    /// The entries of `list_loads` whose list may have changed with the mounts.
    to_relist: Fifo<NodeId>,
    failed: BTreeSet<NodeId>,
    /// Roots that have failed, but are not reported yet because a retry may be pending.
    undecided: BTreeSet<NodeId>,
    /// The loads that have settled since they were last drained, keyed by a sequence number from 1.
    finished: BTreeMap<u32, NodeId>,
}

impl Drop for Requests {
    fn drop(&mut self) {
        self.shared.close();
    }
}

/// Beginning and ending.
impl Requests {
    pub(super) fn shared(&self) -> &Arc<SharedState> {
        &self.shared
    }

    /// Collects the requests that were added, reprioritised or dropped since the last call.
    pub(super) fn collect(&mut self) {
        self.shared.take_changes(&mut self.changes);
    }

    pub(super) fn is_idle(&self) -> bool {
        let is_done =
            self.changes.is_empty() && self.to_relist.is_empty() && self.undecided.is_empty();
        is_done && self.lists.is_idle() && !self.shared.has_changes()
    }

    /// Whether any requested load has not claimed its items in the graph yet.
    pub(super) fn is_starting(&self) -> bool {
        !self.changes.requested.all(Fifo::is_empty) || self.lists.is_walking()
    }

    pub(super) fn has_dropped(&self) -> bool {
        !self.changes.dropped.is_empty()
    }

    pub(super) fn is_walking_list(&self, priority: Priority) -> bool {
        self.lists.is_walking_at(priority)
    }

    /// Whether a load of this priority has a load list, and has not ended.
    pub(super) fn has_list_at(&self, priority: Priority) -> bool {
        self.lists.is_in_use_at(priority)
    }

    /// The batch that a load list is still adding to.
    pub(super) fn growing_batch(&self) -> Option<BatchId> {
        self.lists.growing()
    }

    /// Starts the next request of this priority.
    pub(super) fn start_next(
        &mut self,
        cx: &mut UpdateContext<'_>,
        priority: Priority,
        finder: &mut Finder,
    ) -> Option<usize> {
        let request = self.changes.requested[priority].pop()?;
        if request.handles.load(Relaxed) == 0 && request.node().is_none() {
            return Some(1);
        }
        request.failures_before.store(finder.failure_count(), Relaxed);
        if let Some(node) = request.node() {
            self.restart(cx, &request, node, finder);
            return Some(2);
        }
        let (node, list) = match request.key {
            RequestKey::Item(ItemId::NULL) | RequestKey::Items(_) => (cx.graph.add_group(), None),
            RequestKey::Item(id) => {
                let list = cx.mounts.list(id.name_hash()).filter(|it| it.list.roots.contains(&id));
                (cx.graph.add_item(id), list)
            }
            RequestKey::List(hash) => (cx.graph.add_group(), cx.mounts.list(hash)),
        };
        request.set_node(Some(node));
        cx.graph.watch(node, request.clone());
        let steps = cx.mounts.steps_to_find() - 1;
        let Some(list) = list.filter(|_| cx.graph.status(node) != Status::Complete) else {
            return Some(steps + self.make_root(cx, node, finder));
        };
        self.lists.begin(cx, node, list, request.priority());
        Some(steps)
    }

    /// Handles a repeated request for a load that has started already.
    fn restart(
        &mut self,
        cx: &mut UpdateContext<'_>,
        request: &Arc<LoadRequest>,
        node: NodeId,
        finder: &mut Finder,
    ) {
        self.apply_priority(cx, request, node);
        if !cx.graph.is_root(node) {
            return;
        }
        retry_by_name(cx, node, finder);
        if request.is_loading() {
            cx.graph.report_if_settled(node);
        } else {
            self.note_finished(request, node);
        }
    }

    /// Makes a request's node a root, and gives it its needs. Returns the steps taken.
    fn make_root(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        finder: &mut Finder,
    ) -> usize {
        let Some(request) = cx.graph.watcher(node).cloned() else { return 0 };
        cx.graph.set_root(node, request.priority());
        match &request.key {
            RequestKey::Item(ItemId::NULL) => finder.fail(cx, node, LoadError::null_reference()),
            RequestKey::Item(_) => retry_by_name(cx, node, finder),
            RequestKey::Items(ids) => return cx.graph.set_needs(node, ids),
            &RequestKey::List(hash) => {
                return self.link_list(cx, node, cx.mounts.list(hash), finder);
            }
        }
        0
    }

    fn link_list(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        list: Option<ListCursor>,
        finder: &mut Finder,
    ) -> usize {
        let list = list.map(|list| list.list);
        self.list_loads.insert(node, list.clone());
        let Some(list) = list else {
            let error =
                LoadError::no_list(cx.graph.watcher(node).and_then(|request| request.name()));
            finder.fail(cx, node, error);
            return 1;
        };
        finder.forget(node);
        // A dry run finds no references, so the list's entries stand in for the roots' needs.
        let listed = if cx.transfers.sink() == Sink::Discard { cx.graph.listed(node) } else { &[] };
        let listed = listed.iter().filter_map(|&node| cx.graph.item(node));
        let needs: Needs = list.roots.iter().copied().chain(listed).collect();
        cx.graph.set_needs(node, &needs)
    }

    /// Handles one entry of a load list of this priority.
    pub(super) fn walk_list(
        &mut self,
        cx: &mut UpdateContext<'_>,
        priority: Priority,
        finder: &mut Finder,
    ) -> Option<usize> {
        let (steps, root) = self.lists.walk(cx, priority, finder)?;
        Some(steps + root.map_or(0, |root| self.make_root(cx, root, finder)))
    }

    /// Queues every `load_list` request to look its list up again.
    pub(super) fn recheck_lists(&mut self) {
        self.to_relist = Fifo::default();
        for &node in self.list_loads.keys() {
            self.to_relist.push(node);
        }
    }

    /// Looks up the list of the next load in `to_relist`, and relinks the load if the list's roots
    /// have changed.
    pub(super) fn relist_next(
        &mut self,
        cx: &mut UpdateContext<'_>,
        finder: &mut Finder,
    ) -> Option<usize> {
        let node = self.to_relist.pop()?;
        if let Some(old) = self.list_loads.get(&node)
            && let Some(&RequestKey::List(hash)) =
                cx.graph.watcher(node).map(|request| &request.key)
            && let new = cx.mounts.list(hash)
            && old.as_ref().map(|it| &it.roots) != new.as_ref().map(|it| &it.list.roots)
        {
            return Some(1 + self.link_list(cx, node, new, finder));
        }
        Some(cx.mounts.steps_to_find())
    }

    /// Does one step of a change of priority.
    pub(super) fn reprioritise_next(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
        let Some(request) = self.changes.reprioritised.pop() else {
            return self.lists.reprioritise_next(cx);
        };
        match request.node() {
            Some(node) => self.apply_priority(cx, &request, node),
            None => self.changes.requested[request.priority()].push(request),
        }
        Some(1)
    }

    fn apply_priority(&mut self, cx: &mut UpdateContext<'_>, request: &LoadRequest, node: NodeId) {
        self.lists.set_priority(node, request.priority());
        if cx.graph.is_root(node) {
            cx.graph.set_root(node, request.priority());
        }
    }

    /// Ends the next request whose last handle has gone, unless it has been asked for again.
    pub(super) fn drop_next(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
        let request = self.changes.dropped.pop()?;
        if self.shared.remove_if_unused(&request)
            && let Some(node) = request.node()
        {
            request.set_node(None);
            self.lists.end(cx, node);
            self.list_loads.remove(&node);
            self.failed.remove(&node);
            self.undecided.remove(&node);
            self.finished.remove(&request.finished_key.load(Relaxed));
            cx.graph.remove_root(node);
        }
        Some(3)
    }
}

/// Retries an item that was not found by its id alone, if a request has since supplied its name. It
/// may be in a loose file of that name.
fn retry_by_name(cx: &mut UpdateContext<'_>, node: NodeId, finder: &mut Finder) {
    let has_name = cx.graph.watcher(node).is_some_and(|request| request.name().is_some());
    let error = finder.failure(node).map(|failure| &failure.error);
    if has_name && error.is_some_and(|error| error.is_not_mounted() && error.name().is_none()) {
        finder.recheck(cx, node);
    }
}

/// Settling.
impl Requests {
    /// Sets every failed load back to loading, until it has been retried.
    pub(super) fn mark_failed_as_loading(&mut self) {
        let graph = self.shared.read();
        for node in std::mem::take(&mut self.failed) {
            if let Some(request) = graph.watcher(node) {
                request.unsettle();
            }
            self.undecided.insert(node);
        }
    }

    /// Queues one undecided root to be settled again. Returns whether there was one.
    pub(super) fn resume_undecided(&mut self, cx: &mut UpdateContext<'_>) -> bool {
        let Some(node) = self.undecided.pop_first() else { return false };
        cx.graph.report_if_settled(node);
        true
    }

    /// Tells a request's handles how its root has settled.
    pub(super) fn settle(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        finder: &mut Finder,
        rechecks: &mut Rechecks,
    ) {
        let Some(request) = cx.graph.watcher(node).cloned() else { return };
        let mut error = None;
        if cx.graph.status(node) == Status::Failed {
            let origin = cx.graph.failure_origin(node).filter(|_| !rechecks.is_retrying());
            let failure =
                origin.and_then(|(origin, referrer)| Some((finder.failure(origin)?, referrer)));
            let Some((failure, referrer)) = failure else {
                self.undecided.insert(node);
                return;
            };
            let age = request.failures_before.load(Relaxed).wrapping_sub(failure.number);
            if failure.error.lacks_room() && age.cast_signed() > 0 {
                // The pool was full before this load was requested, and may have room now.
                rechecks.retry_for_room(finder);
                self.undecided.insert(node);
                return;
            }
            let new = error.insert(describe_failure(cx, &failure.error, referrer, &request));
            // A stale load list may name a missing item harmlessly. So a missing item is logged
            // only here, when it makes a load fail.
            if new.is_not_mounted()
                && request.handles.load(Relaxed) > 0
                && request.last_error().is_none_or(|old| old.item() != new.item())
            {
                cx.errors.add(new.clone());
            }
            self.failed.insert(node);
        } else {
            self.failed.remove(&node);
        }
        self.lists.end(cx, node);
        if request.settle(error, &mut cx.after_unlock.wake) {
            self.note_finished(&request, node);
        }
    }

    fn note_finished(&mut self, request: &LoadRequest, node: NodeId) {
        if request.finished_key.load(Relaxed) == 0 {
            let number =
                self.finished.last_key_value().map_or(1, |(last, _)| last.saturating_add(1));
            request.finished_key.store(number, Relaxed);
            self.finished.insert(number, node);
        }
    }

    /// The next request that has settled, with its handle count incremented.
    pub(super) fn pop_finished(&mut self) -> Option<Arc<LoadRequest>> {
        loop {
            let (_, node) = self.finished.pop_first()?;
            let Some(request) = self.shared.read().watcher(node).cloned() else { continue };
            request.finished_key.store(0, Relaxed);
            if !request.is_loading() && request.try_add_handle() {
                return Some(request);
            }
        }
    }
}

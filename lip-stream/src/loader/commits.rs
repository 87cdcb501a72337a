//! Commits the items that have been read, and holds back a replacement until its needs have loaded.
//!
//! The needs of each replacement are loaded under a temporary root in the graph, its staging root.
//!
//! A commit has three phases: `choose`, `commit` and `report`. The second runs with the graph
//! unlocked, because it may run the engine's code.

use super::{
    context::UpdateContext,
    explain::describe_failed_replacement,
    fifo::ByPriority,
    finder::Finder,
    graph::{Needs, NodeId, Status},
    transfers::{BatchId, FinishedBatch, FinishedItem, Transfers, into_needs},
};
use crate::Priority;
use lip::{Error, Storage};
use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

/// A finished batch whose items have not all been committed yet.
struct PendingCommit {
    finished: FinishedBatch,
    /// For a batch of replacements, the staging root of each item that has been staged so far, in
    /// the order of the items. `None` for an item that needs no staging root.
    staging_roots: VecDeque<Option<NodeId>>,
    /// The items chosen for the next commit, each with its staging root.
    chosen: Vec<(FinishedItem, Option<NodeId>)>,
}

#[derive(Default)]
pub(super) struct Commits {
    queues: ByPriority<VecDeque<PendingCommit>>,
    /// The batches of replacements that wait for the staging root of their first item to settle.
    held_back: BTreeMap<BatchId, PendingCommit>,
    batch_by_staging_root: BTreeMap<NodeId, BatchId>,
    /// The held-back batches whose staging root has failed, but may be about to be retried.
    undecided: Vec<BatchId>,
}

/// What to do with the first item of a pending commit.
enum CommitDecision {
    Commit,
    Skip,
    Wait(NodeId),
}

impl Commits {
    pub(super) fn is_idle(&self) -> bool {
        self.queues.all(VecDeque::is_empty) && self.held_back.is_empty()
    }

    /// Takes the finished batches from the transfers, and resumes held-back batches that have lost
    /// a member.
    pub(super) fn collect(&mut self, transfers: &mut Transfers) {
        while let Some(finished) = transfers.pop_finished_batch() {
            let pending =
                PendingCommit { finished, staging_roots: VecDeque::new(), chosen: Vec::new() };
            self.queues[pending.finished.priority].push_back(pending);
        }
        while let Some(batch) = transfers.pop_shrunk() {
            self.resume(batch, transfers);
        }
    }

    pub(super) fn staging_root_settled(&mut self, staging_root: NodeId, transfers: &mut Transfers) {
        if let Some(&batch) = self.batch_by_staging_root.get(&staging_root) {
            self.resume(batch, transfers);
        }
    }

    /// Resumes the batches whose staging roots have failed. Returns whether there were any.
    pub(super) fn resume_undecided(&mut self, transfers: &mut Transfers) -> bool {
        let undecided = std::mem::take(&mut self.undecided);
        for &batch in &undecided {
            self.resume(batch, transfers);
        }
        !undecided.is_empty()
    }

    fn resume(&mut self, batch: BatchId, transfers: &mut Transfers) {
        if let Some(pending) = self.held_back.remove(&batch) {
            if let Some(Some(staging_root)) = pending.staging_roots.front() {
                self.batch_by_staging_root.remove(staging_root);
            }
            transfers.set_held_back(batch, false);
            self.queues[pending.finished.priority].push_back(pending);
        }
    }

    pub(super) fn has_work(&self, priority: Priority) -> bool {
        !self.queues[priority].is_empty()
    }

    /// Phase 1, with the graph locked: chooses the next items to commit from the first batch of
    /// this priority. Returns the steps taken.
    pub(super) fn choose(
        &mut self,
        cx: &mut UpdateContext<'_>,
        priority: Priority,
        finder: &mut Finder,
        is_retrying: bool,
    ) -> usize {
        let Some(pending) = self.queues[priority].front_mut() else { return 0 };
        if let Err(error) = &pending.finished.filled {
            let error = error.clone();
            return cx.repeat(|cx| pending.recover_next(cx, finder, &error)).unwrap_or(1);
        }
        if let Some(steps) = cx.repeat(|cx| pending.stage_next(cx)) {
            return steps;
        }
        let mut steps = 0;
        while steps < cx.limit && !pending.finished.items.is_empty() && !cx.graph.is_busy() {
            let decision = pending.decide_first(cx, finder, is_retrying);
            if let CommitDecision::Wait(staging_root) = decision {
                if pending.chosen.is_empty() {
                    self.hold_back(cx, priority, staging_root);
                }
                break;
            }
            let Some(item) = pending.finished.items.pop_front() else { break };
            let staging_root = pending.staging_roots.pop_front().flatten();
            steps += 2 + item.needs.as_ref().map_or(0, |needs| needs.len() / 2);
            if let CommitDecision::Commit = decision {
                pending.chosen.push((item, staging_root));
            } else if let Some(staging_root) = staging_root {
                cx.graph.remove_root(staging_root);
            }
        }
        steps.max(1)
    }

    fn hold_back(&mut self, cx: &mut UpdateContext<'_>, priority: Priority, staging_root: NodeId) {
        let Some(pending) = self.queues[priority].pop_front() else { return };
        let batch = pending.finished.batch;
        cx.transfers.set_held_back(batch, true);
        self.batch_by_staging_root.insert(staging_root, batch);
        if cx.graph.status(staging_root) == Status::Failed {
            self.undecided.push(batch);
        }
        self.held_back.insert(batch, pending);
    }

    /// Phase 2, with the graph unlocked: commits the chosen items.
    pub(super) fn commit(&mut self, priority: Priority, storage: &mut Storage) {
        let Some(PendingCommit { finished, chosen, .. }) = self.queues[priority].front_mut() else {
            return;
        };
        if let Ok(filled) = &finished.filled
            && !chosen.is_empty()
        {
            let indices = chosen.iter().map(|(item, _)| item.index);
            // This fails only if the engine has swapped the loader's storage for another.
            _ = filled.commit(storage, &finished.any_copy, indices);
        }
    }

    /// Phase 3, with the graph locked: marks the committed items as stored. Returns the steps
    /// taken, and the batch if it has no items left.
    pub(super) fn report(
        &mut self,
        cx: &mut UpdateContext<'_>,
        priority: Priority,
        finder: &mut Finder,
    ) -> (usize, Option<FinishedBatch>) {
        let Some(PendingCommit { finished, chosen, .. }) = self.queues[priority].front_mut() else {
            return (0, None);
        };
        let mut steps = 0;
        for (FinishedItem { node, index, needs }, staging_root) in chosen.drain(..) {
            let (unit, original) = finished.any_copy.unit.original(index);
            let content = unit.item(original).content_hash;
            cx.transfers.remove(node);
            finder.forget(node);
            steps += if finished.is_replacement {
                cx.graph.replace(
                    node,
                    content,
                    finished.any_copy.unit.item(index).size,
                    staging_root,
                )
            } else {
                cx.graph.mark_arrived(node, content, &needs.unwrap_or_default())
            };
        }
        let done = self.queues[priority].pop_front_if(|it| it.finished.items.is_empty());
        (steps, done.map(|pending| pending.finished))
    }
}

impl PendingCommit {
    fn is_member(&self, cx: &UpdateContext<'_>, node: NodeId) -> bool {
        cx.transfers.batch_of(node) == Some(self.finished.batch)
    }

    /// Passes the next item of a failed batch to the finder for recovery.
    fn recover_next(
        &mut self,
        cx: &mut UpdateContext<'_>,
        finder: &mut Finder,
        error: &Arc<Error>,
    ) -> Option<usize> {
        let FinishedItem { node, index, .. } = self.finished.items.pop_front()?;
        if self.is_member(cx, node) {
            cx.transfers.remove(node);
            finder.recover(cx, node, &self.finished.any_copy.at(index), error);
        }
        Some(2 + cx.mounts.steps_to_find())
    }

    /// The needs of the item at `position`. `None` if the item was not read because the storage had
    /// it, and the storage has released it since.
    fn needs(&mut self, cx: &UpdateContext<'_>, position: usize) -> Option<&Needs> {
        let item = &mut self.finished.items[position];
        if item.needs.is_none() {
            item.needs = cx
                .storage
                .needs(self.finished.any_copy.unit.item(item.index).id)
                .ok()
                .map(into_needs);
        }
        item.needs.as_ref()
    }

    /// In a batch of replacements, creates the staging root that loads the next item's needs.
    fn stage_next(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
        let position = self.staging_roots.len();
        let node = self.finished.items.get(position).filter(|_| self.finished.is_replacement)?.node;
        let is_member = self.is_member(cx, node);
        let priority = self.finished.priority;
        let Some(needs) = self.needs(cx, position).filter(|needs| is_member && !needs.is_empty())
        else {
            self.staging_roots.push_back(None);
            return Some(1);
        };
        let staging_root = cx.graph.add_group();
        cx.graph.set_root(staging_root, priority);
        let steps = cx.graph.set_needs(staging_root, needs);
        self.staging_roots.push_back(Some(staging_root));
        Some(1 + steps)
    }

    fn decide_first(
        &mut self,
        cx: &mut UpdateContext<'_>,
        finder: &mut Finder,
        is_retrying: bool,
    ) -> CommitDecision {
        let FinishedItem { node, index, .. } = self.finished.items[0];
        if !self.is_member(cx, node) {
            return CommitDecision::Skip;
        }
        let has_lost_old = self.finished.is_replacement && cx.graph.usable_version(node).is_none();
        let are_needs_unknown = if self.finished.is_replacement {
            self.finished.items[0].needs.is_none()
        } else {
            self.needs(cx, 0).is_none()
        };
        if has_lost_old || are_needs_unknown {
            cx.transfers.remove(node);
            finder.fetch(cx, node, Some(&self.finished.any_copy.at(index)));
            return CommitDecision::Skip;
        }
        let Some(staging_root) = self.staging_roots.front().copied().flatten() else {
            return CommitDecision::Commit;
        };
        match cx.graph.status(staging_root) {
            Status::Complete => CommitDecision::Commit,
            Status::Loading => CommitDecision::Wait(staging_root),
            // The old version has a failed dependency too, so keeping it gains nothing.
            Status::Failed if cx.graph.status(node) == Status::Failed => CommitDecision::Commit,
            Status::Failed => {
                let origin = cx.graph.failure_origin(staging_root).filter(|_| !is_retrying);
                let failure =
                    origin.and_then(|(origin, referrer)| Some((finder.failure(origin)?, referrer)));
                let Some((failure, referrer)) = failure else {
                    return CommitDecision::Wait(staging_root);
                };
                let error = describe_failed_replacement(
                    cx,
                    &failure.error,
                    referrer,
                    self.finished.any_copy.unit.item(index),
                );
                cx.transfers.remove(node);
                finder.give_up(cx, node, error);
                CommitDecision::Skip
            }
        }
    }
}

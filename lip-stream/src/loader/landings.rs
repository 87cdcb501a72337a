//! Commits what has been read, and holds a replacement back until all that it needs is there.

use super::{
    context::Context,
    explain::describe_refusal,
    fifo::ByPriority,
    finder::Finder,
    graph::{Needs, NodeId, Status},
    transfers::{BatchId, Delivery, Parcel, Transfers, share},
};
use crate::Priority;
use lip::{Error, Storage};
use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

struct Landing {
    delivery: Delivery,
    /// For the first parcels of a replacement, the root that loads what each needs, if it needs any.
    stages: VecDeque<Option<NodeId>>,
    /// The items that have been chosen for the next commit.
    chosen: Vec<(Parcel, Option<NodeId>)>,
}

#[derive(Default)]
pub(super) struct Landings {
    queues: ByPriority<VecDeque<Landing>>,
    /// The replacements that wait, each for the stage of its first parcel.
    held_back: BTreeMap<BatchId, Landing>,
    awaited_stages: BTreeMap<NodeId, BatchId>,
    /// Those of them whose stage has failed, but may be about to be tried again.
    undecided: Vec<BatchId>,
}

/// What a parcel is to do next.
enum Next {
    Commit,
    Skip,
    Wait(NodeId),
}

impl Landings {
    pub(super) fn is_idle(&self) -> bool {
        self.queues.all(VecDeque::is_empty) && self.held_back.is_empty()
    }

    /// Takes in what the transfers have for it.
    pub(super) fn collect(&mut self, transfers: &mut Transfers) {
        while let Some(delivery) = transfers.pop_delivery() {
            let landing = Landing { delivery, stages: VecDeque::new(), chosen: Vec::new() };
            self.queues[landing.delivery.priority].push_back(landing);
        }
        while let Some(batch) = transfers.pop_shrunk() {
            self.resume(batch, transfers);
        }
    }

    pub(super) fn stage_settled(&mut self, stage: NodeId, transfers: &mut Transfers) {
        if let Some(&batch) = self.awaited_stages.get(&stage) {
            self.resume(batch, transfers);
        }
    }

    /// Looks again at the replacements whose stages have failed. Says whether there were any.
    pub(super) fn resume_undecided(&mut self, transfers: &mut Transfers) -> bool {
        let undecided = std::mem::take(&mut self.undecided);
        for &batch in &undecided {
            self.resume(batch, transfers);
        }
        !undecided.is_empty()
    }

    fn resume(&mut self, batch: BatchId, transfers: &mut Transfers) {
        if let Some(landing) = self.held_back.remove(&batch) {
            if let Some(Some(stage)) = landing.stages.front() {
                self.awaited_stages.remove(stage);
            }
            transfers.set_held_back(batch, false);
            self.queues[landing.delivery.priority].push_back(landing);
        }
    }

    pub(super) fn has_work(&self, priority: Priority) -> bool {
        !self.queues[priority].is_empty()
    }

    /// The first of three moves, with the graph locked: chooses the next items of the first delivery
    /// of a priority. Returns the steps of that.
    pub(super) fn choose(
        &mut self,
        cx: &mut Context<'_>,
        priority: Priority,
        finder: &mut Finder,
        is_retrying: bool,
    ) -> usize {
        let Some(landing) = self.queues[priority].front_mut() else { return 0 };
        if let Err(error) = &landing.delivery.cargo {
            let error = error.clone();
            return cx.repeat(|cx| landing.recover_next(cx, finder, &error)).unwrap_or(1);
        }
        if let Some(steps) = cx.repeat(|cx| landing.stage_next(cx)) {
            return steps;
        }
        let mut steps = 0;
        while steps < cx.limit && !landing.delivery.parcels.is_empty() && !cx.graph.is_busy() {
            let next = landing.judge_first(cx, finder, is_retrying);
            if let Next::Wait(stage) = next {
                if landing.chosen.is_empty() {
                    self.hold_back(cx, priority, stage);
                }
                break;
            }
            let Some(parcel) = landing.delivery.parcels.pop_front() else { break };
            let stage = landing.stages.pop_front().flatten();
            steps += 2 + parcel.needs.as_ref().map_or(0, |needs| needs.len() / 2);
            if let Next::Commit = next {
                landing.chosen.push((parcel, stage));
            } else if let Some(stage) = stage {
                cx.graph.remove_root(stage);
            }
        }
        steps.max(1)
    }

    fn hold_back(&mut self, cx: &mut Context<'_>, priority: Priority, stage: NodeId) {
        let Some(landing) = self.queues[priority].pop_front() else { return };
        let batch = landing.delivery.batch;
        cx.transfers.set_held_back(batch, true);
        self.awaited_stages.insert(stage, batch);
        if cx.graph.status(stage) == Status::Failed {
            self.undecided.push(batch);
        }
        self.held_back.insert(batch, landing);
    }

    /// The second move, with the graph unlocked: commits the chosen items.
    pub(super) fn commit(&mut self, priority: Priority, storage: &mut Storage) {
        let Some(Landing { delivery, chosen, .. }) = self.queues[priority].front_mut() else {
            return;
        };
        if let Ok(cargo) = &delivery.cargo
            && !chosen.is_empty()
        {
            let indices = chosen.iter().map(|(parcel, _)| parcel.index);
            // It fails only if the engine has put another storage in the loader.
            _ = cargo.commit(storage, &delivery.first, indices);
        }
    }

    /// The third move: tells the graph of the committed items. Returns the steps of that, and the
    /// delivery if it is done with.
    pub(super) fn report(
        &mut self,
        cx: &mut Context<'_>,
        priority: Priority,
        finder: &mut Finder,
    ) -> (usize, Option<Delivery>) {
        let Some(Landing { delivery, chosen, .. }) = self.queues[priority].front_mut() else {
            return (0, None);
        };
        let mut steps = 0;
        for (Parcel { node, index, needs }, stage) in chosen.drain(..) {
            let (unit, original) = delivery.first.unit.original(index);
            let content = unit.item(original).content_hash;
            cx.transfers.remove(node);
            finder.forget(node);
            steps += if delivery.is_replacement {
                cx.graph.replace(node, content, delivery.first.unit.item(index).size, stage)
            } else {
                cx.graph.arrive(node, content, &needs.unwrap_or_default())
            };
        }
        let done = self.queues[priority].pop_front_if(|it| it.delivery.parcels.is_empty());
        (steps, done.map(|landing| landing.delivery))
    }
}

impl Landing {
    fn is_member(&self, cx: &Context<'_>, node: NodeId) -> bool {
        cx.transfers.batch_of(node) == Some(self.delivery.batch)
    }

    /// Hands the next item of a failed delivery to the finder, and returns the steps of that.
    fn recover_next(
        &mut self,
        cx: &mut Context<'_>,
        finder: &mut Finder,
        error: &Arc<Error>,
    ) -> Option<usize> {
        let Parcel { node, index, .. } = self.delivery.parcels.pop_front()?;
        if self.is_member(cx, node) {
            cx.transfers.remove(node);
            finder.recover(cx, node, &self.delivery.first.at(index), error);
        }
        Some(2 + cx.mounts.steps_to_find())
    }

    /// What the parcel at `position` refers to. There is no telling if the storage had the item, and
    /// has released it since.
    fn needs(&mut self, cx: &Context<'_>, position: usize) -> Option<&Needs> {
        let parcel = &mut self.delivery.parcels[position];
        if parcel.needs.is_none() {
            parcel.needs =
                cx.storage.needs(self.delivery.first.unit.item(parcel.index).id).ok().map(share);
        }
        parcel.needs.as_ref()
    }

    /// Starts to load what the next parcel of a replacement needs, and returns the steps of that.
    fn stage_next(&mut self, cx: &mut Context<'_>) -> Option<usize> {
        let position = self.stages.len();
        let node =
            self.delivery.parcels.get(position).filter(|_| self.delivery.is_replacement)?.node;
        let is_member = self.is_member(cx, node);
        let priority = self.delivery.priority;
        let Some(needs) = self.needs(cx, position).filter(|needs| is_member && !needs.is_empty())
        else {
            self.stages.push_back(None);
            return Some(1);
        };
        let stage = cx.graph.add_group();
        cx.graph.set_root(stage, priority);
        let steps = cx.graph.set_needs(stage, needs);
        self.stages.push_back(Some(stage));
        Some(1 + steps)
    }

    fn judge_first(
        &mut self,
        cx: &mut Context<'_>,
        finder: &mut Finder,
        is_retrying: bool,
    ) -> Next {
        let Parcel { node, index, .. } = self.delivery.parcels[0];
        if !self.is_member(cx, node) {
            return Next::Skip;
        }
        let has_lost_old = self.delivery.is_replacement && cx.graph.serving(node).is_none();
        let are_needs_unknown = if self.delivery.is_replacement {
            self.delivery.parcels[0].needs.is_none()
        } else {
            self.needs(cx, 0).is_none()
        };
        if has_lost_old || are_needs_unknown {
            cx.transfers.remove(node);
            finder.fetch(cx, node, Some(&self.delivery.first.at(index)));
            return Next::Skip;
        }
        let Some(stage) = self.stages.front().copied().flatten() else { return Next::Commit };
        match cx.graph.status(stage) {
            Status::Complete => Next::Commit,
            Status::Loading => Next::Wait(stage),
            // The old version is of no use either.
            Status::Failed if cx.graph.status(node) == Status::Failed => Next::Commit,
            Status::Failed => {
                let culprit = cx.graph.culprit(stage).filter(|_| !is_retrying);
                let failure = culprit
                    .and_then(|(culprit, referrer)| Some((finder.failure(culprit)?, referrer)));
                let Some((failure, referrer)) = failure else { return Next::Wait(stage) };
                let error = describe_refusal(
                    cx,
                    &failure.error,
                    referrer,
                    self.delivery.first.unit.item(index),
                );
                cx.transfers.remove(node);
                finder.give_up(cx, node, error);
                Next::Skip
            }
        }
    }
}

//! Passes batches on for committing when their reads have ended or failed.

use super::{
    FilledSpace, ReadEvent, Transfers,
    batch::{BatchId, BatchStage},
    read::ReadOutput,
};
use crate::{
    Priority,
    loader::graph::{Needs, NodeId},
    mount::ItemCopy,
};
use lip::{Error, Storage};
use std::{collections::VecDeque, io, sync::Arc};

/// The outcome of a batch. Its nodes stay members until they are [removed](Transfers::remove). The
/// consumer must skip any node that has left the batch in the meantime.
pub(in crate::loader) struct FinishedBatch {
    pub(in crate::loader) batch: BatchId,
    pub(in crate::loader) priority: Priority,
    /// Any one of the part's items, which gives access to the unit and the part.
    pub(in crate::loader) any_copy: ItemCopy,
    pub(in crate::loader) is_replacement: bool,
    /// The items, in the order of the head.
    pub(in crate::loader) items: VecDeque<FinishedItem>,
    pub(in crate::loader) filled: Result<FilledSpace, Arc<Error>>,
}

/// One item of a finished batch.
pub(in crate::loader) struct FinishedItem {
    pub(in crate::loader) node: NodeId,
    pub(in crate::loader) index: u32,
    /// `None` if the item was not read, because the storage had it.
    pub(in crate::loader) needs: Option<Needs>,
}

impl Transfers {
    /// Handles an event from a worker. If more of a large item has arrived, returns its node and
    /// the number of new bytes.
    pub(in crate::loader) fn receive(
        &mut self,
        id: BatchId,
        event: ReadEvent,
        storage: &mut Storage,
    ) -> Option<(NodeId, usize)> {
        let batch =
            self.batches.get(id).filter(|batch| matches!(batch.stage, BatchStage::Reading(_)));
        match (event, batch) {
            (ReadEvent::Filled(bytes), batch) => return Some((*batch?.nodes.first()?, bytes)),
            (ReadEvent::Failed(error), Some(_)) => self.fail_batch(id, error),
            (ReadEvent::Failed(_), None) => {}
            (ReadEvent::Stalled, batch) => {
                if batch.is_some() {
                    let why = "a read into the storage has stalled";
                    self.fail_batch(id, io::Error::new(io::ErrorKind::TimedOut, why).into());
                }
                // The stalled read may never give its room back, so no batch should wait for that
                // room.
                self.take_reserved(id);
            }
            (ReadEvent::Ended(output), Some(_)) => _ = self.finish_reading(id, *output, storage),
            (ReadEvent::Ended(output), None) => {
                output.space.cancel(storage);
                self.take_reserved(id);
            }
        }
        None
    }

    fn finish_reading(
        &mut self,
        id: BatchId,
        output: ReadOutput,
        storage: &mut Storage,
    ) -> Option<()> {
        let mut reserved = self.take_reserved(id)?;
        let filled = match output.space.into_filled(storage) {
            Ok(filled) => filled,
            Err(error) => {
                self.fail_batch(id, error);
                return None;
            }
        };
        let batch = self.batches.get_mut(id)?;
        if let Some(block) = output.block {
            let items_left = batch.any_copy.part().item_indices().len() - reserved.indices.len();
            self.cache.add(batch.part, block, items_left);
        }
        let members =
            std::mem::take(&mut batch.nodes).into_iter().zip(std::mem::take(&mut reserved.indices));
        let items = members.zip(output.needs).map(|((node, index), needs)| FinishedItem {
            node,
            index,
            needs,
        });
        // Its reads are over, and need no cancelling.
        batch.stage = BatchStage::Reading(Vec::new());
        self.queue_finished(id, items.collect(), Ok(filled));
        self.add_reserved(id, reserved);
        Some(())
    }

    pub(super) fn fail_batch(&mut self, id: BatchId, error: Error) {
        let indices = self.batches.sort_members(id);
        let nodes = self.batches.get_mut(id).map(|batch| std::mem::take(&mut batch.nodes));
        let members = nodes.into_iter().flatten().zip(indices);
        let items = members.map(|(node, index)| FinishedItem { node, index, needs: None });
        self.queue_finished(id, items.collect(), Err(Arc::new(error)));
    }

    /// Fails a waiting batch with the error of its last try.
    pub(super) fn fail_waiting_batch(&mut self, id: BatchId) {
        let Some(batch) = self.batches.get_mut(id) else { return };
        if let BatchStage::Waiting(_, error) = &mut batch.stage {
            match error.take() {
                Some(error) => self.fail_batch(id, error),
                None => self.set_stage(id, BatchStage::Queued),
            }
        }
    }

    fn queue_finished(
        &mut self,
        id: BatchId,
        items: VecDeque<FinishedItem>,
        filled: Result<FilledSpace, Arc<Error>>,
    ) {
        self.set_stage(id, BatchStage::Finished);
        let Some(batch) = self.batches.get(id) else { return };
        self.finished_batches.push_back(FinishedBatch {
            batch: id,
            priority: batch.priority,
            any_copy: batch.any_copy.clone(),
            is_replacement: batch.is_replacement,
            items,
            filled,
        });
    }

    pub(in crate::loader) fn pop_finished_batch(&mut self) -> Option<FinishedBatch> {
        self.finished_batches.pop_front()
    }

    /// The next finished batch that has lost a member.
    pub(in crate::loader) fn pop_shrunk(&mut self) -> Option<BatchId> {
        self.shrunk.pop()
    }

    /// Records whether a finished batch is waiting for other loads. If so, those loads must not
    /// wait for its room, or they would deadlock.
    pub(in crate::loader) fn set_held_back(&mut self, id: BatchId, is_held_back: bool) {
        self.change_reserved(id, |reserved| reserved.is_active = !is_held_back);
    }

    /// Frees the room of a finished batch's uncommitted items.
    pub(in crate::loader) fn release_uncommitted(
        &mut self,
        finished: FinishedBatch,
        storage: &mut Storage,
    ) {
        if let Ok(filled) = finished.filled {
            filled.finish(storage);
            self.take_reserved(finished.batch);
        }
    }
}

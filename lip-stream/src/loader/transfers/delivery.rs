//! Hands batches on when their reads are over, or when they have failed.

use super::{
    Cargo, ReadNews, Transfers,
    batch::{BatchId, Stage},
    read::Ended,
};
use crate::{
    Priority,
    loader::graph::{Needs, NodeId},
    mount::Location,
};
use lip::{Error, Storage};
use std::{collections::VecDeque, io, sync::Arc};

/// The outcome of a batch. Its nodes stay members until they are [removed](Transfers::remove), and
/// one that has left meanwhile must be passed over.
pub(in crate::loader) struct Delivery {
    pub(in crate::loader) batch: BatchId,
    pub(in crate::loader) priority: Priority,
    /// One of the part's items.
    pub(in crate::loader) first: Location,
    pub(in crate::loader) is_replacement: bool,
    /// In the order of the head.
    pub(in crate::loader) parcels: VecDeque<Parcel>,
    pub(in crate::loader) cargo: Result<Cargo, Arc<Error>>,
}

/// One item of a delivery.
pub(in crate::loader) struct Parcel {
    pub(in crate::loader) node: NodeId,
    pub(in crate::loader) index: u32,
    /// `None` if the item was not read, because the storage had it.
    pub(in crate::loader) needs: Option<Needs>,
}

impl Transfers {
    /// Takes in what a worker says. Returns the node and the bytes, if more of an item is in place.
    pub(in crate::loader) fn receive(
        &mut self,
        id: BatchId,
        news: ReadNews,
        storage: &mut Storage,
    ) -> Option<(NodeId, usize)> {
        let batch = self.batches.get(id).filter(|batch| matches!(batch.stage, Stage::Reading(_)));
        match (news, batch) {
            (ReadNews::Filled(bytes), batch) => return Some((*batch?.nodes.first()?, bytes)),
            (ReadNews::Failed(error), Some(_)) => self.deliver_error(id, error),
            (ReadNews::Failed(_), None) => {}
            (ReadNews::Stalled, batch) => {
                if batch.is_some() {
                    let why = "a read into the storage has stalled";
                    self.deliver_error(id, io::Error::new(io::ErrorKind::TimedOut, why).into());
                }
                // Nothing is to wait for that room.
                self.take_lent(id);
            }
            (ReadNews::Ended(ended), Some(_)) => _ = self.deliver(id, *ended, storage),
            (ReadNews::Ended(ended), None) => {
                ended.space.cancel(storage);
                self.take_lent(id);
            }
        }
        None
    }

    fn deliver(&mut self, id: BatchId, ended: Ended, storage: &mut Storage) -> Option<()> {
        let mut lent = self.take_lent(id)?;
        let cargo = match ended.space.into_cargo(storage) {
            Ok(cargo) => cargo,
            Err(error) => {
                self.deliver_error(id, error);
                return None;
            }
        };
        let batch = self.batches.get_mut(id)?;
        if let Some(block) = ended.block {
            let items_left = batch.first.part().item_indices().len() - lent.indices.len();
            self.cache.add(batch.part, block, items_left);
        }
        let members =
            std::mem::take(&mut batch.nodes).into_iter().zip(std::mem::take(&mut lent.indices));
        let parcels =
            members.zip(ended.needs).map(|((node, index), needs)| Parcel { node, index, needs });
        // Its reads are over, and need no cancelling.
        batch.stage = Stage::Reading(Vec::new());
        self.hand_on(id, parcels.collect(), Ok(cargo));
        self.lend(id, lent);
        Some(())
    }

    pub(super) fn deliver_error(&mut self, id: BatchId, error: Error) {
        let indices = self.batches.seal(id);
        let nodes = self.batches.get_mut(id).map(|batch| std::mem::take(&mut batch.nodes));
        let members = nodes.into_iter().flatten().zip(indices);
        let parcels = members.map(|(node, index)| Parcel { node, index, needs: None });
        self.hand_on(id, parcels.collect(), Err(Arc::new(error)));
    }

    /// Fails a waiting batch with the error of its last try.
    pub(super) fn deliver_refusal(&mut self, id: BatchId) {
        let Some(batch) = self.batches.get_mut(id) else { return };
        if let Stage::Waiting(_, error) = &mut batch.stage {
            match error.take() {
                Some(error) => self.deliver_error(id, error),
                None => self.set_stage(id, Stage::Queued),
            }
        }
    }

    fn hand_on(
        &mut self,
        id: BatchId,
        parcels: VecDeque<Parcel>,
        cargo: Result<Cargo, Arc<Error>>,
    ) {
        self.set_stage(id, Stage::Delivered);
        let Some(batch) = self.batches.get(id) else { return };
        self.deliveries.push_back(Delivery {
            batch: id,
            priority: batch.priority,
            first: batch.first.clone(),
            is_replacement: batch.is_replacement,
            parcels,
            cargo,
        });
    }

    pub(in crate::loader) fn pop_delivery(&mut self) -> Option<Delivery> {
        self.deliveries.pop_front()
    }

    /// The next delivered batch that has lost a member.
    pub(in crate::loader) fn pop_shrunk(&mut self) -> Option<BatchId> {
        self.shrunk.pop()
    }

    /// Notes whether a delivery waits for other loads, so that none of those waits for its room.
    pub(in crate::loader) fn set_held_back(&mut self, id: BatchId, is_held_back: bool) {
        self.change_lent(id, |lent| lent.is_active = !is_held_back);
    }

    /// Gives back the room of the items of a delivery that have not been committed.
    pub(in crate::loader) fn finish(&mut self, delivery: Delivery, storage: &mut Storage) {
        if let Ok(cargo) = delivery.cargo {
            cargo.finish(storage);
            self.take_lent(delivery.batch);
        }
    }
}

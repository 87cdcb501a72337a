//! Transfers items from the mounts into the storage: queues them in batches, reserves room, and
//! reads them.
//!
//! This module does not use the graph. Here a node is only a key with a demand.

mod batch;
mod cache;
mod finished;
mod read;
mod room;
mod sink;
mod start;

pub(super) use batch::BatchId;
pub(super) use finished::{FinishedBatch, FinishedItem};
pub(super) use read::ReadEvent;
pub(super) use room::PoolForecast;
pub(super) use sink::{FilledSpace, Sink, into_needs};
pub(super) use start::RoomAction;

use super::{
    WorkerMessage,
    fifo::ByPriority,
    graph::{Demand, NodeId},
};
use crate::{
    Priority, Scheduler,
    mount::{ItemCopy, Mounts},
    scheduler::{Driver, Source},
};
use batch::{Batch, BatchMember, BatchStage, Batches, PartKey};
use cache::BlockCache;
use lip::MemoryClass;
use read::Submission;
use room::WaitQueue;
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::mpsc::Sender,
    time::Duration,
};

/// Invariant: every batch has at least one member, and is in exactly the index that matches its
/// stage.
pub(super) struct Transfers {
    scheduler: Scheduler,
    sink: Sink,
    loader: Sender<WorkerMessage>,
    batches: Batches,
    /// The batches that can still be joined, keyed by their part and by whether they are
    /// replacements.
    open: BTreeMap<(PartKey, bool), BatchId>,
    queued: ByPriority<BTreeSet<(PartKey, BatchId)>>,
    waiting_for_cache: BTreeSet<(PartKey, BatchId)>,
    /// The batches that wait for room, indexed by memory class.
    wait_queues: [WaitQueue; 3],
    /// The batches for which items are being moved, each with the update in which it began to wait.
    moving: BTreeMap<(Reverse<Priority>, BatchId), u64>,
    /// The batches that are being read although they are only listed, by pool.
    listed_reads: BTreeSet<(MemoryClass, BatchId)>,
    /// The batch whose blocks are being submitted to the scheduler.
    submitting: Option<(BatchId, Submission)>,
    has_queued_reads: bool,
    /// The room that has been handed to workers, until it is committed or given back.
    reserved: BTreeMap<BatchId, ReservedRoom>,
    /// The parts that are being read into the cache, and for which batch.
    caching: BTreeMap<PartKey, BatchId>,
    cache: BlockCache,
    finished_batches: VecDeque<FinishedBatch>,
    /// Finished batches that have lost a member.
    shrunk: Vec<BatchId>,
    /// The device offset of the unit of the item that was added last.
    last_position: u64,
    clock: UpdateClock,
}

/// On a real clock, updates that come faster than this count as one. So a blocking call, or a game
/// without a frame limit, waits as long for room as a game at 100 frames a second.
const SHORTEST_TICK: Duration = Duration::from_millis(10);

/// Counts updates.
#[derive(Default)]
struct UpdateClock {
    now: u64,
    /// The scheduler's time when `now` last rose.
    ticked_at: Duration,
    last_move: u64,
    /// Whether this update has found that a reader keeps items from moving.
    is_move_blocked: bool,
    /// Whether this update has evicted spare items because moves are blocked.
    has_evicted_for_mover: bool,
}

/// The room of a batch that has been reserved, and is not yet committed or freed.
struct ReservedRoom {
    pool: MemoryClass,
    bytes: usize,
    /// Whether as many bytes will be free again soon after the transfer has ended.
    is_returning: bool,
    /// Whether the batch counts among its pool's reads in flight.
    is_active: bool,
    /// The indices of the batch's items.
    indices: Vec<u32>,
}

impl Transfers {
    pub(super) fn new(scheduler: Scheduler, sink: Sink, loader: Sender<WorkerMessage>) -> Self {
        Self {
            scheduler,
            sink,
            loader,
            batches: Batches::default(),
            open: BTreeMap::new(),
            queued: ByPriority::default(),
            waiting_for_cache: BTreeSet::new(),
            wait_queues: Default::default(),
            moving: BTreeMap::new(),
            listed_reads: BTreeSet::new(),
            submitting: None,
            has_queued_reads: false,
            reserved: BTreeMap::new(),
            caching: BTreeMap::new(),
            cache: BlockCache::default(),
            finished_batches: VecDeque::new(),
            shrunk: Vec::new(),
            last_position: 0,
            clock: UpdateClock::default(),
        }
    }

    pub(super) fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    pub(super) fn sink(&self) -> Sink {
        self.sink
    }

    pub(super) fn begin_update(&mut self) {
        self.scheduler.watch_engine();
        let time = self.scheduler.now();
        let is_real = self.scheduler.options().driver != Driver::VirtualClock;
        if !is_real || time.saturating_sub(self.clock.ticked_at) >= SHORTEST_TICK {
            self.clock.now += 1;
            self.clock.ticked_at = time;
        }
        self.clock.is_move_blocked = false;
        self.clock.has_evicted_for_mover = false;
    }

    /// Wakes the scheduler if reads have been queued since the last call.
    pub(super) fn start_reads(&mut self) {
        if std::mem::take(&mut self.has_queued_reads) {
            self.scheduler.wake();
        }
    }

    /// How many batches have room that is not committed yet.
    pub(super) fn in_flight(&self) -> usize {
        self.reserved.len()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.batches.len() + self.reserved.len() + self.finished_batches.len() == 0
    }

    pub(super) fn is_replacing(&self) -> bool {
        self.batches.replacements() > 0
    }

    pub(super) fn is_waiting_for_room(&self) -> bool {
        !self.wait_queues.iter().all(WaitQueue::is_empty)
    }

    /// The batch that a node is a member of.
    pub(super) fn batch_of(&self, node: NodeId) -> Option<BatchId> {
        self.batches.member(node).map(|member| member.batch)
    }

    /// The copy that is being fetched for a node, and whether its room has been reserved.
    pub(super) fn copy_of(&self, node: NodeId) -> Option<(ItemCopy, bool)> {
        let member = self.batches.member(node)?;
        let copy = self.batches.get(member.batch)?.any_copy.at(member.index);
        Some((copy, self.reserved.contains_key(&member.batch)))
    }

    /// Chooses the copy to read. First choice is `preferred`, then a copy whose part is queued
    /// already, and then the copy nearest to the last one added.
    pub(super) fn choose(
        &self,
        mut copies: Vec<ItemCopy>,
        preferred: Option<&ItemCopy>,
    ) -> Option<ItemCopy> {
        if copies.len() <= 1 {
            return copies.pop();
        }
        copies.into_iter().min_by_key(|copy| {
            let unit = (copy.mount, copy.unit_number);
            let is_preferred = preferred.is_some_and(|it| (it.mount, it.unit_number) == unit);
            let is_queued = self.open.contains_key(&(PartKey::of(copy), false));
            let distances = copy.unit.entry.copies.iter().map(|it| it.abs_diff(self.last_position));
            (!is_preferred, !is_queued, distances.min())
        })
    }

    /// Queues a copy for a node that is in no batch. The copy's mount must still be mounted.
    pub(super) fn add(&mut self, node: NodeId, order: FetchOrder, mounts: &Mounts) -> BatchId {
        let FetchOrder { copy, pool, demand, is_replacement } = order;
        let index = copy.index;
        let key = (PartKey::of(&copy), is_replacement);
        self.last_position = copy.unit.entry.copies[0];
        let batch = if let Some(&id) = self.open.get(&key)
            && let Some(batch) = self.batches.get_mut(id)
        {
            // The unit's schema may have been read since the batch was opened.
            batch.any_copy = copy;
            id
        } else {
            let bytes = mounts.bytes_of(&copy).expect("the copy has just been found");
            let source = bytes.source.clone();
            self.add_batch(copy, source, pool, is_replacement, demand.priority)
        };
        self.batches.join(node, BatchMember { batch, index, demand });
        self.reindex(batch);
        batch
    }

    /// Adds an empty batch. The caller must give it a member.
    fn add_batch(
        &mut self,
        any_copy: ItemCopy,
        source: Source,
        pool: MemoryClass,
        is_replacement: bool,
        priority: Priority,
    ) -> BatchId {
        let mut batch = Batch::new(any_copy, source, pool, is_replacement);
        batch.priority = priority;
        let part = batch.part;
        let id = self.batches.add(batch, |id| self.reserved.contains_key(&id));
        self.open.insert((part, is_replacement), id);
        self.queued[priority].insert((part, id));
        id
    }

    pub(super) fn set_demand(&mut self, node: NodeId, demand: Demand) {
        if let Some(batch) = self.batches.set_demand(node, demand) {
            self.reindex(batch);
        }
    }

    /// Takes a node out of its batch, if it has one, because it is no longer to be fetched that way.
    pub(super) fn cancel(&mut self, node: NodeId) {
        let Some(batch) = self.batch_of(node) else { return };
        match self.batches.get(batch).map(|it| (&it.stage, it.pool)) {
            Some((BatchStage::Finished, _)) => self.shrunk.push(batch),
            Some((&BatchStage::Waiting(key, _), pool)) => {
                self.wait_queues[pool as usize].retry_soon(key)
            }
            _ => {}
        }
        self.remove(node);
    }

    /// Takes a node out of its batch. The batch ends with its last member.
    pub(super) fn remove(&mut self, node: NodeId) {
        if let Some(member) = self.batches.leave(node) {
            self.reindex(member.batch);
        }
    }

    /// Updates the indices after a batch's members have changed, and removes the batch if it is
    /// empty.
    fn reindex(&mut self, id: BatchId) {
        let Some(batch) = self.batches.get_mut(id) else { return };
        let Some(priority) = batch.highest_priority() else {
            self.set_stage(id, BatchStage::Finished);
            self.batches.remove(id);
            return;
        };
        let before = std::mem::replace(&mut batch.priority, priority);
        let is_needed = batch.is_needed();
        match &mut batch.stage {
            BatchStage::Waiting(key, _) => {
                *key = self.wait_queues[batch.pool as usize].change(*key, priority, is_needed);
            }
            BatchStage::Reading(reads) => {
                if is_needed {
                    self.listed_reads.remove(&(batch.pool, id));
                } else {
                    self.listed_reads.insert((batch.pool, id));
                }
                if priority != before {
                    for &read in reads.iter() {
                        _ = self.scheduler.set_priority(read, priority);
                    }
                    let part = batch.part;
                    self.requeue_cache_waiters(part);
                }
            }
            _ if priority == before => {}
            BatchStage::Queued | BatchStage::WaitingForCache => {
                self.queued[before].remove(&(batch.part, id));
                self.waiting_for_cache.remove(&(batch.part, id));
                self.queued[priority].insert((batch.part, id));
                batch.stage = BatchStage::Queued;
            }
            BatchStage::Moving(_) => {
                if let Some(since) = self.moving.remove(&(Reverse(before), id)) {
                    self.moving.insert((Reverse(priority), id), since);
                }
            }
            BatchStage::Finished => {}
        }
    }

    /// Changes a batch's stage, and moves the batch to the matching index. For `Waiting`, the
    /// caller must have added it to the wait queue already.
    fn set_stage(&mut self, id: BatchId, stage: BatchStage) {
        let Some(batch) = self.batches.get_mut(id) else { return };
        let (part, priority, pool) = (batch.part, batch.priority, batch.pool);
        let old = std::mem::replace(&mut batch.stage, stage);
        let open_key = (part, batch.is_replacement);
        match &old {
            BatchStage::Queued => _ = self.queued[priority].remove(&(part, id)),
            BatchStage::WaitingForCache => _ = self.waiting_for_cache.remove(&(part, id)),
            BatchStage::Waiting(key, _) => _ = self.wait_queues[pool as usize].remove(*key),
            BatchStage::Moving(_) => _ = self.moving.remove(&(Reverse(priority), id)),
            BatchStage::Reading(_) => _ = self.listed_reads.remove(&(pool, id)),
            BatchStage::Finished => {}
        }
        match batch.stage {
            BatchStage::Queued => _ = self.queued[priority].insert((part, id)),
            BatchStage::WaitingForCache => _ = self.waiting_for_cache.insert((part, id)),
            BatchStage::Waiting(..) => {}
            BatchStage::Moving(_) | BatchStage::Reading(_) | BatchStage::Finished => {
                if self.open.get(&open_key) == Some(&id) {
                    self.open.remove(&open_key);
                }
            }
        }
        if let BatchStage::Moving(_) = batch.stage {
            self.moving.insert((Reverse(priority), id), self.clock.now);
        }
        if let BatchStage::Reading(reads) = old {
            for read in reads {
                _ = self.scheduler.cancel(read);
            }
            self.submitting.take_if(|(batch, _)| *batch == id);
            self.change_reserved(id, |reserved| reserved.is_returning = true);
            if self.caching.get(&part) == Some(&id) {
                self.caching.remove(&part);
                self.requeue_cache_waiters(part);
            }
        }
    }

    /// Requeues the batches that were waiting for a part's block to reach the cache.
    fn requeue_cache_waiters(&mut self, part: PartKey) {
        let of_part = (part, BatchId::MIN)..=(part, BatchId::MAX);
        while let Some(&(_, batch)) = self.waiting_for_cache.range(of_part.clone()).next() {
            self.set_stage(batch, BatchStage::Queued);
        }
    }

    /// Changes the record of a batch's reserved room, and updates its pool's totals.
    fn change_reserved(&mut self, id: BatchId, change: impl FnOnce(&mut ReservedRoom)) {
        if let Some(mut reserved) = self.take_reserved(id) {
            change(&mut reserved);
            self.add_reserved(id, reserved);
        }
    }

    fn add_reserved(&mut self, id: BatchId, reserved: ReservedRoom) {
        let queue = &mut self.wait_queues[reserved.pool as usize];
        if reserved.is_returning {
            queue.returning += reserved.bytes;
        }
        if reserved.is_active {
            queue.reads += 1;
        }
        if reserved.is_active && reserved.is_returning {
            queue.returning_reads += 1;
        }
        self.reserved.insert(id, reserved);
    }

    fn take_reserved(&mut self, id: BatchId) -> Option<ReservedRoom> {
        let reserved = self.reserved.remove(&id)?;
        let queue = &mut self.wait_queues[reserved.pool as usize];
        if reserved.is_returning {
            queue.returning -= reserved.bytes;
        }
        if reserved.is_active {
            queue.reads -= 1;
        }
        if reserved.is_active && reserved.is_returning {
            queue.returning_reads -= 1;
        }
        Some(reserved)
    }
}

/// What is to be fetched for a node.
pub(super) struct FetchOrder {
    pub(super) copy: ItemCopy,
    pub(super) pool: MemoryClass,
    pub(super) demand: Demand,
    /// Whether an older version stays in use during the fetch.
    pub(super) is_replacement: bool,
}

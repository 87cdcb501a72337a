//! Starts batches: reserves their room in the storage, and submits their blocks to the scheduler.

use super::{
    PoolForecast, ReservedRoom, Transfers, UpdateClock,
    batch::{BatchId, BatchMember, BatchStage},
    cache::BlockCache,
    read::{ReadPlan, Submission},
    room::WaitDecision,
    sink::{BatchSpace, ReserveOutcome},
};
use crate::{
    Priority,
    limits::ROOM_PATIENCE,
    loader::{
        budget::BudgetMeter,
        graph::{NodeId, SpareKind},
    },
};
use lip::{Error, ErrorKind, MemoryClass, Storage, limits::MIN_ITEM_ALIGN, storage::Progress};

/// The steps charged for reserving a part, not counting its items, and for submitting one block.
const PART_STEPS: usize = 6;
const BLOCK_STEPS: usize = 6;

/// The steps charged for one slice of the storage's search for items to move.
const SEARCH_STEPS: usize = 512;

/// Reserving more items than this counts as a long piece of work, because it cannot be split.
const LARGE_BATCH: usize = 512;

/// The bytes that one piece of work moves, and the bytes moved that cost one step.
const MOVED_AT_ONCE: usize = 64 << 10;
const MOVED_PER_STEP: usize = 4 << 10;

const CLASSES: [MemoryClass; 3] = [MemoryClass::Main, MemoryClass::Auxiliary, MemoryClass::Gpu];

/// The result of serving a batch that waits for room.
pub(in crate::loader) enum RoomAction {
    /// The work is done, and took this many steps.
    Steps(usize),
    /// The caller should evict `bytes` of spare items from `pool`, of the kinds up to and including
    /// `up_to`.
    Evict { pool: MemoryClass, bytes: usize, up_to: SpareKind },
    /// The reads of these nodes were cancelled to free their room, because they were only listed.
    Cancelled(Vec<NodeId>),
}

impl Transfers {
    /// Submits the next block of the batch that has just reserved its room.
    pub(in crate::loader) fn submit_next(&mut self) -> Option<usize> {
        let (id, submission) = self.submitting.take()?;
        let batch = self.batches.get_mut(id)?;
        if let BatchStage::Reading(reads) = &mut batch.stage {
            let rest = submission.submit_next(&self.scheduler, batch.priority, reads);
            self.submitting = rest.map(|rest| (id, rest));
            self.has_queued_reads = true;
        }
        Some(BLOCK_STEPS)
    }

    /// Tries to reserve room for the first queued batch of this priority. It skips the `growing`
    /// batch, to which a load list is still adding items.
    pub(in crate::loader) fn start_next_batch(
        &mut self,
        priority: Priority,
        growing: Option<BatchId>,
        storage: &mut Storage,
        meter: &BudgetMeter,
    ) -> Option<usize> {
        if self.submitting.is_some() {
            return self.submit_next();
        }
        let &(part, id) = self.queued[priority].iter().find(|it| Some(it.1) != growing)?;
        let reader = self.caching.get(&part).and_then(|&other| self.batches.get(other));
        if reader.is_some_and(|reader| reader.priority >= priority) {
            self.set_stage(id, BatchStage::WaitingForCache);
            return Some(1);
        }
        if self.is_mover_overdue() {
            return None;
        }
        let batch = self.batches.get(id)?;
        let now = self.clock.now;
        if batch.nodes.len() > LARGE_BATCH && !meter.has_time_for_long_piece() {
            return None;
        }
        let queue = &mut self.wait_queues[batch.pool as usize];
        let room = storage.room(batch.pool);
        if queue.overdue_batch(&room, now).is_none() {
            return Some(self.ask_for_room(id, storage));
        }
        let key = queue.add((id, priority, batch.is_needed()), None, 0, &room, now);
        queue.retry_soon(key);
        self.set_stage(id, BatchStage::Waiting(key, None));
        Some(1)
    }

    /// Whether a batch has been waiting too long for items to be moved. No other batch may then
    /// start, because it would take the holes that the moves open.
    fn is_mover_overdue(&self) -> bool {
        let since = self.moving.first_key_value().map(|(_, &since)| since);
        since.is_some_and(|since| self.clock.now - since > ROOM_PATIENCE as u64)
    }

    fn ask_for_room(&mut self, id: BatchId, storage: &mut Storage) -> usize {
        let indices = self.batches.sort_members(id);
        let Some(batch) = self.batches.get(id) else { return 1 };
        let steps =
            PART_STEPS + indices.len() / 2 + batch.any_copy.part().item_indices().len() / 16;
        let outcome = self.sink.reserve(storage, &batch.any_copy, &indices);
        self.handle_reserve_outcome(id, indices, outcome, storage);
        steps
    }

    fn handle_reserve_outcome(
        &mut self,
        id: BatchId,
        indices: Vec<u32>,
        outcome: Result<ReserveOutcome, Error>,
        storage: &Storage,
    ) {
        let Some(batch) = self.batches.get_mut(id) else { return };
        let queue = &mut self.wait_queues[batch.pool as usize];
        let now = self.clock.now;
        let mut waited = batch.last_wait.take();
        if let BatchStage::Waiting(key, _) = batch.stage {
            waited = Some((key, queue.remove(key)));
            // The batch has left the wait queue, so give it the one stage that has no index.
            batch.stage = BatchStage::Finished;
        }
        match outcome {
            Err(error) if let ErrorKind::StorageFull(shortage) = *error.kind() => {
                let who = (id, batch.priority, batch.is_needed());
                let key = queue.add(who, waited, shortage.needed, &storage.room(batch.pool), now);
                self.set_stage(id, BatchStage::Waiting(key, Some(error)));
            }
            Err(error) => self.fail_batch(id, error),
            Ok(ReserveOutcome::Granted(space)) => {
                if let Some((key, _)) = waited {
                    queue.note_served(key, now);
                }
                self.begin_reading(id, indices, space);
            }
            Ok(ReserveOutcome::NeedsMoves(reserving)) => {
                batch.last_wait = waited;
                self.set_stage(id, BatchStage::Moving(Some(reserving)));
            }
        }
    }

    fn begin_reading(&mut self, id: BatchId, indices: Vec<u32>, space: BatchSpace) {
        self.set_stage(id, BatchStage::Reading(Vec::new()));
        let Some(batch) = self.batches.get(id) else { return };
        let unit = &batch.any_copy.unit;
        let blocks = space.blocks();
        let name = unit.item(indices[0]).name.unwrap_or(unit.path());
        let name = match indices.len() - 1 {
            0 => name.into(),
            others => format!("{name} and {others} more").into(),
        };
        let cached = blocks
            .first()
            .and_then(|block| Some((self.cache.take(batch.part, indices.len())?, block)));
        let caches_block = cached.is_none()
            && indices.len() < batch.any_copy.part().item_indices().len()
            && blocks.first().is_some_and(|block| BlockCache::can_hold(block.stored_size));
        let (source, shifts) = match cached {
            Some((source, block)) => (source, vec![block.offset.wrapping_neg()]),
            None => (batch.source.clone(), unit.entry.shifts().collect()),
        };
        if caches_block {
            self.caching.insert(batch.part, id);
        }
        let mut bytes = 0;
        let mut is_transient = false;
        for &index in &indices {
            let item = unit.item(index);
            bytes += item.size.next_multiple_of(MIN_ITEM_ALIGN);
            is_transient |= item.transient;
        }
        let is_returning = is_transient || batch.is_replacement;
        let reserved = ReservedRoom {
            pool: batch.pool,
            bytes,
            is_returning,
            is_active: true,
            indices: indices.clone(),
        };
        self.add_reserved(id, reserved);
        let plan = ReadPlan { batch: id, name, source, shifts, indices, caches_block };
        self.submitting = Some((id, Submission::new(plan, space, blocks, self.loader.clone())));
        self.reindex(id);
    }

    /// Moves items to make room for the most urgent batch that needs it, and subtracts the bytes
    /// moved from `movable_bytes`.
    pub(in crate::loader) fn move_next(
        &mut self,
        storage: &mut Storage,
        movable_bytes: &mut usize,
    ) -> Option<usize> {
        if self.clock.is_move_blocked || *movable_bytes == 0 || self.submitting.is_some() {
            return None;
        }
        let (&(_, id), &since) = self.moving.first_key_value()?;
        let BatchStage::Moving(slot) = &mut self.batches.get_mut(id)?.stage else { return None };
        let before = storage.bytes_moved();
        let outcome = storage.continue_reserve(slot.take()?, MOVED_AT_ONCE.min(*movable_bytes));
        let moved = (storage.bytes_moved() - before) as usize;
        *movable_bytes = movable_bytes.saturating_sub(moved);
        let is_blocked = moved == 0 && storage.has_readers();
        if !is_blocked {
            self.clock.last_move = self.clock.now;
        }
        let is_searching = moved == 0 && !is_blocked && matches!(outcome, Ok(Progress::Pending(_)));
        let is_stalled = self.clock.now - since.max(self.clock.last_move) >= ROOM_PATIENCE as u64;
        match outcome.map(ReserveOutcome::from) {
            Ok(ReserveOutcome::NeedsMoves(reserving)) if is_stalled => {
                storage.cancel_reserving(reserving);
                self.fail_batch(id, ErrorKind::ReadersAlive.into());
            }
            Ok(ReserveOutcome::NeedsMoves(reserving)) => {
                *slot = Some(reserving);
                self.clock.is_move_blocked = is_blocked;
            }
            outcome => {
                let indices = self.batches.sort_members(id);
                self.handle_reserve_outcome(id, indices, outcome, storage);
            }
        }
        Some(if is_searching { SEARCH_STEPS } else { PART_STEPS + moved / MOVED_PER_STEP })
    }

    /// Acts on one batch that waits for room. `None` if nothing can be done for any.
    pub(in crate::loader) fn serve_next_waiter(
        &mut self,
        storage: &mut Storage,
        forecast: impl Fn(MemoryClass) -> PoolForecast,
    ) -> Option<RoomAction> {
        if let Some(eviction) = self.evict_for_mover(storage, &forecast) {
            return Some(eviction);
        }
        if self.submitting.is_some() || self.is_mover_overdue() {
            return None;
        }
        for pool in CLASSES {
            if self.wait_queues[pool as usize].is_empty() {
                continue;
            }
            let mut forecast = forecast(pool);
            let mut reads = self.listed_reads.range((pool, BatchId::MIN)..=(pool, BatchId::MAX));
            let listed_read = reads
                .next_back()
                .map(|it| it.1)
                .filter(|_| forecast.spare != Some(SpareKind::Cached));
            forecast.spare = forecast.spare.or(listed_read.map(|_| SpareKind::Listed));
            let room = storage.room(pool);
            let now = self.clock.now;
            let Some((id, decision)) =
                self.wait_queues[pool as usize].next_decision(&room, forecast, now)
            else {
                continue;
            };
            return Some(match decision {
                WaitDecision::TryAgain => RoomAction::Steps(self.ask_for_room(id, storage)),
                WaitDecision::GiveUp(attainable) => {
                    RoomAction::Steps(self.split_or_fail(id, attainable, room.chunk))
                }
                WaitDecision::Evict(_) if let Some(listed) = listed_read => {
                    RoomAction::Cancelled(self.cancel_batch(listed))
                }
                WaitDecision::Evict(bytes) => {
                    if let BatchStage::Waiting(key, _) = self.batches.get(id)?.stage {
                        self.wait_queues[pool as usize].note_eviction(key);
                    }
                    RoomAction::Evict { pool, bytes, up_to: forecast.spare? }
                }
            });
        }
        None
    }

    /// Evicts spare items for a batch whose moves are blocked by a reader, because only an eviction
    /// can then open a hole. It evicts about the batch's size at a time. Listed items are evicted
    /// only for a needed batch that has waited for over half of [`ROOM_PATIENCE`].
    fn evict_for_mover(
        &mut self,
        storage: &Storage,
        forecast: impl Fn(MemoryClass) -> PoolForecast,
    ) -> Option<RoomAction> {
        let UpdateClock { now, is_move_blocked, has_evicted_for_mover, .. } = self.clock;
        let (&(_, id), &since) =
            self.moving.first_key_value().filter(|_| is_move_blocked && !has_evicted_for_mover)?;
        self.clock.has_evicted_for_mover = true;
        let batch = self.batches.get(id)?;
        let is_late = batch.is_needed() && now - since > ROOM_PATIENCE as u64 / 2;
        let up_to =
            forecast(batch.pool).spare.filter(|&kind| kind == SpareKind::Cached || is_late)?;
        let members = batch.nodes.iter().filter_map(|&node| self.batches.member(node));
        let members = members.filter(|member| member.batch == id);
        let bytes = members.map(|member| batch.any_copy.unit.item(member.index).size).sum();
        if storage.room(batch.pool).waiting >= bytes {
            return None;
        }
        self.clock.last_move = now;
        Some(RoomAction::Evict { pool: batch.pool, bytes, up_to })
    }

    /// Cancels a batch, and returns its members.
    fn cancel_batch(&mut self, id: BatchId) -> Vec<NodeId> {
        let nodes = self.batches.get(id).map(|batch| batch.nodes.clone()).unwrap_or_default();
        let members: Vec<_> =
            nodes.into_iter().filter(|&node| self.batch_of(node) == Some(id)).collect();
        for &node in &members {
            self.remove(node);
        }
        members
    }

    /// Handles a batch that will never get all its room. If some of its items fit in `attainable`
    /// bytes, the rest are split off into a new batch. Otherwise the batch fails. Returns the steps
    /// taken.
    fn split_or_fail(&mut self, id: BatchId, mut attainable: usize, chunk: Option<usize>) -> usize {
        self.batches.sort_members(id);
        let Some(batch) = self.batches.get(id) else { return 1 };
        let members =
            batch.nodes.iter().filter_map(|&node| Some((node, self.batches.member(node)?)));
        let (mut staying, mut leaving): (Vec<_>, Vec<_>) = members.partition(|(_, member)| {
            let size = batch.any_copy.unit.item(member.index).size.next_multiple_of(MIN_ITEM_ALIGN);
            let size = chunk.unwrap_or(size);
            let stays = size <= attainable && member.demand.is_needed == batch.is_needed();
            if stays {
                attainable -= size;
            }
            stays
        });
        if leaving.is_empty() {
            // The sizes fit, so the padding for alignment is what does not. Try half of the items.
            leaving = staying.split_off(staying.len() / 2);
        }
        let steps = PART_STEPS + batch.nodes.len() / 2;
        if staying.is_empty() {
            self.fail_waiting_batch(id);
            return steps;
        }
        let (any_copy, source) = (batch.any_copy.clone(), batch.source.clone());
        let rest =
            self.add_batch(any_copy, source, batch.pool, batch.is_replacement, batch.priority);
        for (node, member) in leaving {
            self.batches.leave(node);
            self.batches.join(node, BatchMember { batch: rest, ..member });
        }
        self.set_stage(id, BatchStage::Queued);
        self.reindex(id);
        self.reindex(rest);
        steps
    }
}

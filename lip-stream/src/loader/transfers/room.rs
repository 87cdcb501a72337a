//! Decides what to do with the batches that found no room in one pool. It works on numbers alone,
//! and never touches the storage.
//!
//! A batch waits as long as enough room is expected to become free, and smaller batches that fit
//! may overtake it. After [`ROOM_PATIENCE`] updates it is overdue, and gets the next room that is
//! freed.

use super::batch::BatchId;
use crate::{
    Priority,
    limits::ROOM_PATIENCE,
    loader::{
        fifo::{ByPriority, PRIORITIES},
        graph::SpareKind,
    },
};
use lip::storage::__private::Room;
use std::collections::BTreeMap;

const PATIENCE: u64 = ROOM_PATIENCE as u64;

/// How many waiters at the front of each priority's queue are considered.
const LOOK_AHEAD: usize = 32;

/// A batch that is blocked by pinned items retries after this many updates, because dropping a lock
/// sends no notification.
const RETRY_PERIOD: u64 = 16;

/// A waiter's place in the queues.
#[derive(Clone, Copy)]
pub(super) struct WaiterKey {
    priority: Priority,
    number: u64,
}

/// What the rest of the loader knows about room that a pool could gain.
#[derive(Clone, Copy)]
pub(in crate::loader) struct PoolForecast {
    /// Whether work is queued that may unload items.
    pub(in crate::loader) is_releasing: bool,
    /// The kind of spare item that would be evicted first, if there is any.
    pub(in crate::loader) spare: Option<SpareKind>,
}

pub(super) enum WaitDecision {
    TryAgain,
    /// Evict this many bytes of spare items.
    Evict(usize),
    /// At most this many bytes will be free, which is not enough.
    GiveUp(usize),
}

/// A batch that waits for room. Its times are counted in updates.
#[derive(Clone, Copy)]
pub(super) struct Waiter {
    batch: BatchId,
    bytes: usize,
    is_needed: bool,
    since: u64,
    last_try: u64,
    /// Whether enough bytes were free at the last try, but not in one hole.
    found_no_hole: bool,
}

#[derive(Default)]
pub(super) struct WaitQueue {
    waiters: ByPriority<BTreeMap<u64, Waiter>>,
    /// For each priority, the update in which the waiter at the front last got its room.
    served: ByPriority<u64>,
    last_number: u64,
    /// The bytes of transfers in flight that will be free again soon after they end.
    pub(super) returning: usize,
    /// How many transfers are in flight, and how many of them count towards `returning`.
    pub(super) reads: usize,
    pub(super) returning_reads: usize,
    /// The pool's running total of freed bytes when it was last checked, and the update in which it
    /// last changed.
    freed: u64,
    last_freed: u64,
    /// The last updates in which `reads` and `returning_reads` were above zero.
    last_read: u64,
    last_returning_read: u64,
}

impl WaitQueue {
    pub(super) fn is_empty(&self) -> bool {
        self.waiters.all(BTreeMap::is_empty)
    }

    /// Queues a batch that needs `bytes`. One that has waited before keeps its place and its age.
    pub(super) fn add(
        &mut self,
        (batch, priority, is_needed): (BatchId, Priority, bool),
        before: Option<(WaiterKey, Waiter)>,
        bytes: usize,
        room: &Room,
        now: u64,
    ) -> WaiterKey {
        if before.is_none() && self.is_empty() {
            self.freed = room.freed;
        }
        self.last_number += 1;
        let (number, since) = match before {
            Some((key, waiter)) => (key.number, waiter.since),
            None => (self.last_number, now),
        };
        let found_no_hole = bytes <= room.free;
        let waiter = Waiter { batch, bytes, is_needed, since, last_try: now, found_no_hole };
        self.waiters[priority].insert(number, waiter);
        WaiterKey { priority, number }
    }

    pub(super) fn remove(&mut self, key: WaiterKey) -> Waiter {
        self.waiters[key.priority].remove(&key.number).expect("the key belongs to a waiter")
    }

    /// Notes that a waiter has got its room.
    pub(super) fn note_served(&mut self, key: WaiterKey, now: u64) {
        let first = self.waiters[key.priority].first_key_value();
        if first.is_none_or(|(&number, _)| number > key.number) {
            self.served[key.priority] = now;
        }
    }

    pub(super) fn change(
        &mut self,
        key: WaiterKey,
        priority: Priority,
        is_needed: bool,
    ) -> WaiterKey {
        let waiter = self.remove(key);
        self.waiters[priority].insert(key.number, Waiter { is_needed, ..waiter });
        WaiterKey { priority, ..key }
    }

    /// Makes a waiter retry at once, because the result of its last try is out of date.
    pub(super) fn retry_soon(&mut self, key: WaiterKey) {
        if let Some(waiter) = self.waiters[key.priority].get_mut(&key.number) {
            waiter.bytes = 0;
            waiter.found_no_hole = false;
        }
    }

    /// Makes a waiter retry as soon as enough bytes are free, even if it has just found no hole.
    pub(super) fn note_eviction(&mut self, key: WaiterKey) {
        self.waiters[key.priority].entry(key.number).and_modify(|it| it.found_no_hole = false);
    }

    /// The bytes that will become free without any eviction.
    fn expected_free(&self, room: &Room) -> usize {
        room.capacity.min(room.free + room.waiting + room.transient + self.returning)
    }

    /// The overdue batch that all other batches must leave the room to, if there is one.
    pub(super) fn overdue_batch(&self, room: &Room, now: u64) -> Option<BatchId> {
        if now - self.last_freed > PATIENCE {
            return None;
        }
        let firsts = PRIORITIES.into_iter().filter_map(|priority| {
            let (_, waiter) = self.waiters[priority].first_key_value()?;
            Some((waiter.since.max(self.served[priority]), waiter))
        });
        let overdue = firsts.filter(|&(since, waiter)| {
            now - since > PATIENCE && waiter.is_needed && waiter.bytes <= self.expected_free(room)
        });
        overdue.min_by_key(|&(since, _)| since).map(|(_, waiter)| waiter.batch)
    }

    /// Finds the first waiter that calls for an action, and returns its batch and the action.
    pub(super) fn next_decision(
        &mut self,
        room: &Room,
        forecast: PoolForecast,
        now: u64,
    ) -> Option<(BatchId, WaitDecision)> {
        if self.freed != room.freed {
            self.freed = room.freed;
            self.last_freed = now;
        }
        if self.reads > 0 {
            self.last_read = now;
        }
        if self.returning_reads > 0 {
            self.last_returning_read = now;
        }
        let overdue_batch = self.overdue_batch(room, now);
        let waiters =
            PRIORITIES.into_iter().flat_map(|it| self.waiters[it].values().take(LOOK_AHEAD));
        let mut waiters =
            waiters.filter(|waiter| overdue_batch.is_none_or(|it| it == waiter.batch));
        waiters.find_map(|waiter| Some((waiter.batch, self.decide(waiter, room, forecast, now)?)))
    }

    fn decide(
        &self,
        waiter: &Waiter,
        room: &Room,
        forecast: PoolForecast,
        now: u64,
    ) -> Option<WaitDecision> {
        let fits = waiter.bytes <= room.free;
        let last_change = if fits { self.last_freed.max(self.last_read) + 1 } else { 0 };
        let may_have_changed = now > waiter.last_try
            && (last_change > waiter.last_try || now - waiter.last_try >= RETRY_PERIOD);
        if fits && (!waiter.found_no_hole || may_have_changed) {
            let is_stalled = now - waiter.since.max(self.last_freed).max(self.last_read) > PATIENCE;
            if !(waiter.found_no_hole && is_stalled) {
                return Some(WaitDecision::TryAgain);
            }
        }
        let expected_free = self.expected_free(room);
        if waiter.bytes > room.capacity {
            return Some(WaitDecision::GiveUp(expected_free));
        }
        let shortfall =
            waiter.bytes.saturating_sub(room.waiting + if fits { 0 } else { room.free });
        if forecast.spare == Some(SpareKind::Cached) && shortfall > 0 {
            return Some(WaitDecision::Evict(shortfall));
        }
        let (last_progress, attainable) = if fits {
            (self.last_freed.max(self.last_read), 0)
        } else if waiter.bytes <= expected_free {
            (self.last_freed.max(self.last_returning_read), room.free)
        } else if forecast.is_releasing {
            return None;
        } else {
            return Some(last_resort(
                waiter,
                forecast,
                waiter.bytes - expected_free,
                expected_free,
            ));
        };
        let is_stalled = now - last_progress.max(waiter.since) > PATIENCE;
        is_stalled.then(|| last_resort(waiter, forecast, shortfall.max(1), attainable))
    }
}

/// Evicts spare items rather than fail a needed batch. A batch that is only listed gives up.
fn last_resort(
    waiter: &Waiter,
    forecast: PoolForecast,
    shortfall: usize,
    attainable: usize,
) -> WaitDecision {
    match forecast.spare {
        Some(_) if waiter.is_needed => WaitDecision::Evict(shortfall),
        _ => WaitDecision::GiveUp(attainable),
    }
}

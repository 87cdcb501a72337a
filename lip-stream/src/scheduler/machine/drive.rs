//! One drive's queues and head, and the rule for which priority it serves next.

use super::{
    Lane, PendingRequests,
    layout::HeadPosition,
    queue::{Queue, QueueKey},
};
use crate::scheduler::limits::{
    HIGH_PATIENCE, MAX_STARVATION, NORMAL_PATIENCE, STARVED_AFTER, TURN,
};
use std::time::Duration;

/// A run of reads may keep a more urgent request waiting for at most the time of this many seeks.
/// So a drive whose seeks are free switches to that request at once.
const SEEKS_OF_PATIENCE: u32 = 10;

#[derive(Debug, Default)]
pub(super) struct DriveState {
    queues: [Queue; Lane::ALL.len()],
    pub(super) head: Option<HeadPosition>,
    pub(super) depth: usize,
    pub(super) in_flight: usize,
    /// The id of the drive's latest read. Drives take turns at the buffers in this order.
    pub(super) last_read: u64,
    /// The drive's key in `Machine::ready`, if it could start a read.
    pub(super) rank: Option<Rank>,
    /// The priority of the drive's latest read of data.
    current: Option<Lane>,
    /// If `current` was starved, when its turn ends.
    turn_end: Option<Duration>,
}

/// The order in which drives get buffers. The drive with the lowest rank is next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub(super) needs_buffer: bool,
    in_flight: usize,
    last_read: u64,
}

/// What a drive reads next.
pub(super) struct Choice {
    pub(super) lane: Lane,
    pub(super) key: QueueKey,
    /// A more urgent request is waiting, so the read must not grow by merging.
    pub(super) must_not_merge: bool,
}

/// The next read of one queue, with its estimated cost.
struct NextRead {
    key: QueueKey,
    /// Whether the read needs no seek.
    follows: bool,
    seek: Duration,
    cost: Duration,
}

impl DriveState {
    pub(super) fn queue(&self, lane: Lane) -> &Queue {
        &self.queues[lane as usize]
    }

    pub(super) fn queue_mut(&mut self, lane: Lane) -> &mut Queue {
        &mut self.queues[lane as usize]
    }

    fn waiting_lanes(&self) -> impl Iterator<Item = Lane> {
        Lane::ALL.into_iter().filter(|&lane| !self.queue(lane).is_empty())
    }

    pub(super) fn most_urgent(&self) -> Option<Lane> {
        self.waiting_lanes().next()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.in_flight == 0 && self.most_urgent().is_none()
    }

    /// The drive's rank, if it has work and can take another read.
    pub(super) fn current_rank(&self) -> Option<Rank> {
        let Self { in_flight, last_read, .. } = *self;
        let lane = self.most_urgent().filter(|_| in_flight < self.depth)?;
        Some(Rank { needs_buffer: lane.is_data(), in_flight, last_read })
    }

    /// Chooses the priority and the request to read next. `size` is that of a buffer.
    pub(super) fn choose(
        &mut self,
        entries: &PendingRequests,
        size: u64,
        now: Duration,
    ) -> Option<Choice> {
        let top = self.most_urgent()?;
        let next_read = |lane| self.next_read(lane, entries, size);
        let (mut lane, mut next, mut turn_end) = (top, next_read(top)?, None);
        if !top.is_data() {
            return Some(Choice { lane, key: next.key, must_not_merge: false });
        }
        if self.current == Some(top) {
            if let Some(starved) = self.starved(top, next.follows, now) {
                lane = starved;
                next = next_read(starved)?;
                turn_end = Some(now + TURN);
            }
        } else if let Some(current) = self.current
            && let Some(run) = next_read(current)
            && self.may_continue(&run, top, now)
        {
            lane = current;
            next = run;
            turn_end = self.turn_end;
        }
        let must_not_merge = lane != top && self.current == Some(lane);
        self.current = Some(lane);
        self.turn_end = turn_end;
        Some(Choice { lane, key: next.key, must_not_merge })
    }

    fn next_read(
        &self,
        lane: Lane,
        entries: &PendingRequests,
        buffer_size: u64,
    ) -> Option<NextRead> {
        let follows =
            |key: &QueueKey| entries[&key.request].layout(key.copy).follows(self.head, key.offset);
        let key = self.queue(lane).peek(follows)?;
        let entry = &entries[&key.request];
        let layout = entry.layout(key.copy);
        let cost = layout.cost(self.head, entry.piece(key.copy, buffer_size));
        Some(NextRead {
            key,
            follows: follows(&key),
            seek: layout.seek_time(self.head, key.offset),
            cost,
        })
    }

    fn waited(&self, lane: Lane, now: Duration) -> Duration {
        now.saturating_sub(self.queue(lane).waiting_since)
    }

    /// The priority below `top` that has waited longest, if it has waited too long.
    fn starved(&self, top: Lane, in_a_run: bool, now: Duration) -> Option<Lane> {
        let limit = if in_a_run { MAX_STARVATION } else { STARVED_AFTER };
        let starved = self.waiting_lanes().filter(|&it| it != top && self.waited(it, now) >= limit);
        starved.min_by_key(|&lane| self.queue(lane).waiting_since)
    }

    /// Whether the current priority may read `next` although `top` waits.
    fn may_continue(&self, next: &NextRead, top: Lane, now: Duration) -> bool {
        if let Some(turn_end) = self.turn_end {
            return now.saturating_add(next.cost) <= turn_end;
        }
        let patience = if top == Lane::High { HIGH_PATIENCE } else { NORMAL_PATIENCE };
        let patience = patience.min(next.seek.saturating_mul(SEEKS_OF_PATIENCE));
        next.follows && self.waited(top, now).saturating_add(next.cost) <= patience
    }
}

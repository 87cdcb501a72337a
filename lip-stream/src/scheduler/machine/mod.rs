//! The scheduler's decisions, as a state machine with no thread, clock or I/O.
//!
//! A driver submits requests, passes in the time, asks for the next read, and reports its result.
//! Each step takes time logarithmic in the number of waiting requests.

mod drive;
mod entry;
mod finish;
mod layout;
mod plan;
mod queue;

pub(crate) use entry::{CopyState, PendingRequest};
pub(crate) use finish::{FailureCause, PieceLocation, ReadReport, RequestOutcome};
pub(crate) use layout::FileLayout;
pub(crate) use plan::{PlannedRead, ReadPart, ReadSpan};

use crate::{device::DriveId, scheduler::RequestId};
use drive::{DriveState, Rank};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

/// The heads of at least this many idle drives are remembered.
const IDLE_DRIVES: usize = 64;

/// The priorities inside the scheduler, most urgent first. A drive has one queue for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Music,
    /// A read that a thread is waiting for.
    Blocking,
    High,
    Normal,
    Low,
}

/// A tree, because a hash table would stall a frame each time that it grew.
type PendingRequests = BTreeMap<RequestId, PendingRequest>;

/// Invariant: a request that has no read in flight has exactly its `keys` in the queues of
/// `drives`.
#[derive(Debug)]
pub(crate) struct Machine {
    entries: PendingRequests,
    drives: HashMap<DriveId, DriveState>,
    /// The drives that have work and can take a read.
    ready: BTreeSet<(Rank, DriveId)>,
    /// Idle drives are forgotten when `drives` grows to this length.
    drive_limit: usize,
    buffer_size: u64,
    free_buffers: usize,
    pauses: usize,
    reads: u64,
}

impl Lane {
    const ALL: [Self; 5] = [Self::Music, Self::Blocking, Self::High, Self::Normal, Self::Low];

    /// Whether this is one of the three public priorities. Music and blocking reads have buffers of
    /// their own and ignore a pause, so that no consumer can delay them.
    pub(crate) fn is_data(self) -> bool {
        !matches!(self, Self::Music | Self::Blocking)
    }
}

impl Machine {
    pub(crate) fn new(buffers: usize, buffer_size: u64) -> Self {
        Self {
            entries: PendingRequests::new(),
            drives: HashMap::new(),
            ready: BTreeSet::new(),
            drive_limit: IDLE_DRIVES,
            buffer_size,
            free_buffers: buffers,
            pauses: 0,
            reads: 0,
        }
    }

    /// Adds a request, in place of any other with this id.
    pub(crate) fn submit(&mut self, request: RequestId, entry: PendingRequest, now: Duration) {
        self.cancel(request);
        if self.drives.len() >= self.drive_limit {
            self.drives.retain(|_, drive| !drive.is_idle());
            self.drive_limit = IDLE_DRIVES + 2 * self.drives.len();
        }
        self.entries.insert(request, entry);
        self.enqueue(request, now);
    }

    /// Forgets a request. A read in flight for it goes on, but gives it no piece.
    pub(crate) fn cancel(&mut self, request: RequestId) {
        self.dequeue(request);
        self.entries.remove(&request);
    }

    pub(crate) fn set_lane(&mut self, request: RequestId, lane: Lane, now: Duration) {
        if self.entries.get(&request).is_some_and(|entry| entry.lane != lane) {
            self.dequeue(request);
            self.entries.entry(request).and_modify(|entry| entry.lane = lane);
            self.enqueue(request, now);
        }
    }

    /// Whether any of the request is still to be read.
    pub(crate) fn has(&self, request: RequestId) -> bool {
        self.entries.contains_key(&request)
    }

    /// How many requests are still to be read.
    pub(crate) fn unread(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn free_buffers(&self) -> usize {
        self.free_buffers
    }

    /// Gives back the buffer of a read in `lane`.
    pub(crate) fn release(&mut self, lane: Lane) {
        if lane.is_data() {
            self.free_buffers += 1;
        }
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.pauses > 0
    }

    pub(crate) fn pause(&mut self) {
        self.pauses += 1;
    }

    pub(crate) fn resume(&mut self) {
        self.pauses -= 1;
    }

    fn enqueue(&mut self, request: RequestId, now: Duration) {
        let Some(entry) = self.entries.get(&request).filter(|it| it.read.is_none()) else { return };
        for (id, key) in entry.keys(request) {
            change_drive(&mut self.drives, &mut self.ready, id, |drive| {
                drive.depth = entry.layout(key.copy).depth;
                drive.queue_mut(entry.lane).insert(key, entry.rest.start > 0, now);
            });
        }
    }

    fn dequeue(&mut self, request: RequestId) {
        let Some(entry) = self.entries.get(&request).filter(|it| it.read.is_none()) else { return };
        for (id, key) in entry.keys(request) {
            let remove = |drive: &mut DriveState| drive.queue_mut(entry.lane).remove(&key);
            change_drive(&mut self.drives, &mut self.ready, id, remove);
        }
    }

    fn change_drive(&mut self, id: DriveId, change: impl FnOnce(&mut DriveState)) {
        change_drive(&mut self.drives, &mut self.ready, id, change);
    }
}

/// Changes a drive, and updates its key in `ready`.
fn change_drive(
    drives: &mut HashMap<DriveId, DriveState>,
    ready: &mut BTreeSet<(Rank, DriveId)>,
    id: DriveId,
    change: impl FnOnce(&mut DriveState),
) {
    let drive = drives.entry(id).or_default();
    change(drive);
    let rank = drive.current_rank();
    if rank != drive.rank {
        if let Some(old) = std::mem::replace(&mut drive.rank, rank) {
            ready.remove(&(old, id));
        }
        if let Some(rank) = rank {
            ready.insert((rank, id));
        }
    }
}

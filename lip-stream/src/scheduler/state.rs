//! All that a scheduler keeps under its lock, and the life of a request in it.

use super::{
    RequestId, SchedulerOptions,
    active_request::{ActiveRequest, Arrival, Consumer},
    buffer::{Buffer, FilledBuffer},
    engine::Backlog,
    in_flight::ReadInFlight,
    limits::{MAX_ATTEMPTS, MAX_OFFSET},
    machine::{Lane, Machine, PieceLocation},
    threads::ThreadCounts,
    virtual_clock::Timeline,
};
use crate::device::DriveId;
use lip::Error;
use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    io, mem,
    sync::Arc,
    task::Waker,
    time::Duration,
};

/// Invariant: no user code runs under the lock, not even a destructor. A value that may hold user
/// code goes to `deferred_drops`, which is emptied after unlocking.
pub(super) struct State {
    pub(super) machine: Machine,
    pub(super) requests: BTreeMap<RequestId, ActiveRequest>,
    pub(super) reads_in_flight: BTreeMap<u64, ReadInFlight>,
    pub(super) buffers: Vec<Buffer>,
    /// The requests with arrivals for `poll`. This queue and the next two hold a request once for
    /// each arrival, and an entry may be outdated.
    pub(super) polled: VecDeque<RequestId>,
    /// The requests with arrivals for a callback, which a worker runs.
    pub(super) calls: VecDeque<RequestId>,
    /// The same for the scheduler's own callbacks. They only copy, so a reader thread runs them and
    /// they never wait for a worker.
    pub(super) internal_calls: VecDeque<RequestId>,
    /// The number of running callbacks, plus the jobs that an engine holds.
    pub(super) running_calls: usize,
    /// How many reads of each drive have timed out and not returned.
    pub(super) stalled: HashMap<DriveId, usize>,
    pub(super) backlog: Backlog,
    pub(super) threads: ThreadCounts,
    pub(super) timeline: Timeline,
    pub(super) closed: bool,
    pub(super) wakers: Vec<Waker>,
    pub(super) deferred_drops: Vec<Box<dyn Send>>,
    last_request_id: u64,
}

impl State {
    pub(super) fn new(options: &SchedulerOptions) -> Self {
        Self {
            machine: Machine::new(options.buffers, options.buffer_size as u64),
            requests: BTreeMap::new(),
            reads_in_flight: BTreeMap::new(),
            buffers: (0..options.buffers).map(|_| Buffer::new(options.buffer_size)).collect(),
            polled: VecDeque::new(),
            calls: VecDeque::new(),
            internal_calls: VecDeque::new(),
            running_calls: 0,
            stalled: HashMap::new(),
            backlog: Backlog::default(),
            threads: ThreadCounts::default(),
            timeline: Timeline::default(),
            closed: false,
            wakers: Vec::new(),
            deferred_drops: Vec::new(),
            last_request_id: 0,
        }
    }

    /// Whether nothing more will happen until a consumer acts.
    pub(super) fn is_idle(&self) -> bool {
        self.closed
            || (self.running_calls == 0 && self.reads_in_flight.is_empty() && !self.has_work())
    }

    /// Whether anything could begin now.
    pub(super) fn has_work(&self) -> bool {
        let has_calls = !self.calls.is_empty() || !self.internal_calls.is_empty();
        has_calls || self.machine.can_start() || !self.backlog.is_empty()
    }

    /// Drops `value` once the lock has been released.
    pub(super) fn drop_later(&mut self, value: impl Send + 'static) {
        self.deferred_drops.push(Box::new(value));
    }

    pub(super) fn submit(&mut self, active: ActiveRequest, now: Duration) -> RequestId {
        self.last_request_id += 1;
        let id = RequestId(self.last_request_id);
        if self.closed {
            self.drop_later(active);
        } else if active.request.is_in_range() {
            self.machine.submit(id, active.entry(), now);
            self.requests.insert(id, active);
        } else {
            self.requests.insert(id, active);
            let message = format!("the request reaches past offset {MAX_OFFSET}");
            self.fail(id, io::Error::new(io::ErrorKind::InvalidInput, message).into());
        }
        id
    }

    pub(super) fn cancel(&mut self, id: RequestId) -> bool {
        self.withdraw(id);
        let Some(mut active) = self.requests.remove(&id) else { return false };
        if let Consumer::Future(waker) = &mut active.consumer {
            self.wakers.extend(waker.take());
        }
        self.drop_later(active);
        true
    }

    pub(super) fn set_lane(&mut self, id: RequestId, lane: Lane, now: Duration) -> bool {
        let Some(active) = self.requests.get_mut(&id).filter(|active| active.lane.is_data()) else {
            return false;
        };
        active.lane = lane;
        self.machine.set_lane(id, lane, now);
        true
    }

    pub(super) fn close(&mut self) {
        self.closed = true;
        for id in self.requests.keys().copied().collect::<Vec<_>>() {
            self.cancel(id);
        }
        self.buffers.clear();
        self.wakers.append(&mut self.backlog.wakers);
        let under_way = (mem::take(&mut self.timeline), mem::take(&mut self.backlog));
        self.drop_later(under_way);
    }

    pub(super) fn deliver_piece(
        &mut self,
        id: RequestId,
        location: PieceLocation,
        filled: &Arc<FilledBuffer>,
    ) {
        let device = (!location.is_last).then(|| (location.copy, filled.device.clone()));
        if let Some(held) =
            self.requests.get_mut(&id).and_then(|it| mem::replace(&mut it.device, device))
        {
            self.drop_later(held);
        }
        self.deliver(id, Ok((location, filled.clone())));
    }

    fn deliver(&mut self, id: RequestId, arrival: Arrival) {
        let Some(active) = self.requests.get_mut(&id) else { return self.drop_arrival(arrival) };
        active.inbox.push_back(arrival);
        match &mut active.consumer {
            Consumer::Polled => self.polled.push_back(id),
            Consumer::Callback(_) if active.lane.is_data() => self.calls.push_back(id),
            Consumer::Callback(_) => self.internal_calls.push_back(id),
            Consumer::Future(waker) => self.wakers.extend(waker.take()),
        }
    }

    /// Fails a request that the state machine no longer has. The error follows the pieces in its
    /// inbox.
    pub(super) fn fail(&mut self, id: RequestId, error: Error) {
        let Some(active) = self.requests.get_mut(&id) else { return self.drop_later(error) };
        active.failed = true;
        let error =
            if error.file().is_some() { error } else { error.in_file(&active.request.name) };
        self.deliver(id, Err(error));
    }

    /// Stops reading a request, and drops the arrivals that its consumer has not seen.
    pub(super) fn withdraw(&mut self, id: RequestId) {
        self.machine.cancel(id);
        let inbox = self.requests.get_mut(&id).map(|active| mem::take(&mut active.inbox));
        inbox.into_iter().flatten().for_each(|arrival| self.drop_arrival(arrival));
    }

    pub(super) fn reject(
        &mut self,
        id: RequestId,
        location: &PieceLocation,
        from: u64,
        cause: Error,
        now: Duration,
    ) {
        let from = from.min(location.offset + location.in_buffer.len().saturating_sub(1) as u64);
        let is_first_rejection = |active: &&mut ActiveRequest| {
            !active.failed && active.next.is_none_or(|next| from < next)
        };
        let Some(active) = self.requests.get_mut(&id).filter(is_first_rejection) else {
            return self.drop_later(cause);
        };
        active.rejections.resize(active.request.copies.len(), 0);
        active.rejections[location.copy] = active.rejections[location.copy].saturating_add(1);
        active.request.copies[location.copy].0.forget_device();
        active.next = Some(from);
        let has_no_attempts_left = active.rejections.iter().all(|&count| count >= MAX_ATTEMPTS);
        // When reading starts over, a whole file may have any size, since the damage may be that it
        // was truncated.
        active.window.start = from;
        active.total = (from > 0).then_some(location.total);
        let entry = active.entry();
        let outdated = active.device.take_if(|_| from == 0);
        self.drop_later(outdated);
        self.withdraw(id);
        if has_no_attempts_left {
            self.fail(id, cause);
        } else {
            self.machine.submit(id, entry, now);
            self.drop_later(cause);
        }
    }

    /// Takes back a piece from the consumer of request `id`.
    pub(super) fn return_piece(&mut self, id: RequestId, filled: Arc<FilledBuffer>) {
        self.release_buffer(filled);
        self.requests.entry(id).and_modify(|active| active.pieces_held -= 1);
        self.forget_if_over(id);
    }

    pub(super) fn forget_if_over(&mut self, id: RequestId) {
        if !self.machine.has(id)
            && self.requests.get(&id).is_some_and(|it| !it.is_in_use_by_consumer())
        {
            self.cancel(id);
        }
    }

    fn drop_arrival(&mut self, arrival: Arrival) {
        match arrival {
            Ok((_, filled)) => self.release_buffer(filled),
            Err(error) => self.drop_later(error),
        }
    }

    /// Drops one reference to a buffer. The last one frees the buffer for another read.
    pub(super) fn release_buffer(&mut self, filled: Arc<FilledBuffer>) {
        if let Some(FilledBuffer { buffer, lane, device }) = Arc::into_inner(filled) {
            self.machine.release(lane);
            self.buffers.push(buffer);
            self.drop_later(device);
        }
    }
}

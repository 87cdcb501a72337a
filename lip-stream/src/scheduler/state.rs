//! All that a scheduler keeps under its lock, and the life of a request in it.

use super::{
    RequestId, SchedulerOptions,
    buffer::{Buffer, Filled},
    engine::Backlog,
    flight::Flight,
    job::{Arrival, Job, Sink},
    limits::{MAX_ATTEMPTS, MAX_OFFSET},
    machine::{Cut, Lane, Machine},
    threads::Crew,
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
/// code goes to `trash`, which is emptied after unlocking.
pub(super) struct State {
    pub(super) machine: Machine,
    pub(super) jobs: BTreeMap<RequestId, Job>,
    pub(super) flights: BTreeMap<u64, Flight>,
    pub(super) buffers: Vec<Buffer>,
    /// The requests with arrivals for `poll`. This queue and the next two hold a request once for
    /// each arrival, and an entry may be outdated.
    pub(super) polled: VecDeque<RequestId>,
    /// The requests with arrivals for a callback, which a worker runs.
    pub(super) calls: VecDeque<RequestId>,
    /// The same for the scheduler's own callbacks. They only copy, so a reader thread runs them and
    /// they never wait for a worker.
    pub(super) quick_calls: VecDeque<RequestId>,
    /// The number of running callbacks, plus the jobs that an engine holds.
    pub(super) running_calls: usize,
    /// How many reads of each drive have timed out and not returned.
    pub(super) stalled: HashMap<DriveId, usize>,
    pub(super) backlog: Backlog,
    pub(super) crew: Crew,
    pub(super) timeline: Timeline,
    pub(super) closed: bool,
    pub(super) wakers: Vec<Waker>,
    pub(super) trash: Vec<Box<dyn Send>>,
    requests: u64,
}

impl State {
    pub(super) fn new(options: &SchedulerOptions) -> Self {
        Self {
            machine: Machine::new(options.buffers, options.buffer_size as u64),
            jobs: BTreeMap::new(),
            flights: BTreeMap::new(),
            buffers: (0..options.buffers).map(|_| Buffer::new(options.buffer_size)).collect(),
            polled: VecDeque::new(),
            calls: VecDeque::new(),
            quick_calls: VecDeque::new(),
            running_calls: 0,
            stalled: HashMap::new(),
            backlog: Backlog::default(),
            crew: Crew::default(),
            timeline: Timeline::default(),
            closed: false,
            wakers: Vec::new(),
            trash: Vec::new(),
            requests: 0,
        }
    }

    /// Whether nothing more will happen until a consumer acts.
    pub(super) fn is_idle(&self) -> bool {
        self.closed || (self.running_calls == 0 && self.flights.is_empty() && !self.has_work())
    }

    /// Whether anything could begin now.
    pub(super) fn has_work(&self) -> bool {
        let has_calls = !self.calls.is_empty() || !self.quick_calls.is_empty();
        has_calls || self.machine.can_start() || !self.backlog.is_empty()
    }

    /// Drops `value` once the lock has been released.
    pub(super) fn discard(&mut self, value: impl Send + 'static) {
        self.trash.push(Box::new(value));
    }

    pub(super) fn submit(&mut self, job: Job, now: Duration) -> RequestId {
        self.requests += 1;
        let id = RequestId(self.requests);
        if self.closed {
            self.discard(job);
        } else if job.request.is_in_range() {
            self.machine.submit(id, job.entry(), now);
            self.jobs.insert(id, job);
        } else {
            self.jobs.insert(id, job);
            let message = format!("the request reaches past offset {MAX_OFFSET}");
            self.fail(id, io::Error::new(io::ErrorKind::InvalidInput, message).into());
        }
        id
    }

    pub(super) fn cancel(&mut self, id: RequestId) -> bool {
        self.withdraw(id);
        let Some(mut job) = self.jobs.remove(&id) else { return false };
        if let Sink::Future(waker) = &mut job.sink {
            self.wakers.extend(waker.take());
        }
        self.discard(job);
        true
    }

    pub(super) fn set_lane(&mut self, id: RequestId, lane: Lane, now: Duration) -> bool {
        let Some(job) = self.jobs.get_mut(&id).filter(|job| job.lane.is_data()) else {
            return false;
        };
        job.lane = lane;
        self.machine.set_lane(id, lane, now);
        true
    }

    pub(super) fn close(&mut self) {
        self.closed = true;
        for id in self.jobs.keys().copied().collect::<Vec<_>>() {
            self.cancel(id);
        }
        self.buffers.clear();
        self.wakers.append(&mut self.backlog.wakers);
        let under_way = (mem::take(&mut self.timeline), mem::take(&mut self.backlog));
        self.discard(under_way);
    }

    pub(super) fn deliver_piece(&mut self, id: RequestId, cut: Cut, filled: &Arc<Filled>) {
        let device = (!cut.is_last).then(|| (cut.copy, filled.device.clone()));
        if let Some(held) =
            self.jobs.get_mut(&id).and_then(|it| mem::replace(&mut it.device, device))
        {
            self.discard(held);
        }
        self.deliver(id, Ok((cut, filled.clone())));
    }

    fn deliver(&mut self, id: RequestId, arrival: Arrival) {
        let Some(job) = self.jobs.get_mut(&id) else { return self.drop_arrival(arrival) };
        job.inbox.push_back(arrival);
        match &mut job.sink {
            Sink::Polled => self.polled.push_back(id),
            Sink::Callback(_) if job.lane.is_data() => self.calls.push_back(id),
            Sink::Callback(_) => self.quick_calls.push_back(id),
            Sink::Future(waker) => self.wakers.extend(waker.take()),
        }
    }

    /// Fails a request that the state machine no longer has. The error follows the pieces in its
    /// inbox.
    pub(super) fn fail(&mut self, id: RequestId, error: Error) {
        let Some(job) = self.jobs.get_mut(&id) else { return self.discard(error) };
        job.failed = true;
        let error = if error.file().is_some() { error } else { error.in_file(&job.request.name) };
        self.deliver(id, Err(error));
    }

    /// Stops reading a request, and drops the arrivals that its consumer has not seen.
    pub(super) fn withdraw(&mut self, id: RequestId) {
        self.machine.cancel(id);
        let inbox = self.jobs.get_mut(&id).map(|job| mem::take(&mut job.inbox));
        inbox.into_iter().flatten().for_each(|arrival| self.drop_arrival(arrival));
    }

    pub(super) fn reject(
        &mut self,
        id: RequestId,
        cut: &Cut,
        from: u64,
        cause: Error,
        now: Duration,
    ) {
        let from = from.min(cut.offset + cut.in_buffer.len().saturating_sub(1) as u64);
        let is_news = |job: &&mut Job| !job.failed && job.next.is_none_or(|next| from < next);
        let Some(job) = self.jobs.get_mut(&id).filter(is_news) else { return self.discard(cause) };
        job.rejections.resize(job.request.copies.len(), 0);
        job.rejections[cut.copy] = job.rejections[cut.copy].saturating_add(1);
        job.request.copies[cut.copy].0.forget_device();
        job.next = Some(from);
        let hopeless = job.rejections.iter().all(|&count| count >= MAX_ATTEMPTS);
        // When reading starts over, a whole file may have any size, since the damage may be that it
        // was truncated.
        job.window.start = from;
        job.total = (from > 0).then_some(cut.total);
        let entry = job.entry();
        let outdated = job.device.take_if(|_| from == 0);
        self.discard(outdated);
        self.withdraw(id);
        if hopeless {
            self.fail(id, cause);
        } else {
            self.machine.submit(id, entry, now);
            self.discard(cause);
        }
    }

    /// Takes back a piece from the consumer of request `id`.
    pub(super) fn give_back(&mut self, id: RequestId, filled: Arc<Filled>) {
        self.unlock(filled);
        self.jobs.entry(id).and_modify(|job| job.lent -= 1);
        self.forget_if_over(id);
    }

    pub(super) fn forget_if_over(&mut self, id: RequestId) {
        if !self.machine.has(id) && self.jobs.get(&id).is_some_and(|it| !it.is_with_its_consumer())
        {
            self.cancel(id);
        }
    }

    fn drop_arrival(&mut self, arrival: Arrival) {
        match arrival {
            Ok((_, filled)) => self.unlock(filled),
            Err(error) => self.discard(error),
        }
    }

    /// Drops one reference to a buffer. The last one frees the buffer for another read.
    pub(super) fn unlock(&mut self, filled: Arc<Filled>) {
        if let Some(Filled { buffer, lane, device }) = Arc::into_inner(filled) {
            self.machine.release(lane);
            self.buffers.push(buffer);
            self.discard(device);
        }
    }
}

//! The scheduler's API, which any thread may call.

use super::{
    Clock, Driver, Incoming, Piece, Priority, Request, RequestId, SchedulerOptions,
    active_request::{ActiveRequest, Consumer},
    gather,
    incoming::cancelled,
    machine::Lane,
    shared::{Locked, Shared},
};
use crate::{
    log::{QueuedSpan, ReadLog},
    sync::HAS_SYSTEM,
};
use lip::Error;
use std::{
    fmt, io, iter,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

/// A handle to a [`Scheduler`](crate::Scheduler), for callbacks and other threads. A handle does
/// not keep the scheduler running: once the scheduler is dropped, new requests are dropped too.
#[derive(Clone)]
pub struct SchedulerHandle {
    pub(super) shared: Arc<Shared>,
}

/// Keeps a scheduler from starting reads of data, until it is dropped.
#[derive(Debug)]
#[must_use = "dropping it ends the pause"]
pub struct Pause(SchedulerHandle);

/// What a scheduler is doing at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchedulerStatus {
    /// The number of requests that still have bytes to be read.
    pub requests: usize,
    /// The number of reads that have started and not ended.
    pub reads_in_flight: usize,
    /// The number of buffers that are neither being read into nor locked by a piece.
    pub free_buffers: usize,
}

impl SchedulerHandle {
    /// Queues a request whose results come from [`poll`](Self::poll).
    pub fn read(&self, request: Request) -> RequestId {
        self.submit_data(request, Consumer::Polled)
    }

    /// The pieces and errors that have arrived for requests made with [`read`](Self::read). An
    /// error ends its request.
    ///
    /// The iterator never waits, and yields nothing that arrives after this call, so the work of
    /// one frame is bounded.
    pub fn poll(&self) -> impl Iterator<Item = (RequestId, Result<Piece, Error>)> {
        let mut left = self.shared.lock().polled.len();
        iter::from_fn(move || {
            let mut state = self.shared.lock();
            loop {
                left = left.checked_sub(1)?;
                let id = state.polled.pop_front()?;
                if let Some(result) = self.shared.take(&mut state, id) {
                    return Some((id, result));
                }
            }
        })
    }

    /// Queues a request whose pieces, or the error that ends it, go to `callback`.
    ///
    /// The callback runs on a worker thread while the next read goes on. On the virtual clock it
    /// runs inside [`advance`](Self::advance). It may use the scheduler. If it panics, it is called
    /// once more, with an error.
    pub fn read_with(
        &self,
        request: Request,
        callback: impl FnMut(Result<Piece, Error>) + Send + 'static,
    ) -> RequestId {
        self.submit_data(request, Consumer::callback(callback))
    }

    /// Queues a request whose pieces can be awaited.
    pub fn read_async(&self, request: Request) -> Incoming {
        let name = request.name.clone();
        let id = self.submit_data(request, Consumer::Future(None));
        Incoming { shared: self.shared.clone(), id, name, ended: false }
    }

    /// Reads a request into a `Vec` and waits for it, as for a table of contents at start-up.
    ///
    /// The read goes before all priorities, and neither a pause nor locked buffers delay it.
    ///
    /// # Errors
    /// If the request fails.
    pub fn read_blocking(&self, request: Request) -> Result<Vec<u8>, Error> {
        self.read_checked(request, None)
    }

    /// As [`read_blocking`](Self::read_blocking), and verifies the CRC-32 `checksum` if there is
    /// one.
    pub(crate) fn read_checked(
        &self,
        request: Request,
        checksum: Option<u32>,
    ) -> Result<Vec<u8>, Error> {
        self.check_may_wait().map_err(|error| error.in_file(&request.name))?;
        let (name, (sender, receiver)) = (request.name.clone(), mpsc::channel());
        let callback = gather(checksum, move |bytes| _ = sender.send(bytes));
        let id =
            self.submit(ActiveRequest::new(request, Lane::Blocking, Consumer::callback(callback)));
        let result = loop {
            match receiver.try_recv() {
                Ok(result) => break Some(result),
                Err(_) if self.is_virtual() && self.shared.step(Duration::MAX) => {}
                Err(_) => break receiver.recv().ok(),
            }
        };
        self.cancel(id);
        result.unwrap_or_else(|| Err(cancelled(&name)))
    }

    /// Cancels a request, and drops the pieces that have not been handed out. A read or a callback
    /// that has started runs to its end. Returns whether the request still existed.
    pub fn cancel(&self, request: RequestId) -> bool {
        self.shared.lock().cancel(request)
    }

    /// Changes the priority of the unread rest of a request. Returns whether the request still
    /// existed.
    pub fn set_priority(&self, request: RequestId, priority: Priority) -> bool {
        self.shared.lock().set_lane(request, priority.into(), self.now())
    }

    /// Starts no read of data until the returned [`Pause`] is dropped. Music goes on.
    ///
    /// Use this to leave the drive to other code, or to queue a batch of requests that is then
    /// sorted as a whole.
    pub fn pause(&self) -> Pause {
        self.shared.lock().machine.pause();
        Pause(self.clone())
    }

    /// Lets `time` pass, such as one frame. On the virtual clock, this runs all the reads and
    /// callbacks that fall within that time. With another driver, it sleeps.
    pub fn advance(&self, time: Duration) {
        if !self.is_virtual() {
            self.assert_may_wait();
            return thread::sleep(time);
        }
        let deadline = self.now().saturating_add(time);
        while self.shared.step(deadline) {}
        self.shared.clock.reach(deadline);
    }

    /// Lets time pass until no read or callback is running or could start. Requests can remain only
    /// during a pause, or if all buffers are locked. A callback must not call this, as it would
    /// wait for itself.
    pub fn run_until_idle(&self) {
        if !self.is_virtual() {
            self.assert_may_wait();
            return self.shared.wait_until_idle();
        }
        while self.shared.step(Duration::MAX) {}
    }

    /// The time on the scheduler's clock, which started at zero.
    #[must_use]
    pub fn now(&self) -> Duration {
        self.shared.clock.now()
    }

    /// The scheduler's current counts of requests, reads and buffers.
    #[must_use]
    pub fn status(&self) -> SchedulerStatus {
        let state = self.shared.lock();
        SchedulerStatus {
            requests: state.machine.unread(),
            reads_in_flight: state.reads_in_flight.len(),
            free_buffers: state.machine.free_buffers(),
        }
    }

    /// The options that the scheduler was created with.
    #[must_use]
    pub fn options(&self) -> &SchedulerOptions {
        &self.shared.options
    }

    /// The scheduler's read log, which is off at first.
    #[must_use]
    pub fn log(&self) -> &ReadLog {
        &self.shared.log
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.shared.lock().machine.is_paused()
    }

    pub(super) fn is_virtual(&self) -> bool {
        self.options().driver == Driver::VirtualClock
    }

    /// The real clock, unless the target has none.
    pub(crate) fn real_clock(&self) -> Option<Arc<Clock>> {
        match self.is_virtual() {
            true => HAS_SYSTEM.then(|| Clock::system().into()),
            false => Some(self.shared.clock.clone()),
        }
    }

    /// Fails on a target without threads, where the waiting thread would have to do the work
    /// itself.
    pub(crate) fn check_may_wait(&self) -> Result<(), Error> {
        if HAS_SYSTEM || self.is_virtual() {
            return Ok(());
        }
        let message = "nothing can wait for a read on this target: poll in each frame, or await it";
        Err(io::Error::new(io::ErrorKind::Unsupported, message).into())
    }

    pub(crate) fn assert_may_wait(&self) {
        if let Err(error) = self.check_may_wait() {
            panic!("{error}");
        }
    }

    fn submit_data(&self, request: Request, consumer: Consumer) -> RequestId {
        let lane = request.priority.into();
        self.submit(ActiveRequest::new(request, lane, consumer))
    }

    pub(super) fn submit(&self, active: ActiveRequest) -> RequestId {
        self.submit_to(self.shared.lock(), active)
    }

    /// As [`read_with`](Self::read_with), but wakes no reader thread: call [`wake`](Self::wake)
    /// afterwards. With few cores, a woken thread would take the core from the caller.
    pub(crate) fn queue_with(
        &self,
        request: Request,
        callback: impl FnMut(Result<Piece, Error>) + Send + 'static,
    ) -> RequestId {
        let lane = request.priority.into();
        let active = ActiveRequest::new(request, lane, Consumer::callback(callback));
        self.submit_to(self.shared.lock().without_waking(), active)
    }

    /// Wakes the threads that have work, which releasing the lock does.
    pub(crate) fn wake(&self) {
        drop(self.shared.lock());
    }

    fn submit_to(&self, mut state: Locked<'_>, mut active: ActiveRequest) -> RequestId {
        let now = self.now();
        active.queued = Some((now, QueuedSpan::begin(&active.request.name)));
        state.submit(active, now)
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.shared.lock().machine.resume();
    }
}

impl fmt::Debug for SchedulerHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SchedulerHandle").field(&self.status()).finish()
    }
}

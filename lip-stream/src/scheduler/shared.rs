//! What a scheduler's handles, threads and pieces share, and the lock around its state.

use super::{Piece, RequestId, SchedulerOptions, active_request::Consumer, state::State};
use crate::{
    log::ReadLog,
    sync::{Clock, contain_panic, lock},
};
use lip::Error;
use std::{
    mem,
    ops::{Deref, DerefMut},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

pub(super) struct Shared {
    state: Mutex<State>,
    pub(super) options: SchedulerOptions,
    pub(super) clock: Arc<Clock>,
    pub(super) log: ReadLog,
    pub(super) read_due: Condvar,
    pub(super) call_due: Condvar,
    /// Notified when the scheduler becomes idle or is closed, and when one of its threads ends.
    pub(super) state_changed: Condvar,
}

/// The locked state. Unlocking wakes the threads that now have work, and drops the values in
/// `deferred_drops`.
pub(super) struct Locked<'a> {
    shared: &'a Shared,
    /// `None` only inside the methods that unlock.
    guard: Option<MutexGuard<'a, State>>,
    wakes_threads: bool,
}

impl Shared {
    pub(super) fn new(options: SchedulerOptions, clock: Clock) -> Self {
        let clock = Arc::new(clock);
        Self {
            state: Mutex::new(State::new(&options)),
            log: ReadLog::new(clock.clone()),
            options,
            clock,
            read_due: Condvar::new(),
            call_due: Condvar::new(),
            state_changed: Condvar::new(),
        }
    }

    pub(super) fn lock(&self) -> Locked<'_> {
        Locked { shared: self, guard: Some(lock(&self.state)), wakes_threads: true }
    }

    /// Hands out the next arrival of request `id`. The result must not be dropped under the lock,
    /// since dropping a piece takes the lock.
    pub(super) fn take(
        self: &Arc<Self>,
        state: &mut State,
        id: RequestId,
    ) -> Option<Result<Piece, Error>> {
        let active = state.requests.get_mut(&id)?;
        let result = active.inbox.pop_front()?.map(|(location, filled)| {
            active.pieces_held += 1;
            active.next =
                (!location.is_last).then_some(location.offset + location.in_buffer.len() as u64);
            let (name, (source, start)) =
                (active.request.name.clone(), &active.request.copies[location.copy]);
            let (source, start) = (source.opened(filled.device.clone()), *start);
            Piece {
                shared: self.clone(),
                request: id,
                name,
                source,
                start,
                location,
                filled: Some(filled),
            }
        });
        state.forget_if_over(id);
        Some(result)
    }

    /// Passes all arrivals of request `id` to its callback, unless another thread is doing so.
    pub(super) fn call<'a>(
        self: &'a Arc<Self>,
        mut state: Locked<'a>,
        id: RequestId,
    ) -> Locked<'a> {
        let Some(Consumer::Callback(slot)) =
            state.requests.get_mut(&id).map(|active| &mut active.consumer)
        else {
            return state;
        };
        let Some(mut callback) = slot.take() else { return state };
        state.running_calls += 1;
        while let Some(result) = self.take(&mut state, id) {
            let was_error = result.is_err();
            let called = state.unlocked(|| contain_panic("the callback", || callback(result)));
            if let (Err(panic), false) = (called, was_error) {
                state.withdraw(id);
                state.fail(id, panic.into());
            }
        }
        match state.requests.get_mut(&id) {
            Some(active) => active.consumer = Consumer::Callback(Some(callback)),
            None => state.drop_later(callback),
        }
        state.forget_if_over(id);
        // Unlock briefly, so that a finished callback is dropped before the scheduler counts as
        // idle.
        state.unlocked(|| ());
        state.running_calls -= 1;
        state
    }
}

impl Locked<'_> {
    /// Leaves the waking of readers and workers to the next holder of the lock.
    pub(super) fn without_waking(mut self) -> Self {
        self.wakes_threads = false;
        self
    }

    /// Runs `work` without the lock.
    pub(super) fn unlocked<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.unlock();
        let result = work();
        self.guard = Some(lock(&self.shared.state));
        result
    }

    /// Unlocks and waits for `event`, for at most `limit`. It may return early.
    pub(super) fn wait(&mut self, event: &Condvar, limit: Duration) {
        if !self.deferred_drops.is_empty() || !self.wakers.is_empty() {
            return self.unlocked(|| ());
        }
        if self.threads.idle_waiters > 0
            && self.is_idle()
            && !std::ptr::eq(event, &self.shared.state_changed)
        {
            self.shared.state_changed.notify_all();
        }
        self.wake_threads(self.due());
        let wait =
            |guard| event.wait_timeout(guard, limit).unwrap_or_else(PoisonError::into_inner).0;
        self.guard = self.guard.take().map(wait);
    }

    /// Whether a sleeping reader has work, and whether a sleeping worker has.
    fn due(&self) -> (bool, bool) {
        let readable = self.machine.can_start() || !self.internal_calls.is_empty();
        (
            self.threads.idle_readers > 0 && readable,
            self.threads.idle_workers > 0 && !self.calls.is_empty(),
        )
    }

    fn wake_threads(&self, (reader, worker): (bool, bool)) {
        if reader {
            self.shared.read_due.notify_one();
        }
        if worker {
            self.shared.call_due.notify_one();
        }
    }

    fn unlock(&mut self) {
        let (due, became_idle) = (self.due(), self.threads.idle_waiters > 0 && self.is_idle());
        let (mut wakers, deferred_drops) =
            (mem::take(&mut self.wakers), mem::take(&mut self.deferred_drops));
        if self.wakes_threads && !self.backlog.wakers.is_empty() && self.has_work() {
            wakers.append(&mut self.backlog.wakers);
        }
        self.guard = None;
        if self.wakes_threads {
            self.wake_threads(due);
        }
        // A panic in a destructor or a waker cannot be reported to anyone, and must not end a
        // thread.
        for value in deferred_drops {
            _ = contain_panic("a destructor", || drop(value));
        }
        for waker in wakers {
            _ = contain_panic("a waker", || waker.wake());
        }
        if became_idle {
            self.shared.state_changed.notify_all();
        }
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        if self.guard.is_some() {
            self.unlock();
        }
    }
}

impl Deref for Locked<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        self.guard.as_ref().expect("the lock is held")
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut State {
        self.guard.as_mut().expect("the lock is held")
    }
}

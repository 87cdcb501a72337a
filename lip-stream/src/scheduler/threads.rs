//! The driver for games: readers that call devices, workers that run callbacks, and a watchdog.

use super::shared::{Locked, Shared};
use std::{io, sync::Arc, thread, time::Duration};

/// Every sleep ends early when there is work, so its length does not matter.
const SLEEP: Duration = Duration::from_secs(3600);

/// How long dropping a scheduler waits for threads that are inside a device or a callback.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub(super) struct ThreadCounts {
    running: usize,
    /// The readers that are not inside a device.
    pub(super) idle_readers: usize,
    pub(super) idle_workers: usize,
    /// The threads that wait for the scheduler to become idle.
    pub(super) idle_waiters: usize,
}

type Role = for<'a> fn(&'a Arc<Shared>, Locked<'a>) -> Locked<'a>;

impl Shared {
    pub(super) fn start_threads(self: &Arc<Self>) -> io::Result<()> {
        let mut state = self.lock();
        self.spawn_reader(&mut state)?;
        for _ in 0..self.options.workers {
            self.spawn_thread(&mut state, "lip worker", work)?;
        }
        self.spawn_thread(&mut state, "lip watchdog", watch)
    }

    fn spawn_reader(self: &Arc<Self>, state: &mut Locked<'_>) -> io::Result<()> {
        self.spawn_thread(state, "lip reader", read)?;
        state.threads.idle_readers += 1;
        Ok(())
    }

    fn spawn_thread(
        self: &Arc<Self>,
        state: &mut Locked<'_>,
        name: &str,
        role: Role,
    ) -> io::Result<()> {
        let shared = self.clone();
        thread::Builder::new().name(name.into()).spawn(move || {
            let mut state = role(&shared, shared.lock());
            state.unlocked(|| ());
            state.threads.running -= 1;
            shared.state_changed.notify_all();
        })?;
        state.threads.running += 1;
        Ok(())
    }

    pub(super) fn wait_until_idle(&self) {
        let mut state = self.lock();
        state.threads.idle_waiters += 1;
        while !state.is_idle() {
            state.wait(&self.state_changed, SLEEP);
        }
        state.threads.idle_waiters -= 1;
    }

    /// Cancels every request and stops every thread. A thread that is blocked ends when it can.
    pub(super) fn close(&self) {
        let (mut state, since) = (self.lock(), self.clock.now());
        state.close();
        self.read_due.notify_all();
        self.call_due.notify_all();
        self.state_changed.notify_all();
        while state.threads.running > 0
            && let Some(left) = CLOSE_TIMEOUT.checked_sub(self.clock.now() - since)
        {
            state.wait(&self.state_changed, left);
        }
    }
}

/// The loop of a reader thread. Each reader plans its own next read, at the last moment. One spare
/// reader is kept, so there is one more than the most reads that were ever in flight at once.
fn read<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    while !state.closed {
        if let Some(id) = state.internal_calls.pop_front() {
            state = shared.call(state, id);
            continue;
        }
        let Some(task) = shared.start_read_unless_stalled(&mut state) else {
            if state.internal_calls.is_empty() {
                state.wait(&shared.read_due, SLEEP);
            }
            continue;
        };
        let drive = task.drive;
        state.threads.idle_readers -= 1;
        if state.threads.idle_readers == 0 {
            // If no thread can be started, fewer reads overlap, which is harmless.
            _ = shared.spawn_reader(&mut state);
        }
        let completed = state.unlocked(|| task.perform());
        state.threads.idle_readers += 1;
        shared.complete_real_time_read(&mut state, drive, completed);
    }
    state
}

/// The loop of a worker thread, which runs callbacks.
fn work<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    while !state.closed {
        if let Some(id) = state.calls.pop_front() {
            state = shared.call(state, id);
        } else {
            state.threads.idle_workers += 1;
            state.wait(&shared.call_due, SLEEP);
            state.threads.idle_workers -= 1;
        }
    }
    state
}

/// The loop of the watchdog thread, which times out stalled reads. Their threads and buffers are
/// replaced.
fn watch<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    while !state.closed {
        let patience = shared.time_out_stalled_reads(&mut state);
        state.wait(&shared.state_changed, patience.min(SLEEP));
    }
    state
}

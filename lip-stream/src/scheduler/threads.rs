//! The driver for games: readers that call devices, workers that run callbacks, and a watchdog.

use super::shared::{Locked, Shared};
use std::{io, sync::Arc, thread, time::Duration};

/// Every sleep ends early when there is work, so its length does not matter.
const SLEEP: Duration = Duration::from_secs(3600);

/// How long dropping a scheduler waits for threads that are inside a device or a callback.
const FAREWELL: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub(super) struct Crew {
    threads: usize,
    /// The readers that are not inside a device.
    pub(super) idle_readers: usize,
    pub(super) idle_workers: usize,
    /// The threads that wait for the scheduler to become idle.
    pub(super) watchers: usize,
}

type Role = for<'a> fn(&'a Arc<Shared>, Locked<'a>) -> Locked<'a>;

impl Shared {
    pub(super) fn start_threads(self: &Arc<Self>) -> io::Result<()> {
        let mut state = self.lock();
        self.hire_reader(&mut state)?;
        for _ in 0..self.options.workers {
            self.hire(&mut state, "lip worker", work)?;
        }
        self.hire(&mut state, "lip watchdog", watch)
    }

    fn hire_reader(self: &Arc<Self>, state: &mut Locked<'_>) -> io::Result<()> {
        self.hire(state, "lip reader", read)?;
        state.crew.idle_readers += 1;
        Ok(())
    }

    fn hire(self: &Arc<Self>, state: &mut Locked<'_>, name: &str, role: Role) -> io::Result<()> {
        let shared = self.clone();
        thread::Builder::new().name(name.into()).spawn(move || {
            let mut state = role(&shared, shared.lock());
            state.unlocked(|| ());
            state.crew.threads -= 1;
            shared.quiet.notify_all();
        })?;
        state.crew.threads += 1;
        Ok(())
    }

    pub(super) fn wait_until_idle(&self) {
        let mut state = self.lock();
        state.crew.watchers += 1;
        while !state.is_idle() {
            state.wait(&self.quiet, SLEEP);
        }
        state.crew.watchers -= 1;
    }

    /// Cancels every request and stops every thread. A thread that is blocked ends when it can.
    pub(super) fn close(&self) {
        let (mut state, since) = (self.lock(), self.clock.now());
        state.close();
        self.read_due.notify_all();
        self.call_due.notify_all();
        self.quiet.notify_all();
        while state.crew.threads > 0
            && let Some(left) = FAREWELL.checked_sub(self.clock.now() - since)
        {
            state.wait(&self.quiet, left);
        }
    }
}

/// The loop of a reader thread. Each reader plans its own next read, at the last moment. One spare
/// reader is kept, so there is one more than the most reads that were ever in flight at once.
fn read<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    while !state.closed {
        if let Some(id) = state.quick_calls.pop_front() {
            state = shared.call(state, id);
            continue;
        }
        let Some(task) = shared.launch_unless_stalled(&mut state) else {
            if state.quick_calls.is_empty() {
                state.wait(&shared.read_due, SLEEP);
            }
            continue;
        };
        let drive = task.drive;
        state.crew.idle_readers -= 1;
        if state.crew.idle_readers == 0 {
            // If no thread can be started, fewer reads overlap, which is harmless.
            _ = shared.hire_reader(&mut state);
        }
        let landing = state.unlocked(|| task.perform());
        state.crew.idle_readers += 1;
        shared.land_in_real_time(&mut state, drive, landing);
    }
    state
}

/// The loop of a worker thread, which runs callbacks.
fn work<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    while !state.closed {
        if let Some(id) = state.calls.pop_front() {
            state = shared.call(state, id);
        } else {
            state.crew.idle_workers += 1;
            state.wait(&shared.call_due, SLEEP);
            state.crew.idle_workers -= 1;
        }
    }
    state
}

/// The loop of the watchdog thread, which times out stalled reads. Their threads and buffers are
/// replaced.
fn watch<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    while !state.closed {
        let patience = shared.give_up_stalled_reads(&mut state);
        state.wait(&shared.quiet, patience.min(SLEEP));
    }
    state
}

//! The driver for games: readers that call devices, workers that run callbacks, and a watchdog.

use super::{
    limits::MAX_STALLED_READS,
    shared::{Locked, Shared},
    task::Landing,
};
use crate::device::DriveId;
use std::{collections::HashMap, io, sync::Arc, thread, time::Duration};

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
    /// The threads that wait for the scheduler to fall idle.
    pub(super) watchers: usize,
    /// How many reads of each drive were given up and have not returned.
    stalled: HashMap<DriveId, usize>,
}

type Role = for<'a> fn(&'a Arc<Shared>, Locked<'a>) -> Locked<'a>;

impl Shared {
    pub(super) fn start_threads(self: &Arc<Self>) -> io::Result<()> {
        let mut state = self.lock();
        self.hire_reader(&mut state)?;
        (0..self.options.workers).try_for_each(|_| self.hire(&mut state, "lip worker", work))?;
        self.hire(&mut state, "lip watchdog", watch)
    }

    fn hire_reader(self: &Arc<Self>, state: &mut Locked<'_>) -> io::Result<()> {
        self.hire(state, "lip reader", read).inspect(|()| state.crew.idle_readers += 1)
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

    /// Ends every request and thread. One that is held up ends by itself when it can.
    pub(super) fn close(&self) {
        let (mut state, since) = (self.lock(), self.clock.now());
        state.close();
        [&self.read_due, &self.call_due, &self.quiet].into_iter().for_each(|it| it.notify_all());
        while state.crew.threads > 0
            && let Some(left) = FAREWELL.checked_sub(self.clock.now() - since)
        {
            state.wait(&self.quiet, left);
        }
    }
}

/// Each reader plans its own next read, at the last moment. One spare reader is kept, so there are
/// as many as reads were ever in flight at once, and one more.
fn read<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    while !state.closed {
        if let Some(id) = state.quick_calls.pop_front() {
            state = shared.call(state, id);
            continue;
        }
        let Some(task) = shared.launch(&mut state) else {
            state.wait(&shared.read_due, SLEEP);
            continue;
        };
        let drive = task.drive;
        if state.crew.stalled.get(&drive).is_some_and(|&count| count >= MAX_STALLED_READS) {
            let why = format!("{MAX_STALLED_READS} earlier reads of its drive have not returned");
            shared.land(&mut state, timed_out(task.id, why));
            state.discard(task);
            continue;
        }
        state.crew.idle_readers -= 1;
        if state.crew.idle_readers == 0 {
            // Without another thread, reads only overlap less.
            _ = shared.hire_reader(&mut state);
        }
        let landing = state.unlocked(|| task.perform());
        state.crew.idle_readers += 1;
        if !shared.land(&mut state, landing) {
            state.crew.stalled.entry(drive).and_modify(|count| *count -= 1);
            state.crew.stalled.retain(|_, count| *count > 0);
        }
    }
    state
}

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

/// Gives up the reads that stall. Their threads and buffers are replaced.
fn watch<'a>(shared: &'a Arc<Shared>, mut state: Locked<'a>) -> Locked<'a> {
    let limit = shared.options.stall_limit;
    while !state.closed {
        let oldest =
            state.flights.values().next().map(|it| (it.read.id, it.read.layout.drive, it.started));
        let age = oldest.map_or(Duration::ZERO, |it| shared.clock.now().saturating_sub(it.2));
        match oldest {
            Some((id, drive, _)) if age >= limit => {
                *state.crew.stalled.entry(drive).or_default() += 1;
                shared
                    .land(&mut state, timed_out(id, format!("the read took more than {limit:?}")));
                state.unlocked(|| ());
            }
            _ => state.wait(&shared.quiet, (limit - age).min(SLEEP)),
        }
    }
    state
}

fn timed_out(id: u64, why: String) -> Landing {
    Landing { id, buffer: None, result: Err(io::Error::new(io::ErrorKind::TimedOut, why)) }
}

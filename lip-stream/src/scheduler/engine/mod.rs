//! The driver for engines that have I/O and threads of their own: they take the work, and do it.

mod job;
mod read;

pub use job::EngineJob;
pub use read::EngineRead;

use super::{Driver, SchedulerHandle, shared::Locked};
use job::Duty;
use read::Reading;
use std::{
    collections::VecDeque,
    io,
    task::{Context, Poll, Waker},
};

/// What a scheduler with [`Driver::Engine`] needs its engine to do.
#[derive(Debug)]
#[must_use = "work that is dropped fails"]
pub enum Work {
    /// For the engine's own I/O.
    Read(EngineRead),
    /// For the engine's pool of threads.
    Job(EngineJob),
}

/// Work of the loader's that may block.
type Errand = Box<dyn FnOnce() + Send>;

/// The work that is in no other queue, and who waits for any.
#[derive(Default)]
pub(super) struct Backlog {
    /// The reads that the engine has finished a part of.
    unfinished: VecDeque<Reading>,
    errands: VecDeque<Errand>,
    pub(super) wakers: Vec<Waker>,
}

impl Backlog {
    pub(super) fn is_empty(&self) -> bool {
        self.unfinished.is_empty() && self.errands.is_empty()
    }
}

impl SchedulerHandle {
    /// The next thing that the engine is to do, if there is any now. It never waits.
    ///
    /// A read is planned when it is taken, so take work only when you can start it. Any thread may,
    /// and any number of pieces may be under way. Other drivers have no work to give.
    #[must_use]
    pub fn try_work(&self) -> Option<Work> {
        self.take_work(self.shared.lock()).ok()
    }

    /// As [`try_work`](Self::try_work), but has the waker of `context` woken once when there is work.
    /// Gives `None` after the scheduler has been dropped, and with another driver.
    ///
    /// The waker may be called within any call to the scheduler or its loader, so it must only
    /// signal, and not do the work.
    pub fn poll_work(&self, context: &mut Context<'_>) -> Poll<Option<Work>> {
        let waker = context.waker().clone();
        match self.take_work(self.shared.lock()) {
            Ok(work) => Poll::Ready(Some(work)),
            Err(state) if state.closed || self.options().driver != Driver::Engine => {
                Poll::Ready(None)
            }
            Err(mut state) => {
                match state.backlog.wakers.iter().any(|known| known.will_wake(&waker)) {
                    true => state.discard(waker),
                    false => state.backlog.wakers.push(waker),
                }
                Poll::Pending
            }
        }
    }

    /// Reads come first, as a drive can then work while the jobs run. Without work, the lock is kept.
    fn take_work<'a>(&'a self, mut state: Locked<'a>) -> Result<Work, Locked<'a>> {
        let shared = &self.shared;
        if state.closed || self.options().driver != Driver::Engine {
            return Err(state);
        }
        shared.give_up_stalled_reads(&mut state);
        let unfinished = state.backlog.unfinished.pop_front();
        if let Some(reading) =
            unfinished.or_else(|| shared.launch_unless_stalled(&mut state).map(Reading::new))
        {
            drop(state);
            return Ok(reading.into_work(shared.clone()));
        }
        let call = state.quick_calls.pop_front().or_else(|| state.calls.pop_front());
        match call.map(Duty::Call).or_else(|| state.backlog.errands.pop_front().map(Duty::Errand)) {
            Some(duty) => Ok(Work::Job(EngineJob::new(shared.clone(), &mut state, duty))),
            None => Err(state),
        }
    }

    /// Has the engine run `errand` as a job that may block.
    pub(crate) fn add_errand(&self, errand: Errand) {
        self.shared.lock().backlog.errands.push_back(errand);
    }

    /// Does what the watchdog of [`Driver::Threads`] does, for an engine that waits for work.
    pub(crate) fn watch_engine(&self) {
        if self.options().driver == Driver::Engine {
            self.shared.give_up_stalled_reads(&mut self.shared.lock());
        }
    }
}

fn dropped(what: &str) -> io::Error {
    io::Error::other(format!("the engine has dropped a {what} of the scheduler"))
}

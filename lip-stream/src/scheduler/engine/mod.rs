//! The driver for engines that have their own I/O and threads. The engine takes work and runs it.

mod job;
mod read;

pub use job::EngineJob;
pub use read::EngineRead;

use super::{Driver, SchedulerHandle, shared::Locked};
use job::JobKind;
use read::SplitRead;
use std::{
    collections::VecDeque,
    io,
    task::{Context, Poll, Waker},
};

/// What a scheduler with [`Driver::Engine`] needs its engine to do.
#[derive(Debug)]
#[must_use = "work that is dropped fails"]
pub enum Work {
    /// A read for the engine's own I/O.
    Read(EngineRead),
    /// A job for the engine's pool of threads.
    Job(EngineJob),
}

/// Work that the loader has queued, and that may block.
type LoaderJob = Box<dyn FnOnce() + Send>;

/// The engine's work that is in no other queue, and the wakers that wait for any work.
#[derive(Default)]
pub(super) struct Backlog {
    /// The reads that the engine has only partly finished.
    unfinished: VecDeque<SplitRead>,
    loader_jobs: VecDeque<LoaderJob>,
    pub(super) wakers: Vec<Waker>,
}

impl Backlog {
    pub(super) fn is_empty(&self) -> bool {
        self.unfinished.is_empty() && self.loader_jobs.is_empty()
    }
}

impl SchedulerHandle {
    /// Takes the engine's next piece of work, or returns `None` if there is none now. Never waits.
    ///
    /// A read is planned when it is taken, so take work only when you can start it. Any thread may
    /// call this, and any amount of work may be in flight. With another driver there is never any.
    #[must_use]
    pub fn try_work(&self) -> Option<Work> {
        self.take_work(self.shared.lock()).ok()
    }

    /// As [`try_work`](Self::try_work), but if there is no work, the waker of `context` is woken
    /// once when there is some. Gives `None` after the scheduler has been dropped, and with another
    /// driver.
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
                    true => state.drop_later(waker),
                    false => state.backlog.wakers.push(waker),
                }
                Poll::Pending
            }
        }
    }

    /// Takes the next piece of work, or returns the lock if there is none. Reads come first, so
    /// that the drive is busy while the jobs run.
    fn take_work<'a>(&'a self, mut state: Locked<'a>) -> Result<Work, Locked<'a>> {
        let shared = &self.shared;
        if state.closed || self.options().driver != Driver::Engine {
            return Err(state);
        }
        shared.time_out_stalled_reads(&mut state);
        let unfinished = state.backlog.unfinished.pop_front();
        if let Some(split_read) =
            unfinished.or_else(|| shared.start_read_unless_stalled(&mut state).map(SplitRead::new))
        {
            drop(state);
            return Ok(split_read.into_work(shared.clone()));
        }
        let call = state.internal_calls.pop_front().or_else(|| state.calls.pop_front());
        match call
            .map(JobKind::Call)
            .or_else(|| state.backlog.loader_jobs.pop_front().map(JobKind::LoaderJob))
        {
            Some(kind) => Ok(Work::Job(EngineJob::new(shared.clone(), &mut state, kind))),
            None => Err(state),
        }
    }

    /// Queues `loader_job` for the engine to run, as a job that may block.
    pub(crate) fn add_loader_job(&self, loader_job: LoaderJob) {
        self.shared.lock().backlog.loader_jobs.push_back(loader_job);
    }

    /// Fails stalled reads, as the watchdog of [`Driver::Threads`] does. This is needed while the
    /// engine waits for work, since it then takes none.
    pub(crate) fn watch_engine(&self) {
        if self.options().driver == Driver::Engine {
            self.shared.time_out_stalled_reads(&mut self.shared.lock());
        }
    }
}

fn dropped(what: &str) -> io::Error {
    io::Error::other(format!("the engine has dropped a {what} of the scheduler"))
}

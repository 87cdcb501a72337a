//! Work for the engine's pool of threads.

use super::{LoaderJob, dropped};
use crate::scheduler::{RequestId, shared::Shared, state::State, task::ReadTask};
use std::{fmt, sync::Arc};

/// A job to [`run`](Self::run) on any thread. Most jobs decode one block.
///
/// Jobs may run in any order, and at the same time. Dropping a job without running it fails its
/// request.
#[must_use = "a job that is dropped fails"]
pub struct EngineJob {
    shared: Arc<Shared>,
    /// `None` only after `run` or `drop` has taken it.
    kind: Option<JobKind>,
}

pub(super) enum JobKind {
    /// Passes a request's arrivals to its callback.
    Call(RequestId),
    /// Reads from a device that is not one of the engine's files.
    Read(Box<ReadTask>),
    LoaderJob(LoaderJob),
}

impl EngineJob {
    pub(super) fn new(shared: Arc<Shared>, state: &mut State, kind: JobKind) -> Self {
        state.running_calls += 1;
        Self { shared, kind: Some(kind) }
    }

    /// Whether the job calls a device, and so may wait for a drive. Other jobs only compute.
    #[must_use]
    pub fn may_block(&self) -> bool {
        !matches!(self.kind, Some(JobKind::Call(_)))
    }

    /// Does the job. A panic in a callback or a device becomes an error of its request.
    pub fn run(mut self) {
        let shared = &self.shared;
        match self.kind.take() {
            Some(JobKind::Call(id)) => drop(shared.call(shared.lock(), id)),
            Some(JobKind::Read(task)) => {
                let (drive, completed) = (task.drive, task.perform());
                shared.complete_real_time_read(&mut shared.lock(), drive, completed);
            }
            Some(JobKind::LoaderJob(loader_job)) => loader_job(),
            None => {}
        }
    }
}

impl Drop for EngineJob {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        match self.kind.take() {
            // This job was to report the failure, so nothing more can be done.
            Some(JobKind::Call(id))
                if state.requests.get(&id).is_none_or(|active| active.failed) =>
            {
                state.cancel(id);
            }
            Some(JobKind::Call(id)) => {
                state.withdraw(id);
                state.fail(id, dropped("job").into());
            }
            Some(JobKind::Read(task)) => {
                let (drive, completed) =
                    (task.drive, state.unlocked(|| task.end(Err(dropped("job")))));
                self.shared.complete_real_time_read(&mut state, drive, completed);
            }
            Some(JobKind::LoaderJob(loader_job)) => state.drop_later(loader_job),
            None => {}
        }
        state.running_calls -= 1;
    }
}

impl fmt::Debug for EngineJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EngineJob").field("may_block", &self.may_block()).finish_non_exhaustive()
    }
}

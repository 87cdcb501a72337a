//! Work for the engine's pool of threads.

use super::{Errand, dropped};
use crate::scheduler::{RequestId, shared::Shared, state::State, task::Task};
use std::{fmt, sync::Arc};

/// A job to [`run`](Self::run) on any thread. Most jobs decode one block.
///
/// Jobs may run in any order, and at the same time. Dropping a job without running it fails its
/// request.
#[must_use = "a job that is dropped fails"]
pub struct EngineJob {
    shared: Arc<Shared>,
    /// `None` only after `run` or `drop` has taken it.
    duty: Option<Duty>,
}

pub(super) enum Duty {
    /// Passes a request's arrivals to its callback.
    Call(RequestId),
    /// Reads from a device that is not one of the engine's files.
    Read(Box<Task>),
    Errand(Errand),
}

impl EngineJob {
    pub(super) fn new(shared: Arc<Shared>, state: &mut State, duty: Duty) -> Self {
        state.running_calls += 1;
        Self { shared, duty: Some(duty) }
    }

    /// Whether the job calls a device, and so may wait for a drive. Other jobs only compute.
    #[must_use]
    pub fn may_block(&self) -> bool {
        !matches!(self.duty, Some(Duty::Call(_)))
    }

    /// Does the job. A panic in a callback or a device becomes an error of its request.
    pub fn run(mut self) {
        let shared = &self.shared;
        match self.duty.take() {
            Some(Duty::Call(id)) => drop(shared.call(shared.lock(), id)),
            Some(Duty::Read(task)) => {
                let (drive, landing) = (task.drive, task.perform());
                shared.land_in_real_time(&mut shared.lock(), drive, landing);
            }
            Some(Duty::Errand(errand)) => errand(),
            None => {}
        }
    }
}

impl Drop for EngineJob {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        match self.duty.take() {
            // This job was to report the failure, so nothing more can be done.
            Some(Duty::Call(id)) if state.jobs.get(&id).is_none_or(|job| job.failed) => {
                state.cancel(id);
            }
            Some(Duty::Call(id)) => {
                state.withdraw(id);
                state.fail(id, dropped("job").into());
            }
            Some(Duty::Read(task)) => {
                let (drive, landing) =
                    (task.drive, state.unlocked(|| task.end(Err(dropped("job")))));
                self.shared.land_in_real_time(&mut state, drive, landing);
            }
            Some(Duty::Errand(errand)) => state.discard(errand),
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

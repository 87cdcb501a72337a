//! The state that one piece of work in an update has access to.

use super::{
    LoadError,
    graph::{Graph, ReleasedNode},
    requests::LoadRequest,
    transfers::Transfers,
};
use crate::{limits::MAX_ERRORS, mount::Mounts};
use lip::{ItemId, Storage};
use std::{collections::VecDeque, sync::Arc, task::Waker};

pub(super) type LoadGraph = Graph<Arc<LoadRequest>>;

/// The loader's parts, with the graph locked.
///
/// No engine code may run while the graph is locked, because it could ask a handle for its progress
/// and deadlock. Freeing an item runs destructors, so unloads are deferred through `after_unlock`.
pub(super) struct UpdateContext<'a> {
    pub(super) graph: &'a mut LoadGraph,
    pub(super) mounts: &'a mut Mounts,
    pub(super) transfers: &'a mut Transfers,
    pub(super) storage: &'a mut Storage,
    pub(super) errors: &'a mut ErrorLog,
    pub(super) after_unlock: &'a mut AfterUnlock,
    /// The piece should end after about this many steps.
    pub(super) limit: usize,
}

/// Work that is deferred until the graph is unlocked.
#[derive(Default)]
pub(super) struct AfterUnlock {
    pub(super) unload: Vec<ItemId>,
    pub(super) wake: Vec<Waker>,
}

impl AfterUnlock {
    pub(super) fn run(&mut self, storage: &mut Storage) {
        self.unload.drain(..).for_each(|item| storage.unload_streamed(item));
        self.wake.drain(..).for_each(Waker::wake);
    }
}

impl UpdateContext<'_> {
    /// Calls `step` until it has no more work or `limit` is reached, and lets the graph propagate
    /// its changes between calls. Returns the total steps, or `None` if there was no work.
    pub(super) fn repeat(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Option<usize>,
    ) -> Option<usize> {
        let mut steps = step(self)?;
        loop {
            steps += self.graph.work(self.limit.saturating_sub(steps));
            let may_go_on = steps < self.limit && !self.graph.is_busy();
            if !may_go_on {
                return Some(steps);
            }
            match step(self) {
                Some(more) => steps += more,
                None => return Some(steps),
            }
        }
    }

    /// Cancels the transfer of a released node, and queues its item for unloading.
    pub(super) fn discard(&mut self, released: &ReleasedNode) {
        self.transfers.cancel(released.node);
        self.after_unlock.unload.extend(released.unload);
    }
}

/// The latest errors, for [`take_errors`](super::Loader::take_errors).
#[derive(Default)]
pub(super) struct ErrorLog(VecDeque<LoadError>);

impl ErrorLog {
    pub(super) fn add(&mut self, error: LoadError) {
        if self.0.len() == MAX_ERRORS {
            self.0.pop_front();
        }
        self.0.push_back(error);
    }

    pub(super) fn take(&mut self) -> Vec<LoadError> {
        self.0.drain(..).collect()
    }
}

//! What the clones of one handle share with the loader.

use super::{SharedState, progress::ProgressCounter};
use crate::{
    Priority,
    loader::{
        LoadError, LoadProgress, LoadState,
        graph::{NodeId, Watcher},
    },
    sync::lock,
};
use lip::ItemId;
use std::{
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicU8, AtomicU32, Ordering::SeqCst, fence},
    },
    task::Waker,
};

/// What was asked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::loader) enum RequestKey {
    Item(ItemId),
    List(u64),
    Items(Arc<[ItemId]>),
}

const LOADING: u8 = 0;
const READY: u8 = 1;
const FAILED: u8 = 2;
/// The loader has been dropped while the request was loading.
const ABANDONED: u8 = 3;

const NO_NODE: u32 = u32::MAX;

/// The state of one load. The struct is kept small, because a game may have one for each of its
/// items.
pub(in crate::loader) struct LoadRequest {
    pub(super) key: RequestKey,
    pub(super) shared: Arc<SharedState>,
    name: OnceLock<Box<str>>,
    state: AtomicU8,
    priority: AtomicU8,
    /// The number of handles. It increases from zero only while the shared inbox is locked.
    pub(super) handles: AtomicU32,
    /// The request's node in the graph, or `NO_NODE` before it has started and after it has ended.
    node: AtomicU32,
    /// The finder's failure count when the load was last requested.
    pub(super) failures_before: AtomicU32,
    /// The request's key in `Requests::finished`, or 0 if it is not there.
    pub(super) finished_key: AtomicU32,
    extras: OnceLock<Box<RequestExtras>>,
}

/// State that is allocated only once a request has failed, is awaited, or is asked for its
/// progress.
#[derive(Default)]
struct RequestExtras {
    /// Lock order: the graph first, then this.
    outcome: Mutex<RequestOutcome>,
    /// Lock order: this first, then the graph.
    counter: Mutex<ProgressCounter>,
}

#[derive(Default)]
struct RequestOutcome {
    /// The request's last error.
    error: Option<LoadError>,
    wakers: Vec<Waker>,
    /// How often the request has settled.
    settlements: u32,
}

impl Watcher for Arc<LoadRequest> {
    fn unsettle(&self) {
        self.state.store(LOADING, SeqCst);
    }
}

impl LoadRequest {
    pub(super) fn new(key: RequestKey, shared: Arc<SharedState>) -> Self {
        Self {
            key,
            shared,
            name: OnceLock::new(),
            state: LOADING.into(),
            priority: (Priority::Low as u8).into(),
            handles: 0.into(),
            node: NO_NODE.into(),
            failures_before: 0.into(),
            finished_key: 0.into(),
            extras: OnceLock::new(),
        }
    }

    /// The name by which the load was first requested.
    pub(in crate::loader) fn name(&self) -> Option<&str> {
        self.name.get().map(|name| &**name)
    }

    /// The requested item, if the request is for a single item.
    pub(in crate::loader) fn item(&self) -> Option<ItemId> {
        if let RequestKey::Item(id) = self.key { Some(id) } else { None }
    }

    pub(in crate::loader) fn node(&self) -> Option<NodeId> {
        Some(self.node.load(SeqCst)).filter(|&node| node != NO_NODE).map(NodeId)
    }

    pub(super) fn set_node(&self, node: Option<NodeId>) {
        self.node.store(node.map_or(NO_NODE, |node| node.0), SeqCst);
    }

    pub(super) fn priority(&self) -> Priority {
        [Priority::Low, Priority::Normal, Priority::High][usize::from(self.priority.load(SeqCst))]
    }

    /// Sets the priority. Returns whether it has changed.
    pub(super) fn set_priority(&self, priority: Priority) -> bool {
        self.priority.swap(priority as u8, SeqCst) != priority as u8
    }

    /// Records a first or repeated request. A load that failed for lack of room goes back to
    /// loading.
    pub(super) fn note_requested(&self, name: Option<&str>, priority: Priority) {
        self.priority.fetch_max(priority as u8, SeqCst);
        if let Some(name) = name {
            self.name.get_or_init(|| name.into());
        }
        if self.last_error().is_some_and(|error| error.lacks_room()) {
            _ = self.state.compare_exchange(FAILED, LOADING, SeqCst, SeqCst);
        }
    }

    pub(in crate::loader) fn is_ready(&self) -> bool {
        self.state.load(SeqCst) == READY
    }

    pub(in crate::loader) fn is_loading(&self) -> bool {
        matches!(self.state.load(SeqCst), LOADING | ABANDONED)
    }

    pub(in crate::loader) fn is_abandoned(&self) -> bool {
        self.state.load(SeqCst) == ABANDONED
    }

    pub(in crate::loader) fn state(&self) -> LoadState {
        match self.state.load(SeqCst) {
            READY => LoadState::Ready,
            FAILED if let Some(error) = self.last_error() => {
                LoadState::Failed(self.with_total(error))
            }
            _ => LoadState::Loading,
        }
    }

    pub(super) fn last_error(&self) -> Option<LoadError> {
        lock(&self.extras.get()?.outcome).error.clone()
    }

    /// If the error is a full pool, adds how much the whole load needs. That takes a walk of the
    /// graph, so it is done here, on the thread that asks for the error.
    fn with_total(&self, error: LoadError) -> LoadError {
        let Some(shortage) = error.shortage() else { return error };
        let bytes = self.count(|counter| counter.bytes_in(shortage.class));
        error.with_total(self.name(), bytes)
    }

    pub(in crate::loader) fn progress(&self) -> LoadProgress {
        self.count(ProgressCounter::progress)
    }

    fn count<T>(&self, read: impl FnOnce(&ProgressCounter) -> T) -> T {
        let extras = self.extras.get_or_init(Box::default);
        let settlement = (!self.is_loading()).then(|| lock(&extras.outcome).settlements);
        let mut counter = lock(&extras.counter);
        counter.update(self, settlement);
        read(&counter)
    }

    /// Publishes the load's result to its handles. Returns whether the state has changed.
    pub(super) fn settle(&self, error: Option<LoadError>, wakers: &mut Vec<Waker>) -> bool {
        let state = if error.is_some() { FAILED } else { READY };
        if error.is_some() {
            lock(&self.extras.get_or_init(Box::default).outcome).error = error;
        }
        let has_changed = self.state.swap(state, SeqCst) != state;
        if let Some(mut outcome) = self.outcome_after_change() {
            if state == READY {
                outcome.error = None;
            }
            if has_changed {
                outcome.settlements += 1;
            }
            wakers.append(&mut outcome.wakers);
        }
        has_changed
    }

    /// Ends a request whose loader has gone.
    pub(super) fn abandon(&self, wakers: &mut Vec<Waker>) {
        self.set_node(None);
        _ = self.state.compare_exchange(LOADING, ABANDONED, SeqCst, SeqCst);
        if let Some(mut outcome) = self.outcome_after_change() {
            wakers.extend(std::mem::take(&mut outcome.wakers));
        }
    }

    /// Locks the outcome after a change of state. The fence pairs with the one in
    /// `wake_when_settled`: either this call sees a new waker, or that waker's task sees the new
    /// state.
    fn outcome_after_change(&self) -> Option<std::sync::MutexGuard<'_, RequestOutcome>> {
        fence(SeqCst);
        self.extras.get().map(|extras| lock(&extras.outcome))
    }

    /// Registers a waker. The caller must check the state again afterwards, or it may miss a
    /// wake-up.
    pub(in crate::loader) fn wake_when_settled(&self, waker: &Waker) {
        let waker = waker.clone();
        let mut outcome = lock(&self.extras.get_or_init(Box::default).outcome);
        if !outcome.wakers.iter().any(|other| other.will_wake(&waker)) {
            outcome.wakers.push(waker);
        }
        drop(outcome);
        fence(SeqCst);
    }
}

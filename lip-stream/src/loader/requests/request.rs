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

/// It is kept small, as a game may have one for each of its items.
pub(in crate::loader) struct LoadRequest {
    pub(super) key: RequestKey,
    pub(super) shared: Arc<SharedState>,
    name: OnceLock<Box<str>>,
    state: AtomicU8,
    priority: AtomicU8,
    /// It rises from zero only under the lock of the desk's inbox.
    pub(super) handles: AtomicU32,
    /// Its root in the graph, from its start to its end.
    node: AtomicU32,
    /// The finder's count of failures when it was last asked for.
    pub(super) failures_before: AtomicU32,
    /// Its key among the finished loads, if it is there.
    pub(super) finished_key: AtomicU32,
    extras: OnceLock<Box<RequestExtras>>,
}

/// What only a request has that has failed, is awaited, or has been asked for its progress.
#[derive(Default)]
struct RequestExtras {
    /// The loader locks this with the graph locked.
    outcome: Mutex<RequestOutcome>,
    /// The graph is locked with this locked.
    counter: Mutex<ProgressCounter>,
}

#[derive(Default)]
struct RequestOutcome {
    /// The last error that it has failed with.
    error: Option<LoadError>,
    wakers: Vec<Waker>,
    /// How often it has settled.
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

    /// The name that it was first asked for by.
    pub(in crate::loader) fn name(&self) -> Option<&str> {
        self.name.get().map(|name| &**name)
    }

    /// The item, if it is the load of one.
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

    /// Says whether that is a change.
    pub(super) fn set_priority(&self, priority: Priority) -> bool {
        self.priority.swap(priority as u8, SeqCst) != priority as u8
    }

    /// Notes that it has been asked for, perhaps not for the first time.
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

    /// Adds to a lack of room what the whole load needs. That takes a count, which is left to
    /// whoever asks for the error.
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

    /// Tells the handles how the load has ended. Says whether that is news to them.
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

    /// With the fence in `wake_when_settled`, either this sees a new waker or its task sees the state.
    fn outcome_after_change(&self) -> Option<std::sync::MutexGuard<'_, RequestOutcome>> {
        fence(SeqCst);
        self.extras.get().map(|extras| lock(&extras.outcome))
    }

    /// The caller looks at the state again after this.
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

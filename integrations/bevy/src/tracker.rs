//! The priority and the outstanding bytes of each asset that is loading.

use crate::lock;
use bevy_asset::{AssetPath, AssetServer};
use bevy_platform::collections::HashMap;
use lip::ItemId;
use lip_stream::{
    Load, Loader, Priority, Requester,
    scheduler::{RequestId, SchedulerHandle},
};
use std::sync::{Arc, Mutex, Weak};

pub(crate) struct Trackers {
    registry: Arc<Registry>,
    /// Trackers that are kept alive until Bevy has loaded their asset, whose task may not have
    /// begun.
    waiting: Mutex<HashMap<(u64, AssetPath<'static>), Arc<Tracker>>>,
}

struct Registry {
    by_name: Mutex<HashMap<u64, Weak<Tracker>>>,
    scheduler: SchedulerHandle,
    requester: Requester,
}

/// The priority and progress of one asset, for as long as a load or a [`Progress`](crate::Progress)
/// holds the tracker.
pub(crate) struct Tracker {
    name_hash: u64,
    state: Mutex<State>,
    registry: Arc<Registry>,
}

#[derive(Default)]
struct State {
    priority: Option<Priority>,
    /// Bevy loads a file once for each label that is asked for, so there may be several.
    reads: Vec<Read>,
    /// The bytes that have not been copied, once they are known.
    remaining: Option<u64>,
    /// The largest value that `remaining` has had.
    size: Option<u64>,
    /// The other files that the asset has turned out to need.
    needs: Vec<(AssetPath<'static>, Arc<Tracker>)>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Read {
    File(RequestId),
    Items {
        load: Load,
        /// Whether further reads will follow, whose size is known only once these items have
        /// arrived.
        leads_to_more: bool,
    },
}

/// Keeps a read registered with its tracker, until this guard is dropped.
pub(crate) struct Tracking {
    tracker: Arc<Tracker>,
    read: Read,
}

impl Trackers {
    pub(crate) fn new(loader: &Loader) -> Self {
        let (scheduler, requester) = (loader.scheduler().handle(), loader.requester());
        let registry = Registry { by_name: Mutex::default(), scheduler, requester };
        Self { registry: Arc::new(registry), waiting: Mutex::default() }
    }

    pub(crate) fn requester(&self) -> &Requester {
        &self.registry.requester
    }

    pub(crate) fn get(&self, name: &str) -> Arc<Tracker> {
        let name_hash = ItemId::hash_of(name);
        let mut by_name = lock(&self.registry.by_name);
        let known = by_name.entry(name_hash).or_default();
        known.upgrade().unwrap_or_else(|| {
            let (state, registry) = (Mutex::default(), self.registry.clone());
            let tracker = Arc::new(Tracker { name_hash, state, registry });
            *known = Arc::downgrade(&tracker);
            tracker
        })
    }

    /// Keeps `tracker` until the asset at `path`, whose load has been asked for, is no longer loading.
    pub(crate) fn keep_while_loading(&self, tracker: Arc<Tracker>, path: AssetPath<'static>) {
        lock(&self.waiting).insert((tracker.name_hash, path), tracker);
    }

    pub(crate) fn forget_finished(&self, assets: &AssetServer) {
        lock(&self.waiting).retain(|(_, path), _| is_loading(assets, path));
    }
}

pub(crate) fn is_loading(assets: &AssetServer, path: &AssetPath) -> bool {
    assets.get_path_ids(path).into_iter().any(|id| assets.load_state(id).is_loading())
}

impl Tracker {
    pub(crate) fn priority(&self) -> Priority {
        *lock(&self.state).priority.get_or_insert_default()
    }

    /// Sets the priority, unless another load of the asset has a higher one.
    pub(crate) fn raise_priority(&self, priority: Priority) {
        if lock(&self.state).priority < Some(priority) {
            self.set_priority(priority);
        }
    }

    pub(crate) fn set_priority(&self, priority: Priority) {
        let mut state = lock(&self.state);
        state.priority = Some(priority);
        for read in &state.reads {
            match read {
                Read::File(request) => _ = self.registry.scheduler.set_priority(*request, priority),
                Read::Items { load, .. } => self.registry.requester.set_priority(load, priority),
            }
        }
        let needs = state.needs.clone();
        drop(state);
        needs.iter().for_each(|(_, needed)| needed.raise_priority(priority));
    }

    /// Starts a read at the asset's priority. The read follows later changes of that priority.
    pub(crate) fn track<T>(
        self: &Arc<Self>,
        start: impl FnOnce(Priority) -> (Read, T),
    ) -> (T, Tracking) {
        let mut state = lock(&self.state);
        let (read, started) = start(*state.priority.get_or_insert_default());
        state.reads.push(read.clone());
        (started, Tracking { tracker: self.clone(), read })
    }

    pub(crate) fn set_remaining(&self, bytes: u64) {
        let mut state = lock(&self.state);
        state.remaining = Some(bytes);
        state.size = state.size.max(Some(bytes));
    }

    /// The asset's size, or `None` while [`remaining`](Self::remaining) is a guess.
    pub(crate) fn size(&self) -> Option<u64> {
        lock(&self.state).size
    }

    /// The bytes that are still to arrive, or `None` if not even a guess is known yet.
    pub(crate) fn remaining(&self) -> Option<u64> {
        let state = lock(&self.state);
        let Some(Read::Items { load, leads_to_more }) = state.reads.first() else {
            return state.remaining;
        };
        let progress = load.progress();
        let guess = progress.total_bytes.saturating_mul(if *leads_to_more { 2 } else { 1 });
        Some(state.remaining.or((guess > 0).then_some(guess))?.saturating_sub(progress.bytes))
    }

    /// Notes that the asset needs another file of about `size` bytes, which gets its priority.
    #[cfg(feature = "cooked")]
    pub(crate) fn add_need(&self, path: AssetPath<'static>, needed: Arc<Self>, size: u64) {
        needed.raise_priority(self.priority());
        if needed.size().is_none() {
            needed.set_remaining(size);
        }
        let needs = &mut lock(&self.state).needs;
        if needs.iter().all(|(known, _)| *known != path) {
            needs.push((path, needed));
        }
    }

    pub(crate) fn needs(&self) -> Vec<(AssetPath<'static>, Arc<Self>)> {
        lock(&self.state).needs.clone()
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        let mut by_name = lock(&self.registry.by_name);
        // Another thread may have put a new tracker in its place.
        if by_name.get(&self.name_hash).is_some_and(|known| known.strong_count() == 0) {
            by_name.remove(&self.name_hash);
        }
    }
}

impl Drop for Tracking {
    fn drop(&mut self) {
        let reads = &mut lock(&self.tracker.state).reads;
        if let Some(position) = reads.iter().position(|read| *read == self.read) {
            reads.remove(position);
        }
    }
}

//! The state that the loader shares with handles on any thread: an inbox of requests, and the
//! graph.

use super::{LoadRequest, RequestKey};
use crate::{
    Priority,
    loader::{
        context::LoadGraph,
        fifo::{ByPriority, Fifo, PRIORITIES},
    },
    sync::lock,
};
use std::{
    borrow::Borrow,
    cmp::Ordering,
    collections::BTreeSet,
    sync::{
        Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

#[derive(Default)]
pub(in crate::loader) struct SharedState {
    inbox: Mutex<Inbox>,
    graph: RwLock<LoadGraph>,
    /// The number of awaited nodes that all progress counters together are tracking.
    pub(super) counted_nodes: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Inbox {
    /// All live requests. One is removed once the loader has seen that its last handle was dropped.
    requests: BTreeSet<ByKey>,
    changes: RequestChanges,
    is_closed: bool,
}

/// Queues of the requests that have changed. A request may be in a queue several times.
#[derive(Default)]
pub(super) struct RequestChanges {
    pub(super) requested: ByPriority<Fifo<Arc<LoadRequest>>>,
    pub(super) reprioritised: Fifo<Arc<LoadRequest>>,
    pub(super) dropped: Fifo<Arc<LoadRequest>>,
}

impl RequestChanges {
    pub(super) fn is_empty(&self) -> bool {
        self.requested.all(Fifo::is_empty)
            && self.reprioritised.is_empty()
            && self.dropped.is_empty()
    }
}

impl SharedState {
    pub(in crate::loader) fn read(&self) -> RwLockReadGuard<'_, LoadGraph> {
        self.graph.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(in crate::loader) fn write(&self) -> RwLockWriteGuard<'_, LoadGraph> {
        self.graph.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the request for `key`, which is created if necessary, and increments its handle
    /// count.
    pub(in crate::loader) fn add_request(
        self: &Arc<Self>,
        key: RequestKey,
        name: Option<&str>,
        priority: Priority,
    ) -> Arc<LoadRequest> {
        let mut inbox = lock(&self.inbox);
        let known = inbox.requests.get(&key).map(|it| it.0.clone());
        let request =
            known.clone().unwrap_or_else(|| Arc::new(LoadRequest::new(key, self.clone())));
        request.handles.fetch_add(1, SeqCst);
        request.note_requested(name, priority);
        if inbox.is_closed {
            request.abandon(&mut Vec::new());
            return request;
        }
        if known.is_none() {
            inbox.requests.insert(ByKey(request.clone()));
        }
        inbox.changes.requested[request.priority()].push(request.clone());
        request
    }

    /// Changes a request's priority. This does nothing if the request belongs to another loader.
    pub(in crate::loader) fn set_priority(
        self: &Arc<Self>,
        request: &Arc<LoadRequest>,
        priority: Priority,
    ) {
        if Arc::ptr_eq(self, &request.shared) && request.set_priority(priority) {
            self.queue_change(request, |changes| &mut changes.reprioritised);
        }
    }

    fn queue_change(
        &self,
        request: &Arc<LoadRequest>,
        queue: fn(&mut RequestChanges) -> &mut Fifo<Arc<LoadRequest>>,
    ) {
        let mut inbox = lock(&self.inbox);
        if !inbox.is_closed {
            queue(&mut inbox.changes).push(request.clone());
        }
    }

    pub(super) fn take_changes(&self, changes: &mut RequestChanges) {
        let new = &mut lock(&self.inbox).changes;
        for priority in PRIORITIES {
            changes.requested[priority].append(&mut new.requested[priority]);
        }
        changes.reprioritised.append(&mut new.reprioritised);
        changes.dropped.append(&mut new.dropped);
    }

    pub(super) fn has_changes(&self) -> bool {
        !lock(&self.inbox).changes.is_empty()
    }

    /// Removes a request, unless it has gained a handle again. Returns whether it was removed.
    pub(super) fn remove_if_unused(&self, request: &Arc<LoadRequest>) -> bool {
        let mut inbox = lock(&self.inbox);
        let current = inbox.requests.get(&request.key);
        current.is_some_and(|it| Arc::ptr_eq(&it.0, request))
            && request.handles.load(SeqCst) == 0
            && inbox.requests.remove(&request.key)
    }

    /// Abandons all requests. This also breaks the `Arc` cycles between them and the shared state.
    pub(super) fn close(&self) {
        let closed = Inbox { is_closed: true, ..Inbox::default() };
        let inbox = std::mem::replace(&mut *lock(&self.inbox), closed);
        let mut wakers = Vec::new();
        for request in &inbox.requests {
            request.0.abandon(&mut wakers);
        }
        let graph = std::mem::take(&mut *self.write());
        drop(graph);
        wakers.into_iter().for_each(std::task::Waker::wake);
    }
}

impl LoadRequest {
    /// Increments the handle count. The caller must have a handle already.
    pub(in crate::loader) fn add_handle(&self) {
        assert!(self.handles.fetch_add(1, SeqCst) < u32::MAX / 2, "a load has too many clones");
    }

    /// Increments the handle count unless it is zero. Returns whether it did.
    pub(super) fn try_add_handle(&self) -> bool {
        self.handles.fetch_update(SeqCst, SeqCst, |it| (it > 0).then(|| it + 1)).is_ok()
    }

    pub(in crate::loader) fn drop_handle(self: &Arc<Self>) {
        if self.handles.fetch_sub(1, SeqCst) == 1 {
            self.shared.queue_change(self, |changes| &mut changes.dropped);
        }
    }

    pub(in crate::loader) fn shared(&self) -> &Arc<SharedState> {
        &self.shared
    }
}

struct ByKey(Arc<LoadRequest>);

impl Borrow<RequestKey> for ByKey {
    fn borrow(&self) -> &RequestKey {
        &self.0.key
    }
}

impl Ord for ByKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key.cmp(&other.0.key)
    }
}

impl PartialOrd for ByKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ByKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for ByKey {}

//! Where any thread leaves its requests for the loader, and reads the graph.

use super::{Key, Request};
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
pub(in crate::loader) struct Desk {
    inbox: Mutex<Inbox>,
    graph: RwLock<LoadGraph>,
    /// How many nodes all progress counters together are waiting for.
    pub(super) counted_nodes: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Inbox {
    /// Each request, until the loader has seen that its last handle has gone.
    requests: BTreeSet<ByKey>,
    notes: Notes,
    is_closed: bool,
}

/// What has happened to requests. One may stand in a queue several times.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) asked: ByPriority<Fifo<Arc<Request>>>,
    pub(super) reprioritised: Fifo<Arc<Request>>,
    pub(super) dropped: Fifo<Arc<Request>>,
}

impl Notes {
    pub(super) fn is_empty(&self) -> bool {
        self.asked.all(Fifo::is_empty) && self.reprioritised.is_empty() && self.dropped.is_empty()
    }
}

impl Desk {
    pub(in crate::loader) fn read(&self) -> RwLockReadGuard<'_, LoadGraph> {
        self.graph.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(in crate::loader) fn write(&self) -> RwLockWriteGuard<'_, LoadGraph> {
        self.graph.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The request for `key`, with one more handle counted. It is made if there is none.
    pub(in crate::loader) fn ask(
        self: &Arc<Self>,
        key: Key,
        name: Option<&str>,
        priority: Priority,
    ) -> Arc<Request> {
        let mut inbox = lock(&self.inbox);
        let known = inbox.requests.get(&key).map(|it| it.0.clone());
        let request = known.clone().unwrap_or_else(|| Arc::new(Request::new(key, self.clone())));
        request.handles.fetch_add(1, SeqCst);
        request.note_asked(name, priority);
        if inbox.is_closed {
            request.abandon(&mut Vec::new());
            return request;
        }
        if known.is_none() {
            inbox.requests.insert(ByKey(request.clone()));
        }
        inbox.notes.asked[request.priority()].push(request.clone());
        request
    }

    /// Does nothing for a request of another loader.
    pub(in crate::loader) fn set_priority(
        self: &Arc<Self>,
        request: &Arc<Request>,
        priority: Priority,
    ) {
        if Arc::ptr_eq(self, &request.desk) && request.set_priority(priority) {
            self.note(request, |notes| &mut notes.reprioritised);
        }
    }

    fn note(&self, request: &Arc<Request>, queue: fn(&mut Notes) -> &mut Fifo<Arc<Request>>) {
        let mut inbox = lock(&self.inbox);
        if !inbox.is_closed {
            queue(&mut inbox.notes).push(request.clone());
        }
    }

    pub(super) fn take_notes(&self, notes: &mut Notes) {
        let new = &mut lock(&self.inbox).notes;
        for priority in PRIORITIES {
            notes.asked[priority].append(&mut new.asked[priority]);
        }
        notes.reprioritised.append(&mut new.reprioritised);
        notes.dropped.append(&mut new.dropped);
    }

    pub(super) fn has_notes(&self) -> bool {
        !lock(&self.inbox).notes.is_empty()
    }

    /// Forgets a request, unless it has a handle again. Says whether it has.
    pub(super) fn retire(&self, request: &Arc<Request>) -> bool {
        let mut inbox = lock(&self.inbox);
        let current = inbox.requests.get(&request.key);
        current.is_some_and(|it| Arc::ptr_eq(&it.0, request))
            && request.handles.load(SeqCst) == 0
            && inbox.requests.remove(&request.key)
    }

    /// Ends all requests, which also frees what they and the desk keep of each other.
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

impl Request {
    /// Counts one more handle, for a caller that has one.
    pub(in crate::loader) fn add_handle(&self) {
        assert!(self.handles.fetch_add(1, SeqCst) < u32::MAX / 2, "a load has too many clones");
    }

    /// Counts one more handle, unless the last has gone.
    pub(super) fn try_add_handle(&self) -> bool {
        self.handles.fetch_update(SeqCst, SeqCst, |it| (it > 0).then(|| it + 1)).is_ok()
    }

    pub(in crate::loader) fn drop_handle(self: &Arc<Self>) {
        if self.handles.fetch_sub(1, SeqCst) == 1 {
            self.desk.note(self, |notes| &mut notes.dropped);
        }
    }

    pub(in crate::loader) fn desk(&self) -> &Arc<Desk> {
        &self.desk
    }
}

struct ByKey(Arc<Request>);

impl Borrow<Key> for ByKey {
    fn borrow(&self) -> &Key {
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

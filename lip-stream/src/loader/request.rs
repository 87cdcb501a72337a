//! The loader's side of a load, and how one begins.
//!
//! Each request counts on every item that it leads to, and items do not count on each other. So
//! items that need each other go together with the last request that leads to them.

use super::{
    Load, LoadError, LoadProgress, LoadState, Loader,
    handle::{Lease, Status},
    release::Release,
};
use crate::{
    Priority,
    mount::{List, Mounts},
    sync::lock,
};
use lip::ItemId;
use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Weak},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RequestId(u64);

/// What was asked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Item(ItemId),
    List(u64),
    Items(Arc<[ItemId]>),
}

pub(super) struct Request {
    pub(super) key: Key,
    pub(super) name: Option<Arc<str>>,
    pub(super) priority: Priority,
    pub(super) lease: Weak<Lease>,
    status: Status,
    /// The assets that it counts on, with those of earlier walks until this one has ended.
    pub(super) members: BTreeMap<ItemId, Member>,
    pub(super) walk: Walk,
    /// The queue of walks that it is in.
    pub(super) queued: Option<Priority>,
    /// The missing item that its last walk has failed for, which is not logged twice.
    pub(super) logged: Option<ItemId>,
}

/// One request's count on one asset.
pub(super) struct Member {
    pub(super) priority: Priority,
    /// The number of the walk that the other fields are about.
    pub(super) walk: u32,
    /// Whether the roots lead to it, and it is not only listed.
    pub(super) reached: bool,
    /// The member that they first led to it through.
    pub(super) referrer: Option<ItemId>,
    pub(super) arrived: bool,
    /// What it adds to the bytes, and to the total bytes, of the progress.
    pub(super) bytes: [u64; 2],
}

/// One pass from the roots over all that they need. It starts again whenever that may have changed.
#[derive(Default)]
pub(super) struct Walk {
    pub(super) number: u32,
    pub(super) listing: Option<Listing>,
    /// Whether it has begun with a list, even if that has been read.
    pub(super) has_list: bool,
    pub(super) frontier: Vec<Needs>,
    pub(super) reached: usize,
    /// The reached members that have not arrived.
    pub(super) awaited: usize,
    pub(super) progress: LoadProgress,
    pub(super) error: Option<LoadError>,
    pub(super) has_ended: bool,
}

/// Ids that are reached: the roots, or what one member refers to.
pub(super) struct Needs {
    pub(super) referrer: Option<ItemId>,
    pub(super) ids: Arc<[ItemId]>,
    /// How many have been seen to.
    pub(super) seen: usize,
}

/// How far a load list has been read: first its runs, then its other items.
pub(super) struct Listing {
    pub(super) list: List,
    pub(super) entry: usize,
    pub(super) in_run: u32,
}

/// A walk that waits for an asset.
#[derive(Clone, Copy)]
pub(super) struct Waiter {
    pub(super) request: RequestId,
    pub(super) walk: u32,
}

#[derive(Default)]
pub(super) struct Requests {
    pub(super) all: BTreeMap<RequestId, Request>,
    pub(super) by_key: BTreeMap<Key, RequestId>,
    made: u64,
    /// By priority, the requests that have somewhere to walk.
    pub(super) walks: [VecDeque<RequestId>; 3],
    /// Assets of which there is news, and who is to hear it.
    pub(super) news: VecDeque<(ItemId, Waiter)>,
    pub(super) releases: VecDeque<Release>,
}

impl Request {
    fn start_walk(&mut self, mounts: &Mounts) {
        let (list, roots) = match &self.key {
            Key::Item(ItemId::NULL) => (None, None),
            Key::Item(id) => {
                let list = mounts.list(id.name_hash()).filter(|it| it.list.roots.contains(id));
                (list, Some([*id].into()))
            }
            Key::List(hash) => {
                let list = mounts.list(*hash);
                let roots = list.as_ref().map(|it| it.list.roots.as_slice().into());
                (list, roots)
            }
            Key::Items(ids) => (None, Some(ids.clone())),
        };
        let no_roots = || LoadError::not_mounted(ItemId::NULL, self.name.as_deref());
        self.walk = Walk {
            number: self.walk.number.wrapping_add(1),
            has_list: list.is_some(),
            listing: list.map(|list| Listing { list, entry: 0, in_run: 0 }),
            error: roots.is_none().then(no_roots),
            frontier: roots.into_iter().map(|ids| Needs { referrer: None, ids, seen: 0 }).collect(),
            ..Walk::default()
        };
    }

    /// Has its handles say that it is loading again, if it has failed.
    pub(super) fn expect_retry(&self) {
        if self.walk.error.is_some() {
            lock(&self.status).0 = LoadState::Loading;
        }
    }

    /// Tells the handles where the walk stands.
    pub(super) fn publish(&self) {
        let Walk { has_ended, ref error, mut progress, .. } = self.walk;
        let mut state = LoadState::Loading;
        if has_ended {
            state = error.clone().map_or(LoadState::Ready, LoadState::Failed);
            (progress.items, progress.bytes) = (progress.total_items, progress.total_bytes);
        }
        *lock(&self.status) = (state, progress);
    }
}

impl Requests {
    /// Gives a request a turn to walk.
    pub(super) fn wake(&mut self, id: RequestId) {
        if let Some(request) = self.all.get_mut(&id).filter(|it| it.queued != Some(it.priority)) {
            request.queued = Some(request.priority);
            self.walks[request.priority as usize].push_back(id);
        }
    }

    pub(super) fn restart(&mut self, id: RequestId, mounts: &Mounts) {
        self.all.entry(id).and_modify(|request| request.start_walk(mounts));
        self.wake(id);
    }
}

impl Loader {
    pub(super) fn request(&mut self, key: Key, name: Option<&str>, priority: Priority) -> Load {
        let Requests { all, by_key, made, .. } = &mut self.requests;
        *made += 1;
        let id = *by_key.entry(key.clone()).or_insert(RequestId(*made));
        let is_new = id == RequestId(*made);
        let request = all.entry(id).or_insert_with(|| Request {
            key,
            name: None,
            priority,
            lease: Weak::new(),
            status: Status::default(),
            members: BTreeMap::new(),
            walk: Walk::default(),
            queued: None,
            logged: None,
        });
        let is_newly_named = request.name.is_none() && name.is_some();
        if is_newly_named {
            request.name = name.map(Into::into);
        }
        let priority = request.priority.max(priority);
        let lease = request.lease.upgrade().unwrap_or_else(|| {
            let (status, loader) = (request.status.clone(), self.sender.clone());
            Arc::new(Lease { request: id, status, loader })
        });
        request.lease = Arc::downgrade(&lease);
        if request.walk.has_ended
            && request.walk.error.as_ref().is_some_and(|it| it.shortage().is_some())
        {
            request.expect_retry();
            self.review.begin();
        }
        if is_new || is_newly_named {
            self.requests.restart(id, &self.mounts);
        }
        let load = Load(lease);
        self.set_priority(&load, priority);
        load
    }

    /// Changes how urgent a load is. An item that several need goes by the most urgent.
    pub fn set_priority(&mut self, load: &Load, priority: Priority) {
        let id = load.0.request;
        let request = self.requests.all.get_mut(&id).filter(|request| {
            Arc::ptr_eq(&request.status, &load.0.status) && request.priority != priority
        });
        if let Some(request) = request {
            request.priority = priority;
            if !request.walk.has_ended {
                self.requests.restart(id, &self.mounts);
            }
        }
    }
}

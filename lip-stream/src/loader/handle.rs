//! The game's side of a load: counted handles, with state and progress.

use super::{LoadError, land::Message, request::RequestId};
use crate::sync::lock;
use lip::{Item, Ref};
use std::{
    fmt,
    ops::Deref,
    sync::{Arc, Mutex, mpsc::Sender},
};

/// Keeps some items loaded, with all that they need, until its last clone is dropped.
///
/// It can go to any thread. What it says changes only in calls to its [`Loader`](crate::Loader).
#[derive(Clone)]
#[must_use = "dropping it cancels the load"]
pub struct Load(pub(super) Arc<Lease>);

/// The [`Load`] of one `T`, which it derefs to.
#[must_use = "dropping it cancels the load"]
pub struct Handle<T> {
    load: Load,
    reference: Ref<T>,
}

/// How far a [`Load`] has come.
#[derive(Clone, Debug, Default)]
pub enum LoadState {
    /// Something is still to arrive.
    #[default]
    Loading,
    /// Its items are in the storage, and so is all that their `Ref`s lead to.
    Ready,
    /// This item, and perhaps others, could not be loaded. The rest is in the storage.
    Failed(LoadError),
}

/// What has arrived, of all that a [`Load`] is known to need. Without a load list, the totals grow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadProgress {
    /// The items that have arrived or failed.
    pub items: usize,
    /// All items.
    pub total_items: usize,
    /// The bytes in memory that have arrived or failed.
    pub bytes: u64,
    /// All bytes.
    pub total_bytes: u64,
}

impl LoadProgress {
    /// The part of the bytes that has arrived, from 0 to 1.
    #[must_use]
    pub fn fraction(&self) -> f32 {
        (self.bytes as f64 / self.total_bytes.max(1) as f64) as f32
    }
}

pub(super) type Status = Arc<Mutex<(LoadState, LoadProgress)>>;

/// Shared by the clones of a load. A request whose lease has gone can get another.
pub(super) struct Lease {
    pub(super) request: RequestId,
    pub(super) status: Status,
    pub(super) loader: Sender<Message>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Without a loader there is nothing to unload.
        _ = self.loader.send(Message::Dropped(self.request));
    }
}

impl Load {
    /// Whether it is loading, ready or failed.
    #[must_use]
    pub fn state(&self) -> LoadState {
        lock(&self.0.status).0.clone()
    }

    /// Whether its state is [`LoadState::Ready`].
    #[must_use]
    pub fn is_ready(&self) -> bool {
        matches!(lock(&self.0.status).0, LoadState::Ready)
    }

    /// Whether its state is [`LoadState::Loading`].
    #[must_use]
    pub fn is_loading(&self) -> bool {
        matches!(lock(&self.0.status).0, LoadState::Loading)
    }

    /// Why it has failed, if it has.
    #[must_use]
    pub fn error(&self) -> Option<LoadError> {
        match self.state() {
            LoadState::Failed(error) => Some(error),
            LoadState::Loading | LoadState::Ready => None,
        }
    }

    /// How much has arrived.
    #[must_use]
    pub fn progress(&self) -> LoadProgress {
        lock(&self.0.status).1
    }
}

impl<T: Item> Handle<T> {
    pub(super) fn new(load: Load, reference: Ref<T>) -> Self {
        Self { load, reference }
    }

    /// What a storage or a reader finds the item by.
    #[must_use]
    pub fn reference(&self) -> Ref<T> {
        self.reference
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self { load: self.load.clone(), reference: self.reference }
    }
}

impl<T> Deref for Handle<T> {
    type Target = Load;

    fn deref(&self) -> &Load {
        &self.load
    }
}

impl<T> From<Handle<T>> for Load {
    fn from(handle: Handle<T>) -> Self {
        handle.load
    }
}

impl fmt::Debug for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Load").field(&self.state()).field(&self.progress()).finish()
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.reference).field(&self.state()).finish()
    }
}

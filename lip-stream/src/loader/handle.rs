//! The game's side of a load: counted handles, with state and progress.

use super::{LoadError, requests::LoadRequest};
use lip::{Item, ItemId, Ref};
use std::{
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

/// Keeps some items loaded, with all that they need, until its last clone is dropped.
///
/// It can go to any thread, and can be awaited. Two are equal if they are the same load, as those of
/// one name are.
#[must_use = "dropping it cancels the load"]
pub struct Load(pub(super) Arc<LoadRequest>);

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
    /// The bits of the fraction, if a load has given it.
    fraction: Option<u32>,
}

impl LoadProgress {
    /// Each pair is what has arrived, and the total.
    pub(super) fn new(
        [items, total_items]: [usize; 2],
        [bytes, total_bytes]: [u64; 2],
        fraction: f64,
    ) -> Self {
        Self { items, total_items, bytes, total_bytes, fraction: Some((fraction as f32).to_bits()) }
    }

    /// The part of the bytes that has arrived, from 0 to 1, for a loading bar.
    ///
    /// It allows for what is still to be found, never falls, and is 1 only once the load has ended.
    #[must_use]
    pub fn fraction(&self) -> f32 {
        let of_bytes = || (self.bytes as f64 / self.total_bytes.max(1) as f64) as f32;
        self.fraction.map_or_else(of_bytes, f32::from_bits)
    }
}

impl Clone for Load {
    fn clone(&self) -> Self {
        self.0.add_handle();
        Self(self.0.clone())
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.0.drop_handle();
    }
}

impl PartialEq for Load {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Load {}

impl Hash for Load {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Load {
    /// The name that it was asked for by, if it had one.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// The item that was asked for, unless it is the load of a list or of several.
    #[must_use]
    pub fn item(&self) -> Option<ItemId> {
        self.0.item()
    }

    /// Whether it is loading, ready or failed.
    #[must_use]
    pub fn state(&self) -> LoadState {
        self.0.state()
    }

    /// Whether its state is [`LoadState::Ready`].
    #[must_use]
    pub fn is_ready(&self) -> bool {
        self.0.is_ready()
    }

    /// Whether its state is [`LoadState::Loading`].
    #[must_use]
    pub fn is_loading(&self) -> bool {
        self.0.is_loading()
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
    ///
    /// The caller does the counting. While the load goes on, a call looks at a bounded number of
    /// items. The first call after it has ended passes over all that it leads to.
    #[must_use]
    pub fn progress(&self) -> LoadProgress {
        self.0.progress()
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

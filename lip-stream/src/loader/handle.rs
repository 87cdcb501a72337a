//! The game's side of a load: counted handles, with state and progress.

use super::{LoadError, requests::LoadRequest};
use lip::{Item, ItemId, Ref};
use std::{
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

/// A handle that keeps some items and their dependencies loaded, until its last clone is dropped.
///
/// A `Load` can be sent to any thread, and can be awaited. Two are equal if they share one request,
/// as two loads of the same item do.
#[must_use = "dropping it cancels the load"]
pub struct Load(pub(super) Arc<LoadRequest>);

/// A typed handle for the load of one `T`. It derefs to [`Load`].
///
/// ```
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfHandleExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # unit.save(folder.path().join("monsters.lip"))?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(folder.path())?);
/// let troll = loader.load::<Monster>("troll");
/// loader.wait(&troll)?;
/// let reference = troll.reference();
/// assert!(loader.storage().get(reference).is_some());
///
/// // The item is unloaded after its last handle has been dropped.
/// drop(troll);
/// loader.finish();
/// assert!(loader.storage().get(reference).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// The load's items are in the storage, and so is everything that their `Ref`s lead to.
    Ready,
    /// The item that the error names could not be loaded, and others may have failed too. The
    /// remaining items are in the storage.
    Failed(LoadError),
}

/// How much of a [`Load`] has arrived. Without a load list, the totals grow as references are
/// discovered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadProgress {
    /// The items that have arrived or failed.
    pub items: usize,
    /// The number of items that the load is known to need.
    pub total_items: usize,
    /// The in-memory bytes that have arrived or failed.
    pub bytes: u64,
    /// The in-memory bytes that the load is known to need.
    pub total_bytes: u64,
    /// The estimated fraction, as the bits of an `f32` so that the struct can be `Eq`. `None` in a
    /// default value.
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

    /// The fraction of the bytes that has arrived, from 0 to 1, for a loading bar.
    ///
    /// The fraction includes an estimate for items that are not discovered yet. It reaches 1 only
    /// when the load has ended, and never decreases before that. If the load starts again, so does
    /// the fraction.
    #[must_use]
    pub fn fraction(&self) -> f32 {
        let of_bytes = || (self.bytes as f64 / self.total_bytes.max(1) as f64) as f32;
        self.fraction.map_or_else(of_bytes, f32::from_bits)
    }
}

impl fmt::Debug for LoadProgress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadProgress")
            .field("items", &self.items)
            .field("total_items", &self.total_items)
            .field("bytes", &self.bytes)
            .field("total_bytes", &self.total_bytes)
            .field("fraction", &self.fraction())
            .finish()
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
    /// The name by which the load was requested, if any.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// The requested item. `None` for the load of a list or of several items.
    #[must_use]
    pub fn item(&self) -> Option<ItemId> {
        self.0.item()
    }

    /// Whether the load is in progress, ready or failed.
    #[must_use]
    pub fn state(&self) -> LoadState {
        self.0.state()
    }

    /// Whether the state is [`LoadState::Ready`].
    #[must_use]
    pub fn is_ready(&self) -> bool {
        self.0.is_ready()
    }

    /// Whether the state is [`LoadState::Loading`].
    #[must_use]
    pub fn is_loading(&self) -> bool {
        self.0.is_loading()
    }

    /// The error, if the load has failed.
    #[must_use]
    pub fn error(&self) -> Option<LoadError> {
        match self.state() {
            LoadState::Failed(error) => Some(error),
            LoadState::Loading | LoadState::Ready => None,
        }
    }

    /// How much has arrived.
    ///
    /// Progress is counted on the calling thread. While the load is in progress, each call visits a
    /// bounded number of items. The first call after the load has ended visits all its items.
    #[must_use]
    pub fn progress(&self) -> LoadProgress {
        self.0.progress()
    }
}

impl<T: Item> Handle<T> {
    pub(super) fn new(load: Load, reference: Ref<T>) -> Self {
        Self { load, reference }
    }

    /// The reference with which to look the item up in a storage or a reader.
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

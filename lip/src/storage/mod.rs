//! The dynamic storage: pools of fixed size, and the asset table that finds items in them.
//!
//! A load has three steps, so that nearly all of it can run off the game's thread:
//! [`reserve`](Storage::reserve), [`fill`](Reservation::fill) and [`commit`](Storage::commit).
//! [`load_bytes`](Storage::load_bytes) and `load_file` take all three.

#[cfg(feature = "export")]
mod any_lock;
mod claims;
mod commit;
mod compact;
mod evacuate;
mod events;
#[cfg(feature = "std")]
mod files;
mod holes;
mod hooks;
mod inspect;
#[cfg(feature = "std")]
mod languages;
mod ledger;
mod listeners;
mod lock;
mod memory;
mod moves;
mod options;
mod part;
mod pending;
mod plan;
mod pool;
mod reader;
mod record;
mod referrers;
mod release;
mod reservation;
mod reserve;
mod slots;
mod spans;
#[allow(missing_docs, reason = "hidden from users")]
mod streamed;
mod table;
#[allow(missing_docs, reason = "hidden from users")]
mod tables;
mod unload;

#[cfg(feature = "export")]
pub use any_lock::AnyLock;
#[cfg(feature = "export")]
pub(crate) use any_lock::{Export, export};
pub use events::{AnyItem, Event};
pub use hooks::{HookError, Hooks};
pub use inspect::{ItemInfo, MapSpan, MemoryMap, PoolUsage, SpanState, Total};
pub use lock::Lock;
pub use moves::Defragmented;
pub use options::{Admit, LoadOptions};
pub use part::{Part, Parts};
pub use pool::Pool;
pub use reader::Reader;
pub use reservation::Reservation;
pub use reserve::{Progress, Reserving};

/// For `lip-stream`.
#[doc(hidden)]
pub mod __private {
    pub use super::{
        streamed::{Committing, Room, StreamedFile},
        tables::{IdIndex, Paged, Slab},
    };
}

use crate::{
    Compression, Error, ErrorKind, Item, ItemId, ItemOptions, MemoryClass, Mut, Redirects, Ref,
    Target, UnitHead, UnitWriter, format::BlockSource, load::Scratch,
};
use alloc::{
    collections::{BTreeMap, VecDeque},
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::{
    fmt,
    sync::atomic::{AtomicUsize, Ordering},
};
use ledger::{Hold, Ledger};
use memory::PoolMemory;
use pending::Pending;
use plan::Load;
use pool::Arena;
use record::Flag;
use reservation::FillBuffers;
use tables::Sparse;

/// Holds loaded items in pools of fixed size, and closes the holes that unloading leaves.
///
/// [`get`](Self::get) borrows the storage, so nothing moves or unloads under a reference. A
/// [`Lock`] or a [`Reader`] keeps items beyond that, on any thread.
///
/// ```
/// use lip::{Lip, Storage, Target, UnitWriter};
///
/// #[derive(Lip)]
/// #[lip(item)]
/// #[repr(C)]
/// struct Portcullis { width: f32 }
///
/// let mut writer = UnitWriter::new(Target::HOST);
/// let gate = writer.add("gate", &Portcullis { width: 4.0 })?;
///
/// let mut storage = Storage::with_capacity(1 << 20);
/// let unit = storage.load_bytes(&writer.into_bytes()?)?;
/// assert_eq!(storage[gate].width, 4.0);
///
/// storage.unload(unit)?;
/// assert!(storage.get(gate).is_none());
/// # Ok::<(), lip::Error>(())
/// ```
pub struct Storage {
    /// Distinguishes this storage's `UnitId`s from those of other storages.
    serial: usize,
    arenas: Vec<Arena>,
    ledger: Ledger,
    units: BTreeMap<UnitId, Unit>,
    /// For each slot: the number of the last load that had a name for the item, and the item's
    /// index in that load's head.
    named_by: Sparse<(u64, u32)>,
    loads_started: u64,
    pending: Pending,
    /// The loads that are being committed. Only the first can be partly committed.
    commits: VecDeque<Load>,
    scratch: Scratch,
    bytes_moved: u64,
    moves_under_readers: bool,
    streamed: streamed::Streamed,
    /// The language, and then its fallbacks.
    #[cfg(feature = "std")]
    languages: Vec<crate::Language>,
}

/// Identifies one load of a unit into a [`Storage`]. The load keeps the unit's items loaded until
/// it is [unloaded](Storage::unload).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId {
    storage: usize,
    load: u64,
}

#[derive(Default)]
struct Unit {
    name: Option<String>,
    /// The unit's head, which is kept only if it has names.
    head: Option<UnitHead>,
    /// One for each item of the head from `first_item` on. `None` if the item was skipped, or has
    /// been unloaded from this unit.
    holds: Vec<Option<Hold>>,
    first_item: usize,
    /// How many of `holds` are `Some`.
    held: usize,
    /// The files of the current language and its fallbacks.
    localised: Vec<Unit>,
    /// For a language file, the index of its language in `Storage::languages`.
    #[cfg(feature = "std")]
    rank: usize,
    #[cfg(feature = "std")]
    language_source: Option<languages::LanguageSource>,
}

impl Unit {
    fn files(&self) -> impl Iterator<Item = &Self> {
        core::iter::once(self).chain(&self.localised)
    }

    fn holds(&self) -> impl Iterator<Item = Hold> {
        self.files().flat_map(|file| &file.holds).flatten().copied()
    }
}

impl Storage {
    /// A storage with one compacting pool of `bytes`, which serves every memory class.
    ///
    /// # Panics
    /// If the system refuses that much memory. [`new`](Self::new) returns an error instead.
    #[must_use]
    pub fn with_capacity(bytes: usize) -> Self {
        Self::new(Pool::compacting(bytes), []).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A storage with a `main` pool and `others`. A class with no pool of its own uses the main one.
    ///
    /// ```
    /// use lip::{MemoryClass, Storage, storage::Pool};
    ///
    /// let gpu = Pool::chunked(64 << 10, 256);
    /// let storage = Storage::new(Pool::compacting(8 << 20), [(MemoryClass::Gpu, gpu)])?;
    /// assert_eq!(storage.usage(MemoryClass::Gpu).free, 16 << 20);
    /// # Ok::<(), lip::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the system refuses the memory.
    ///
    /// # Panics
    /// If a class is given two pools.
    pub fn new(
        main: Pool,
        others: impl IntoIterator<Item = (MemoryClass, Pool)>,
    ) -> Result<Self, Error> {
        static STORAGES: AtomicUsize = AtomicUsize::new(0);
        let (mut arenas, mut buffers) = (Vec::<Arena>::new(), Vec::new());
        for (class, pool) in [(MemoryClass::Main, main)].into_iter().chain(others) {
            assert!(
                arenas.iter().all(|arena| arena.class != class),
                "the {class} class has two pools"
            );
            arenas.push(pool.open(class, &mut buffers)?);
        }
        let ledger = Ledger::new(Arc::new(PoolMemory::new(buffers)), &arenas);
        Ok(Self {
            serial: STORAGES.fetch_add(1, Ordering::Relaxed),
            arenas,
            ledger,
            units: BTreeMap::new(),
            named_by: Sparse::default(),
            loads_started: 0,
            pending: Pending::default(),
            commits: VecDeque::new(),
            scratch: Scratch::default(),
            bytes_moved: 0,
            moves_under_readers: false,
            streamed: streamed::Streamed::default(),
            #[cfg(feature = "std")]
            languages: Vec::new(),
        })
    }

    /// The index of the pool that serves `class`.
    fn arena_of(&self, class: MemoryClass) -> usize {
        self.arenas.iter().position(|arena| arena.class == class).unwrap_or(0)
    }

    /// The item, if it is loaded and has not been released.
    #[must_use]
    #[inline]
    pub fn get<T: Item>(&self, reference: Ref<T>) -> Option<&T> {
        let (_, root) = self.ledger.table.find(reference)?;
        // SAFETY: the table points at loaded items, and only `&mut self` moves, edits or frees one.
        Some(unsafe { root.as_ref() })
    }

    /// Whether the item counts as loaded. A [released](Self::release) item still does.
    #[must_use]
    pub fn contains(&self, item: impl Into<ItemId>) -> bool {
        self.ledger.table.record_by_any_id(item).is_some()
    }

    /// The redirects of all units that have been loaded or mounted. They remain after those units
    /// are unloaded or unmounted.
    ///
    /// Every method that takes a reference or an id finds a renamed item by any of its names.
    #[must_use]
    pub fn redirects(&self) -> &Redirects {
        &self.ledger.table.redirects
    }

    /// Adds the redirects of `unit` to those that lookups follow.
    #[doc(hidden)] // For `lip-stream`.
    pub fn add_redirects(&mut self, unit: &UnitHead) {
        if !self.redirects().cover(unit) {
            Arc::make_mut(&mut self.ledger.table.redirects).add(unit);
            self.ledger.snapshots.invalidate_all();
        }
    }

    /// The same reference with the item's slot filled in, so that `get` needs no hash lookup.
    /// References inside loaded items have theirs already.
    #[must_use]
    pub fn resolve<T: Item>(&self, mut reference: Ref<T>) -> Ref<T> {
        reference.0.slot = self.ledger.table.slot_of(reference.id()).unwrap_or(0);
        reference
    }

    /// Edits an item in place.
    ///
    /// # Errors
    /// If the item is not loaded, is released or locked, or a [`Reader`] is alive.
    pub fn edit<T: Item>(&mut self, reference: Ref<T>) -> Result<Mut<'_, T>, Error> {
        // Check readers before locks, because a live reader could make a lock after the check.
        let readers = self.ledger.snapshots.any_alive();
        let table = &self.ledger.table;
        let found =
            table.find(reference).and_then(|(slot, root)| Some((table.record(slot)?, root)));
        let found = match found {
            None if self.contains(reference) => Err(ErrorKind::Released),
            None => Err(ErrorKind::NotLoaded),
            Some(_) if readers => Err(ErrorKind::ReadersAlive),
            Some((record, _)) if self.ledger.pins.is_locked(record) => Err(ErrorKind::Locked),
            Some(found) => Ok(found),
        };
        let (record, root) = found.map_err(|kind| self.item_error(reference.id(), kind))?;
        self.ledger.begin_edit(record);
        // SAFETY: there is no reader or lock, and `&mut self` keeps any from being made.
        Ok(unsafe { Mut::new(root) })
    }

    /// Loads a unit from memory.
    ///
    /// # Errors
    /// If the unit is damaged or outdated, conflicts with a loaded item, or does not fit. The
    /// storage then holds what it held before.
    pub fn load_bytes(&mut self, unit: &[u8]) -> Result<UnitId, Error> {
        self.load_bytes_with(unit, &LoadOptions::new())
    }

    /// As [`load_bytes`](Self::load_bytes), with options.
    ///
    /// # Errors
    /// As for [`load_bytes`](Self::load_bytes).
    pub fn load_bytes_with(
        &mut self,
        unit: &[u8],
        options: &LoadOptions<'_>,
    ) -> Result<UnitId, Error> {
        let head = UnitHead::parse(unit, unit.len() as u64)
            .map_err(|error| options.with_unit_name(error))?;
        let reservation = self.reserve(&head, options)?;
        let mut buffers = FillBuffers::default();
        core::mem::swap(&mut buffers.scratch, &mut self.scratch);
        let filled = head.blocks().try_for_each(|block| {
            let stored = &unit[block.offset as usize..][..block.stored_size];
            reservation.fill_from(block.index, BlockSource::Bytes(stored), &mut buffers, || ())
        });
        self.scratch = buffers.scratch;
        let loaded = filled.and_then(|()| self.commit(reservation));
        self.reclaim();
        loaded
    }

    /// Replaces a loaded item with `value`, which may have another size. `Ref`s then lead to the
    /// new version, and the units that held the old version hold the new one. Existing locks and
    /// readers keep seeing the old version.
    ///
    /// To replace the items of a whole unit, load it with [`Admit::Replace`].
    ///
    /// # Errors
    /// If the item is not loaded, `value` cannot be written, or there is no room for both versions.
    pub fn replace<T: Item>(&mut self, reference: Ref<T>, value: &T) -> Result<(), Error> {
        let id = self.ledger.table.loaded_id(reference);
        let reference = Ref::<T>::from_id(id).unwrap_or(reference);
        let old = &self.ledger.records[self.loaded(id)?];
        let options = ItemOptions::new()
            .class(self.arenas[old.arena()].class)
            .transient(old.is(Flag::Transient));
        let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None).strip();
        let written = unit.add_as(reference, None, value, options).and_then(|()| unit.into_bytes());
        let loaded =
            written.and_then(|bytes| self.load_bytes_with(&bytes, &LoadOptions::new().replace()));
        let unit = loaded.map_err(|error| error.in_item(id, self.name_of(id)))?;
        self.unload(unit)
    }

    #[cold]
    fn item_error(&self, id: ItemId, kind: ErrorKind) -> Error {
        Error::from(kind).in_item(id, self.name_of(id))
    }
}

impl fmt::Debug for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pools: Vec<_> = self.arenas.iter().map(|arena| self.usage(arena.class)).collect();
        f.debug_struct("Storage")
            .field("items", &self.len())
            .field("units", &self.units.len())
            .field("pools", &pools)
            .finish()
    }
}

impl fmt::Debug for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "UnitId({})", self.load)
    }
}

/// As [`Storage::get`], but panics if that finds nothing.
impl<T: Item> core::ops::Index<Ref<T>> for Storage {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, reference: Ref<T>) -> &T {
        let Some(item) = self.get(reference) else { self.panic_for_absent(reference) };
        item
    }
}

impl Storage {
    #[cold]
    #[track_caller]
    fn panic_for_absent<T: Item>(&self, reference: Ref<T>) -> ! {
        if self.is_released(reference.id()) {
            panic!("{}", self.item_error(reference.id(), ErrorKind::Released));
        }
        panic!("{reference:?} is not loaded")
    }
}

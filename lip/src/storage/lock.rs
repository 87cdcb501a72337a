//! Locks, which keep one item in place for any thread, and the counts behind them.

use super::{Storage, memory::PoolMemory, record::RecordId, table::Table};
use crate::{Item, ItemId, Ref};
use alloc::{sync::Arc, vec::Vec};
use core::{
    fmt,
    ops::Deref,
    ptr::NonNull,
    sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering},
};

const PAGE: usize = 512;

/// A bit in a record's lock count, set while the storage waits for the last lock to be dropped.
const WATCHED: u32 = 1 << 31;

/// The most locks on one item. The limit is checked after counting, so it leaves room for as many
/// threads again to count at once without reaching `WATCHED`.
const MAX_LOCKS: u32 = WATCHED / 2;

/// The lock counts of neighbouring records.
struct LockCountPage {
    counts: [AtomicU32; PAGE],
    /// The sum of the counts, so that a search can skip a page without locks.
    locks: AtomicUsize,
    /// Whether a watched record has lost its last lock since the storage last looked.
    has_unlocked: AtomicBool,
    memory: Arc<PoolMemory>,
}

/// The lock count of every record, at an address that never changes.
#[derive(Clone)]
pub(super) struct Pins {
    pages: Vec<Arc<LockCountPage>>,
    pub(super) memory: Arc<PoolMemory>,
}

impl Pins {
    pub(super) fn new(memory: Arc<PoolMemory>) -> Self {
        Self { pages: Vec::new(), memory }
    }

    /// Makes sure that `record` has a count.
    #[inline]
    pub(super) fn ensure_count(&mut self, record: RecordId) {
        while self.pages.len() <= record as usize / PAGE {
            self.pages.push(Arc::new(LockCountPage {
                counts: [const { AtomicU32::new(0) }; _],
                locks: AtomicUsize::new(0),
                has_unlocked: AtomicBool::new(false),
                memory: self.memory.clone(),
            }));
        }
    }

    /// Adds the pages that `newer` has gained since `self` was cloned from it.
    pub(super) fn catch_up(&mut self, newer: &Self) {
        self.pages.extend_from_slice(&newer.pages[self.pages.len()..]);
    }

    /// Whether `record` has a lock. If not, and no reader could make one, every access through
    /// earlier locks has finished.
    #[inline]
    pub(super) fn is_locked(&self, record: RecordId) -> bool {
        self.count(record).load(Ordering::Acquire) & !WATCHED != 0
    }

    #[inline]
    fn count(&self, record: RecordId) -> &AtomicU32 {
        &self.pages[record as usize / PAGE].counts[record as usize % PAGE]
    }

    /// As `is_locked`. If the record is locked, `take_unlocked` returns it once its last lock has
    /// been dropped.
    #[inline]
    pub(super) fn watch_if_locked(&self, record: RecordId) -> bool {
        let watch = |count: u32| (count & !WATCHED != 0).then_some(count | WATCHED);
        self.count(record).fetch_update(Ordering::Acquire, Ordering::Acquire, watch).is_ok()
    }

    /// Takes the watched records whose last lock has been dropped. Searches only if there are any.
    #[inline]
    pub(super) fn take_unlocked(&self) -> Vec<RecordId> {
        let take =
            |flag: &AtomicBool| flag.load(Ordering::Relaxed) && flag.swap(false, Ordering::Acquire);
        if !take(&self.memory.has_unlocked) {
            return Vec::new();
        }
        let unwatch = |count: &AtomicU32| {
            count.load(Ordering::Relaxed) == WATCHED
                && count.compare_exchange(WATCHED, 0, Ordering::Acquire, Ordering::Relaxed).is_ok()
        };
        self.search(|page| take(&page.has_unlocked), unwatch).collect()
    }

    /// The records that are locked.
    pub(super) fn locked(&self) -> impl Iterator<Item = RecordId> {
        self.search(
            |page| page.locks.load(Ordering::Relaxed) > 0,
            |count| count.load(Ordering::Relaxed) & !WATCHED != 0,
        )
    }

    fn search(
        &self,
        is_page_wanted: impl Fn(&LockCountPage) -> bool,
        is_wanted: impl Fn(&AtomicU32) -> bool,
    ) -> impl Iterator<Item = RecordId> {
        let pages = (0..).step_by(PAGE).zip(&self.pages);
        let pages = pages.filter(move |(_, page)| is_page_wanted(page));
        let counts = pages.flat_map(|(first, page)| (first..).zip(&page.counts));
        counts.filter(move |(_, count)| is_wanted(count)).map(|(record, _)| record)
    }

    /// # Safety
    /// The items that `table` points at are not overwritten, edited or freed during this call, and
    /// `self` has their lock counts.
    pub(super) unsafe fn lock<T: Item>(&self, table: &Table, reference: Ref<T>) -> Option<Lock<T>> {
        let (slot, root) = table.find(reference)?;
        let record = table.record(slot)?;
        Some(Lock { root, reference, pin: self.pin(record) })
    }

    pub(super) fn pin(&self, record: RecordId) -> Pin {
        Pin::counted(&self.pages[record as usize / PAGE], record as usize % PAGE)
    }
}

/// One unit of a record's lock count, which is given back on drop.
pub(super) struct Pin {
    page: Arc<LockCountPage>,
    index: usize,
}

impl Pin {
    fn counted(page: &Arc<LockCountPage>, index: usize) -> Self {
        let page = Arc::clone(page);
        // `Relaxed` is enough: the reader, lock or borrow that protects the item during this call
        // ends afterwards, and publishes this count when it does.
        let others = page.counts[index].fetch_add(1, Ordering::Relaxed) & !WATCHED;
        page.locks.fetch_add(1, Ordering::Relaxed);
        let pin = Self { page, index };
        // A panic drops the pin, which takes its count back.
        assert!(others < MAX_LOCKS, "an item has fewer than 2^30 locks");
        pin
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        self.page.locks.fetch_sub(1, Ordering::Relaxed);
        if self.page.counts[self.index].fetch_sub(1, Ordering::Release) == WATCHED | 1 {
            // Swap rather than store, so that the storage also synchronises with threads that set
            // the flags earlier.
            self.page.has_unlocked.swap(true, Ordering::Release);
            self.page.memory.has_unlocked.swap(true, Ordering::Release);
        }
    }
}

/// Gives any thread access to one item, and keeps the item in place until the lock is dropped.
///
/// A locked item is never moved, edited or freed. If its units are unloaded, it stays loaded until
/// its last lock is dropped. If it is replaced, the lock keeps the old version. If the storage is
/// dropped, the lock keeps its memory.
///
/// ```
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[repr(C)]
/// # struct Drawbridge { width: f32 }
/// # let mut writer = lip::UnitWriter::new(lip::Target::HOST);
/// # let gate = writer.add("gate", &Drawbridge { width: 4.0 })?;
/// # let mut storage = lip::Storage::with_capacity(1 << 20);
/// # let unit = storage.load_bytes(&writer.into_bytes()?)?;
/// let lock = storage.lock(gate).unwrap();
/// storage.unload(unit)?;
/// assert_eq!(std::thread::spawn(move || lock.width).join().unwrap(), 4.0);
///
/// storage.reclaim();
/// assert!(!storage.contains(gate));
/// # Ok::<(), lip::Error>(())
/// ```
pub struct Lock<T: Item> {
    /// Invariant: a loaded item, which `pin` locks.
    root: NonNull<T>,
    reference: Ref<T>,
    pin: Pin,
}

// SAFETY: it gives only `&T`, and `Lip` types are `Send` and `Sync`.
unsafe impl<T: Item> Send for Lock<T> {}
// SAFETY: as above.
unsafe impl<T: Item> Sync for Lock<T> {}

impl<T: Item> Lock<T> {
    /// A reference to the locked item.
    #[must_use]
    pub fn reference(this: &Self) -> Ref<T> {
        this.reference
    }
}

impl<T: Item> Deref for Lock<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the storage leaves a counted item alone, and `pin` keeps its memory.
        unsafe { self.root.as_ref() }
    }
}

impl<T: Item> Clone for Lock<T> {
    fn clone(&self) -> Self {
        Self { pin: Pin::counted(&self.pin.page, self.pin.index), ..*self }
    }
}

impl<T: Item + fmt::Debug> fmt::Debug for Lock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl Storage {
    /// Locks the item, if it is loaded and has not been released.
    #[must_use]
    pub fn lock<T: Item>(&self, reference: Ref<T>) -> Option<Lock<T>> {
        // SAFETY: only `&mut self` moves or frees an item.
        unsafe { self.ledger.pins.lock(&self.ledger.table, reference) }
    }

    /// Whether a lock holds the item's current version.
    #[must_use]
    pub fn is_locked(&self, item: impl Into<ItemId>) -> bool {
        self.ledger
            .table
            .record_by_any_id(item)
            .is_some_and(|record| self.ledger.pins.is_locked(record))
    }
}

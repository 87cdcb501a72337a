//! Pins one item, from any thread.

use super::{Storage, ledger::RecordId, memory::Keep, table::Table};
use crate::{Item, ItemId, Ref};
use alloc::{sync::Arc, vec::Vec};
use core::{
    fmt,
    ops::Deref,
    ptr::NonNull,
    sync::atomic::{AtomicUsize, Ordering},
};

const PAGE: usize = 512;

/// The lock counts of neighbouring records. None overflows, as each lock also counts in the `Arc`.
struct Page {
    counts: [AtomicUsize; PAGE],
    _keep: Arc<Keep>,
}

/// The lock count of every record, at an address that never changes.
#[derive(Clone)]
pub(super) struct Pins {
    pages: Vec<Arc<Page>>,
    pub(super) keep: Arc<Keep>,
}

impl Pins {
    pub(super) fn new(keep: Arc<Keep>) -> Self {
        Self { pages: Vec::new(), keep }
    }

    /// Makes sure that `record` has a count.
    #[inline]
    pub(super) fn cover(&mut self, record: RecordId) {
        while self.pages.len() <= record as usize / PAGE {
            self.pages.push(Arc::new(Page {
                counts: [const { AtomicUsize::new(0) }; _],
                _keep: self.keep.clone(),
            }));
        }
    }

    /// Takes on the pages that `newer`, of which this is a clone, has gained.
    pub(super) fn catch_up(&mut self, newer: &Self) {
        self.pages.extend_from_slice(&newer.pages[self.pages.len()..]);
    }

    /// If this says no and nothing can make a lock, all use through earlier locks is over.
    #[inline]
    pub(super) fn is_locked(&self, record: RecordId) -> bool {
        self.pages[record as usize / PAGE].counts[record as usize % PAGE].load(Ordering::Acquire)
            != 0
    }

    /// # Safety
    /// The items in `table` cannot move or go during this call, and these pins count for them.
    pub(super) unsafe fn lock<T: Item>(&self, table: &Table, reference: Ref<T>) -> Option<Lock<T>> {
        let (slot, root) = table.find(reference)?;
        let record = table.record(slot)?;
        Some(Lock { root, reference, pin: self.pin(record) })
    }

    pub(super) fn pin(&self, record: RecordId) -> Pin {
        Pin::counted(&self.pages[record as usize / PAGE], record as usize % PAGE)
    }
}

/// One count on one record.
pub(super) struct Pin {
    page: Arc<Page>,
    index: usize,
}

impl Pin {
    fn counted(page: &Arc<Page>, index: usize) -> Self {
        let page = Arc::clone(page);
        // Whatever keeps the item now is let go of with `Release`, after this.
        page.counts[index].fetch_add(1, Ordering::Relaxed);
        Self { page, index }
    }
}

impl Drop for Pin {
    fn drop(&mut self) {
        self.page.counts[self.index].fetch_sub(1, Ordering::Release);
    }
}

/// Keeps one item where it is, on any thread, for as long as it lives.
///
/// A locked item is never moved, edited or freed. If its units are unloaded, it stays loaded until
/// its last lock is dropped. If it is replaced, the lock keeps the old version. If the storage is
/// dropped, the lock keeps its memory.
pub struct Lock<T: Item> {
    /// Invariant: a loaded item, which `pin` counts on.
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
    /// Pins the item, if it is loaded and has not been released.
    #[must_use]
    pub fn lock<T: Item>(&self, reference: Ref<T>) -> Option<Lock<T>> {
        // SAFETY: only `&mut self` moves or frees an item.
        unsafe { self.ledger.pins.lock(&self.ledger.table, reference) }
    }

    /// Whether a lock holds the item's current version.
    #[must_use]
    pub fn is_locked(&self, item: impl Into<ItemId>) -> bool {
        self.ledger.record_of(item.into()).is_some_and(|record| self.ledger.pins.is_locked(record))
    }
}

//! Frees the bytes of transient items, at once or when a hook asks for it.

use super::{
    Storage,
    record::{Flag, RecordId},
    tables::Sparse,
};
use crate::{Error, ErrorKind, ItemId};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The link of a record that is not in the list.
const UNCHAINED: RecordId = RecordId::MAX;
/// The link of the last record in the list.
const END: RecordId = RecordId::MAX - 1;

/// A linked list of the records to release. `&Storage` adds to it and only `&mut Storage` reads it,
/// so the borrow orders the two, and relaxed atomics are enough.
#[derive(Default)]
pub(super) struct Releases {
    first: ReleaseLink,
    /// One for each transient record.
    links: Sparse<ReleaseLink>,
}

impl Releases {
    /// Makes sure that `record` has a link.
    pub(super) fn ensure_link(&mut self, record: RecordId) {
        self.links.entry(record);
    }
}

struct ReleaseLink(AtomicU32);

impl Default for ReleaseLink {
    fn default() -> Self {
        Self(AtomicU32::new(UNCHAINED))
    }
}

impl ReleaseLink {
    #[inline]
    fn take(&mut self) -> Option<RecordId> {
        Some(core::mem::replace(self.0.get_mut(), UNCHAINED)).filter(|&record| record < END)
    }
}

impl Storage {
    /// Frees the bytes of a transient item, once the engine has used them. Its `Runtime` slots are
    /// dropped and `get` no longer finds it, but it still counts as loaded.
    ///
    /// This releases whichever version is loaded, and a `loaded` hook that is still queued does not
    /// run. So do not delay this call to wait for a GPU fence. Instead, let the hook
    /// [`lock`](Self::lock) the item and call [`release_later`](Self::release_later). The bytes are
    /// then freed after the lock is dropped.
    ///
    /// # Errors
    /// If the item is not loaded, or is not transient.
    pub fn release(&mut self, item: impl Into<ItemId>) -> Result<(), Error> {
        self.release_later(item)?;
        self.reclaim();
        Ok(())
    }

    /// As [`release`](Self::release), for a hook or an event, which has only `&Storage`. The item is
    /// released when the hook returns. Elsewhere it waits for the next [`reclaim`](Self::reclaim).
    ///
    /// # Errors
    /// As for [`release`](Self::release).
    pub fn release_later(&self, item: impl Into<ItemId>) -> Result<(), Error> {
        let id = self.loaded(self.ledger.table.loaded_id(item))?;
        let record = &self.ledger.records[id];
        let Releases { first, links } = &self.ledger.releases;
        let Some(ReleaseLink(link)) = links.get(id).filter(|_| record.is(Flag::Transient)) else {
            return Err(self.item_error(self.ledger.id(record), ErrorKind::NotTransient));
        };
        if link.compare_exchange(UNCHAINED, END, Relaxed, Relaxed).is_ok() {
            link.store(first.0.swap(id, Relaxed).min(END), Relaxed);
        }
        Ok(())
    }

    /// Releases the items that were passed to `release_later`. This must run before any record is
    /// removed, because the list has their ids.
    #[inline]
    pub(super) fn release_requested(&mut self) {
        let mut next = self.ledger.releases.first.take();
        while let Some(id) = next {
            next = self.ledger.releases.links.entry(id).take();
            if !self.ledger.records[id].is_retired() {
                self.ledger.release(id);
            }
        }
    }
}

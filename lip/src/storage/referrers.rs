//! Which items refer to which, so that a `Replaced` event need not search all of them.

use super::{
    ledger::Ledger,
    record::{Record, RecordId},
    tables::Slab,
};
use crate::ItemId;
use alloc::{collections::BTreeSet, vec::Vec};

/// Invariant: once `is_enabled`, each record that is not retired and may have references is in
/// `unindexed`, or has all its references in `links`.
#[derive(Default)]
pub(super) struct Referrers {
    is_enabled: bool,
    /// The item that is referred to, and the record that refers to it.
    links: BTreeSet<(ItemId, RecordId)>,
    unindexed: BTreeSet<RecordId>,
}

impl Referrers {
    pub(super) fn enable(&mut self, records: &Slab<Record>) {
        if !core::mem::replace(&mut self.is_enabled, true) {
            records.iter().for_each(|(id, record)| self.add(id, record));
        }
    }

    #[inline]
    pub(super) fn add(&mut self, id: RecordId, record: &Record) {
        if self.is_enabled && record.may_have_references() {
            self.unindexed.insert(id);
        }
    }

    /// Forgets a record's references. Call it before the record is retired or edited.
    #[inline]
    pub(super) fn remove(&mut self, id: RecordId, record: &Record) {
        if self.is_enabled && record.may_have_references() && !self.unindexed.remove(&id) {
            record.for_each_reference(|to, _| _ = self.links.remove(&(to, id)));
        }
    }

    /// Indexes the records that have been loaded or edited since the last call.
    pub(super) fn catch_up(&mut self, records: &Slab<Record>) {
        while let Some(id) = self.unindexed.pop_first() {
            records[id].for_each_reference(|to, _| _ = self.links.insert((to, id)));
        }
    }

    /// The items that refer to `item`, as of the last [`catch_up`](Self::catch_up).
    pub(super) fn of(&self, item: ItemId, ledger: &Ledger) -> Vec<ItemId> {
        let links = self.links.range((item, 0)..=(item, RecordId::MAX));
        links.map(|&(_, referrer)| ledger.id(&ledger.records[referrer])).collect()
    }
}

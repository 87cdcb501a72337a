//! Suggests the mounted name that is closest to a missing one.
//!
//! The search visits every item, which is too slow for an update. So it runs only when the error is
//! displayed.

use crate::sync::lock;
use lip::{__private::nearest, ItemId, UnitHead};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// The heads of one mount's units, by unit number. Errors read them from any thread.
#[derive(Default)]
pub(super) struct SharedHeads(Arc<Mutex<Vec<Option<UnitHead>>>>);

impl SharedHeads {
    pub(super) fn set(&self, number: u32, head: Option<&UnitHead>) {
        let mut heads = lock(&self.0);
        let len = heads.len().max(number as usize + 1);
        heads.resize(len, None);
        heads[number as usize] = head.cloned();
    }
}

pub(crate) struct Suggestion {
    missing: ItemId,
    typed: String,
    /// The references are weak, so that an error does not keep a mount alive.
    mounts: Vec<Weak<Mutex<Vec<Option<UnitHead>>>>>,
    found: OnceLock<Option<String>>,
}

impl Suggestion {
    pub(super) fn new<'a>(
        missing: ItemId,
        typed: &str,
        mounts: impl Iterator<Item = &'a SharedHeads>,
    ) -> Self {
        let mounts = mounts.map(|heads| Arc::downgrade(&heads.0)).collect();
        Self { missing, typed: typed.into(), mounts, found: OnceLock::new() }
    }

    /// The nearest name of an item of the same type.
    pub(crate) fn nearest(&self) -> Option<&str> {
        let search = || {
            let mounts = self.mounts.iter().filter_map(Weak::upgrade);
            let heads: Vec<_> = mounts.flat_map(|heads| lock(&heads).clone()).flatten().collect();
            let items = heads.iter().flat_map(UnitHead::items);
            let others = items.filter(|it| it.id.type_hash() == self.missing.type_hash());
            // If the name matches exactly, the item is missing for another reason, which the error
            // gives.
            let found = nearest(&self.typed, others.filter_map(|item| item.name))?;
            (ItemId::new(self.missing.type_hash(), found) != self.missing).then(|| found.into())
        };
        self.found.get_or_init(search).as_deref()
    }
}

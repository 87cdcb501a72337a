//! A mounted load list, read entry by entry.

use super::{ItemCopy, MountId, Mounts};
use crate::archive::LoadList;
use lip::ItemId;
use std::sync::Arc;

/// A position in a load list. The list's runs come first, and then its other items.
#[derive(Clone)]
pub(crate) struct ListCursor {
    /// The mount whose units the list's runs refer to.
    mount: MountId,
    pub(crate) list: Arc<LoadList>,
    entry: usize,
    in_run: u32,
}

impl ListCursor {
    pub(super) fn new(mount: MountId, list: Arc<LoadList>) -> Self {
        Self { mount, list, entry: 0, in_run: 0 }
    }

    /// The next item, and the copy to read if the list specifies one.
    pub(crate) fn next(&mut self, mounts: &Mounts) -> Option<(ItemId, Option<ItemCopy>)> {
        let Some(run) = self.list.runs.get(self.entry) else {
            let item = self.list.items.get(self.entry - self.list.runs.len())?;
            self.entry += 1;
            return Some((item.id, None));
        };
        let index = run.items.start + self.in_run;
        self.in_run += 1;
        if index.saturating_add(1) >= run.items.end {
            self.entry += 1;
            self.in_run = 0;
        }
        // A list is only a hint, so it can end early if its units have been unmounted.
        let unit = mounts.unit(self.mount, run.unit)?.clone();
        let id = unit.entry.item(index as usize)?.id;
        Some((id, Some(ItemCopy { mount: self.mount, unit_number: run.unit, unit, index })))
    }
}

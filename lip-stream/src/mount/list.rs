//! A mounted load list, read entry by entry.

use super::{ItemCopy, MountId, Mounts};
use crate::archive::LoadList;
use lip::ItemId;
use std::sync::Arc;

/// A load list, and how far it has been read: first its runs, then its other items.
#[derive(Clone)]
pub(crate) struct ListCursor {
    /// The mount whose units its runs mean.
    mount: MountId,
    pub(crate) list: Arc<LoadList>,
    entry: usize,
    in_run: u32,
}

impl ListCursor {
    pub(super) fn new(mount: MountId, list: Arc<LoadList>) -> Self {
        Self { mount, list, entry: 0, in_run: 0 }
    }

    /// The next item, and the copy of it that the list means.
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
        // A list is only a hint, so one whose units have gone can end here.
        let unit = mounts.unit(self.mount, run.unit)?.clone();
        let id = unit.entry.item(index as usize)?.id;
        Some((id, Some(ItemCopy { mount: self.mount, unit_number: run.unit, unit, index })))
    }
}

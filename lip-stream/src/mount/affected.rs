//! The items that a change of the mounts or the languages may affect.

use super::MountedUnit;
use lip::ItemId;
use std::sync::Arc;

/// An iterator over the item ids of some units, followed by further ids. An id may occur more than
/// once.
pub(crate) struct Affected {
    units: Vec<Arc<MountedUnit>>,
    /// How many items of the last unit have been yielded.
    given: usize,
    others: Vec<ItemId>,
    left: usize,
}

impl Affected {
    pub(crate) fn new(units: Vec<Arc<MountedUnit>>, others: Vec<ItemId>) -> Self {
        let left = others.len() + units.iter().map(|unit| unit.len()).sum::<usize>();
        Self { units, given: 0, others, left }
    }
}

impl Iterator for Affected {
    type Item = ItemId;

    fn next(&mut self) -> Option<ItemId> {
        self.left = self.left.checked_sub(1)?;
        while let Some(unit) = self.units.last() {
            if let Some(item) = unit.entry.item(self.given) {
                self.given += 1;
                return Some(item.id);
            }
            self.units.pop();
            self.given = 0;
        }
        self.others.pop()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Affected {}

//! Load lists: all that some root items need, so that it can be read in bulk.

use lip::ItemId;
use std::ops::Range;

/// What the items of one name, or of one region, needed when the list was made.
///
/// A list only says what to fetch early, so it does no harm if it is out of date.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadList {
    /// The list's name. Empty if the list was made for an item of a stripped unit.
    pub name: String,
    /// The [hash](ItemId::name_hash) of the name.
    pub name_hash: u64,
    /// The items that are asked for.
    pub roots: Vec<ItemId>,
    /// The items in units of the same archive as the list. These copies are the ones to read, and
    /// the units' heads have their ids and sizes.
    pub runs: Vec<Run>,
    /// The other items.
    pub items: Vec<ListedItem>,
}

/// Neighbouring items of one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The unit's index in [`Contents::units`](super::Contents::units).
    pub unit: u32,
    /// The items' indices in the unit's head.
    pub items: Range<u32>,
}

/// An item that is found by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedItem {
    /// The item's type and name.
    pub id: ItemId,
    /// The item's size in memory, in bytes.
    pub size: u32,
}

impl ListedItem {
    /// The item `id`, which takes `size` bytes in memory.
    #[must_use]
    pub const fn new(id: ItemId, size: u32) -> Self {
        Self { id, size }
    }
}

impl LoadList {
    /// A list that has only its `roots` so far.
    #[must_use]
    pub fn new(name: &str, roots: Vec<ItemId>) -> Self {
        let name_hash = ItemId::hash_of(name);
        Self { name: name.into(), name_hash, roots, runs: Vec::new(), items: Vec::new() }
    }

    /// The number of items in the list.
    #[must_use]
    pub fn len(&self) -> usize {
        self.runs.iter().fold(self.items.len(), |sum, run| sum.saturating_add(run.items.len()))
    }

    /// Whether the list has no items.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

//! A mounted unit, and one item of it.

use super::MountId;
use crate::{archive::UnitEntry, device::Device, scheduler::Source};
use lip::{
    ItemEntry,
    storage::{__private::StreamedFile, Part},
};
use std::sync::Arc;

/// One version of a mounted unit.
pub(crate) struct MountedUnit {
    pub(crate) entry: UnitEntry,
    /// The unit's identity in the storage. It stays the same for as long as the unit's items do.
    pub(crate) file: Arc<StreamedFile>,
    /// The unit's own device, if it is not read from its mount's device, as for a file that changed
    /// after mounting.
    pub(crate) own_bytes: Option<ByteSource>,
    /// For a unit of migrated items, the original unit and each item's index in it.
    pub(crate) migrated_from: Option<(Arc<MountedUnit>, Vec<u32>)>,
}

/// A device, and the [`Source`] through which the scheduler reads it.
#[derive(Clone)]
pub(crate) struct ByteSource {
    pub(crate) device: Arc<dyn Device>,
    pub(crate) source: Source,
}

impl ByteSource {
    pub(crate) fn new(device: Arc<dyn Device>) -> Self {
        Self { source: Source::new(device.clone()), device }
    }
}

impl MountedUnit {
    /// Creates a unit. `path` is its name in errors.
    pub(crate) fn new(entry: UnitEntry, path: String, own_bytes: Option<ByteSource>) -> Self {
        Self {
            file: StreamedFile::new(path, entry.head().clone()),
            entry,
            own_bytes,
            migrated_from: None,
        }
    }

    pub(crate) fn path(&self) -> &str {
        &self.file.name
    }

    pub(crate) fn len(&self) -> usize {
        self.entry.head().items().len()
    }

    /// The original unit and index of the item at `index`. They differ only for a migrated item.
    pub(crate) fn original(self: &Arc<Self>, index: u32) -> (&Arc<Self>, u32) {
        match &self.migrated_from {
            Some((unit, indices)) => (unit, indices[index as usize]),
            None => (self, index),
        }
    }

    pub(crate) fn item(&self, index: u32) -> ItemEntry<'_> {
        self.entry.item(index as usize).expect("the index is one of this unit's")
    }
}

/// One copy of an item.
#[derive(Clone)]
pub(crate) struct ItemCopy {
    pub(crate) mount: MountId,
    pub(crate) unit_number: u32,
    pub(crate) unit: Arc<MountedUnit>,
    pub(crate) index: u32,
}

impl ItemCopy {
    pub(crate) fn item(&self) -> ItemEntry<'_> {
        self.unit.item(self.index)
    }

    /// The part of its unit that has the item.
    pub(crate) fn part(&self) -> Part<'_> {
        self.unit.entry.parts.get(self.part_number()).expect("each item is in a part")
    }

    pub(crate) fn part_number(&self) -> usize {
        self.unit.entry.parts.number_of(self.index as usize)
    }

    /// The mounted copy that this copy was migrated from, or else this copy itself.
    pub(crate) fn original(&self) -> Self {
        let (unit, index) = self.unit.original(self.index);
        Self { unit: unit.clone(), index, ..*self }
    }

    /// The item at `index` of the same unit.
    pub(crate) fn at(&self, index: u32) -> Self {
        Self { index, ..self.clone() }
    }
}

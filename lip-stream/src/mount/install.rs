//! Updates a mount's catalog for a file that was added, changed or removed. It works one row at a
//! time, so that no step is long.

use super::{
    Affected, MountId, MountedUnit,
    catalog::{Catalog, conflict_error},
    head_read::FoundFile,
    raw::MountedFile,
};
use lip::{Error, UnitHead};
use std::sync::Arc;

/// An update in progress. It adds the new rows, then swaps the unit, and then removes the old rows.
pub(super) struct Install {
    pub(super) mount: MountId,
    number: u32,
    old: Option<Arc<MountedUnit>>,
    new: Option<Arc<MountedUnit>>,
    stage: InstallStage,
    conflict: Option<Error>,
}

#[derive(Clone, Copy)]
enum InstallStage {
    Adding(u32),
    Removing(u32),
}

/// The result of installing a unit that was added, changed or removed.
pub(crate) struct Installed {
    pub(crate) affected: Affected,
    /// The head of the new version, for its redirects.
    pub(crate) head: Option<UnitHead>,
    /// An error if another file in the folder has a different version of one of the unit's items.
    pub(crate) conflict: Option<Error>,
}

impl Install {
    /// Applies the quick changes at once. Returns the remaining work, or `None` if no item is
    /// affected.
    pub(super) fn begin(
        catalog: &mut Catalog,
        mount: MountId,
        name: &str,
        found: FoundFile,
    ) -> Option<Self> {
        let (new, raw) = match found {
            FoundFile::Nothing => (None, None),
            FoundFile::Unit(unit) => (Some(unit), None),
            FoundFile::Raw(entry) => (None, Some(entry)),
        };
        let hash = lip::ItemId::hash_of(name);
        // A file whose name differs only in case may have taken this one's place.
        let is_this =
            |file: &Option<MountedFile>| file.as_ref().is_some_and(|it| it.name() == name);
        match raw {
            Some(entry) => _ = catalog.files.insert(hash, Some(MountedFile::new(entry))),
            None if catalog.files.get(&hash).is_some_and(is_this) => {
                _ = catalog.files.remove(&hash)
            }
            None => {}
        }
        let old = catalog.unit_named(name).cloned();
        if old.is_none() && new.is_none() {
            return None;
        }
        let number = catalog.number_for(name);
        if let (Some(old_unit), Some(new_unit)) = (&old, &new)
            && Arc::ptr_eq(&old_unit.file, &new_unit.file)
        {
            catalog.set(number, new);
            return None;
        }
        Some(Self { mount, number, old, new, stage: InstallStage::Adding(0), conflict: None })
    }

    /// Adds or removes one row. Returns the result once all rows are done.
    pub(super) fn advance(&mut self, catalog: &mut Catalog) -> Option<Installed> {
        let with_row = |unit: &'_ Arc<MountedUnit>, index: u32| {
            Some((unit.entry.item(index as usize)?.id, self.number, index))
        };
        self.stage = match self.stage {
            InstallStage::Adding(index)
                if let Some(unit) = &self.new
                    && let Some(row) = with_row(unit, index) =>
            {
                catalog.add_row(row);
                if self.conflict.is_none() {
                    self.conflict = catalog
                        .conflicting_unit(unit, self.number, index)
                        .map(|it| conflict_error(unit, index, it));
                }
                InstallStage::Adding(index + 1)
            }
            InstallStage::Adding(_) => {
                catalog.set(self.number, self.new.clone());
                InstallStage::Removing(0)
            }
            InstallStage::Removing(index)
                if let Some(unit) = &self.old
                    && let Some(row) = with_row(unit, index) =>
            {
                catalog.remove_if_outdated(row);
                InstallStage::Removing(index + 1)
            }
            InstallStage::Removing(_) => {
                let head = self.new.as_ref().map(|unit| unit.entry.head().clone());
                let units = self.old.take().into_iter().chain(self.new.take()).collect();
                let affected = Affected::new(units, Vec::new());
                return Some(Installed { affected, head, conflict: self.conflict.take() });
            }
        };
        None
    }
}

//! The targets of each item's `Ref`s, and the file in which a loose folder caches them.

use crate::save::save;
use lip::{
    Array, Error, ItemId, Lip, TypeHash,
    value::{UnitItem, UnitReader},
};
use lip_stream::archive::{FolderScan, UnitEntry};
use std::{collections::HashMap, fs, io::Write, path::Path};

/// The targets of each item's `Ref`s. The key is the item's id and content hash, so an entry is
/// never stale.
#[derive(Default)]
pub(super) struct Dependencies(HashMap<(ItemId, u64), Vec<ItemId>>);

#[derive(Lip)]
#[repr(C)]
struct Cached {
    item: Id,
    content_hash: u64,
    needs: Array<Id>,
}

#[derive(Lip)]
#[repr(C)]
struct Id {
    name: u64,
    ty: u32,
}

impl Id {
    fn of(id: ItemId) -> Self {
        Self { name: id.name_hash(), ty: id.type_hash().get() }
    }

    fn get(&self) -> ItemId {
        ItemId::from_hashes(TypeHash::from_bits(self.ty), self.name)
    }
}

impl Dependencies {
    /// Reads the cache of `folder`. A missing or damaged cache counts as empty.
    pub(super) fn cached(folder: &Path) -> Self {
        let bytes = fs::read(folder.join(FolderScan::NEEDS)).unwrap_or_default();
        let Ok(cache) = lip::load::<Array<Cached>>(bytes) else { return Self::default() };
        let entry = |it: &Cached| {
            ((it.item.get(), it.content_hash), it.needs.iter().map(Id::get).collect())
        };
        Self(cache.iter().map(entry).collect())
    }

    /// Saves the entries for the items of `units` as the cache of `folder`.
    pub(super) fn save(&self, folder: &Path, units: &[UnitEntry]) -> Result<(), Error> {
        let entries = units.iter().flat_map(|unit| unit.head().items()).filter_map(|item| {
            let needs = self.of(&item)?.iter().copied().map(Id::of).collect();
            Some(Cached { item: Id::of(item.id), content_hash: item.content_hash, needs })
        });
        let bytes = lip::to_bytes(&entries.collect::<Array<_>>())?;
        save(&folder.join(FolderScan::NEEDS), |file| file.write_all(&bytes))
    }

    pub(super) fn of(&self, item: &lip::ItemEntry<'_>) -> Option<&[ItemId]> {
        self.0.get(&(item.id, item.content_hash)).map(Vec::as_slice)
    }

    pub(super) fn set(&mut self, item: &lip::ItemEntry<'_>, needs: Vec<ItemId>) {
        self.0.insert((item.id, item.content_hash), needs);
    }

    pub(super) fn covers(&self, unit: &UnitEntry) -> bool {
        unit.head().items().all(|item| self.of(&item).is_some())
    }

    /// Verifies `unit`, calls `visit` for each item, and records the item's dependencies. A unit
    /// without a schema is verified, but adds no dependencies.
    pub(super) fn read(
        &mut self,
        unit: &mut UnitReader<'_>,
        mut visit: impl FnMut(&UnitItem),
    ) -> Result<(), Error> {
        let contents: Vec<_> = unit.head().items().map(|item| item.content_hash).collect();
        unit.verify(|index, item| {
            let item = item?;
            visit(&item);
            self.0.extend(item.dependencies().ok().map(|it| ((item.id(), contents[index]), it)));
            Ok(())
        })
    }
}

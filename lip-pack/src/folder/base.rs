//! What players have already: the base of a patch, or the game of a DLC.

use super::{graph::GameItem, input::InputFolder};
use crate::{
    ArchiveWriter, PackError,
    overlay::{Overlay, Placed, UnitTypes},
    schema_files::SchemaFiles,
};
use lip::{Error, ItemEntry, ItemId, Redirects, value::UnitReader};
use lip_stream::{
    Archive,
    archive::{Contents, Deletion, FileEntry, LoadList, Stacked, UnitEntry},
};
use std::collections::{BTreeMap, HashSet};

/// The combined contents of some archives that are mounted in order.
pub(super) struct Base<'a> {
    archives: Vec<&'a Archive>,
    overlay: Overlay,
    schemas: SchemaFiles,
}

impl<'a> Base<'a> {
    pub(super) fn of(archives: Vec<&'a Archive>, source: &InputFolder<'_>) -> Result<Self, Error> {
        check_compatible(&archives, source)?;
        let layers: Vec<_> = archives.iter().map(|archive| archive.contents()).collect();
        let mut schemas = source.schemas.clone();
        archives.iter().for_each(|archive| schemas.add_archive(archive));
        Ok(Self { overlay: Overlay::of(&layers), archives, schemas })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.archives.is_empty()
    }

    fn unit(&self, item: &Placed) -> &'a UnitEntry {
        &self.archives[item.layer as usize].contents().units[item.unit as usize]
    }

    fn entry(&self, item: &Placed) -> ItemEntry<'a> {
        self.unit(item).item(item.index as usize).expect("the overlay is made from these units")
    }

    fn files(&self) -> impl Iterator<Item = &'a FileEntry> {
        let files = self.overlay.files.values();
        files.map(|&(layer, index)| &self.archives[layer].contents().files[index])
    }

    pub(super) fn lists(&self) -> impl Iterator<Item = &'a LoadList> {
        let lists = self.overlay.lists.values();
        lists.map(|&(layer, index)| &self.archives[layer].contents().lists[index])
    }

    /// Opens the unit that has `item`.
    fn open(&self, item: &Placed) -> Result<UnitReader<'static>, Error> {
        let (archive, unit) = (self.archives[item.layer as usize], self.unit(item));
        let name = format!("{}/{}", archive.name(), unit.name);
        let reader = UnitReader::new(archive.reader(unit.copies[0], unit.size()));
        let reader = reader.map_err(|error| error.in_file(&name))?.named(name);
        if !unit.describes(reader.head()) {
            let what = "a unit is not the one that they list";
            return Err(reader.blame(lip::ErrorKind::MalformedContents { what }.into()));
        }
        Ok(self.schemas.attach(reader))
    }

    /// The ids that a reference into the base may have: of items, their former names, and raw
    /// files.
    pub(super) fn ids(&self) -> impl Iterator<Item = ItemId> {
        let items = self.overlay.items.iter();
        let items = items.flat_map(|it| self.unit(it).head().former_ids(it.id).chain([it.id]));
        items.chain(self.files().map(FileEntry::id))
    }

    /// The ids of the base's items whose names have one of these hashes.
    pub(super) fn named(&self, hashes: &HashSet<u64>) -> impl Iterator<Item = ItemId> {
        self.overlay.items.iter().map(|it| it.id).filter(|id| hashes.contains(&id.name_hash()))
    }

    /// Reads the `wanted` items of the base and all that they need, but skips the `known` items.
    pub(super) fn game_items(
        &self,
        mut wanted: Vec<ItemId>,
        mut known: HashSet<ItemId>,
    ) -> Result<Vec<GameItem>, Error> {
        let mut redirects = Redirects::default();
        let units = self.archives.iter().flat_map(|archive| &archive.contents().units);
        units.for_each(|unit| redirects.add(unit.head()));
        let (mut found, mut open) = (Vec::new(), None);
        while !wanted.is_empty() {
            let ids = wanted.drain(..).map(|id| *redirects.ids_of(id).first().unwrap_or(&id));
            let versions = ids.filter(|&id| known.insert(id)).map(|id| self.overlay.versions(id));
            let mut round: Vec<_> = versions.flat_map(|it| &self.overlay.items[it]).collect();
            round.sort_unstable_by_key(|it| (it.layer, it.unit, it.index));
            for item in round {
                let (_, reader) = match open.take().filter(|(it, _)| *it == (item.layer, item.unit))
                {
                    Some(same) => open.insert(same),
                    None => open.insert(((item.layer, item.unit), self.open(item)?)),
                };
                let read = reader.item(item.index as usize)?;
                let needs = read.dependencies().ok();
                wanted.extend(needs.iter().flatten());
                let (size, former_ids) = (read.bytes().len() as u32, read.former_ids().collect());
                found.push(GameItem { id: item.id, size, former_ids, needs });
            }
        }
        Ok(found)
    }

    pub(super) fn has_list_named(&self, name_hash: u64) -> bool {
        self.overlay.lists.contains_key(&name_hash)
    }

    /// The items of `unit` that the base lacks, or has in a different form.
    fn changed_items(&self, unit: &UnitEntry) -> impl Iterator<Item = ItemId> {
        let types = UnitTypes::of(unit);
        let is_changed = move |new: &ItemEntry<'_>| {
            let old = self.overlay.find(new.id, unit.language).map(|at| &self.overlay.items[at]);
            old.is_none_or(|old| types.reason(new, self.unit(old), &self.entry(old)).is_some())
        };
        unit.head().items().filter(is_changed).map(|item| item.id)
    }

    /// For each of `units`, the items that a patch must hold. A changed item that all languages
    /// share would hide the base's localised versions, so those are included too.
    pub(super) fn changes(&self, units: &[UnitEntry]) -> Vec<HashSet<ItemId>> {
        let mut changes: Vec<HashSet<_>> =
            units.iter().map(|unit| self.changed_items(unit).collect()).collect();
        let common = changed_in_common(units, &changes);
        for (unit, changes) in units.iter().zip(&mut changes).filter(|it| it.0.language.is_some()) {
            changes.extend(unit.head().items().map(|it| it.id).filter(|id| common.contains(id)));
        }
        changes
    }

    /// Copies into the patch the localised items that only the base has, and that `changes` would
    /// hide.
    pub(super) fn copy_hidden_languages(
        &self,
        source: &InputFolder<'_>,
        changes: &[HashSet<ItemId>],
        out: &mut ArchiveWriter,
    ) -> Result<(), PackError> {
        let (own, mut by_unit) = (keys(&source.contents), BTreeMap::<_, Vec<_>>::new());
        for id in changed_in_common(&source.contents.units, changes) {
            for item in &self.overlay.items[self.overlay.versions(id)] {
                if !own.contains(&(id, item.language)) {
                    by_unit.entry((item.layer, item.unit)).or_default().push(item);
                }
            }
        }
        for ((layer, _), items) in by_unit {
            let ids: HashSet<_> = items.iter().map(|item| item.id).collect();
            let bytes = source.rewrite(&mut self.open(items[0])?, |id| ids.contains(&id))?;
            let name = format!("from-base-{layer}/{}", self.unit(items[0]).name);
            out.add_unit(&name, items[0].language, &bytes[..], bytes.len() as u64)?;
        }
        Ok(())
    }

    pub(super) fn has_file(
        &self,
        file: &FileEntry,
        source: &InputFolder<'_>,
    ) -> Result<bool, Error> {
        let old = self.overlay.files.get(&file.name_hash());
        let old = old.map(|&(layer, index)| &self.archives[layer].contents().files[index]);
        let Some(old) = old.filter(|old| old.size == file.size) else { return Ok(false) };
        Ok(source.checksum(file)? == old.checksum)
    }

    pub(super) fn has_list(&self, list: &LoadList) -> bool {
        self.overlay.lists.get(&list.name_hash).is_some_and(|&(layer, index)| {
            let contents = self.archives[layer].contents();
            // The new list has no runs yet, so it needs no contents.
            contents.is_same_list(&contents.lists[index], &Contents::default(), list)
        })
    }

    /// The number of the base's items and raw files.
    pub(super) fn asset_count(&self) -> usize {
        self.overlay.items.len() + self.overlay.files.len()
    }

    /// Adds a deletion for each item and raw file of the base that `new` lacks.
    pub(super) fn delete_the_rest(&self, new: &Contents, out: &mut ArchiveWriter) {
        let items = keys(new);
        for old in self.overlay.items.iter().filter(|it| !items.contains(&(it.id, it.language))) {
            let name = self.entry(old).name.unwrap_or_default();
            out.delete_item(Deletion::new(old.id, name, old.language));
        }
        let files: HashSet<_> = new.files.iter().map(FileEntry::name_hash).collect();
        for file in self.files().filter(|file| !files.contains(&file.name_hash())) {
            out.delete_file(&file.name);
        }
    }
}

/// Checks that each patch in `archives` follows its base, and that all have the target of `source`.
fn check_compatible(archives: &[&Archive], source: &InputFolder<'_>) -> Result<(), Error> {
    let stack = archives.iter().map(|it| Stacked {
        name: it.name(),
        build: Some(it.contents().build_id()),
        bases: it.contents().bases(),
    });
    Stacked::check_all(stack).into_iter().collect::<Result<(), _>>()?;
    let target = |contents: &Contents| Some(contents.units.first()?.head().target());
    for archive in archives {
        if let Some((theirs, own)) = target(archive.contents()).zip(target(&source.contents))
            && theirs != own
        {
            let what = format!(
                "it is for {0}, and the folder for {1}\n  pack for the target {0}",
                theirs.name(),
                own.name()
            );
            return Err(Error::from(std::io::Error::other(what)).in_file(archive.name()));
        }
    }
    Ok(())
}

fn keys(contents: &Contents) -> HashSet<(ItemId, Option<lip::Language>)> {
    let units = contents.units.iter();
    units.flat_map(|it| it.head().items().map(|item| (item.id, it.language))).collect()
}

fn changed_in_common(units: &[UnitEntry], changes: &[HashSet<ItemId>]) -> HashSet<ItemId> {
    let common = units.iter().zip(changes).filter(|(unit, _)| unit.language.is_none());
    common.flat_map(|(_, changes)| changes).copied().collect()
}

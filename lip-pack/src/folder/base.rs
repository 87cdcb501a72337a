//! What players have already, against which a patch is made.

use super::dangling::file_id;
use crate::{ArchiveWriter, disc_map::items_of, entries::checksum, regions::name_hash};
use lip::{Error, ItemEntry, ItemId, Language};
use lip_stream::{
    Archive,
    archive::{Contents, Deletion, FileEntry, LoadList, UnitEntry},
};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fs::File,
};

/// All that some archives give when they are mounted in order.
#[derive(Default)]
pub(super) struct Base<'a> {
    items: BTreeMap<(ItemId, Option<Language>), (&'a UnitEntry, ItemEntry<'a>)>,
    files: BTreeMap<u64, &'a FileEntry>,
    lists: HashMap<u64, (&'a LoadList, &'a Contents)>,
    archives: usize,
}

impl<'a> Base<'a> {
    pub(super) fn of(archives: &[&'a Archive]) -> Self {
        let mut base = Self { archives: archives.len(), ..Self::default() };
        for contents in archives.iter().copied().map(Archive::contents) {
            for Deletion { id, language, .. } in &contents.deleted_items {
                base.items.remove(&(*id, *language));
            }
            for name in &contents.deleted_files {
                base.files.remove(&name_hash(name));
            }
            for unit in &contents.units {
                base.items
                    .extend(unit.head().items().map(|it| ((it.id, unit.language), (unit, it))));
            }
            base.files.extend(contents.files.iter().map(|file| (file.name_hash(), file)));
            base.lists.extend(contents.lists.iter().map(|list| (list.name_hash, (list, contents))));
        }
        base
    }

    pub(super) fn is_empty(&self) -> bool {
        self.archives == 0
    }

    /// The ids that references may have.
    pub(super) fn ids(&self) -> impl Iterator<Item = ItemId> {
        let items = self
            .items
            .iter()
            .flat_map(|(&(id, _), (unit, _))| unit.head().former_ids(id).chain([id]));
        items.chain(self.files.values().copied().map(file_id))
    }

    pub(super) fn has_list_named(&self, name_hash: u64) -> bool {
        self.lists.contains_key(&name_hash)
    }

    /// The items of `unit` that would load just the same from the base.
    pub(super) fn unchanged_items(&self, unit: &UnitEntry) -> HashSet<ItemId> {
        let head = unit.head();
        let versions: HashMap<_, _> = head.types().collect();
        let is_unchanged = |new: &ItemEntry<'_>| {
            self.items.get(&(new.id, unit.language)).is_some_and(|(old_unit, old)| {
                // A head does not say which types an item uses, so any change to one counts.
                let mut types = old_unit.head().types();
                (old.content_hash, old.class, old.transient, old_unit.head().target())
                    == (new.content_hash, new.class, new.transient, head.target())
                    && old_unit.head().former_ids(new.id).eq(head.former_ids(new.id))
                    && types.all(|(id, version)| versions.get(&id).is_none_or(|&it| it == version))
            })
        };
        head.items().filter(is_unchanged).map(|item| item.id).collect()
    }

    pub(super) fn has_file(
        &self,
        file: &FileEntry,
        open: impl FnOnce() -> Result<File, Error>,
    ) -> Result<bool, Error> {
        let Some(old) = self.files.get(&file.name_hash()).filter(|old| old.size == file.size)
        else {
            return Ok(false);
        };
        Ok(checksum(open()?).map_err(|error| error.in_file(&file.name))? == old.checksum)
    }

    pub(super) fn has_list(&self, list: &LoadList) -> bool {
        self.lists.get(&list.name_hash).is_some_and(|(old, contents)| {
            let ids: BTreeSet<_> = items_of(old, contents).collect();
            old.roots == list.roots && ids == list.items.iter().map(|item| item.id).collect()
        })
    }

    /// Deletes all that `new` does not have.
    pub(super) fn delete_the_rest(&self, new: &Contents, out: &mut ArchiveWriter) {
        let items =
            new.units.iter().flat_map(|it| it.head().items().map(|item| (item.id, it.language)));
        let items: HashSet<_> = items.collect();
        for (&(id, language), (_, item)) in self.items.iter().filter(|it| !items.contains(it.0)) {
            out.delete_item(Deletion::new(id, item.name.unwrap_or_default(), language));
        }
        let files: HashSet<_> = new.files.iter().map(FileEntry::name_hash).collect();
        for (_, file) in self.files.iter().filter(|(hash, _)| !files.contains(hash)) {
            out.delete_file(&file.name);
        }
    }
}

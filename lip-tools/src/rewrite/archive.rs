//! Rewrites an archive, and keeps the order and all the copies of its entries.

use super::{EntryIndex, RewriteJob};
use crate::{Output, source::VerifiedUnit};
use lip::{Error, ItemId};
use lip_pack::{ArchiveOptions, ArchiveWriter, UnitNumber};
use lip_stream::{
    Archive,
    archive::{Contents, Deletion, ListedItem, LoadList},
};
use std::collections::{HashMap, HashSet};

/// Each copy of each entry with its offset, in the order in which they were added.
fn copies(archive: &Archive) -> Vec<(u64, EntryIndex)> {
    let contents = archive.contents();
    let units = contents.units.iter().enumerate().map(|(n, it)| (&it.copies, EntryIndex::Unit(n)));
    let files = contents.files.iter().enumerate().map(|(n, it)| (&it.copies, EntryIndex::File(n)));
    let all = units.chain(files).flat_map(|(at, entry)| at.iter().map(move |&at| (at, entry)));
    let mut copies: Vec<_> = all.collect();
    if !archive.header().is_stable() {
        copies.sort_unstable();
    }
    copies
}

/// What an entry's copies are written from.
enum EntryContent {
    Unit(VerifiedUnit),
    File(u64),
    NewFile(Vec<u8>),
    Lost,
}

impl RewriteJob<'_> {
    pub(super) fn write_archive(
        &mut self,
        archive: &Archive,
        output: &Output,
    ) -> Result<(), Error> {
        self.options.check_read_only(output.path(), &mut self.done)?;
        let contents = archive.contents();
        let mut out =
            ArchiveWriter::create_locked(output.0.clone(), ArchiveOptions::like(archive.header()))?;
        let keeps_offsets = !contents.units.iter().any(|unit| self.options.converts(unit));
        out.set_previous(archive);
        // `pending` has the content of each entry that has more copies to be written.
        let (mut pending, mut numbers) = (std::collections::BTreeMap::new(), HashMap::new());
        for (start, entry) in copies(archive) {
            let content = match pending.remove(&entry) {
                Some(content) => content,
                None => self.content(entry, output)?,
            };
            if keeps_offsets {
                out.skip_to(start)?;
            }
            let copies = match entry {
                EntryIndex::Unit(unit) => &contents.units[unit].copies,
                EntryIndex::File(file) => &contents.files[file].copies,
            };
            match (entry, &content) {
                (EntryIndex::Unit(unit), EntryContent::Unit(verified)) => {
                    let (entry, (bytes, size)) =
                        (&contents.units[unit], self.source.verified_bytes(unit, verified)?);
                    numbers.insert(unit, out.add_unit(&entry.name, entry.language, bytes, size)?);
                }
                (EntryIndex::File(file), EntryContent::File(copy)) => {
                    out.add_file(
                        &contents.files[file].name,
                        self.source.checked_file(file, *copy)?,
                    )?;
                }
                (EntryIndex::File(file), EntryContent::NewFile(bytes)) => {
                    out.add_file(&contents.files[file].name, &bytes[..])?
                }
                _ => {}
            }
            if copies.iter().any(|&other| other > start) {
                pending.insert(entry, content);
            }
        }
        contents.lists.iter().for_each(|list| self.copy_list(list, contents, &numbers, &mut out));
        for deleted in &contents.deleted_items {
            out.delete_item(Deletion::new(
                self.migrated(deleted.id),
                &deleted.name,
                deleted.language,
            ));
        }
        contents.deleted_files.iter().for_each(|name| out.delete_file(name));
        out.inherit_from(contents, self.options.edits.is_empty() && self.done.lost.is_empty());
        Ok(out.finish().map(drop)?)
    }

    fn content(&mut self, entry: EntryIndex, output: &Output) -> Result<EntryContent, Error> {
        let contents = self.source.contents();
        match entry {
            EntryIndex::Unit(unit) => {
                let mut verified = self.verified_unit(unit)?;
                if self.options.changes(&contents.units[unit]) {
                    verified = VerifiedUnit::InMemory(
                        self.changed_unit(unit, &verified, output.path())?.into_bytes()?,
                    );
                } else {
                    self.tally.add(contents.units[unit].size());
                }
                Ok(EntryContent::Unit(verified))
            }
            EntryIndex::File(file) => {
                self.tally.add(contents.files[file].size);
                Ok(match self.replacement(file)? {
                    Some(bytes) => EntryContent::NewFile(bytes),
                    None => {
                        self.intact_file_copy(file)?.map_or(EntryContent::Lost, EntryContent::File)
                    }
                })
            }
        }
    }

    /// The id that an item has after any migration.
    fn migrated(&self, id: ItemId) -> ItemId {
        let ty = self.renamed_types.get(&id.type_hash());
        ty.map_or(id, |&ty| ItemId::from_hashes(ty, id.name_hash()))
    }

    fn copy_list(
        &self,
        list: &LoadList,
        contents: &Contents,
        numbers: &HashMap<usize, UnitNumber>,
        out: &mut ArchiveWriter,
    ) {
        let mut seen = HashSet::new();
        let items = contents.items_of(list).filter(|item| seen.insert(item.id));
        let items: Vec<_> =
            items.map(|it| ListedItem::new(self.migrated(it.id), it.size)).collect();
        let units: Vec<_> = list.runs.iter().map(|run| numbers[&(run.unit as usize)]).collect();
        let mut list = list.clone();
        list.roots.iter_mut().for_each(|root| *root = self.migrated(*root));
        out.add_list(list, &items, &units);
    }
}

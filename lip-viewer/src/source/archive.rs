//! Lists an archive's entries, salvages those of a damaged one, and packs one again.

use super::{Failure, file::File, unit::StoredUnit};
use crate::document::{Catalog, Edits, Key, Place};
use lip::{Error, ErrorKind, Target, schema::Schema};
use lip_pack::{ArchiveOptions, ArchiveWriter, UnitNumber};
use lip_stream::{
    Archive,
    archive::{ArchiveHeader, ListedItem, LoadList, UnitEntry},
    device::Device,
};
use std::{
    collections::HashMap,
    io::{BufReader, Read},
    ops::Range,
    path::Path,
    sync::Arc,
};

/// An archive that is intact.
pub(super) struct Packed(Archive);

pub(super) fn starts(device: &dyn Device) -> bool {
    let mut start = [0; 4];
    device.read_exact_at(0, &mut start).is_ok() && ArchiveHeader::has_magic(&start)
}

/// Adds what the archive at `path` holds to `file` and `catalog`.
pub(super) fn list(
    path: &Path,
    file: &mut File,
    catalog: &mut Catalog,
) -> Result<(), (Error, Range<u64>)> {
    let archive = Archive::open(path).map_err(|error| salvage(error, file, catalog))?;
    file.device = archive.device().clone();
    let schemas = schemas(&archive);
    for entry in &archive.contents().units {
        let unit = StoredUnit {
            device: file.device.clone(),
            start: entry.copies[0],
            size: entry.size(),
            language: entry.language,
            schema: schema_beside(&entry.name, &schemas),
        };
        file.add(unit, entry.head(), Some(&entry.name), catalog);
    }
    for raw in &archive.contents().files {
        catalog.add_bytes(&raw.name, raw.size, Place::Raw { start: raw.copies[0] });
    }
    file.archive = Some(Packed(archive));
    Ok(())
}

/// The schema files among the raw files, by their paths.
fn schemas(archive: &Archive) -> HashMap<&Path, Arc<Schema>> {
    let files = archive.contents().files.iter().filter(|file| file.name.ends_with(".schema"));
    let read = files.filter_map(|file| {
        let mut bytes = Vec::new();
        let most = file.size.min(crate::limits::MAX_RAW_BYTES);
        archive.reader(file.copies[0], most).read_to_end(&mut bytes).ok()?;
        Some((Path::new(&file.name), Schema::from_bytes(&bytes).ok()?.into()))
    });
    read.collect()
}

/// The schema that the unit would have in the folder that it was packed from.
fn schema_beside(unit: &str, schemas: &HashMap<&Path, Arc<Schema>>) -> Option<Arc<Schema>> {
    lip::value::schema_paths(Path::new(unit)).iter().find_map(|it| schemas.get(&**it)).cloned()
}

/// With no table of contents, looks for a unit at the start of each sector of the first segment.
fn salvage(error: Error, file: &mut File, catalog: &mut Catalog) -> (Error, Range<u64>) {
    let (sector, size) = (ArchiveOptions::default().sector_size.into(), file.device.size());
    let (mut start, mut bad_heads) = (sector, 0);
    while start < size && bad_heads < crate::limits::MAX_BAD_HEADS {
        let mut taken = 1;
        match StoredUnit::find(&file.device, start) {
            Ok((unit, head)) => {
                taken = unit.size;
                file.add(unit, &head, None, catalog);
            }
            Err(error) => bad_heads += usize::from(!matches!(error.kind(), ErrorKind::NotAUnit)),
        }
        start = start.saturating_add(taken).min(size).next_multiple_of(sector);
    }
    let bytes = match *error.kind() {
        ErrorKind::Truncated { .. } => size - 1..size,
        ErrorKind::TrailingBytes { expected, .. } if expected < size => expected..size,
        _ => 0..ArchiveHeader::SIZE as u64,
    };
    (error, bytes)
}

/// One copy of an entry, by the entry's number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Copied {
    Unit(usize),
    File(usize),
}

impl Packed {
    /// Writes every copy of every entry in its order, and where it was if there is still room.
    pub(super) fn save(
        &self,
        units: &[StoredUnit],
        path: &Path,
        target: Target,
        edits: &Edits,
    ) -> Result<(), Failure> {
        let contents = self.0.contents();
        let mut out = ArchiveWriter::create(path, self.options())?;
        let mut numbers = HashMap::new();
        for (start, copy) in self.copies() {
            out.skip_to(start)?;
            let stored = |size| BufReader::new(self.0.reader(start, size));
            match copy {
                Copied::File(number) => {
                    let file = &contents.files[number];
                    out.add_file(&file.name, stored(file.size))?;
                }
                Copied::Unit(number) => {
                    let entry @ UnitEntry { name, language, .. } = &contents.units[number];
                    let added = if changes(entry, target, edits) {
                        let bytes = units[number].rewrite(path, target, edits)?.into_bytes()?;
                        out.add_unit(name, *language, &bytes[..], bytes.len() as u64)?
                    } else {
                        out.add_unit(name, *language, stored(entry.size()), entry.size())?
                    };
                    numbers.insert(number, added);
                }
            }
        }
        contents.lists.iter().for_each(|list| self.copy_list(list, &numbers, &mut out));
        contents.deleted_items.iter().for_each(|item| out.delete_item(item.clone()));
        contents.deleted_files.iter().for_each(|name| out.delete_file(name));
        out.finish()?;
        Ok(())
    }

    fn options(&self) -> ArchiveOptions {
        let (header, mut options) = (self.0.header(), ArchiveOptions::default());
        options.sector_size = header.sector_size();
        options.segment_size = header.segment_size();
        options
    }

    fn copies(&self) -> Vec<(u64, Copied)> {
        let contents = self.0.contents();
        let units = contents.units.iter().enumerate().map(|(n, it)| (&it.copies, Copied::Unit(n)));
        let files = contents.files.iter().enumerate().map(|(n, it)| (&it.copies, Copied::File(n)));
        let all = units.chain(files).flat_map(|(at, copy)| at.iter().map(move |&at| (at, copy)));
        let mut copies: Vec<_> = all.collect();
        copies.sort_unstable();
        copies
    }

    fn copy_list(
        &self,
        list: &LoadList,
        numbers: &HashMap<usize, UnitNumber>,
        out: &mut ArchiveWriter,
    ) {
        let in_runs = list.runs.iter().flat_map(|run| {
            let unit = &self.0.contents().units[run.unit as usize];
            run.items.clone().filter_map(|index| unit.item(index as usize))
        });
        let in_runs = in_runs.map(|item| ListedItem::new(item.id, item.size as u32));
        let items: Vec<_> = in_runs.chain(list.items.iter().copied()).collect();
        let units: Vec<_> = list.runs.iter().map(|run| numbers[&(run.unit as usize)]).collect();
        out.add_list(list.clone(), &items, &units);
    }
}

fn changes(unit: &UnitEntry, target: Target, edits: &Edits) -> bool {
    let is_edited = |id| edits.contains_key(&Key { id, language: unit.language });
    unit.head().target() != target || unit.head().items().any(|item| is_edited(item.id))
}

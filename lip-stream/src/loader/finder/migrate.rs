//! Migrates the items of one part of a unit, into a unit in memory.

use crate::{
    archive::{EntryReader, UnitEntry},
    device::MemoryDevice,
    mount::{ByteSource, ItemCopy, MountedUnit},
};
use lip::{
    Compression, Error, ErrorKind, Target, UnitHead, UnitWriter,
    schema::Schema,
    value::{Migration, UnitReader},
};
use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, LazyLock},
};

/// The schema of the types that this program has registered.
static SCHEMA: LazyLock<Option<Arc<Schema>>> =
    LazyLock::new(|| Schema::of_registry().ok().map(Arc::new));

pub(in crate::loader) struct MigrationJob {
    /// One of the part's items.
    pub(super) copy: ItemCopy,
    pub(super) bytes: ByteSource,
}

pub(in crate::loader) struct Migrated {
    unit: Arc<MountedUnit>,
    /// For each item's index in the old unit, its index in the new one.
    indices: HashMap<u32, Result<u32, Arc<Error>>>,
}

impl MigrationJob {
    pub(super) fn run(self) -> Result<Migrated, Error> {
        self.migrate().map_err(|error| error.in_file(self.copy.unit.path()))
    }

    /// The byte ranges that the job reads: the unit's head, and the part.
    pub(super) fn ranges(&self) -> Vec<Range<u64>> {
        let entry = &self.copy.unit.entry;
        let part = self.copy.part().stored();
        let shift = entry.shifts().next().unwrap_or(0);
        vec![entry.stored_head(), shift + part.start..shift + part.end]
    }

    fn migrate(&self) -> Result<Migrated, Error> {
        let old = &self.copy.unit;
        let start = old.entry.copies[0];
        let bytes = start..start + old.entry.size();
        let mut reader = UnitReader::new(EntryReader::new(self.bytes.device.clone(), bytes))?;
        if !old.entry.describes(reader.head()) {
            return Err(ErrorKind::MalformedContents { what: "the unit has changed" }.into());
        }
        let schema = SCHEMA.clone().map_or_else(|| Schema::of_registry().map(Arc::new), Ok)?;
        let mut migration = Migration::to(schema);
        let mut writer = UnitWriter::new(Target::HOST).compression(Compression::None);
        let (mut indices, mut migrated) = (HashMap::new(), HashMap::new());
        for index in self.copy.part().item_indices() {
            let id = old.item(index as u32).id;
            let item = reader.item(index).and_then(|item| migration.item(item));
            match item.and_then(|item| item.map_or(Ok(()), |item| writer.copy(&item))) {
                Ok(()) => _ = migrated.insert(id, index as u32),
                Err(error) => {
                    indices.insert(index as u32, Err(Arc::new(error.in_file(old.path()))));
                }
            }
        }
        let bytes = writer.into_bytes()?;
        let head = UnitHead::parse(&bytes, bytes.len() as u64)?;
        let originals: Vec<_> = head.items().map(|item| migrated.get(&item.id).copied()).collect();
        indices.extend((0..).zip(&originals).filter_map(|(new, &old)| Some((old?, Ok(new)))));
        let bytes = ByteSource::new(Arc::new(MemoryDevice::new(bytes)));
        let mut unit = MountedUnit::new(
            UnitEntry::whole(&old.entry.name, None, head),
            old.path().into(),
            Some(bytes),
        );
        unit.migrated_from =
            Some((old.clone(), originals.into_iter().map(Option::unwrap_or_default).collect()));
        Ok(Migrated { unit: Arc::new(unit), indices })
    }
}

impl Migrated {
    /// The new version of one of the part's items, if it has one.
    pub(super) fn version_of(&self, copy: &ItemCopy) -> Option<Result<ItemCopy, Arc<Error>>> {
        let index = self.indices.get(&copy.index)?.clone();
        Some(index.map(|index| ItemCopy { unit: self.unit.clone(), index, ..copy.clone() }))
    }
}

//! A file as a source of items: the units that it holds, and the bytes that are in none.

use super::{Failure, Opened, Source, archive, unit::StoredUnit};
use crate::document::{Catalog, Content, Edits, Entry, Place};
use lip::{Error, ErrorKind, Target, UnitHead, value::UnitReader};
use lip_stream::device::{Device, FileDevice};
use std::{
    ops::Range,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

/// The name in the list under which a file that is damaged as a whole shows its bytes.
const DAMAGE: &str = "(the damaged file)";

/// It stays open, so it still gives what was opened after a save has replaced it.
pub(super) struct File {
    pub(super) device: Arc<dyn Device>,
    pub(super) units: Vec<StoredUnit>,
    pub(super) archive: Option<archive::Packed>,
    /// What is wrong with it as a whole, and where.
    damage: Option<(Error, Range<u64>)>,
    /// The unit that was last read, with its number.
    last: Mutex<Option<(usize, UnitReader<'static>)>>,
}

/// Opens a unit or an archive, whatever its extension. It fails only if it cannot be read at all.
pub(crate) fn open(path: &Path) -> Result<Opened, Failure> {
    let mut file = File {
        device: Arc::new(FileDevice::open(path)?),
        units: Vec::new(),
        archive: None,
        damage: None,
        last: Mutex::default(),
    };
    let mut catalog = Catalog::default();
    file.damage = if archive::starts(&*file.device) {
        archive::list(path, &mut file, &mut catalog).err()
    } else {
        file.list_unit(path, &mut catalog).err()
    };
    let damage = file.damage.as_ref().map(|(error, _)| error.to_string());
    if damage.is_some() {
        catalog.add_bytes(DAMAGE, file.device.size(), Place::Damage);
    }
    Ok(Opened { source: Arc::new(file), catalog, damage })
}

impl File {
    fn list_unit(&mut self, path: &Path, catalog: &mut Catalog) -> Result<(), (Error, Range<u64>)> {
        let found = self.device.size();
        let (mut unit, head) = StoredUnit::find(&self.device, 0).map_err(|error| {
            let bytes = match error.kind() {
                ErrorKind::NotAUnit => 0..4,
                ErrorKind::Checksum { .. } => 4..8,
                ErrorKind::FormatVersion { .. } => 8..10,
                ErrorKind::Truncated { .. } => found.saturating_sub(1)..found,
                _ => 0..UnitHead::HEADER_SIZE as u64,
            };
            (error, bytes)
        })?;
        if head.is_stripped() {
            let beside = UnitReader::open(path).and_then(|mut it| it.schema());
            unit.schema = beside.unwrap_or_else(|error| {
                catalog.warning = Some(error.to_string());
                None
            });
        }
        let expected = unit.size;
        self.add(unit, &head, None, catalog);
        match found.cmp(&expected) {
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Less => {
                Err((ErrorKind::Truncated { expected, found }.into(), found - 1..found))
            }
            std::cmp::Ordering::Greater => {
                Err((ErrorKind::TrailingBytes { expected, found }.into(), expected..found))
            }
        }
    }

    /// Lists the items of `unit`. Its schema is read only if it has a type that is new.
    pub(super) fn add(
        &mut self,
        unit: StoredUnit,
        head: &UnitHead,
        name: Option<&str>,
        catalog: &mut Catalog,
    ) {
        if head.types().any(|(ty, _)| !catalog.has_type(ty)) {
            // A damaged schema is reported with each item that needs it.
            let schema = unit.reader().and_then(|mut it| it.schema()).ok().flatten();
            catalog.add_types(head.types().map(|(ty, _)| ty), schema.as_deref());
        }
        catalog.add_unit(self.units.len(), name, unit.language, head);
        self.units.push(unit);
    }

    fn read_item(&self, number: usize, index: usize) -> Content {
        let unit = &self.units[number];
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        // The reader is taken out, so that one thread's large item does not hold up another's.
        let kept = last().take_if(|(last, _)| *last == number);
        let reader = kept.map_or_else(|| unit.reader(), |(_, reader)| Ok(reader));
        let reader = reader.and_then(|reader| {
            let has_it = index < reader.head().items().len();
            let what = "a unit lacks an item that they list";
            has_it.then_some(reader).ok_or_else(|| ErrorKind::MalformedContents { what }.into())
        });
        match reader {
            Ok(mut reader) => {
                let content = unit.read(&mut reader, index);
                *last() = Some((number, reader));
                content
            }
            Err(error) => {
                let header = unit.start..unit.start + UnitHead::HEADER_SIZE as u64;
                Content::fault_in_file(&*self.device, &error, header)
            }
        }
    }
}

impl Source for File {
    fn read(&self, entry: &Entry) -> Content {
        match (entry.place, &self.damage) {
            (Place::Item { unit, index }, _) => self.read_item(unit, index),
            (Place::Raw { start }, _) => Content::raw_file(&*self.device, start, entry.size),
            (_, Some((error, bytes))) => {
                Content::fault_in_file(&*self.device, error, bytes.clone())
            }
            (_, None) => Content::absent("the file has no such item"),
        }
    }

    fn save(&self, path: &Path, target: Target, edits: &Edits) -> Result<(), Failure> {
        match (&self.damage, &self.archive) {
            (Some((error, _)), _) => Err(format!("a damaged file cannot be saved: {error}").into()),
            (None, Some(archive)) => archive.save(&self.units, path, target, edits),
            (None, None) => Ok(self.units[0].rewrite(path, target, edits)?.save(path)?),
        }
    }
}

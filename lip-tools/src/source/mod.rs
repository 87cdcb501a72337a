//! One unit, folder or archive: what it holds, and the bytes of each entry.

mod open;
mod salvage;
mod verified;

pub(crate) use verified::{UnitCache, VerifiedUnit};

use lip::{Error, ErrorKind, ItemId, Language, schema::Schema, value::UnitReader};
use lip_pack::__private::{SchemaFiles, checksum};
use lip_stream::{
    Archive,
    archive::{Contents, EntryReader, LeftOut},
    device::{Device, FileDevice},
};
use std::{
    collections::HashMap,
    fmt,
    fs::File,
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

/// What a path holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SourceKind {
    /// A unit with the files of its languages, a single value, or a schema file.
    Unit,
    /// Loose units and raw files.
    Folder,
    /// An archive or a patch, with its further segments.
    Archive,
}

impl SourceKind {
    /// What `path` holds, whatever its extension. All that is neither of the others counts as a unit.
    #[must_use]
    pub fn of(path: &Path) -> Self {
        let mut start = [0; 4];
        let mut read = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
        if path.is_dir() {
            Self::Folder
        } else if path.is_file()
            && read().is_ok()
            && lip_stream::archive::ArchiveHeader::has_magic(&start)
        {
            Self::Archive
        } else {
            Self::Unit
        }
    }
}

/// Something that is wrong with a [`Source`] as a whole.
#[non_exhaustive]
pub struct Damage {
    /// What it is.
    pub error: Error,
    /// The file that it is in and the bytes at fault, if they are known.
    pub place: Option<(Arc<dyn Device>, Range<u64>)>,
}

impl From<Error> for Damage {
    fn from(error: Error) -> Self {
        Self { error, place: None }
    }
}

impl fmt::Debug for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

/// The units of a source that have each item, and its index in each.
type ItemLocations = HashMap<(ItemId, Option<Language>), Vec<(usize, usize)>>;

/// One of the units, folders and archives that a [`Build`](crate::Build) is made of.
pub struct Source {
    path: PathBuf,
    storage: SourceStorage,
    pub(crate) schemas: SchemaFiles,
    pub(crate) damage: Vec<Damage>,
    /// An error for each language of a unit whose file does not open.
    pub(crate) absent_languages: Vec<Error>,
    /// The names of the language files that a folder lacks, as one from a patch may.
    pub(crate) absent_in_folder: Vec<String>,
    pub(crate) left_out: Vec<LeftOut>,
    item_locations: OnceLock<ItemLocations>,
    /// Those of a folder's raw files, once they are asked for.
    checksums: Vec<OnceLock<u32>>,
}

/// A loose entry has one copy, at the start of its file.
enum SourceStorage {
    Archive(Archive),
    Folder(Contents),
    /// Each unit's path, and its file if that stays open.
    Unit(Contents, Vec<(PathBuf, Option<Arc<dyn Device>>)>),
    /// The units that were found in an archive that has lost its table of contents.
    Salvaged(Contents, Arc<dyn Device>),
}

impl Source {
    /// The path that it was opened by.
    #[must_use]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What that path holds.
    #[must_use]
    pub fn kind(&self) -> SourceKind {
        match self.storage {
            SourceStorage::Archive(_) | SourceStorage::Salvaged(..) => SourceKind::Archive,
            SourceStorage::Folder(_) => SourceKind::Folder,
            SourceStorage::Unit(..) => SourceKind::Unit,
        }
    }

    /// All its entries, whether or not others override them. A unit comes before its languages.
    #[must_use]
    pub fn contents(&self) -> &Contents {
        match &self.storage {
            SourceStorage::Archive(archive) => archive.contents(),
            SourceStorage::Folder(it)
            | SourceStorage::Unit(it, _)
            | SourceStorage::Salvaged(it, _) => it,
        }
    }

    /// The archive, if it is one whose table of contents could be read.
    #[must_use]
    pub fn archive(&self) -> Option<&Archive> {
        if let SourceStorage::Archive(archive) = &self.storage { Some(archive) } else { None }
    }

    /// What was found wrong on opening it to [salvage](crate::OpenOptions::salvage) it.
    #[must_use]
    pub fn damage(&self) -> &[Damage] {
        &self.damage
    }

    /// Opens the unit with this number in its [`contents`](Self::contents), with the schema for it.
    ///
    /// # Errors
    /// If no copy has the head that the contents give.
    ///
    /// # Panics
    /// If it has no unit of that number.
    pub fn open_unit(&self, unit: usize) -> Result<UnitReader<'static>, Error> {
        first_ok(self.contents().units[unit].copies.iter().map(|&copy| self.open_copy(unit, copy)))
    }

    /// What errors call an entry, and the path of a loose one.
    pub(crate) fn entry_path(&self, name: &str) -> PathBuf {
        match self.storage {
            SourceStorage::Unit(..) => self.path.with_file_name(name),
            // As the loader has it, on every system.
            _ if self.kind() == SourceKind::Archive => {
                format!("{}/{name}", self.path.display()).into()
            }
            _ => self.path.join(name),
        }
    }

    pub(crate) fn unit_path(&self, unit: usize) -> PathBuf {
        match &self.storage {
            SourceStorage::Unit(_, files) => files[unit].0.clone(),
            _ => self.entry_path(&self.contents().units[unit].name),
        }
    }

    /// What errors call one copy of the entry at `path`.
    fn copy_name(&self, path: &Path, copy: u64) -> String {
        match self.kind() {
            SourceKind::Archive => format!("{} at {copy}", path.display()),
            _ => path.display().to_string(),
        }
    }

    fn device(&self, path: &Path) -> Result<Arc<dyn Device>, Error> {
        match &self.storage {
            SourceStorage::Archive(archive) => Ok(archive.device().clone()),
            SourceStorage::Salvaged(_, device) => Ok(device.clone()),
            _ => Ok(Arc::new(FileDevice::open(path)?)),
        }
    }

    pub(crate) fn unit_device(&self, unit: usize) -> Result<Arc<dyn Device>, Error> {
        match &self.storage {
            SourceStorage::Unit(_, files) if let Some(device) = &files[unit].1 => {
                Ok(device.clone())
            }
            _ => self.device(&self.unit_path(unit)),
        }
    }

    pub(crate) fn unit_bytes(&self, unit: usize, copy: u64) -> Result<EntryReader, Error> {
        let size = self.contents().units[unit].size();
        Ok(EntryReader::new(self.unit_device(unit)?, copy..copy.saturating_add(size)))
    }

    /// As [`open_unit`](Self::open_unit), for the one of its [copies](lip_stream::archive::UnitEntry::copies)
    /// that is at the offset `copy`.
    ///
    /// # Errors
    /// If there is not the head that the contents give.
    ///
    /// # Panics
    /// If it has no unit of that number.
    pub fn open_copy(&self, unit: usize, copy: u64) -> Result<UnitReader<'static>, Error> {
        let path = self.unit_path(unit);
        let name = self.copy_name(&path, copy);
        let reader = UnitReader::new(self.unit_bytes(unit, copy)?);
        let reader = reader.map_err(|error| error.in_file(&name))?.named(name);
        if !self.contents().units[unit].describes(reader.head()) {
            return Err(reader.blame(match self.kind() {
                SourceKind::Archive => {
                    ErrorKind::MalformedContents { what: "a unit is not the one that they list" }
                        .into()
                }
                _ => crate::refusal("another program has changed it meanwhile: try again"),
            }));
        }
        let mut reader = self.schemas.attach(reader);
        let is_loose = self.kind() != SourceKind::Archive;
        if is_loose && reader.head().is_stripped() && matches!(reader.schema(), Ok(None)) {
            // If that one does not fit, reading an item says why.
            if let Some(schema) = schema_beside(&path)? {
                reader = reader.with_schema(schema);
            }
        }
        Ok(reader)
    }

    /// The bytes of one copy of a raw file, unchecked.
    pub(crate) fn file_bytes(&self, file: usize, copy: u64) -> Result<EntryReader, Error> {
        let file = &self.contents().files[file];
        let device = self.device(&self.entry_path(&file.name))?;
        let end =
            if self.archive().is_some() { copy.saturating_add(file.size) } else { device.size() };
        Ok(EntryReader::new(device, copy..end))
    }

    /// The CRC-32 that a raw file is meant to have.
    pub(crate) fn checksum(&self, file: usize) -> Result<u32, Error> {
        let entry = &self.contents().files[file];
        let Some(cell) = self.checksums.get(file) else { return Ok(entry.checksum) };
        if let Some(&known) = cell.get() {
            return Ok(known);
        }
        let found = checksum(self.file_bytes(file, 0)?);
        let found =
            found.map_err(|it| Error::from(it).in_file(self.entry_path(&entry.name).display()))?;
        Ok(*cell.get_or_init(|| found))
    }
}

/// The schema file that goes with a stripped unit at `path`, if there is one.
pub(crate) fn schema_beside(path: &Path) -> Result<Option<Schema>, Error> {
    lip::value::schema_paths(path).into_iter().find(|it| it.is_file()).map(Schema::open).transpose()
}

/// The first of `attempts` that succeeds, or else the first error. There is one at least.
pub(crate) fn first_ok<T>(
    mut attempts: impl Iterator<Item = Result<T, Error>>,
) -> Result<T, Error> {
    let first = attempts.next().expect("each entry has a copy");
    first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).field("kind", &self.kind()).finish()
    }
}

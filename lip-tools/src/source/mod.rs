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
    /// Detects what `path` holds, whatever its extension. Anything that is neither a folder nor an
    /// archive counts as a unit.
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

/// Damage that was found when a [`Source`] was opened.
#[non_exhaustive]
pub struct Damage {
    /// What is wrong.
    pub error: Error,
    /// The damaged file and the range of bytes at fault, if they are known.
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

/// For each item, where a source has it: the index of each unit, and the item's index in that unit.
type ItemLocations = HashMap<(ItemId, Option<Language>), Vec<(usize, usize)>>;

/// One of the units, folders and archives that a [`Build`](crate::Build) is made of.
pub struct Source {
    path: PathBuf,
    storage: SourceStorage,
    pub(crate) schemas: SchemaFiles,
    pub(crate) damage: Vec<Damage>,
    /// An error for each language of a unit whose file does not open.
    pub(crate) absent_languages: Vec<Error>,
    /// The names of the language files that a folder lacks. A folder that was extracted from a
    /// patch may lack some.
    pub(crate) absent_in_folder: Vec<String>,
    pub(crate) left_out: Vec<LeftOut>,
    item_locations: OnceLock<ItemLocations>,
    /// The checksums of a folder's raw files, each computed on first use.
    checksums: Vec<OnceLock<u32>>,
}

/// Where a source's bytes are. A loose entry has one copy, at offset 0 of its own file.
enum SourceStorage {
    Archive(Archive),
    Folder(Contents),
    /// Each unit's path, and its file if that stays open.
    Unit(Contents, Vec<(PathBuf, Option<Arc<dyn Device>>)>),
    /// The units that were found in an archive that has lost its table of contents.
    Salvaged(Contents, Arc<dyn Device>),
}

impl Source {
    /// The path that the source was opened with.
    #[must_use]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the source is a unit, a folder or an archive.
    #[must_use]
    pub fn kind(&self) -> SourceKind {
        match self.storage {
            SourceStorage::Archive(_) | SourceStorage::Salvaged(..) => SourceKind::Archive,
            SourceStorage::Folder(_) => SourceKind::Folder,
            SourceStorage::Unit(..) => SourceKind::Unit,
        }
    }

    /// The source's entries, including those that other sources override. In a source of the kind
    /// `Unit`, the main unit comes before its language files.
    #[must_use]
    pub fn contents(&self) -> &Contents {
        match &self.storage {
            SourceStorage::Archive(archive) => archive.contents(),
            SourceStorage::Folder(it)
            | SourceStorage::Unit(it, _)
            | SourceStorage::Salvaged(it, _) => it,
        }
    }

    /// The open archive. It is `None` for a unit or a folder, and for an archive that has lost its
    /// table of contents.
    #[must_use]
    pub fn archive(&self) -> Option<&Archive> {
        if let SourceStorage::Archive(archive) = &self.storage { Some(archive) } else { None }
    }

    /// The damage that was found when the source was opened with
    /// [`salvage`](crate::OpenOptions::salvage).
    #[must_use]
    pub fn damage(&self) -> &[Damage] {
        &self.damage
    }

    /// Opens the unit at the index `unit` of [`contents`](Self::contents), and finds its schema.
    ///
    /// # Errors
    /// If no copy's head matches the table of contents.
    ///
    /// # Panics
    /// If `unit` is out of range.
    pub fn open_unit(&self, unit: usize) -> Result<UnitReader<'static>, Error> {
        first_ok(self.contents().units[unit].copies.iter().map(|&copy| self.open_copy(unit, copy)))
    }

    /// The path of a loose entry. For an entry of an archive, its name in error messages.
    pub(crate) fn entry_path(&self, name: &str) -> PathBuf {
        match self.storage {
            SourceStorage::Unit(..) => self.path.with_file_name(name),
            // The loader's messages use a `/` here too, on every system.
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

    /// The name in error messages of one copy of the entry at `path`.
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

    /// Opens one copy of a unit, as [`open_unit`](Self::open_unit) does. `copy` is one of the
    /// offsets in the unit's [`copies`](lip_stream::archive::UnitEntry::copies).
    ///
    /// # Errors
    /// If the head at that offset does not match the table of contents.
    ///
    /// # Panics
    /// If `unit` is out of range.
    pub fn open_copy(&self, unit: usize, copy: u64) -> Result<UnitReader<'static>, Error> {
        let path = self.unit_path(unit);
        let name = self.copy_name(&path, copy);
        let reader =
            self.open_listed(unit, copy).map_err(|error| error.in_file(&name))?.named(name);
        let mut reader = self.schemas.attach(reader);
        let is_loose = self.kind() != SourceKind::Archive;
        if is_loose && reader.head().is_stripped() && matches!(reader.schema(), Ok(None)) {
            // If this schema does not fit the unit, reading an item gives an error that says why.
            if let Some(schema) = schema_beside(&path)? {
                reader = reader.with_schema(schema);
            }
        }
        Ok(reader)
    }

    /// Opens one copy of a unit, and checks that it is the unit that the source lists.
    fn open_listed(&self, unit: usize, copy: u64) -> Result<UnitReader<'static>, Error> {
        let listed = &self.contents().units[unit];
        let is_loose = self.kind() != SourceKind::Archive;
        let changed = || {
            crate::refusal("another program has changed the file since it was opened: try again")
        };
        match UnitReader::new(self.unit_bytes(unit, copy)?) {
            Ok(reader) if listed.describes(reader.head()) => Ok(reader),
            Ok(_) if is_loose => Err(changed()),
            Ok(_) => {
                let what = "a unit is not the one that they list";
                Err(ErrorKind::MalformedContents { what }.into())
            }
            Err(_) if is_loose && self.holds_another_unit(unit) => Err(changed()),
            Err(error) => Err(error),
        }
    }

    /// Whether the file of a loose unit now holds an intact head other than the listed one. Read
    /// with the listed size, such a file looks damaged.
    fn holds_another_unit(&self, unit: usize) -> bool {
        let Ok(file) = self.unit_device(unit) else { return false };
        let whole_file = 0..file.size();
        UnitReader::new(EntryReader::new(file, whole_file))
            .is_ok_and(|reader| !self.contents().units[unit].describes(reader.head()))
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

/// Returns the first of `attempts` that succeeds, or else the first error. `attempts` must not be
/// empty.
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

//! Finds the contents of a loose folder, and reads only the heads that have changed.

use super::{Archive, Contents, FileEntry, UnitEntry, read_all};
use crate::device::{Device, Folder};
use lip::{Error, ErrorKind, Language, StagedFile, UnitHead};
use std::{
    collections::HashMap,
    fs,
    io::{self, Write},
    path::Path,
    time::UNIX_EPOCH,
};
use walkdir::{DirEntry, WalkDir};

/// What a loose folder holds.
///
/// Files that end in `.lip` and have named items are units, and all others are raw files. Left out
/// are archives, the folder's own caches, and whatever has a name that starts with a dot.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FolderScan {
    /// Its units and raw files in the order of their paths, and the load lists that were known.
    pub contents: Contents,
    /// How many heads had to be read.
    pub heads_read: usize,
    /// An error for each file that is left out because it cannot be read.
    pub problems: Vec<Error>,
}

impl FolderScan {
    /// The file in which a folder keeps its last scan, with its load lists.
    pub const INDEX: &str = "lip.index";

    /// The file in which the builder of load lists keeps what each item refers to.
    #[doc(hidden)] // For `lip-pack`.
    pub const NEEDS: &str = "lip.needs";

    /// Scans `folder`. Files that have the size and time that its index gives are not opened.
    ///
    /// # Errors
    /// If the folder cannot be listed. An index that is missing or damaged only costs time.
    pub fn cached(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let known = read_index(&Folder::local(folder.as_ref()));
        Self::since(folder.as_ref(), known.map(|(contents, _)| contents).unwrap_or_default())
    }

    /// Scans `folder`, and reads every head.
    ///
    /// # Errors
    /// If the folder cannot be listed.
    pub fn fresh(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::since(folder.as_ref(), Contents::default())
    }

    fn since(folder: &Path, known: Contents) -> Result<Self, Error> {
        fs::read_dir(folder).map_err(|error| Error::from(error).in_file(folder.display()))?;
        let mut scan = Self::default();
        scan.contents.lists = known.lists;
        // Runs go by the numbers of units, which a new file shifts.
        scan.contents.lists.iter_mut().for_each(|list| list.runs.clear());
        let mut known = known.units.into_iter().map(|unit| (unit.name.clone(), unit)).collect();
        let source = Folder::local(folder);
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
            let added = match entry {
                Ok(entry) if !entry.file_type().is_file() => Ok(()),
                Ok(entry) => scan
                    .add(&entry, folder, &source, &mut known)
                    .map_err(|error| error.in_file(entry.path().display())),
                Err(error) => Err(io::Error::from(error).into()),
            };
            scan.problems.extend(added.err());
        }
        assign_languages(&mut scan.contents.units);
        Ok(scan)
    }

    fn add(
        &mut self,
        entry: &DirEntry,
        folder: &Path,
        source: &Folder,
        known: &mut HashMap<String, UnitEntry>,
    ) -> Result<(), Error> {
        let parts = entry.path().strip_prefix(folder).into_iter().flatten();
        let parts: Option<Vec<_>> = parts.map(|part| part.to_str()).collect();
        let name = parts.map(|parts| parts.join("/")).filter(|name| Folder::is_safe_name(name));
        let name = name.ok_or_else(|| io::Error::other("the name is not UTF-8, or has : or \\"))?;
        if is_left_out(&name) {
            return Ok(());
        }
        let metadata = entry.metadata().map_err(io::Error::from)?;
        if has_extension(&name, "lip") {
            let time = metadata.modified().ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
            let modified = time.map_or(0, |time| time.as_nanos() as u64);
            let is_current = |unit: &UnitEntry| {
                modified != 0 && (unit.modified, unit.size()) == (modified, metadata.len())
            };
            let unit = match known.remove(&name).filter(is_current) {
                Some(unit) => UnitEntry { language: None, ..unit },
                None => {
                    self.heads_read += 1;
                    let device = source.open(&name)?;
                    let head = read_head(&*device, 0, device.size())?;
                    UnitEntry { modified, ..UnitEntry::new(&name, None, &head) }
                }
            };
            if has_named_items(unit.head()) {
                self.contents.units.push(unit);
                return Ok(());
            }
        }
        self.contents.files.push(FileEntry::new(&name, metadata.len(), 0));
        Ok(())
    }

    /// Saves the contents as the index of `folder`.
    ///
    /// # Errors
    /// If the file cannot be written.
    #[doc(hidden)] // For `lip-pack`.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let path = folder.as_ref().join(Self::INDEX);
        let mut file = StagedFile::create(&path)?;
        let written = self.contents.to_bytes().and_then(|bytes| Ok(file.write_all(&bytes)?));
        written.map_err(|error| error.in_file(path.display()))?;
        file.publish()
    }
}

/// The contents that a folder's index gives, and its file.
pub(crate) fn read_index(source: &Folder) -> Result<(Contents, std::sync::Arc<dyn Device>), Error> {
    let device = source.open(FolderScan::INDEX)?;
    let contents = Contents::read(&*device, 0..device.size());
    Ok((contents.map_err(|error| error.in_file(source.path_of(FolderScan::INDEX)))?, device))
}

/// The head of the unit of `size` bytes at `offset`.
pub(crate) fn read_head(device: &dyn Device, offset: u64, size: u64) -> Result<UnitHead, Error> {
    let start = read_all(device, offset..offset + size.min(UnitHead::HEADER_SIZE as u64))?;
    let head = read_all(device, offset..offset + UnitHead::size(&start, size)? as u64)?;
    UnitHead::parse(&head, size)
}

pub(crate) fn is_absent(error: &Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), ErrorKind::Io(cause)
        if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename))
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

pub(crate) fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

/// Whether a file is a unit of items, and not a single value.
pub(crate) fn has_named_items(head: &UnitHead) -> bool {
    head.items().all(|item| item.id.name_hash() != 0)
}

/// Whether a file is an archive, or one of its folder's caches.
pub(crate) fn is_left_out(name: &str) -> bool {
    name == FolderScan::INDEX || name == FolderScan::NEEDS || is_archive(name)
}

fn is_archive(name: &str) -> bool {
    let segment = name.rsplit_once('.').filter(|(_, number)| number.parse::<u16>().is_ok());
    has_extension(segment.map_or(name, |(archive, _)| archive), Archive::EXTENSION)
}

/// The name of a unit's file for one language.
pub(crate) fn language_file(unit: &str, language: Language) -> String {
    language.file_for(Path::new(unit)).to_string_lossy().into_owned()
}

/// A unit is in a language if its name is that of another unit's file for that language.
fn assign_languages(units: &mut [UnitEntry]) {
    let files = units.iter().flat_map(|unit| {
        unit.head().languages().map(|language| (language_file(&unit.name, language), language))
    });
    let languages: HashMap<_, _> = files.collect();
    units.iter_mut().for_each(|unit| unit.language = languages.get(&unit.name).copied());
}

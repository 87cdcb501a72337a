//! Finds the contents of a loose folder, and reads only the heads that have changed.

use super::{Archive, Contents, FileEntry, LoadList, UnitEntry, reader::DeviceReader};
use crate::device::{Device, Folder, advise_of_failure};
use lip::{Error, ErrorKind, Language, StagedFile, UnitHead};
use std::{
    collections::HashMap,
    fmt, fs,
    io::{self, Write},
    path::Path,
    time::UNIX_EPOCH,
};
use walkdir::{DirEntry, WalkDir};

/// What a loose folder holds.
///
/// Files that end in `.lip` and have named items are units, and all others are raw files. A scan
/// leaves out archives, the folder's own caches, and every name that starts with a dot.
///
/// ```
/// use lip_stream::archive::{FolderScan, Omission};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// std::fs::write(folder.join("title.ogg"), "music")?;
/// std::fs::write(folder.join(".gitignore"), "")?;
///
/// let scan = FolderScan::fresh(folder)?;
/// assert_eq!(scan.contents.files[0].name, "title.ogg");
/// assert_eq!(scan.left_out[0].why, Omission::Hidden);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FolderScan {
    /// The folder's units and raw files, sorted by path, and the load lists from its index.
    pub contents: Contents,
    /// How many heads had to be read.
    pub heads_read: usize,
    /// An error for each file that is left out because it cannot be read.
    pub problems: Vec<Error>,
    /// The files and folders that are left out on purpose, apart from the folder's caches.
    pub left_out: Vec<LeftOut>,
}

/// A file or a folder that a scan has left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// The path within the scanned folder. A folder's path ends with `/`.
    pub name: String,
    /// Why it was left out.
    pub why: Omission,
}

/// Why a scan leaves out a file or a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Omission {
    /// The name starts with a dot.
    Hidden,
    /// The file is an archive, or a segment of one.
    Archive,
    /// The file is a pipe, a socket or a device.
    Special,
    /// The user has excluded it.
    Excluded,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hidden => "its name starts with a dot",
            Self::Archive => "it is an archive",
            Self::Special => "it is no regular file",
            Self::Excluded => "it is excluded",
        })
    }
}

/// What a scan is to do with a file or a folder.
#[doc(hidden)] // For `lip-pack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Treatment {
    ByName,
    Raw,
    Exclude,
}

impl FolderScan {
    /// The file in which a folder keeps its last scan, with its load lists.
    pub const INDEX: &str = "lip.index";

    /// The file in which the builder of load lists keeps what each item refers to.
    #[doc(hidden)] // For `lip-pack`.
    pub const NEEDS: &str = "lip.needs";

    /// Scans `folder`. A file whose size and modification time match the folder's index is not
    /// opened.
    ///
    /// # Errors
    /// If the folder cannot be listed. An index that is missing or damaged only costs time.
    pub fn cached(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::since(folder.as_ref(), indexed(folder.as_ref()), &mut |_| Treatment::ByName)
    }

    /// The load lists that [`cached`](Self::cached) would give, without a scan.
    #[doc(hidden)] // For `lip-tools`.
    #[must_use]
    pub fn indexed_lists(folder: &Path) -> Vec<LoadList> {
        indexed(folder).lists
    }

    /// Scans `folder`, and reads every head.
    ///
    /// # Errors
    /// If the folder cannot be listed.
    pub fn fresh(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with(folder.as_ref(), &mut |_| Treatment::ByName)
    }

    /// As [`fresh`](Self::fresh), and asks `treat` about each path in the folder.
    #[doc(hidden)] // For `lip-pack`.
    pub fn with(folder: &Path, treat: &mut dyn FnMut(&str) -> Treatment) -> Result<Self, Error> {
        Self::since(folder, Contents::default(), treat)
    }

    fn since(
        folder: &Path,
        known: Contents,
        treat: &mut dyn FnMut(&str) -> Treatment,
    ) -> Result<Self, Error> {
        fs::read_dir(folder).map_err(|error| Error::from(error).in_file(folder.display()))?;
        let mut scan = Self::default();
        scan.contents.lists = known.lists;
        let mut known = known.units.into_iter().map(|unit| (unit.name.clone(), unit)).collect();
        let source = Folder::local(folder);
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        let mut walk = walk.into_iter();
        while let Some(entry) = walk.next() {
            let path = entry.as_ref().map_or_else(|error| error.path(), |it| Some(it.path()));
            let path = path.unwrap_or(folder).to_owned();
            let parts = path.strip_prefix(folder).into_iter().flatten();
            let name = parts.map(|it| it.to_string_lossy()).collect::<Vec<_>>().join("/");
            let (treatment, kind) = (treat(&name), entry.as_ref().ok().map(DirEntry::file_type));
            let is_folder = kind.is_some_and(|it| it.is_dir());
            if let Some(why) = omission(&name, treatment, kind) {
                if is_folder {
                    walk.skip_current_dir();
                }
                let name = if is_folder { name + "/" } else { name };
                scan.left_out.push(LeftOut { name, why });
            } else if !is_folder && !is_cache(&name) {
                let added = entry.map_err(|error| walk_error(error, &path)).and_then(|entry| {
                    check_name(&name, path.strip_prefix(folder).unwrap_or(&path))?;
                    scan.add(&entry, name, treatment, &source, &mut known)
                });
                if let Err(error) = added {
                    scan.problems.push(error.in_file(path.display()));
                }
            }
        }
        assign_languages(&mut scan.contents.units);
        Ok(scan)
    }

    fn add(
        &mut self,
        entry: &DirEntry,
        name: String,
        treatment: Treatment,
        source: &Folder,
        known: &mut HashMap<String, UnitEntry>,
    ) -> Result<(), Error> {
        let metadata = entry.metadata().map_err(io::Error::from)?;
        if has_extension(&name, "lip") && treatment != Treatment::Raw {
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
            if !unit.head().is_single_value() {
                self.contents.units.push(unit);
                return Ok(());
            }
        }
        self.contents.files.push(FileEntry::new(&name, metadata.len(), 0));
        Ok(())
    }

    /// The language files that the units name, but that the folder lacks.
    #[doc(hidden)] // For `lip-pack` and `lip-tools`.
    #[must_use]
    pub fn absent_languages(&self, folder: &Path) -> Vec<String> {
        let files = self.contents.units.iter().flat_map(|unit| {
            unit.head().languages().map(|language| language_file(&unit.name, language))
        });
        files.filter(|name| !folder.join(name).exists()).collect()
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

/// The part of the folder's index that a new scan can reuse. Empty if the index is missing or
/// damaged.
fn indexed(folder: &Path) -> Contents {
    let mut contents = read_index(&Folder::local(folder)).map(|it| it.0).unwrap_or_default();
    // Runs refer to units by index, and a new file shifts those indices.
    for list in &mut contents.lists {
        list.runs.clear();
    }
    contents
}

/// Reads a folder's index. Returns its contents and the open file.
pub(crate) fn read_index(source: &Folder) -> Result<(Contents, std::sync::Arc<dyn Device>), Error> {
    let device = source.open(FolderScan::INDEX)?;
    let contents = Contents::read(&*device, 0..device.size());
    Ok((contents.map_err(|error| error.in_file(source.path_of(FolderScan::INDEX)))?, device))
}

/// The head of the unit of `size` bytes at `offset`.
pub(crate) fn read_head(device: &dyn Device, offset: u64, size: u64) -> Result<UnitHead, Error> {
    let bytes = offset..offset + size;
    UnitHead::read(&mut DeviceReader::new(device, bytes.clone()), size)
        .inspect_err(|error| advise_of_failure(device, bytes, error))
}

pub(crate) fn is_absent(error: &Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), ErrorKind::Io(cause)
        if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename))
}

fn omission(name: &str, treatment: Treatment, kind: Option<fs::FileType>) -> Option<Omission> {
    let is_file = kind.is_some_and(|it| it.is_file());
    if name.rsplit('/').next().is_some_and(|last| last.starts_with('.')) {
        Some(Omission::Hidden)
    } else if treatment == Treatment::Exclude {
        Some(Omission::Excluded)
    } else if is_file && treatment != Treatment::Raw && is_archive(name) {
        Some(Omission::Archive)
    } else {
        kind.is_some_and(|it| !it.is_file() && !it.is_dir()).then_some(Omission::Special)
    }
}

/// Checks the `name` that stands for the relative `path`.
fn check_name(name: &str, path: &Path) -> io::Result<()> {
    if path.to_str().is_some() && Folder::is_safe_name(name) {
        return Ok(());
    }
    Err(io::Error::other("the name is not UTF-8, or has : or \\"))
}

fn walk_error(error: walkdir::Error, path: &Path) -> Error {
    let is_absent = error.io_error().is_some_and(|it| it.kind() == io::ErrorKind::NotFound);
    match fs::read_link(path) {
        Ok(target) if is_absent => {
            let what = format!("it is a link to {}, which does not exist", target.display());
            io::Error::new(io::ErrorKind::NotFound, what).into()
        }
        _ => io::Error::from(error).into(),
    }
}

pub(crate) fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

/// Whether a file is an archive, or one of its folder's caches.
pub(crate) fn is_left_out(name: &str) -> bool {
    is_cache(name) || is_archive(name)
}

fn is_cache(name: &str) -> bool {
    name == FolderScan::INDEX || name == FolderScan::NEEDS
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
    for unit in units {
        unit.language = languages.get(&unit.name).copied();
    }
}

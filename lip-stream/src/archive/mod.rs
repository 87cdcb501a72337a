//! What archives and loose folders hold: units, raw files and load lists.
//!
//! A game only mounts them. These types are for tools, and `docs/archives.md` has the format.

mod contents;
mod header;
mod joined;
mod list;
mod open_files;
mod reader;
mod scan;
mod stored;

pub use contents::{Contents, Deletion, FileEntry, UnitEntry};
pub use header::ArchiveHeader;
pub use list::{ListedItem, LoadList, Run};
pub use reader::EntryReader;
pub use scan::FolderScan;

pub(crate) use contents::name_hash;
pub(crate) use joined::{Joined, Member};
pub(crate) use open_files::{OpenFiles, without_path};
pub(crate) use reader::seek_within;
pub(crate) use scan::{
    has_extension, has_named_items, is_absent, is_left_out, language_file, read_head, read_index,
};
#[cfg(feature = "live")]
pub(crate) use stored::convert_to_host;

use crate::{
    device::{Device, Folder},
    limits::MAX_SEGMENTS,
};
use lip::{Error, ErrorKind};
use std::{fmt, ops::Range, path::Path, sync::Arc};

/// An open archive: its table of contents in memory, and its segments as one device.
#[derive(Clone)]
pub struct Archive {
    name: String,
    header: ArchiveHeader,
    contents: Contents,
    device: Arc<dyn Device>,
}

impl Archive {
    /// The extension of archives, by convention.
    pub const EXTENSION: &str = "lipa";

    /// Opens the archive at `path`, and the further segments beside it.
    ///
    /// # Errors
    /// If a segment cannot be read or has the wrong size, or the header or contents are damaged.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.file_name().and_then(|name| name.to_str()).ok_or_else(|| {
            let error = std::io::Error::other("an archive needs a file name in UTF-8");
            Error::from(error).in_file(path.display())
        })?;
        Self::open_in(Folder::local(path.parent().unwrap_or(path)), name)
    }

    /// Opens the archive that `folder` has under `name`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_in(folder: impl Into<Folder>, name: &str) -> Result<Self, Error> {
        let folder = folder.into();
        let files = OpenFiles::new(folder.clone(), MAX_SEGMENTS as usize);
        let first = files.open(name)?;
        let header = read_header(&first).map_err(|error| error.in_file(folder.path_of(name)))?;
        let mut segments = Vec::new();
        for (number, bytes) in header.segments().enumerate() {
            let name = ArchiveHeader::segment_name(name, number);
            check_size(bytes.end - bytes.start, files.open(&name)?.size())
                .map_err(|error| error.in_file(folder.path_of(&name)))?;
            segments.push(Member { name, bytes });
        }
        let device = match segments.len() {
            1 => first,
            _ => Arc::new(Joined::new(files, segments, &first)),
        };
        Self::read(folder.path_of(name), header, device)
    }

    /// Opens an archive whose segments follow each other on `device`. Errors call it `name`.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_device(name: &str, device: impl Device + 'static) -> Result<Self, Error> {
        let header = read_header(&device)
            .and_then(|header| check_size(header.size(), device.size()).map(|()| header))
            .map_err(|error| error.in_file(name))?;
        Self::read(name.into(), header, Arc::new(device))
    }

    fn read(name: String, header: ArchiveHeader, device: Arc<dyn Device>) -> Result<Self, Error> {
        let read = || {
            let contents = Contents::read(&*device, header.contents())?;
            contents.check_within(header.entries()).map(|()| contents)
        };
        let contents = read().map_err(|error| error.in_file(&name))?;
        Ok(Self { name, header, contents, device })
    }

    /// Its path, or the name that it was opened under.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its sizes.
    #[must_use]
    pub fn header(&self) -> ArchiveHeader {
        self.header
    }

    /// What it holds.
    #[must_use]
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// All its segments, end to end. The offsets of entries are offsets on this.
    #[must_use]
    pub fn device(&self) -> &Arc<dyn Device> {
        &self.device
    }

    /// Reads `size` bytes at `offset`, such as one copy of an entry, as if they were a file.
    #[must_use]
    pub fn reader(&self, offset: u64, size: u64) -> EntryReader {
        EntryReader::new(self.device.clone(), offset..offset.saturating_add(size))
    }

    pub(crate) fn into_parts(self) -> (String, Contents, Arc<dyn Device>) {
        (self.name, self.contents, self.device)
    }
}

fn read_header(device: &impl Device) -> Result<ArchiveHeader, Error> {
    ArchiveHeader::parse(&read_all(device, 0..device.size().min(ArchiveHeader::SIZE as u64))?)
}

/// The bytes of a header, a head or a table of contents, whose size is within its limit.
fn read_all(device: &dyn Device, bytes: Range<u64>) -> Result<Vec<u8>, Error> {
    let (mut all, size) = (Vec::new(), (bytes.end - bytes.start) as usize);
    all.try_reserve_exact(size).map_err(|_| ErrorKind::OutOfMemory { size })?;
    all.resize(size, 0);
    device.read_exact_at(bytes.start, &mut all)?;
    Ok(all)
}

fn check_size(expected: u64, found: u64) -> Result<(), Error> {
    match found.cmp(&expected) {
        std::cmp::Ordering::Less => Err(ErrorKind::Truncated { expected, found }.into()),
        std::cmp::Ordering::Equal => Ok(()),
        std::cmp::Ordering::Greater => Err(ErrorKind::TrailingBytes { expected, found }.into()),
    }
}

fn malformed(what: &'static str) -> Error {
    ErrorKind::MalformedContents { what }.into()
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive")
            .field("name", &self.name)
            .field("header", &self.header)
            .finish_non_exhaustive()
    }
}

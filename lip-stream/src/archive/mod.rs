//! What archives and loose folders hold: units, raw files and load lists.
//!
//! A game only mounts them. These types are for tools, and `docs/archives.md` has the format.

mod contents;
mod header;
mod identity;
mod joined;
mod list;
mod open;
mod open_files;
mod reader;
mod scan;
mod sections;
mod stored;

pub use contents::{Contents, Deletion, FileEntry, UnitEntry};
pub use header::{ArchiveHeader, Extent};
pub use identity::{BuildId, Stacked};
pub use list::{ListedItem, LoadList, Run};
pub use reader::EntryReader;
pub use scan::{FolderScan, LeftOut, Omission, Treatment};
pub use sections::{Mark, Section};

pub(crate) use joined::{Joined, JoinedFile};
pub(crate) use open_files::{OpenFiles, without_path};
pub(crate) use reader::seek_within;
pub(crate) use scan::{
    has_extension, is_absent, is_left_out, language_file, read_head, read_index,
};
#[cfg(feature = "live")]
pub(crate) use stored::convert_to_host;

use crate::device::Device;
use lip::{Error, ErrorKind};
use std::{fmt, ops::Range, sync::Arc};

/// An open archive: its table of contents in memory, and its segments as one device.
///
/// ```
/// use lip_stream::Archive;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.lipa");
/// # let mut writer = lip_pack::ArchiveWriter::create(&path, Default::default())?;
/// # writer.add_file("title.ogg", &b"music"[..])?;
/// # writer.finish()?;
/// let archive = Archive::open(&path)?;
/// let file = &archive.contents().files[0];
/// assert_eq!(file.name, "title.ogg");
/// assert_eq!(std::io::read_to_string(archive.reader(file.copies[0], file.size))?, "music");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

    /// The archive's path, or the name that it was opened under.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The archive's header, with its sizes.
    #[must_use]
    pub fn header(&self) -> ArchiveHeader {
        self.header
    }

    /// The archive's table of contents.
    #[must_use]
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// All segments as one device. The offsets of entries are offsets on this device.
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

/// Reads a header, a head or a table of contents. The caller has checked the size against its
/// limit.
fn read_all(device: &dyn Device, bytes: Range<u64>) -> Result<Vec<u8>, Error> {
    let (mut all, size) = (Vec::new(), (bytes.end - bytes.start) as usize);
    all.try_reserve_exact(size).map_err(|_| ErrorKind::OutOfMemory { size })?;
    all.resize(size, 0);
    device.read_exact_at(bytes.start, &mut all)?;
    Ok(all)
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

//! Archives, for the commands that take either one or a unit.

use anyhow::{Result, anyhow};
use lip::{ErrorKind, value::UnitReader};
use lip_stream::{
    Archive,
    archive::{ArchiveHeader, Contents},
};
use serde::Serialize;
use std::{fmt, fs::File, io::Read, path::Path};

/// Whether `path` starts as an archive does. What cannot be read is left to fail as a unit.
pub(crate) fn is_archive(path: &Path) -> bool {
    let mut start = [0; 4];
    let read =
        path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
    read && ArchiveHeader::has_magic(&start)
}

/// Opens an archive, and knows a unit that has been given in its place.
pub(crate) fn open(path: &Path) -> Result<Archive> {
    Archive::open(path).map_err(|error| match error.kind() {
        ErrorKind::NotAnArchive if UnitReader::open(path).is_ok() => {
            anyhow!("{}: this is a unit, and not an archive: see `lip info`", path.display())
        }
        _ => error.into(),
    })
}

/// What an archive holds, in figures.
#[derive(Serialize)]
#[serde(tag = "kind", rename = "archive")]
pub(crate) struct Summary {
    target: Option<&'static str>,
    size: u64,
    sector_size: u32,
    segment_size: u64,
    segment_count: usize,
    unit_count: usize,
    item_count: usize,
    file_count: usize,
    list_count: usize,
    deleted_count: usize,
}

impl Summary {
    pub(crate) fn of(header: ArchiveHeader, contents: &Contents) -> Self {
        Self {
            target: contents.units.first().map(|unit| unit.head().target().name()),
            size: header.size(),
            sector_size: header.sector_size(),
            segment_size: header.segment_size(),
            segment_count: header.segments().count(),
            unit_count: contents.units.len(),
            item_count: contents.units.iter().map(|unit| unit.head().items().len()).sum(),
            file_count: contents.files.len(),
            list_count: contents.lists.len(),
            deleted_count: contents.deleted_items.len() + contents.deleted_files.len(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows: [(_, &dyn fmt::Display); _] = [
            ("bytes", &self.size),
            ("segments", &self.segment_count),
            ("sector", &self.sector_size),
            ("target", &self.target.unwrap_or("any")),
            ("units", &self.unit_count),
            ("items", &self.item_count),
            ("raw files", &self.file_count),
            ("load lists", &self.list_count),
            ("deleted", &self.deleted_count),
        ];
        rows.iter().try_for_each(|(name, value)| writeln!(f, "{name:10}  {value}"))
    }
}

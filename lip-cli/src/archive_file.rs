//! Archives, for the commands that take either one or a unit.

use lip_stream::{ArchiveHeader, Contents};
use serde::Serialize;
use std::{fmt, fs::File, io::Read, path::Path};

/// Whether `path` starts as an archive does. What cannot be read is left to fail as a unit.
pub(crate) fn is_archive(path: &Path) -> bool {
    let mut start = [0; 4];
    let read =
        path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
    read && ArchiveHeader::has_magic(&start)
}

/// What an archive holds, in figures.
#[derive(Serialize)]
pub(crate) struct Summary {
    bytes: u64,
    segments: usize,
    sector: u32,
    target: Option<&'static str>,
    units: usize,
    items: usize,
    files: usize,
    lists: usize,
    deleted: usize,
}

impl Summary {
    pub(crate) fn of(header: ArchiveHeader, contents: &Contents) -> Self {
        Self {
            bytes: header.size(),
            segments: header.segments().count(),
            sector: header.sector_size(),
            target: contents.units.first().map(|unit| unit.head().target().name()),
            units: contents.units.len(),
            items: contents.units.iter().map(|unit| unit.head().items().len()).sum(),
            files: contents.files.len(),
            lists: contents.lists.len(),
            deleted: contents.deleted_items.len() + contents.deleted_files.len(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bytes, segments, sector, target, units, items, files, lists, deleted } = self;
        let rows: [(_, &dyn fmt::Display); _] = [
            ("bytes", bytes),
            ("segments", segments),
            ("sector", sector),
            ("target", &target.unwrap_or("any")),
            ("units", units),
            ("items", items),
            ("raw files", files),
            ("load lists", lists),
            ("deleted", deleted),
        ];
        rows.iter().try_for_each(|(name, value)| writeln!(f, "{name:10}  {value}"))
    }
}

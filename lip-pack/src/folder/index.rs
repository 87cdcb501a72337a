//! Gives a loose folder its index and its load lists.

use super::{graph::DependencyGraph, needs::Dependencies};
use crate::{PackError, PackWarning, schema_files::SchemaFiles};
use lip::value::UnitReader;
use lip_stream::archive::FolderScan;
use std::path::Path;

/// What [`index_folder`] has done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IndexedFolder {
    /// The number of units in the folder.
    pub units: usize,
    /// The number of units whose items had to be read.
    pub units_read: usize,
    /// The number of load lists in the index.
    pub lists: usize,
    /// Warnings about load lists that are incomplete.
    pub warnings: Vec<PackWarning>,
}

/// Brings the index of a loose folder up to date, with load lists for `roots` as
/// a [`FolderPacker`](crate::FolderPacker) makes them. Only files that have changed
/// are read.
///
/// # Errors
/// If a file is damaged or cannot be read, a root is unknown, or the index cannot be written.
pub fn index_folder(
    folder: impl AsRef<Path>,
    roots: &[String],
) -> Result<IndexedFolder, PackError> {
    let folder = folder.as_ref();
    let mut scan = FolderScan::cached(folder)?;
    if !scan.problems.is_empty() {
        return Err(scan.problems.swap_remove(0).into());
    }
    let mut schemas = SchemaFiles::default();
    schemas.add_folder(folder, &scan.contents);
    let (units, mut needs, mut units_read) =
        (&scan.contents.units, Dependencies::cached(folder), 0);
    for unit in units {
        if !needs.covers(unit) {
            needs.read(&mut schemas.attach(UnitReader::open(folder.join(&unit.name))?), |_| ())?;
            units_read += 1;
        }
    }
    needs.save(folder, units)?;
    let mut graph = DependencyGraph::new(units, &needs, &[]);
    let (lists, warnings) = (graph.lists(roots)?, graph.warnings().collect());
    scan.contents.lists = lists;
    scan.save(folder)?;
    Ok(IndexedFolder {
        units: scan.contents.units.len(),
        units_read,
        lists: scan.contents.lists.len(),
        warnings,
    })
}

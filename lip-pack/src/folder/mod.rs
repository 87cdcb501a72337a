//! From a loose folder to an archive, a patch, or an index with load lists.

mod base;
mod dangling;
mod graph;
mod in_order;
mod index;
mod needs;
mod planned;

pub use dangling::{Dangling, DanglingReference};
pub use in_order::{FolderPacker, PackedFolder};
pub use index::{IndexedFolder, index_folder};
pub use planned::{PackPhase, PackedRegions, RegionPacker};

use crate::PackError;
use lip::{Compression, Error, UnitHead, UnitWriter};
use lip_stream::{
    Archive,
    archive::{Contents, FolderScan, UnitEntry},
};
use std::{fs::File, io, path::Path};

/// All of `folder` that is to go into `archive`.
fn scan(folder: &Path, archive: &Path) -> Result<Contents, PackError> {
    let mut contents = whole(FolderScan::fresh(folder)?)?.contents;
    let is_output = |name: &String| is_part_of(archive, &folder.join(name));
    let mut names =
        contents.units.iter().map(|it| &it.name).chain(contents.files.iter().map(|it| &it.name));
    if names.any(is_output) && Archive::open(archive).is_err() {
        return Err(bad_output(archive, "one of the files to pack"));
    }
    contents.files.retain(|file| !is_output(&file.name));
    crate::archive::check_agreement(&contents.units).map(|()| contents)
}

/// Has `out` store further blocks as the unit with `head` does, but with `compression` if there is one.
fn blocks_like(out: UnitWriter, head: &UnitHead, compression: Option<Compression>) -> UnitWriter {
    compression.into_iter().fold(out.blocks_like(head), UnitWriter::compression)
}

fn bad_output(archive: &Path, what: &str) -> PackError {
    let error = io::Error::other(format!("the output is {what}: choose another"));
    Error::from(error).in_file(archive.display()).into()
}

/// The bytes of all units and raw files.
fn stored_size(contents: &Contents) -> u64 {
    contents
        .units
        .iter()
        .map(UnitEntry::size)
        .chain(contents.files.iter().map(|file| file.size))
        .sum()
}

/// A scan that has left nothing out.
fn whole(mut scan: FolderScan) -> Result<FolderScan, Error> {
    let first = scan.problems.drain(..).next();
    first.map_or(Ok(scan), Err)
}

fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|error| Error::from(error).in_file(path.display()))
}

/// Whether `file` is a segment of an `archive` that exists.
fn is_part_of(archive: &Path, file: &Path) -> bool {
    let is_numbered =
        file.extension().is_some_and(|it| it.to_string_lossy().parse::<u16>().is_ok());
    let names = [Some(file.into()), is_numbered.then(|| file.with_extension(""))];
    let mut namesakes =
        names.into_iter().flatten().filter(|it| it.file_name() == archive.file_name());
    namesakes.any(|it| it.canonicalize().is_ok_and(|it| archive.canonicalize().ok() == Some(it)))
}

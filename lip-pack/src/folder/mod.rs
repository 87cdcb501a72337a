//! Turns a loose folder into an archive or a patch, or gives it an index with load lists.

mod base;
mod dangling;
mod graph;
mod in_order;
mod index;
mod input;
mod needs;
mod options;
mod patterns;
mod planned;

pub use dangling::{Dangling, DanglingReference, ids_of};
pub use in_order::{FolderPacker, PackedFolder};
pub use index::{IndexedFolder, index_folder};
pub use options::{PackNotes, PackOptions, PackWarning};
pub use patterns::{Globs, Patterns};
pub use planned::{PackPhase, PackedRegions, RegionPacker};

use crate::PackError;
use lip::Error;
use std::{io, path::Path};

fn bad_output(archive: &Path, what: &str) -> PackError {
    let error = io::Error::other(format!("the output is {what}: choose another"));
    Error::from(error).in_file(archive.display()).into()
}

/// Refuses to write over one of the `archives` that the new one builds on.
fn check_output_is_not_input(
    archives: &[&lip_stream::Archive],
    output: &Path,
) -> Result<(), PackError> {
    if archives.iter().any(|it| is_part_of(Path::new(it.name()), output)) {
        return Err(bad_output(output, "an archive that it builds on"));
    }
    Ok(())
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

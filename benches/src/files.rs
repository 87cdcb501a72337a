//! Finds real data.

use std::path::{Path, PathBuf};

/// The files with these extensions in and below `folder`, in order. A folder that is absent has none.
#[must_use]
pub fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let is_wanted =
        |path: &PathBuf| extensions.iter().any(|it| path.extension() == Some(it.as_ref()));
    all.map(walkdir::DirEntry::into_path).filter(is_wanted).collect()
}

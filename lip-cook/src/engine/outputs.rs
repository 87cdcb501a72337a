//! Writes and removes the files of the output folder.

use super::{
    digest::Digest,
    files::Files,
    journal::{self, OwnedOutput},
    record::Output,
};
use anyhow::{Context, Result};
use lip::StagedFile;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

/// Whether the folder has this output, byte for byte.
pub(super) fn has(folder: &Files, output: &Output) -> bool {
    folder.digest(&output.name).is_ok_and(|digest| digest == output.digest)
}

/// Replaces one output atomically.
pub(super) fn write(
    folder: &Files,
    output: &Output,
    fill: impl FnOnce(&mut StagedFile) -> Result<()>,
) -> Result<()> {
    let path = folder.path(&output.name);
    replace_file(&path, fill).with_context(|| format!("cannot write {}", output.name))?;
    Ok(folder.note_written(&output.name, output.digest)?)
}

/// Replaces a file atomically, and creates its folder if necessary. It does not sync to the disk,
/// since the file can be made again.
pub(crate) fn replace_file(
    path: &Path,
    fill: impl FnOnce(&mut StagedFile) -> Result<()>,
) -> Result<()> {
    let mut file = StagedFile::create(path).or_else(|_| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        StagedFile::create(path)
    })?;
    fill(&mut file)?;
    Ok(file.publish_unsynced()?)
}

/// The result of removing stale outputs.
#[derive(Default)]
pub(super) struct Removals {
    pub(super) removed: Vec<String>,
    pub(super) warnings: Vec<String>,
    /// Whether a file has been dropped from the owned outputs, so that the journal must be
    /// rewritten.
    pub(super) has_disowned: bool,
}

impl Removals {
    /// Removes the stale files among `owned`, and the folders that this leaves empty. A file that
    /// cannot be removed stays in `owned`, for the next cook.
    pub(super) fn remove(
        &mut self,
        folder: &Files,
        owned: &mut BTreeMap<String, OwnedOutput>,
        is_stale: impl Fn(&str, &OwnedOutput) -> bool,
    ) {
        owned.retain(|name, file| {
            if !is_stale(name, file) {
                return true;
            }
            match self.remove_one(folder, name, &file.digests) {
                Ok(()) => {
                    self.has_disowned = true;
                    false
                }
                Err(error) => {
                    self.warnings.push(format!("cannot remove {name}: {error}"));
                    true
                }
            }
        });
    }

    fn remove_one(&mut self, folder: &Files, name: &str, digests: &[Digest]) -> io::Result<()> {
        if folder.size(name).is_ok() {
            if !digests.contains(&folder.digest(name)?) {
                let why =
                    "has no source any more, but stays, because something else has changed it";
                self.warnings.push(format!("{name} {why}"));
                return Ok(());
            }
            fs::remove_file(folder.path(name))?;
            self.removed.push(name.into());
        }
        for (end, _) in name.rmatch_indices('/') {
            // Only an empty folder can be removed.
            _ = fs::remove_dir(folder.path(&name[..end]));
        }
        Ok(())
    }
}

/// Removes the temporary files of a cook that was killed. Errors are ignored, since a leftover file
/// only takes space.
pub(super) fn remove_temporary_files(folder: &Files, owned: &BTreeMap<String, OwnedOutput>) {
    let names = owned.keys().map(String::as_str).chain([journal::FILE_NAME]);
    let prefixes = names.filter_map(|name| StagedFile::temporary_prefix(&folder.path(name)).ok());
    let prefixes: HashSet<PathBuf> = prefixes.collect();
    let is_temporary = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut starts = name.match_indices('-').map(|(at, _)| path.with_file_name(&name[..=at]));
        name.ends_with(".tmp") && starts.any(|start| prefixes.contains(&start))
    };
    for folder in BTreeSet::from_iter(prefixes.iter().filter_map(|it| it.parent())) {
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
        files.filter(|path| is_temporary(path)).for_each(|path| _ = fs::remove_file(path));
    }
}

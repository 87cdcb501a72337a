//! The files that a document was opened from, and where it is saved.

use super::file_name;
use crate::source::SaveExtent;
use lip_tools::{Build, SourceKind};
use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

#[derive(Clone)]
pub(crate) struct Files {
    /// The paths of the mounts, lowest first.
    pub(crate) paths: Vec<PathBuf>,
    /// The patch that the edits were last saved as.
    patch: Option<PathBuf>,
    /// The files that a save would replace, and when each was last written as far as the viewer knows.
    modified: Vec<(PathBuf, SystemTime)>,
    /// The history's state as of opening or saving.
    pub(super) saved_state: u64,
}

impl Files {
    /// Notes the files' modification times. Call this before reading the files, so that no change
    /// is missed.
    pub(crate) fn at(paths: Vec<PathBuf>) -> Self {
        let modified = paths.iter().cloned().filter_map(with_time).collect();
        Self { paths, patch: None, modified, saved_state: 0 }
    }

    /// Also watches the files of a unit's languages, which are known once it is open.
    pub(crate) fn watch_languages(&mut self, build: &Build) {
        for source in build.sources().filter(|source| source.kind() == SourceKind::Unit) {
            let languages = source.contents().units.iter().filter_map(|unit| unit.language);
            self.modified.extend(languages.filter_map(|it| with_time(it.file_for(source.path()))));
        }
    }

    /// Whether `path` is an existing file that is one of the open files, or lies in an open folder.
    pub(crate) fn have(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        let watched = self.modified.iter().map(|(file, _)| file).filter(|_| self.patch.is_none());
        let mut open = self.paths.iter().chain(watched).filter_map(|it| it.canonicalize().ok());
        open.any(|mount| path.starts_with(mount))
    }

    /// The open mounts, followed by the saved patch if there is one.
    pub(crate) fn with_patch(&self) -> Vec<PathBuf> {
        self.paths.iter().chain(&self.patch).cloned().collect()
    }

    pub(crate) fn title(&self) -> String {
        title(&self.paths)
    }

    /// Where Save writes to without asking, if that is known. Several mounts can only be saved as a
    /// patch.
    pub(crate) fn destination(&self) -> Option<(&Path, SaveExtent)> {
        match (&self.patch, &self.paths[..]) {
            (Some(patch), _) => Some((patch, SaveExtent::Patch)),
            (None, [path]) => Some((path, SaveExtent::Whole)),
            _ => None,
        }
    }

    pub(super) fn set_patch(&mut self, path: &Path) {
        self.patch = Some(path.into());
        self.modified = Vec::from_iter(with_time(path.into()));
    }

    /// A file of the destination that another program has written since it was opened or saved.
    pub(crate) fn outdated(&self) -> Option<PathBuf> {
        let is_new =
            |known: &&(PathBuf, _)| with_time(known.0.clone()).is_some_and(|now| now != **known);
        self.modified.iter().find(is_new).map(|(path, _)| path.clone())
    }
}

/// A file's path with its modification time. Returns `None` for a folder, whose time does not show
/// changes to its files. In a folder, the save itself detects a unit that has changed.
fn with_time(path: PathBuf) -> Option<(PathBuf, SystemTime)> {
    let time = path.metadata().ok().filter(|it| it.is_file())?.modified().ok()?;
    Some((path, time))
}

/// What the window calls a build of these mounts.
pub(crate) fn title(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| file_name(path)).collect::<Vec<_>>().join(" + ")
}

//! The files that a document was opened from, and where it is saved.

use super::file_name;
use crate::source::Extent;
use lip_tools::{Build, SourceKind};
use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

#[derive(Clone)]
pub(crate) struct Files {
    /// From the lowest mount up.
    pub(crate) paths: Vec<PathBuf>,
    /// The patch that the edits were last saved as.
    patch: Option<PathBuf>,
    /// The files that a save would replace, and when each was last written as far as the viewer knows.
    modified: Vec<(PathBuf, SystemTime)>,
    /// The history's state as of opening or saving.
    pub(super) saved_state: u64,
}

impl Files {
    /// Call it before the files are read, so that no change is missed.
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

    /// Whether a file is at `path` that is one of these, or is in one of their folders.
    pub(crate) fn have(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        let watched = self.modified.iter().map(|(file, _)| file).filter(|_| self.patch.is_none());
        let mut open = self.paths.iter().chain(watched).filter_map(|it| it.canonicalize().ok());
        open.any(|mount| path.starts_with(mount))
    }

    /// The mounts that have all that has been saved.
    pub(crate) fn with_patch(&self) -> Vec<PathBuf> {
        self.paths.iter().chain(&self.patch).cloned().collect()
    }

    pub(crate) fn title(&self) -> String {
        title(&self.paths)
    }

    /// Where a save goes without a question. Several mounts are saved only as a patch.
    pub(crate) fn destination(&self) -> Option<(&Path, Extent)> {
        match (&self.patch, &self.paths[..]) {
            (Some(patch), _) => Some((patch, Extent::Patch)),
            (None, [path]) => Some((path, Extent::Whole)),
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

/// A folder's time says nothing. There the save itself notices a unit that has changed.
fn with_time(path: PathBuf) -> Option<(PathBuf, SystemTime)> {
    let time = path.metadata().ok().filter(|it| it.is_file())?.modified().ok()?;
    Some((path, time))
}

/// What the window calls a build of these mounts.
pub(crate) fn title(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| file_name(path)).collect::<Vec<_>>().join(" + ")
}

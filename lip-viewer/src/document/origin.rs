//! The files that a document was opened from, and where it is saved.

use super::file_name;
use crate::source::Extent;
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
    /// When the file that a save would replace was last written, as far as the viewer knows.
    modified: Option<SystemTime>,
    /// The history's state as of opening or saving.
    pub(super) saved_state: u64,
}

impl Files {
    /// Call it before the files are read, so that no change is missed.
    pub(crate) fn at(paths: Vec<PathBuf>) -> Self {
        let mut files = Self { paths, patch: None, modified: None, saved_state: 0 };
        files.modified = files.modified_now();
        files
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
        self.modified = self.modified_now();
    }

    /// Whether another program has written the destination since it was opened or saved.
    pub(crate) fn is_outdated(&self) -> bool {
        self.modified_now().is_some_and(|now| Some(now) != self.modified)
    }

    /// A folder's time says nothing. There the save itself notices a unit that has changed.
    fn modified_now(&self) -> Option<SystemTime> {
        self.destination()?.0.metadata().ok().filter(|it| it.is_file())?.modified().ok()
    }
}

/// What the window calls a build of these mounts.
pub(crate) fn title(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| file_name(path)).collect::<Vec<_>>().join(" + ")
}

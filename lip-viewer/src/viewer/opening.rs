//! Opens files on another thread.

use crate::{
    Failure,
    document::{Document, Files},
    jobs::{Jobs, Task},
    source::{self, Opened},
};
use std::path::{self, PathBuf};

pub(super) struct Opening {
    task: Task<(Files, Opened)>,
    /// Whether the selection and the views are to stay as they are.
    pub(super) is_reload: bool,
}

impl Opening {
    pub(super) fn start(
        jobs: &Jobs,
        paths: Vec<PathBuf>,
        is_reload: bool,
    ) -> Result<Self, Failure> {
        let paths = paths.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
        let label = format!("Opening {}", crate::document::title(&paths));
        Ok(Self { task: jobs.start(label, |_| open(paths)), is_reload })
    }

    pub(super) fn finished(&self, jobs: &Jobs) -> Option<Result<Document, Failure>> {
        let opened = self.task.finished()?;
        Some(opened.map(|(files, opened)| Document::of_files(jobs, files, opened)))
    }
}

pub(super) fn open(paths: Vec<PathBuf>) -> Result<(Files, Opened), Failure> {
    let mut files = Files::at(paths);
    let opened = source::open(&files.paths)?;
    if let Some(build) = opened.source.files() {
        files.watch_languages(build);
    }
    Ok((files, opened))
}

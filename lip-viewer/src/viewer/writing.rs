//! Saves and exports on another thread.

use super::opening;
use crate::{
    Failure,
    browser::Browser,
    command::{CloseAction, Output},
    document::{Document, Files, SavePoint, Snapshot, file_name},
    export::{Export, Selected},
    inspect::text,
    jobs::{Progress, Task},
    preview::validate_asset,
    source::{Opened, Save, SaveExtent},
};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

/// What is to be written, and where.
#[derive(Clone)]
pub(crate) struct WriteRequest {
    path: PathBuf,
    work: WriteKind,
    /// The command to run after the write has succeeded.
    then: Option<CloseAction>,
    replaces_read_only: bool,
}

#[derive(Clone)]
enum WriteKind {
    Save(SaveExtent),
    /// An export of what was selected when the path was chosen.
    Export(Export, Arc<Selected>),
}

pub(super) struct Writing {
    request: WriteRequest,
    point: SavePoint,
    task: Task<WriteOutcome>,
}

enum WriteOutcome {
    /// Nothing was written, because this file is read-only.
    ReadOnly(PathBuf),
    /// The write has succeeded. This holds the warnings for the user, and the new files if they
    /// replace the open ones.
    Written(Vec<String>, Option<Box<(Files, Opened)>>),
}

pub(super) enum WriteResult {
    Written(String, Option<CloseAction>),
    ReadOnly(Box<WriteRequest>, PathBuf),
    /// The write has failed, or has succeeded with warnings.
    NeedsAttention(String),
}

impl WriteRequest {
    pub(super) fn new(
        path: PathBuf,
        output: Output,
        then: Option<CloseAction>,
        browser: &Browser,
    ) -> Result<Self, Failure> {
        let document = &browser.document;
        let work = match output {
            Output::Save(SaveExtent::Converted(it)) if Some(it) == document.catalog().target => {
                WriteKind::Save(SaveExtent::Whole)
            }
            Output::Save(extent) => WriteKind::Save(extent),
            Output::Export(export) => WriteKind::Export(export, Selected::of(browser)?.into()),
        };
        let is_open = document.files().is_some_and(|files| files.have(&path));
        if is_open && !matches!(work, WriteKind::Save(SaveExtent::Whole)) {
            return Err(format!("{} is open: choose another name", file_name(&path)).into());
        }
        Ok(Self { path, work, then, replaces_read_only: false })
    }

    pub(super) fn despite_read_only(self) -> Self {
        Self { replaces_read_only: true, ..self }
    }

    fn run(&self, snapshot: &Snapshot, progress: &Progress) -> Result<WriteOutcome, Failure> {
        let is_read_only = |it: std::fs::Metadata| it.is_file() && it.permissions().readonly();
        if !self.replaces_read_only && self.path.metadata().is_ok_and(is_read_only) {
            return Ok(WriteOutcome::ReadOnly(self.path.clone()));
        }
        match &self.work {
            WriteKind::Save(extent) => self.save(snapshot, *extent, progress),
            WriteKind::Export(export, selected) => {
                selected.export(export, &self.path, progress)?;
                Ok(WriteOutcome::Written(Vec::new(), None))
            }
        }
    }

    fn save(
        &self,
        snapshot: &Snapshot,
        extent: SaveExtent,
        progress: &Progress,
    ) -> Result<WriteOutcome, Failure> {
        // A unit's languages and a folder's units can be read-only too.
        let read_only_file = OnceLock::new();
        let may_replace = &|file: &Path| {
            if !self.replaces_read_only {
                read_only_file.get_or_init(|| file.to_owned());
            }
            self.replaces_read_only
        };
        let (path, edits) = (&*self.path, &*snapshot.edits);
        let saved = snapshot.source.save(&Save { path, extent, edits, progress, may_replace });
        if let Some(file) = read_only_file.into_inner() {
            return Ok(WriteOutcome::ReadOnly(file));
        }
        let mut warnings = saved?;
        warnings.extend(edits.iter().filter_map(|(&key, edited)| {
            let error = validate_asset(key.id, &edited.value).err()?;
            Some(format!("A game will not load {}: {error}", snapshot.catalog.get(key)?.title()))
        }));
        let is_own = extent == SaveExtent::Whole && snapshot.source.files().is_some();
        let reopened = is_own.then(|| opening::open(vec![self.path.clone()])).transpose()?;
        Ok(WriteOutcome::Written(warnings, reopened.map(Box::new)))
    }
}

impl Writing {
    pub(super) fn start(request: WriteRequest, document: &Document) -> Self {
        let verb = if let WriteKind::Save(_) = request.work { "Saving" } else { "Exporting" };
        let label = format!("{verb} {}", file_name(&request.path));
        let (own, snapshot) = (request.clone(), document.snapshot.clone());
        let task = document.jobs.start(label, move |progress| own.run(&snapshot, progress));
        Self { request, point: document.save_point(), task }
    }

    /// Whether the document will be closed after this write.
    pub(super) fn leaves(&self) -> bool {
        self.request.then.is_some()
    }

    /// Takes `writing` if it has ended, and tells `document` what has been saved.
    pub(super) fn finished(
        writing: &mut Option<Self>,
        document: Option<&mut Document>,
    ) -> Option<WriteResult> {
        let outcome = writing.as_ref()?.task.finished()?;
        let (Self { request, point, .. }, document) = (writing.take()?, document?);
        let (warnings, reopened) = match outcome {
            Ok(WriteOutcome::Written(warnings, reopened)) => (warnings, reopened),
            Ok(WriteOutcome::ReadOnly(file)) => {
                return Some(WriteResult::ReadOnly(request.into(), file));
            }
            Err(error) => {
                return Some(WriteResult::NeedsAttention(format!(
                    "{} has not been written: {error}",
                    file_name(&request.path)
                )));
            }
        };
        let name = file_name(&request.path);
        let done = match request.work {
            WriteKind::Export(..) => format!("Exported {name}"),
            WriteKind::Save(SaveExtent::Whole) => format!("Saved {name}"),
            WriteKind::Save(SaveExtent::Converted(target)) => {
                format!("Saved {name} for {}", target.name())
            }
            WriteKind::Save(SaveExtent::Patch) => {
                document.saved_as_patch(&point, &request.path);
                format!(
                    "Saved {name}, a patch with {}",
                    text::count(point.edit_count(), "edited item")
                )
            }
        };
        if let Some((files, opened)) = reopened.map(|boxed| *boxed) {
            document.saved_into(&point, files, opened);
        }
        Some(match warnings.is_empty() {
            true => WriteResult::Written(done, request.then),
            false => WriteResult::NeedsAttention(format!("{done}. {}", warnings.join("\n"))),
        })
    }
}

//! Saves and exports on another thread.

use super::opening;
use crate::{
    Failure,
    browser::Browser,
    command::{Leave, Output},
    document::{Document, Files, SavePoint, Snapshot, file_name},
    export::Selected,
    inspect::text,
    jobs::{Progress, Task},
    source::{Extent, Opened, Save},
    ui::Notice,
};
use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

/// What is to be written, and where.
#[derive(Clone)]
pub(crate) struct Order {
    pub(crate) path: PathBuf,
    output: Output,
    /// What follows once it has been.
    then: Option<Leave>,
    replaces_read_only: bool,
}

pub(super) struct Writing {
    order: Order,
    point: SavePoint,
    task: Task<Outcome>,
}

enum Outcome {
    /// Nothing has been written, because of this file.
    ReadOnly(PathBuf),
    /// With what the user should know, and the new files if they take the place of the open ones.
    Written(Vec<String>, Option<Box<(Files, Opened)>>),
}

pub(super) enum Ended {
    ReadOnly(Order, PathBuf),
    Written(Notice, Option<Leave>),
}

impl Order {
    pub(super) fn new(path: PathBuf, output: Output, then: Option<Leave>) -> Self {
        Self { path, output, then, replaces_read_only: false }
    }

    pub(super) fn despite_read_only(self) -> Self {
        Self { replaces_read_only: true, ..self }
    }

    fn is_barred(&self) -> bool {
        let is_read_only = |it: std::fs::Metadata| it.is_file() && it.permissions().readonly();
        !self.replaces_read_only && self.path.metadata().is_ok_and(is_read_only)
    }

    fn save(
        &self,
        snapshot: &Snapshot,
        extent: Extent,
        progress: &Progress,
    ) -> Result<Outcome, Failure> {
        // A unit's languages and a folder's units can be read-only too.
        let barred = OnceLock::new();
        let may_replace = &|file: &Path| {
            if !self.replaces_read_only {
                barred.get_or_init(|| file.to_owned());
            }
            self.replaces_read_only
        };
        let (path, edits) = (&*self.path, &*snapshot.edits);
        let saved = snapshot.source.save(&Save { path, extent, edits, progress, may_replace });
        if let Some(file) = barred.into_inner() {
            return Ok(Outcome::ReadOnly(file));
        }
        let (remarks, is_own) =
            (saved?, extent == Extent::Whole && snapshot.source.files().is_some());
        let reopened = is_own.then(|| opening::open(vec![self.path.clone()])).transpose()?;
        Ok(Outcome::Written(remarks, reopened.map(Box::new)))
    }
}

impl Writing {
    pub(super) fn start(mut order: Order, browser: &Browser) -> Result<Self, Failure> {
        let (document, name) = (&browser.document, file_name(&order.path));
        let snapshot = document.snapshot.clone();
        if matches!(order.output, Output::Save(Extent::Converted(it)) if Some(it) == snapshot.catalog.target)
        {
            order.output = Output::Save(Extent::Whole);
        }
        let is_open = document.files().is_some_and(|files| files.paths.contains(&order.path));
        let own = order.clone();
        let task = match order.output.clone() {
            Output::Export(_) | Output::Save(Extent::Converted(_)) if is_open => {
                return Err(format!("{name} is open: choose another name").into());
            }
            Output::Save(extent) => {
                document.jobs.start(format!("Saving {name}"), move |progress| {
                    if own.is_barred() {
                        return Ok(Outcome::ReadOnly(own.path));
                    }
                    own.save(&snapshot, extent, progress)
                })
            }
            Output::Export(export) => {
                let selected = Selected::of(browser)?;
                document.jobs.start(format!("Exporting {name}"), move |progress| {
                    if own.is_barred() {
                        return Ok(Outcome::ReadOnly(own.path));
                    }
                    selected.export(&export, &own.path, progress)?;
                    Ok(Outcome::Written(Vec::new(), None))
                })
            }
        };
        Ok(Self { order, point: document.save_point(), task })
    }

    /// Whether the document is closed once this has been written.
    pub(super) fn leaves(&self) -> bool {
        self.order.then.is_some()
    }

    /// Takes `writing` if it has ended, and tells `document` what has been saved.
    pub(super) fn finished(
        writing: &mut Option<Self>,
        document: Option<&mut Document>,
    ) -> Option<Result<Ended, Failure>> {
        let outcome = writing.as_ref()?.task.finished()?;
        let (Self { order, point, .. }, document) = (writing.take()?, document?);
        let (remarks, reopened) = match outcome {
            Ok(Outcome::Written(remarks, reopened)) => (remarks, reopened),
            Ok(Outcome::ReadOnly(file)) => return Some(Ok(Ended::ReadOnly(order, file))),
            Err(error) => return Some(Err(error)),
        };
        let name = file_name(&order.path);
        let done = match order.output {
            Output::Export(_) => format!("Exported {name}"),
            Output::Save(Extent::Whole) => format!("Saved {name}"),
            Output::Save(Extent::Converted(target)) => {
                format!("Saved {name} for {}", target.name())
            }
            Output::Save(Extent::Patch) => {
                document.saved_as_patch(&point, &order.path);
                format!(
                    "Saved {name}, a patch with {}",
                    text::count(point.edit_count(), "edited item")
                )
            }
        };
        if let Some((files, opened)) = reopened.map(|boxed| *boxed) {
            document.saved_into(&point, files, opened);
        }
        let notice = match remarks.is_empty() {
            true => Notice::Done(done),
            false => Notice::Error(format!("{done}. {}", remarks.join("\n"))),
        };
        Some(Ok(Ended::Written(notice, order.then)))
    }
}

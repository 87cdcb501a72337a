//! Saves and exports on another thread.

use super::opening;
use crate::{
    Failure,
    browser::Browser,
    command::{Leave, Output},
    document::{Document, Files, SavePoint, Snapshot, file_name},
    export::{Export, Selected},
    inspect::text,
    jobs::{Progress, Task},
    preview::validate_asset,
    source::{Extent, Opened, Save},
};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

/// What is to be written, and where.
#[derive(Clone)]
pub(crate) struct Order {
    path: PathBuf,
    work: Work,
    /// What follows once it has been.
    then: Option<Leave>,
    replaces_read_only: bool,
}

#[derive(Clone)]
enum Work {
    Save(Extent),
    /// Of what was selected when the path was chosen.
    Export(Export, Arc<Selected>),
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
    Written(String, Option<Leave>),
    ReadOnly(Box<Order>, PathBuf),
    /// It has failed, or has been written with remarks.
    Trouble(String),
}

impl Order {
    pub(super) fn new(
        path: PathBuf,
        output: Output,
        then: Option<Leave>,
        browser: &Browser,
    ) -> Result<Self, Failure> {
        let document = &browser.document;
        let work = match output {
            Output::Save(Extent::Converted(it)) if Some(it) == document.catalog().target => {
                Work::Save(Extent::Whole)
            }
            Output::Save(extent) => Work::Save(extent),
            Output::Export(export) => Work::Export(export, Selected::of(browser)?.into()),
        };
        let is_open = document.files().is_some_and(|files| files.have(&path));
        if is_open && !matches!(work, Work::Save(Extent::Whole)) {
            return Err(format!("{} is open: choose another name", file_name(&path)).into());
        }
        Ok(Self { path, work, then, replaces_read_only: false })
    }

    pub(super) fn despite_read_only(self) -> Self {
        Self { replaces_read_only: true, ..self }
    }

    fn carry_out(&self, snapshot: &Snapshot, progress: &Progress) -> Result<Outcome, Failure> {
        let is_read_only = |it: std::fs::Metadata| it.is_file() && it.permissions().readonly();
        if !self.replaces_read_only && self.path.metadata().is_ok_and(is_read_only) {
            return Ok(Outcome::ReadOnly(self.path.clone()));
        }
        match &self.work {
            Work::Save(extent) => self.save(snapshot, *extent, progress),
            Work::Export(export, selected) => {
                selected.export(export, &self.path, progress)?;
                Ok(Outcome::Written(Vec::new(), None))
            }
        }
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
        let mut remarks = saved?;
        remarks.extend(edits.iter().filter_map(|(&key, edited)| {
            let error = validate_asset(key.id, &edited.value).err()?;
            Some(format!("A game will not load {}: {error}", snapshot.catalog.get(key)?.title()))
        }));
        let is_own = extent == Extent::Whole && snapshot.source.files().is_some();
        let reopened = is_own.then(|| opening::open(vec![self.path.clone()])).transpose()?;
        Ok(Outcome::Written(remarks, reopened.map(Box::new)))
    }
}

impl Writing {
    pub(super) fn start(order: Order, document: &Document) -> Self {
        let verb = if let Work::Save(_) = order.work { "Saving" } else { "Exporting" };
        let label = format!("{verb} {}", file_name(&order.path));
        let (own, snapshot) = (order.clone(), document.snapshot.clone());
        let task = document.jobs.start(label, move |progress| own.carry_out(&snapshot, progress));
        Self { order, point: document.save_point(), task }
    }

    /// Whether the document is closed once this has been written.
    pub(super) fn leaves(&self) -> bool {
        self.order.then.is_some()
    }

    /// Takes `writing` if it has ended, and tells `document` what has been saved.
    pub(super) fn finished(
        writing: &mut Option<Self>,
        document: Option<&mut Document>,
    ) -> Option<Ended> {
        let outcome = writing.as_ref()?.task.finished()?;
        let (Self { order, point, .. }, document) = (writing.take()?, document?);
        let (remarks, reopened) = match outcome {
            Ok(Outcome::Written(remarks, reopened)) => (remarks, reopened),
            Ok(Outcome::ReadOnly(file)) => return Some(Ended::ReadOnly(order.into(), file)),
            Err(error) => {
                return Some(Ended::Trouble(format!(
                    "{} has not been written: {error}",
                    file_name(&order.path)
                )));
            }
        };
        let name = file_name(&order.path);
        let done = match order.work {
            Work::Export(..) => format!("Exported {name}"),
            Work::Save(Extent::Whole) => format!("Saved {name}"),
            Work::Save(Extent::Converted(target)) => {
                format!("Saved {name} for {}", target.name())
            }
            Work::Save(Extent::Patch) => {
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
        Some(match remarks.is_empty() {
            true => Ended::Written(done, order.then),
            false => Ended::Trouble(format!("{done}. {}", remarks.join("\n"))),
        })
    }
}

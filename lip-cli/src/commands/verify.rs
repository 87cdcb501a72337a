//! `lip verify`.

use crate::{
    archive_file::is_archive,
    output::{Destination, Format},
    progress,
    text::{counted, one_line},
    unit_file::{SchemaOption, raw_size},
};
use anyhow::{Result, ensure};
use clap::Args;
use lip::{Error, value::UnitReader};
use lip_pack::__private::Entry;
use lip_stream::{Archive, archive::FolderScan};
use serde::Serialize;
use std::{
    collections::HashSet,
    fmt,
    path::{Path, PathBuf},
};

/// A file's further errors are counted, and not listed.
pub(super) const MAX_LISTED_ERRORS: usize = 20;

/// Check every checksum, table and value of archives, or of units and their languages.
#[derive(Args)]
pub(crate) struct Verify {
    /// The units, archives and folders of units, for any targets.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Serialize)]
struct Report {
    files: Vec<Verdict>,
}

#[derive(Default, Serialize)]
struct Verdict {
    file: String,
    /// Those that are sound.
    item_count: usize,
    /// Without a schema, only checksums and tables are.
    values_checked: bool,
    error_count: usize,
    errors: Vec<String>,
}

impl Verdict {
    fn on(file: &Path) -> Self {
        Self { file: file.display().to_string(), ..Self::default() }
    }

    fn note(&mut self, error: impl fmt::Display) {
        self.error_count += 1;
        self.errors.extend((self.errors.len() < MAX_LISTED_ERRORS).then(|| error.to_string()));
    }

    /// Checks every copy of every entry.
    fn check_archive(&mut self, archive: &Archive) {
        let bar = progress::bytes("Verifying", archive.header().size());
        self.values_checked = true;
        for entry in Entry::all(archive) {
            let mut items = 0;
            for &copy in entry.copies() {
                match entry.verify(copy) {
                    Ok(sound) => {
                        items = sound.items;
                        self.values_checked &= sound.values_checked;
                    }
                    Err(error) => self.note(error),
                }
                bar.inc(entry.size());
            }
            self.item_count += items;
        }
    }

    fn check(&mut self, unit: &mut UnitReader<'_>) -> Result<(), Error> {
        let bar = progress::bytes("Verifying", raw_size(unit.head()));
        self.values_checked = unit.schema()?.is_some();
        unit.verify(|_, item| {
            match item {
                Ok(item) => {
                    bar.inc(item.bytes().len() as u64);
                    self.item_count += 1;
                }
                Err(error) => self.note(error),
            }
            Ok(())
        })
    }
}

impl Verify {
    pub(super) fn run(self) -> Result<()> {
        let destination = self.destination.spare(self.schema.inputs(&self.files))?;
        let given: HashSet<_> = self.files.iter().collect();
        let mut report = Report { files: Vec::new() };
        for file in &self.files {
            let parts = if file.is_dir() {
                units_in(file, &mut report)
            } else {
                self.check(file, &mut report)
            };
            for part in parts.iter().filter(|part| !given.contains(part)) {
                self.check(part, &mut report);
            }
        }
        let written = destination.write(|out| self.format.write(out, &report));
        let damaged = report.files.iter().filter(|verdict| verdict.error_count > 0).count();
        ensure!(damaged == 0, "{damaged} of {} files failed", report.files.len());
        written
    }

    /// Adds the verdict on `file`, and returns the files of its languages.
    fn check(&self, file: &Path, report: &mut Report) -> Vec<PathBuf> {
        let mut verdict = Verdict::on(file);
        let parts = if is_archive(file) {
            Archive::open(file).map(|it| verdict.check_archive(&it)).map(|()| Vec::new())
        } else {
            self.schema.open(file).and_then(|mut unit| {
                verdict.check(&mut unit)?;
                Ok(unit.head().languages().map(|language| language.file_for(file)).collect())
            })
        };
        let parts = parts.map_err(|error| verdict.note(error)).unwrap_or_default();
        report.files.push(verdict);
        parts
    }
}

/// The units of `folder`. If any file of it cannot be read, the folder gets a verdict of its own.
fn units_in(folder: &Path, report: &mut Report) -> Vec<PathBuf> {
    let mut verdict = Verdict::on(folder);
    let scan = FolderScan::fresh(folder).map_err(|error| verdict.note(error)).unwrap_or_default();
    scan.problems.iter().for_each(|error| verdict.note(error));
    report.files.extend(Some(verdict).filter(|it| it.error_count > 0));
    scan.contents.units.iter().map(|unit| folder.join(&unit.name)).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Verdict { file, item_count, values_checked, error_count, errors } in &self.files {
            let file = one_line(file);
            errors.iter().try_for_each(|error| writeln!(f, "{error}"))?;
            let caveat =
                if *values_checked { "" } else { " (no schema, so values were not checked)" };
            match error_count {
                0 => writeln!(f, "{file}: ok, {}{caveat}", counted(*item_count, "item"))?,
                ..=MAX_LISTED_ERRORS => {}
                _ => writeln!(f, "{file}: {} more errors", error_count - MAX_LISTED_ERRORS)?,
            }
        }
        Ok(())
    }
}

//! `lip verify`.

use crate::{
    input::ReadOptions,
    output::{Destination, Format, warn},
    progress,
    text::{counted, one_line},
};
use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Check every checksum, table and value of archives, folders, or units and their languages.
///
/// It also warns of references to items that none of the files has, and of a patch that does not
/// follow its base.
#[derive(Args)]
pub(crate) struct Verify {
    /// The units, archives and folders of units, for any targets.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Serialize)]
struct VerifyReport {
    files: Vec<Verdict>,
    dangling_count: usize,
    dangling: Vec<String>,
    misplaced_patches: Vec<String>,
}

#[derive(Serialize)]
struct Verdict {
    file: String,
    /// The number of intact items.
    item_count: usize,
    /// Whether values were checked. Without a schema, only checksums and tables can be.
    values_checked: bool,
    error_count: usize,
    errors: Vec<String>,
}

impl Verify {
    pub(super) fn run(self) -> Result<()> {
        let destination =
            self.destination.check_is_not_input(self.files.iter().chain(&self.reading.schema))?;
        let found = self.reading.options()?.verify(&self.files, &progress::share("Verifying"));
        let verdict = |it: lip_tools::Verdict| Verdict {
            file: it.file.display().to_string(),
            item_count: it.item_count,
            values_checked: it.values_checked,
            error_count: it.error_count,
            errors: it.errors,
        };
        let report = VerifyReport {
            files: found.files.into_iter().map(verdict).collect(),
            dangling_count: found.dangling.count,
            dangling: found.dangling.first.iter().map(ToString::to_string).collect(),
            misplaced_patches: found.misplaced_patches.iter().map(ToString::to_string).collect(),
        };
        let written = destination.write(|out| self.format.write(out, &report));
        report.misplaced_patches.iter().for_each(warn);
        if report.dangling_count > 0 {
            let (count, first) = (report.dangling_count, report.dangling.join("\n  "));
            warn(format_args!(
                "references that dangle, unless other files have their items: {count}\n  {first}"
            ));
        }
        let damaged = report.files.iter().filter(|verdict| verdict.error_count > 0).count();
        ensure!(damaged == 0, "{damaged} of {} files failed", report.files.len());
        written
    }
}

impl fmt::Display for VerifyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Verdict { file, item_count, values_checked, error_count, errors } in &self.files {
            let file = one_line(file);
            errors.iter().try_for_each(|error| writeln!(f, "{error}"))?;
            let caveat =
                if *values_checked { "" } else { " (no schema, so values were not checked)" };
            match error_count - errors.len() {
                0 if errors.is_empty() => {
                    writeln!(f, "{file}: ok, {}{caveat}", counted(*item_count, "item"))?
                }
                0 => {}
                more => writeln!(f, "{file}: {more} more errors")?,
            }
        }
        Ok(())
    }
}

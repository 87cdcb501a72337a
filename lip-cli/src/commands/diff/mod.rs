//! `lip diff`.

mod row;
mod update;

use crate::{
    git::{DriverCall, FileVersion},
    input::{self, Patches, ReadOptions},
    item_report::{GivenNames, ItemTitle, ReportOptions},
    output::{exit_code, is_closed_pipe},
    rows::{Rows, limit_or_all},
    values::ValueText,
};
use anyhow::{Result, bail};
use clap::Args;
use lip::value::{self, json::Names};
use lip_tools::{Asset, Build, Difference, OpenOptions, SourceKind};
use row::{Change, DiffRow};
use serde_json::json;
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};
use update::{PatchReport, StoreReport};

/// The JSON key for the number of changes that `--limit` has left out.
const OMITTED: &str = "omitted_count";

/// Compare two units, folders or archives by value, whatever their targets, compression and versions
///
/// For folders and archives it also shows what a patch would hold, and what a store would send.
///
/// The exit code is 1 if they differ. As git's diff driver it exits with 0:
///
///   git config diff.lip.command "lip diff"
///   echo "*.lip diff=lip" >> .gitattributes
#[derive(Args)]
#[command(verbatim_doc_comment)]
pub(crate) struct Diff {
    /// The old build and the new one, or the arguments that git gives to a driver.
    #[arg(required = true, value_name = "OLD NEW")]
    files: Vec<PathBuf>,
    /// Show at most this many changes of each item, or all with 0.
    #[arg(long, value_name = "COUNT", default_value_t = 100)]
    limit: usize,
    /// Mount this patch, DLC or mod over the old build. Repeat the option for several, in order.
    #[arg(long, value_name = "PATCH")]
    old_with: Vec<PathBuf>,
    #[command(flatten)]
    patches: Patches,
    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    options: ReportOptions,
}

impl Diff {
    pub(super) fn run(self) -> Result<ExitCode> {
        let inputs = self.files.iter().chain(&self.old_with).chain(&self.patches.paths);
        self.options.destination.check_is_not_input(inputs.chain(&self.reading.schema))?;
        let mut differ = false;
        let written = match (&self.files[..], DriverCall::of(&self.files)) {
            ([old, new], _) => self.report(old, new, &mut differ),
            (_, Some(call)) => self.report_to_git(&call),
            _ => bail!("expected two units, folders or archives: the old one and the new one"),
        };
        exit_code(written, differ)
    }

    fn report(&self, old: &Path, new: &Path, differ: &mut bool) -> Result<()> {
        let are_units = [old, new].into_iter().all(|it| SourceKind::of(it) == SourceKind::Unit);
        let options = self.reading.options()?;
        let options = if are_units { options.without_languages() } else { options };
        let old = open(&options, &FileVersion::of(old, Path::new("")), &self.old_with)?;
        let given = self.options.names.open()?;
        let new = open(&options, &FileVersion::of(new, Path::new("")), &self.patches.paths)?;
        let [old, new] = [old, new].map(|build| build.with_names(given.merged_with(&[])));
        self.options.destination.write(|out| {
            let mut rows = Rows::start(out, self.options.format, "changes")?;
            let omitted = self.changes(&old, &new, &given, &mut rows);
            *differ = !rows.is_empty();
            let mut totals = vec![(OMITTED, json!(omitted?))];
            if !are_units {
                let (patch, store) =
                    (PatchReport::between(&old, &new)?, StoreReport::between(&old, &new)?);
                if *differ || store.as_ref().is_some_and(StoreReport::sends_anything) {
                    rows.paragraph(&patch)?;
                    if let Some(store) = &store {
                        rows.paragraph(store)?;
                    }
                }
                totals.extend([("patch", json!(patch)), ("store", json!(store))]);
            }
            Ok(rows.finish(&totals)?)
        })
    }

    /// Reports as git's diff driver. A failure would end git's whole diff, so an error about the
    /// files is only printed.
    fn report_to_git(&self, call: &DriverCall<'_>) -> Result<()> {
        let options = self.reading.options()?.without_languages();
        self.options.destination.write(|out| {
            let (mut rows, mut totals) =
                (Rows::start(out, self.options.format, "changes")?, vec![(OMITTED, json!(0))]);
            match call {
                DriverCall::Unmerged(path) => {
                    rows.remark(format_args!("* Unmerged path {}", path.display()))?
                }
                DriverCall::Changed { path, renamed, old, new } => {
                    rows.remark(format_args!("diff --lip {}", path.display()))?;
                    if let Some(new_path) = renamed {
                        rows.remark(format_args!("renamed to {}", new_path.display()))?;
                    }
                    let options = options.schemas_beside(path);
                    let builds = open(&options, old, &[])
                        .and_then(|old| Ok((old, open(&options, new, &[])?)));
                    let omitted = builds.and_then(|(old, new)| {
                        self.changes(&old, &new, &self.options.names.open()?, &mut rows)
                    });
                    match omitted {
                        Ok(omitted) => totals[0].1 = json!(omitted),
                        Err(error) if is_closed_pipe(&error) => return Err(error),
                        Err(error) => {
                            rows.paragraph(format_args!("* It cannot be compared: {error:#}\n"))?;
                            totals.push(("error", json!(format!("{error:#}"))));
                        }
                    }
                }
            }
            Ok(rows.finish(&totals)?)
        })
    }

    /// Adds the rows for all differences. Returns how many changes `--limit` has left out.
    fn changes(
        &self,
        old: &Build,
        new: &Build,
        given: &GivenNames,
        rows: &mut Rows<'_>,
    ) -> Result<usize> {
        let (names, mut omitted) = (given.merged_with(&[old, new]), 0);
        old.compare(new, |difference| {
            self.add(difference, &names, rows).map(|more| omitted += more)
        })?;
        Ok(omitted)
    }

    /// Adds the rows for one difference. Returns how many changes `--limit` has left out.
    fn add(&self, difference: Difference<'_>, names: &Names, rows: &mut Rows<'_>) -> Result<usize> {
        let row = match difference {
            Difference::Added(asset) => DiffRow::of_asset(asset, Change::Added),
            Difference::Removed(asset) => DiffRow::of_asset(asset, Change::Removed),
            Difference::Placement(item) => DiffRow::of_asset(Asset::Item(item), Change::Placement),
            Difference::Bytes(asset) => DiffRow::of_asset(asset, Change::Bytes),
            Difference::List { old, new, .. } if let Some(list) = new.or(old) => {
                DiffRow::list(list, Change::between(&old, &new))
            }
            Difference::Values { item, old, new, .. } => {
                let mut changes = value::diff(old.root(), new.root())?;
                for it in changes.by_ref().take(limit_or_all(self.limit)) {
                    let [old, new] = [it.old, it.new]
                        .map(|it| it.map(|it| ValueText::new(it, names, self.options.format)));
                    rows.add(&DiffRow::value(
                        ItemTitle::of(item),
                        it.path().to_string(),
                        old,
                        new,
                    ))?;
                }
                let more = changes.count();
                if more > 0 {
                    rows.remark(format_args!("  and {more} more changes to {item}"))?;
                }
                return Ok(more);
            }
            other => bail!("this command cannot show {other:?}"),
        };
        rows.add(&row)?;
        Ok(0)
    }
}

fn open(options: &OpenOptions, version: &FileVersion<'_>, patches: &[PathBuf]) -> Result<Build> {
    match *version {
        FileVersion::Absent => Ok(Build::default()),
        FileVersion::File(file) => {
            input::open(options, [file].into_iter().chain(patches.iter().map(PathBuf::as_path)))
        }
        FileVersion::Other(what) => bail!("one side is {what}"),
    }
}

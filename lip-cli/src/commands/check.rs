//! `lip check`.

use crate::{
    graph::RegionsOption,
    input::{self, Patches, RawOption, class_name, schema_of},
    output::{Destination, Format, exit_code},
    progress, size,
    text::counted,
};
use anyhow::Result;
use clap::Args;
use lip::{MemoryClass, schema::Schema};
use lip_tools::FindingKind;
use serde::Serialize;
use std::{fmt, path::PathBuf, process::ExitCode, sync::Arc};

/// Find outdated or mixed types, dangling references, values out of range, and regions over budget.
///
/// The exit code is 1 if it finds any of these, or any damage.
#[derive(Args)]
pub(crate) struct Check {
    /// The unit, folder or archive, for any target.
    build: PathBuf,
    #[command(flatten)]
    patches: Patches,
    /// The game's types, as `Schema::of_registry()?.save(path)` writes them.
    #[arg(long, value_name = "FILE", num_args = 1..)]
    schema: Vec<PathBuf>,
    /// The most memory that a region may need, such as 512MiB, or gpu=256MiB for one class.
    #[arg(long, value_name = "[CLASS=]SIZE", value_parser = budget)]
    budget: Vec<Budget>,
    #[command(flatten)]
    regions: RegionsOption,
    #[command(flatten)]
    raw: RawOption,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy)]
struct Budget {
    class: Option<MemoryClass>,
    bytes: u64,
}

fn budget(text: &str) -> Result<Budget, String> {
    let Some((name, bytes)) = text.split_once('=') else {
        return size::parse(text).map(|bytes| Budget { class: None, bytes });
    };
    let mut classes = lip_tools::Cost::default().memory_by_class().map(|(class, _)| class);
    let class = classes.find(|&class| class_name(class).eq_ignore_ascii_case(name.trim()));
    let class = class
        .ok_or_else(|| format!("{name:?} is not a memory class: give main, gpu or auxiliary"))?;
    size::parse(bytes).map(|bytes| Budget { class: Some(class), bytes })
}

#[derive(Serialize)]
struct CheckReport {
    item_count: usize,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    kind: &'static str,
    fault_count: usize,
    messages: Vec<String>,
}

impl Check {
    pub(super) fn run(self) -> Result<ExitCode> {
        let paths = || [&self.build].into_iter().chain(&self.patches.paths);
        let destination = self
            .destination
            .check_is_not_input(paths().chain(&self.schema).chain(&self.regions.file))?;
        let (schema, regions) = (self.schema()?, self.regions.read()?);
        let mut options = self.raw.options().salvage();
        let mut check = lip_tools::Check::new();
        if let Some(schema) = schema {
            options = options.schema(schema.clone());
            check = check.schema(schema);
        }
        let build = input::open(&options, paths())?;

        if let Some(regions) = &regions {
            check = check.regions(regions);
        }
        for &Budget { class, bytes } in &self.budget {
            check = match class {
                Some(class) => check.class_budget(class, bytes),
                None => check.budget(bytes),
            };
        }
        let findings = check.on_progress(&progress::share("Checking")).run(&build)?;
        let finding = |it: lip_tools::Finding| Finding {
            kind: name_of(it.kind),
            fault_count: it.count,
            messages: it.messages,
        };
        let report = CheckReport {
            item_count: build.items().len(),
            findings: findings.into_iter().map(finding).collect(),
        };
        let written = destination.write(|out| self.format.write(out, &report));
        exit_code(written, !report.findings.is_empty())
    }

    /// The union of all `--schema` files.
    fn schema(&self) -> Result<Option<Arc<Schema>>> {
        let mut all = Schema::default();
        for file in &self.schema {
            all = all.union(&schema_of(file)?).map_err(|error| error.in_file(file.display()))?;
        }
        Ok((!self.schema.is_empty()).then(|| all.into()))
    }
}

fn name_of(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Outdated => "outdated",
        FindingKind::Mixed => "mixed",
        FindingKind::Dangling => "dangling",
        FindingKind::OutOfRange => "out_of_range",
        FindingKind::OverBudget => "over_budget",
        _ => "unreadable",
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { kind, fault_count, messages } in &self.findings {
            let kind = kind.replace('_', " ");
            // Indent an error's further lines, so that each finding starts exactly one line.
            messages
                .iter()
                .try_for_each(|it| writeln!(f, "{kind}: {}", it.replace('\n', "\n  ")))?;
            if *fault_count > messages.len() {
                writeln!(f, "{kind}: {} more", fault_count - messages.len())?;
            }
        }
        let faults = self.findings.iter().map(|finding| finding.fault_count).sum();
        writeln!(f, "{} in {}", counted(faults, "fault"), counted(self.item_count, "item"))
    }
}

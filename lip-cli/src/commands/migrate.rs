//! `lip migrate`.

use crate::{
    input::{self, Input, schema_of},
    output::{Format, check_differ, real_path},
    rewriting,
    text::counted,
};
use anyhow::Result;
use clap::Args;
use lip::ErrorKind;
use lip_tools::{Output, Rewrite};
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Migrate a unit, a folder or an archive from older types to newer ones.
///
/// Members and variants are matched by name or by `#[lip(alias)]`. New members get their defaults.
/// A number may change its type if it keeps its value. A unit's language files are migrated with
/// it.
#[derive(Args)]
pub(crate) struct Migrate {
    #[command(flatten)]
    input: Input,
    /// The newer types: a schema file, or any unit, folder or archive that has them.
    #[arg(long, value_name = "SCHEMA")]
    to: PathBuf,
    /// The unit, folder or archive to write, which may be BUILD.
    #[arg(short, long, value_name = "PATH", value_parser = real_path())]
    output: PathBuf,
    /// Drop or round what has no place in the newer types, and list it.
    #[arg(long)]
    allow_loss: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct MigrationReport {
    item_count: usize,
    losses: Vec<LossRow>,
}

#[derive(Serialize)]
struct LossRow {
    #[serde(rename = "type")]
    ty: String,
    path: String,
    what: String,
    count: usize,
    #[serde(skip)]
    line: String,
}

impl Migrate {
    pub(super) fn run(self) -> Result<()> {
        if self.to.is_file() {
            check_differ(&self.to, &self.output)?;
        }
        let rewrite = Rewrite::new().migrate(schema_of(&self.to)?);
        let rewrite = if self.allow_loss { rewrite.allow_loss() } else { rewrite };
        let output = Output::claim(&self.output)?;
        let build = input::open(&self.input.reading.options()?, [&self.input.file])?;
        let done = rewriting::run(rewrite, &build, output).map_err(|error| match error.kind() {
            ErrorKind::Loss { .. } => {
                anyhow::anyhow!("{error}\n  to allow the loss, add --allow-loss")
            }
            _ => error.into(),
        })?;
        let losses = done.losses.iter().map(|it| LossRow {
            ty: it.ty.clone(),
            path: it.path.to_string(),
            what: it.what.clone(),
            count: it.count,
            line: it.to_string(),
        });
        self.format
            .print(&MigrationReport { item_count: done.item_count, losses: losses.collect() })
    }
}

impl fmt::Display for MigrationReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.losses.iter().try_for_each(|loss| writeln!(f, "lost: {}", loss.line))?;
        writeln!(f, "migrated {}", counted(self.item_count, "item"))
    }
}

//! `lip migrate`.

use crate::{
    output::{Format, check_differ, real_path},
    text::counted,
    unit_file::UnitFile,
};
use anyhow::Result;
use clap::Args;
use lip::{ErrorKind, UnitWriter, schema::Schema, value::Migration};
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Fit a unit that was written for older types to newer ones.
///
/// Members and variants are matched by name or `#[lip(alias)]`, new members get their defaults, and
/// numbers change type if they keep their value. The files of its languages are migrated with it.
#[derive(Args)]
pub(crate) struct Migrate {
    #[command(flatten)]
    unit: UnitFile,
    /// The newer types: a schema file, or any unit that has them.
    #[arg(long, value_name = "SCHEMA")]
    to: PathBuf,
    /// The unit to write, which may be FILE.
    #[arg(short, long, value_name = "FILE", value_parser = real_path())]
    output: PathBuf,
    /// Drop or round what has no place in the newer types, and list it.
    #[arg(long)]
    allow_loss: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    item_count: usize,
    losses: Vec<Loss>,
}

#[derive(Serialize)]
struct Loss {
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
        check_differ(&self.to, &self.output)?;
        let mut migration = Migration::to(Schema::open(&self.to)?);
        if self.allow_loss {
            migration = migration.allow_loss();
        }
        let mut items = 0;
        let change =
            |item| migration.item(item).inspect(|kept| items += usize::from(kept.is_some()));
        let written = self.unit.rewrite_all(
            &self.output,
            |head| UnitWriter::like(head, head.target()),
            change,
        );
        written.map_err(|error| match error.downcast_ref().map(lip::Error::kind) {
            Some(ErrorKind::Loss { .. }) => anyhow::anyhow!("{error} with --allow-loss"),
            _ => error,
        })?;
        let losses = migration.losses().iter().map(|it| Loss {
            ty: it.ty.clone(),
            path: it.path.to_string(),
            what: it.what.clone(),
            count: it.count,
            line: it.to_string(),
        });
        self.format.print(&Report { item_count: items, losses: losses.collect() })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.losses.iter().try_for_each(|loss| writeln!(f, "lost: {}", loss.line))?;
        writeln!(f, "migrated {}", counted(self.item_count, "item"))
    }
}

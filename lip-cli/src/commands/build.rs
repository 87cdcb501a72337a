//! `lip build`.

use crate::{
    input::schema_of,
    output::{check_differ, prepare, real_path},
    progress,
};
use anyhow::{Context, Result};
use clap::Args;
use lip::value::json;
use std::{
    fs,
    io::{self, Read},
    path::PathBuf,
    sync::Arc,
};

/// Make a unit from JSON as `lip dump` writes it.
#[derive(Args)]
pub(crate) struct Build {
    /// The JSON file, or `-` for standard input.
    file: PathBuf,
    /// The unit to write.
    #[arg(short, long, value_name = "FILE", value_parser = real_path())]
    output: PathBuf,
    /// Take the types from this schema file, unit, folder or archive instead of from the JSON.
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Refuse a number outside the `#[lip(range)]` of its member.
    #[arg(long)]
    check_ranges: bool,
}

impl Build {
    pub(super) fn run(self) -> Result<()> {
        check_differ(&self.file, &self.output)?;
        let schema = self.schema.as_deref().map(schema_of).transpose()?.map(Arc::new);
        let mut text = Vec::new();
        let read = match self.file.to_str() {
            Some("-") => io::stdin().read_to_end(&mut text),
            _ => fs::File::open(&self.file).and_then(|mut file| file.read_to_end(&mut text)),
        };
        read.with_context(|| self.file.display().to_string())?;
        let bar = progress::bytes("Building", text.len() as u64);
        let build = if self.check_ranges { json::build_within_ranges } else { json::build };
        let unit = build(&text, schema, |size| bar.inc(size as u64));
        let mut unit = unit.map_err(|error| error.in_file(self.file.display()))?;
        prepare(&self.output)?;
        Ok(unit.save(&self.output)?)
    }
}

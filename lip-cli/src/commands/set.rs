//! `lip set`.

use crate::{
    names::is_single_value,
    output::real_path,
    unit_file::{UnitFile, find, stage},
};
use anyhow::{Result, bail};
use clap::Args;
use lip::{
    Error, Path, UnitWriter,
    value::{UnitItem, json::Json},
};
use std::path::PathBuf;

/// Change one value of one item.
#[derive(Args)]
#[command(override_usage = "lip set [OPTIONS] <FILE> [ITEM] <PATH> <VALUE>")]
pub(crate) struct Set {
    #[command(flatten)]
    unit: UnitFile,
    /// The item: its name, TYPE:NAME, or its id. For a single value, leave it out.
    item: String,
    /// The value, such as `lods[0].error`. An empty path is the whole item.
    #[arg(allow_hyphen_values = true)]
    path: String,
    /// What it is to be, in JSON as `lip dump` has it. A string needs no quotes.
    #[arg(allow_hyphen_values = true)]
    value: Option<String>,
    /// Write the unit here, and leave FILE as it is.
    #[arg(short, long, value_name = "FILE", value_parser = real_path())]
    output: Option<PathBuf>,
}

impl Set {
    pub(super) fn run(self) -> Result<()> {
        let mut unit = self.unit.open()?;
        let (index, path, value) = match &self.value {
            Some(value) => (find(&mut unit, &self.item)?, &self.path, value),
            None if is_single_value(unit.head()) => (0, &self.item, &self.path),
            None => bail!("expected an item, a path and a value"),
        };
        let item = unit.item(index)?;
        let edited =
            edited(&item, &path.parse()?, value).map_err(|error| unit.blame(item.blame(error)))?;
        let file = stage(
            &mut unit,
            self.output.as_ref().unwrap_or(&self.unit.file),
            |head| UnitWriter::like(head, head.target()),
            |other| Ok(Some(if other.id() == item.id() { edited.clone() } else { other })),
        )?;
        drop(unit);
        Ok(file.publish()?)
    }
}

/// `item` with what a user has typed at `path`.
pub(super) fn edited(item: &UnitItem, path: &Path, text: &str) -> Result<UnitItem, Error> {
    let mut value = item.value()?.clone();
    let json = Json::typed(text, value.get(path)?)?;
    value.set(path, &json)?;
    Ok(item.clone().with_value(value))
}

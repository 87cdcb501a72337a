//! `lip set`.

use crate::{
    output::real_path,
    unit_file::{UnitFile, stage},
};
use anyhow::Result;
use clap::Args;
use lip::{
    Error, Path, UnitWriter,
    value::{UnitItem, json::Json},
};
use std::path::PathBuf;

/// Change one value of one item.
#[derive(Args)]
pub(crate) struct Set {
    #[command(flatten)]
    unit: UnitFile,
    /// The item: its name, TYPE:NAME, or its id.
    item: String,
    /// The value, such as `lods[0].error`. An empty path is the whole item.
    path: Path,
    /// What it is to be, in JSON as `lip dump` has it. A string needs no quotes.
    #[arg(allow_hyphen_values = true)]
    value: String,
    /// Write the unit here, and leave FILE as it is.
    #[arg(short, long, value_name = "FILE", value_parser = real_path())]
    output: Option<PathBuf>,
}

impl Set {
    pub(super) fn run(self) -> Result<()> {
        let mut unit = self.unit.open()?;
        let index = unit.find(&self.item)?;
        let item = unit.item(index)?;
        let edited = edited(&item, &self.path, &self.value)
            .map_err(|error| unit.blame(item.blame(error)))?;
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

//! The unit that a command reads, and what becomes of it when a command writes it again.

use crate::progress;
use anyhow::Result;
use clap::Args;
use lip::{
    Error, StagedFile, UnitHead, UnitWriter,
    schema::Schema,
    value::{UnitItem, UnitReader},
};
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

/// The `--schema` of a command that reads values.
#[derive(Args)]
pub(crate) struct SchemaOption {
    /// Read stripped units by this schema file [default: NAME.schema or types.schema beside each].
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

impl SchemaOption {
    pub(crate) fn open(&self, unit: &Path) -> Result<UnitReader<'static>, Error> {
        self.apply(UnitReader::open(unit)?)
    }

    pub(crate) fn apply<'a>(&self, unit: UnitReader<'a>) -> Result<UnitReader<'a>, Error> {
        match &self.schema {
            Some(schema) if unit.head().is_stripped() => {
                Ok(unit.with_schema(Schema::open(schema)?))
            }
            _ => Ok(unit),
        }
    }
}

/// The `FILE` and `--schema` of a command that reads one unit.
#[derive(Args)]
pub(crate) struct UnitFile {
    /// The unit, for any target.
    pub(crate) file: PathBuf,
    #[command(flatten)]
    schema: SchemaOption,
}

impl UnitFile {
    pub(crate) fn open(&self) -> Result<UnitReader<'static>, Error> {
        self.schema.open(&self.file)
    }

    /// Writes the unit and the files of its languages to `output`, all or none. `start` gives the
    /// writer for each, and `change` what becomes of each item.
    pub(crate) fn rewrite_all(
        &self,
        output: &Path,
        start: impl Fn(&UnitHead) -> UnitWriter,
        mut change: impl FnMut(UnitItem) -> Result<Option<UnitItem>, Error>,
    ) -> Result<()> {
        let mut unit = self.open()?;
        let mut files = Vec::new();
        for language in unit.head().languages().collect::<Vec<_>>() {
            let mut part = self.schema.open(&language.file_for(&self.file))?;
            files.push(stage(&mut part, &language.file_for(output), &start, &mut change)?);
        }
        files.push(stage(&mut unit, output, &start, &mut change)?);
        // The input may be the output, which some systems do not replace while it is open.
        drop(unit);
        Ok(StagedFile::publish_all(files)?)
    }
}

/// Writes `unit` again, item by item, into a file that is to be `output`.
pub(crate) fn stage(
    unit: &mut UnitReader<'_>,
    output: &Path,
    start: impl FnOnce(&UnitHead) -> UnitWriter,
    mut change: impl FnMut(UnitItem) -> Result<Option<UnitItem>, Error>,
) -> Result<StagedFile, Error> {
    let mut file = StagedFile::create(output)?;
    let mut writer = start(unit.head()).spool_beside(output)?;
    let bar = progress::bytes("Writing", raw_size(unit.head()));
    unit.copy_to(&mut writer, |item| {
        bar.inc(item.bytes().len() as u64);
        change(item)
    })?;
    writer.write_to(&mut file).map_err(|error| error.in_file(output.display()))?;
    Ok(file)
}

/// The bytes of all items together.
pub(crate) fn raw_size(head: &UnitHead) -> u64 {
    head.items().map(|item| item.size as u64).sum()
}

/// The number of the item that a user has named, or without a name those of all.
pub(crate) fn chosen(unit: &mut UnitReader<'_>, item: Option<&str>) -> Result<Range<usize>, Error> {
    match item {
        Some(item) => unit.find(item).map(|index| index..index + 1),
        None => Ok(0..unit.head().items().len()),
    }
}

/// What to call an item: its name, or else its id.
pub(crate) fn title(id: lip::ItemId, name: Option<&str>) -> String {
    name.map_or_else(|| id.to_string(), String::from)
}

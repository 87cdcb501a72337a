//! The unit that a command reads, and what becomes of it when a command writes it again.

use crate::{
    archive_file::is_archive,
    names::{NamesOption, is_single_value, title},
    output::{Destination, Format},
    progress,
    rows::Rows,
};
use anyhow::Result;
use clap::Args;
use lip::{
    Error, MemoryClass, StagedFile, UnitHead, UnitWriter,
    schema::Schema,
    value::{UnitItem, UnitReader, json::Names},
};
use std::{
    io,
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
    /// `units` and the schema file, which no output may replace.
    pub(crate) fn inputs<'a>(&'a self, units: &'a [PathBuf]) -> impl Iterator<Item = &'a PathBuf> {
        units.iter().chain(&self.schema)
    }

    pub(crate) fn open(&self, path: &Path) -> Result<UnitReader<'static>, Error> {
        if is_archive(path) {
            let why = "this is an archive, and not a unit: see `lip ls` and `lip extract`";
            return Err(Error::from(io::Error::other(why)).in_file(path.display()));
        }
        let unit = UnitReader::open(path)?;
        match &self.schema {
            Some(schema) if unit.head().is_stripped() => {
                Ok(unit.with_schema(Schema::open(schema)?))
            }
            _ => Ok(unit),
        }
    }
}

/// The options of a command that reports values.
#[derive(Args)]
pub(crate) struct ReportOptions {
    #[command(flatten)]
    pub(crate) names: NamesOption,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) destination: Destination,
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

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.schema.inputs(std::slice::from_ref(&self.file))
    }

    /// Has `show` make rows, listed as `key`, of the `chosen` item of `unit` or else of each.
    pub(crate) fn report_items(
        &self,
        mut unit: UnitReader<'_>,
        chosen: Option<usize>,
        (options, key): (&ReportOptions, &str),
        show: impl Fn(&UnitItem, &Names, &mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let chosen = chosen.map_or(0..unit.item_count(), |index| index..index + 1);
        let names = options.names.read(&[unit.head()])?;
        options.destination.spare(self.inputs())?.write(|out| {
            let mut rows = Rows::start(out, options.format, key)?;
            for index in chosen {
                let item = unit.item(index)?;
                show(&item, &names, &mut rows).map_err(|error| match error.downcast() {
                    Ok(error) => unit.blame(item.blame(error)).into(),
                    Err(error) => error,
                })?;
            }
            Ok(rows.finish(&[])?)
        })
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

/// The number of the item that a user has named. A single value is found by its type too.
pub(crate) fn find(unit: &mut UnitReader<'_>, name: &str) -> Result<usize, Error> {
    unit.find(name).or_else(|error| {
        let is_it = is_single_value(unit.head()) && title(&unit.item(0)?) == name;
        if is_it { Ok(0) } else { Err(error) }
    })
}

/// Reads the arguments `ITEM PATH`, of which a single value needs only the second.
pub(crate) fn locate(
    unit: &mut UnitReader<'_>,
    first: &str,
    second: Option<&str>,
) -> Result<(usize, Option<lip::Path>)> {
    let (index, path) = match find(unit, first) {
        Err(_) if second.is_none() && is_single_value(unit.head()) => (0, Some(first)),
        found => (found?, second),
    };
    Ok((index, path.map(str::parse).transpose()?))
}

/// The bytes of all items together.
pub(crate) fn raw_size(head: &UnitHead) -> u64 {
    head.items().map(|item| item.size as u64).sum()
}

/// A memory class as reports spell it.
pub(crate) fn class_name(class: MemoryClass) -> String {
    class.to_string().to_lowercase()
}

//! `lip set`.

use crate::{
    input::{self, Input, find, single_value},
    output::real_path,
    rewriting,
};
use anyhow::{Result, bail};
use clap::Args;
use lip::{
    Error, Language, Path,
    value::{UnitItem, json::Json},
};
use lip_tools::{ItemReader, Output, Rewrite};
use std::path::PathBuf;

/// Change one value of one item, in every copy that a unit, a folder or an archive has of it.
#[derive(Args)]
#[command(override_usage = "lip set [OPTIONS] <BUILD> [ITEM] <PATH> <VALUE>")]
pub(crate) struct Set {
    #[command(flatten)]
    input: Input,
    /// The item: its name, TYPE:NAME, or its id. For a single value, leave it out.
    item: String,
    /// The path of the value, such as `lods[0].error`. An empty path means the whole item.
    #[arg(allow_hyphen_values = true)]
    path: String,
    /// The new value, in JSON as `lip dump` writes it. A string needs no quotes.
    #[arg(allow_hyphen_values = true)]
    value: Option<String>,
    /// For a localised item, change the version in this language.
    #[arg(long, value_name = "TAG")]
    language: Option<Language>,
    /// Write the result here, and leave BUILD as it is.
    #[arg(short, long, value_name = "PATH", value_parser = real_path())]
    output: Option<PathBuf>,
}

impl Set {
    pub(super) fn run(self) -> Result<()> {
        let output = Output::claim(self.output.as_ref().unwrap_or(&self.input.file))?;
        let build = input::open(&self.input.reading.options()?, [&self.input.file])?;
        let (versions, path, value) = match (&self.value, single_value(&build)) {
            (Some(value), _) => (find(&build, &self.item, self.language)?, &self.path, value),
            (None, Some(only)) => (vec![only], &self.item, &self.path),
            (None, None) => bail!("expected an item, a path and a value"),
        };
        let item = versions[0];
        if versions.len() > 1 && item.language().is_some() {
            let all: Vec<_> = versions.iter().map(ToString::to_string).collect();
            bail!("there are {}: choose one with --language", all.join(", "));
        }
        if let Some(language) = self.language.filter(|_| item.language().is_none()) {
            bail!("{item} is the same in all languages, and has no version in {language}");
        }
        let edited = edited(&ItemReader::default().read(item)?, &path.parse()?, value);
        let value = edited.and_then(|it| it.value().cloned()).map_err(|error| item.blame(error))?;
        rewriting::run(Rewrite::new().edit(item.id(), item.language(), value), &build, output)?;
        Ok(())
    }
}

/// A copy of `item` in which the value at `path` is set to the user's `text`.
pub(super) fn edited(item: &UnitItem, path: &Path, text: &str) -> Result<UnitItem, Error> {
    let mut value = item.value()?.clone();
    let json = Json::typed(text, value.get(path)?)?;
    value.set(path, &json)?;
    Ok(item.clone().with_value(value))
}

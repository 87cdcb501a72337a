//! Reports on the values of items.

use crate::{
    input::BuildInput,
    output::{Destination, Format},
    rows::Rows,
};
use anyhow::Result;
use clap::Args;
use lip::value::{UnitItem, json::Names};
use lip_tools::{Build, BuildItem, ItemReader, OpenOptions};
use std::path::PathBuf;

/// The `--names` of a command that shows references, of which a stripped unit has only hashes.
#[derive(Args)]
pub(crate) struct NamesOption {
    /// Look up the names that stripped units have lost in this folder, archive or unit.
    #[arg(long = "names", value_name = "PATH")]
    sources: Vec<PathBuf>,
}

impl NamesOption {
    pub(crate) fn open(&self) -> Result<GivenNames> {
        let open = |path: &PathBuf| match path.is_dir() {
            true => OpenOptions::new().salvage().open([path]),
            false => Build::open(path),
        };
        Ok(GivenNames(self.sources.iter().map(open).collect::<Result<_, _>>()?))
    }
}

/// The builds that the user has given for their names.
pub(crate) struct GivenNames(Vec<Build>);

impl GivenNames {
    /// The names in `own`, followed by the given names. If a name has two spellings, the first is
    /// used.
    pub(crate) fn merged_with(&self, own: &[&Build]) -> Names {
        let items = own.iter().copied().chain(&self.0).flat_map(Build::items);
        items.filter_map(|item| item.entry().name).collect()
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

/// An item as a row names it.
#[derive(Clone, serde::Serialize)]
pub(crate) struct ItemTitle {
    item: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<String>,
}

impl ItemTitle {
    pub(crate) fn of(item: BuildItem<'_>) -> Self {
        Self { item: item.title(), language: item.language().map(|it| it.to_string()) }
    }

    pub(crate) fn named(name: impl ToString) -> Self {
        Self { item: name.to_string(), language: None }
    }
}

impl std::fmt::Display for ItemTitle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.item)?;
        match &self.language {
            Some(language) => write!(f, " ({language})"),
            None => Ok(()),
        }
    }
}

impl ReportOptions {
    /// Opens `input`, and also returns all known names. Fails if the output would overwrite an
    /// input.
    pub(crate) fn open(&self, input: &BuildInput) -> Result<(Build, Names)> {
        self.destination.check_is_not_input(input.inputs())?;
        let (build, given) = (input.open_as_named()?, self.names.open()?);
        let names = given.merged_with(&[&build]);
        Ok((build.with_names(given.merged_with(&[])), names))
    }

    /// Calls `show` to write the rows of each `chosen` item, or by default of every item of
    /// `build`. `key` names the list in JSON.
    pub(crate) fn report_items<'a>(
        &self,
        build: &'a Build,
        chosen: Option<Vec<BuildItem<'a>>>,
        key: &str,
        show: impl Fn(&ItemTitle, &UnitItem, &mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut reader = ItemReader::default();
        self.destination.write(|out| {
            let mut rows = Rows::start(out, self.format, key)?;
            for item in chosen.unwrap_or_else(|| build.items().collect()) {
                let shown = show(&ItemTitle::of(item), &reader.read(item)?, &mut rows);
                shown.map_err(|error| {
                    error.downcast().map_or_else(|it| it, |it| item.blame(it).into())
                })?;
            }
            Ok(rows.finish(&[])?)
        })
    }
}

//! What the commands that follow all references have in common.

use crate::{
    input::BuildInput,
    item_report::NamesOption,
    output::{Destination, Format},
    progress,
};
use anyhow::{Result, anyhow};
use clap::Args;
use lip::ErrorKind;
use lip_pack::Regions;
use lip_tools::{Build, Graph};
use serde::Serialize;
use std::{fmt::Display, path::PathBuf};

#[derive(Args)]
pub(crate) struct RegionsOption {
    /// Take the regions from this file, as given to `lip pack --regions`, instead of from the
    /// build's load lists.
    #[arg(long = "regions", id = "regions", value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
}

impl RegionsOption {
    pub(crate) fn read(&self) -> Result<Option<Regions>> {
        Ok(self.file.as_ref().map(Regions::open).transpose()?)
    }
}

/// The options of `why` and `size`.
#[derive(Args)]
pub(crate) struct GraphOptions {
    #[command(flatten)]
    regions: RegionsOption,
    #[command(flatten)]
    names: NamesOption,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    destination: Destination,
}

impl GraphOptions {
    /// Opens `input` with the names from `--names`. Fails if the output would overwrite an input.
    pub(crate) fn open(&self, input: &BuildInput) -> Result<Build> {
        self.destination.check_is_not_input(input.inputs().chain(&self.regions.file))?;
        Ok(input.open()?.with_names(self.names.open()?.merged_with(&[])))
    }

    pub(crate) fn write(&self, report: &(impl Serialize + Display)) -> Result<()> {
        self.destination.write(|out| self.format.write(out, report))
    }

    /// Reads all of `build`, with a progress bar.
    pub(crate) fn graph<'a>(&self, build: &'a Build) -> Result<Graph<'a>> {
        let regions = self.regions.read()?;
        let graph =
            build.graph(&progress::share("Reading")).map_err(|error| match error.kind() {
                ErrorKind::NoSchema => {
                    anyhow!("{error}\n  to use a schema from elsewhere, name it with --schema")
                }
                _ => error.into(),
            })?;
        match regions {
            Some(regions) => Ok(graph.with_regions(&regions)?),
            None => Ok(graph),
        }
    }
}

//! `lip list`.

use crate::output::Format;
use anyhow::Result;
use clap::Args;
use lip_pack::Listed;
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Build the index and the load lists of a loose folder, from the files that have changed.
#[derive(Args)]
pub(crate) struct List {
    /// The folder. It gets the files lip.index and lip.needs.
    folder: PathBuf,
    /// Make a load list for this item. Without any, each item that no Ref names gets one.
    #[arg(long = "root", value_name = "NAME")]
    roots: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    units: usize,
    units_read: usize,
    lists: usize,
}

impl List {
    pub(super) fn run(self) -> Result<()> {
        let Listed { units, units_read, lists, .. } =
            lip_pack::list_folder(&self.folder, &self.roots)?;
        self.format.print(&Report { units, units_read, lists })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { units, units_read, lists } = self;
        writeln!(f, "units read  {units_read} of {units}\nload lists  {lists}")
    }
}

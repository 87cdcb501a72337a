//! `lip index`.

use crate::output::{Format, warn};
use anyhow::{Result, ensure};
use clap::Args;
use lip_tools::SourceKind;
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Update the index and the load lists of a loose folder. Only changed files are read.
#[derive(Args)]
pub(crate) struct Index {
    /// The folder. The files lip.index and lip.needs are written into it.
    folder: PathBuf,
    #[command(flatten)]
    roots: Roots,
    #[command(flatten)]
    format: Format,
}

/// The `--root` of a command that makes load lists.
#[derive(Args)]
pub(super) struct Roots {
    /// Make a load list for this item [default: each item that needs others and that no Ref names].
    #[arg(long = "root", value_name = "NAME")]
    pub(super) roots: Vec<String>,
}

#[derive(Serialize)]
struct IndexReport {
    unit_count: usize,
    read_count: usize,
    list_count: usize,
}

impl Index {
    pub(super) fn run(self) -> Result<()> {
        let folder = &self.folder;
        ensure!(
            SourceKind::of(folder) != SourceKind::Archive,
            "{}: this is an archive, and not a folder: see `lip ls`",
            folder.display()
        );
        let it = lip_pack::index_folder(folder, &self.roots.roots)?;
        it.warnings.iter().for_each(warn);
        self.format.print(&IndexReport {
            unit_count: it.units,
            read_count: it.units_read,
            list_count: it.lists,
        })
    }
}

impl fmt::Display for IndexReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { unit_count, read_count, list_count } = self;
        writeln!(f, "units read  {read_count} of {unit_count}\nload lists  {list_count}")
    }
}

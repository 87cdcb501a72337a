//! What reports call items, and the items that references lead to.

use crate::archive_file::{self, is_archive};
use anyhow::Result;
use clap::Args;
use lip::{
    ItemId, UnitHead,
    value::{UnitItem, UnitReader, json::Names},
};
use lip_stream::archive::{Contents, FolderScan};
use std::path::PathBuf;

/// The `--names` of a command that shows references, of which a stripped unit has only hashes.
#[derive(Args)]
pub(crate) struct NamesOption {
    /// Show references to the items of this folder, archive or unit by name too.
    #[arg(long = "names", value_name = "PATH")]
    sources: Vec<PathBuf>,
}

impl NamesOption {
    /// The names in `own`, and in all that the user has given.
    pub(crate) fn read(&self, own: &[&UnitHead]) -> Result<Names> {
        let mut names = Names::default();
        let mut add = |head: &UnitHead| names.extend(head.items().filter_map(|item| item.name));
        own.iter().copied().for_each(&mut add);
        for path in &self.sources {
            let mut add_all = |all: &Contents| all.units.iter().for_each(|unit| add(unit.head()));
            if path.is_dir() {
                add_all(&FolderScan::cached(path)?.contents);
            } else if is_archive(path) {
                add_all(archive_file::open(path)?.contents());
            } else {
                add(UnitReader::open(path)?.head());
            }
        }
        Ok(names)
    }
}

/// An item's name, or else its id.
pub(crate) fn name_or_id(id: ItemId, name: Option<&str>) -> String {
    name.map_or_else(|| id.to_string(), String::from)
}

/// The same, except that a single value goes by its type.
pub(crate) fn title(item: &UnitItem) -> String {
    match item.value() {
        Ok(value) if item.id().name_hash() == 0 => value.root().ty().name.clone(),
        _ => name_or_id(item.id(), item.name()),
    }
}

/// Whether the unit is one value from `to_bytes`, which has no name to be asked for by.
pub(crate) fn is_single_value(head: &UnitHead) -> bool {
    head.items().len() == 1 && head.items().all(|item| item.id.name_hash() == 0)
}

//! `lip extract`.

use super::verify::MAX_LISTED_ERRORS;
use crate::{archive_file, output::real_path, progress};
use anyhow::{Result, bail};
use clap::Args;
use lip::{ItemId, TypeHash};
use lip_pack::__private::Entry;
use std::{collections::HashSet, path::PathBuf};

/// Take the units and raw files out of an archive.
#[derive(Args)]
pub(crate) struct Extract {
    /// The archive, or the first of its segments.
    archive: PathBuf,
    /// Only the entries with these names, as `lip ls` shows them.
    names: Vec<String>,
    /// The folder to write to. Nothing is written outside it.
    #[arg(short, long, value_name = "FOLDER", value_parser = real_path())]
    output: PathBuf,
}

/// The same for every spelling of a name.
fn key(name: &str) -> ItemId {
    ItemId::new(TypeHash::from_bits(0), name)
}

impl Extract {
    pub(super) fn run(self) -> Result<()> {
        let archive = archive_file::open(&self.archive)?;
        let asked: HashSet<_> = self.names.iter().map(|name| key(name)).collect();
        let is_asked = |entry: &Entry<'_>| asked.is_empty() || asked.contains(&key(entry.name()));
        let entries: Vec<_> = Entry::all(&archive).filter(is_asked).collect();
        let found: HashSet<_> = entries.iter().map(|entry| key(entry.name())).collect();
        if let Some(name) = self.names.iter().find(|name| !found.contains(&key(name))) {
            bail!("{}: no unit or raw file is called {name:?}", archive.name());
        }
        let bar = progress::bytes("Extracting", entries.iter().map(Entry::size).sum());
        let extract = |entry: &Entry<'_>| {
            bar.inc(entry.size());
            entry.extract(&self.output).err()
        };
        // What is intact is saved, whatever becomes of the rest.
        let errors: Vec<_> = entries.iter().filter_map(extract).map(|it| it.to_string()).collect();
        if !errors.is_empty() {
            let listed = errors[..errors.len().min(MAX_LISTED_ERRORS)].join("\n");
            bail!("left out {} of {} entries\n{listed}", errors.len(), entries.len());
        }
        Ok(())
    }
}

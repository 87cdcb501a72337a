//! `lip extract`.

use crate::{
    input::{BuildInput, open_to_verify},
    output::{real_path, warn, warn_of_each, warn_of_read_only},
    progress,
};
use anyhow::{Result, bail};
use clap::Args;
use lip_tools::limits::MAX_LISTED;
use std::path::PathBuf;

/// Extract the units and raw files of an archive, or of a game with its patches.
#[derive(Args)]
pub(crate) struct Extract {
    #[command(flatten)]
    input: BuildInput,
    /// Extract only the entries with these names, as `lip ls` shows them.
    names: Vec<String>,
    /// The folder to write to. Nothing is written outside it.
    #[arg(short, long, value_name = "FOLDER", value_parser = real_path())]
    output: PathBuf,
    /// Extract whatever is intact from damaged units, and from an archive that no longer opens.
    #[arg(long)]
    salvage: bool,
}

impl Extract {
    pub(super) fn run(self) -> Result<()> {
        let (mut options, mut extract) =
            (self.input.base.reading.options()?, lip_tools::Extract::new());
        if self.salvage {
            options = options.salvage();
            extract = extract.salvage();
        }
        let build = open_to_verify(options, self.input.paths())?;
        for source in build.sources() {
            let damage: Vec<_> = source.damage().iter().map(|it| &it.error).collect();
            warn_of_each("damaged", &damage);
        }
        let done = extract
            .only(&self.names)
            .on_progress(&progress::share("Extracting"))
            .write(&build, &self.output)?;
        if let ([only], []) = (&build.sources().collect::<Vec<_>>()[..], &self.names[..])
            && let count @ 1.. =
                only.contents().deleted_items.len() + only.contents().deleted_files.len()
        {
            warn(format_args!("a folder cannot hold the deletions of this patch: {count}"));
        }
        warn_of_each("mended", &done.mended);
        warn_of_each("lost", &done.lost);
        done.read_only.iter().for_each(|path| warn_of_read_only(path));
        if !done.failed.is_empty() {
            let listed: Vec<_> =
                done.failed.iter().take(MAX_LISTED).map(ToString::to_string).collect();
            bail!(
                "left out {} of {} entries\n{}",
                done.failed.len(),
                done.entry_count,
                listed.join("\n")
            );
        }
        Ok(())
    }
}

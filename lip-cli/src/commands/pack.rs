//! `lip pack`.

use super::pack_planned::Planning;
use crate::{archive_file::Summary, output::Format, progress};
use anyhow::Result;
use clap::Args;
use lip_pack::PackOptions;
use lip_stream::Archive;
use std::path::PathBuf;

/// Pack a folder of units and raw files into an archive, or into a patch for one.
#[derive(Args)]
pub(crate) struct Pack {
    /// The folder. Files that end in .lip are units, and the others are raw files.
    folder: PathBuf,
    /// The archive to write. Further segments get .1, .2 and so on after this name.
    #[arg(short, long, value_name = "ARCHIVE")]
    output: PathBuf,
    /// Write only what has changed or gone since this archive. Repeat it for each earlier patch.
    #[arg(long, value_name = "OLD")]
    base: Vec<PathBuf>,
    /// Make a load list for this item. Without any, each item that no Ref names gets one.
    #[arg(long = "root", value_name = "NAME")]
    roots: Vec<String>,
    /// Start every entry at a multiple of this power of two.
    #[arg(long, value_name = "BYTES", default_value_t = 2048)]
    sector: u32,
    /// The most MiB in one file.
    #[arg(long, value_name = "MIB", default_value_t = 2048)]
    segment: u32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    planning: Planning,
}

impl Pack {
    pub(super) fn run(self) -> Result<()> {
        let mut options = PackOptions::default();
        options.base = self.base.iter().map(Archive::open).collect::<Result<_, _>>()?;
        options.roots = self.roots;
        options.archive.sector_size = self.sector;
        options.archive.segment_size = u64::from(self.segment) << 20;
        options.regions = self.planning.regions()?;
        if let Some(regions) = options.regions.as_ref().filter(|_| options.base.is_empty()) {
            return self.planning.pack(
                regions,
                [&self.folder, &self.output],
                &options,
                self.format,
            );
        }
        let bar = progress::bytes("Packing", 0);
        let (header, contents) =
            lip_pack::pack_folder(&self.folder, &self.output, &options, |done, total| {
                bar.set_length(total);
                bar.set_position(done);
            })?;
        drop(bar);
        self.format.print(&Summary::of(header, &contents))
    }
}

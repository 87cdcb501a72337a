//! `lip convert`.

use crate::{
    compression,
    input::{self, Input},
    output::real_path,
    rewriting, size,
};
use anyhow::Result;
use clap::Args;
use lip::{Compression, Target};
use lip_tools::{Output, Rewrite};
use std::path::PathBuf;

/// Convert a unit, a folder or an archive to another target or compression, or strip it.
///
/// Whatever you do not ask to change is kept. A unit's language files are converted with it. Damage
/// is mended wherever an archive has an intact copy.
#[derive(Args)]
pub(crate) struct Convert {
    #[command(flatten)]
    input: Input,
    /// The unit, folder or archive to write, which may be BUILD.
    #[arg(short, long, value_name = "PATH", value_parser = real_path())]
    output: PathBuf,
    /// A Rust target triple, or host, le64, le32, be64, be32, wasm32, ps3, xbox360 or gamecube.
    #[arg(long)]
    target: Option<Target>,
    /// How to compress the blocks. The presets are fastest, balanced and smallest.
    #[arg(long, value_parser = compression::parser())]
    compression: Option<Compression>,
    /// Make blocks of at most this size, such as 64KiB.
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<usize>)]
    block_size: Option<usize>,
    /// Remove the names and the schema. `lip schema` can save the schema first.
    #[arg(long)]
    strip: bool,
    /// Put the schema back into a stripped unit. Its names cannot be restored.
    #[arg(long, conflicts_with = "strip")]
    unstrip: bool,
    /// Leave out what is damaged in every copy, and list it.
    #[arg(long)]
    salvage: bool,
}

impl Convert {
    pub(super) fn run(self) -> Result<()> {
        let (mut options, mut rewrite) = (self.input.reading.options()?, Rewrite::new());
        if let Some(target) = self.target {
            rewrite = rewrite.target(target);
        }
        if let Some(compression) = self.compression {
            rewrite = rewrite.compression(compression);
        }
        if let Some(bytes) = self.block_size {
            rewrite = rewrite.block_size(bytes);
        }
        rewrite = match (self.strip, self.unstrip) {
            (true, _) => rewrite.strip(),
            (_, true) => rewrite.unstrip(),
            _ => rewrite,
        };
        if self.salvage {
            options = options.salvage();
            rewrite = rewrite.salvage();
        }
        let output = Output::claim(&self.output)?;
        rewriting::run(
            rewrite,
            &input::open_to_verify(options, [&self.input.file].into_iter())?,
            output,
        )?;
        Ok(())
    }
}

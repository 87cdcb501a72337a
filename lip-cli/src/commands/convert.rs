//! `lip convert`.

use crate::{compression, output::real_path, size, unit_file::UnitFile};
use anyhow::Result;
use clap::Args;
use lip::{Compression, ErrorKind, Target, UnitHead, UnitWriter};
use std::path::PathBuf;

/// Write a unit again for another target, with another compression, or stripped.
///
/// What is not given stays as it is. The files of its languages are converted with it.
#[derive(Args)]
pub(crate) struct Convert {
    #[command(flatten)]
    unit: UnitFile,
    /// The unit to write, which may be FILE.
    #[arg(short, long, value_name = "FILE", value_parser = real_path())]
    output: PathBuf,
    /// A Rust target triple, or host, le64, le32, be64, be32, wasm32, ps3, xbox360 or gamecube.
    #[arg(long)]
    target: Option<Target>,
    /// How to store its blocks. The presets are fastest, balanced and smallest.
    #[arg(long, value_parser = compression::parser())]
    compression: Option<Compression>,
    /// Make blocks of at most this size, such as 64KiB.
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<usize>)]
    block_size: Option<usize>,
    /// Leave names and the schema out. `lip schema` can save the schema first.
    #[arg(long)]
    strip: bool,
    /// Put the schema back into a stripped unit. Its names stay lost.
    #[arg(long, conflicts_with = "strip")]
    unstrip: bool,
}

impl Convert {
    pub(super) fn run(self) -> Result<()> {
        self.unit.rewrite_all(
            &self.output,
            |head| self.writer(head),
            |item| match item.value() {
                Err(_) if self.unstrip => Err(ErrorKind::NoSchema.into()),
                _ => Ok(Some(item)),
            },
        )
    }

    fn writer(&self, head: &UnitHead) -> UnitWriter {
        let mut unit = UnitWriter::like(head, self.target.unwrap_or(head.target())).threads(0);
        if let Some(compression) = self.compression {
            unit = unit.compression(compression);
        }
        if let Some(bytes) = self.block_size {
            unit = unit.block_size(bytes);
        }
        match (self.strip, self.unstrip) {
            (true, _) => unit.strip(),
            (_, true) => unit.unstrip(),
            _ => unit,
        }
    }
}

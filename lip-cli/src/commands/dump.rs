//! `lip dump`.

use crate::{
    output::Destination,
    progress,
    unit_file::{UnitFile, raw_size},
};
use anyhow::Result;
use clap::Args;
use lip::value::json;

/// Write a unit as JSON, which `lip build` turns into the same bytes again.
#[derive(Args)]
pub(crate) struct Dump {
    #[command(flatten)]
    unit: UnitFile,
    /// Accepted so that scripts can give it to every command: the output is always JSON.
    #[arg(long, hide = true)]
    json: bool,
    #[command(flatten)]
    destination: Destination,
}

impl Dump {
    pub(super) fn run(self) -> Result<()> {
        let mut unit = self.unit.open()?;
        let bar = progress::bytes("Dumping", raw_size(unit.head()));
        if self.destination.is_terminal() {
            bar.finish_and_clear();
        }
        self.destination
            .spare(self.unit.inputs())?
            .write(|out| Ok(json::dump(&mut unit, out, |size| bar.inc(size as u64))?))
    }
}

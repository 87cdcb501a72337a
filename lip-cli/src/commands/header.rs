//! `lip header`.

use super::schema::SchemaSources;
use crate::output::Destination;
use anyhow::Result;
use clap::Args;

/// Write the types of units, folders or archives as C structs, with explicit padding and static assertions.
#[derive(Args)]
pub(crate) struct Header {
    #[command(flatten)]
    sources: SchemaSources,
    /// Put this before the name of each type and constant.
    #[arg(long, default_value = "")]
    prefix: String,
    #[command(flatten)]
    destination: Destination,
}

impl Header {
    pub(super) fn run(self) -> Result<()> {
        let (schema, target) = self.sources.read()?;
        let text = lip_tools::c_header(&schema, target, &self.prefix);
        self.destination
            .check_is_not_input(self.sources.inputs())?
            .write(|out| Ok(out.write_all(text.as_bytes())?))
    }
}

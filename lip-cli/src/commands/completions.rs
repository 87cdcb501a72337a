//! `lip completions`.

use crate::{Arguments, output::Destination};
use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

/// Print the script that completes this command in a shell.
#[derive(Args)]
pub(crate) struct Completions {
    /// The shell that is to load the script.
    shell: Shell,
    #[command(flatten)]
    destination: Destination,
}

impl Completions {
    pub(super) fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "lip", &mut script);
        self.destination.write(|out| Ok(out.write_all(&script)?))
    }
}

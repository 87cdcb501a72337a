//! One module for each command: its arguments, whose doc comments are its help, and its `run`.

mod completions;
mod plan;
mod serve;

use anyhow::Result;
use clap::Subcommand;
use std::process::ExitCode;

#[derive(Subcommand)]
pub(crate) enum Command {
    Plan(plan::Plan),
    Serve(serve::Serve),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Plan(it) => it.run()?,
            Self::Serve(it) => it.run()?,
            Self::Completions(it) => it.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

//! The `lip` command.

#![forbid(unsafe_code)]

mod archive_file;
mod commands;
mod header;
mod output;
mod progress;
mod server;
mod table;
mod unit_file;
mod values;

use clap::Parser;
use std::{
    io::{self, Write},
    process::ExitCode,
};

/// Inspects, edits, converts and packs load-in-place files.
#[derive(Parser)]
#[command(name = "lip", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Arguments::parse().command.run() {
        Ok(code) => code,
        Err(error) if error.chain().any(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            // With standard error closed too, the exit code is all that is left to say it with.
            let _ = writeln!(io::stderr(), "error: {}", output::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

/// Whether whoever reads the output has seen enough, as `head` does.
fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let cause = match error.downcast_ref().map(lip::Error::kind) {
        Some(lip::ErrorKind::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

//! The `lip` command.

#![forbid(unsafe_code)]

mod commands;
mod compression;
mod git;
mod graph;
mod input;
mod item_report;
mod output;
mod planning;
mod progress;
mod rewriting;
mod rows;
mod server;
mod size;
mod summary;
mod table;
mod text;
mod values;

use clap::Parser;
use std::{
    io::{self, Write},
    process::ExitCode,
};

const AFTER_HELP: &str = "\
A unit (.lip) holds items, and an archive (.lipa) holds units and raw files. A build is a unit, a
folder or an archive, --with any patches. Every file is replaced whole or not at all. The exit code is
2 after a failure, and 1 if `diff` finds a difference or `check` a fault.";

/// Cook, inspect, edit, convert and pack load-in-place files.
#[derive(Parser)]
#[command(name = "lip", bin_name = "lip", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Arguments::parse_from(git::end_options(std::env::args_os().collect())).command.run() {
        Ok(code) => code,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is closed too, only the exit code reports the failure.
            let _ = writeln!(io::stderr(), "error: {}", text::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

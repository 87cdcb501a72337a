//! The `lip-demo` command.

#![forbid(unsafe_code)]

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand, builder::NonEmptyStringValueParser};
use lip::StagedFile;
use lip_cook::Platform;
use lip_demo::{
    cook::cook_file,
    flight::{self, World},
    stats::{self, Stats, VoxStats},
};
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Instant,
};

const REPORT: &str = "flight.html";

/// A small game pipeline on load-in-place.
///
/// With no command, it flies across a generated world, which it streams from a simulated DVD.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Cook, plan and pack a world of 32 by 32 km, and fly across it. This is the default.
    Fly {
        /// The report to write, as one HTML file.
        #[arg(short, long, visible_alias = "report", value_name = "FILE", default_value = REPORT)]
        output: PathBuf,
        /// Take a small world, which is quick in a debug build too.
        #[arg(long)]
        small: bool,
    },
    /// Turn a glTF, GLB or MagicaVoxel model into a unit of engine assets.
    Cook {
        /// The .gltf, .glb or .vox file.
        model: PathBuf,
        /// The unit to write. It is replaced whole or not at all.
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The model's item name [default: the file's stem and a hash of its content].
        #[arg(long, value_parser = NonEmptyStringValueParser::new())]
        name: Option<String>,
        /// A Rust target triple, or host, le64, le32, be64, be32, wasm32, ps3, xbox360 or gamecube.
        #[arg(long, default_value = "host")]
        target: Platform,
    },
    /// Load a cooked unit, and count what it holds.
    Stats {
        /// A unit that `cook` wrote.
        unit: PathBuf,
        /// Report as one JSON object.
        #[arg(long)]
        json: bool,
    },
}

fn main() -> ExitCode {
    match run(Arguments::parse().command, &mut io::stdout().lock()) {
        Err(error) if !is_closed_pipe(&error) => {
            // With standard error closed too, the exit code is all that is left to say it with.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}

fn run(command: Option<Command>, out: &mut impl Write) -> Result<()> {
    match command {
        Some(Command::Cook { model, output, name, target }) => cook(&model, &output, name, target)?,
        Some(Command::Stats { unit, json }) => print_stats(&unit, json, out)?,
        Some(Command::Fly { output, small }) => {
            fly(if small { World::SMALL } else { World::FULL }, &output, out)?;
        }
        None => fly(World::FULL, REPORT.as_ref(), out)?,
    }
    Ok(out.flush()?)
}

fn fly(world: World, report: &Path, out: &mut impl Write) -> Result<()> {
    // A report that cannot be written is found out before the work.
    drop(StagedFile::create(report)?);
    let start = Instant::now();
    let mut begin =
        |step: &str| _ = writeln!(io::stderr(), "{:>5.1} s  {step}", start.elapsed().as_secs_f32());
    let outcome = flight::run(world, &mut begin)?;
    begin("Replaying each region for the report");
    let page = outcome.report()?;
    begin("Done");
    writeln!(out, "\n{outcome}")?;
    page.save(report)?;
    Ok(writeln!(out, "The report is in {}", report.display())?)
}

fn cook(model: &Path, output: &Path, name: Option<String>, platform: Platform) -> Result<()> {
    let mut cooked = cook_file(model, name.as_deref(), platform)?;
    check_output(output, cooked.inputs.iter().map(PathBuf::as_path))?;
    for warning in &cooked.warnings {
        _ = writeln!(
            io::stderr(),
            "warning: {}: {}",
            model.display(),
            warning.replace(char::is_control, "?")
        );
    }
    Ok(cooked.unit.save(output)?)
}

fn check_output<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let is_output = |input| same_file::is_same_file(input, output).unwrap_or(false);
    ensure!(
        !(output.is_file() && inputs.any(is_output)),
        "{}: the output is one of the model's own files: choose another",
        output.display()
    );
    Ok(())
}

fn print_stats(path: &Path, json: bool, out: &mut impl Write) -> Result<()> {
    let (storage, unit) = stats::load(path)?;
    let file = || path.display().to_string();
    match VoxStats::of(&storage, unit).with_context(file)? {
        Some(stats) => print(&stats, json, out),
        None => print(&Stats::of(&storage, unit).with_context(file)?, json, out),
    }
}

fn print(stats: &(impl Display + Serialize), json: bool, out: &mut impl Write) -> Result<()> {
    let text = if json { serde_json::to_string_pretty(stats)? + "\n" } else { stats.to_string() };
    Ok(out.write_all(text.as_bytes())?)
}

//! Compares LIP with its peers: `cargo run --release -p lip-benches`.
//!
//! [`data`] has what is measured, [`contenders`] who takes part, and [`measures`] the method.

extern crate alloc;

mod contenders;
mod data;
mod fingerprint;
mod flat;
mod measures;
mod report;
#[cfg(test)]
mod tests;

use clap::{Parser, ValueEnum, builder::RangedU64ValueParser};
use data::Data;
use lip_benches::{CountingAllocator, settle_heap};
use measures::Measure;
use std::{error::Error, fs, io::Write, path::PathBuf, process::ExitCode};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Compares LIP with rkyv, FlatBuffers, epserde, musli-zerocopy and bitcode.
#[derive(Parser)]
#[command(name = "compare")]
struct Options {
    /// Only these datasets
    #[arg(long, value_delimiter = ',')]
    data: Vec<Data>,
    /// Only these measures
    #[arg(long, value_delimiter = ',')]
    measure: Vec<Measure>,
    /// How many timings each median is taken from
    #[arg(long, default_value_t = 51, value_parser = positive())]
    rounds: usize,
    /// Divide the size of each dataset by this
    #[arg(long, default_value_t = 1, value_parser = positive())]
    shrink: usize,
    /// The glTF samples [default: ../shared/data/gltf, from the workspace]
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// Levels of Neverball
    #[arg(long, value_name = "DIR", default_value = "/usr/share/games/neverball/map-easy")]
    levels: PathBuf,
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
    /// Also draw the load times, as SVG
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
}

impl Options {
    fn models(&self) -> PathBuf {
        let usual = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/gltf");
        self.models.clone().unwrap_or_else(usual)
    }
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

/// What the command line and the report call a dataset or a measure.
fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no variant is hidden").get_name().to_owned()
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    settle_heap();
    let report = measures::run(options)?;
    let text = if options.json { format!("{:#}\n", report.json()) } else { report.to_string() };
    std::io::stdout().write_all(text.as_bytes())?;
    if let Some(path) = &options.chart {
        let chart =
            report.chart().ok_or("the chart needs `load`, `checksum` or `balanced` figures")?;
        fs::write(path, chart).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

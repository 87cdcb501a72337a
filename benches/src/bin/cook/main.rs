//! Measures the cooker, its textures and the mip streamer. It fails if a figure misses its target.

mod art;
mod encoders;
mod gpu;
mod incremental;
mod loading;
mod quality;
mod reload;
mod tour;

use clap::{Parser, ValueEnum};
use std::{error::Error, path::PathBuf, process::ExitCode};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Options {
    /// What to measure [default: all]
    measures: Vec<Measure>,
    /// Multiplies the number of sources, and the textures of the tour
    #[arg(long, default_value_t = 1)]
    scale: usize,
    /// The glTF samples
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/gltf"))]
    models: PathBuf,
    /// A game's images
    #[arg(long, default_value = "/usr/share/games/supertuxkart")]
    images: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Measure {
    /// Cooks of 10,000 sources: cold, from a cache, and with nothing to do
    Incremental,
    /// From a save to a running game
    Reload,
    /// The cooked samples, against the `gltf` and `image` crates
    Loading,
    /// 1 GiB of textures through the mip streamer
    Tour,
    /// Each encoder's speed and quality
    Encoders,
    /// A game's images, cooked, packed, loaded and decoded
    Quality,
}

fn main() -> Result<ExitCode> {
    let (options, mut is_met) = (Options::parse(), true);
    for &measure in Measure::value_variants() {
        if options.measures.is_empty() || options.measures.contains(&measure) {
            println!("\n## {measure:?}\n");
            let met = match measure {
                Measure::Incremental => incremental::measure(options.scale)?,
                Measure::Reload => reload::measure(options.scale)?,
                Measure::Loading => loading::measure(&options.models)?,
                Measure::Tour => tour::measure(options.scale)?,
                Measure::Encoders => encoders::measure(&options.images)?,
                Measure::Quality => quality::measure(&options.images)?,
            };
            if !met {
                println!("A target is missed.");
            }
            is_met &= met;
        }
    }
    Ok(ExitCode::from(u8::from(!is_met)))
}

/// A cook in which no source may fail.
fn cook(cooker: &lip_cook::Cooker) -> Result<lip_cook::Report> {
    let report = cooker.cook()?;
    let failure = report.failures().next().map(|(source, cause)| format!("{source}: {cause}"));
    failure.map_or(Ok(report), |failure| Err(failure.into()))
}

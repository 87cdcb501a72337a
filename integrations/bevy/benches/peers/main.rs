//! Times the plugin against its peers in one run: `cargo bench`, with `models` or `files` for one part.
//!
//! `LIP_MODELS` names a folder of glTF files in place of the samples, and `LIP_FILES` another count
//! of small files. The exit code is 1 if a target is missed.

mod files;
mod models;
mod prepared;

use bevy::{asset::UntypedAssetId, prelude::*};
use std::{
    env,
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

const ROUNDS: usize = 9;

/// Between two frames, so that the main thread leaves the cores to the loaders, as in a game.
const PAUSE: Duration = Duration::from_millis(1);

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    let is_wanted = |part: &str| arguments.is_empty() || arguments.iter().any(|it| it == part);
    let mut are_targets_met = true;
    if let [part, way, folder] = &arguments[..]
        && part == files::CHILD
    {
        files::time_one_way(way, folder.as_ref())?;
    }
    if is_wanted("models") {
        are_targets_met &= models::compare()?;
    }
    if is_wanted("files") {
        are_targets_met &= files::compare()?;
    }
    Ok(if are_targets_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs frames until all assets have loaded with their dependencies, and returns how many failed instead.
fn wait_for(app: &mut App, assets: impl IntoIterator<Item: Into<UntypedAssetId>>) -> usize {
    let (server, mut failures) = (app.world().resource::<AssetServer>().clone(), 0);
    for id in assets.into_iter().map(Into::into) {
        while server.recursive_dependency_load_state(id).is_loading() {
            thread::sleep(PAUSE);
            app.update();
        }
        failures += usize::from(!server.is_loaded_with_dependencies(id));
    }
    failures
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Prints a ratio beside its target, and returns whether it meets that.
fn judge(what: &str, ratio: f64, target: f64) -> bool {
    println!(
        "{what}: {ratio:.2} times as fast, for a target of {target}{}",
        if ratio < target { ": MISSED" } else { "" }
    );
    ratio >= target
}

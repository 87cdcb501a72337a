//! Times cooks of a generated game, with its files in the system's cache.

use crate::{Result, art, cook};
use lip_benches::{Table, Unit, median};
use lip_cook::{Cache, Cooker, Outcome};
use std::{fs, path::Path, time::Instant};

const ROUNDS: usize = 5;

/// The seconds of a cook, in which each step must end in one of these ways.
fn timed(cooker: &Cooker, expected: &[Outcome]) -> Result<f64> {
    let start = Instant::now();
    let report = cook(cooker)?;
    let seconds = start.elapsed().as_secs_f64();
    assert!(report.steps.iter().all(|step| expected.contains(&step.outcome)));
    Ok(seconds)
}

/// What any build tool must do at least: look at each file once.
fn walk(folders: [&Path; 2]) -> (f64, u64) {
    let start = Instant::now();
    let files = folders.into_iter().flat_map(walkdir::WalkDir::new).flatten();
    let size = files.filter_map(|it| it.metadata().ok()).map(|it| it.len()).sum();
    (start.elapsed().as_secs_f64(), size)
}

pub(crate) fn measure(scale: usize) -> Result<bool> {
    let (scratch, count) = (tempfile::tempdir()?, 10_000 * scale);
    let [source, output, cache] = ["art", "out", "cache"].map(|it| scratch.path().join(it));
    art::write_game(&source, count)?;
    let plain = art::cooker(&source, &output);
    let cold = timed(&plain, &[Outcome::Cooked, Outcome::Copied])?;
    let mut idle =
        (0..ROUNDS).map(|_| timed(&plain, &[Outcome::UpToDate])).collect::<Result<Vec<_>>>()?;
    let mut walks = Vec::from_iter((0..ROUNDS).map(|_| walk([&source, &output]).0));

    // Each gets a new folder, since making files is slower while as many are being deleted.
    let cached = |round: usize| {
        Ok::<_, lip_cook::CookError>(
            art::cooker(&source, &scratch.path().join(round.to_string())).cache(Cache::at(&cache)?),
        )
    };
    let filling = timed(&cached(0)?, &[Outcome::Cooked, Outcome::Copied])?;
    let mut warm = (1..=3)
        .map(|round| timed(&cached(round)?, &[Outcome::Fetched, Outcome::Copied]))
        .collect::<Result<Vec<_>>>()?;
    let unit = "set 0/0.png.lip";
    assert!(fs::read(output.join(unit))? == fs::read(scratch.path().join("1").join(unit))?);

    let (idle, warm) = (median(&mut idle), median(&mut warm));
    let mut table =
        Table::new([format!("{count} sources"), "Time".into(), "Of a cold cook".into()]);
    for (name, seconds) in [
        ("Cold, with no cache", cold),
        ("Cold, and filling a cache", filling),
        ("Clean, from a warm cache", warm),
        ("Nothing to do", idle),
        ("Only looking at each file", median(&mut walks)),
    ] {
        table.row([
            name.into(),
            Unit::Seconds.format(seconds),
            format!("{:.1}%", 100.0 * seconds / cold),
        ]);
    }
    println!(
        "{table}\nSources and outputs take {}.",
        Unit::Bytes.format(walk([&source, &output]).1 as f64)
    );
    Ok(idle < 0.5 * scale as f64 && warm <= cold / 10.0)
}

//! What streaming costs the game's thread during the demo's flight.
//!
//! `cargo run --release -p lip-benches --bin flight [-- --seconds 60]`

use clap::Parser;
use lip_demo::flight::{Call, Discs, Flight, Frame, MOVE_BUDGET, Record, SPEED, World};
use lip_stream::scheduler::Driver;
use std::{error::Error, process::ExitCode, time::Duration};

const TARGET: Duration = Duration::from_micros(500);

/// Times each frame's calls, over the whole route on the virtual clock and then with real threads.
#[derive(Parser)]
struct Arguments {
    /// How long to fly with threads, in real time.
    #[arg(long, default_value_t = 30)]
    seconds: u64,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (real_time, world) = (Duration::from_secs(Arguments::parse().seconds), World::FULL);
    let discs = Discs::master(&world, &mut |step| eprintln!("{step}"))?;
    println!("| Driver | Call | Frames | Median | 99% | 99.9% | Longest | Most bytes moved |");
    println!("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    let mut verdicts = Vec::new();
    for (driver, time) in [(Driver::VirtualClock, Duration::MAX), (Driver::Threads, real_time)] {
        let flight = Flight { world: &world, archive: &discs.planned, speed: SPEED, driver };
        let record = flight.fly(|record| record.time() >= time)?;
        let moved = row(driver, "update", &record, |frame| frame.update).max(row(
            driver,
            "defragment",
            &record,
            |frame| frame.defragment,
        ));
        let allowed = (MOVE_BUDGET + record.largest_item) as u64;
        let is_quick = record.percentile(0.99, |frame| frame.update) < TARGET;
        verdicts.extend([
            (is_quick, format!("{driver:?}: 99% of updates take under {TARGET:?}")),
            (
                moved <= allowed,
                format!("{driver:?}: no call moves over {allowed} bytes, its budget and one item"),
            ),
            (
                !record.has_flaw(),
                format!("{driver:?}: no missing region, music gap or refused load"),
            ),
        ]);
    }
    println!();
    for (holds, claim) in &verdicts {
        println!("{} {claim}", if *holds { "met:   " } else { "MISSED:" });
    }
    Ok(if verdicts.iter().all(|it| it.0) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints the figures of one call, and returns the most bytes that it has moved.
fn row(driver: Driver, name: &str, record: &Record, call: fn(&Frame) -> Call) -> u64 {
    let times = [0.5, 0.99, 0.999, 1.0].map(|share| record.percentile(share, call));
    let times = times.map(|time| format!("{:.3} ms", time.as_secs_f64() * 1e3)).join(" | ");
    let moved = record.frames.iter().map(|frame| call(frame).moved).max().unwrap_or(0);
    println!("| {driver:?} | `{name}` | {} | {times} | {moved} |", record.frames.len());
    moved
}

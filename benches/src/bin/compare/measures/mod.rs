//! Runs the measures that were asked for.
//!
//! The contenders of one measure and one dataset are timed together, by [`lip_benches::race`]. Files
//! are in memory or in its cache, so no figure includes a drive. The heap is [settled](lip_benches::settle_heap), so
//! large buffers are recycled and nobody pays for page faults. Whatever is loaded is compared with
//! its source's fingerprint in every round, and a difference stops the run.

mod compile;
mod footprint;
mod scaling;
mod speed;
mod threads;

use crate::{
    Options,
    contenders::Preset,
    data::Data,
    name_of,
    report::{Quantity, Report},
};
use clap::ValueEnum;
use lip_benches::{Trial, race};
use std::error::Error;

pub(crate) use {
    compile::SERDE,
    scaling::HUNDREDTH,
    speed::NATIVE,
    threads::{ONE_THREAD, TWO_THREADS},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Measure {
    /// Write, uncompressed
    Write,
    /// `to_bytes`, into a new buffer
    ToBytes,
    /// Checked load, without a checksum
    Load,
    /// Checked load, with a CRC-32
    Checksum,
    /// The default preset's file to usable data, against LZ4
    Balanced,
    /// The same for the fastest preset
    Fastest,
    /// The same for the smallest preset, against zstd
    Smallest,
    /// Reading every loaded value
    Read,
    /// Size, raw and compressed
    Size,
    /// Allocations of a write and of loads
    Allocations,
    /// Peak memory of loads
    Memory,
    /// Checked load of the mesh, against a hundredth of it
    Scaling,
    /// A large compressed unit of logs, on two threads and on one
    Threads,
    /// Compile time of 200 derived types; with `--data`, it runs only if named
    Compile,
}

/// The members of `filter`, or all values if it is empty.
fn chosen<T: ValueEnum + PartialEq + 'static>(filter: &[T]) -> impl Iterator<Item = T> {
    T::value_variants().iter().filter(|it| filter.is_empty() || filter.contains(it)).cloned()
}

/// Where the figures of one dataset go.
struct Row<'a> {
    report: &'a mut Report,
    data: String,
    rounds: usize,
}

impl Row<'_> {
    fn add(&mut self, quantity: Quantity, contender: &str, value: usize) {
        self.report.add(quantity, &self.data, contender, value as f64);
    }

    fn race(&mut self, quantity: Quantity, mut trials: Vec<Trial<'_>>) -> Vec<f64> {
        let medians = race(&mut trials, self.rounds);
        for (trial, &seconds) in trials.iter().zip(&medians) {
            self.report.add(quantity, &self.data, trial.name(), seconds);
        }
        medians
    }
}

pub(crate) fn run(options: &Options) -> Result<Report, Box<dyn Error>> {
    let &Options { rounds, shrink, .. } = options;
    let mut report = Report::new(rounds, shrink);
    for data in chosen(&options.data) {
        eprintln!("measuring {}", name_of(&data));
        let Some(mut dataset) = data.generate(options) else {
            report.note(format!("The {} were skipped: their folder has none.", name_of(&data)));
            continue;
        };
        let row = &mut Row { report: &mut report, data: name_of(&data), rounds };
        for measure in chosen(&options.measure) {
            match measure {
                Measure::Write => speed::write(&mut dataset, row),
                Measure::ToBytes => speed::to_bytes(&mut dataset, row),
                Measure::Load => speed::load(&mut dataset, row),
                Measure::Checksum => speed::checksum(&mut dataset, row),
                Measure::Balanced => speed::compressed(&mut dataset, Preset::Balanced, row),
                Measure::Fastest => speed::compressed(&mut dataset, Preset::Fastest, row),
                Measure::Smallest => speed::compressed(&mut dataset, Preset::Smallest, row),
                Measure::Read => speed::read(&mut dataset, row),
                Measure::Size => footprint::size(&mut dataset, row),
                Measure::Allocations => footprint::allocations(&mut dataset, row),
                Measure::Memory => footprint::memory(&mut dataset, row),
                Measure::Scaling if data == Data::Mesh => scaling::measure(shrink, row),
                Measure::Threads if data == Data::Logs => threads::measure(shrink, row),
                Measure::Scaling | Measure::Threads | Measure::Compile => {}
            }
        }
    }
    let unfiltered = options.data.is_empty() && options.measure.is_empty();
    if unfiltered || options.measure.contains(&Measure::Compile) {
        eprintln!("measuring compile time");
        compile::measure(rounds, shrink, &mut report)?;
    }
    Ok(report)
}

//! `lip simulate`.

use crate::{
    input::open_archive,
    output::{Format, check_differ, prepare, real_path},
    planning::DriveOption,
    progress,
    table::Table,
};
use anyhow::{Context, Result};
use clap::Args;
use lip::{Language, StagedFile};
use lip_pack::{Prediction, Regions, Report, Simulation, Simulator};
use lip_stream::drive::DrivePreset;
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Replay every region of an archive through the scheduler and the loader, on a simulated drive.
#[derive(Args)]
pub(crate) struct Simulate {
    /// The archive. Each of its load lists is a region.
    archive: PathBuf,
    #[command(flatten)]
    drive: DriveOption,
    /// Also write a report with charts, as one HTML file.
    #[arg(short, long, visible_alias = "html", value_name = "FILE", value_parser = real_path())]
    output: Option<PathBuf>,
    /// The planner's effort for the report's chart of load time against disc size.
    #[arg(long, value_name = "FACTOR", default_value_t = 0.1, requires = "output")]
    effort: f64,
    /// Take the regions' weights from this file, as given to `lip pack --regions`.
    #[arg(long, value_name = "FILE")]
    regions: Option<PathBuf>,
    /// Load this language [default: the first in alphabetical order].
    #[arg(long, value_name = "TAG")]
    language: Option<Language>,
    #[command(flatten)]
    format: Format,
}

impl Simulate {
    pub(super) fn run(self) -> Result<()> {
        let (archive, drive) = (open_archive(&self.archive)?, self.drive.drive);
        let regions = self.regions.as_ref().map(Regions::open).transpose()?;
        if let Some(html) = &self.output {
            self.regions.iter().chain([&self.archive]).try_for_each(|it| check_differ(it, html))?;
            prepare(html)?;
            // Check that the report can be written before the slow work.
            drop(StagedFile::create(html)?);
        }
        let mut simulator = Simulator::new(&archive).drive(drive.model());
        if let Some(regions) = &regions {
            simulator = simulator.weights(regions);
        }
        if let Some(language) = self.language {
            simulator = simulator.language(language);
        }
        let name = || self.archive.display().to_string();
        let simulation =
            simulator.clone().on_progress(&progress::share("Loading")).run().with_context(name)?;
        let mut curve = Vec::new();
        if let Some(html) = &self.output {
            curve = simulator.on_progress(&progress::share("Planning")).curve(self.effort)?;
            let file = self.archive.file_name().unwrap_or_default().display();
            let mut report = Report::new(format!("{file} on the {drive} drive"));
            report.add_simulation(&simulation);
            report.add_curve(&curve, &simulation);
            report.save(html)?;
        }
        self.format.print(&SimulationReport::new(drive, &simulation, &curve))
    }
}

#[derive(Serialize)]
struct SimulationReport<'a> {
    drive: &'static str,
    disc_size: u64,
    seconds: f64,
    predicted_seconds: f64,
    seeks: f64,
    regions: Vec<RegionRow<'a>>,
    curve: Vec<CurvePoint>,
}

#[derive(Serialize)]
struct RegionRow<'a> {
    name: &'a str,
    seconds: f64,
    predicted_seconds: f64,
    seeks: u64,
    read_size: u64,
    item_count: usize,
}

#[derive(Serialize)]
struct CurvePoint {
    disc_size: u64,
    seconds: f64,
}

impl<'a> SimulationReport<'a> {
    fn new(drive: DrivePreset, simulation: &'a Simulation, curve: &[Prediction]) -> Self {
        let regions = simulation.regions.iter().map(|region| RegionRow {
            name: &region.name,
            seconds: region.time.as_secs_f64(),
            predicted_seconds: region.predicted.as_secs_f64(),
            seeks: region.seeks,
            read_size: region.bytes,
            item_count: region.items,
        });
        let point = |plan: &Prediction| CurvePoint {
            disc_size: plan.disc_size,
            seconds: plan.time.as_secs_f64(),
        };
        Self {
            drive: drive.name(),
            disc_size: simulation.disc_size,
            seconds: simulation.time.as_secs_f64(),
            predicted_seconds: simulation.predicted.as_secs_f64(),
            seeks: simulation.seeks,
            regions: regions.collect(),
            curve: curve.iter().map(point).collect(),
        }
    }
}

impl fmt::Display for SimulationReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["seconds", "predicted", "seeks", "bytes", "items", "region"]);
        for it in &self.regions {
            let [seconds, predicted] =
                [it.seconds, it.predicted_seconds].map(|it| format!("{it:.3}"));
            table.row([&seconds, &predicted, &it.seeks, &it.read_size, &it.item_count, &it.name]);
        }
        let Self { drive, seconds, predicted_seconds, seeks, .. } = self;
        writeln!(
            f,
            "{table}\nmean on the {drive} drive: {seconds:.3} s and {seeks:.1} seeks \
             (predicted: {predicted_seconds:.3} s)"
        )
    }
}

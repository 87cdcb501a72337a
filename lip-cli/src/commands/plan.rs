//! `lip plan`.

use crate::{
    output::{Format, one_line},
    progress,
};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, builder::BoolishValueParser};
use lip::StagedFile;
use lip_pack::{KWay, Layout, Manifest, PlanError, Planner, parse_size};
use lip_stream::DrivePreset;
use serde::Serialize;
use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

/// Choose the buckets, copies and order with which a game's regions load fastest.
#[derive(Args)]
pub(crate) struct Plan {
    /// The assets and the regions that need them, as JSON. Input files of `dedupe` work too.
    manifest: PathBuf,
    /// The most that the disc may hold: bytes, or a size such as 4.7GB or 700MiB.
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    budget: Option<u64>,
    /// Write the layout to this file.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The drive: flat, xbox360, ps3, wii, gamecube, hdd or nvme.
    #[arg(long, default_value_t = DrivePreset::Flat)]
    drive: DrivePreset,
    /// Search this many times as long as usual, such as 0.1 for a draft or 10 for a master.
    #[arg(long, default_value_t = 1.0)]
    effort: f64,
    /// Keep unchanged data where this layout has it, so that patches stay small.
    #[arg(long, value_name = "LAYOUT")]
    previous: Option<PathBuf>,
    /// How to choose the buckets.
    #[arg(long, value_enum, default_value_t = Method::Anneal)]
    method: Method,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    k_way: KWayOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Search for the fastest layout within the budget.
    Anneal,
    /// Move shared assets into common buckets, as Insomniac's `dedupe` does.
    KWay,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Options of --method k-way")]
struct KWayOptions {
    /// The most buckets that give to one new bucket [default: 4].
    #[arg(short, long)]
    k: Option<usize>,
    /// The number of passes [default: 3].
    #[arg(long)]
    levels: Option<u32>,
    /// The least that a move must save, in MiB or with a unit [default: 5].
    #[arg(long, value_name = "SIZE", value_parser = mebibytes)]
    gain: Option<u64>,
    /// Only larger buckets give, in MiB or with a unit [default: 0.5].
    #[arg(long, value_name = "SIZE", value_parser = mebibytes)]
    minbucket: Option<u64>,
    /// How often one bucket may give [default: 25].
    #[arg(long)]
    maxsplits: Option<u32>,
    /// Whether buckets of any level may combine, or only those of the last [default: yes].
    #[arg(long, value_name = "YES|NO", num_args = 0..=1, default_missing_value = "yes")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    dag: Option<bool>,
}

fn mebibytes(text: &str) -> Result<u64, PlanError> {
    parse_size(&format!("{text}MiB")).or_else(|_| parse_size(text))
}

impl KWayOptions {
    fn or_defaults(&self) -> KWay {
        let mut options = KWay::default();
        options.k = self.k.unwrap_or(options.k);
        options.levels = self.levels.unwrap_or(options.levels);
        options.gain = self.gain.unwrap_or(options.gain);
        options.min_bucket = self.minbucket.unwrap_or(options.min_bucket);
        options.max_splits = self.maxsplits.unwrap_or(options.max_splits);
        options.dag = self.dag.unwrap_or(options.dag);
        options
    }
}

impl Plan {
    pub(super) fn run(self) -> Result<()> {
        let manifest = read(&self.manifest, Manifest::from_json)?;
        let previous =
            self.previous.as_deref().map(|it| read(it, Layout::from_json)).transpose()?;
        if let Some(output) = self.output.as_ref().and_then(|it| it.canonicalize().ok()) {
            ensure!(
                output != self.manifest.canonicalize()?,
                "the layout would replace the manifest"
            );
        }
        // An output that cannot be written is found out before the search.
        self.output.iter().try_for_each(|path| StagedFile::create(path).map(drop))?;
        let plan = self.plan(&manifest, previous.as_ref())?;
        if let Some(path) = &self.output {
            let mut file = StagedFile::create(path)?;
            plan.layout.write_json(&mut file).with_context(|| path.display().to_string())?;
            file.publish()?;
        }
        self.format.print(&Report::new(&manifest, &plan, self.drive))
    }

    fn plan(&self, manifest: &Manifest, previous: Option<&Layout>) -> Result<lip_pack::Plan> {
        let progress = progress::share("planning");
        let planner = Planner::new(manifest).drive(self.drive.model()).effort(self.effort);
        let planner = previous.into_iter().fold(planner, Planner::previous).on_progress(&progress);
        match (self.method, self.budget) {
            (Method::Anneal, _) if self.k_way != KWayOptions::default() => {
                bail!("the options of the k-way method need --method k-way")
            }
            (Method::Anneal, Some(budget)) => Ok(planner.plan(budget)?),
            (Method::Anneal, None) => {
                let (least, most) = planner.budgets()?.into_inner();
                bail!("give a --budget: this manifest needs {least} bytes, and can use {most}")
            }
            (Method::KWay, budget) => {
                let plan = planner.k_way(self.k_way.or_defaults())?;
                let size = plan.prediction.disc_size;
                ensure!(
                    budget.is_none_or(|budget| size <= budget),
                    "the k-way layout has {size} bytes, which is over the budget: lower --gain, or \
                     leave out --method"
                );
                Ok(plan)
            }
        }
    }
}

pub(super) fn read<T>(path: &Path, parse: fn(&[u8]) -> Result<T, PlanError>) -> Result<T> {
    let name = || path.display().to_string();
    parse(&fs::read(path).with_context(name)?).with_context(name)
}

#[derive(Serialize)]
struct Report<'a> {
    drive: &'static str,
    disc_bytes: u64,
    unique_bytes: u64,
    fits_the_drive: bool,
    buckets: usize,
    seconds: f64,
    seeks: f64,
    unneeded_bytes: f64,
    overhead: f64,
    changed_bytes: Option<u64>,
    regions: Vec<RegionReport<'a>>,
}

#[derive(Serialize)]
struct RegionReport<'a> {
    name: &'a str,
    seconds: f64,
    seeks: u64,
    bytes: u64,
    unneeded_bytes: u64,
}

impl<'a> Report<'a> {
    fn new(manifest: &'a Manifest, plan: &lip_pack::Plan, drive: DrivePreset) -> Self {
        let prediction = &plan.prediction;
        let regions =
            manifest.regions.iter().zip(&prediction.regions).map(|(region, load)| RegionReport {
                name: &region.name,
                seconds: load.time.as_secs_f64(),
                seeks: load.seeks,
                bytes: load.bytes,
                unneeded_bytes: load.unneeded,
            });
        Self {
            drive: drive.name(),
            disc_bytes: prediction.disc_size,
            unique_bytes: manifest.assets.iter().map(|asset| asset.size).sum(),
            fits_the_drive: drive
                .model()
                .disc
                .is_none_or(|it| prediction.disc_size <= it.capacity()),
            buckets: plan.layout.buckets.len(),
            seconds: prediction.time.as_secs_f64(),
            seeks: prediction.seeks,
            unneeded_bytes: prediction.unneeded,
            overhead: prediction.overhead(),
            changed_bytes: plan.changed_bytes,
            regions: regions.collect(),
        }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { drive, disc_bytes, unique_bytes, buckets, seconds, seeks, overhead, .. } = self;
        writeln!(
            f,
            "disc      {disc_bytes} bytes in {buckets} buckets ({unique_bytes} stored once)"
        )?;
        writeln!(f, "load time {seconds:.2} s for the mean region, on the {drive} drive")?;
        let unneeded = self.unneeded_bytes / 1e6;
        writeln!(f, "overhead  {overhead:.2} ({seeks:.2} seeks + {unneeded:.2} MB unneeded)")?;
        if let Some(region) = self.regions.iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds)) {
            writeln!(f, "slowest   {:.2} s for {}", region.seconds, one_line(region.name))?;
        }
        if let Some(changed) = self.changed_bytes {
            writeln!(f, "changed   {changed} bytes")?;
        }
        if !self.fits_the_drive {
            writeln!(f, "warning   this is more than a disc of the {drive} drive holds")?;
        }
        Ok(())
    }
}

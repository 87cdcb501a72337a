//! `lip plan`.

use crate::{
    output::{Format, check_differ, prepare, real_path, warn},
    planning::{Forecast, SearchOptions},
    progress, size,
    text::{counted, one_line},
};
use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum, builder::BoolishValueParser};
use lip::StagedFile;
use lip_pack::{KWay, Layout, Manifest, Planner};
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Choose the buckets, copies and order with which a game's regions load fastest.
#[derive(Args)]
pub(crate) struct Plan {
    /// The assets and the regions that need them, as JSON. Input files of `dedupe` work too.
    manifest: PathBuf,
    /// The most that the disc may hold: bytes, or a size such as 4.7GB or 700MiB.
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u64>)]
    budget: Option<u64>,
    /// Write the layout to this file.
    #[arg(short, long, value_name = "LAYOUT", value_parser = real_path())]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: SearchOptions,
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
    /// The most buckets whose shared assets move into one new bucket [default: 4].
    #[arg(short, long)]
    k: Option<usize>,
    /// The number of passes [default: 3].
    #[arg(long, value_name = "COUNT")]
    levels: Option<u32>,
    /// The least that a move must save, in MiB or with a unit [default: 5].
    #[arg(long, value_name = "SIZE", value_parser = mebibytes)]
    gain: Option<u64>,
    /// Move assets only out of buckets larger than this, in MiB or with a unit [default: 0.5].
    #[arg(long, value_name = "SIZE", value_parser = mebibytes, visible_alias = "minbucket")]
    min_bucket: Option<u64>,
    /// The most times that assets are moved out of one bucket [default: 25].
    #[arg(long, value_name = "COUNT", visible_alias = "maxsplits")]
    max_splits: Option<u32>,
    /// Whether buckets from any pass may be combined, or only those from the previous pass
    /// [default: yes].
    #[arg(long, value_name = "YES|NO", num_args = 0..=1, default_missing_value = "yes")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    dag: Option<bool>,
}

fn mebibytes(text: &str) -> Result<u64, String> {
    size::parse(&format!("{text}MiB")).or_else(|_| size::parse(text))
}

impl KWayOptions {
    fn or_defaults(&self) -> KWay {
        let mut options = KWay::default();
        options.k = self.k.unwrap_or(options.k);
        options.levels = self.levels.unwrap_or(options.levels);
        options.gain = self.gain.unwrap_or(options.gain);
        options.min_bucket = self.min_bucket.unwrap_or(options.min_bucket);
        options.max_splits = self.max_splits.unwrap_or(options.max_splits);
        options.dag = self.dag.unwrap_or(options.dag);
        options
    }
}

impl Plan {
    pub(super) fn run(self) -> Result<()> {
        let manifest = Manifest::open(&self.manifest)?;
        for key in &manifest.unknown_keys {
            warn(format_args!(
                "{}: the key `{key}` is unknown, and is ignored",
                self.manifest.display()
            ));
        }
        let previous = self.previous.as_ref().map(Layout::open).transpose()?;
        if let Some(output) = &self.output {
            check_differ(&self.manifest, output)?;
            prepare(output)?;
            // Check that the output can be written before the slow search.
            drop(StagedFile::create(output)?);
        }
        let plan = self.plan(&manifest, previous.as_ref())?;
        if let Some(output) = &self.output {
            plan.layout.save(output)?;
        }
        self.format.print(&PlanReport::new(&manifest, &plan, &self.search))
    }

    fn plan(&self, manifest: &Manifest, previous: Option<&Layout>) -> Result<lip_pack::Plan> {
        let progress = progress::share("Planning");
        let mut planner =
            Planner::new(manifest).options(self.search.options()).on_progress(&progress);
        if let Some(previous) = previous {
            planner = planner.previous(previous);
        }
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

#[derive(Serialize)]
struct PlanReport<'a> {
    disc_size: u64,
    unique_size: u64,
    bucket_count: usize,
    #[serde(flatten)]
    forecast: Forecast,
    seeks: f64,
    unneeded_size: f64,
    overhead: f64,
    regions: Vec<RegionReport<'a>>,
}

#[derive(Serialize)]
struct RegionReport<'a> {
    name: &'a str,
    seconds: f64,
    seeks: u64,
    read_size: u64,
    unneeded_size: u64,
}

impl<'a> PlanReport<'a> {
    fn new(manifest: &'a Manifest, plan: &lip_pack::Plan, search: &SearchOptions) -> Self {
        let prediction = &plan.prediction;
        let regions =
            manifest.regions.iter().zip(&prediction.regions).map(|(region, load)| RegionReport {
                name: &region.name,
                seconds: load.time.as_secs_f64(),
                seeks: load.seeks,
                read_size: load.bytes,
                unneeded_size: load.unneeded,
            });
        Self {
            disc_size: prediction.disc_size,
            unique_size: manifest.assets.iter().map(|asset| asset.size).sum(),
            bucket_count: plan.layout.buckets.len(),
            forecast: search.forecast(prediction, plan.changed_bytes),
            seeks: prediction.seeks,
            unneeded_size: prediction.unneeded,
            overhead: prediction.overhead(),
            regions: regions.collect(),
        }
    }
}

impl fmt::Display for PlanReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { disc_size, unique_size, forecast, seeks, overhead, .. } = self;
        let (buckets, unneeded) = (counted(self.bucket_count, "bucket"), self.unneeded_size / 1e6);
        writeln!(f, "disc        {disc_size} bytes in {buckets} ({unique_size} stored once)")?;
        write!(f, "{forecast}")?;
        writeln!(f, "overhead    {overhead:.2} ({seeks:.2} seeks + {unneeded:.2} MB unneeded)")?;
        let slowest = self.regions.iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds));
        if let Some(region) = slowest {
            writeln!(f, "slowest     {:.2} s for {}", region.seconds, one_line(region.name))?;
        }
        Ok(())
    }
}

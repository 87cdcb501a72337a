//! Measures the layout planner on the manifests of real games, and on a very large one.

mod generate;

use clap::{Parser, ValueEnum};
use lip_benches::{Table, Unit};
use lip_pack::{KWay, Manifest, Plan, PlanError, PlanOptions, Planner};
use std::{error::Error, fs, path::PathBuf, time::Instant};

type Outcome<T> = Result<T, Box<dyn Error>>;

const FUSE: &str = "ig-dedupe/game.json";
/// The size and the overhead of what `dedupe` makes of that manifest by default.
const K4: (u64, f64) = (3_022_255_620, 15.01);

/// Prints the figures of docs/layout.md.
#[derive(Parser)]
struct Arguments {
    /// What to measure. Everything, by default.
    measures: Vec<Measure>,
    /// The folder of manifests.
    #[arg(long, default_value = "../shared/data/layout")]
    data: PathBuf,
    /// The planner's effort.
    #[arg(long, default_value_t = 1.0)]
    effort: f64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measure {
    /// The k-way method beside the discs of `dedupe`.
    KWay,
    /// The planner at the sizes of those discs.
    Sizes,
    /// The smallest disc that loads as fast as the default one of `dedupe`.
    Smallest,
    /// The planner against k-way on other games.
    Games,
    /// An update after 1% of the assets have changed.
    Patch,
    /// 1,000 regions and 450,000 assets.
    Large,
}

fn main() -> Outcome<()> {
    let arguments = Arguments::parse();
    let chosen = &arguments.measures;
    for measure in if chosen.is_empty() { Measure::value_variants() } else { chosen } {
        let table = match measure {
            Measure::KWay => arguments.k_way(),
            Measure::Sizes => arguments.sizes(),
            Measure::Smallest => arguments.smallest(),
            Measure::Games => arguments.games(),
            Measure::Patch => arguments.patch(),
            Measure::Large => arguments.large(),
        };
        println!("{}", table?);
    }
    Ok(())
}

/// Each run of `dedupe`: its flags, the same as options, its disc, and the overhead to reach there.
fn runs() -> [(&'static str, KWay, u64, f64); 4] {
    let [mut one_level, mut pairs, default, mut low_gain] = [KWay::default(); 4];
    (one_level.levels, pairs.k, low_gain.gain) = (1, 2, 1 << 20);
    [
        ("-levels 1", one_level, 4_438_910_048, 2.2),
        ("-k 2", pairs, 3_548_935_800, 3.1),
        ("none", default, K4.0, 5.0),
        ("-gain 1", low_gain, 1_829_263_920, 19.5),
    ]
}

/// A plan, and how long it took.
fn timed(plan: impl FnOnce() -> Result<Plan, PlanError>) -> Outcome<(Plan, String)> {
    let start = Instant::now();
    Ok((plan()?, Unit::Seconds.format(start.elapsed().as_secs_f64())))
}

fn size(plan: &Plan) -> String {
    plan.prediction.disc_size.to_string()
}

fn overhead(plan: &Plan) -> String {
    format!("{:.2}", plan.prediction.overhead())
}

impl Arguments {
    fn read(&self, name: &str) -> Outcome<Manifest> {
        let path = self.data.join(name);
        let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Manifest::from_json(&bytes)?)
    }

    fn planner<'a>(&self, manifest: &'a Manifest) -> Planner<'a> {
        Planner::new(manifest).options(PlanOptions::new().effort(self.effort))
    }

    fn k_way(&self) -> Outcome<Table> {
        let game = self.read(FUSE)?;
        let mut table =
            Table::new(["flags", "dedupe's disc", "k-way's disc", "apart", "overhead", "time"]);
        for (flags, options, disc, _) in runs() {
            let (plan, time) = timed(|| self.planner(&game).k_way(options))?;
            let apart =
                format!("{:+.2}%", (plan.prediction.disc_size as f64 / disc as f64 - 1.0) * 100.0);
            table.row([flags.into(), disc.to_string(), size(&plan), apart, overhead(&plan), time]);
        }
        Ok(table)
    }

    fn sizes(&self) -> Outcome<Table> {
        let game = self.read(FUSE)?;
        let mut table = Table::new(["budget", "disc", "overhead", "target", "time"]);
        for (.., budget, target) in runs() {
            let (plan, time) = timed(|| self.planner(&game).plan(budget))?;
            table.row([budget.to_string(), size(&plan), overhead(&plan), target.to_string(), time]);
        }
        Ok(table)
    }

    /// Bisects to half a percent of the default disc.
    fn smallest(&self) -> Outcome<Table> {
        let game = self.read(FUSE)?;
        let mut table = Table::new(["disc", "of K = 4's", "overhead", "within K = 4's"]);
        let (mut too_small, mut enough) = (*self.planner(&game).budgets()?.start(), K4.0);
        while enough - too_small > K4.0 / 200 {
            let budget = too_small.midpoint(enough);
            let plan = self.planner(&game).plan(budget)?;
            let within = plan.prediction.overhead() <= K4.1;
            *(if within { &mut enough } else { &mut too_small }) = budget;
            let share = format!("{:.1}%", plan.prediction.disc_size as f64 * 100.0 / K4.0 as f64);
            table.row([size(&plan), share, overhead(&plan), within.to_string()]);
        }
        Ok(table)
    }

    fn games(&self) -> Outcome<Table> {
        let mut table = Table::new(["manifest", "k-way's disc", "k-way", "planner", "time"]);
        for name in ["0ad.json", "supertuxkart.json"] {
            let game = self.read(name)?;
            let k_way = self.planner(&game).k_way(KWay::default())?;
            let (plan, time) = timed(|| self.planner(&game).plan(k_way.prediction.disc_size))?;
            table.row([name.into(), size(&k_way), overhead(&k_way), overhead(&plan), time]);
        }
        Ok(table)
    }

    fn patch(&self) -> Outcome<Table> {
        let heading = [
            "budget",
            "edited copies",
            "changed",
            "ratio",
            "overhead",
            "fresh",
            "load time",
            "time",
        ];
        let (game, mut table) = (self.read(FUSE)?, Table::new(heading));
        let mut next = game.clone();
        let edited = generate::edit(&mut next);
        for (.., budget, _) in runs().into_iter().skip(2) {
            let old = self.planner(&game).plan(budget)?;
            let (update, time) = timed(|| self.planner(&next).previous(&old.layout).plan(budget))?;
            let fresh = self.planner(&next).plan(budget)?;
            let copies =
                update.layout.buckets.iter().flat_map(|it| &it.assets).map(|&it| it as usize);
            let copies =
                copies.filter(|&it| edited[it]).map(|it| next.assets[it].size).sum::<u64>() as f64;
            let changed = update.changed_bytes.unwrap_or(0) as f64;
            let slower = update.prediction.time.div_duration_f64(fresh.prediction.time) - 1.0;
            table.row([
                budget.to_string(),
                Unit::Bytes.format(copies),
                Unit::Bytes.format(changed),
                format!("{:.2}", changed / copies),
                overhead(&update),
                overhead(&fresh),
                format!("{:+.2}%", slower * 100.0),
                time,
            ]);
        }
        Ok(table)
    }

    /// The budget is twice the unique bytes.
    fn large(&self) -> Outcome<Table> {
        let world = generate::world(1000, 450_000);
        let (least, most) = self.planner(&world).budgets()?.into_inner();
        let (plan, time) = timed(|| self.planner(&world).plan(2 * least))?;
        let mut table = Table::new([
            "stored once",
            "copy per region",
            "disc",
            "overhead",
            "time",
            "peak memory",
        ]);
        let [least, most, disc] =
            [least, most, plan.prediction.disc_size].map(|it| Unit::Bytes.format(it as f64));
        let memory = peak_memory().map_or("unknown".into(), |bytes| Unit::Bytes.format(bytes));
        table.row([least, most, disc, overhead(&plan), time, memory]);
        Ok(table)
    }
}

/// The most that this process has had resident, where the OS tells.
fn peak_memory() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? * 1024.0)
}

//! The layout planner: from a manifest, a budget and a drive to the layout that loads fastest.

mod adopt;
mod kway;
mod options;
mod piece;
mod place;
mod previous;
mod problem;
mod random;
mod run;
mod search;
mod subproblem;

pub use kway::KWay;
pub use options::PlanOptions;

use crate::{Layout, Manifest, PlanError, Prediction};
use problem::{Arrangement, Group, Problem, Stretch};
use random::Random;
use rayon::prelude::*;
use run::PlanRun;
use std::{fmt, ops::RangeInclusive, sync::Mutex};

/// Chooses which assets to copy, how to put them in buckets, and in what order.
///
/// The same input gives the same layout on every machine.
///
/// ```
/// use lip_pack::{Asset, Manifest, PlanOptions, Planner, Region};
///
/// let assets = ["rock", "cave", "cliff"].map(|name| Asset::new(name, 1_000_000));
/// let regions = vec![Region::new("caves", [0, 1]), Region::new("coast", [0, 2])];
/// let manifest = Manifest::new(assets.into(), regions);
///
/// let planner = Planner::new(&manifest).options(PlanOptions::new().effort(0.01));
/// assert_eq!(planner.budgets()?, 3_000_000..=4_000_000);
/// // With room for a second copy of the rock, each region loads with one seek.
/// assert_eq!(planner.plan(4_000_000)?.prediction.seeks, 1.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Planner<'a> {
    manifest: &'a Manifest,
    options: PlanOptions,
    previous: Option<&'a Layout>,
    progress: &'a (dyn Fn(f64) + Sync),
}

/// A layout with its predicted load times.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// Where everything goes.
    pub layout: Layout,
    /// The layout's size, and its load times on the planner's drive.
    pub prediction: Prediction,
    /// The bytes of the copies that are new, changed or moved, if there was a previous layout.
    pub changed_bytes: Option<u64>,
}

impl<'a> Planner<'a> {
    /// A planner with the default options.
    #[must_use]
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest, options: PlanOptions::new(), previous: None, progress: &|_| () }
    }

    /// Sets the drive and the effort.
    #[must_use]
    pub fn options(self, options: PlanOptions) -> Self {
        Self { options, ..self }
    }

    /// Keeps unchanged data where `layout`, from an earlier build, has it. Assets and regions are
    /// matched by name.
    #[must_use]
    pub fn previous(self, layout: &'a Layout) -> Self {
        Self { previous: Some(layout), ..self }
    }

    /// Sets a callback that gets the share of the work that is done, from 0 to 1.
    #[must_use]
    pub fn on_progress(self, progress: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// The range of useful budgets: from the smallest that works, to the size at which each region
    /// has its own copy of everything.
    ///
    /// # Errors
    /// If the manifest, the previous layout or an option is not valid.
    pub fn budgets(&self) -> Result<RangeInclusive<u64>, PlanError> {
        Ok(PlanRun::new(self, 0)?.budgets())
    }

    /// Searches for the fastest layout that fits in `budget` bytes.
    ///
    /// # Errors
    /// As for [`budgets`](Self::budgets), or if the budget or a layer is too small.
    pub fn plan(&self, budget: u64) -> Result<Plan, PlanError> {
        let mut run = PlanRun::new(self, budget)?;
        run.divide_budget(budget)?;
        run.finish(|problem, progress| search::solve(problem, self.options.effort, progress))
    }

    /// Makes a layout with the k-way method, and orders its buckets to save seeks. The method takes
    /// no budget.
    ///
    /// # Errors
    /// As for [`budgets`](Self::budgets), or if a previous layout was given, which the method
    /// cannot keep.
    pub fn k_way(&self, options: KWay) -> Result<Plan, PlanError> {
        options.check()?;
        if self.previous.is_some() {
            return Err(PlanError::Option("the k-way method cannot keep a previous layout".into()));
        }
        PlanRun::new(self, 0)?.finish(|problem, progress| {
            let buckets = options.buckets(problem, &|done| progress(done / 2.0));
            search::order(problem, buckets, self.options.effort, &|done| {
                progress((1.0 + done) / 2.0)
            })
        })
    }

    /// Plans each of `budgets` on all cores, to show load time against disc size.
    ///
    /// # Errors
    /// As for [`plan`](Self::plan).
    pub fn curve(&self, budgets: &[u64]) -> Result<Vec<Prediction>, PlanError> {
        let shares = Mutex::new(vec![0.0; budgets.len()]);
        let point = |(index, &budget): (usize, &u64)| {
            let progress = |done| {
                if let Ok(mut shares) = shares.lock() {
                    shares[index] = done;
                    (self.progress)(shares.iter().sum::<f64>() / budgets.len() as f64);
                }
            };
            let plan = Planner { progress: &progress, ..self.clone() }.plan(budget);
            plan.map(|plan| plan.prediction)
        };
        let points: Vec<_> = budgets.par_iter().enumerate().map(point).collect();
        points.into_iter().collect()
    }
}

impl fmt::Debug for Planner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planner").field("options", &self.options).finish_non_exhaustive()
    }
}

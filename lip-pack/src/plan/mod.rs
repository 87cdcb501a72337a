//! The layout planner: from a manifest, a budget and a drive to the layout that loads fastest.

mod adopt;
mod error;
mod piece;
mod place;
mod previous;
mod problem;
mod random;
mod search;
mod size;
mod sorting;
mod task;

pub use error::PlanError;
pub(crate) use problem::{Arrangement, Group, Problem, Stretch};
pub(crate) use random::Random;
pub use size::parse_size;

use crate::{KWay, Layout, Manifest, Prediction};
use lip_stream::{DriveModel, SimulatedDrive};
use rayon::prelude::*;
use std::{fmt, ops::RangeInclusive, sync::Mutex};
use task::Task;

/// Chooses which assets to copy, how to put them in buckets, and in what order.
///
/// The same input gives the same layout on every machine.
#[derive(Clone)]
pub struct Planner<'a> {
    manifest: &'a Manifest,
    drive: DriveModel,
    effort: f64,
    previous: Option<&'a Layout>,
    progress: &'a (dyn Fn(f64) + Sync),
}

/// A layout, and what is to be expected of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// Where everything goes.
    pub layout: Layout,
    /// Its size, and its load times on the planner's drive.
    pub prediction: Prediction,
    /// The bytes of the copies that are new, changed or moved, if there was a previous layout.
    pub changed_bytes: Option<u64>,
}

impl<'a> Planner<'a> {
    /// The largest effort.
    pub const MAX_EFFORT: f64 = 1000.0;

    /// A planner for the `flat` drive, with an effort of 1.
    #[must_use]
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest, drive: DriveModel::flat(), effort: 1.0, previous: None, progress: &|_| () }
    }

    /// Sets the drive, which prices seeks against bytes and gives the disc's shape.
    #[must_use]
    pub fn drive(self, drive: DriveModel) -> Self {
        Self { drive, ..self }
    }

    /// Scales the length of the search: above 0, and up to [`MAX_EFFORT`](Self::MAX_EFFORT).
    #[must_use]
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Keeps unchanged data where this layout of an earlier build has it. Assets and regions are
    /// matched by name.
    #[must_use]
    pub fn previous(self, layout: &'a Layout) -> Self {
        Self { previous: Some(layout), ..self }
    }

    /// Has `progress` called with the share of the work that is done, which rises to 1.
    #[must_use]
    pub fn on_progress(self, progress: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// The budgets that matter: from the smallest that works to one at which each region has its
    /// own copy of everything.
    ///
    /// # Errors
    /// If the manifest, the previous layout or an option is not valid.
    pub fn budgets(&self) -> Result<RangeInclusive<u64>, PlanError> {
        Ok(Task::new(self, 0)?.budgets())
    }

    /// The fastest layout that it finds within `budget` bytes.
    ///
    /// # Errors
    /// As for [`budgets`](Self::budgets), or if the budget or a layer is too small.
    pub fn plan(&self, budget: u64) -> Result<Plan, PlanError> {
        let mut task = Task::new(self, budget)?;
        task.share(budget)?;
        task.finish(|problem, progress| search::solve(problem, self.effort, progress))
    }

    /// The layout of the k-way method, with its buckets in a good order. The method knows no budget.
    ///
    /// # Errors
    /// As for [`budgets`](Self::budgets), or if there is a previous layout, which it cannot keep.
    pub fn k_way(&self, options: KWay) -> Result<Plan, PlanError> {
        options.check()?;
        if self.previous.is_some() {
            return Err(PlanError::Option("the k-way method cannot keep a previous layout".into()));
        }
        Task::new(self, 0)?.finish(|problem, progress| {
            let buckets = options.buckets(problem, &|done| progress(done / 2.0));
            search::order(problem, buckets, self.effort, &|done| progress((1.0 + done) / 2.0))
        })
    }

    /// Load time against disc size: a plan for each of `budgets`, made on all cores.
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
        let mut fields = f.debug_struct("Planner");
        fields.field("drive", &self.drive).field("effort", &self.effort).finish_non_exhaustive()
    }
}

pub(crate) fn check_drive(drive: &DriveModel) -> Result<(), PlanError> {
    SimulatedDrive::new(drive.clone()).map(drop).map_err(|why| PlanError::Option(why.to_string()))
}

//! Replays the regions of an archive through the loader, on a simulated drive.

mod curve;
mod error;
mod replay;
mod span;

pub use error::SimulationError;
pub use replay::RegionReplay;
pub(crate) use span::{DiscSpan, ReadBy};

use crate::{
    PlanOptions, Planner, Prediction, Regions,
    disc_map::{DiscMap, first_language},
    tally::Tally,
    weights::{mean, mean_time, scaled},
};
use lip::{Language, Storage};
use lip_stream::{Archive, drive::DriveModel};
use rayon::prelude::*;
use std::{fmt, time::Duration};

/// Loads each named load list of an archive as a region, with nothing in memory and the head parked.
#[derive(Clone)]
pub struct Simulator<'a> {
    archive: &'a Archive,
    drive: DriveModel,
    language: Option<Language>,
    weights: Vec<f64>,
    storage: Option<&'a (dyn Fn() -> Storage + Sync)>,
    progress: &'a (dyn Fn(f64) + Sync),
}

/// How the regions of an archive load. Means go by the regions' weights.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// The bytes of the archive.
    pub disc_size: u64,
    /// The mean of [`RegionReplay::time`].
    pub time: Duration,
    /// The mean of [`RegionReplay::predicted`].
    pub predicted: Duration,
    /// The mean of [`RegionReplay::seeks`].
    pub seeks: f64,
    /// In the archive's order.
    pub regions: Vec<RegionReplay>,
    pub(crate) disc_spans: Vec<DiscSpan>,
}

impl<'a> Simulator<'a> {
    /// A simulator with the `flat` drive and the first language of the alphabet, whose loader makes
    /// a [dry run](lip_stream::Loader::dry_run) and so needs none of the game's types.
    #[must_use]
    pub fn new(archive: &'a Archive) -> Self {
        let (language, weights) =
            (first_language(archive.contents()), vec![1.0; archive.contents().lists.len()]);
        Self {
            archive,
            drive: DriveModel::flat(),
            language,
            weights,
            storage: None,
            progress: &|_| (),
        }
    }

    /// Sets the drive. The archive starts at its first byte.
    #[must_use]
    pub fn drive(self, drive: DriveModel) -> Self {
        Self { drive, ..self }
    }

    /// Loads the localised items of this language.
    #[must_use]
    pub fn language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }

    /// Takes the weights of `regions`, which an archive does not keep.
    #[must_use]
    pub fn weights(self, regions: &Regions) -> Self {
        Self { weights: regions.weights_of(&self.archive.contents().lists), ..self }
    }

    /// Really loads each region, into a storage from `new`. That needs the game's types.
    #[must_use]
    pub fn storage(self, new: &'a (dyn Fn() -> Storage + Sync)) -> Self {
        Self { storage: Some(new), ..self }
    }

    /// Has `progress` called with the share that is done of a run or a curve.
    #[must_use]
    pub fn on_progress(self, progress: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Replays every region, on all cores.
    ///
    /// # Errors
    /// If the archive has no region, lacks the language or does not fit the disc, or a load fails.
    pub fn run(&self) -> Result<Simulation, SimulationError> {
        let contents = self.archive.contents();
        let has =
            |&language: &Language| contents.units.iter().any(|it| it.language == Some(language));
        if let Some(language) = self.language.filter(|it| !has(it)) {
            return Err(SimulationError::UnknownLanguage(language));
        }
        let map = DiscMap::new(contents, |language| Some(language) == self.language);
        let (predicted, runs) = (map.predict(&self.drive, &self.weights)?.regions, map.runs());
        let named: Vec<_> =
            (0..contents.lists.len()).filter(|&it| !contents.lists[it].name.is_empty()).collect();
        if named.is_empty() {
            return Err(SimulationError::NoRegions);
        }
        let tally = Tally::new(named.len() as u64, self.progress);
        let replay = |&list: &usize| {
            let replay =
                self.replay(&contents.lists[list].name, predicted[list].time, runs[list].clone());
            if replay.is_ok() {
                tally.add(1);
            }
            replay
        };
        let regions: Vec<_> = named.par_iter().map(replay).collect();
        let regions = regions.into_iter().collect::<Result<Vec<_>, _>>()?;

        let weights = scaled(named.iter().map(|&list| self.weights[list]));
        Ok(Simulation {
            disc_size: self.archive.header().size(),
            time: mean_time(&regions, &weights, |it| it.time),
            predicted: mean_time(&regions, &weights, |it| it.predicted),
            seeks: mean(&regions, &weights, |it| it.seeks as f64),
            disc_spans: DiscSpan::all(&map),
            regions,
        })
    }

    /// Load time against disc size: plans of the archive's items and regions at this
    /// [`effort`](PlanOptions::effort), from the smallest disc to the largest that helps and fits the drive.
    ///
    /// # Errors
    /// As for [`Planner::curve`].
    pub fn curve(&self, effort: f64) -> Result<Vec<Prediction>, SimulationError> {
        let manifest = self.manifest();
        let options = PlanOptions::new().drive(self.drive.clone()).effort(effort);
        let planner = Planner::new(&manifest).options(options);
        let (least, most) = planner.budgets()?.into_inner();
        let budgets = curve::budgets(
            manifest.modest_budget(least)..=most,
            self.drive.disc.map(|disc| disc.capacity()),
        );
        let mut curve = planner.on_progress(self.progress).curve(&budgets)?;
        curve.sort_by_key(|plan| (plan.disc_size, plan.time));
        // A larger disc can always hold the layout of a smaller one.
        curve.dedup_by(|larger, smaller| larger.time >= smaller.time);
        Ok(curve)
    }
}

impl fmt::Debug for Simulator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Simulator");
        fields.field("archive", self.archive).field("drive", &self.drive).finish_non_exhaustive()
    }
}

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

/// Simulates loading an archive from a drive. Each named load list is a region, and is loaded with
/// nothing in memory and the head parked.
///
/// ```
/// use lip_pack::Simulator;
/// use lip_stream::{Archive, drive::DriveModel};
///
/// # use lip_pack::{RegionPacker, RegionRoots, Regions};
/// # let folder = tempfile::tempdir()?;
/// # let [assets, game] = ["assets", "game.lipa"].map(|name| folder.path().join(name));
/// # std::fs::create_dir(&assets)?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("levels/quarry", &lip::Block::<16>::from([7; 100]))?;
/// # unit.save(assets.join("quarry.lip"))?;
/// # let regions = Regions::new([RegionRoots::new("quarry", ["levels/quarry"])]);
/// # RegionPacker::new(&regions).pack(&assets, &game)?;
/// let archive = Archive::open(&game)?;
/// let simulation = Simulator::new(&archive).drive(DriveModel::wii()).run()?;
/// assert_eq!(simulation.regions[0].name, "quarry");
/// assert_eq!(simulation.regions[0].items, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Simulator<'a> {
    archive: &'a Archive,
    drive: DriveModel,
    language: Option<Language>,
    weights: Vec<f64>,
    storage: Option<&'a (dyn Fn() -> Storage + Sync)>,
    progress: &'a (dyn Fn(f64) + Sync),
}

/// How the regions of an archive load. Each mean is weighted by the regions' weights.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// The archive's size in bytes.
    pub disc_size: u64,
    /// The mean of [`RegionReplay::time`].
    pub time: Duration,
    /// The mean of [`RegionReplay::predicted`].
    pub predicted: Duration,
    /// The mean of [`RegionReplay::seeks`].
    pub seeks: f64,
    /// The result for each region, in the order of the archive's load lists.
    pub regions: Vec<RegionReplay>,
    pub(crate) disc_spans: Vec<DiscSpan>,
}

impl<'a> Simulator<'a> {
    /// A simulator for the `flat` drive and the archive's first language in alphabetical order. Its
    /// loader makes a [dry run](lip_stream::Loader::dry_run), so it needs none of the game's types.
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

    /// Sets the drive. The archive starts at the first byte of the disc.
    #[must_use]
    pub fn drive(self, drive: DriveModel) -> Self {
        Self { drive, ..self }
    }

    /// Loads the localised items of this language.
    #[must_use]
    pub fn language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }

    /// Uses the weights of `regions`. An archive does not store weights, so by default all are 1.
    #[must_use]
    pub fn weights(self, regions: &Regions) -> Self {
        Self { weights: regions.weights_of(&self.archive.contents().lists), ..self }
    }

    /// Loads each region for real, into a storage that `new` creates. This needs the game's types.
    #[must_use]
    pub fn storage(self, new: &'a (dyn Fn() -> Storage + Sync)) -> Self {
        Self { storage: Some(new), ..self }
    }

    /// Sets a callback that gets the share of [`run`](Self::run) or [`curve`](Self::curve) that is
    /// done.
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

    /// Plans the archive's items and regions for several budgets, at this
    /// [`effort`](PlanOptions::effort), to show load time against disc size. The budgets range from
    /// the smallest disc to the largest that still helps and that fits the drive.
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

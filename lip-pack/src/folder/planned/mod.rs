//! Packs a loose folder into an archive whose layout is planned for its regions.

mod buckets;
mod inventory;
mod reuse;
mod survey;

pub(super) use buckets::bucket_of;

use super::{
    PackNotes, PackOptions, PackWarning, base::Base, check_output_is_not_input,
    graph::DependencyGraph, ids_of, input::InputFolder,
};
use crate::{
    ArchiveOptions, ArchiveWriter, Dangling, PackError, PlanOptions, Planner, Prediction, Regions,
    archive::StagedArchive,
    disc_map::{DiscMap, first_language},
    lock::OutputLock,
};
use buckets::Schedule;
use inventory::Inventory;
use lip::Compression;
use lip_stream::{
    Archive,
    archive::{ArchiveHeader, Contents},
};
use std::{fmt, mem, path::Path, sync::Arc};
use survey::Survey;

/// Packs a folder so that its regions load as fast as a budget allows.
///
/// The same input gives the same archive, with any number of cores.
///
/// ```
/// use lip_pack::{RegionPacker, RegionRoots, Regions};
///
/// # let folder = tempfile::tempdir()?;
/// # let [assets, game] = ["assets", "game.lipa"].map(|name| folder.path().join(name));
/// # std::fs::create_dir(&assets)?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("levels/quarry", &lip::Block::<16>::from([7; 100]))?;
/// # unit.save(assets.join("quarry.lip"))?;
/// let regions = Regions::new([RegionRoots::new("quarry", ["levels/quarry"])]);
/// let packed = RegionPacker::new(&regions).budget(4_700_000_000).pack(&assets, &game)?;
/// assert_eq!(packed.contents.lists[0].name, "quarry");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct RegionPacker<'a> {
    regions: &'a Regions,
    budget: Option<u64>,
    planning: PlanOptions,
    previous: Option<&'a Archive>,
    sizes: ArchiveOptions,
    compression: Option<Compression>,
    options: PackOptions<'a>,
    allows_dangling: bool,
    progress: &'a (dyn Fn(PackPhase, f64) + Sync),
}

/// What a [`RegionPacker`] is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PackPhase {
    /// Checking items, and following their references.
    Reading,
    /// Choosing the layout.
    Planning,
    /// Compressing and writing the buckets.
    Writing,
}

/// An archive that a [`RegionPacker`] has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedRegions {
    /// The archive's header, with its sizes.
    pub header: ArchiveHeader,
    /// The archive's table of contents. Its load lists are in the order of the regions.
    pub contents: Contents,
    /// The predicted load times, from the sizes of the buckets as written. They are for the first
    /// language in alphabetical order.
    pub prediction: Prediction,
    /// The bytes of the copies that are new, changed or moved, if there was a previous archive.
    pub changed_bytes: Option<u64>,
    /// The dangling references that were allowed.
    pub dangling: Dangling,
    /// What was left out, and what may be a mistake.
    pub notes: PackNotes,
}

/// Writes an archive under temporary names.
type WriteArchive<'a> = &'a dyn Fn(&Schedule<'_>) -> Result<StagedArchive, PackError>;

/// An archive under temporary names, with the figures that only its plan can give.
struct WrittenArchive {
    staged: StagedArchive,
    unneeded: f64,
    changed_bytes: Option<u64>,
}

impl<'a> RegionPacker<'a> {
    /// A packer with the default options. The default budget is about 1% more than one copy of
    /// everything needs.
    pub fn new(regions: &'a Regions) -> Self {
        Self {
            regions,
            budget: None,
            planning: PlanOptions::new(),
            previous: None,
            sizes: ArchiveOptions::default(),
            compression: None,
            options: PackOptions::new(),
            allows_dangling: false,
            progress: &|_, _| (),
        }
    }

    /// Sets the most bytes that the archive may take, in all segments together.
    pub fn budget(self, bytes: u64) -> Self {
        Self { budget: Some(bytes), ..self }
    }

    /// Sets the drive and the effort.
    pub fn plan_options(self, options: PlanOptions) -> Self {
        Self { planning: options, ..self }
    }

    /// Keeps unchanged data where `archive`, an earlier build, has it.
    ///
    /// If `archive` has the [stable layout](ArchiveOptions::stable), the new archive gets the same
    /// layout, sector size and segment size. It is then planned again only if it would exceed the
    /// budget, or if over a quarter of it is new.
    pub fn previous(self, archive: &'a Archive) -> Self {
        Self { previous: Some(archive), ..self }
    }

    /// Sets the sizes of sectors and segments.
    pub fn archive_options(self, options: ArchiveOptions) -> Self {
        Self { sizes: options, ..self }
    }

    /// Sets which files are packed, and in which form.
    pub fn options(self, options: PackOptions<'a>) -> Self {
        Self { options, ..self }
    }

    /// Compresses all items with `compression`. By default, each item keeps the compression of its
    /// unit.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }

    /// As [`FolderPacker::allow_dangling`](crate::FolderPacker::allow_dangling).
    pub fn allow_dangling(self) -> Self {
        Self { allows_dangling: true, ..self }
    }

    /// Sets a callback that gets the current phase, and the share of that phase that is done.
    pub fn on_progress(self, progress: &'a (dyn Fn(PackPhase, f64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Packs all items and raw files of `folder` into `archive`.
    ///
    /// # Errors
    /// As for [`FolderPacker::pack`](crate::FolderPacker::pack) and [`Planner::plan`], or if a unit has
    /// no schema, or music is missing. An old archive then stays as it was.
    pub fn pack(
        &self,
        folder: impl AsRef<Path>,
        archive: impl AsRef<Path>,
    ) -> Result<PackedRegions, PackError> {
        let (folder, archive) = (folder.as_ref(), archive.as_ref());
        // Check the options and the output first, before the slow work.
        self.planning.check()?;
        self.regions.check()?;
        check_output_is_not_input(&self.options.game, archive)?;
        let (lock, sizes) =
            (Arc::new(OutputLock::now(archive)?), self.sizes.or_like(self.previous));
        ArchiveWriter::create_locked(lock.clone(), sizes)?;

        let source = InputFolder::scan(folder, archive, &self.options, self.compression)?;
        let game = Base::of(self.options.game.clone(), &source)?;
        let mut ids = ids_of(&source.contents);
        ids.extend(game.ids());
        let mut survey = Survey::new(&source, &ids, &|it| (self.progress)(PackPhase::Reading, it))?;
        let earlier = [&self.options.game, self.previous.as_slice()].concat();
        let dangling = mem::take(&mut survey.dangling);
        let dangling = dangling.refuse_unless_allowed(
            self.allows_dangling,
            &source.contents,
            &earlier,
            archive,
        )?;
        let roots = &mut self.regions.regions.iter().flat_map(|region| &region.roots);
        let graph =
            DependencyGraph::with_game(&source.contents.units, &survey.needs, &game, roots)?;
        let (lists, mut notes) = (graph.region_lists(self.regions)?, source.notes.clone());
        notes.warnings.extend(graph.warnings());
        drop((graph, ids));

        let inventory = Inventory::new(&source, survey, lists, self.regions, sizes)?;
        let write = |schedule: &Schedule<'_>| {
            let mut out = ArchiveWriter::create_locked(lock.clone(), sizes)?;
            if let Some(previous) = self.previous {
                out.set_previous(previous);
            }
            inventory
                .write(schedule, &mut out, &|done| (self.progress)(PackPhase::Writing, done))?;
            out.stage()
        };
        let WrittenArchive { staged, unneeded, changed_bytes } =
            match self.reuse_previous(&inventory, &write)? {
                Some(written) => written,
                None => {
                    if self.stable_previous().is_some() {
                        notes.warnings.push(PackWarning::PlannedAgain);
                    }
                    self.plan_within_budget(&inventory, &write)?
                }
            };
        let (header, contents) = staged.publish()?;
        let language = first_language(&contents);
        let prediction = DiscMap::new(&contents, |it| Some(it) == language)
            .predict(&self.planning.drive, &self.regions.weights_of(&contents.lists))?;
        let prediction = Prediction { disc_size: header.size(), unneeded, ..prediction };
        Ok(PackedRegions { header, contents, prediction, changed_bytes, dangling, notes })
    }

    fn stable_previous(&self) -> Option<&Archive> {
        self.previous.filter(|archive| archive.header().is_stable())
    }

    /// Writes the units of a stable previous build again, if that gives an archive within the budget.
    fn reuse_previous(
        &self,
        inventory: &Inventory<'_>,
        write: WriteArchive<'_>,
    ) -> Result<Option<WrittenArchive>, PackError> {
        let reused =
            self.stable_previous().and_then(|previous| inventory.reuse_layout(previous.contents()));
        let Some((schedule, changed_bytes)) = reused else { return Ok(None) };
        let staged = write(&schedule)?;
        let fits = self.budget.is_none_or(|budget| staged.header.size() <= budget);
        Ok(fits.then_some(WrittenArchive {
            staged,
            unneeded: 0.0,
            changed_bytes: Some(changed_bytes),
        }))
    }

    /// Plans and writes until the archive is within the budget. That takes a second round only if
    /// small items compress worse together than they did alone.
    fn plan_within_budget(
        &self,
        inventory: &Inventory<'_>,
        write: WriteArchive<'_>,
    ) -> Result<WrittenArchive, PackError> {
        let manifest = &inventory.manifest;
        let previous = self.previous.map(|archive| {
            DiscMap::new(archive.contents(), |_| true)
                .previous_layout(manifest, &self.planning.drive)
        });
        let progress = |done| (self.progress)(PackPhase::Planning, done);
        let mut planner =
            Planner::new(manifest).options(self.planning.clone()).on_progress(&progress);
        if let Some(previous) = &previous {
            planner = planner.previous(previous);
        }
        let least = *planner.budgets()?.start();
        let (mut planned_budget, mut margin) =
            (self.budget.unwrap_or(manifest.modest_budget(least)), 0);
        loop {
            let plan = planner.plan(planned_budget)?;
            let staged = write(&inventory.schedule(&plan.layout))?;
            let size = staged.header.size();
            match self.budget.filter(|&budget| size > budget) {
                None => {
                    let (unneeded, changed_bytes) = (plan.prediction.unneeded, plan.changed_bytes);
                    return Ok(WrittenArchive { staged, unneeded, changed_bytes });
                }
                Some(budget) if planned_budget == least => {
                    return Err(manifest.too_small(budget, size).into());
                }
                Some(budget) => margin = 2 * margin + (size - budget),
            }
            planned_budget = plan.prediction.disc_size.saturating_sub(margin).max(least);
        }
    }
}

impl fmt::Debug for RegionPacker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("RegionPacker");
        fields
            .field("budget", &self.budget)
            .field("planning", &self.planning)
            .finish_non_exhaustive()
    }
}

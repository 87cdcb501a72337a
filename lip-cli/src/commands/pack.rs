//! `lip pack`.

use super::index::Roots;
use crate::{
    archive_file::{self, Summary},
    compression,
    output::{Format, check_differ, real_path},
    planning::{Forecast, Search},
    progress, size,
};
use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args};
use lip::Compression;
use lip_pack::{
    ArchiveOptions, Dangling, FolderPacker, PackError, PackPhase, RegionPacker, Regions,
};
use lip_stream::archive::{ArchiveHeader, Contents};
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Pack a folder of units and raw files into an archive, or into a patch for one.
#[derive(Args)]
#[command(group = ArgGroup::new("planned").args(["budget", "drive", "effort", "previous"])
    .multiple(true).requires("regions").conflicts_with("base"))]
pub(crate) struct Pack {
    /// The folder. Files that end in .lip are units, and the others are raw files.
    folder: PathBuf,
    /// The archive to write. Further segments get .1, .2 and so on after this name.
    #[arg(short, long, value_name = "ARCHIVE", value_parser = real_path())]
    output: PathBuf,
    /// Write only what has changed or gone since this archive. Repeat it for each earlier patch.
    #[arg(long, value_name = "ARCHIVE")]
    base: Vec<PathBuf>,
    /// Have the patch delete nothing, so that the folder may hold only the files that have changed.
    #[arg(long, requires = "base")]
    keep_missing: bool,
    /// Accept references to items that the folder lacks, as an add-on has to those of its game.
    #[arg(long)]
    allow_dangling: bool,
    #[command(flatten)]
    roots: Roots,
    /// Store the blocks of all units this way [default: as each unit has them].
    #[arg(long, value_parser = compression::parser())]
    compression: Option<Compression>,
    /// Start every entry at a multiple of this power of two.
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u32>, default_value = "2KiB")]
    sector_size: u32,
    /// The most that one file may take.
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u64>, default_value = "2GiB")]
    segment_size: u64,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    planning: Planning,
}

#[derive(Args)]
#[command(next_help_heading = "Planning")]
struct Planning {
    /// The root items of each region, as JSON. Items are then put in buckets that load fast.
    #[arg(long, value_name = "FILE", conflicts_with = "roots")]
    regions: Option<PathBuf>,
    /// The most that the archive may take, such as 4.7GB [default: about 1% over the minimum].
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u64>)]
    budget: Option<u64>,
    #[command(flatten)]
    search: Search,
    /// Keep unchanged data where this archive has it, so that binary patches stay small.
    #[arg(long, value_name = "ARCHIVE")]
    previous: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    archive: Summary,
    dangling_count: usize,
    #[serde(skip)]
    dangling: Dangling,
    #[serde(flatten)]
    forecast: Option<Forecast>,
}

impl Pack {
    pub(super) fn run(self) -> Result<()> {
        self.planning.regions.iter().try_for_each(|input| check_differ(input, &self.output))?;
        let report = match &self.planning.regions.as_ref().map(Regions::open).transpose()? {
            Some(regions) if self.base.is_empty() => self.planned(regions),
            regions => self.in_order(regions.as_ref()),
        };
        self.format.print(&report.map_err(|error| match error.downcast_ref() {
            Some(PackError::Dangling(_)) => anyhow!("{error} with --allow-dangling"),
            _ => error,
        })?)
    }

    /// A segment is cut down to whole sectors.
    fn sizes(&self) -> ArchiveOptions {
        let mut options = ArchiveOptions::default();
        let rest = self.segment_size.checked_rem(self.sector_size.into()).unwrap_or(0);
        (options.sector_size, options.segment_size) = (self.sector_size, self.segment_size - rest);
        options
    }

    fn in_order(&self, regions: Option<&Regions>) -> Result<Report> {
        let base: Vec<_> =
            self.base.iter().map(|it| archive_file::open(it)).collect::<Result<_>>()?;
        let progress = progress::share("Packing");
        let packer = FolderPacker::new().archive_options(self.sizes()).roots(&self.roots.roots);
        let packer = regions.into_iter().fold(packer, FolderPacker::regions);
        let packer = self.compression.into_iter().fold(packer, FolderPacker::compression);
        let packer = base.iter().fold(packer, FolderPacker::base).on_progress(&progress);
        let packer = if self.keep_missing { packer.keep_missing() } else { packer };
        let packer = if self.allow_dangling { packer.allow_dangling() } else { packer };
        let packed = packer.pack(&self.folder, &self.output)?;
        Ok(Report::new(packed.header, &packed.contents, packed.dangling, None))
    }

    fn planned(&self, regions: &Regions) -> Result<Report> {
        let Planning { budget, search, previous, .. } = &self.planning;
        let previous = previous.as_deref().map(archive_file::open).transpose()?;
        let show = progress::phases();
        let progress = |phase, done| match phase {
            PackPhase::Reading => show("Reading", done),
            PackPhase::Planning => show("Planning", done),
            _ => show("Writing", done),
        };
        let packer =
            RegionPacker::new(regions).archive_options(self.sizes()).plan_options(search.options());
        let packer = budget.iter().copied().fold(packer, RegionPacker::budget);
        let packer = self.compression.into_iter().fold(packer, RegionPacker::compression);
        let packer = previous.iter().fold(packer, RegionPacker::previous);
        let packer = if self.allow_dangling { packer.allow_dangling() } else { packer };
        let packed = packer.on_progress(&progress).pack(&self.folder, &self.output)?;
        let forecast = search.forecast(&packed.prediction, packed.changed_bytes);
        Ok(Report::new(packed.header, &packed.contents, packed.dangling, Some(forecast)))
    }
}

impl Report {
    fn new(
        header: ArchiveHeader,
        contents: &Contents,
        dangling: Dangling,
        forecast: Option<Forecast>,
    ) -> Self {
        Self {
            archive: Summary::of(header, contents),
            dangling_count: dangling.count,
            dangling,
            forecast,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.archive.fmt(f)?;
        self.forecast.iter().try_for_each(|forecast| forecast.fmt(f))?;
        if self.dangling_count > 0 {
            writeln!(f, "warning     {}", self.dangling)?;
        }
        Ok(())
    }
}

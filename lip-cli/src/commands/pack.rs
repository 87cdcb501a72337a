//! `lip pack`.

use super::index::Roots;
use crate::{
    compression,
    input::{RawOption, advise_raw, open_archive, schema_of},
    output::{Format, check_differ, prepare, real_path, warn},
    planning::{Forecast, SearchOptions},
    progress, size,
    summary::Summary,
    text::one_line,
};
use anyhow::{Result, anyhow, ensure};
use clap::{ArgGroup, Args};
use lip::{Compression, Target};
use lip_pack::{
    ArchiveOptions, Dangling, FolderPacker, PackError, PackNotes, PackOptions, PackPhase,
    RegionPacker, Regions,
};
use lip_stream::{
    Archive,
    archive::{ArchiveHeader, Contents},
};
use lip_tools::limits::MAX_LISTED;
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// Pack a folder of units and raw files into an archive, a patch or a DLC.
#[derive(Args)]
#[command(group = ArgGroup::new("planned").args(["budget", "drive", "effort"])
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
    /// Make a patch that deletes nothing, so that the folder need only hold the changed files.
    #[arg(long, requires = "base")]
    keep_missing: bool,
    /// Pack a DLC or a mod, whose references may lead into this archive. Repeat it for each of the
    /// game's patches.
    #[arg(long, value_name = "ARCHIVE", visible_alias = "mod-of")]
    dlc_of: Vec<PathBuf>,
    /// Accept references to items that do not exist.
    #[arg(long)]
    allow_dangling: bool,
    /// Leave out the files and folders that match, such as '*.psd' or 'wip/'.
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    #[command(flatten)]
    raw: RawOption,
    /// Remove the items' names and the schemas. `lip schema` can save the schema first.
    #[arg(long)]
    strip: bool,
    /// Convert all units for this target. `lip convert --help` lists the targets.
    #[arg(long)]
    target: Option<Target>,
    /// Read stripped units with this schema, including those of --base and --dlc-of.
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    roots: Roots,
    /// Compress the blocks of all units this way [default: keep each unit's compression].
    #[arg(long, value_parser = compression::parser())]
    compression: Option<Compression>,
    /// Start every entry at a multiple of this power of two [default: 2KiB].
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u32>)]
    sector_size: Option<u32>,
    /// The largest size of one segment file [default: 2047MiB].
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u64>)]
    segment_size: Option<u64>,
    /// Use the layout for stores that patch by chunks, as Steam does. Later builds need --previous.
    #[arg(long)]
    stable: bool,
    /// Keep unchanged data where this earlier build has it. Either that build was packed with
    /// --stable, or this command needs --regions.
    #[arg(long, value_name = "ARCHIVE", conflicts_with = "base")]
    previous: Option<PathBuf>,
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
    /// The largest size of the archive, such as 4.7GB [default: about 1% over the minimum].
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u64>)]
    budget: Option<u64>,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Serialize)]
struct PackReport {
    #[serde(flatten)]
    archive: Summary,
    dangling_count: usize,
    #[serde(skip)]
    dangling: Dangling,
    left_out: Vec<LeftOut>,
    warnings: Vec<String>,
    #[serde(flatten)]
    forecast: Option<Forecast>,
}

#[derive(Serialize)]
struct LeftOut {
    name: String,
    why: String,
}

/// What both packers are given.
struct PackerInputs<'a> {
    options: PackOptions<'a>,
    sizes: ArchiveOptions,
    previous: Option<&'a Archive>,
}

impl Pack {
    pub(super) fn run(self) -> Result<()> {
        if let Some(regions) = &self.planning.regions {
            check_differ(regions, &self.output)?;
        }
        let regions = self.planning.regions.as_ref().map(Regions::open).transpose()?;
        let (base, game) = (open_all(&self.base)?, open_all(&self.dlc_of)?);
        let previous = self.previous.as_deref().map(open_archive).transpose()?;
        let inputs = PackerInputs {
            options: self.options(&game)?,
            sizes: self.sizes(previous.as_ref())?,
            previous: previous.as_ref(),
        };
        if self.stable
            && previous.is_none()
            && Archive::open(&self.output).is_ok_and(|it| it.header().is_stable())
        {
            warn(
                "all segments are laid out anew: give the shipped build as --previous to keep them",
            );
        }
        let is_folder = self.output.is_dir()
            || self.output.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(
            !is_folder,
            "{}: the output is a folder: name the archive in it",
            self.output.display()
        );
        prepare(&self.output)?;
        let report = match &regions {
            Some(regions) if base.is_empty() => self.planned(inputs, regions),
            regions => self.in_order(inputs, &base, regions.as_ref()),
        };
        let report = report.map_err(|error| match error {
            PackError::Dangling(dangling) => anyhow!(
                "{dangling}\n  for a DLC or a mod, name its game with --dlc-of\n  \
                 otherwise export those items, clear the references, or allow them with --allow-dangling"
            ),
            PackError::File(error) => advise_raw(error),
            error => error.into(),
        })?;
        self.format.print(&report)
    }

    fn options<'a>(&self, game: &'a [Archive]) -> Result<PackOptions<'a>> {
        let options = game.iter().fold(PackOptions::new(), PackOptions::dlc_of);
        let options = self.exclude.iter().fold(options, PackOptions::exclude);
        let mut options = self.raw.patterns.iter().fold(options, PackOptions::raw);
        if let Some(target) = self.target {
            options = options.target(target);
        }
        if let Some(path) = &self.schema {
            options = options.schema(schema_of(path)?);
        }
        Ok(if self.strip { options.strip() } else { options })
    }

    /// The archive's options. The segment size is rounded down to whole sectors.
    fn sizes(&self, previous: Option<&Archive>) -> Result<ArchiveOptions> {
        let kept =
            previous.map(Archive::header).filter(|it| it.is_stable()).map(ArchiveOptions::like);
        let mut sizes = kept.unwrap_or_default();
        sizes.sector_size = self.sector_size.unwrap_or(sizes.sector_size);
        sizes.segment_size = self.segment_size.unwrap_or(sizes.segment_size);
        sizes.segment_size -= sizes.segment_size.checked_rem(sizes.sector_size.into()).unwrap_or(0);
        ensure!(
            kept.is_none_or(|kept| kept == sizes),
            "--previous has another sector or segment size: leave out the size options, or --previous"
        );
        ensure!(
            previous.is_none() || kept.is_some() || self.planning.regions.is_some(),
            "--previous needs an archive that was packed with --stable, or else --regions"
        );
        Ok(if self.stable { sizes.stable() } else { sizes })
    }

    fn in_order(
        &self,
        inputs: PackerInputs<'_>,
        base: &[Archive],
        regions: Option<&Regions>,
    ) -> Result<PackReport, PackError> {
        let progress = progress::share("Packing");
        let mut packer = FolderPacker::new()
            .archive_options(inputs.sizes)
            .options(inputs.options)
            .roots(&self.roots.roots);
        if let Some(previous) = inputs.previous {
            packer = packer.previous(previous);
        }
        if let Some(regions) = regions {
            packer = packer.regions(regions);
        }
        if let Some(compression) = self.compression {
            packer = packer.compression(compression);
        }
        let packer = base.iter().fold(packer, FolderPacker::base).on_progress(&progress);
        let packer = if self.keep_missing { packer.keep_missing() } else { packer };
        let packer = if self.allow_dangling { packer.allow_dangling() } else { packer };
        let packed = packer.pack(&self.folder, &self.output)?;
        Ok(PackReport::new(packed.header, &packed.contents, packed.dangling, packed.notes, None))
    }

    fn planned(
        &self,
        inputs: PackerInputs<'_>,
        regions: &Regions,
    ) -> Result<PackReport, PackError> {
        let Planning { budget, search, .. } = &self.planning;
        let show = progress::phases();
        let progress = |phase, done| match phase {
            PackPhase::Reading => show("Reading", done),
            PackPhase::Planning => show("Planning", done),
            _ => show("Writing", done),
        };
        let mut packer = RegionPacker::new(regions)
            .archive_options(inputs.sizes)
            .options(inputs.options)
            .plan_options(search.options());
        if let Some(budget) = *budget {
            packer = packer.budget(budget);
        }
        if let Some(compression) = self.compression {
            packer = packer.compression(compression);
        }
        if let Some(previous) = inputs.previous {
            packer = packer.previous(previous);
        }
        let packer = if self.allow_dangling { packer.allow_dangling() } else { packer };
        let packed = packer.on_progress(&progress).pack(&self.folder, &self.output)?;
        let forecast = search.forecast(&packed.prediction, packed.changed_bytes);
        Ok(PackReport::new(
            packed.header,
            &packed.contents,
            packed.dangling,
            packed.notes,
            Some(forecast),
        ))
    }
}

fn open_all(paths: &[PathBuf]) -> Result<Vec<Archive>> {
    paths.iter().map(|path| open_archive(path)).collect()
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.why)
    }
}

impl PackReport {
    fn new(
        header: ArchiveHeader,
        contents: &Contents,
        dangling: Dangling,
        notes: PackNotes,
        forecast: Option<Forecast>,
    ) -> Self {
        let left_out = notes.left_out.into_iter();
        Self {
            archive: Summary::of(Some(header), contents),
            left_out: left_out
                .map(|it| LeftOut { name: it.name, why: it.why.to_string() })
                .collect(),
            warnings: notes.warnings.iter().map(ToString::to_string).collect(),
            dangling_count: dangling.count,
            dangling,
            forecast,
        }
    }
}

impl fmt::Display for PackReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.archive.fmt(f)?;
        if let Some(forecast) = &self.forecast {
            forecast.fmt(f)?;
        }
        if self.dangling_count > 0 {
            writeln!(f, "warning     {}", self.dangling)?;
        }
        write_first(f, "left out", &self.left_out)?;
        write_first(f, "warning", &self.warnings)
    }
}

fn write_first(f: &mut fmt::Formatter<'_>, label: &str, all: &[impl fmt::Display]) -> fmt::Result {
    for line in all.iter().take(MAX_LISTED) {
        writeln!(f, "{label:10}  {}", one_line(&line.to_string()))?;
    }
    match all.len().saturating_sub(MAX_LISTED) {
        0 => Ok(()),
        more => writeln!(f, "{label:10}  {more} more, which --json lists"),
    }
}

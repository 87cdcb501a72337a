//! The options of `lip pack` that plan a layout.

use super::plan::read;
use crate::{archive_file::Summary, output::Format, progress};
use anyhow::Result;
use clap::Args;
use lip_pack::{PackOptions, PackPhase, Packer, Regions, parse_size};
use lip_stream::{Archive, DrivePreset};
use serde::Serialize;
use std::{
    fmt,
    path::{Path, PathBuf},
};

#[derive(Args)]
#[command(next_help_heading = "Planning")]
pub(super) struct Planning {
    /// The root items of each region, as JSON. Items are then put in buckets that load fast.
    #[arg(long, value_name = "FILE", conflicts_with = "roots")]
    regions: Option<PathBuf>,
    /// The most that the archive may take, such as 4.7GB. By default, about 1% over the minimum.
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    #[arg(requires = "regions", conflicts_with = "base")]
    budget: Option<u64>,
    /// The drive: flat, xbox360, ps3, wii, gamecube, hdd or nvme.
    #[arg(long, default_value_t = DrivePreset::Flat, requires = "regions", conflicts_with = "base")]
    drive: DrivePreset,
    /// Search this many times as long as usual, such as 0.1 for a draft or 10 for a master.
    #[arg(long, default_value_t = 1.0, requires = "regions", conflicts_with = "base")]
    effort: f64,
    /// Keep unchanged data where this archive has it, so that binary patches stay small.
    #[arg(long, value_name = "ARCHIVE", requires = "regions", conflicts_with = "base")]
    previous: Option<PathBuf>,
}

impl Planning {
    pub(super) fn regions(&self) -> Result<Option<Regions>> {
        self.regions.as_deref().map(|path| read(path, Regions::from_json)).transpose()
    }

    pub(super) fn pack(
        &self,
        regions: &Regions,
        [folder, output]: [&Path; 2],
        options: &PackOptions,
        format: Format,
    ) -> Result<()> {
        if let Some(regions) = &self.regions {
            crate::output::check_differ(regions, output)?;
        }
        let previous = self.previous.as_ref().map(Archive::open).transpose()?;
        let packed = {
            let show = progress::phases();
            let progress = |phase, done| match phase {
                PackPhase::Reading => show("Reading", done),
                PackPhase::Planning => show("Planning", done),
                _ => show("Writing", done),
            };
            let packer = Packer::new(regions).options(options.archive).on_progress(&progress);
            let packer = self.budget.into_iter().fold(packer, Packer::budget);
            let packer = previous.iter().fold(packer, Packer::previous);
            packer.drive(self.drive.model()).effort(self.effort).pack(folder, output)?
        };
        let disc = self.drive.model().disc;
        format.print(&Report {
            archive: Summary::of(packed.header, &packed.contents),
            drive: self.drive.name(),
            fits_the_drive: disc.is_none_or(|disc| packed.header.size() <= disc.capacity()),
            seconds: packed.prediction.time.as_secs_f64(),
            changed_bytes: packed.changed_bytes,
        })
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    archive: Summary,
    drive: &'static str,
    fits_the_drive: bool,
    seconds: f64,
    changed_bytes: Option<u64>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { archive, drive, seconds, .. } = self;
        writeln!(
            f,
            "{archive}load time   {seconds:.2} s for the mean region, on the {drive} drive"
        )?;
        if let Some(changed) = self.changed_bytes {
            writeln!(f, "changed     {changed} bytes")?;
        }
        if !self.fits_the_drive {
            writeln!(f, "warning     this is more than a disc of the {drive} drive holds")?;
        }
        Ok(())
    }
}

//! The options and the figures that `plan`, `pack` and `simulate` have in common.

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use lip_pack::{PlanOptions, Prediction};
use lip_stream::drive::DrivePreset;
use serde::Serialize;
use std::fmt;

#[derive(Args)]
pub(crate) struct DriveOption {
    /// The drive that loads the game.
    #[arg(long, default_value_t = DrivePreset::Flat, value_parser = preset(), ignore_case = true)]
    pub(crate) drive: DrivePreset,
}

fn preset() -> impl TypedValueParser<Value = DrivePreset> {
    PossibleValuesParser::new(DrivePreset::ALL.iter().map(|it| it.name()))
        .try_map(|name| name.to_lowercase().parse::<DrivePreset>())
}

/// The options of a command that plans.
#[derive(Args)]
pub(crate) struct SearchOptions {
    #[command(flatten)]
    drive: DriveOption,
    /// Search this many times as long as usual, such as 0.1 for a draft or 10 for a final build.
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    effort: f64,
}

impl SearchOptions {
    pub(crate) fn options(&self) -> PlanOptions {
        PlanOptions::new().drive(self.drive.drive.model()).effort(self.effort)
    }

    pub(crate) fn forecast(&self, prediction: &Prediction, changed_size: Option<u64>) -> Forecast {
        let drive = self.drive.drive;
        Forecast {
            drive: drive.name(),
            fits_disc: drive.model().disc.is_none_or(|it| prediction.disc_size <= it.capacity()),
            seconds: prediction.time.as_secs_f64(),
            changed_size,
        }
    }
}

/// The predicted figures of a plan.
#[derive(Serialize)]
pub(crate) struct Forecast {
    drive: &'static str,
    fits_disc: bool,
    seconds: f64,
    changed_size: Option<u64>,
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { drive, seconds, .. } = self;
        writeln!(f, "load time   {seconds:.2} s for the mean region, on the {drive} drive")?;
        if let Some(changed) = self.changed_size {
            writeln!(f, "changed     {changed} bytes")?;
        }
        if !self.fits_disc {
            writeln!(f, "warning     this is more than a disc of the {drive} drive holds")?;
        }
        Ok(())
    }
}

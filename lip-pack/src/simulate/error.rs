//! Why an archive could not be replayed.

use crate::PlanError;
use lip::__private::Class;
use lip::Language;
use lip_stream::LoadError;
use std::{fmt, io};

/// What has stopped a [`Simulator`](crate::Simulator). `Debug` prints the same text as `Display`.
#[non_exhaustive]
pub enum SimulationError {
    /// The archive has no load list with a name.
    NoRegions,
    /// The archive has no item in this language.
    UnknownLanguage(Language),
    /// The drive's figures are out of range, or its disc is too small.
    Drive(io::Error),
    /// A region fails to load completely.
    #[non_exhaustive]
    Load {
        /// The region's name.
        region: String,
        /// The error of the first item that failed.
        cause: LoadError,
    },
    /// A weight, the effort or the number of regions is out of the planner's range.
    Plan(PlanError),
}

impl From<PlanError> for SimulationError {
    fn from(error: PlanError) -> Self {
        Self::Plan(error)
    }
}

impl fmt::Display for SimulationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRegions => {
                f.write_str("the archive has no named load list: pack it with regions")
            }
            Self::UnknownLanguage(language) => {
                write!(f, "the archive has nothing in the language {:?}", language.as_str())
            }
            Self::Drive(error) => error.fmt(f),
            Self::Load { region, cause } => write!(f, "region {region:?} does not load: {cause}"),
            Self::Plan(error) => error.fmt(f),
        }
    }
}

impl fmt::Debug for SimulationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SimulationError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Drive(error) => error.source(),
            Self::Plan(error) => error.source(),
            _ => None,
        }
    }
}

impl SimulationError {
    pub(crate) fn class(&self) -> Class {
        match self {
            Self::Load { cause, .. } => cause.cause().class(),
            Self::Plan(error) => error.class(),
            Self::NoRegions | Self::UnknownLanguage(_) => Class::NotFound,
            Self::Drive(_) => Class::Other,
        }
    }
}

lip::__classed_error!(SimulationError);

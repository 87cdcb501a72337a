//! What can be wrong with a world's regions.

use super::Overlap;
use crate::limits::MAX_CHECK_STEPS;
use lip::__private::Class;
use std::fmt;

/// Why a volume, a region or a whole map is refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RegionError {
    /// The shape is no convex volume, for this reason.
    Volume(&'static str),
    /// The map has a region of this name already.
    Duplicate(String),
    /// The archive has no load list for the region of this name.
    NoList(String),
    /// The check has passed [`MAX_CHECK_STEPS`].
    TooIntricate,
    /// Somewhere, more is wanted than fits.
    #[non_exhaustive]
    OverBudget {
        /// The bytes that there are.
        budget: u64,
        /// The places that need more, the worst first. Each is the worst of some region.
        breaches: Vec<Overlap>,
    },
}

impl fmt::Display for RegionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Volume(why) => write!(f, "not a convex volume: {why}"),
            Self::Duplicate(name) => write!(f, "two regions are called {name:?}: rename one"),
            Self::NoList(name) => {
                write!(f, "region {name:?} has no load list: pack the archive with that region")
            }
            Self::TooIntricate => write!(
                f,
                "the overlaps take more than {MAX_CHECK_STEPS} steps to check: \
                 lower the reach, or check the world in parts"
            ),
            Self::OverBudget { budget, breaches } => {
                write!(f, "the budget of {budget} bytes is broken")?;
                if let Some(worst) = breaches.first() {
                    write!(f, ": {worst}")?;
                }
                match breaches.len() {
                    0 | 1 => Ok(()),
                    places => write!(f, " (the worst of {places} places)"),
                }
            }
        }
    }
}

impl std::error::Error for RegionError {}

impl RegionError {
    pub(crate) fn class(&self) -> Class {
        if let Self::NoList(_) = self { Class::NotFound } else { Class::Other }
    }
}

lip::__classed_error!(RegionError);

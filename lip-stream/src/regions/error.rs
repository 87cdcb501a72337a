//! What can be wrong with a world's regions.

use super::Overlap;
use crate::limits::MAX_CHECK_STEPS;
use lip::__private::Class;
use std::fmt;

/// Why a volume, a region or a whole map is refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RegionError {
    /// The shape is not a convex volume, for the given reason.
    Volume(&'static str),
    /// The map has a region of this name already.
    Duplicate(String),
    /// The archive has no load list for the region of this name.
    NoList(String),
    /// The check has exceeded [`MAX_CHECK_STEPS`].
    TooIntricate,
    /// At least one place needs more memory than the budget.
    #[non_exhaustive]
    OverBudget {
        /// The budget in bytes.
        budget: u64,
        /// The places that exceed the budget, worst first. Each is the worst place of at least one
        /// region.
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

//! Why a plan could not be made.

use std::fmt;

/// What is wrong with a manifest, a layout or the options of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlanError {
    /// A file is not JSON of the expected form. The text gives the cause and the line.
    Json(String),
    /// The manifest contradicts itself or passes a limit.
    Manifest(String),
    /// A layout contradicts itself, or is not one of this manifest.
    Layout(String),
    /// An option is out of range.
    Option(String),
    /// The budget does not hold one copy of everything.
    BudgetTooSmall {
        /// The bytes that were allowed.
        budget: u64,
        /// The smallest budget that works.
        minimum: u64,
    },
    /// One copy of the streamed data and the music does not fit on one layer.
    LayerTooSmall {
        /// The bytes of a layer.
        layer: u64,
        /// The bytes that must go on it.
        needed: u64,
    },
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(why) | Self::Option(why) => f.write_str(why),
            Self::Manifest(why) => write!(f, "the manifest is not valid: {why}"),
            Self::Layout(why) => write!(f, "the layout is not valid: {why}"),
            Self::BudgetTooSmall { budget, minimum } => write!(
                f,
                "a budget of {budget} bytes is too small: the minimum, with every asset stored \
                 once, is {minimum} bytes"
            ),
            Self::LayerTooSmall { layer, needed } => write!(
                f,
                "streamed data and music need {needed} bytes on one layer, which holds {layer}; \
                 mark fewer assets as streamed"
            ),
        }
    }
}

impl std::error::Error for PlanError {}

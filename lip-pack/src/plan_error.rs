//! Why a plan could not be made.

use lip::__private::Class;
use std::fmt;

/// The last words of the message about a file of another format version. `PlanError::Json` holds
/// only text, so `class` recognises that error by these words.
pub(crate) const UPDATE_ADVICE: &str = "update LIP";

/// What is wrong with a manifest, a layout or the options of a plan. `Debug` prints the same text
/// as `Display`.
#[non_exhaustive]
pub enum PlanError {
    /// A file cannot be read, or its content is not valid.
    File(lip::Error),
    /// The text is not JSON of the expected form and version, or exceeds a limit.
    Json(String),
    /// The manifest contradicts itself or exceeds a limit.
    Manifest(String),
    /// The regions contradict themselves or exceed a limit.
    Regions(String),
    /// A layout contradicts itself, or does not fit the manifest.
    Layout(String),
    /// An option is out of range.
    Option(String),
    /// The budget does not hold one copy of everything.
    #[non_exhaustive]
    BudgetTooSmall {
        /// The bytes that were allowed.
        budget: u64,
        /// The smallest budget that works.
        minimum: u64,
        /// The budget to use instead. It is a little above the minimum if the minimum would force
        /// all regions to share one bucket.
        advised: u64,
    },
    /// One copy of the streamed data and the music does not fit on one layer.
    #[non_exhaustive]
    LayerTooSmall {
        /// The bytes of a layer.
        layer: u64,
        /// The bytes that must go on one layer.
        needed: u64,
    },
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(error) => error.fmt(f),
            Self::Json(why) | Self::Option(why) => f.write_str(why),
            Self::Manifest(why) => write!(f, "the manifest is not valid: {why}"),
            Self::Regions(why) => write!(f, "the list of regions is not valid: {why}"),
            Self::Layout(why) => write!(f, "the layout is not valid: {why}"),
            Self::BudgetTooSmall { budget, minimum, advised } => {
                write!(
                    f,
                    "a budget of {budget} bytes is too small: the minimum, with every asset stored \
                     once, is {minimum} bytes"
                )?;
                if advised > minimum {
                    write!(f, "\n  all regions then share one bucket: give {advised} or more")?;
                }
                Ok(())
            }
            Self::LayerTooSmall { layer, needed } => write!(
                f,
                "streamed data and music need {needed} bytes on one layer, which holds {layer}; \
                 mark fewer assets as streamed"
            ),
        }
    }
}

impl fmt::Debug for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for PlanError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::File(error) => error.source(),
            _ => None,
        }
    }
}

impl PlanError {
    pub(crate) fn class(&self) -> Class {
        match self {
            Self::File(error) => error.class(),
            Self::Json(why) if why.ends_with(UPDATE_ADVICE) => Class::Outdated,
            _ => Class::Other,
        }
    }
}

lip::__classed_error!(PlanError);

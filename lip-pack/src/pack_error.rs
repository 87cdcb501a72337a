//! Why an archive cannot be packed.

use crate::{Dangling, PlanError};
use lip::__private::Class;
use lip::Target;
use std::fmt;

/// Why an archive cannot be packed. `Debug` prints the same text as `Display`.
#[non_exhaustive]
pub enum PackError {
    /// A file cannot be read or written, or is damaged.
    File(lip::Error),
    /// Two different items, units or raw files have the same name.
    #[non_exhaustive]
    TwoContents {
        /// The shared name, or an item's id if its name has been stripped.
        name: String,
        /// The two files.
        files: [String; 2],
    },
    /// A unit's target differs from that of the earlier units.
    #[non_exhaustive]
    MixedTargets {
        /// The unit's name.
        unit: String,
        /// The unit's target.
        found: Target,
        /// The target of the earlier units.
        expected: Target,
    },
    /// Two units were written for different versions of one type.
    #[non_exhaustive]
    MixedVersions {
        /// The type's name, or its id if both units are stripped.
        name: String,
        /// The two files.
        files: [String; 2],
    },
    /// A pattern is not a valid glob.
    #[non_exhaustive]
    Pattern {
        /// The pattern.
        pattern: String,
        /// What is wrong with the pattern.
        why: String,
    },
    /// No item has the name that a load list was asked for.
    #[non_exhaustive]
    UnknownRoot {
        /// The root's name.
        name: String,
        /// The region that has this root, if regions were given.
        region: Option<String>,
    },
    /// A name that was given as music is neither a raw file nor a folder of raw files.
    #[non_exhaustive]
    UnknownMusic {
        /// The name that was given.
        name: String,
    },
    /// References name items that are not in the folder.
    Dangling(Dangling),
    /// No layout can be planned, as when the budget is too small.
    Plan(PlanError),
    /// The sector size or the segment size is out of the format's range.
    OutOfRange(&'static str),
}

impl PackError {
    pub(crate) fn two_contents(name: &str, first: &str, second: &str) -> Self {
        Self::TwoContents { name: name.into(), files: [first.into(), second.into()] }
    }
}

impl From<lip::Error> for PackError {
    fn from(error: lip::Error) -> Self {
        Self::File(error)
    }
}

impl From<PlanError> for PackError {
    fn from(error: PlanError) -> Self {
        Self::Plan(error)
    }
}

impl fmt::Display for PackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(error) => error.fmt(f),
            Self::TwoContents { name, files: [first, second] } => write!(
                f,
                "{name:?} has one content in {first} and another in {second}\n  \
                 export both again, or rename one: case and slashes do not tell names apart"
            ),
            Self::MixedTargets { unit, found, expected } => {
                write!(f, "{unit}: written for a {found} target, but the others for {expected}")
            }
            Self::MixedVersions { name, files: [first, second] } => write!(
                f,
                "{first} and {second} were written for two versions of `{name}`\n  \
                 export or migrate both for the same types"
            ),
            Self::Pattern { pattern, why } => {
                write!(f, "{pattern:?} is not a valid pattern: {why}")
            }
            Self::UnknownRoot { name, region } => {
                if let Some(region) = region {
                    write!(f, "region {region:?}: ")?;
                }
                write!(f, "no item is called {name:?}")
            }
            Self::UnknownMusic { name } => {
                write!(f, "{name:?} is given as music, but no raw file or folder has that name")
            }
            Self::Dangling(dangling) => {
                write!(
                    f,
                    "{dangling}\n  export those items into the folder, clear the references, or allow them"
                )
            }
            Self::Plan(error) => error.fmt(f),
            Self::OutOfRange(what) => write!(f, "cannot lay the archive out: {what}"),
        }
    }
}

impl fmt::Debug for PackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for PackError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::File(error) => error.source(),
            _ => None,
        }
    }
}

impl PackError {
    pub(crate) fn class(&self) -> Class {
        match self {
            Self::File(error) => error.class(),
            Self::Plan(error) => error.class(),
            Self::UnknownRoot { .. } | Self::UnknownMusic { .. } | Self::Dangling(_) => {
                Class::NotFound
            }
            Self::MixedTargets { .. } | Self::MixedVersions { .. } => Class::Outdated,
            Self::TwoContents { .. } | Self::Pattern { .. } | Self::OutOfRange(_) => Class::Other,
        }
    }
}

lip::__classed_error!(PackError);

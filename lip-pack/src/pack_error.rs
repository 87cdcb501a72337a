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
    /// Two items, units or raw files have one name and differ.
    #[non_exhaustive]
    TwoContents {
        /// That name, or an item's id if it has been stripped.
        name: String,
        /// The two files.
        files: [String; 2],
    },
    /// A unit is for another platform than those before it.
    #[non_exhaustive]
    MixedTargets {
        /// The unit's name.
        unit: String,
        /// Its platform.
        found: Target,
        /// Theirs.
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
    /// A pattern of names cannot be read.
    #[non_exhaustive]
    Pattern {
        /// The pattern.
        pattern: String,
        /// What is wrong with it.
        why: String,
    },
    /// No item has the name that a load list was asked for.
    #[non_exhaustive]
    UnknownRoot {
        /// That name.
        name: String,
        /// The region that has it as a root.
        region: Option<String>,
    },
    /// No raw file or folder of them has a name that was given as music.
    #[non_exhaustive]
    UnknownMusic {
        /// That name.
        name: String,
    },
    /// References name items that are not in the folder.
    Dangling(Dangling),
    /// No layout can be planned, as when the budget is too small.
    Plan(PlanError),
    /// The sizes are out of the format's range.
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
            Self::Pattern { pattern, why } => write!(f, "{pattern:?} is no pattern: {why}"),
            Self::UnknownRoot { name, region } => {
                if let Some(region) = region {
                    write!(f, "region {region:?}: ")?;
                }
                write!(f, "no item is called {name:?}")
            }
            Self::UnknownMusic { name } => {
                write!(f, "{name:?} is given as music, but is no raw file and no folder of them")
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

impl std::error::Error for PackError {}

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

//! What both packers can be told about their input, and what they say of it.

use super::Patterns;
use lip::{Target, schema::Schema};
use lip_stream::{Archive, archive::LeftOut};
use std::{fmt, sync::Arc};

/// Which files of a folder are packed, and in which form.
///
/// A pattern is a glob that goes by the paths in the folder, in any case. One without a `/` matches
/// at any depth, and one that matches a folder stands for all in it.
///
/// ```no_run
/// use lip_pack::{FolderPacker, PackOptions};
///
/// let game = lip_stream::Archive::open("game.lipa")?;
/// let options = PackOptions::new().dlc_of(&game).exclude("*.psd").strip();
/// let packed = FolderPacker::new().options(options).pack("winter", "winter.lipa")?;
/// println!("left out: {:?}", packed.notes.left_out);
/// # Ok::<(), lip_pack::PackError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PackOptions<'a> {
    pub(super) patterns: Patterns,
    pub(super) strips: bool,
    pub(super) target: Option<Target>,
    pub(super) schema: Option<Arc<Schema>>,
    pub(super) game: Vec<&'a Archive>,
}

impl<'a> PackOptions<'a> {
    /// All files, each as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out what matches `pattern`.
    pub fn exclude(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.exclude.push(pattern.into());
        self
    }

    /// Packs what matches `pattern` as raw files, even if it is named as a unit or an archive is.
    pub fn raw(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.raw.push(pattern.into());
        self
    }

    /// Leaves the names of items and the schemas out, once references have been checked.
    pub fn strip(self) -> Self {
        Self { strips: true, ..self }
    }

    /// Converts all units for `target`.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Reads stripped units by `schema`, also those of a base or a game.
    pub fn schema(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: Some(schema.into()), ..self }
    }

    /// Packs a DLC or a mod of `game`: references may lead there, and load lists have what they need
    /// of it. Call it again for each of the game's patches, in order.
    pub fn dlc_of(mut self, game: &'a Archive) -> Self {
        self.game.push(game);
        self
    }
}

/// What a packer has to say besides the archive.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PackNotes {
    /// What the folder has and the archive lacks.
    pub left_out: Vec<LeftOut>,
    /// What may be a mistake.
    pub warnings: Vec<PackWarning>,
}

/// Something that did not stop a packer, but may be a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PackWarning {
    /// This pattern matches nothing.
    UnusedPattern(String),
    /// Windows cannot make a file of this name, so the entry cannot be extracted there.
    ReservedName(String),
    /// This many load lists have only their roots and what those name.
    ShortLists(usize),
    /// The references of this many stripped items could not be checked or followed.
    NoSchema(usize),
    /// The units of a stable previous build could not be kept, so most segments change.
    PlannedAgain,
    /// The previous build has a plan and this one has none, so most segments change.
    PlanDropped,
    /// A unit names this file for one of its languages, and the folder lacks it.
    AbsentLanguage(String),
}

impl fmt::Display for PackWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnusedPattern(pattern) => write!(f, "the pattern {pattern:?} matches nothing"),
            Self::ReservedName(name) => write!(f, "{name:?} cannot be a file on Windows"),
            Self::PlannedAgain => f.write_str(
                "it was planned again, so most segments change: the previous build has no plan or \
                 too little in common, or its layout would pass the budget",
            ),
            Self::PlanDropped => f.write_str(
                "the previous build was planned, so most segments change: give its regions again",
            ),
            Self::AbsentLanguage(name) => write!(f, "the language file {name:?} is missing"),
            Self::ShortLists(count) => write!(
                f,
                "load lists cut short, since they repeat each other: {count}; \
                 name the roots or the regions that need whole ones"
            ),
            Self::NoSchema(count) => write!(
                f,
                "stripped items whose references are unknown: {count}; give their schema for whole \
                 load lists"
            ),
        }
    }
}

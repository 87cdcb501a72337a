//! The options and the notes that both packers have in common.

use super::Patterns;
use lip::{Target, schema::Schema};
use lip_stream::{Archive, archive::LeftOut};
use std::{fmt, sync::Arc};

/// Which files of a folder are packed, and in which form.
///
/// A pattern is a glob that is matched against paths within the folder, ignoring case. A pattern
/// without a `/` matches at any depth. A pattern that matches a folder matches everything in it.
///
/// ```
/// use lip_pack::{FolderPacker, PackOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let [assets, game] = ["assets", "game.lipa"].map(|name| folder.path().join(name));
/// # std::fs::create_dir(&assets)?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("levels/quarry", &lip::Block::<16>::from([7; 100]))?;
/// # unit.save(assets.join("quarry.lip"))?;
/// # std::fs::write(assets.join("quarry.psd"), "layers")?;
/// let options = PackOptions::new().exclude("*.psd").strip();
/// let packed = FolderPacker::new().options(options).pack(&assets, &game)?;
/// assert_eq!(packed.notes.left_out[0].name, "quarry.psd");
/// assert!(packed.contents.units[0].is_stripped());
/// # Ok::<(), Box<dyn std::error::Error>>(())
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
    /// The default options, which pack every file unchanged.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out the files and folders that match `pattern`.
    pub fn exclude(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.exclude.push(pattern.into());
        self
    }

    /// Packs the files that match `pattern` as raw files, even if they have the extension of a unit
    /// or an archive.
    pub fn raw(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.raw.push(pattern.into());
        self
    }

    /// Strips the items' names and the schemas, after the references have been checked.
    pub fn strip(self) -> Self {
        Self { strips: true, ..self }
    }

    /// Converts all units for `target`.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Supplies a schema for reading stripped units, including those of a base or of a DLC's game.
    pub fn schema(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: Some(schema.into()), ..self }
    }

    /// Packs a DLC or a mod for `game`. References may then lead into the game, and load lists
    /// include the game's items that they need. Call it again for each of the game's patches, in
    /// order.
    pub fn dlc_of(mut self, game: &'a Archive) -> Self {
        self.game.push(game);
        self
    }
}

/// The files that a packer has left out, and its warnings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PackNotes {
    /// The files of the folder that are not in the archive.
    pub left_out: Vec<LeftOut>,
    /// The warnings, each of which may point to a mistake.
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
    /// This many load lists were cut short. They hold only their roots and the items that the roots
    /// refer to directly.
    ShortLists(usize),
    /// The references of this many stripped items could not be checked or followed.
    NoSchema(usize),
    /// The units of a stable previous build could not be kept, so most segments change.
    PlannedAgain,
    /// The previous build has a plan and this one has none, so most segments change.
    PlanDropped,
    /// A unit names this file for one of its languages, and the folder lacks it.
    AbsentLanguage(String),
    /// The patch deletes more than half of its base's items and raw files, as it does when the
    /// folder has only the changes.
    DeletesMost,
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
            Self::DeletesMost => f.write_str(
                "the patch deletes most of its base: pack the whole new build, or choose to keep \
                 what is missing",
            ),
            Self::AbsentLanguage(name) => write!(f, "the language file {name:?} is missing"),
            Self::ShortLists(count) => write!(
                f,
                "load lists cut short, since they repeat each other: {count}; \
                 name the roots or the regions that need complete lists"
            ),
            Self::NoSchema(count) => write!(
                f,
                "stripped items whose references are unknown: {count}; give their schema for whole \
                 load lists"
            ),
        }
    }
}

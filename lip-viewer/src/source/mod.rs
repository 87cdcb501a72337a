//! Where items come from: files that are mounted one over the other, or a running game.

mod file;
mod game;
mod link;

use crate::{
    Failure,
    document::{Catalog, Content, Edits, Entry},
    jobs::{Progress, Shared},
};
use lip::{Target, value::UnitItem};
use lip_tools::Build;
use std::path::Path;

pub(crate) use file::open;
pub(crate) use game::Endpoint;
pub(crate) use link::{GameLink, GameStatus, attach};

/// Reads the items of a [`Catalog`], on any thread. Any method may block for a long time.
pub(crate) trait Source: Send + Sync {
    /// The item, if it is intact.
    fn item(&self, entry: &Entry) -> Result<UnitItem, Failure>;

    /// As much of the item or raw file as can be read.
    fn read(&self, entry: &Entry) -> Content;

    /// The source's files, or `None` for a running game.
    fn files(&self) -> Option<&Shared<Build>>;

    /// The source's files, or for a running game a copy of the items in `catalog` as they are now.
    fn build(&self, catalog: &Catalog, progress: &Progress) -> Result<Shared<Build>, Failure>;

    /// Saves the edits, and returns any warnings for the user.
    fn save(&self, save: &Save<'_>) -> Result<Vec<String>, Failure>;
}

/// A source, and what it holds.
pub(crate) struct Opened {
    pub(crate) source: Shared<dyn Source>,
    pub(crate) catalog: Catalog,
    /// What is wrong with the source as a whole.
    pub(crate) damage: Option<String>,
}

/// How much a save writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SaveExtent {
    /// Everything, for the source's own target.
    Whole,
    /// Everything, for this target.
    Converted(Target),
    /// Only the edited items.
    Patch,
}

pub(crate) struct Save<'a> {
    pub(crate) path: &'a Path,
    pub(crate) extent: SaveExtent,
    pub(crate) edits: &'a Edits,
    pub(crate) progress: &'a Progress,
    /// Whether this read-only file may be replaced.
    pub(crate) may_replace: &'a (dyn Fn(&Path) -> bool + Sync),
}

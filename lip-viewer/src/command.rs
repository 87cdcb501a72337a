//! All that a user can ask for. Views only read, and leave these to be run when the frame is drawn.

use crate::{
    document::{Direction, Edit, Gesture, Key, Location},
    inspect::Address,
    source::Endpoint,
};
use lip::{ItemId, Target};
use std::path::PathBuf;

pub(crate) enum Command {
    Browse(Browse),
    /// Applies what has been typed into the editor, which every other command does first too.
    Commit,
    Focus(Pane),
    ChooseFile,
    ChooseGame,
    Leave(Leave),
    Save,
    /// Asks where to save, or where to put a copy for another target.
    ChooseCopy(Option<Target>),
    SaveAs(PathBuf, Option<Target>),
    SwitchTheme,
}

/// What is done within the open document.
pub(crate) enum Browse {
    Item(Key),
    /// Goes to the first place in an item that names another.
    Referrer(Key, ItemId),
    Row(Address),
    Byte(usize),
    Toggle(Address),
    Follow(Address),
    /// A path, or an offset, as it was typed.
    GoTo(String),
    Travel(Direction),
    Edit(Location, Edit, Gesture),
    /// Undo or redo.
    Step(Direction),
    /// Reads every item of a game.
    Survey,
}

/// What closes the open document.
#[derive(Clone)]
pub(crate) enum Leave {
    Open(PathBuf),
    Attach(Endpoint),
    Reload,
    Quit,
}

/// What can have the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pane {
    Search,
    Items,
    Referrers,
    GoTo,
    Members,
    Editor,
    Bytes,
    Sizes,
}

impl Pane {
    pub(crate) fn id(self) -> egui::Id {
        egui::Id::new(self)
    }
}

impl From<Browse> for Command {
    fn from(browse: Browse) -> Self {
        Self::Browse(browse)
    }
}

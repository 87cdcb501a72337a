//! All that a user can ask for. Views only read, and leave these to be run when the frame is drawn.

use crate::{
    document::{Direction, Edit, Gesture, Key, Location},
    export::{Copied, Export},
    inspect::Address,
    source::{Endpoint, Extent},
    viewer::Order,
};
use lip::ItemId;
use std::path::PathBuf;

pub(crate) enum Command {
    Browse(Browse),
    /// Applies what has been typed into the editor, which every other command does first too.
    Commit,
    /// Brings a pane into sight.
    Show(Pane),
    /// The same, and gives it the keyboard.
    Focus(Pane),
    Toggle(Side),
    /// Asks for a path.
    Choose(Purpose),
    ChooseGame,
    Leave(Leave),
    Save,
    Write(PathBuf, Output),
    /// Carries out a write that has been settled, and may have had to wait for another.
    Carry(Box<Order>),
    /// Compares the open build with the earlier one of these mounts.
    Compare(Vec<PathBuf>),
    SearchValues,
    /// Shows the size map of the load list with this name.
    MapLoadList(String),
    Copy(Copied),
    SwitchTheme,
}

/// What is done within the open document.
pub(crate) enum Browse {
    Item(Key),
    Visit(Location),
    /// Goes to the first place in an item that names another.
    Referrer(Key, ItemId),
    Row(Address),
    /// As a row, but in any language of the item.
    Cell(Location),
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
    /// These mounts, from the lowest up.
    Open(Vec<PathBuf>),
    /// This one over those that are open.
    Mount(PathBuf),
    Attach(Endpoint),
    Reload,
    Quit,
}

/// What a path is asked for.
#[derive(Clone)]
pub(crate) enum Purpose {
    Open(Pick),
    Mount(Pick),
    Compare(Pick),
    Write(Output),
}

#[derive(Clone, Copy)]
pub(crate) enum Pick {
    File,
    Folder,
}

/// What is written to a path.
#[derive(Clone)]
pub(crate) enum Output {
    Save(Extent),
    Export(Export),
}

/// A part of the window, which can have the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pane {
    Search,
    Items,
    GoTo,
    Members,
    Editor,
    Bytes,
    Table,
    Preview,
    References,
    SizeMap,
    Storage,
    Sizes,
    Layout,
    Memory,
    Mounts,
    Problems,
    Changes,
    Found,
}

/// What can be hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Items,
    Inspector,
    Bytes,
    Preview,
    /// The lists at the bottom, which are about the whole build.
    Lists,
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

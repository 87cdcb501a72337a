//! The commands that a user can give. Views change nothing themselves: they queue commands, which
//! run at the end of the frame.

use crate::{
    document::{Direction, Edit, Gesture, Key, Location},
    export::{Copied, Export},
    inspect::Address,
    source::{Endpoint, SaveExtent},
    viewer::WriteRequest,
};
use lip::ItemId;
use std::path::PathBuf;

pub(crate) enum Command {
    Browse(Browse),
    /// Applies what has been typed into the editor, which every other command does first too.
    Commit,
    /// Makes a pane visible.
    Show(Pane),
    /// Makes a pane visible, and gives it the keyboard focus.
    Focus(Pane),
    Toggle(SidePanel),
    /// Asks for a path.
    Choose(Purpose),
    ChooseGame,
    Close(CloseAction),
    Save,
    Write(PathBuf, Output),
    /// Starts a write whose path and content are decided. It may have had to wait for another
    /// write.
    StartWrite(Box<WriteRequest>),
    /// Compares the open build with the earlier one of these mounts.
    Compare(Vec<PathBuf>),
    SearchValues,
    /// Shows the size map of the load list with this name.
    MapLoadList(String),
    Copy(Copied),
    SwitchTheme,
}

/// A command within the open document.
pub(crate) enum Browse {
    Item(Key),
    Visit(Location),
    /// Selects the first reference in an item to the item with this id.
    Referrer(Key, ItemId),
    Row(Address),
    /// Like `Row`, but the location may be in another language of the item.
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

/// A command that closes the open document.
#[derive(Clone)]
pub(crate) enum CloseAction {
    /// Opens these mounts, lowest first.
    Open(Vec<PathBuf>),
    /// Mounts this path over the mounts that are open.
    Mount(PathBuf),
    Attach(Endpoint),
    Reload,
    Quit,
}

/// Why the file dialog is asking for a path.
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
    Save(SaveExtent),
    Export(Export),
}

/// A part of the window that can have the keyboard focus.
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

/// A panel that the user can hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SidePanel {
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

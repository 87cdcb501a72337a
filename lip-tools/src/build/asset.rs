//! The items and raw files of a build.

use super::Build;
use crate::Source;
use lip::{Error, ItemEntry, ItemId, Language};
use lip_pack::__private::Placed;
use lip_stream::archive::{FileEntry, UnitEntry};
use std::{fmt, io::Read, sync::Arc};

/// An item of a [`Build`], in one language. An [`ItemReader`](crate::ItemReader) reads it.
///
/// It displays as its [`title`](Self::title) and its language.
#[derive(Clone, Copy)]
pub struct BuildItem<'a> {
    pub(crate) build: &'a Build,
    /// The item's index in `Overlay::items`.
    pub(crate) number: usize,
}

impl<'a> BuildItem<'a> {
    pub(crate) fn placed(self) -> Placed {
        self.build.overlay.items[self.number]
    }

    pub(crate) fn shared_source(self) -> &'a Arc<Source> {
        &self.build.sources[self.placed().layer as usize]
    }

    /// The item's id: the hashes of its type and name.
    #[must_use]
    pub fn id(self) -> ItemId {
        self.placed().id
    }

    /// The item's language, or `None` if all languages share the item.
    #[must_use]
    pub fn language(self) -> Option<Language> {
        self.placed().language
    }

    /// The source that the player gets the item from.
    #[must_use]
    pub fn source(self) -> &'a Source {
        self.shared_source()
    }

    /// The first unit of [`source`](Self::source) that holds the item.
    #[must_use]
    pub fn unit(self) -> &'a UnitEntry {
        &self.source().contents().units[self.placed().unit as usize]
    }

    /// The item's entry in its unit's head, with its name, size and memory class.
    #[must_use]
    pub fn entry(self) -> ItemEntry<'a> {
        self.unit().item(self.placed().index as usize).expect("the overlay is made from this unit")
    }

    /// The item's name, or its id if the name has been stripped. A single value has no name, so its
    /// title is the name of its type.
    #[must_use]
    pub fn title(self) -> String {
        let id = self.id();
        let name = if id.is_nameless() {
            self.build.type_name(id.type_hash())
        } else {
            self.entry().name.or(self.build.given_names.get(id))
        };
        name.map_or_else(|| id.to_string(), String::from)
    }

    /// Adds this item and its file to `error`. An item or a file that the error already names is
    /// kept.
    #[must_use]
    pub fn blame(self, error: Error) -> Error {
        let error = if error.item().is_some() {
            error
        } else {
            error.in_item(self.id(), self.entry().name)
        };
        error.in_file(self.source().unit_path(self.placed().unit as usize).display())
    }
}

/// A raw file of a [`Build`].
#[derive(Clone, Copy)]
pub struct BuildFile<'a> {
    pub(crate) source: &'a Source,
    pub(crate) index: usize,
}

impl<'a> BuildFile<'a> {
    /// The source that the player gets the file from.
    #[must_use]
    pub fn source(self) -> &'a Source {
        self.source
    }

    /// The file's entry in the table of contents, with its name and size.
    #[must_use]
    pub fn entry(self) -> &'a FileEntry {
        &self.source.contents().files[self.index]
    }

    /// Opens the file for reading, from an intact copy if there is one. If all copies are damaged,
    /// the read that reaches the end of the file fails.
    ///
    /// # Errors
    /// If the file cannot be opened.
    pub fn open(self) -> Result<impl Read + use<>, Error> {
        let copies = &self.entry().copies;
        let is_intact = |&&copy: &&u64| self.source.verify_file(self.index, copy).is_ok();
        let intact = copies.iter().filter(|_| copies.len() > 1).find(is_intact);
        self.source.checked_file(self.index, *intact.unwrap_or(&copies[0]))
    }
}

/// An item or a raw file. It displays as its name.
#[derive(Clone, Copy, Debug)]
pub enum Asset<'a> {
    /// An item, in one language.
    Item(BuildItem<'a>),
    /// A raw file.
    File(BuildFile<'a>),
}

impl Asset<'_> {
    /// The [title](BuildItem::title) of an item, without its language, or the name of a raw file.
    #[must_use]
    pub fn title(self) -> String {
        match self {
            Self::Item(item) => item.title(),
            Self::File(file) => file.entry().name.clone(),
        }
    }
}

impl fmt::Display for BuildItem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title())?;
        match self.language() {
            Some(language) => write!(f, " ({language})"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for BuildItem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BuildItem({self})")
    }
}

impl fmt::Debug for BuildFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BuildFile({})", self.entry().name)
    }
}

impl fmt::Display for Asset<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item(item) => item.fmt(f),
            Self::File(file) => f.write_str(&file.entry().name),
        }
    }
}

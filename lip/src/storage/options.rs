//! What the caller of a load can decide.

use crate::{Error, ItemId, MemoryClass};
use core::fmt;

/// What a load does with one of its items. An item that the storage has with the same content is
/// only counted, unless it is skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admit {
    /// Other content under the same id fails the load.
    #[default]
    Strict,
    /// It takes the place of other content, and of a copy that has been edited or released.
    Replace,
    /// Other content stays, and this unit holds that.
    Keep,
    /// The load leaves it out.
    Skip,
}

/// Options for one load.
#[derive(Clone, Copy)]
pub struct LoadOptions<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) class: Option<MemoryClass>,
    pub(super) admit: &'a (dyn Fn(ItemId) -> Admit + Sync),
}

impl<'a> LoadOptions<'a> {
    /// The defaults: no name, the items' own classes, and [`Admit::Strict`].
    #[must_use]
    pub const fn new() -> Self {
        Self { name: None, class: None, admit: &|_| Admit::Strict }
    }

    /// What errors and the memory map call the unit. A file goes by its path.
    #[must_use]
    pub const fn name(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Puts all the items in this memory class.
    #[must_use]
    pub const fn class(self, class: MemoryClass) -> Self {
        Self { class: Some(class), ..self }
    }

    /// Admits every item with [`Admit::Replace`].
    #[must_use]
    pub const fn replace(self) -> Self {
        self.admit(&|_| Admit::Replace)
    }

    /// Decides item by item.
    #[must_use]
    pub const fn admit(self, admit: &'a (dyn Fn(ItemId) -> Admit + Sync)) -> Self {
        Self { admit, ..self }
    }

    pub(super) fn with_unit_name(&self, error: Error) -> Error {
        with_unit_name(self.name, error)
    }
}

/// Puts the unit's name, if it has one, in an error.
pub(super) fn with_unit_name(name: Option<&str>, error: Error) -> Error {
    match name {
        Some(name) => error.in_file(name),
        None => error,
    }
}

impl Default for LoadOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for LoadOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadOptions")
            .field("name", &self.name)
            .field("class", &self.class)
            .finish_non_exhaustive()
    }
}

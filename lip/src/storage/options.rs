//! The options of a load.

use crate::{Error, ItemId, MemoryClass};
use core::fmt;

/// What a load does with one of its items. If the storage has the item with the same content, the
/// load only adds a hold on it, unless the item is skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admit {
    /// Fails the load if the storage has different content under the same id.
    #[default]
    Strict,
    /// Replaces a loaded item that has different content, or has been edited or released.
    Replace,
    /// Keeps a loaded item that has different content. The unit holds that version instead of its
    /// own.
    Keep,
    /// Leaves the item out of the load.
    Skip,
}

/// Options for one load.
///
/// ```
/// use lip::storage::LoadOptions;
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[repr(C)]
/// # struct Trapdoor { width: f32 }
/// # let mut writer = lip::UnitWriter::new(lip::Target::HOST);
/// # let gate = writer.add("gate", &Trapdoor { width: 4.0 })?;
/// # let mut storage = lip::Storage::with_capacity(1 << 20);
/// # let unit = storage.load_bytes(&writer.into_bytes()?)?;
/// let mut patch = lip::UnitWriter::new(lip::Target::HOST);
/// patch.add("gate", &Trapdoor { width: 6.0 })?;
///
/// let options = LoadOptions::new().name("patch").replace();
/// let patch = storage.load_bytes_with(&patch.into_bytes()?, &options)?;
/// assert_eq!(storage[gate].width, 6.0);
/// assert_eq!(storage.unit_name(patch), Some("patch"));
/// # Ok::<(), lip::Error>(())
/// ```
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

    /// Sets the unit's name for errors and the memory map. For a file, the default name is its
    /// path, and errors always give the path.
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

    /// Calls `admit` with each item's id, to decide what the load does with that item.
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

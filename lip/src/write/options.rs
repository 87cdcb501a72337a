//! The options of one item.

use crate::{Language, MemoryClass};

/// Options for one item, which override those of its type and its unit.
///
/// ```
/// use lip::{Block, ItemOptions, MemoryClass, Target, UnitWriter, value::UnitReader};
///
/// let mut unit = UnitWriter::new(Target::HOST);
/// let options = ItemOptions::new().class(MemoryClass::Gpu).transient(true);
/// unit.add_with("sky", &Block::<16>::from([1, 2, 3]), options)?;
///
/// let sky = UnitReader::from_bytes(unit.into_bytes()?)?.item(0)?;
/// assert_eq!((sky.class, sky.transient), (MemoryClass::Gpu, true));
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ItemOptions {
    pub(super) class: Option<MemoryClass>,
    pub(super) transient: Option<bool>,
    pub(super) language: Option<Language>,
}

impl ItemOptions {
    /// Options that override nothing.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the item in this memory class.
    #[must_use]
    pub fn class(self, class: MemoryClass) -> Self {
        Self { class: Some(class), ..self }
    }

    /// Sets whether the item's bytes can be released once the engine has used them.
    #[must_use]
    pub fn transient(self, transient: bool) -> Self {
        Self { transient: Some(transient), ..self }
    }

    /// Puts the item in this language's file. Each language may have an item of the same name.
    #[must_use]
    pub fn language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }
}

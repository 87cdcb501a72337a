//! The options of one item.

use crate::{Language, MemoryClass};

/// What one item does differently from its type and its unit.
#[derive(Clone, Copy, Debug, Default)]
pub struct ItemOptions {
    pub(super) class: Option<MemoryClass>,
    pub(super) transient: Option<bool>,
    pub(super) language: Option<Language>,
}

impl ItemOptions {
    /// No difference.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the item in this memory class.
    #[must_use]
    pub fn class(self, class: MemoryClass) -> Self {
        Self { class: Some(class), ..self }
    }

    /// Says whether the item may give its bytes back once the engine has taken them.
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

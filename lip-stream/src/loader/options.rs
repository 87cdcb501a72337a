//! What a loader does beyond its defaults.

/// Options for [`Loader::with_options`](crate::Loader::with_options). All are off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct LoaderOptions {
    pub(super) falls_back: bool,
    #[cfg(feature = "migrate")]
    pub(super) migrates: bool,
    pub(super) caches: bool,
}

impl LoaderOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// An item that is outdated, damaged or invalid comes from the next mount that has it, so that a
    /// broken mod does not break the game. The error is still in
    /// [`take_errors`](crate::Loader::take_errors).
    pub fn fall_back(self) -> Self {
        Self { falls_back: true, ..self }
    }

    /// An item that was written for an older version of its type, or for another target, is
    /// migrated as it loads. That needs its unit's schema, and fails where data would be lost.
    #[cfg(feature = "migrate")]
    pub fn migrate(self) -> Self {
        Self { migrates: true, ..self }
    }

    /// An item that no load needs stays in the storage until a load needs its room, and is then not
    /// read again. Transient and edited items go at once.
    pub fn cache_unused(self) -> Self {
        Self { caches: true, ..self }
    }
}

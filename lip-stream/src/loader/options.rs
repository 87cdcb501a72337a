//! The loader's optional behaviours.

/// Options for [`Loader::with_options`](crate::Loader::with_options). All are off by default.
///
/// ```
/// use lip::Storage;
/// use lip_stream::{Keeper, Loader, LoaderOptions};
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfLoaderOptionsExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # unit.save(folder.path().join("monsters.lip"))?;
/// let options = LoaderOptions::new().cache_unused();
/// let mut loader = Loader::new(Storage::with_capacity(1 << 20))?.with_options(options);
/// # loader.mount(lip_stream::Mount::open(folder.path())?);
/// let troll = loader.load::<Monster>("troll");
/// loader.wait(&troll)?;
///
/// let id = troll.reference().id();
/// drop(troll);
/// loader.finish();
/// assert_eq!(loader.why(id).unwrap().keeper, Keeper::Cache);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

    /// Loads an item from the next mount that has it if its first version is outdated, damaged or
    /// invalid, so that a broken mod does not break the game. The error is still reported by
    /// [`take_errors`](crate::Loader::take_errors).
    pub fn fall_back(self) -> Self {
        Self { falls_back: true, ..self }
    }

    /// Migrates an item as it loads if it was written for an older version of its type, or for
    /// another target. Migration needs the unit's schema, and fails if data would be lost.
    #[cfg(feature = "migrate")]
    pub fn migrate(self) -> Self {
        Self { migrates: true, ..self }
    }

    /// Keeps unused items in the storage until a load needs their room, so that requesting one
    /// again needs no read. Transient and edited items are still unloaded at once.
    pub fn cache_unused(self) -> Self {
        Self { caches: true, ..self }
    }
}

//! Importers, each of which turns one kind of source file into items.

use crate::{ImportError, Step, settings};
use serde::de::DeserializeOwned;
use std::{fmt, sync::Arc};

type Run = dyn Fn(&mut Step<'_>) -> Result<(), ImportError> + Send + Sync;

/// A function that cooks a source, with the name and the version that its results are cached under.
///
/// The function must take all its input from its [`Step`]. If it reads the clock or opens a file
/// itself, the cooker cannot tell when its output is out of date.
///
/// ```
/// use lip::{Lip, Str};
/// use lip_cook::{Cooker, Importer};
///
/// #[derive(Lip)]
/// #[lip(item)]
/// #[repr(C)]
/// struct Sign { text: Str }
///
/// let signs = Importer::new("sign", 1, |step| {
///     let text = step.text()?;
///     if text.is_empty() {
///         return Err("the sign has no text".into());
///     }
///     step.add(&Sign { text: text.into() })?;
///     Ok(())
/// });
///
/// let (art, assets) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// std::fs::write(art.path().join("inn.sign"), "")?;
/// let cooker = Cooker::new(art.path(), assets.path().join("out")).importer(signs.files("*.sign"));
/// let report = cooker.cook()?;
/// assert_eq!(report.failures().next(), Some(("inn.sign", "the sign has no text")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Importer {
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) patterns: Vec<String>,
    pub(crate) run: Arc<Run>,
    pub(crate) check_settings: fn(&toml::Table) -> anyhow::Result<()>,
    /// Whether a source of this importer is left out if another step reads it, as a model may read
    /// an image.
    pub(crate) may_be_part: bool,
}

impl Importer {
    /// Creates an importer, which the settings refer to as `name`.
    ///
    /// Raise `version` whenever `run` would write different bytes for the same input. A change to a
    /// type that it writes needs no new version.
    pub fn new(
        name: &str,
        version: u32,
        run: impl Fn(&mut Step<'_>) -> Result<(), ImportError> + Send + Sync + 'static,
    ) -> Self {
        let (name, run) = (name.into(), Arc::new(run));
        Self {
            name,
            version,
            patterns: Vec::new(),
            run,
            check_settings: |_| Ok(()),
            may_be_part: false,
        }
    }

    /// Makes the importer cook the sources that match a glob, such as `*.dialogue` or
    /// `tables/weapons.csv`. Call this again to add more patterns.
    #[must_use]
    pub fn files(mut self, pattern: &str) -> Self {
        self.patterns.push(pattern.into());
        self
    }

    /// Checks that each rule's settings for this importer deserialise as an `S`. A mistake in them
    /// then stops the cook before any step runs.
    #[must_use]
    pub fn check_settings<S: DeserializeOwned>(self) -> Self {
        Self { check_settings: |table| settings::read::<S>(table).map(drop), ..self }
    }

    /// The built-in importers whose features are enabled.
    pub(crate) fn built_in() -> Vec<Self> {
        vec![
            #[cfg(feature = "texture")]
            crate::texture::importer(),
            #[cfg(feature = "gltf")]
            crate::gltf::importer(),
            #[cfg(feature = "vox")]
            crate::vox::importer(),
            #[cfg(feature = "table")]
            crate::table::importer(),
        ]
    }
}

impl fmt::Debug for Importer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut importer = f.debug_struct("Importer");
        importer.field("name", &self.name).field("version", &self.version).finish_non_exhaustive()
    }
}

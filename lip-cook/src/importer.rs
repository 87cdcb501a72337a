//! What turns one kind of source file into items.

use crate::{ImportError, Step, settings};
use serde::de::DeserializeOwned;
use std::{fmt, sync::Arc};

type Run = dyn Fn(&mut Step<'_>) -> Result<(), ImportError> + Send + Sync;

/// A function that cooks a source, with the name and the version that its results are cached under.
///
/// It must depend on nothing but what its [`Step`] gives it: no clock, and no file of its own opening.
#[derive(Clone)]
pub struct Importer {
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) patterns: Vec<String>,
    pub(crate) run: Arc<Run>,
    pub(crate) check_settings: fn(&toml::Table) -> anyhow::Result<()>,
    /// Whether a source of this importer is left out when another step has made it part of its own.
    pub(crate) yields: bool,
}

impl Importer {
    /// An importer that the settings know as `name`. Raise `version` whenever `run` would write
    /// other bytes for the same input. A change to a type that it writes needs no new version.
    pub fn new(
        name: &str,
        version: u32,
        run: impl Fn(&mut Step<'_>) -> Result<(), ImportError> + Send + Sync + 'static,
    ) -> Self {
        let (name, run) = (name.into(), Arc::new(run));
        Self { name, version, patterns: Vec::new(), run, check_settings: |_| Ok(()), yields: false }
    }

    /// Gives it the sources that match a glob, such as `*.dialogue` or `tables/weapons.csv`.
    #[must_use]
    pub fn files(mut self, pattern: &str) -> Self {
        self.patterns.push(pattern.into());
        self
    }

    /// Has each rule's settings for it checked as an `S` before any step runs.
    #[must_use]
    pub fn checking_settings<S: DeserializeOwned>(self) -> Self {
        Self { check_settings: |table| settings::read::<S>(table).map(drop), ..self }
    }

    /// The importers that the crate's features bring.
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

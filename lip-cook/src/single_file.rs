//! Cooks one file on its own, into a unit that holds all that it needs.

use crate::{
    CookError, Importer, Platform, Step,
    cooker::DEFAULT_MEMORY,
    engine::{
        files::{Files, Stamps},
        world::World,
    },
    settings::{FileHandling, Settings},
    step::FinishedStep,
};
use anyhow::{Context, Result, bail, ensure};
use lip::UnitWriter;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Cooks one file with a built-in importer, with no output folder and no cache. A model gets its
/// own copy of each texture.
///
/// ```
/// # #[cfg(feature = "gltf")] {
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("Fox.gltf");
/// std::fs::write(&path, r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "tail"}]}"#)?;
///
/// let fox = lip_cook::SingleFile::new(&path).name("fox").settings("gltf.lods = 0");
/// let mut cooked = fox.cook()?;
/// assert_eq!(cooked.inputs, [path]);
/// cooked.unit.save(folder.path().join("fox.lip"))?;
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SingleFile {
    path: PathBuf,
    name: Option<String>,
    platform: Platform,
    settings: String,
}

/// The result of [`SingleFile::cook`].
#[derive(Debug)]
#[non_exhaustive]
pub struct CookedFile {
    /// The cooked items, ready to be saved.
    pub unit: UnitWriter,
    /// The source file, and every other file that the importer has read.
    pub inputs: Vec<PathBuf>,
    /// What the importer has left out or repaired.
    pub warnings: Vec<String>,
}

impl SingleFile {
    /// Prepares to cook the file at `path` for [`Platform::HOST`]. By default, the item gets the
    /// file's name.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), name: None, platform: Platform::HOST, settings: String::new() }
    }

    /// Sets the name of the file's item.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Cooks for this platform.
    pub fn platform(self, platform: Platform) -> Self {
        Self { platform, ..self }
    }

    /// Sets the importer's settings, as the TOML of one rule of `lip-cook.toml` without `files`.
    pub fn settings(self, rule: &str) -> Self {
        Self { settings: rule.into(), ..self }
    }

    /// Runs the importer.
    ///
    /// # Errors
    /// If the settings or the file are not valid, or no importer handles the file.
    pub fn cook(&self) -> Result<CookedFile, CookError> {
        self.run().with_context(|| self.path.display().to_string()).map_err(CookError)
    }

    fn run(&self) -> Result<CookedFile> {
        ensure!(fs::metadata(&self.path)?.is_file(), "it is not a regular file");
        let folder = self.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let source = self.path.file_name().unwrap_or_default().to_string_lossy();
        let (importers, mut rule) =
            (Importer::built_in(), toml::from_str::<toml::Table>(&self.settings)?);
        rule.insert("files".into(), "**".into());
        let settings = Settings::of_rules(vec![rule], &importers)?;
        let (choice @ FileHandling::Import(importer), _) = settings.choice(&source) else {
            bail!("no importer takes a file of this name: choose one in the settings");
        };
        let mut world =
            World::new(Files::new(folder, Stamps::new()), settings, self.platform, DEFAULT_MEMORY);
        world.has_other_steps = false;

        let name = self.name.as_deref().unwrap_or(&source);
        let mut step = Step::new(&world, world.recipe(&source, choice))?
            .with_name_and_source(name, fs::read(&self.path)?);
        step.run(importer)?;
        let FinishedStep { unit, record, .. } = step.finish();
        let inputs =
            [self.path.clone()].into_iter().chain(record.files_read().map(|it| folder.join(it)));
        Ok(CookedFile { unit, inputs: inputs.collect(), warnings: record.warnings })
    }
}

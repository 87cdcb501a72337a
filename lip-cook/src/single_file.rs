//! Cooks one file on its own, into a unit that holds all that it needs.

use crate::{
    CookError, Importer, Platform, Step,
    cooker::DEFAULT_MEMORY,
    engine::{
        files::{Files, Stamps},
        world::World,
    },
    settings::{Choice, Settings},
    step::Finished,
};
use anyhow::{Context, Result, bail, ensure};
use lip::UnitWriter;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// One file to cook with a built-in importer, with no output folder and no cache. A model gets its own
/// copy of each texture.
///
/// ```no_run
/// let fox = lip_cook::SingleFile::new("Fox.glb").name("fox").settings("gltf.lods = 0");
/// fox.cook()?.unit.save("fox.lip")?;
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

/// What a [`SingleFile`] has cooked to.
#[derive(Debug)]
#[non_exhaustive]
pub struct CookedFile {
    /// Its items.
    pub unit: UnitWriter,
    /// The file, and each file that it has named.
    pub inputs: Vec<PathBuf>,
    /// What the importer has left out or mended.
    pub warnings: Vec<String>,
}

impl SingleFile {
    /// The file at `path`, for this machine. Its item is called as the file is.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), name: None, platform: Platform::HOST, settings: String::new() }
    }

    /// Gives its item this name.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Cooks for this platform.
    pub fn platform(self, platform: Platform) -> Self {
        Self { platform, ..self }
    }

    /// Gives it settings: the TOML of one rule of `lip-cook.toml`, without `files`.
    pub fn settings(self, rule: &str) -> Self {
        Self { settings: rule.into(), ..self }
    }

    /// Runs the importer.
    ///
    /// # Errors
    /// If the settings or the file are bad, or no importer takes it.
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
        let (choice @ Choice::Import(importer), _) = settings.choice(&source) else {
            bail!("no importer takes a file of this name: choose one in the settings");
        };
        let mut world =
            World::new(Files::new(folder, Stamps::new()), settings, self.platform, DEFAULT_MEMORY);
        world.has_other_steps = false;

        let name = self.name.as_deref().unwrap_or(&source);
        let mut step = Step::new(&world, world.recipe(&source, choice))?
            .standing_for(name, fs::read(&self.path)?);
        step.run(importer)?;
        let Finished { unit, record, .. } = step.finish();
        let inputs =
            [self.path.clone()].into_iter().chain(record.files_read().map(|it| folder.join(it)));
        Ok(CookedFile { unit, inputs: inputs.collect(), warnings: record.warnings })
    }
}

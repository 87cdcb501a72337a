//! What is cooked into where, and how.

use crate::{
    Cache, CookError, Importer, PlannedStep, Platform, Report, StepReport,
    engine::{
        files::{Files, Stamps},
        pass::{self, OnFailure},
        world::World,
    },
    settings::{self, Settings},
};
use anyhow::{Context, Result, ensure};
use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

/// The memory that the steps which run at once may take together, unless the user says otherwise.
pub(crate) const DEFAULT_MEMORY: u64 = 2 << 30;

/// With a cache on a server, this many steps run at once at least, since most of them only wait.
const STEPS_FOR_A_SERVER: usize = 16;

type OnStep = dyn Fn(&StepReport, usize, usize) + Send + Sync;

/// Cooks one folder of sources into one folder that a game can mount or pack.
///
/// The source `models/fox.glb` becomes the item of that name, in the unit `models/fox.glb.lip`.
#[must_use]
pub struct Cooker {
    pub(crate) source: PathBuf,
    pub(crate) output: PathBuf,
    pub(crate) cache: Option<Cache>,
    pub(crate) on_step: Box<OnStep>,
    platform: Platform,
    importers: Vec<Importer>,
    settings: Option<PathBuf>,
    jobs: usize,
    memory: u64,
}

impl Cooker {
    /// A cooker for this machine, with the built-in importers.
    pub fn new(source: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            output: output.into(),
            cache: None,
            on_step: Box::new(|_, _, _| ()),
            platform: Platform::HOST,
            importers: Importer::built_in(),
            settings: None,
            jobs: 0,
            memory: DEFAULT_MEMORY,
        }
    }

    /// Cooks for this platform.
    pub fn platform(self, platform: Platform) -> Self {
        Self { platform, ..self }
    }

    /// Adds an importer. It takes its files from those that were added before it.
    pub fn importer(mut self, importer: Importer) -> Self {
        self.importers.push(importer);
        self
    }

    /// Reads the settings from this file, in place of `lip-cook.toml` in the source folder.
    pub fn settings(self, file: impl Into<PathBuf>) -> Self {
        Self { settings: Some(file.into()), ..self }
    }

    /// Shares the results of steps with other cooks.
    pub fn cache(self, cache: Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Runs this many steps at once, or with 0, the default, one for each core.
    pub fn jobs(self, count: usize) -> Self {
        Self { jobs: count, ..self }
    }

    /// Holds steps back while they would take more than this together, which is 2 GiB by default.
    /// A step that needs more runs alone.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes.max(1), ..self }
    }

    /// Calls `each` on a step's own thread when the step has ended, with how many sources are done,
    /// and how many there are.
    pub fn on_step(self, each: impl Fn(&StepReport, usize, usize) + Send + Sync + 'static) -> Self {
        Self { on_step: Box::new(each), ..self }
    }

    /// Brings the output up to date, and removes the outputs of sources that have gone or failed.
    ///
    /// # Errors
    /// If the settings are bad, or a folder cannot be used. A bad source is in the report instead.
    pub fn cook(&self) -> Result<Report, CookError> {
        pass::cook_all(self, OnFailure::Remove).map_err(CookError)
    }

    /// Runs the step of one source, given by its path in the source folder. For another build tool:
    /// it keeps no state, so any number can run at once.
    ///
    /// # Errors
    /// As for [`cook`](Self::cook), or if the source is skipped.
    pub fn cook_one(&self, source: &str) -> Result<Report, CookError> {
        pass::cook_one(self, source.replace('\\', "/").trim_start_matches("./")).map_err(CookError)
    }

    /// A step for each source that is not skipped, also for those that are only part of another.
    ///
    /// # Errors
    /// As for [`cook`](Self::cook), or if a source has a name that no output can have.
    pub fn list(&self) -> Result<Vec<PlannedStep>, CookError> {
        pass::list(self).map_err(CookError)
    }

    /// The settings file, unless none was given and the source folder has none.
    pub(crate) fn settings_file(&self) -> Option<PathBuf> {
        self.settings
            .clone()
            .or_else(|| Some(self.source.join(settings::FILE_NAME)).filter(|it| it.exists()))
    }

    pub(crate) fn world(&self) -> Result<World<'_>> {
        let source =
            self.source.canonicalize().with_context(|| self.source.display().to_string())?;
        ensure!(source.is_dir(), "{}: the source must be a folder", self.source.display());
        ensure!(
            !self.output.canonicalize().is_ok_and(|output| source.starts_with(output)),
            "{}: the output would hold the sources: choose another",
            self.output.display()
        );
        let settings = match self.settings_file() {
            Some(file) => {
                let read = || Settings::parse(&fs::read(&file)?, &self.importers);
                read().with_context(|| file.display().to_string())?
            }
            None => Settings::of_rules(Vec::new(), &self.importers)?,
        };
        Ok(World::new(
            Files::new(&self.source, Stamps::new()),
            settings,
            self.platform,
            self.memory,
        ))
    }

    /// The names of the cook's own files and folders that lie among the sources.
    pub(crate) fn own_files(&self) -> Vec<String> {
        let cache = self.cache.as_ref().and_then(Cache::folder_path);
        let own = [Some(&*self.output), self.settings.as_deref(), cache];
        let name = |path: &Path| {
            let (path, source) = (path.canonicalize().ok()?, self.source.canonicalize().ok()?);
            Some(path.strip_prefix(source).ok()?.to_str()?.replace('\\', "/"))
        };
        own.into_iter().flatten().filter_map(name).chain([settings::FILE_NAME.into()]).collect()
    }

    pub(crate) fn worker_count(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        match self.jobs {
            0 if self.cache.as_ref().is_some_and(|it| it.folder_path().is_none()) => {
                cores.max(STEPS_FOR_A_SERVER)
            }
            0 => cores,
            jobs => jobs,
        }
    }
}

impl fmt::Debug for Cooker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cooker = f.debug_struct("Cooker");
        cooker.field("source", &self.source).field("output", &self.output).finish_non_exhaustive()
    }
}

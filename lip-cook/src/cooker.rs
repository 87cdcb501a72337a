//! The [`Cooker`], which holds the folders and options of a cook.

use crate::{
    Cache, CookError, CookProgress, Importer, PlannedStep, Platform, Report, StepReport,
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

/// The default limit on the memory of all steps that run at the same time.
pub(crate) const DEFAULT_MEMORY: u64 = 2 << 30;

/// The default minimum number of parallel steps when the cache is on a server, since most of them
/// only wait for the network.
const STEPS_FOR_A_SERVER: usize = 16;

type OnStep = dyn Fn(&StepReport, CookProgress) + Send + Sync;

/// Cooks one folder of sources into one folder that a game can mount or pack.
///
/// The source `models/fox.glb` becomes the item of that name, in the unit `models/fox.glb.lip`.
///
/// ```
/// use lip_cook::{Cooker, Outcome};
///
/// let folder = tempfile::tempdir()?;
/// let (art, assets) = (folder.path().join("art"), folder.path().join("assets"));
/// std::fs::create_dir(&art)?;
/// std::fs::write(art.join("title.ogg"), "music")?;
///
/// let report = Cooker::new(&art, &assets).jobs(2).cook()?;
/// assert_eq!(report.failures().count(), 0);
/// // No importer takes the file, so it is copied as a raw file.
/// assert_eq!(report.steps[0].outcome, Outcome::Copied);
/// assert!(assets.join("title.ogg").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// Creates a cooker with the built-in importers, which cooks for [`Platform::HOST`].
    pub fn new(source: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            output: output.into(),
            cache: None,
            on_step: Box::new(|_, _| ()),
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

    /// Adds an importer. If several importers match a file, the last one added is used.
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

    /// Sets how many steps run at once. The default, 0, means one for each core, and at least 16 if
    /// the cache is on a server.
    pub fn jobs(self, count: usize) -> Self {
        Self { jobs: count, ..self }
    }

    /// Limits the memory that the running steps may use together, by their own estimates. The
    /// default is 2 GiB. Steps wait until they fit, and a step that needs more than the limit runs
    /// alone.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes.max(1), ..self }
    }

    /// Calls `each` when a step has ended, on that step's thread.
    pub fn on_step(self, each: impl Fn(&StepReport, CookProgress) + Send + Sync + 'static) -> Self {
        Self { on_step: Box::new(each), ..self }
    }

    /// Brings the output up to date, and removes the outputs of sources that have gone or failed.
    ///
    /// # Errors
    /// If the settings are not valid, or a folder cannot be used. A source that fails is not an
    /// error: see [`Report::failures`].
    pub fn cook(&self) -> Result<Report, CookError> {
        pass::cook_all(self, OnFailure::Remove).map_err(CookError)
    }

    /// Runs the step of one source, given by its path in the source folder.
    ///
    /// This is for use under another build tool. It keeps no state, so any number of calls can run
    /// at once.
    ///
    /// # Errors
    /// As for [`cook`](Self::cook), or if the source is skipped.
    pub fn cook_one(&self, source: &str) -> Result<Report, CookError> {
        pass::cook_one(self, source.replace('\\', "/").trim_start_matches("./")).map_err(CookError)
    }

    /// Lists the step of each source that is not skipped, and cooks nothing. The list includes
    /// files that a full cook would leave out as part of another source.
    ///
    /// # Errors
    /// As for [`cook`](Self::cook), or if a source has a name that no output can have.
    pub fn list(&self) -> Result<Vec<PlannedStep>, CookError> {
        pass::list(self).map_err(CookError)
    }

    /// The path of the settings file, or `None` if none was given and the source folder has none.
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

    /// The names, within the source folder, of the cook's output, settings and cache. These must
    /// not be taken for sources.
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

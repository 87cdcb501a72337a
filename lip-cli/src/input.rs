//! The arguments that name a build, and an item in it.

use anyhow::{Result, anyhow, bail};
use clap::Args;
use lip::{ErrorKind, Language, MemoryClass, schema::Schema};
use lip_stream::Archive;
use lip_tools::{Build, BuildItem, OpenOptions, SourceKind};
use std::path::{Path, PathBuf};

/// The options for reading the files of a build.
#[derive(Args)]
pub(crate) struct ReadOptions {
    /// Read stripped units with this schema file, or with the types of this unit, folder or archive
    /// [default: the .schema files that come with the units].
    #[arg(long, value_name = "FILE")]
    pub(crate) schema: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) raw: RawOption,
}

#[derive(Args)]
pub(crate) struct RawOption {
    /// Treat a folder's files that match this pattern as raw files, even if they end in .lip.
    #[arg(long = "raw", value_name = "GLOB")]
    pub(crate) patterns: Vec<String>,
}

impl RawOption {
    pub(crate) fn options(&self) -> OpenOptions {
        self.patterns.iter().fold(OpenOptions::new(), OpenOptions::raw)
    }
}

impl ReadOptions {
    pub(crate) fn options(&self) -> Result<OpenOptions> {
        match &self.schema {
            Some(path) => Ok(self.raw.options().schema(schema_of(path)?)),
            None => Ok(self.raw.options()),
        }
    }
}

/// The types of a schema file, a unit, a folder or an archive.
pub(crate) fn schema_of(path: &Path) -> Result<Schema> {
    Ok(Build::open(path)?.schema()?)
}

/// The `BUILD` argument of a command that takes no patches.
#[derive(Args)]
pub(crate) struct Input {
    /// The unit, folder or archive, for any target.
    #[arg(value_name = "BUILD")]
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) reading: ReadOptions,
}

impl Input {
    /// Opens the build. A unit is opened without its language files.
    pub(crate) fn open_as_named(&self) -> Result<Build> {
        open(&self.reading.options()?.without_languages(), [&self.file])
    }

    /// The paths that the output must not overwrite.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.file].into_iter().chain(&self.reading.schema)
    }
}

/// The `--with` of a command that reads.
#[derive(Args)]
pub(crate) struct Patches {
    /// Mount this patch, DLC or mod over the build, as the game would. Repeat the option for
    /// several, in order.
    #[arg(long = "with", id = "with", value_name = "PATCH")]
    pub(crate) paths: Vec<PathBuf>,
}

/// The `BUILD` argument and the patches of a command that only reads.
#[derive(Args)]
pub(crate) struct BuildInput {
    #[command(flatten)]
    pub(crate) base: Input,
    #[command(flatten)]
    patches: Patches,
}

impl BuildInput {
    /// Opens the build. A unit is opened with its language files.
    pub(crate) fn open(&self) -> Result<Build> {
        self.open_with(self.base.reading.options()?)
    }

    /// Opens the build. A unit is opened without its language files.
    pub(crate) fn open_as_named(&self) -> Result<Build> {
        self.open_with(self.base.reading.options()?.without_languages())
    }

    fn open_with(&self, options: OpenOptions) -> Result<Build> {
        open(&options, self.paths())
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        [&self.base.file].into_iter().chain(&self.patches.paths)
    }

    /// The paths that the output must not overwrite.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths().chain(&self.base.reading.schema)
    }
}

pub(crate) fn open(
    options: &OpenOptions,
    paths: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<Build> {
    let paths: Vec<_> = paths.into_iter().collect();
    options.open(&paths).map_err(|error| match paths.iter().any(|it| it.as_ref().is_dir()) {
        true => advise_raw(error),
        false => error.into(),
    })
}

/// As `open`, but accepts a segment with a wrong mark. That is safe for a command that verifies
/// each entry.
pub(crate) fn open_to_verify<'a>(
    options: OpenOptions,
    paths: impl Iterator<Item = &'a PathBuf> + Clone,
) -> Result<Build> {
    open(&options, paths.clone()).or_else(|error| {
        match error.downcast_ref().map(lip::Error::kind) {
            Some(ErrorKind::ForeignSegment { .. }) => open(&options.salvage(), paths),
            _ => Err(error),
        }
    })
}

/// Adds advice to the error for a folder's file that has a unit's extension, but is not a unit.
pub(crate) fn advise_raw(error: lip::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotAUnit => {
            anyhow!("{error}\n  if it is data of another kind, name it with --raw")
        }
        _ => error.into(),
    }
}

/// Opens an archive, for a command that takes nothing else.
pub(crate) fn open_archive(path: &Path) -> Result<Archive> {
    match SourceKind::of(path) {
        SourceKind::Folder => {
            bail!("{}: this is a folder, and not an archive: see `lip pack`", path.display())
        }
        SourceKind::Unit if Build::open(path).is_ok() => {
            bail!("{}: this is a unit, and not an archive: see `lip info`", path.display())
        }
        _ => Ok(Archive::open(path)?),
    }
}

/// The build's only item, if it is a single value. Such an item has no name for the user to give.
pub(crate) fn single_value(build: &Build) -> Option<BuildItem<'_>> {
    build.items().next().filter(|item| build.items().len() == 1 && item.id().is_nameless())
}

/// The versions of the item `name`: all, or the one that a player of `language` gets.
pub(crate) fn find<'a>(
    build: &'a Build,
    name: &str,
    language: Option<Language>,
) -> Result<Vec<BuildItem<'a>>> {
    let versions = build.find(name)?;
    let Some(language) = language else { return Ok(versions) };
    let in_language = |language| versions.iter().find(|it| it.language() == language);
    let version = in_language(Some(language)).or(in_language(None));
    Ok(vec![*version.ok_or_else(|| anyhow!("{name:?} has no version in {language}"))?])
}

/// Refuses a `language` that `build` has nothing in.
pub(crate) fn check_language(build: &Build, language: Option<Language>) -> Result<()> {
    match language.filter(|it| !build.languages().contains(it)) {
        Some(language) => bail!("no item is in the language {language}"),
        None => Ok(()),
    }
}

/// A memory class as reports spell it.
pub(crate) fn class_name(class: MemoryClass) -> String {
    class.to_string().to_lowercase()
}

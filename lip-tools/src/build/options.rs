//! How a build is opened.

use super::Build;
use crate::{Progress, Source, Verification, source::schema_beside};
use lip::{Error, schema::Schema};
use lip_pack::__private::{Patterns, SchemaFiles};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Options for opening a [`Build`].
///
/// A stripped unit is read with the first schema that describes it. The [`schema`](Self::schema)
/// that is given here is tried first, and then the `.schema` files of the unit's folder or archive
/// and of the sources before it.
///
/// ```
/// use lip_tools::{Build, OpenOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let assets = folder.path();
/// // Another program uses the extension `.lip` too.
/// std::fs::write(assets.join("speech.lip"), "mouth shapes for a line of speech")?;
/// assert!(Build::open(assets).is_err());
///
/// let build = OpenOptions::new().raw("speech.lip").open([assets])?;
/// assert!(build.file("speech.lip").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct OpenOptions {
    pub(crate) patterns: Patterns,
    pub(crate) salvages: bool,
    pub(crate) has_languages: bool,
    schema: Option<Arc<Schema>>,
    schema_location: Option<PathBuf>,
}

impl OpenOptions {
    /// The default options, which [`Build::open`] uses.
    pub fn new() -> Self {
        let patterns = Patterns::default();
        Self { patterns, salvages: false, has_languages: true, schema: None, schema_location: None }
    }

    /// Supplies a schema for reading stripped units.
    pub fn schema(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: Some(schema.into()), ..self }
    }

    /// Also looks for schema files beside `path`. Use it when you open a temporary copy of a unit,
    /// and give the path of the original.
    pub fn schemas_beside(self, path: impl Into<PathBuf>) -> Self {
        Self { schema_location: Some(path.into()), ..self }
    }

    /// Treats a folder's files that match `pattern` as raw files, as [`lip_pack::PackOptions::raw`]
    /// does.
    pub fn raw(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.raw.push(pattern.into());
        self
    }

    /// Opens a unit without the files of its languages.
    pub fn without_languages(self) -> Self {
        Self { has_languages: false, ..self }
    }

    /// Opens the intact parts of damaged files. [`Source::damage`] then lists what is wrong.
    pub fn salvage(self) -> Self {
        Self { salvages: true, ..self }
    }

    fn schemas(&self) -> SchemaFiles {
        let mut schemas = SchemaFiles::new(self.schema.clone());
        let beside = self
            .schema_location
            .as_deref()
            .and_then(|schema_location| schema_beside(schema_location).ok()?);
        if let Some(schema) = beside {
            schemas.add(schema);
        }
        schemas
    }

    /// Opens `paths` as a game mounts them: a later path overrides the earlier ones.
    ///
    /// # Errors
    /// If a path cannot be read or its tables are damaged, an archive's segments are from different
    /// builds, or a patch does not follow its base.
    pub fn open(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Build, Error> {
        let (mut sources, mut schemas) = (Vec::new(), self.schemas());
        for path in paths {
            let mut source = Source::open(path.as_ref(), self, schemas, sources.is_empty())?;
            if !self.salvages && !source.damage.is_empty() {
                return Err(source.damage.swap_remove(0).error);
            }
            schemas = source.schemas.clone();
            sources.push(Arc::new(source));
        }
        match Build::misplaced_patches(&sources).into_iter().next() {
            Some(error) => Err(error),
            None => Ok(Build::of(sources)),
        }
    }

    /// Verifies `paths` as [`Build::verify`] does. The files need not form a build, and a file that
    /// does not open is reported in the result.
    pub fn verify(
        &self,
        paths: impl IntoIterator<Item: AsRef<Path>>,
        progress: Progress<'_>,
    ) -> Verification {
        let (options, mut schemas) = (self.clone().salvage(), self.schemas());
        let open = |path: &Path| {
            let source = Source::open(path, &options, schemas.clone(), false);
            let source = source.map_err(|error| (path.to_owned(), error))?;
            // A patch need not repeat the schema files of its base, so they are passed on.
            if source.archive().is_some() {
                schemas = source.schemas.clone();
            }
            Ok(Arc::new(source))
        };
        let paths: Vec<_> = paths.into_iter().collect();
        Verification::of(paths.iter().map(AsRef::as_ref).map(open).collect(), progress)
    }
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self::new()
    }
}

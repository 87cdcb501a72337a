//! How a build is opened.

use super::Build;
use crate::{Progress, Source, Verification, source::schema_beside};
use lip::{Error, schema::Schema};
use lip_pack::__private::{Patterns, SchemaFiles};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Opens a [`Build`].
///
/// A stripped unit is read by the first schema that describes it: the one that is given here, or any
/// `.schema` file of its folder or archive, or of a source below that.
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
    /// The options of [`Build::open`].
    pub fn new() -> Self {
        let patterns = Patterns::default();
        Self { patterns, salvages: false, has_languages: true, schema: None, schema_location: None }
    }

    /// Reads stripped units by `schema`.
    pub fn schema(self, schema: impl Into<Arc<Schema>>) -> Self {
        Self { schema: Some(schema.into()), ..self }
    }

    /// Also looks for schema files beside `path`, which is where a temporary copy of a unit belongs.
    pub fn schemas_beside(self, path: impl Into<PathBuf>) -> Self {
        Self { schema_location: Some(path.into()), ..self }
    }

    /// Takes the files of a folder that match `pattern` as raw files, as [`lip_pack::PackOptions::raw`] does.
    pub fn raw(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.raw.push(pattern.into());
        self
    }

    /// Opens a unit without the files of its languages.
    pub fn without_languages(self) -> Self {
        Self { has_languages: false, ..self }
    }

    /// Opens what is left of damaged files, and notes the rest as [`Source::damage`].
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

    /// Opens `paths` as a game mounts them: a later one overrides those before it.
    ///
    /// # Errors
    /// If one cannot be read, its tables are damaged, its segments are of different builds, or it is
    /// a patch that does not follow its base.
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

    /// As [`Build::verify`], for files that need not open or belong together.
    pub fn verify(
        &self,
        paths: impl IntoIterator<Item: AsRef<Path>>,
        progress: Progress<'_>,
    ) -> Verification {
        let (options, mut schemas) = (self.clone().salvage(), self.schemas());
        let open = |path: &Path| {
            let source = Source::open(path, &options, schemas.clone(), false);
            let source = source.map_err(|error| (path.to_owned(), error))?;
            // A patch leaves the schema files to its base.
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

//! `lip.open` and `lip.Build`.

use crate::{error::Result, item::Item, schema::Schema};
use lip::{
    ErrorKind, ItemId, Language,
    value::{UnitItem, json::Names},
};
use lip_tools::{ItemReader, OpenOptions};
use pyo3::prelude::*;
use std::{
    io::{self, Read},
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
    vec,
};

/// What a build shares with its items, which may outlive it.
pub(crate) struct OpenBuild {
    pub(crate) files: lip_tools::Build,
    reader: Mutex<ItemReader>,
    names: OnceLock<Names>,
}

impl OpenBuild {
    /// Reads one of the build's items.
    pub(crate) fn read(&self, id: ItemId, language: Option<Language>) -> lip::Result<UnitItem> {
        let item = self.files.item(id, language).expect("the build has listed the item");
        self.reader.lock().expect("reading does not panic").read(item)
    }

    /// The names for references whose own units do not have them.
    pub(crate) fn names(&self) -> &Names {
        self.names.get_or_init(|| self.files.names())
    }
}

/// A unit, a folder, an archive, or a game with its patches and mods.
#[pyclass(module = "lip", frozen)]
pub(crate) struct Build(Arc<OpenBuild>);

/// Opens a unit, a folder or an archive. Each of `overrides` lies over those before it.
#[pyfunction]
#[pyo3(signature = (path, *overrides, schema = None))]
pub(crate) fn open(
    py: Python<'_>,
    path: PathBuf,
    overrides: Vec<PathBuf>,
    schema: Option<&Schema>,
) -> Result<Build> {
    let options =
        schema.iter().map(|it| it.0.clone()).fold(OpenOptions::new(), OpenOptions::schema);
    let files = py.detach(|| options.open([path].into_iter().chain(overrides)))?;
    Ok(Build(Arc::new(OpenBuild { files, reader: Mutex::default(), names: OnceLock::new() })))
}

#[pymethods]
impl Build {
    /// Every item, once for each of its languages.
    fn items(&self) -> Items {
        let all: Vec<_> = self.0.files.items().map(|item| (item.id(), item.language())).collect();
        Items { build: self.0.clone(), rest: all.into_iter() }
    }

    /// The item of this name, in `language` or else as all languages share it.
    #[pyo3(signature = (name, language = None))]
    fn item(&self, name: &str, language: Option<&str>) -> Result<Item> {
        let language: Option<Language> = language.map(str::parse).transpose()?;
        let versions = self.0.files.find(name)?;
        let version_for = |language| versions.iter().find(|item| item.language() == language);
        let Some(&item) = version_for(language).or_else(|| version_for(None)) else {
            let all: Vec<_> = versions.iter().map(ToString::to_string).collect();
            let what = format!("choose a language that the item has: {}", all.join(", "));
            return Err(not_found(what).into());
        };
        Ok(Item::of_build(&self.0, item))
    }

    /// The names of the raw files.
    fn files(&self) -> Vec<&str> {
        self.0.files.files().map(|file| &*file.entry().name).collect()
    }

    /// The bytes of a raw file.
    fn read_file(&self, py: Python<'_>, name: &str) -> Result<Vec<u8>> {
        let file = self.0.files.file(name).ok_or_else(|| {
            let nearest = lip_tools::nearest_name(name, self.files());
            let hint = nearest.map(|it| format!("; the nearest name is {it:?}"));
            not_found(format!("no raw file is called {name:?}{}", hint.unwrap_or_default()))
        })?;
        py.detach(|| {
            let mut bytes = Vec::new();
            let read = file.open()?.read_to_end(&mut bytes);
            read.map_err(|error| lip::Error::from(error).in_file(name))?;
            Ok(bytes)
        })
    }

    /// The types of all units.
    #[getter]
    fn schema(&self, py: Python<'_>) -> Result<Schema> {
        py.detach(|| Ok(Schema(self.0.files.schema()?.into())))
    }

    /// The platform that the units are for, unless there is no unit.
    #[getter]
    fn target(&self) -> Option<String> {
        self.0.files.target().map(|target| target.name().to_string())
    }

    /// The languages that any item has.
    #[getter]
    fn languages(&self) -> Vec<String> {
        self.0.files.languages().iter().map(ToString::to_string).collect()
    }

    fn __repr__(&self) -> String {
        let paths: Vec<_> =
            self.0.files.sources().map(|it| it.path().display().to_string()).collect();
        format!("<lip.Build of {}>", paths.join(" + "))
    }
}

fn not_found(message: String) -> ErrorKind {
    ErrorKind::Io(io::Error::new(io::ErrorKind::NotFound, message))
}

/// The iterator of `Build.items`. It keeps no item, so a loop holds one value at a time.
#[pyclass(module = "lip")]
struct Items {
    build: Arc<OpenBuild>,
    rest: vec::IntoIter<(ItemId, Option<Language>)>,
}

#[pymethods]
impl Items {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self) -> Option<Item> {
        let (id, language) = self.rest.next()?;
        self.build.files.item(id, language).map(|item| Item::of_build(&self.build, item))
    }
}

//! `lip.Item`.

use crate::{
    build::OpenBuild, error::Result, from_python::build_item, options::class_name,
    to_python::to_python,
};
use lip::{
    __private::{ExternalItem, spell},
    ItemId, Language, Target,
    value::{UnitItem, json::Names},
};
use lip_tools::BuildItem;
use pyo3::prelude::*;
use std::sync::{Arc, Mutex, MutexGuard};

/// An item of a file or of a running game.
#[pyclass(module = "lip", frozen)]
pub(crate) struct Item {
    /// The item's name, or `#` and its hashes if that has been stripped.
    #[pyo3(get)]
    name: String,
    /// The name of the item's type.
    #[pyo3(get, name = "type")]
    type_name: String,
    /// Where the item is meant to live.
    #[pyo3(get)]
    memory_class: &'static str,
    /// Whether the item may give its bytes back once the engine has taken them.
    #[pyo3(get)]
    transient: bool,
    /// The item's size in memory, in bytes.
    #[pyo3(get)]
    size: usize,
    pub(crate) language: Option<Language>,
    origin: Origin,
    /// Made when Python first asks for it, and perhaps edited since.
    value: Mutex<Option<Py<PyAny>>>,
}

enum Origin {
    Build(Arc<OpenBuild>, ItemId),
    Game(UnitItem),
}

impl Item {
    /// `item` is one of `build`'s.
    pub(crate) fn of_build(build: &Arc<OpenBuild>, item: BuildItem<'_>) -> Self {
        let (id, entry) = (item.id(), item.entry());
        let ty = id.type_hash();
        Self {
            name: spell(id, entry.name).into(),
            type_name: build.files.type_name(ty).map_or_else(|| ty.to_string(), String::from),
            memory_class: class_name(entry.class),
            transient: entry.transient,
            size: entry.size,
            language: item.language(),
            origin: Origin::Build(build.clone(), id),
            value: Mutex::default(),
        }
    }

    pub(crate) fn of_game(item: UnitItem, type_name: String) -> Self {
        Self {
            name: spell(item.id(), item.name()).into(),
            type_name,
            memory_class: class_name(item.class),
            transient: item.transient,
            size: item.bytes().len(),
            language: None,
            origin: Origin::Game(item),
            value: Mutex::default(),
        }
    }

    /// No Python code may run while this is held, not even that of a value which is dropped.
    fn lock_value(&self) -> MutexGuard<'_, Option<Py<PyAny>>> {
        self.value.lock().expect("nothing panics with the lock")
    }

    fn known_value(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.lock_value().as_ref().map(|value| value.clone_ref(py))
    }

    fn stored(&self) -> Result<UnitItem, lip::Error> {
        match &self.origin {
            Origin::Build(build, id) => build.read(*id, self.language),
            Origin::Game(item) => Ok(item.clone()),
        }
    }

    /// The item with its value as Python has it now. If Python has looked at the value, that is laid
    /// out anew for `target`.
    pub(crate) fn with_edits(
        &self,
        py: Python<'_>,
        target: Target,
        interns_strings: bool,
    ) -> Result<UnitItem> {
        let stored = py.detach(|| self.stored())?;
        let Some(value) = self.known_value(py) else { return Ok(stored) };
        let (schema, root) = (stored.value()?.schema(), stored.value()?.root().node_id());
        let item = ExternalItem { schema, root, name: &self.name, target, interns_strings };
        let edited = build_item(&item, value.into_bound(py))?;
        Ok(stored.with_value(edited.value()?.clone()))
    }

    fn read_value(&self, py: Python<'_>) -> Result<Py<PyAny>> {
        let no_names = Names::default();
        let (value, names) = py.detach(|| -> Result<_> {
            let item = self.stored()?;
            // Buffers then have the byte order that `memoryview` can read.
            let value = item.value().and_then(|value| value.to_target(Target::HOST));
            let value = value.and_then(|value| value.check_expansion().map(|()| value));
            let names = match &self.origin {
                Origin::Build(build, _) => build.names(),
                Origin::Game(_) => &no_names,
            };
            Ok((value.map_err(|error| item.blame(error))?, names))
        })?;
        Ok(to_python(py, &value, names)?.unbind())
    }
}

#[pymethods]
impl Item {
    /// The item's value, which is read when it is first asked for.
    #[getter]
    fn value(&self, py: Python<'_>) -> Result<Py<PyAny>> {
        let value = self.known_value(py).map_or_else(|| self.read_value(py), Ok)?;
        // Another thread may have been faster.
        Ok(self.lock_value().get_or_insert_with(|| value.clone_ref(py)).clone_ref(py))
    }

    #[setter]
    fn set_value(&self, value: Py<PyAny>) {
        let _dropped_after_the_lock = self.lock_value().replace(value);
    }

    /// The item's language, unless all languages share the item.
    #[getter]
    fn language(&self) -> Option<&str> {
        self.language.as_ref().map(Language::as_str)
    }

    /// The earlier names that lead to the item.
    #[getter]
    fn former_names(&self, py: Python<'_>) -> Result<Vec<String>> {
        py.detach(|| Ok(self.stored()?.former_names().map(String::from).collect()))
    }

    fn __repr__(&self) -> String {
        let language = self.language.map(|language| format!(" ({language})")).unwrap_or_default();
        format!("<lip.Item {}:{}{language}>", self.type_name, self.name)
    }
}

//! `lip.UnitWriter`.

use crate::{
    error::{Exception, Result, warn},
    from_python::{build_item, type_name_of},
    item::Item,
    options::{OneOrMore, class_named, compression_named},
    schema::Schema,
};
use lip::{
    __private::{ExternalItem, spell, spelling},
    ErrorKind, ItemOptions, Target, schema,
    value::UnitItem,
};
use pyo3::{
    prelude::*,
    types::{PyBytes, PyString},
};
use std::{
    collections::{HashMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

/// Writes items into a load unit.
#[pyclass(module = "lip", frozen)]
pub(crate) struct UnitWriter {
    schema: Arc<schema::Schema>,
    /// The types that `add` takes.
    roots: Vec<schema::NodeId>,
    target: Target,
    interns_strings: bool,
    unit: Mutex<lip::UnitWriter>,
}

impl UnitWriter {
    /// Runs `work` on the unit without the GIL. No thread waits for the lock while it has the GIL, so
    /// the two cannot deadlock.
    fn with_unit<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut lip::UnitWriter) -> Result<T, lip::Error> + Send,
    ) -> Result<T> {
        Ok(py.detach(|| work(&mut self.unit.lock().expect("writing does not panic")))?)
    }
}

#[pymethods]
impl UnitWriter {
    #[new]
    #[pyo3(signature = (
        schema, target = "host", *, compression = "balanced", threads = 1, block_size = None,
        memory_class = None, chunk_sizes = None, intern_strings = false, check_ranges = false,
        strip = false, spool_beside = None,
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        schema: &Schema,
        target: &str,
        compression: &str,
        threads: usize,
        block_size: Option<usize>,
        memory_class: Option<&str>,
        chunk_sizes: Option<HashMap<String, usize>>,
        intern_strings: bool,
        check_ranges: bool,
        strip: bool,
        spool_beside: Option<PathBuf>,
    ) -> Result<Self> {
        let target = target.parse()?;
        let mut unit = lip::UnitWriter::new(target)
            .compression(compression_named(compression)?)
            .threads(threads)
            .block_size(block_size.unwrap_or(lip::UnitWriter::DEFAULT_BLOCK_SIZE));
        if let Some(class) = memory_class {
            unit = unit.class(class_named(class)?);
        }
        for (class, size) in chunk_sizes.unwrap_or_default() {
            unit = unit.chunk_size(class_named(&class)?, size);
        }
        if check_ranges {
            unit = unit.check_ranges();
        }
        if strip {
            unit = unit.strip();
        }
        if let Some(path) = spool_beside {
            unit = unit.spool_beside(path)?;
        }
        let roots = schema.roots_of_the_game();
        let schema = schema.0.clone();
        Ok(Self { schema, roots, target, interns_strings: intern_strings, unit: unit.into() })
    }

    /// Adds an item, and returns its name, which is what a reference to the item holds.
    #[pyo3(signature = (
        name, r#type, value = None, /, *, language = None, memory_class = None, transient = None,
        former_names = OneOrMore::default(),
    ))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn add<'a>(
        &self,
        name: &'a str,
        r#type: Bound<'_, PyAny>,
        value: Option<Bound<'_, PyAny>>,
        language: Option<&str>,
        memory_class: Option<&str>,
        transient: Option<bool>,
        former_names: OneOrMore<String>,
    ) -> Result<&'a str> {
        let py = r#type.py();
        let type_name = type_name_of(&r#type)?;
        let value = match value {
            Some(value) => value,
            None if r#type.is_instance_of::<PyString>() => py.None().into_bound(py),
            // `add(name, Mesh(...))` has the value in the place of the type.
            None => r#type,
        };
        let mut options = ItemOptions::new();
        if let Some(language) = language {
            options = options.language(language.parse()?);
        }
        if let Some(class) = memory_class {
            options = options.class(class_named(class)?);
        }
        if let Some(transient) = transient {
            options = options.transient(transient);
        }
        let Self { schema, target, interns_strings, .. } = self;
        let root = spelling::root(
            schema,
            "an item type of the schema",
            self.roots.iter().copied(),
            &type_name,
        )?;
        let (target, interns_strings) = (*target, *interns_strings);
        let mut item =
            build_item(&ExternalItem { schema, root, name, target, interns_strings }, value)?;
        for former_name in &former_names.0 {
            item.add_former_name(former_name).map_err(|kind| item.blame(kind.into()))?;
        }
        self.with_unit(py, move |unit| unit.copy_with(&item, options))?;
        Ok(name)
    }

    /// Adds an item that has been read, with its options and any changes to its value.
    #[pyo3(signature = (item, /, *, name = None))]
    fn copy(&self, py: Python<'_>, item: &Item, name: Option<&str>) -> Result<()> {
        let options = item.language.into_iter().fold(ItemOptions::new(), ItemOptions::language);
        let item = item.with_edits(py, self.target, self.interns_strings)?;
        let (value, ty) = (item.value().map_err(|error| item.blame(error))?, item.id().type_hash());
        if self.schema.version(ty).is_some_and(|ours| Some(ours) != value.schema().version(ty)) {
            let name = value.root().ty().name.clone();
            return Err(item.blame(ErrorKind::MixedVersions { name }.into()).into());
        }
        let item = match name {
            Some(name) => renamed(&item, name).map_err(|error| item.blame(error))?,
            None => item,
        };
        self.with_unit(py, move |unit| unit.copy_with(&item, options))
    }

    /// Saves the unit, with a file beside it for each language.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("lip")) {
            let path = path.display();
            warn(py, format!("{path} does not end in .lip, so in a folder it is a raw file"))?;
        }
        self.with_unit(py, |unit| {
            make_folder_of(&path)?;
            let old_files = language_files(&path);
            unit.save(&path)?;
            // Once no unit lists it, a language's file would count as a unit that all languages share.
            for file in old_files.difference(&language_files(&path)).filter(|it| it.exists()) {
                fs::remove_file(file).map_err(|it| lip::Error::from(it).in_file(file.display()))?;
            }
            Ok(())
        })
    }

    /// The bytes of a unit that has no languages.
    pub(crate) fn to_bytes(&self, py: Python<'_>) -> Result<Py<PyBytes>> {
        self.with_unit(py, |unit| {
            // Knowing the size saves a copy.
            let mut size = ByteCount(0);
            unit.write_to(&mut size)?;
            Ok(Python::attach(|py| {
                let fill = |bytes: &mut [u8]| {
                    Ok(py.detach(|| unit.write_to(bytes)).map_err(Exception::from)?)
                };
                PyBytes::new_with(py, size.0, fill).map(Bound::unbind)
            }))
        })?
        .map_err(Exception::from)
    }

    fn __repr__(&self) -> String {
        format!("<lip.UnitWriter for {}>", self.target.name())
    }
}

/// `item` under `name`. Its present name becomes a former one, and `name` is no longer one.
fn renamed(item: &UnitItem, name: &str) -> Result<UnitItem, lip::Error> {
    let mut new = UnitItem::new(name, item.value()?.clone());
    (new.class, new.transient) = (item.class, item.transient);
    let present = (item.id(), spell(item.id(), item.name()));
    for (id, former_name) in item.former_ids().zip(item.former_names()).chain([present]) {
        if id != new.id() {
            new.add_former_name(&former_name)?;
        }
    }
    Ok(new)
}

/// The files of the languages that the unit at `path` lists, or none if no valid unit is there.
fn language_files(path: &Path) -> HashSet<PathBuf> {
    if path.is_file()
        && let Ok(unit) = lip::value::UnitReader::open(path)
    {
        return unit.head().languages().map(|language| language.file_for(path)).collect();
    }
    HashSet::new()
}

/// Makes the folder that `file` is to be in, as the command `lip` does for its outputs.
pub(crate) fn make_folder_of(file: &Path) -> Result<(), lip::Error> {
    let Some(folder) = file.parent() else { return Ok(()) };
    fs::create_dir_all(folder).map_err(|error| lip::Error::from(error).in_file(folder.display()))
}

/// Counts the bytes that are written to it.
struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

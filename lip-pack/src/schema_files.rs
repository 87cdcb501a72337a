//! Finds the schema of a stripped unit among those that come with its build.

use lip::{UnitHead, schema::Schema, value::UnitReader};
use lip_stream::{
    Archive,
    archive::{Contents, FileEntry},
};
use std::{io::Read, path::Path, sync::Arc};

/// The schemas that stripped units may be read by.
#[derive(Clone, Debug, Default)]
pub struct SchemaFiles {
    /// The schema that the user has given.
    given: Option<Arc<Schema>>,
    found: Vec<Arc<Schema>>,
    /// The union of the schemas in `found` that agree. It describes a unit that a packer has merged
    /// from several units.
    union: Arc<Schema>,
}

impl SchemaFiles {
    /// Starts with only the `given` schema, which takes priority over all that are added.
    #[must_use]
    pub fn new(given: Option<Arc<Schema>>) -> Self {
        Self { given, ..Self::default() }
    }

    /// Whether a raw file has the extension `.schema`.
    #[must_use]
    pub fn has_schema_extension(file: &FileEntry) -> bool {
        Path::new(&file.name).extension().is_some_and(|it| it == "schema")
    }

    /// Adds a schema.
    pub fn add(&mut self, schema: Schema) {
        if let Ok(union) = self.union.union(&schema) {
            self.union = union.into();
        }
        self.found.push(schema.into());
    }

    /// Adds the schema files of a folder. A `.schema` file that holds no schema is ignored.
    pub fn add_folder(&mut self, folder: &Path, contents: &Contents) {
        let files = contents.files.iter().filter(|file| Self::has_schema_extension(file));
        files.flat_map(|file| Schema::open(folder.join(&file.name))).for_each(|it| self.add(it));
    }

    /// Adds the schema files of an archive, each from its first intact copy.
    pub fn add_archive(&mut self, archive: &Archive) {
        for file in archive.contents().files.iter().filter(|file| Self::has_schema_extension(file))
        {
            let read = |&copy: &u64| Self::read(archive.reader(copy, file.size), file.size);
            if let Some(schema) = file.copies.iter().find_map(read) {
                self.add(schema);
            }
        }
    }

    /// Reads a schema file of `size` bytes. Returns `None` if the bytes are not one.
    pub fn read(mut source: impl Read, size: u64) -> Option<Schema> {
        Schema::from_bytes(UnitHead::read(&mut source, size).ok()?.as_bytes()).ok()
    }

    /// Whether `schema` has the versions of all types that the unit with `head` uses.
    #[must_use]
    pub fn describes(schema: &Schema, head: &UnitHead) -> bool {
        head.types().all(|(id, version)| schema.version(id) == Some(version))
    }

    /// Gives a stripped `unit` the first schema that describes it. If none does, the unit gets the
    /// user's schema, so that reading it reports the mismatch.
    #[must_use]
    pub fn attach<'a>(&self, unit: UnitReader<'a>) -> UnitReader<'a> {
        let mut all = self.given.iter().chain(&self.found).chain([&self.union]);
        let fitting = all.find(|schema| Self::describes(schema, unit.head()));
        match fitting.or(self.given.as_ref()) {
            Some(schema) if unit.head().is_stripped() => unit.with_schema(schema.clone()),
            _ => unit,
        }
    }
}

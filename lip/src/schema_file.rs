//! Schema files. A schema file is a unit without items, so any unit that is not stripped can serve
//! as one.

use crate::{
    Error, Target,
    format::{Tables, TypeRecord},
    limits::MIN_ITEM_ALIGN,
    schema::Schema,
    value::UnitReader,
};
use alloc::{vec, vec::Vec};

impl Schema {
    /// The schema as a file.
    ///
    /// # Errors
    /// If the schema exceeds the size limit of a unit's head.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let types = self.roots().map(|(root, version)| TypeRecord::new(self[root].id, version));
        let (types, schema) = (&types.collect::<Vec<_>>(), Some(&self.encode()?));
        let tables = Tables { types, schema, ..Tables::default() };
        let mut head = vec![0; tables.size(MIN_ITEM_ALIGN)?];
        tables.write(Target::LE64, &mut head);
        Ok(head)
    }

    /// Reads a schema file, or the schema of a unit.
    ///
    /// # Errors
    /// If the file is damaged or stripped.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        UnitReader::from_bytes(bytes)?.head().view().schema()
    }

    /// Saves the schema at `path`, and replaces any old file atomically.
    ///
    /// # Errors
    /// As for [`to_bytes`](Self::to_bytes), or if writing fails.
    #[cfg(feature = "std")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        crate::StagedFile::replace(path, &self.to_bytes()?)
    }

    /// Reads the schema file at `path`, or the schema of the unit there.
    ///
    /// # Errors
    /// As for [`from_bytes`](Self::from_bytes), or if reading fails.
    #[cfg(feature = "std")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let schema = UnitReader::open(&path)?.head().view().schema();
        schema.map_err(|error| error.in_file(path.as_ref().display()))
    }
}

//! Finds the schema that a unit is read by, and checks that it is the unit's.

use super::UnitReader;
use crate::{Error, ErrorKind, schema::Schema};
use alloc::{string::ToString, sync::Arc};

pub(super) enum SchemaState {
    Unread,
    Given(Arc<Schema>),
    /// The schema has been checked against the unit's types.
    Checked(Arc<Schema>),
    Absent,
}

/// Where the schema of the stripped unit at `path` is looked for, in order.
#[cfg(feature = "std")]
#[doc(hidden)] // For `lip-tools`.
#[must_use]
pub fn schema_paths(path: &std::path::Path) -> [std::path::PathBuf; 3] {
    let common = path.with_extension("").with_extension("schema");
    [path.with_extension("schema"), common, path.with_file_name("types.schema")]
}

impl UnitReader<'_> {
    /// The schema that the unit's values are read by. Returns `None` if the unit is stripped and no
    /// schema was given or found.
    ///
    /// # Errors
    /// If that schema is damaged, or describes other versions of the unit's types.
    pub fn schema(&mut self) -> Result<Option<Arc<Schema>>, Error> {
        let found = match &self.schema {
            SchemaState::Checked(schema) => return Ok(Some(schema.clone())),
            SchemaState::Absent => return Ok(None),
            SchemaState::Given(schema) => Some(schema.clone()),
            SchemaState::Unread => self.find_schema().map_err(|it| self.blame(it))?.map(Arc::new),
        };
        if let Some(schema) = &found
            && let Some(other) =
                self.types.iter().find(|it| schema.version(it.id()) != Some(it.version()))
        {
            let name = schema.type_name(other.id());
            let name = name.map_or_else(|| other.id().to_string(), ToString::to_string);
            return Err(self.blame(ErrorKind::SchemaMismatch { name }.into()));
        }
        self.schema = found.clone().map_or(SchemaState::Absent, SchemaState::Checked);
        Ok(found)
    }

    fn find_schema(&self) -> Result<Option<Schema>, Error> {
        if !self.head.is_stripped() {
            return self.head.view().schema().map(Some);
        }
        #[cfg(feature = "std")]
        if let Some(path) = &self.path {
            let mut places = schema_paths(path).into_iter();
            return places.find(|it| it.is_file()).map(Schema::open).transpose();
        }
        Ok(None)
    }
}

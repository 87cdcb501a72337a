//! `lip.Schema`.

use crate::error::Result;
use lip::schema::{self, NodeId};
use lip_tools::OpenOptions;
use pyo3::prelude::*;
use std::{path::PathBuf, sync::Arc};

/// The types of a game.
#[pyclass(module = "lip", frozen)]
pub(crate) struct Schema(pub(crate) Arc<schema::Schema>);

impl Schema {
    /// The roots, without those that LIP has registered for its own files.
    pub(crate) fn roots_of_the_game(&self) -> Vec<NodeId> {
        let types = lip_tools::types_of_the_game(&self.0);
        self.0.roots().map(|(root, _)| root).filter(|root| types.contains(root)).collect()
    }
}

#[pymethods]
impl Schema {
    /// Reads a schema file, or the types of a unit, a folder or an archive.
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        py.detach(|| {
            let build = OpenOptions::new().without_languages().open([path])?;
            Ok(Self(build.schema()?.into()))
        })
    }

    /// The types of `lip-assets`.
    #[staticmethod]
    fn assets() -> Result<Self> {
        let models = schema::Schema::of::<lip_assets::Model>()?;
        Ok(Self(models.union(&schema::Schema::of::<lip_assets::VoxelScene>()?)?.into()))
    }

    /// The names of the item types, and of the implementors of polymorphic traits.
    #[getter]
    fn types(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.roots_of_the_game().into_iter().map(|root| &*self.0[root].name).collect();
        names.sort_unstable();
        names
    }

    fn __or__(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.union(&other.0)?.into()))
    }

    fn __repr__(&self) -> String {
        format!("<lip.Schema of {}>", self.types().join(", "))
    }
}

//! The native part of the Python package `lip`. `python/lip/_lip.pyi` documents what Python sees.

mod build;
mod classes;
mod client;
mod error;
mod from_python;
mod item;
mod options;
mod pack;
mod plain;
mod schema;
mod to_python;
mod writer;

#[pyo3::pymodule]
mod _lip {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use crate::{
        build::{Build, open},
        classes::python_classes,
        client::Client,
        item::Item,
        pack::pack,
        schema::Schema,
        to_python::Buffer,
        writer::UnitWriter,
    };
}

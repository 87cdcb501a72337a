//! Arguments that Python gives as text, or as either one value or several.

use crate::error::Result;
use lip::{__private::spelling::none_of, Compression, MemoryClass};
use pyo3::prelude::*;

pub(crate) fn class_name(class: MemoryClass) -> &'static str {
    match class {
        MemoryClass::Auxiliary => "auxiliary",
        MemoryClass::Gpu => "gpu",
        _ => "main",
    }
}

pub(crate) fn class_named(name: &str) -> Result<MemoryClass> {
    choose("a memory class", &MemoryClass::ALL, class_name, name)
}

pub(crate) fn compression_named(name: &str) -> Result<Compression> {
    choose("a compression", Compression::ALL, Compression::name, name)
}

fn choose<T: Copy>(what: &str, all: &[T], name_of: fn(T) -> &'static str, name: &str) -> Result<T> {
    let found = all.iter().copied().find(|&choice| name_of(choice).eq_ignore_ascii_case(name));
    Ok(found.ok_or_else(|| none_of(what, all.iter().copied().map(name_of), name))?)
}

/// A sequence of names or paths, for which a single one may stand.
#[derive(Default)]
pub(crate) struct OneOrMore<T>(pub(crate) Vec<T>);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for OneOrMore<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match value.extract::<T>() {
            Ok(only) => Ok(Self(vec![only])),
            // A length that is only claimed reserves no memory this way.
            Err(_) => value
                .try_iter()?
                .map(|it| it?.extract().map_err(Into::into))
                .collect::<PyResult<_>>()
                .map(Self),
        }
    }
}

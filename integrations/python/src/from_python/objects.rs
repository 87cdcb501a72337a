//! What kind of object Python has given. `_forms.py` answers for all but the built-in kinds.

use crate::error::mismatch;
use lip::ErrorKind;
use pyo3::{
    intern,
    prelude::*,
    sync::PyOnceLock,
    types::{PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple},
};

pub(super) type Object<'py> = Bound<'py, PyAny>;

/// Why an object gives no value.
pub(super) enum Refusal {
    /// The object does not suit the type.
    Value(ErrorKind),
    /// Python's own code has raised an exception.
    Raised(PyErr),
}

impl From<ErrorKind> for Refusal {
    fn from(kind: ErrorKind) -> Self {
        Self::Value(kind)
    }
}

impl From<PyErr> for Refusal {
    fn from(error: PyErr) -> Self {
        Self::Raised(error)
    }
}

/// The error for a `value` that is not what was `expected`.
pub(super) fn unexpected(value: &Object<'_>, expected: impl Into<String>) -> ErrorKind {
    let found = value
        .py()
        .import("lip._forms")
        .and_then(|forms| forms.call_method1("describe", (value,))?.extract::<String>());
    mismatch(expected, found.unwrap_or_else(|_| "an object that cannot be shown".into()))
}

pub(super) fn text<'a>(value: &'a Object<'_>, expected: &str) -> Result<&'a str, Refusal> {
    Ok(value.cast::<PyString>().map_err(|_| unexpected(value, expected))?.to_str()?)
}

pub(super) fn is_list_or_tuple(value: &Object<'_>) -> bool {
    value.is_exact_instance_of::<PyList>() || value.is_exact_instance_of::<PyTuple>()
}

/// The length of `value`, if it has elements by number. Text and bytes are no lists of values.
pub(super) fn sequence_len(value: &Object<'_>) -> PyResult<Option<usize>> {
    let has = |method| value.get_type().hasattr(method);
    let is_sequence = is_list_or_tuple(value)
        || (!value.is_instance_of::<PyString>()
            && !value.is_instance_of::<PyBytes>()
            && !value.is_instance_of::<PyByteArray>()
            && value.cast::<PyMapping>().is_err()
            && has(intern!(value.py(), "__len__"))?
            && has(intern!(value.py(), "__getitem__"))?);
    is_sequence.then(|| value.len()).transpose()
}

/// The members of `value` by their names, if it has names for them.
pub(super) fn named_members<'py>(value: &Object<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
    static MEMBERS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Ok(dict) = value.cast_exact::<PyDict>() {
        return Ok(Some(dict.clone()));
    }
    if is_list_or_tuple(value)
        || value.is_exact_instance_of::<PyInt>()
        || value.is_exact_instance_of::<PyFloat>()
        || value.is_exact_instance_of::<PyString>()
    {
        return Ok(None);
    }
    Ok(MEMBERS.import(value.py(), "lip._forms", "members")?.call1((value,))?.extract()?)
}

/// The name and the payload of `value`, if it has the form of a variant or an implementor.
pub(super) fn choice<'py>(value: &Object<'py>) -> PyResult<Option<(String, Object<'py>)>> {
    static CHOICE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    CHOICE.import(value.py(), "lip._forms", "choice")?.call1((value,))?.extract()
}

/// The name of the type or the variant that `value` stands for, if it is a dataclass or an instance of one.
pub(super) fn type_name(value: &Object<'_>) -> PyResult<Option<String>> {
    static TYPE_NAME: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    TYPE_NAME.import(value.py(), "lip._forms", "type_name")?.call1((value,))?.extract()
}

/// The flags of `value`, joined by `|`, if it has the form of a flag set.
pub(super) fn joined_flags(value: &Object<'_>) -> PyResult<Option<String>> {
    static FLAGS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    FLAGS.import(value.py(), "lip._forms", "flags")?.call1((value,))?.extract()
}

/// Whether `value` is `lip.DEFAULT`.
pub(super) fn is_default(value: &Object<'_>) -> PyResult<bool> {
    static DEFAULT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(value.is(DEFAULT.import(value.py(), "lip._forms", "DEFAULT")?))
}

//! Turns LIP's errors into Python's exceptions.

use lip::ErrorKind;
use lip_stream::live::{self, Reason};
use pyo3::{import_exception, prelude::*};

import_exception!(lip._errors, Error);
import_exception!(lip._errors, NotFoundError);
import_exception!(lip._errors, DamagedError);
import_exception!(lip._errors, OutdatedError);
import_exception!(lip._errors, LinkError);

/// An exception that `?` can make from any of LIP's errors, with or without the GIL.
pub(crate) struct Exception(PyErr);

pub(crate) type Result<T, E = Exception> = std::result::Result<T, E>;

pub(crate) fn mismatch(expected: impl Into<String>, found: impl Into<String>) -> ErrorKind {
    ErrorKind::Mismatch { expected: expected.into(), found: found.into() }
}

/// Issues a `PackWarning`, which the user may have turned into an exception.
pub(crate) fn warn(py: Python<'_>, message: String) -> PyResult<()> {
    let category = py.import("lip._errors")?.getattr("PackWarning")?;
    py.import("warnings")?.call_method1("warn", (message, category)).map(drop)
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<lip::Error> for Exception {
    fn from(error: lip::Error) -> Self {
        let arguments = (
            error.to_string(),
            error.file().map(String::from),
            error.item().map(|id| lip::__private::spell(id, error.item_name()).into_owned()),
            error.path().map(ToString::to_string),
        );
        Self(if error.is_not_found() {
            NotFoundError::new_err(arguments)
        } else if error.is_damaged() {
            DamagedError::new_err(arguments)
        } else if error.is_outdated() {
            OutdatedError::new_err(arguments)
        } else {
            Error::new_err(arguments)
        })
    }
}

impl From<ErrorKind> for Exception {
    fn from(kind: ErrorKind) -> Self {
        lip::Error::from(kind).into()
    }
}

impl From<live::LinkError> for Exception {
    fn from(error: live::LinkError) -> Self {
        let reason = match error.reason() {
            None => "connection",
            Some(Reason::Protocol) => "protocol",
            Some(Reason::Token) => "token",
            Some(Reason::Busy) => "busy",
            Some(Reason::TooLarge) => "too_large",
            Some(Reason::NotFound) => "not_found",
            Some(Reason::Invalid) => "invalid",
            Some(Reason::NoRoom) => "no_room",
            Some(_) => "unknown",
        };
        Self(LinkError::new_err((error.to_string(), reason)))
    }
}

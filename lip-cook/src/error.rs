//! The errors of a whole cook, and of one step.

use std::{error::Error, fmt};

/// Why an importer has failed. Any error or text converts to it with `?` or `into`.
pub type ImportError = Box<dyn Error + Send + Sync>;

/// An error that stops the whole cook, such as settings that are not valid or an output folder that
/// cannot be written.
///
/// A source that fails does not give this error. It appears in the report as
/// [`Outcome::Failed`](crate::Outcome::Failed).
pub struct CookError(pub(crate) anyhow::Error);

impl fmt::Display for CookError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl fmt::Debug for CookError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for CookError {}

//! What stops a whole cook, and what fails one step.

use std::{error::Error, fmt};

/// Why an importer has failed. Any error or text converts to it with `?` or `into`.
pub type ImportError = Box<dyn Error + Send + Sync>;

/// Why there could be no cook at all, such as bad settings or an output that cannot be written.
///
/// A bad source is no such error: it is [`Outcome::Failed`](crate::Outcome::Failed) in the report.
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

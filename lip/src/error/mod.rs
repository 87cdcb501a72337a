//! Errors, which say where, what, and what to do next.

mod class;
mod failure;
mod kind;
mod message;
mod value;

pub use class::Class;
pub use failure::Fault;
pub use kind::{ErrorKind, Shortage};
pub use value::{BadLink, BadValue};

pub(crate) use failure::Failure;

use crate::{ItemId, Path};
use alloc::{
    boxed::Box,
    string::{String, ToString},
};
use core::fmt;

/// How many steps a message shows at each end of a long path. The steps between are left out.
const SHOWN_STEPS: usize = 8;

/// A result whose error is this crate's, unless another is given.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Anything that goes wrong in writing, loading or storing.
///
/// `Debug` prints the same text as `Display`, so `unwrap` and `main` give a readable message.
///
/// ```
/// let mut bytes = lip::to_bytes(&7u32)?.into_vec();
/// bytes.pop();
///
/// let error = lip::load::<u32>(bytes).unwrap_err();
/// assert!(error.is_damaged());
/// assert!(matches!(error.kind(), lip::ErrorKind::Truncated { .. }));
/// # Ok::<(), lip::Error>(())
/// ```
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    class: Option<Class>,
    file: Option<String>,
    item: Option<(ItemId, Option<String>)>,
    /// The name of the item's type, and the path from the item's root to the member at fault.
    member: Option<(String, Path)>,
    offset: Option<usize>,
    /// The line and, if it is known, the column. Both count from 1.
    position: Option<(usize, Option<usize>)>,
}

impl Error {
    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// Whether the error means not found, damaged or outdated, or none of them.
    #[doc(hidden)]
    #[must_use]
    pub fn class(&self) -> Class {
        self.0.class.unwrap_or_else(|| self.kind().class())
    }

    /// Overrides the class, for a kind of error that means something different here than in a load.
    #[doc(hidden)]
    #[cold]
    #[must_use]
    pub fn classed(mut self, class: Class) -> Self {
        self.0.class = Some(class);
        self
    }

    crate::__questions!();

    /// The file in which the error occurred.
    #[must_use]
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The item in which the error occurred.
    #[must_use]
    pub fn item(&self) -> Option<ItemId> {
        self.0.item.as_ref().map(|item| item.0)
    }

    /// The name of the [item](Self::item), unless its unit is stripped.
    #[must_use]
    pub fn item_name(&self) -> Option<&str> {
        self.0.item.as_ref()?.1.as_deref()
    }

    /// The path from the item's root to the member at fault.
    #[must_use]
    pub fn path(&self) -> Option<&Path> {
        self.0.member.as_ref().map(|member| &member.1)
    }

    /// The offset of the member at fault within its item, if the item was read by a schema.
    #[must_use]
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The line of the text at which the error occurred, counted from 1.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.0.position.map(|position| position.0)
    }

    /// Adds the file's name to the error, unless the error has one already.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Adds the item's id and name to the error, unless the item is a single value, which has no
    /// name.
    #[cold]
    #[must_use]
    pub fn in_item(mut self, id: ItemId, name: Option<&str>) -> Self {
        if !id.is_nameless() {
            self.0.item = Some((id, name.map(String::from)));
        }
        self
    }

    pub(crate) fn at(mut self, root: impl fmt::Display, path: Path) -> Self {
        self.0.member = Some((root.to_string(), path));
        self
    }

    pub(crate) fn at_offset(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }

    /// Sets the line and column to the position just after the text `before`, unless they are set
    /// already.
    #[cfg(feature = "json")]
    pub(crate) fn after(mut self, before: &str) -> Self {
        self.0.position.get_or_insert_with(|| {
            let last_line = before.rsplit('\n').next().unwrap_or(before);
            (1 + before.matches('\n').count(), Some(1 + last_line.chars().count()))
        });
        self
    }

    /// Sets the line and the column, replacing any earlier position.
    #[cfg(any(feature = "csv", feature = "ron"))]
    pub(crate) fn at_line(mut self, line: usize, column: Option<usize>) -> Self {
        self.0.position = Some((line, column));
        self
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details {
            kind,
            class: None,
            file: None,
            item: None,
            member: None,
            offset: None,
            position: None,
        }))
    }
}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ErrorKind::Io(error).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{file}: ")?;
        }
        match self.0.position {
            Some((line, Some(column))) => write!(f, "line {line}, column {column}: ")?,
            Some((line, None)) => write!(f, "line {line}: ")?,
            None => {}
        }
        match &self.0.item {
            Some((_, Some(name))) => write!(f, "item {name:?}: ")?,
            Some((id, None)) => write!(f, "item {id}: ")?,
            None => {}
        }
        if let Some((root, path)) = &self.0.member {
            write!(f, "{root}")?;
            let elided = SHOWN_STEPS..path.steps().len().saturating_sub(SHOWN_STEPS);
            for (i, step) in path.steps().iter().enumerate() {
                if !elided.contains(&i) {
                    write!(f, "{step}")?;
                } else if i == elided.start {
                    write!(f, " ({} more steps) ", elided.len())?;
                }
            }
            f.write_str(": ")?;
        }
        write!(f, "{}", self.0.kind)?;
        if let Some(advice) = self.0.kind.advice() {
            write!(f, "\n  {advice}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The message includes that of the error in [`kind`](Error::kind), if there is one. So `source`
/// gives the cause of that inner error, and a report of the whole chain says nothing twice.
impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match self.kind() {
            #[cfg(feature = "std")]
            ErrorKind::Io(error) => error.source(),
            ErrorKind::Hook(error) | ErrorKind::Other(error) => error.source(),
            _ => None,
        }
    }
}

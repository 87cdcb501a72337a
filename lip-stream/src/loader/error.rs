//! Why one asset could not be loaded.

use lip::{Error, ErrorKind, ItemId};
use std::{fmt, io, sync::Arc};

/// Why an item could not be loaded. Cloning is cheap, and `Debug` prints what `Display` does.
#[derive(Clone)]
pub struct LoadError(Arc<Details>);

struct Details {
    item: ItemId,
    name: Option<String>,
    unit: Option<String>,
    /// The items of one block share it.
    cause: Arc<Error>,
}

impl LoadError {
    pub(super) fn new(
        item: ItemId,
        name: Option<&str>,
        unit: Option<&str>,
        cause: Arc<Error>,
    ) -> Self {
        Self(Arc::new(Details {
            item,
            name: name.map(Into::into),
            unit: unit.map(Into::into),
            cause,
        }))
    }

    pub(super) fn not_mounted(item: ItemId, name: Option<&str>) -> Self {
        Self::new(item, name, None, Arc::new(ErrorKind::NotMounted.into()))
    }

    /// The item at fault, which may be one that the requested item needs. For a load list that is
    /// not found, it is [`ItemId::NULL`].
    #[must_use]
    pub fn item(&self) -> ItemId {
        self.0.item
    }

    /// Its name, if that is known.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> &ErrorKind {
        self.0.cause.kind()
    }

    /// The same, with the member's path.
    #[must_use]
    pub fn cause(&self) -> &Error {
        &self.0.cause
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { item, name, unit, cause } = &*self.0;
        if cause.item() == Some(*item) {
            return cause.fmt(f);
        }
        match name {
            Some(name) => write!(f, "cannot load {name:?}")?,
            None => write!(f, "cannot load item {item}")?,
        }
        if let Some(unit) = unit.as_deref().filter(|&unit| cause.file() != Some(unit)) {
            write!(f, " from {unit}")?;
        }
        write!(f, ": {cause}")
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}

/// Keeps the kinds `Io`, `NotMounted`, `StorageFull` and `Outdated`. Any other becomes an `Io` error
/// of [`InvalidData`](io::ErrorKind::InvalidData), with the same text and the `LoadError` inside.
impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let kind = match *error.kind() {
            ErrorKind::NotMounted => ErrorKind::NotMounted,
            ErrorKind::StorageFull(shortage) => ErrorKind::StorageFull(shortage),
            ErrorKind::Outdated { ty, ref difference } => {
                ErrorKind::Outdated { ty, difference: difference.clone() }
            }
            ErrorKind::Io(ref cause) => return io::Error::new(cause.kind(), error).into(),
            _ => return io::Error::new(io::ErrorKind::InvalidData, error).into(),
        };
        let Details { item, name, unit, .. } = &*error.0;
        // A load list has a name, and is no item.
        let file = if *item == ItemId::NULL { name } else { unit };
        file.iter().fold(Self::from(kind).in_item(*item, name.as_deref()), Self::in_file)
    }
}

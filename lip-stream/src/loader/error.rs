//! Why one asset could not be loaded.

use lip::{Error, ErrorKind, ItemId, Shortage};
use std::{fmt, io, sync::Arc};

/// Why an item could not be loaded. Cloning is cheap, and `Debug` prints what `Display` does.
#[derive(Clone)]
pub struct LoadError(Arc<Details>);

#[derive(Clone)]
struct Details {
    item: ItemId,
    name: Option<String>,
    unit: Option<String>,
    /// The items of one block share it.
    cause: Arc<Error>,
    referrer: Option<ItemId>,
    /// What the load that has met it can add.
    note: Option<String>,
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
            referrer: None,
            note: None,
        }))
    }

    pub(super) fn not_mounted(item: ItemId, name: Option<&str>) -> Self {
        Self::new(item, name, None, Arc::new(ErrorKind::NotMounted.into()))
    }

    pub(super) fn explained(&self, referrer: Option<ItemId>, note: Option<String>) -> Self {
        Self(Arc::new(Details { referrer, note, ..Details::clone(&self.0) }))
    }

    pub(super) fn is_not_mounted(&self) -> bool {
        matches!(self.kind(), ErrorKind::NotMounted)
    }

    pub(crate) fn shortage(&self) -> Option<Shortage> {
        if let ErrorKind::StorageFull(shortage) = *self.kind() { Some(shortage) } else { None }
    }

    /// The item at fault, which may be one that the requested item needs. For a null reference, or
    /// a load list that is not found, it is [`ItemId::NULL`].
    #[must_use]
    pub fn item(&self) -> ItemId {
        self.0.item
    }

    /// Its name, if that is known.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The item whose `Ref` has led a load to the one at fault.
    #[must_use]
    pub fn referrer(&self) -> Option<ItemId> {
        self.0.referrer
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
        let Details { item, name, unit, cause, note, .. } = &*self.0;
        if cause.item() != Some(*item) {
            match name {
                Some(name) => write!(f, "cannot load {name:?}")?,
                None if *item == ItemId::NULL => f.write_str("cannot load a null reference")?,
                None => write!(f, "cannot load item {item}")?,
            }
            if let Some(unit) = unit.as_deref().filter(|&unit| cause.file() != Some(unit)) {
                write!(f, " from {unit}")?;
            }
            f.write_str(": ")?;
        }
        write!(f, "{cause}")?;
        note.iter().try_for_each(|note| write!(f, "\n  {note}"))
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}

/// Gives an [`Io`](ErrorKind::Io) error with the same text, and the `LoadError` inside. Its kind is
/// `NotFound`, `OutOfMemory` for a full storage, that of a failed read, or else `InvalidData`.
impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let kind = match error.kind() {
            ErrorKind::NotMounted => io::ErrorKind::NotFound,
            ErrorKind::StorageFull(_) => io::ErrorKind::OutOfMemory,
            ErrorKind::Io(cause) => cause.kind(),
            _ => io::ErrorKind::InvalidData,
        };
        io::Error::new(kind, error).into()
    }
}

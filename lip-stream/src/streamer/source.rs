//! Says where a unit lies.

use super::invalid_input;
use crate::{Device, FileDevice};
use lip::Error;
use std::{fmt, ops::Range, path::Path, sync::Arc};

/// A unit's place on a device, and the name that errors and the storage call it by.
#[derive(Clone)]
pub struct UnitSource {
    name: String,
    pub(super) device: Arc<dyn Device>,
    offset: u64,
    size: u64,
}

impl UnitSource {
    /// The unit of `size` bytes at `offset`, which need not be aligned.
    pub fn new(name: impl Into<String>, device: Arc<dyn Device>, offset: u64, size: u64) -> Self {
        Self { name: name.into(), device, offset, size }
    }

    /// The unit that is all of `device`.
    pub fn whole(name: impl Into<String>, device: Arc<dyn Device>) -> Self {
        let size = device.size();
        Self::new(name, device, 0, size)
    }

    /// The unit that is the file at `path`, and is named for it.
    ///
    /// # Errors
    /// If the file cannot be opened.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Ok(Self::whole(path.display().to_string(), Arc::new(FileDevice::open(path)?)))
    }

    /// Its name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its bytes, if a device of `device_size` has them all.
    pub(super) fn extent(&self, device_size: u64) -> Result<Range<u64>, Error> {
        let Self { offset, size, .. } = *self;
        match offset.checked_add(size) {
            Some(end) if end <= device_size => Ok(offset..end),
            _ => Err(invalid_input(format!(
                "{size} bytes at offset {offset} run past the end of a device of {device_size}"
            ))),
        }
    }
}

impl fmt::Debug for UnitSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitSource")
            .field("name", &self.name)
            .field("offset", &self.offset)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

//! Where a device's bytes are, in the files that an engine reads by itself.

use std::{any::Any, ops::Range, sync::Arc};

/// A range of bytes in one of the engine's files.
///
/// [`Device::engine_place`](super::Device::engine_place) returns it.
#[derive(Clone, Debug)]
pub struct EnginePlace {
    pub(crate) file: Arc<dyn Any + Send + Sync>,
    pub(crate) bytes: Range<u64>,
}

impl EnginePlace {
    /// The range `bytes` of `file`, which is the engine's own handle. The engine gets the handle
    /// back from [`EngineRead::file`](crate::scheduler::EngineRead::file), and it is kept alive
    /// until the read ends.
    pub fn new(file: Arc<impl Any + Send + Sync>, bytes: Range<u64>) -> Self {
        Self { file, bytes }
    }

    /// Shortens the range to at most `count` bytes.
    pub(crate) fn at_most(mut self, count: u64) -> Self {
        self.bytes.end = self.bytes.end.min(self.bytes.start.saturating_add(count));
        self
    }
}

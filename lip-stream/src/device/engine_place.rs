//! Where a device's bytes are, among the files that an engine reads by itself.

use std::{any::Any, ops::Range, sync::Arc};

/// Bytes that follow each other in one of the engine's files.
///
/// It is the answer of [`Device::engine_place`](super::Device::engine_place).
#[derive(Clone, Debug)]
pub struct EnginePlace {
    pub(crate) file: Arc<dyn Any + Send + Sync>,
    pub(crate) bytes: Range<u64>,
}

impl EnginePlace {
    /// These `bytes` of `file`, which is the engine's own handle. The engine gets that back from
    /// [`EngineRead::file`](crate::scheduler::EngineRead::file), and it lives until the read ends.
    pub fn new(file: Arc<impl Any + Send + Sync>, bytes: Range<u64>) -> Self {
        Self { file, bytes }
    }

    /// Its first `count` bytes, or all that it has.
    pub(crate) fn at_most(mut self, count: u64) -> Self {
        self.bytes.end = self.bytes.end.min(self.bytes.start.saturating_add(count));
        self
    }
}

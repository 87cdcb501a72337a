//! The aligned memory that devices read into.

use super::{
    limits::{BUFFER_ALIGNMENT, MAX_SECTOR_SIZE},
    machine::Lane,
};
use crate::device::Device;
use std::sync::Arc;

/// An aligned buffer with room for a request of `buffer_size`, plus a partial sector at each end.
pub(super) struct Buffer {
    memory: Vec<u8>,
    start: usize,
}

/// A buffer that has been read into. Its pieces share it, and the last to be dropped frees it.
pub(super) struct FilledBuffer {
    pub(super) buffer: Buffer,
    pub(super) lane: Lane,
    pub(super) device: Arc<dyn Device>,
}

impl Buffer {
    pub(super) fn new(size: usize) -> Self {
        let memory = vec![0; size + 2 * MAX_SECTOR_SIZE + BUFFER_ALIGNMENT];
        Self { start: memory.as_ptr().addr().wrapping_neg() % BUFFER_ALIGNMENT, memory }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.memory[self.start..]
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.start..]
    }
}

//! Bytes in memory, as a device.

use super::Device;
use std::{fmt, io, ops::Range};

/// Bytes in memory: a `Vec<u8>`, an `Arc<[u8]>`, or what `include_bytes!` gives.
pub struct MemoryDevice(Box<dyn AsRef<[u8]> + Send + Sync>);

impl MemoryDevice {
    /// A device that holds `bytes`, without copying them.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Box::new(bytes))
    }

    fn bytes(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl Device for MemoryDevice {
    fn size(&self) -> u64 {
        self.bytes().len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.bytes().get(offset..));
        io::Read::read(&mut rest.unwrap_or_default(), buffer)
    }

    fn reads_through(&self, _: Range<u64>) -> bool {
        false
    }

    fn max_gap(&self) -> u64 {
        0
    }

    fn reads_in_place(&self) -> bool {
        true
    }
}

impl fmt::Debug for MemoryDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryDevice").field("size", &self.size()).finish()
    }
}

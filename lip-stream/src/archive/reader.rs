//! One entry of an archive, read as if it were a file.

use crate::device::Device;
use std::{
    fmt,
    io::{self, Read, Seek, SeekFrom},
    ops::{Deref, Range},
    sync::Arc,
};

/// Reads one entry with blocking calls, for tools. It is not buffered.
#[derive(Clone)]
pub struct EntryReader(DeviceReader<Arc<dyn Device>>);

/// A range of a device, and a read position within it.
#[derive(Clone)]
pub(super) struct DeviceReader<D> {
    device: D,
    bytes: Range<u64>,
    position: u64,
}

impl<D> DeviceReader<D> {
    pub(super) fn new(device: D, bytes: Range<u64>) -> Self {
        Self { device, bytes, position: 0 }
    }

    fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

impl<D: Deref<Target: Device>> Read for DeviceReader<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.size().saturating_sub(self.position).min(buffer.len() as u64);
        if count > 0 {
            let offset = self.bytes.start + self.position;
            self.device.read_exact_at(offset, &mut buffer[..count as usize])?;
            self.position += count;
        }
        Ok(count as usize)
    }
}

impl EntryReader {
    /// Reads `bytes` of `device`.
    #[doc(hidden)] // For `lip-pack` and `lip-tools`.
    #[must_use]
    pub fn new(device: Arc<dyn Device>, bytes: Range<u64>) -> Self {
        Self(DeviceReader::new(device, bytes))
    }
}

impl Read for EntryReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for EntryReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.position = seek_within(self.0.size(), self.0.position, to)?;
        Ok(self.0.position)
    }
}

/// Where a seek from `position` ends, in a file of `size` bytes.
pub(crate) fn seek_within(size: u64, position: u64, to: SeekFrom) -> io::Result<u64> {
    let position = match to {
        SeekFrom::Start(position) => Some(position),
        SeekFrom::End(by) => size.checked_add_signed(by),
        SeekFrom::Current(by) => position.checked_add_signed(by),
    };
    position.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "a seek leaves the file"))
}

impl fmt::Debug for EntryReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EntryReader").field("bytes", &self.0.bytes).finish_non_exhaustive()
    }
}

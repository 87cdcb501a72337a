//! A file that stays open, as a device.

mod depth;
pub(super) mod system;
mod unbuffered;

use super::Device;
use lip::Error;
use std::{fs::File, io, num::NonZeroU32, path::Path};
use unbuffered::Unbuffered;

/// An open file, as a device. Its size is fixed when it is opened.
#[derive(Debug)]
pub struct FileDevice {
    access: FileAccess,
    size: u64,
    volume: depth::Volume,
    queue_depth: Option<NonZeroU32>,
}

#[derive(Debug)]
enum FileAccess {
    Cached(File),
    Unbuffered(Unbuffered),
}

impl FileDevice {
    /// The sector size and buffer alignment of unbuffered reads, in bytes.
    pub const UNBUFFERED_ALIGNMENT: NonZeroU32 = NonZeroU32::new(4096).unwrap();

    /// The [queue depth](Device::queue_depth) of a file that is not known to be on a spinning disk.
    pub const SSD_QUEUE_DEPTH: NonZeroU32 = NonZeroU32::new(8).unwrap();

    /// Opens the file at `path`, for reads through the system's cache.
    ///
    /// # Errors
    /// If the file cannot be opened, or is not a regular file. The error names the path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let device = system::open(path).and_then(Self::from_file);
        device.map_err(|error| Error::from(error).in_file(path.display()))
    }

    /// Opens the file at `path`, for reads that go from the drive straight to the caller's buffer.
    /// Where the system or the file system has no such reads, this is [`open`](Self::open).
    ///
    /// Any read works. One that is not aligned to
    /// [`UNBUFFERED_ALIGNMENT`](Self::UNBUFFERED_ALIGNMENT) costs a copy.
    ///
    /// # Errors
    /// If the file cannot be opened, or is not a regular file. The error names the path.
    pub fn open_unbuffered(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unbuffered = Unbuffered::open(path).and_then(|file| {
            let metadata = file.metadata()?;
            Self::new(FileAccess::Unbuffered(file), &metadata)
        });
        unbuffered.or_else(|_| Self::open(path))
    }

    /// Wraps a file that is open for reading, such as a descriptor from Android's asset manager.
    ///
    /// # Errors
    /// If `file` is not a regular file.
    pub fn from_file(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Self::new(FileAccess::Cached(file), &metadata)
    }

    fn new(access: FileAccess, metadata: &std::fs::Metadata) -> io::Result<Self> {
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        } else if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        let volume = depth::Volume::of(metadata);
        Ok(Self { access, size: metadata.len(), volume, queue_depth: None })
    }

    /// Sets the [queue depth](Device::queue_depth), for an engine that knows its hardware.
    #[must_use]
    pub fn with_queue_depth(self, depth: NonZeroU32) -> Self {
        Self { queue_depth: Some(depth), ..self }
    }

    /// Whether reads bypass the system's cache.
    #[must_use]
    pub fn is_unbuffered(&self) -> bool {
        matches!(self.access, FileAccess::Unbuffered(_))
    }
}

impl Device for FileDevice {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = super::available(self.size, offset, buffer.len());
        match &self.access {
            _ if wanted == 0 => Ok(0),
            FileAccess::Cached(file) => system::read_at(file, offset, &mut buffer[..wanted]),
            FileAccess::Unbuffered(file) => Ok(file.read_at(offset, buffer)?.min(wanted)),
        }
    }

    fn read_cached(&self, offset: u64, buffer: &mut [u8]) -> bool {
        let FileAccess::Cached(file) = &self.access else { return false };
        super::available(self.size, offset, buffer.len()) == buffer.len()
            && system::read_cached(file, offset, buffer)
    }

    fn sector_size(&self) -> NonZeroU32 {
        if self.is_unbuffered() { Self::UNBUFFERED_ALIGNMENT } else { NonZeroU32::MIN }
    }

    fn queue_depth(&self) -> NonZeroU32 {
        let found = || if self.volume.spins() { NonZeroU32::MIN } else { Self::SSD_QUEUE_DEPTH };
        self.queue_depth.unwrap_or_else(found)
    }

    fn max_gap(&self) -> u64 {
        super::DEFAULT_MAX_GAP
    }

    fn reads_in_place(&self) -> bool {
        !self.is_unbuffered()
    }
}

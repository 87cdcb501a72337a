//! A file that stays open, as a device.

use super::Device;
use lip::Error;
use std::{fs::File, io, path::Path};

/// An open file. Its size is the one that it had when it was opened.
#[derive(Debug)]
pub struct FileDevice {
    file: File,
    size: u64,
    /// Keeps a seek and its read together, where the system has no positioned read.
    #[cfg(not(any(unix, windows)))]
    cursor: std::sync::Mutex<()>,
}

impl FileDevice {
    /// Opens the file at `path`.
    ///
    /// # Errors
    /// If it cannot be opened, or is a folder. The error names the path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let open = || {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            if metadata.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            Ok(Self {
                file,
                size: metadata.len(),
                #[cfg(not(any(unix, windows)))]
                cursor: std::sync::Mutex::new(()),
            })
        };
        open().map_err(|error: io::Error| Error::from(error).in_file(path.display()))
    }
}

impl Device for FileDevice {
    fn size(&self) -> u64 {
        self.size
    }

    #[cfg(unix)]
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(&self.file, buffer, offset)
    }

    #[cfg(windows)]
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        std::os::windows::fs::FileExt::seek_read(&self.file, buffer, offset)
    }

    #[cfg(not(any(unix, windows)))]
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        use io::{Read, Seek};
        let _cursor = self.cursor.lock();
        (&self.file).seek(io::SeekFrom::Start(offset))?;
        (&self.file).read(buffer)
    }
}

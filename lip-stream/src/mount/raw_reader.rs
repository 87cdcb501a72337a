//! A raw file as `Read` and `Seek`, for decoders.

use super::RawFile;
use crate::{archive::seek_within, scheduler::damaged_file};
use std::{
    fmt,
    io::{self, BufRead, Read, Seek, SeekFrom},
};

/// How much is read at once.
const BUFFER_SIZE: u64 = 256 << 10;

/// A buffered reader of a [`RawFile`], whose reads go ahead of all priorities in the scheduler. It
/// blocks when its buffer is empty, so use it on a decoder's thread.
///
/// A file in an archive is verified against its checksum if the whole file is read without a gap.
///
/// ```
/// use std::io::{self, Seek, SeekFrom};
///
/// # let folder = tempfile::tempdir()?;
/// # std::fs::write(folder.path().join("credits.txt"), "Thanks for playing")?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// # loader.mount(lip_stream::Mount::open(folder.path())?);
/// let mut reader = loader.file("credits.txt").unwrap().reader();
/// reader.seek(SeekFrom::End(-7))?;
/// assert_eq!(io::read_to_string(reader)?, "playing");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RawReader {
    file: RawFile,
    position: u64,
    /// The bytes of the file from `buffer_start` on.
    buffer: Vec<u8>,
    buffer_start: u64,
    /// The checksum of the first `hashed` bytes.
    hasher: crc32fast::Hasher,
    hashed: u64,
}

impl RawReader {
    pub(super) fn new(file: RawFile) -> Self {
        let hasher = crc32fast::Hasher::new();
        Self { file, position: 0, buffer: Vec::new(), buffer_start: 0, hasher, hashed: 0 }
    }

    fn buffered(&self) -> &[u8] {
        let skipped =
            self.position.checked_sub(self.buffer_start).and_then(|it| it.try_into().ok());
        skipped.and_then(|skipped: usize| self.buffer.get(skipped..)).unwrap_or_default()
    }

    fn refill(&mut self) -> Result<(), lip::Error> {
        let request = self.file.request_range(self.position..self.position + BUFFER_SIZE);
        let bytes = self.file.scheduler.read_blocking(request)?;
        let end = self.position + bytes.len() as u64;
        if (self.position..end).contains(&self.hashed) {
            let mut hasher = self.hasher.clone();
            hasher.update(&bytes[(self.hashed - self.position) as usize..]);
            let expected = self.file.checksum.filter(|_| end == self.file.size());
            if expected.is_some_and(|expected| expected != hasher.clone().finalize()) {
                return Err(damaged_file().in_file(&self.file.entry.name));
            }
            self.hasher = hasher;
            self.hashed = end;
        }
        self.buffer = bytes;
        self.buffer_start = self.position;
        Ok(())
    }
}

impl BufRead for RawReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.buffered().is_empty() && self.position < self.file.size() {
            self.refill().map_err(crate::scheduler::into_io)?;
        }
        Ok(self.buffered())
    }

    fn consume(&mut self, count: usize) {
        self.position += count.min(self.buffered().len()) as u64;
    }
}

impl Read for RawReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for RawReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = seek_within(self.file.size(), self.position, to)?;
        Ok(self.position)
    }
}

impl fmt::Debug for RawReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("RawReader");
        debug.field("name", &self.file.entry.name).field("position", &self.position).finish()
    }
}

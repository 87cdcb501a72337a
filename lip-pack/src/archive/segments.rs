//! One run of bytes, written to as many segment files as it takes.

use super::replace::{replace, segment_path};
use lip::{Error, StagedFile};
use lip_stream::limits::MAX_SEGMENTS;
use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

const BUFFER_SIZE: usize = 256 << 10;

/// A shorter gap is written out, and a longer one is left as a hole in the file.
const SHORT_GAP: usize = 4096;

pub(super) struct Segments {
    path: PathBuf,
    segment_size: u64,
    /// Invariant: all but the last are full, and together they have `position` bytes.
    files: Vec<StagedFile>,
    position: u64,
    buffer: Vec<u8>,
}

impl Segments {
    pub(super) fn create(path: &Path, segment_size: u64) -> Result<Self, Error> {
        let (files, buffer) = (vec![StagedFile::create(path)?], vec![0; BUFFER_SIZE]);
        Ok(Self { path: path.into(), segment_size, files, position: 0, buffer })
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// Has `write` add `size` bytes, in pieces that each stay within one segment.
    fn append(
        &mut self,
        size: u64,
        mut write: impl FnMut(&mut StagedFile, u64) -> io::Result<()>,
    ) -> Result<(), Error> {
        let end = self.position.saturating_add(size);
        if end.div_ceil(self.segment_size) > MAX_SEGMENTS {
            let message = format!("it passes the limit of {MAX_SEGMENTS} segments: enlarge them");
            return Err(Error::from(io::Error::other(message)).in_file(self.path.display()));
        }
        while self.position < end {
            let number = (self.position / self.segment_size) as usize;
            if number == self.files.len() {
                self.files.push(StagedFile::create(segment_path(&self.path, number))?);
            }
            let room = self.segment_size - self.position % self.segment_size;
            let piece = room.min(end - self.position);
            write(&mut self.files[number], piece).map_err(|error| {
                Error::from(error).in_file(segment_path(&self.path, number).display())
            })?;
            self.position += piece;
        }
        Ok(())
    }

    pub(super) fn skip_to(&mut self, position: u64) -> Result<(), Error> {
        self.append(position.saturating_sub(self.position), |file, size| {
            let written = size.min(SHORT_GAP as u64);
            if written < size {
                file.seek(SeekFrom::Current(i64::try_from(size - written).unwrap_or(i64::MAX)))?;
            }
            file.write_all(&[0; SHORT_GAP][..written as usize])
        })
    }

    /// Appends all of `source`, which errors call `name`, and returns its CRC-32.
    pub(super) fn copy(&mut self, name: &str, mut source: impl Read) -> Result<u32, Error> {
        let (mut buffer, mut checksum) =
            (std::mem::take(&mut self.buffer), crc32fast::Hasher::new());
        buffer.resize(BUFFER_SIZE, 0);
        loop {
            let mut bytes = match source.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => &buffer[..count],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(Error::from(error).in_file(name)),
            };
            checksum.update(bytes);
            self.append(bytes.len() as u64, |file, size| {
                file.write_all(bytes.split_off(..size as usize).unwrap_or_default())
            })?;
        }
        self.buffer = buffer;
        Ok(checksum.finalize())
    }

    /// Writes `header` over the first bytes, and gives the files their names.
    pub(super) fn publish(mut self, header: &[u8]) -> Result<(), Error> {
        let first = &mut self.files[0];
        let written = first.rewind().and_then(|()| first.write_all(header));
        written.map_err(|error| Error::from(error).in_file(self.path.display()))?;
        replace(&self.path, self.files)
    }
}

//! Writes one stream of bytes across as many segment files as it needs.
//!
//! Each segment reserves room for a *stamp*, which is a hash of its bytes. The table of contents
//! records the stamp's offset and value as a *mark*. One small read then detects a segment from
//! another build.

use super::replace::segment_path;
use lip::{Error, StagedFile};
use lip_stream::{
    archive::{ArchiveHeader, Mark},
    limits::{MAX_SECTOR_SIZE, MAX_SEGMENTS},
};
use std::{
    hash::Hasher,
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};
use twox_hash::XxHash3_64;

pub(super) const STAMP_SIZE: u64 = size_of::<u64>() as u64;

/// A longer gap is left as a hole in the file.
const LONGEST_WRITTEN_GAP: u64 = 2 * MAX_SECTOR_SIZE as u64;

pub(super) struct Segment {
    pub(super) file: StagedFile,
    pub(super) size: u64,
    path: PathBuf,
    hasher: XxHash3_64,
    /// Where in the file the stamp goes.
    stamp: Option<u64>,
}

impl Segment {
    pub(super) fn create(archive: &Path, number: usize) -> Result<Self, Error> {
        if number as u64 >= MAX_SEGMENTS {
            return Err(too_many_segments(archive));
        }
        let path = segment_path(archive, number);
        let file = StagedFile::create(&path)?;
        Ok(Self { file, size: 0, path, hasher: XxHash3_64::new(), stamp: None })
    }

    fn blame(&self, error: io::Error) -> Error {
        Error::from(error).in_file(self.path.display())
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.hasher.write(bytes);
        self.size += bytes.len() as u64;
        self.file.write_all(bytes).map_err(|error| self.blame(error))
    }

    pub(super) fn skip(&mut self, mut size: u64) -> Result<(), Error> {
        static ZEROS: [u8; 4096] = [0; _];
        if size > LONGEST_WRITTEN_GAP {
            let hole = size - 1;
            self.hasher.write(&hole.to_le_bytes());
            self.size += hole;
            self.file.seek(SeekFrom::Start(self.size)).map_err(|error| self.blame(error))?;
            size -= hole;
        }
        let mut pieces = (0..size).step_by(ZEROS.len()).map(|done| (size - done) as usize);
        pieces.try_for_each(|left| self.write(&ZEROS[..left.min(ZEROS.len())]))
    }

    /// Overwrites earlier bytes. The stamp's hash does not include `bytes`.
    pub(super) fn overwrite(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let file = &mut self.file;
        let written = file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes));
        written.and_then(|()| file.seek(SeekFrom::End(0))).map(drop).map_err(|it| self.blame(it))
    }
}

/// Writes the stamps of `segments`, and returns their marks. Each segment comes with its offset in
/// the archive.
///
/// A segment that lies entirely within one entry has no room for a stamp, so its mark is made from
/// its first bytes.
pub(super) fn mark_all(segments: Vec<(u64, &mut Segment)>) -> Result<Vec<Mark>, Error> {
    let unstamped = segments.iter().filter(|(_, it)| it.stamp.is_none()).count().max(1) as u64;
    let share = (Mark::MAX_TOTAL_SIZE - MAX_SEGMENTS * STAMP_SIZE) / unstamped;
    let mark = |(start, segment): (u64, &mut Segment)| {
        if let Some(offset) = segment.stamp {
            let stamp = segment.hasher.finish().to_le_bytes();
            return segment.overwrite(offset, &stamp).map(|()| Mark::new(start + offset, &stamp));
        }
        // The header is written later, so a mark must not include it.
        let offset = (ArchiveHeader::SIZE as u64).saturating_sub(start);
        let size = segment.size.saturating_sub(offset).min(share).min(Mark::MAX_SIZE);
        let mut bytes = vec![0; size as usize];
        segment.file.read_back(offset, &mut bytes).map_err(|error| segment.blame(error))?;
        Ok(Mark::new(start + offset, &bytes))
    };
    segments.into_iter().filter(|(_, it)| it.size > 0).map(mark).collect()
}

fn too_many_segments(archive: &Path) -> Error {
    let message = format!("it needs more than {MAX_SEGMENTS} segments: raise the segment size");
    Error::from(io::Error::other(message)).in_file(archive.display())
}

pub(super) struct Segments {
    archive: PathBuf,
    segment_size: u64,
    first_number: usize,
    /// Invariant: there is at least one segment, and all but the last are full.
    pub(super) files: Vec<Segment>,
}

impl Segments {
    /// Starts writing at the segment `first_number` of `archive`.
    pub(super) fn create(
        archive: &Path,
        segment_size: u64,
        first_number: usize,
    ) -> Result<Self, Error> {
        let files = vec![Segment::create(archive, first_number)?];
        Ok(Self { archive: archive.into(), segment_size, first_number, files })
    }

    pub(super) fn position(&self) -> u64 {
        let last = self.files.len() - 1;
        last as u64 * self.segment_size + self.files[last].size
    }

    /// The segment that the next byte goes to, and the room that it has.
    fn current(&mut self) -> Result<(&mut Segment, u64), Error> {
        if self.position() == self.files.len() as u64 * self.segment_size {
            self.files.push(Segment::create(&self.archive, self.first_number + self.files.len())?);
        }
        let segment = self.files.last_mut().expect("there is one at least");
        let room = self.segment_size - segment.size;
        Ok((segment, room))
    }

    pub(super) fn write(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let (segment, room) = self.current()?;
            let (piece, rest) = bytes.split_at(room.min(bytes.len() as u64) as usize);
            segment.write(piece)?;
            bytes = rest;
        }
        Ok(())
    }

    /// Pads with zeros up to `position`. With `may_stamp`, a segment that has no stamp yet may put
    /// it in this padding.
    pub(super) fn skip_to(&mut self, position: u64, may_stamp: bool) -> Result<(), Error> {
        if position.div_ceil(self.segment_size) > MAX_SEGMENTS {
            return Err(too_many_segments(&self.archive));
        }
        while let left @ 1.. = position.saturating_sub(self.position()) {
            let (segment, room) = self.current()?;
            if may_stamp && left.min(room) >= STAMP_SIZE {
                segment.stamp.get_or_insert(segment.size);
            }
            segment.skip(left.min(room))?;
        }
        Ok(())
    }

    /// Leaves room for a stamp here, unless this segment has one already.
    pub(super) fn reserve_stamp(&mut self) -> Result<(), Error> {
        let number = (self.position() / self.segment_size) as usize;
        if self.files.get(number).is_some_and(|segment| segment.stamp.is_some()) {
            return Ok(());
        }
        self.skip_to(self.position() + STAMP_SIZE, true)
    }
}

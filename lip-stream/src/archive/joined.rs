//! Many files as one device: the segments of an archive, or the files of a loose folder.

use super::{OpenFiles, without_path};
use crate::device::{Advice, Device, EnginePlace};
use std::{io, num::NonZeroU32, ops::Range, sync::Arc};

/// One file of a joined device.
pub(crate) struct JoinedFile {
    pub(crate) name: String,
    /// The range of the device that the file provides.
    pub(crate) bytes: Range<u64>,
    /// Where that range starts in the file.
    pub(crate) offset: u64,
}

/// Many files as one device. The bytes between its members read as zeros.
pub(crate) struct Joined {
    files: Arc<OpenFiles>,
    /// Invariant: in rising order, without overlap.
    members: Vec<JoinedFile>,
    sector_size: NonZeroU32,
    queue_depth: NonZeroU32,
    /// The longest gap that is worth reading through.
    max_gap: u64,
    reads_in_place: bool,
    times_out: bool,
}

impl Joined {
    /// Joins `members`. The hints on how to read are copied from `like`, a file of the same folder.
    pub(crate) fn new(files: Arc<OpenFiles>, members: Vec<JoinedFile>, like: &dyn Device) -> Self {
        Self {
            times_out: files.folder.times_out || like.times_out(),
            files,
            members,
            sector_size: like.sector_size(),
            queue_depth: like.queue_depth(),
            max_gap: like.max_gap(),
            reads_in_place: like.reads_in_place(),
        }
    }

    /// Never reads through a gap, as that could open files that are not needed.
    pub(crate) fn without_gaps(self) -> Self {
        Self { max_gap: 0, ..self }
    }

    /// The members that end after `offset`.
    fn members_from(&self, offset: u64) -> &[JoinedFile] {
        &self.members[self.members.partition_point(|member| member.bytes.end <= offset)..]
    }
}

impl Device for Joined {
    fn size(&self) -> u64 {
        self.members.last().map_or(0, |member| member.bytes.end)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(JoinedFile { name, bytes, offset: start }) = self.members_from(offset).first()
        else {
            return Ok(0);
        };
        let end = if offset < bytes.start { bytes.start } else { bytes.end };
        let count = (end - offset).min(buffer.len() as u64) as usize;
        let Some(offset) = offset.checked_sub(bytes.start) else {
            buffer[..count].fill(0);
            return Ok(count);
        };
        let file = self.files.open(name).map_err(without_path)?;
        file.read_at(start + offset, &mut buffer[..count])
    }

    fn read_cached(&self, offset: u64, buffer: &mut [u8]) -> bool {
        let end = offset.saturating_add(buffer.len() as u64);
        let member = self.members_from(offset).first();
        member.filter(|it| it.bytes.start <= offset && end <= it.bytes.end).is_some_and(|member| {
            let in_file = member.offset + (offset - member.bytes.start);
            self.files.if_open(&member.name).is_some_and(|file| file.read_cached(in_file, buffer))
        })
    }

    fn sector_size(&self) -> NonZeroU32 {
        self.sector_size
    }

    fn queue_depth(&self) -> NonZeroU32 {
        self.queue_depth
    }

    fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.end.saturating_sub(gap.start) <= self.max_gap
    }

    fn max_gap(&self) -> u64 {
        self.max_gap
    }

    fn reads_in_place(&self) -> bool {
        self.reads_in_place
    }

    fn times_out(&self) -> bool {
        self.times_out
    }

    fn advise(&self, bytes: Range<u64>, advice: Advice) {
        for member in
            self.members_from(bytes.start).iter().take_while(|it| it.bytes.start < bytes.end)
        {
            let Range { start, end } = member.bytes;
            let in_file = |offset: u64| member.offset + (offset.clamp(start, end) - start);
            if let Some(file) = self.files.if_open(&member.name) {
                file.advise(in_file(bytes.start)..in_file(bytes.end), advice);
            }
        }
    }

    fn engine_place(&self, offset: u64) -> Option<EnginePlace> {
        let member = self.members_from(offset).first()?;
        let in_file = member.offset + offset.checked_sub(member.bytes.start)?;
        let place = self.files.if_open(&member.name)?.engine_place(in_file)?;
        Some(place.at_most(member.bytes.end - offset))
    }
}

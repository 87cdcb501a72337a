//! Many files as one device: the segments of an archive, or the files of a loose folder.

use crate::{
    device::{Device, Folder, short_gap},
    sync::lock,
};
use lip::{Error, ErrorKind};
use std::{
    collections::VecDeque,
    io,
    num::NonZeroU32,
    ops::Range,
    sync::{Arc, Mutex},
};

type Recent = VecDeque<(String, Arc<dyn Device>)>;

/// Opens files as they are needed, and keeps the last few open.
pub(crate) struct OpenFiles {
    pub(crate) folder: Folder,
    /// The one that was used last is first.
    recent: Mutex<Recent>,
    most: usize,
}

impl OpenFiles {
    pub(crate) fn new(folder: Folder, most: usize) -> Arc<Self> {
        Arc::new(Self { folder, recent: Mutex::default(), most })
    }

    pub(crate) fn open(&self, name: &str) -> Result<Arc<dyn Device>, Error> {
        let mut recent = lock(&self.recent);
        let known = recent.iter().position(|(other, _)| other == name);
        let file = match known.and_then(|position| recent.remove(position)) {
            Some(file) => file,
            None => {
                drop(recent);
                let device = self.folder.open(name)?;
                recent = lock(&self.recent);
                (name.into(), device)
            }
        };
        let device = file.1.clone();
        recent.push_front(file);
        recent.truncate(self.most);
        Ok(device)
    }

    /// Makes the next read find the file that then has this name.
    pub(crate) fn close(&self, name: &str) {
        lock(&self.recent).retain(|(other, _)| other != name);
    }
}

/// One file, and which bytes of the device are its.
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) bytes: Range<u64>,
}

/// The bytes between its members are zeros.
pub(crate) struct Joined {
    files: Arc<OpenFiles>,
    /// Invariant: in rising order, without overlap.
    members: Vec<Member>,
    sector_size: NonZeroU32,
    queue_depth: NonZeroU32,
    /// The longest gap that is worth reading through.
    short_gap: u64,
}

impl Joined {
    /// Its members are read in the way that suits `like`, a file of the same folder.
    pub(crate) fn new(files: Arc<OpenFiles>, members: Vec<Member>, like: &dyn Device) -> Self {
        Self {
            files,
            members,
            sector_size: like.sector_size(),
            queue_depth: like.queue_depth(),
            short_gap: short_gap(like),
        }
    }

    /// Never reads through a gap, as that could open files that nobody wants.
    pub(crate) fn without_gaps(self) -> Self {
        Self { short_gap: 0, ..self }
    }
}

impl Device for Joined {
    fn size(&self) -> u64 {
        self.members.last().map_or(0, |member| member.bytes.end)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let number = self.members.partition_point(|member| member.bytes.end <= offset);
        let Some(Member { name, bytes }) = self.members.get(number) else { return Ok(0) };
        let end = if offset < bytes.start { bytes.start } else { bytes.end };
        let count = (end - offset).min(buffer.len() as u64) as usize;
        let Some(offset) = offset.checked_sub(bytes.start) else {
            buffer[..count].fill(0);
            return Ok(count);
        };
        let file = self.files.open(name).map_err(|error| match error.kind() {
            ErrorKind::Io(cause) => io::Error::new(cause.kind(), cause.to_string()),
            _ => io::Error::other(error),
        })?;
        file.read_at(offset, &mut buffer[..count])
    }

    fn sector_size(&self) -> NonZeroU32 {
        self.sector_size
    }

    fn queue_depth(&self) -> NonZeroU32 {
        self.queue_depth
    }

    fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.end.saturating_sub(gap.start) <= self.short_gap
    }
}

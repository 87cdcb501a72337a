//! Turns any read into one that an unbuffered file accepts: whole sectors, into aligned memory.

use super::{FileDevice, system};
use std::{
    fs::{File, Metadata},
    io,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
};

const SECTOR: usize = FileDevice::UNBUFFERED_ALIGNMENT.get() as usize;

/// The most bytes that one unaligned read takes from the drive.
const MAX_COPY: usize = 1 << 20;

/// Windows serves one read at a time on a handle, so each read in flight needs its own.
const HANDLES: u32 = if cfg!(windows) { FileDevice::SSD_QUEUE_DEPTH.get() } else { 1 };

/// Invariant: there is at least one handle, and all are of one version of the file.
#[derive(Debug)]
pub(super) struct Unbuffered {
    handles: Vec<File>,
    turn: AtomicUsize,
}

impl Unbuffered {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let handles = (0..HANDLES).map(|_| system::open_unbuffered(path));
        let mut handles = handles.collect::<io::Result<Vec<_>>>()?;
        // The file may have been replaced while the handles were being opened.
        let version = |file: &File| file.metadata().map(|it| (it.len(), it.modified().ok())).ok();
        let first = version(&handles[0]);
        let same = handles[1..].iter().take_while(|file| version(file) == first).count();
        handles.truncate(1 + same);

        let file = Self { handles, turn: AtomicUsize::new(0) };
        // Some file systems accept the flag, and then refuse the reads.
        file.read_at(0, &mut [0])?;
        Ok(file)
    }

    pub(super) fn metadata(&self) -> io::Result<Metadata> {
        self.handles[0].metadata()
    }

    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let file = &self.handles[self.turn.fetch_add(1, Ordering::Relaxed) % self.handles.len()];
        let skipped = (offset % SECTOR as u64) as usize;
        let whole_sectors = buffer.len() - buffer.len() % SECTOR;
        if skipped == 0 && whole_sectors > 0 && buffer.as_ptr().addr().is_multiple_of(SECTOR) {
            return system::read_at(file, offset, &mut buffer[..whole_sectors]);
        }

        let size = (skipped + buffer.len()).min(MAX_COPY).next_multiple_of(SECTOR);
        let mut spare = vec![0; size + SECTOR];
        let padding = spare.as_ptr().addr().wrapping_neg() % SECTOR;
        let sectors = &mut spare[padding..padding + size];
        let count = system::read_at(file, offset - skipped as u64, sectors)?;
        io::Read::read(&mut sectors.get(skipped..count).unwrap_or_default(), buffer)
    }
}

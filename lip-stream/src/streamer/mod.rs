//! Loads units from devices, reading ahead on one thread while the caller's fills the storage.
//!
//! `plan` decides what to read, `thread` reads it, and `window` turns the reads back into blocks.

mod incoming;
mod plan;
mod source;
mod thread;
mod window;

pub use incoming::IncomingUnit;
pub use source::UnitSource;

use lip::{Error, Storage, UnitId, storage::LoadOptions};
use std::fmt;
use thread::ReaderThread;

/// A reader thread with two fixed buffers: it reads into one while the other is checked and
/// decompressed into a [`Storage`]. One streamer serves any number of devices and storages.
///
/// Dropping it never waits for a device. If a read is under way, the thread ends when that does.
pub struct Streamer {
    reader: ReaderThread,
}

impl Streamer {
    /// The size of each buffer of a [`new`](Self::new) streamer.
    pub const DEFAULT_BUFFER_SIZE: usize = 1 << 20;

    /// Starts a streamer.
    ///
    /// # Errors
    /// If the system refuses the thread or the buffers.
    pub fn new() -> Result<Self, Error> {
        Self::with_buffer_size(Self::DEFAULT_BUFFER_SIZE)
    }

    /// Starts a streamer whose buffers have `bytes` each, which must hold a sector of its devices.
    /// Blocks may be larger: one that spans reads is joined in a temporary buffer.
    ///
    /// # Errors
    /// If `bytes` is zero, or the system refuses the thread or the buffers.
    pub fn with_buffer_size(bytes: usize) -> Result<Self, Error> {
        if bytes == 0 {
            return Err(invalid_input("a streamer's buffers cannot be empty".into()));
        }
        Ok(Self { reader: ReaderThread::start(bytes)? })
    }

    /// Loads a unit, and returns when its items are in `storage`.
    ///
    /// Blocks whose items the storage has already are skipped, unless the device would rather
    /// [read through](crate::Device::reads_through) them.
    ///
    /// # Errors
    /// If the device fails or panics, or as for [`Storage::load_bytes`]. The error names the unit,
    /// the storage holds what it held before, and the streamer can go on to other loads.
    pub fn load(&mut self, storage: &mut Storage, source: &UnitSource) -> Result<UnitId, Error> {
        self.load_with(storage, source, &LoadOptions::new())
    }

    /// As [`load`](Self::load), with options. The unit's name is always that of `source`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_with(
        &mut self,
        storage: &mut Storage,
        source: &UnitSource,
        options: &LoadOptions<'_>,
    ) -> Result<UnitId, Error> {
        let unit = self.open(source)?;
        let reservation = storage.reserve(unit.head(), &options.name(source.name()))?;
        if let Err(error) = unit.fill(&reservation) {
            drop(reservation);
            storage.reclaim();
            return Err(error);
        }
        storage.commit(reservation)
    }

    /// Reads a unit's head. This and [`IncomingUnit::fill`] need no storage, so they can run on a
    /// loading thread, and leave the game's only to reserve and to commit.
    ///
    /// # Errors
    /// If the source is not all on its device, the device fails, or the head is damaged.
    pub fn open<'a>(&'a mut self, source: &'a UnitSource) -> Result<IncomingUnit<'a>, Error> {
        IncomingUnit::open(&mut self.reader, source).map_err(|error| error.in_file(source.name()))
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Streamer").field("buffer_size", &self.reader.buffer_size()).finish()
    }
}

fn invalid_input(message: String) -> Error {
    std::io::Error::new(std::io::ErrorKind::InvalidInput, message).into()
}

/// Makes room for `size` bytes in all, or says that the system has none.
fn reserve_bytes(bytes: &mut Vec<u8>, size: usize) -> Result<(), Error> {
    let more = size.saturating_sub(bytes.len());
    bytes.try_reserve_exact(more).map_err(|_| lip::ErrorKind::OutOfMemory { size }.into())
}

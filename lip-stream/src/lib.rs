//! Streams load-in-place units from files and discs.
//!
//! A [`Streamer`] reads a unit's next blocks on its own thread, while the last ones are checked
//! and decompressed into a [`lip::Storage`].
//!
//! ```standalone_crate
//! use lip::{Block, Storage, Target, UnitWriter};
//! use lip_stream::{DriveModel, MemoryDevice, SimulatedDrive, Streamer, UnitSource};
//! use std::sync::Arc;
//!
//! lip::register!(Block<4096, u16>);
//!
//! let mut unit = UnitWriter::new(Target::HOST);
//! let indices = unit.add("tower/indices", &Block::<4096, u16>::from([0, 1, 2]))?;
//! let disc = MemoryDevice::new(unit.into_bytes()?);
//! let drive = SimulatedDrive::new(DriveModel::wii())?;
//!
//! let mut storage = Storage::with_capacity(1 << 20);
//! Streamer::new()?.load(&mut storage, &UnitSource::whole("castle", Arc::new(drive.place(disc)?)))?;
//! assert_eq!(storage.get(indices).unwrap()[..], [0, 1, 2]);
//! assert_eq!(drive.stats().seeks, 1);
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | load units | [`Streamer`], [`UnitSource`] |
//! | say where bytes come from | [`Device`], [`FileDevice`], [`MemoryDevice`] |
//! | learn what a disc would take | [`SimulatedDrive`], [`DriveModel`] |
//! | see how a game copes with bad reads | [`FaultyDevice`] |
//! | read from a web server | `HttpFolder`, with the feature `http` or `https` |

#![forbid(unsafe_code)]

#[expect(dead_code, unused_imports, reason = "nothing mounts an archive yet")]
mod archive;
mod device;
mod drive;
pub mod limits;
mod log;
mod scheduler;
mod streamer;

pub use archive::{
    Archive, ArchiveHeader, Contents, Deletion, EntryReader, FileEntry, Folder, FolderScan,
    ListedItem, LoadList, Run, UnitEntry,
};
pub use device::{Device, DriveId, Fault, FaultyDevice, FileDevice, MemoryDevice, Placement};
#[cfg(feature = "http")]
pub use device::{HttpDevice, HttpFolder, HttpOptions};
pub use drive::{
    Disc, DriveModel, DrivePreset, DriveStats, ReadTime, SeekSegment, SimulatedDevice,
    SimulatedDrive, UnknownDrive,
};
pub use log::{Event, HeadMove, ReadLog, Recording, Stage, StageTimer};
pub use scheduler::{
    ClosedFile, Driver, Incoming, Music, MusicOptions, Pause, Piece, Priority, Request, RequestId,
    Scheduler, SchedulerHandle, SchedulerOptions, SchedulerStatus, Source,
};
pub use streamer::{IncomingUnit, Streamer, UnitSource};

#[cfg(doctest)]
#[doc = include_str!("../../docs/streaming.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/devices.md")]
struct DevicesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/scheduler.md")]
struct SchedulerManual;

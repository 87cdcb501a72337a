//! What a read log has recorded, as plain data for reports.

use crate::device::DriveId;
use std::{fmt, ops::Range, sync::Arc, time::Duration};

/// One step on an asset's way into memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// From the request until its first read starts.
    Queued,
    /// The drive moves its head. Only a simulated drive reports this apart from the transfer.
    Seek,
    /// The drive transfers data.
    Transfer,
    /// A read that failed.
    Failed,
    /// A consumer checks and decompresses the bytes.
    Decompress,
    /// A consumer validates items and fixes their pointers.
    Relocate,
    /// A stage of your own, such as an upload to the GPU.
    Other(&'static str),
}

/// One stage of one asset.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The asset's name.
    pub name: Arc<str>,
    /// What was done.
    pub stage: Stage,
    /// The start and end of the stage, on the scheduler's clock.
    pub time: Range<Duration>,
    /// How the drive's head moved, if this is a stage of a drive.
    pub head: Option<HeadMove>,
}

/// One move of a drive's head. For a file without a known placement, positions are file offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeadMove {
    /// The drive.
    pub drive: DriveId,
    /// The position on the drive at the start.
    pub from: u64,
    /// The position at the end.
    pub to: u64,
}

/// The content of a [`ReadLog`](crate::log::ReadLog).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recording {
    /// The events, in the order in which they were logged.
    pub events: Vec<Event>,
    /// How many earlier events the log dropped for lack of room.
    pub dropped: u64,
}

impl Event {
    pub(super) fn new(name: Arc<str>, stage: Stage, time: Range<Duration>) -> Self {
        Self { name, stage, time, head: None }
    }

    /// How long the stage took.
    #[must_use]
    pub fn duration(&self) -> Duration {
        self.time.end.saturating_sub(self.time.start)
    }
}

impl Recording {
    /// The time that all assets together spent in `stage`.
    #[must_use]
    pub fn total(&self, stage: Stage) -> Duration {
        let events = self.events.iter().filter(|event| event.stage == stage);
        events.map(Event::duration).fold(Duration::ZERO, Duration::saturating_add)
    }
}

impl Stage {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Seek => "seek",
            Self::Transfer => "transfer",
            Self::Failed => "failed",
            Self::Decompress => "decompress",
            Self::Relocate => "relocate",
            Self::Other(label) => label,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.label())
    }
}

//! The scheduler's fixed figures.

use std::time::Duration;

/// How often each copy of a request is tried before the request fails.
pub const MAX_ATTEMPTS: u8 = 3;

/// On a drive with a model, merged reads and the pieces of a large request are cut to about this
/// much transfer, so that the drive can soon turn to something more urgent.
pub const MAX_TRANSFER_TIME: Duration = Duration::from_millis(100);

/// How long a run of reads without a seek may keep a high-priority request waiting.
pub const HIGH_PATIENCE: Duration = Duration::from_millis(125);

/// How long such a run may keep a normal request waiting.
pub const NORMAL_PATIENCE: Duration = Duration::from_millis(500);

/// A priority that has been passed over for this long gets a turn at the next seek.
pub const STARVED_AFTER: Duration = Duration::from_secs(1);

/// After this long, it gets its turn even if no seek is due.
pub const MAX_STARVATION: Duration = Duration::from_secs(5);

/// The length of that turn. It has at least one read.
pub const TURN: Duration = Duration::from_millis(100);

/// While this many reads of a drive have stalled and not returned, its other reads fail at once.
pub const MAX_STALLED_READS: usize = 8;

/// Reads are aligned to a device's sectors if those are no larger than this.
pub const MAX_SECTOR_SIZE: usize = 64 << 10;

/// The address of every buffer is a multiple of this.
pub const BUFFER_ALIGNMENT: usize = 4096;

/// The most buffers that a scheduler can have, and the most workers.
pub const MAX_BUFFERS: usize = 256;

/// The most bytes in all of a scheduler's buffers together, and in the buffer of a music stream.
pub const MAX_BUFFER_MEMORY: usize = 1 << 30;

/// No request reaches past this offset.
pub const MAX_OFFSET: u64 = 1 << 62;

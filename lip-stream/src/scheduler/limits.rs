//! The scheduler's fixed limits and timings.

use std::time::Duration;

/// How often each copy of a request is tried before the request fails.
pub const MAX_ATTEMPTS: u8 = 3;

/// On a drive with a model, merged reads and the pieces of a large request are limited to about
/// this much transfer time, so that a more urgent request need not wait long.
pub const MAX_TRANSFER_TIME: Duration = Duration::from_millis(100);

/// The longest time that a run of reads without a seek may keep a high-priority request waiting.
pub const HIGH_PATIENCE: Duration = Duration::from_millis(125);

/// The longest time that a run of reads without a seek may keep a normal request waiting.
pub const NORMAL_PATIENCE: Duration = Duration::from_millis(500);

/// A priority that has been passed over for this long gets a turn at the next seek.
pub const STARVED_AFTER: Duration = Duration::from_secs(1);

/// A priority that has been passed over for this long gets a turn even if no seek is due.
pub const MAX_STARVATION: Duration = Duration::from_secs(5);

/// The length of a starved priority's turn. A turn has at least one read.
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

//! The limits of the tools.

/// The most errors that are listed for one file, and the most messages for one kind of finding. The
/// rest are only counted.
pub const MAX_LISTED: usize = 20;

/// The most damaged heads that the search for units accepts before it stops. That search salvages
/// an archive that has lost its table of contents.
pub const MAX_BAD_HEADS: usize = 16;

/// The largest unit that is read from a pipe, in bytes. Such a unit is held in memory.
pub const MAX_PIPED_SIZE: u64 = 1 << 30;

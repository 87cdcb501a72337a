//! Which drive a device lies on, and where.

use crate::sync::unique_number;

/// Identifies a drive. Devices on one drive share its head, and take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DriveId(u64);

/// Where a device lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Placement {
    /// The drive that holds the device.
    pub drive: DriveId,
    /// The position of the device's first byte on the drive. The other bytes follow without a gap.
    pub start: u64,
}

impl DriveId {
    /// An id that no other drive has.
    #[must_use]
    pub fn unique() -> Self {
        Self(unique_number())
    }
}

impl Placement {
    /// The placement of a device that starts at position `start` of `drive`.
    #[must_use]
    pub const fn new(drive: DriveId, start: u64) -> Self {
        Self { drive, start }
    }

    /// The position on the drive of the device's byte at `offset`.
    #[must_use]
    pub const fn position(&self, offset: u64) -> u64 {
        self.start.saturating_add(offset)
    }
}

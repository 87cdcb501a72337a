//! A device at its place on a simulated drive.

use super::{DriveModel, ReadTime, SimulatedDrive};
use crate::device::{Advice, Device, Placement};
use std::{fmt, io, num::NonZeroU32, ops::Range};

/// A device on a simulated drive, from [`SimulatedDrive::place`]. It gives the same bytes, and
/// charges each read to the drive.
pub struct SimulatedDevice {
    drive: SimulatedDrive,
    placement: Placement,
    device: Box<dyn Device>,
}

impl SimulatedDevice {
    pub(super) fn new(
        drive: SimulatedDrive,
        placement: Placement,
        device: Box<dyn Device>,
    ) -> Self {
        Self { drive, placement, device }
    }

    /// The drive that the device lies on.
    #[must_use]
    pub fn drive(&self) -> &SimulatedDrive {
        &self.drive
    }

    fn positions(&self, offset: u64, size: usize) -> Range<u64> {
        let start = self.placement.position(offset);
        start..start.saturating_add(size as u64)
    }
}

impl Device for SimulatedDevice {
    fn size(&self) -> u64 {
        self.device.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let asked = self.drive.now();
        let count = self.device.read_at(offset, buffer)?;
        self.drive.charge(asked, self.positions(offset, count));
        Ok(count)
    }

    fn read_timed(&self, offset: u64, buffer: &mut [u8]) -> io::Result<Option<ReadTime>> {
        let asked = self.drive.now();
        self.device.read_exact_at(offset, buffer)?;
        Ok(Some(self.drive.charge(asked, self.positions(offset, buffer.len()))))
    }

    fn sector_size(&self) -> NonZeroU32 {
        self.drive.model().sector_size
    }

    fn reads_through(&self, gap: Range<u64>) -> bool {
        let [start, end] = [gap.start, gap.end].map(|offset| self.placement.position(offset));
        self.drive.model().reads_through(start..end)
    }

    fn times_out(&self) -> bool {
        self.device.times_out()
    }

    fn advise(&self, bytes: Range<u64>, advice: Advice) {
        self.device.advise(bytes, advice);
    }

    fn placement(&self) -> Option<Placement> {
        Some(self.placement)
    }

    fn drive_model(&self) -> Option<&DriveModel> {
        Some(self.drive.model())
    }
}

impl fmt::Debug for SimulatedDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("SimulatedDevice");
        debug.field("placement", &self.placement).field("size", &self.size()).finish()
    }
}

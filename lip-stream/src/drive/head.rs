//! Tracks a drive's head from read to read, and adds up what each read costs.

use super::DriveModel;
use std::{ops::Range, time::Duration};

/// What one read took on a modelled drive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadTime {
    /// The time in which no data flowed: the move, rotation, layer switches and the request's cost.
    pub seek: Duration,
    /// The time in which data flowed.
    pub transfer: Duration,
}

/// What a [`SimulatedDrive`](super::SimulatedDrive) has done. Reads that fail are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DriveStats {
    /// The number of reads served.
    pub reads: u64,
    /// The bytes read from the disc, in whole sectors.
    pub bytes: u64,
    /// The reads that did not follow on from the one before.
    pub seeks: u64,
    /// How often the drive has changed layers, in a seek or in the middle of a read.
    pub layer_switches: u64,
    /// The time in which no data flowed: seeks, rotation, layer switches and the cost of requests.
    pub access_time: Duration,
    /// The time in which data flowed.
    pub transfer_time: Duration,
    /// The time in which the drive had nothing to do.
    pub idle_time: Duration,
}

#[derive(Debug, Default)]
pub(super) struct HeadState {
    /// The end of the last sector read. The drive still has that sector in its buffer.
    position: Option<u64>,
    /// When the last read or the last wait ended.
    pub(super) clock: Duration,
    pub(super) stats: DriveStats,
}

impl ReadTime {
    /// A read time from its seek and its transfer.
    #[must_use]
    pub const fn new(seek: Duration, transfer: Duration) -> Self {
        Self { seek, transfer }
    }

    /// The time from the request to the last byte.
    #[must_use]
    pub const fn total(&self) -> Duration {
        self.seek.saturating_add(self.transfer)
    }
}

impl DriveStats {
    /// The time in which the drive was at work.
    #[must_use]
    pub fn drive_time(&self) -> Duration {
        self.access_time.saturating_add(self.transfer_time)
    }
}

impl HeadState {
    pub(super) fn idle_until(&mut self, time: Duration) {
        self.stats.idle_time = self.stats.idle_time.saturating_add(time.saturating_sub(self.clock));
        self.clock = self.clock.max(time);
    }

    /// Charges for a read of `bytes`, which is not empty.
    pub(super) fn read(&mut self, model: &DriveModel, bytes: Range<u64>) -> ReadTime {
        let sector = u64::from(model.sector_size.get());
        let mut start = bytes.start - bytes.start % sector;
        let end = bytes.end.checked_next_multiple_of(sector).unwrap_or(u64::MAX);
        let Self { position, clock, stats } = self;

        let (mut access, mut last_byte) = (model.per_request, position.map_or(0, |end| end - 1));
        match *position {
            Some(held) if (held.saturating_sub(sector)..=held).contains(&start) => start = held,
            _ => {
                access = access.saturating_add(model.seek_time(last_byte, start));
                stats.seeks += 1;
                if model.layers_between(last_byte, start) > 0 {
                    stats.layer_switches += 1;
                }
                last_byte = start;
            }
        }
        let crossed = model.layers_between(last_byte, end - 1);
        access = access.saturating_add(model.layer_switch.saturating_mul(crossed));
        let time = ReadTime::new(access, model.transfer_time(start..end));

        *position = Some(end);
        *clock = clock.saturating_add(time.total());
        stats.reads += 1;
        stats.bytes += end - start;
        stats.layer_switches += u64::from(crossed);
        stats.access_time = stats.access_time.saturating_add(time.seek);
        stats.transfer_time = stats.transfer_time.saturating_add(time.transfer);
        time
    }
}

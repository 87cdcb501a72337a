//! Wraps a device, and charges each read the time that a modelled drive would take.

use super::DriveModel;
use crate::Device;
use std::{
    io,
    num::NonZeroU32,
    ops::Range,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

/// A drive whose disc is another device.
///
/// Reads return as fast as that device allows, and only a virtual clock advances, so the same reads
/// always give the same [`stats`](Self::stats). The head starts parked at offset 0, and the first
/// read seeks. So does any that starts neither in the last sector read nor in the next.
#[derive(Debug)]
pub struct SimulatedDrive<D> {
    model: DriveModel,
    device: D,
    state: Mutex<State>,
}

/// What a [`SimulatedDrive`] has done. Reads that fail are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DriveStats {
    /// The requests that it has served.
    pub reads: u64,
    /// The bytes that it has taken from the disc, in whole sectors.
    pub bytes: u64,
    /// The reads that did not follow on from the one before.
    pub seeks: u64,
    /// How often it has changed layers, in a seek or in the middle of a read.
    pub layer_switches: u64,
    /// The time in which no data flowed: seeks, rotation, layer switches and the cost of requests.
    pub access_time: Duration,
    /// The time in which data flowed.
    pub transfer_time: Duration,
}

#[derive(Debug, Default)]
struct State {
    /// The end of the last sector read, which the drive still holds.
    position: Option<u64>,
    stats: DriveStats,
}

impl DriveStats {
    /// All the time that has passed on the virtual clock.
    #[must_use]
    pub fn drive_time(&self) -> Duration {
        self.access_time.saturating_add(self.transfer_time)
    }
}

impl<D: Device> SimulatedDrive<D> {
    /// Puts `device` in a drive with the figures of `model`.
    ///
    /// # Errors
    /// If a figure is out of range, or the device is larger than the model's disc.
    pub fn new(model: DriveModel, device: D) -> io::Result<Self> {
        let invalid = |message| io::Error::new(io::ErrorKind::InvalidInput, message);
        model.check().map_err(|why| invalid(format!("the drive model is not valid: {why}")))?;
        let (size, capacity) = (device.size(), model.disc.map_or(u64::MAX, |it| it.capacity()));
        if size > capacity {
            return Err(invalid(format!("{size} bytes do not fit the drive's disc of {capacity}")));
        }
        Ok(Self { model, device, state: Mutex::default() })
    }

    /// The drive's figures.
    #[must_use]
    pub fn model(&self) -> &DriveModel {
        &self.model
    }

    /// What it has done since it was made, or since [`take_stats`](Self::take_stats).
    #[must_use]
    pub fn stats(&self) -> DriveStats {
        self.state().stats
    }

    /// Returns the stats and starts them from zero. The head stays where it is.
    pub fn take_stats(&self) -> DriveStats {
        std::mem::take(&mut self.state().stats)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Charges for a read of `bytes`, which is not empty.
    fn charge(&self, bytes: Range<u64>) {
        let (model, sector) = (&self.model, u64::from(self.model.sector_size.get()));
        let mut start = bytes.start - bytes.start % sector;
        let end = bytes.end.checked_next_multiple_of(sector).unwrap_or(u64::MAX);
        let State { position, stats } = &mut *self.state();

        let (mut access, mut last_byte) = (model.per_request, position.map_or(0, |end| end - 1));
        match *position {
            Some(held) if (held.saturating_sub(sector)..=held).contains(&start) => start = held,
            _ => {
                access = access.saturating_add(model.seek_time(last_byte, start));
                stats.seeks += 1;
                stats.layer_switches += u64::from(model.layers_between(last_byte, start) > 0);
                last_byte = start;
            }
        }
        let crossed = model.layers_between(last_byte, end - 1);
        access = access.saturating_add(model.layer_switch.saturating_mul(crossed));

        *position = Some(end);
        stats.reads += 1;
        stats.bytes += end - start;
        stats.layer_switches += u64::from(crossed);
        stats.access_time = stats.access_time.saturating_add(access);
        stats.transfer_time = stats.transfer_time.saturating_add(model.transfer_time(start..end));
    }
}

impl<D: Device> Device for SimulatedDrive<D> {
    fn size(&self) -> u64 {
        self.device.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.device.read_at(offset, buffer)?;
        if count > 0 {
            self.charge(offset..offset.saturating_add(count as u64));
        }
        Ok(count)
    }

    fn sector_size(&self) -> NonZeroU32 {
        self.model.sector_size
    }

    fn reads_through(&self, gap: Range<u64>) -> bool {
        let skip = self.model.seek_time(gap.start, gap.end).saturating_add(self.model.per_request);
        let switches = self.model.layers_between(gap.start, gap.end);
        let switching = self.model.layer_switch.saturating_mul(switches);
        self.model.transfer_time(gap).saturating_add(switching) <= skip
    }
}

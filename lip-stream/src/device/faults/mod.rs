//! Wraps a device, and makes its reads fail in chosen ways.

mod fault;

pub use fault::Fault;

use super::{Advice, Device, Placement, available, fill};
use crate::{
    drive::{DriveModel, ReadTime},
    sync::lock,
};
use fault::Effect;
use std::{io, num::NonZeroU32, ops::Range, sync::Mutex, thread};

/// A device whose reads suffer [`Fault`]s. The same seed and the same reads give the same faults.
///
/// ```
/// use lip_stream::device::{Device, Fault, FaultyDevice, MemoryDevice};
///
/// let device = FaultyDevice::new(MemoryDevice::new([7; 10]), [Fault::error().times(1)]);
/// assert!(device.read_exact_at(0, &mut [0; 10]).is_err());
/// assert!(device.read_exact_at(0, &mut [0; 10]).is_ok());
/// assert_eq!(device.strikes(), 1);
/// ```
#[derive(Debug)]
pub struct FaultyDevice<D> {
    device: D,
    state: Mutex<FaultState>,
}

#[derive(Debug, Default)]
struct FaultState {
    faults: Vec<Fault>,
    random: u64,
    strikes: u64,
}

impl<D: Device> FaultyDevice<D> {
    /// Wraps `device`, with a seed of 0.
    pub fn new(device: D, faults: impl IntoIterator<Item = Fault>) -> Self {
        let state = FaultState { faults: faults.into_iter().collect(), ..FaultState::default() };
        Self { device, state: Mutex::new(state) }
    }

    /// Sets the seed of the random choices.
    #[must_use]
    pub fn seeded(self, seed: u64) -> Self {
        lock(&self.state).random = seed;
        self
    }

    /// Adds a fault, for the reads from now on.
    pub fn inject(&self, fault: Fault) {
        lock(&self.state).faults.push(fault);
    }

    /// Removes all faults.
    pub fn mend(&self) {
        lock(&self.state).faults.clear();
    }

    /// How many times a fault has affected a read.
    #[must_use]
    pub fn strikes(&self) -> u64 {
        lock(&self.state).strikes
    }

    /// Calls `read` with the faults applied. Each kind of fault is chosen only for the bytes that
    /// the earlier kinds have left, so that no fault is used up without a visible effect.
    fn read_with_faults(
        &self,
        offset: u64,
        buffer: &mut [u8],
        read: impl FnOnce(&mut [u8]) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let choose_faults = |size, is_due: fn(Effect) -> bool| {
            lock(&self.state).choose_faults(offset, size, is_due)
        };
        let mut size = available(self.size(), offset, buffer.len());
        for (_, bytes) in choose_faults(size, |it| it == Effect::ShortRead) {
            size = size.min(if bytes.start > 0 { bytes.start } else { size.div_ceil(2) });
        }
        for (fault, _) in choose_faults(size, |it| matches!(it, Effect::Stall(_))) {
            if let Effect::Stall(time) = fault.effect {
                thread::sleep(time);
            }
        }
        if let Some((_, bytes)) = choose_faults(size, |it| it == Effect::Error).first() {
            let at = offset + bytes.start as u64;
            return Err(io::Error::other(format!("an injected fault at offset {at}")));
        }

        let count = read(&mut buffer[..size])?;
        let chosen = choose_faults(count.min(size), |it| it == Effect::Corruption);
        let intact = if chosen.is_empty() { Vec::new() } else { buffer[..size].to_vec() };
        for (fault, mut bytes) in chosen {
            if fault.bytes.is_none() {
                let index = (lock(&self.state).draw() * bytes.end as f64) as usize;
                bytes = index..index + 1;
            }
            bytes.for_each(|index| buffer[index] = !intact[index]);
        }
        Ok(count)
    }
}

impl FaultState {
    /// Chooses the faults that affect this read, each with the buffer indices that it covers.
    fn choose_faults(
        &mut self,
        offset: u64,
        size: usize,
        is_due: fn(Effect) -> bool,
    ) -> Vec<(Fault, Range<usize>)> {
        let mut chosen = Vec::new();
        for index in 0..self.faults.len() {
            let Fault { effect, times, chance, .. } = self.faults[index];
            if is_due(effect)
                && times > 0
                && let Some(bytes) = self.faults[index].overlap(offset, size)
                && self.draw() < chance
            {
                self.faults[index].times -= 1;
                self.strikes += 1;
                chosen.push((self.faults[index].clone(), bytes));
            }
        }
        chosen
    }

    /// A number from 0 up to 1, by SplitMix64.
    fn draw(&mut self) -> f64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, factor| (bits ^ (bits >> shift)).wrapping_mul(factor);
        let bits = mix(mix(self.random, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb);
        (mix(bits, 31, 1) >> 32) as f64 / (1_u64 << 32) as f64
    }
}

impl<D: Device> Device for FaultyDevice<D> {
    fn size(&self) -> u64 {
        self.device.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_with_faults(offset, buffer, |buffer| self.device.read_at(offset, buffer))
    }

    fn read_timed(&self, offset: u64, buffer: &mut [u8]) -> io::Result<Option<ReadTime>> {
        let mut total: Option<ReadTime> = None;
        fill(offset, buffer, |offset, buffer| {
            self.read_with_faults(offset, buffer, |buffer| {
                if let Some(time) = self.device.read_timed(offset, buffer)? {
                    let total = total.get_or_insert_default();
                    total.seek = total.seek.saturating_add(time.seek);
                    total.transfer = total.transfer.saturating_add(time.transfer);
                }
                Ok(buffer.len())
            })
        })?;
        Ok(total)
    }

    forward_hints!(|this| this.device);
}

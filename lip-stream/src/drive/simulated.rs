//! A modelled drive: one head and one clock, for all the devices that are placed on it.

use super::{DriveModel, DriveStats, ReadTime, SimulatedDevice, head::HeadState};
use crate::{
    device::{Device, DriveId, Placement},
    sync::lock,
};
use std::{
    io, mem,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard},
    thread,
    time::{Duration, Instant},
};

/// A drive whose disc is made of other devices. Its clones are handles to the same drive.
///
/// The head starts parked at position 0, and the first read seeks. So does any read that starts
/// neither in the last sector read nor in the next.
///
/// ```
/// use lip_stream::{device::{Device, MemoryDevice}, drive::{DriveModel, SimulatedDrive}};
///
/// let drive = SimulatedDrive::new(DriveModel::flat())?; // 100 ms a seek
/// let file = drive.place(MemoryDevice::new(vec![0; 1 << 20]))?;
/// file.read_exact_at(500_000, &mut [0; 100])?;
/// file.read_exact_at(0, &mut [0; 100])?;
/// assert_eq!(drive.stats().seeks, 2);
/// assert_eq!(drive.now().as_millis(), 200);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SimulatedDrive(Arc<SharedDrive>);

#[derive(Debug)]
struct SharedDrive {
    id: DriveId,
    model: DriveModel,
    /// When the clock started, if the drive runs on the real clock.
    started: Option<Instant>,
    head: Mutex<HeadState>,
    /// The end of the furthest device or reservation.
    used: Mutex<u64>,
}

impl SimulatedDrive {
    /// An empty drive on a virtual clock. Reads never sleep, and the same reads always give the
    /// same [`stats`](Self::stats).
    ///
    /// # Errors
    /// If a figure of `model` is out of range.
    pub fn new(model: DriveModel) -> io::Result<Self> {
        Self::with_clock(model, None)
    }

    /// An empty drive on the real clock. A read returns when the modelled drive would have finished
    /// it and all earlier reads.
    ///
    /// # Errors
    /// If a figure of `model` is out of range, or the target has no clock.
    pub fn real_time(model: DriveModel) -> io::Result<Self> {
        crate::sync::check_system()?;
        Self::with_clock(model, Some(Instant::now()))
    }

    fn with_clock(model: DriveModel, started: Option<Instant>) -> io::Result<Self> {
        model.check().map_err(|why| invalid(format!("the drive model is not valid: {why}")))?;
        let (id, head, used) = (DriveId::unique(), Mutex::default(), Mutex::default());
        Ok(Self(Arc::new(SharedDrive { id, model, started, head, used })))
    }

    /// Puts `device` in the first sector after all that was placed or reserved before.
    ///
    /// # Errors
    /// If the disc has no room for it.
    pub fn place(&self, device: impl Device + 'static) -> io::Result<SimulatedDevice> {
        self.place_at(self.reserve(device.size())?, device)
    }

    /// Puts `device` at `position`, even if another device lies there. This lets a file that was
    /// closed return to its position when it is opened again.
    ///
    /// # Errors
    /// If `position` does not start a sector, or the device would end past the disc.
    pub fn place_at(
        &self,
        position: u64,
        device: impl Device + 'static,
    ) -> io::Result<SimulatedDevice> {
        let sector = self.model().sector_size;
        if !position.is_multiple_of(sector.get().into()) {
            return Err(invalid(format!("{position} does not start a sector of {sector} bytes")));
        }
        let end = self.end_of(position, device.size())?;
        let mut used = lock(&self.0.used);
        *used = end.max(*used);
        let placement = Placement::new(self.0.id, position);
        Ok(SimulatedDevice::new(self.clone(), placement, Box::new(device)))
    }

    /// Sets `size` bytes aside, for [`place_at`](Self::place_at) or as a gap, and returns their
    /// position.
    ///
    /// # Errors
    /// If the disc has no room for them.
    pub fn reserve(&self, size: u64) -> io::Result<u64> {
        let (mut used, sector) = (lock(&self.0.used), self.model().sector_size.get());
        let position = used.checked_next_multiple_of(sector.into()).unwrap_or(u64::MAX);
        *used = self.end_of(position, size)?;
        Ok(position)
    }

    fn end_of(&self, position: u64, size: u64) -> io::Result<u64> {
        let capacity = self.model().disc.map_or(u64::MAX, |disc| disc.capacity());
        position.checked_add(size).filter(|&end| end <= capacity).ok_or_else(|| {
            invalid(format!("{size} bytes at {position} do not fit the drive's disc of {capacity}"))
        })
    }

    /// The drive's model.
    #[must_use]
    pub fn model(&self) -> &DriveModel {
        &self.0.model
    }

    /// The time on the drive's clock, which started at zero. Reads and waits advance a virtual
    /// clock.
    #[must_use]
    pub fn now(&self) -> Duration {
        self.0.started.map_or_else(|| self.head().clock, |started| started.elapsed())
    }

    /// Lets the drive idle until its clock shows `time`, unless that time has passed. On the real
    /// clock, this sleeps.
    pub fn idle_until(&self, time: Duration) {
        self.head().idle_until(time);
        self.sleep_until(time);
    }

    /// The drive's statistics since it was created, or since [`take_stats`](Self::take_stats).
    #[must_use]
    pub fn stats(&self) -> DriveStats {
        self.head().stats
    }

    /// Returns the stats and starts them from zero. The head and the clock stay where they are.
    pub fn take_stats(&self) -> DriveStats {
        mem::take(&mut self.head().stats)
    }

    /// Charges for a read of `bytes` that was asked for when the clock showed `asked`.
    pub(super) fn charge(&self, asked: Duration, bytes: Range<u64>) -> ReadTime {
        if bytes.is_empty() {
            return ReadTime::default();
        }
        let mut head = self.head();
        head.idle_until(asked);
        let (time, done) = (head.read(self.model(), bytes), head.clock);
        drop(head);
        self.sleep_until(done);
        time
    }

    fn sleep_until(&self, time: Duration) {
        if let Some(started) = self.0.started {
            thread::sleep(time.saturating_sub(started.elapsed()));
        }
    }

    fn head(&self) -> MutexGuard<'_, HeadState> {
        lock(&self.0.head)
    }
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

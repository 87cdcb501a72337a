//! A range of another device, as a device of its own.

use super::{Advice, Device, EnginePlace, Placement, available};
use crate::drive::{DriveModel, ReadTime};
use lip::{Error, ErrorKind};
use std::{io, num::NonZeroU32, ops::Range};

/// A file within a file, such as an archive that is stored in an APK or follows an executable.
///
/// ```
/// use lip_stream::device::{Device, DeviceRange, MemoryDevice};
///
/// // With a `FileDevice` of the APK, pass the range to `Archive::from_device`.
/// let inside = DeviceRange::new(MemoryDevice::new(b"header|archive|trailer"), 7..14)?;
/// let mut bytes = [0; 7];
/// inside.read_exact_at(0, &mut bytes)?;
/// assert_eq!((inside.size(), &bytes), (7, b"archive"));
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Debug)]
pub struct DeviceRange<D> {
    device: D,
    /// Invariant: the range is within `device`.
    bytes: Range<u64>,
}

impl<D: Device> DeviceRange<D> {
    /// The range `bytes` of `device`.
    ///
    /// # Errors
    /// If the range runs backwards, or past the device's end.
    pub fn new(device: D, bytes: Range<u64>) -> Result<Self, Error> {
        if bytes.start > bytes.end {
            let message = format!("the range {bytes:?} ends before it starts");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message).into());
        }
        if bytes.end > device.size() {
            return Err(ErrorKind::Truncated { expected: bytes.end, found: device.size() }.into());
        }
        Ok(Self { device, bytes })
    }

    /// Converts `offset` to an offset on the inner device, clamped to the end of the range.
    fn inner(&self, offset: u64) -> u64 {
        self.bytes.start.saturating_add(offset).min(self.bytes.end)
    }
}

impl<D: Device> Device for DeviceRange<D> {
    fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = available(self.size(), offset, buffer.len());
        self.device.read_at(self.inner(offset), &mut buffer[..wanted])
    }

    fn read_timed(&self, offset: u64, buffer: &mut [u8]) -> io::Result<Option<ReadTime>> {
        if available(self.size(), offset, buffer.len()) < buffer.len() {
            return self.read_exact_at(offset, buffer).map(|()| None);
        }
        self.device.read_timed(self.inner(offset), buffer)
    }

    /// A range that starts within a sector has no aligned reads to offer.
    fn sector_size(&self) -> NonZeroU32 {
        let size = self.device.sector_size();
        if self.bytes.start.is_multiple_of(size.get().into()) { size } else { NonZeroU32::MIN }
    }

    fn queue_depth(&self) -> NonZeroU32 {
        self.device.queue_depth()
    }

    fn reads_through(&self, gap: Range<u64>) -> bool {
        let [start, end] = [gap.start, gap.end].map(|it| self.bytes.start.saturating_add(it));
        self.device.reads_through(start..end)
    }

    fn reads_in_place(&self) -> bool {
        self.device.reads_in_place()
    }

    fn times_out(&self) -> bool {
        self.device.times_out()
    }

    fn placement(&self) -> Option<Placement> {
        self.device.placement().map(|it| Placement::new(it.drive, it.position(self.bytes.start)))
    }

    fn drive_model(&self) -> Option<&DriveModel> {
        self.device.drive_model()
    }

    fn advise(&self, bytes: Range<u64>, advice: Advice) {
        self.device.advise(self.inner(bytes.start)..self.inner(bytes.end), advice);
    }

    fn read_cached(&self, offset: u64, buffer: &mut [u8]) -> bool {
        super::available(self.size(), offset, buffer.len()) == buffer.len()
            && self.device.read_cached(self.inner(offset), buffer)
    }

    fn engine_place(&self, offset: u64) -> Option<EnginePlace> {
        let place = self.device.engine_place(self.inner(offset))?;
        Some(place.at_most(self.size().saturating_sub(offset)))
    }
}

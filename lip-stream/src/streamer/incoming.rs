//! Reads one unit from front to back: its head, and then the blocks that a reservation needs.

use super::{
    UnitSource, invalid_input,
    plan::Plan,
    reserve_bytes,
    thread::{ReaderThread, contain_panic},
    window::Window,
};
use lip::{BlockEntry, Error, UnitHead, storage::Reservation};
use std::{fmt, ops::Range};

/// The size of a unit's first read. It covers most heads and small units, and wastes little if no
/// block turns out to be needed.
const FIRST_READ: u64 = 32 << 10;

/// A unit whose head has been read, from [`Streamer::open`](crate::Streamer::open). Dropping it
/// gives up the load.
#[must_use]
pub struct IncomingUnit<'a> {
    name: &'a str,
    offset: u64,
    head: UnitHead,
    /// Still holds what was read past the head, so that the device never has to go back.
    window: Window<'a>,
}

impl<'a> IncomingUnit<'a> {
    pub(super) fn open(
        reader: &'a mut ReaderThread,
        source: &'a UnitSource,
    ) -> Result<Self, Error> {
        let (device, buffer_size) = (&source.device, reader.buffer_size());
        let (device_size, sector) = contain_panic(|| (device.size(), device.sector_size().get()))?;
        let unit = source.extent(device_size)?;
        let plan = Plan::new(unit.start, sector.into(), buffer_size as u64, device_size)
            .ok_or_else(|| {
                invalid_input(format!(
                    "the streamer's buffers of {buffer_size} bytes cannot hold a sector of {sector}"
                ))
            })?;
        let first_read_end = plan.reach(FIRST_READ);
        let mut window = Window::new(reader, device, plan);
        let head = read_head(&mut window, &unit, first_read_end)?;
        Ok(Self { name: source.name(), offset: unit.start, head, window })
    }

    /// The head, for [`Storage::reserve`](lip::Storage::reserve).
    #[must_use]
    pub fn head(&self) -> &UnitHead {
        &self.head
    }

    /// Reads the blocks that `reservation` still needs, and fills it on the calling thread.
    ///
    /// # Errors
    /// If the device fails, a block is damaged, or the reservation is for another unit. Blocks that
    /// were filled stay so, and another copy of the unit can supply the rest.
    pub fn fill(mut self, reservation: &Reservation) -> Result<(), Error> {
        self.fill_blocks(reservation).map_err(|error| error.in_file(self.name))
    }

    fn fill_blocks(&mut self, reservation: &Reservation) -> Result<(), Error> {
        if !reservation.head().blocks().eq(self.head.blocks()) {
            return Err(invalid_input("the reservation was made for another unit".into()));
        }
        let on_device = |block: &BlockEntry| {
            let start = self.offset + block.offset;
            start..start + block.stored_size as u64
        };
        let blocks: Vec<_> = reservation.blocks().collect();
        self.window.want(blocks.iter().map(on_device))?;
        blocks.iter().try_for_each(|block| {
            reservation.fill(block.index, self.window.take(on_device(block))?)
        })
    }
}

fn read_head(
    window: &mut Window<'_>,
    unit: &Range<u64>,
    first_read_end: u64,
) -> Result<UnitHead, Error> {
    let unit_size = unit.end - unit.start;
    let header = unit.start..unit.start + unit_size.min(UnitHead::HEADER_SIZE as u64);
    window.want(Some(unit.start..first_read_end.clamp(header.end, unit.end)))?;
    let mut bytes = window.take(header.clone())?.to_vec();

    let size = UnitHead::size(&bytes, unit_size)?;
    reserve_bytes(&mut bytes, size)?;
    let rest = header.end..unit.start + size as u64;
    window.want(Some(rest.clone()))?;
    bytes.extend_from_slice(window.take(rest)?);
    UnitHead::parse(&bytes, unit_size)
}

impl fmt::Debug for IncomingUnit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IncomingUnit")
            .field("name", &self.name)
            .field("head", &self.head)
            .finish_non_exhaustive()
    }
}

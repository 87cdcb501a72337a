//! The work of a flight that is done on the scheduler's workers.

use super::{
    land::Message,
    launch::{Flight, FlightId},
};
use crate::{
    Scheduler,
    log::Stage,
    scheduler::{Piece, Request},
};
use lip::{BlockEntry, Error, ErrorKind, ItemId, storage::Reservation};
use std::{
    sync::{Arc, mpsc::Sender},
    vec,
};

/// Shared by the reads of a flight. The last to end, in whatever way, sends the reservation back.
struct Fill {
    flight: FlightId,
    /// Only `drop` takes it. A dry run has none.
    reservation: Option<Reservation>,
    indices: Vec<u32>,
    /// Whether it is one item in several blocks, whose progress is worth telling.
    is_sliced: bool,
    loader: Sender<Message>,
}

/// The blocks of a flight that are still to be asked for.
pub(super) struct Submission {
    fill: Arc<Fill>,
    blocks: vec::IntoIter<BlockEntry>,
    /// What the read log calls them.
    name: Arc<str>,
}

impl Submission {
    pub(super) fn new(
        id: FlightId,
        flight: &Flight,
        blocks: Vec<BlockEntry>,
        reservation: Option<Reservation>,
        loader: &Sender<Message>,
    ) -> Self {
        let name = flight.place.item().name.unwrap_or(&flight.place.unit.path);
        let name = match flight.assets.len() - 1 {
            0 => name.into(),
            others => format!("{name} and {others} more").into(),
        };
        let fill = Fill {
            flight: id,
            reservation,
            indices: flight.assets.iter().map(|&(_, index)| index).collect(),
            is_sliced: blocks.len() > 1,
            loader: loader.clone(),
        };
        Self { fill: Arc::new(fill), blocks: blocks.into_iter(), name }
    }

    /// Each block is a request of its own, so that several are read and decompressed at once.
    pub(super) fn submit_next(
        mut self,
        flight: &mut Flight,
        scheduler: &Scheduler,
    ) -> Option<Self> {
        let block = self.blocks.next()?;
        let entry = &flight.place.unit.entry;
        let start = |copy: &u64| copy + u64::from(entry.omitted) + block.offset;
        let first = start(&entry.copies[0]);
        let request = Request::new(
            self.name.clone(),
            &flight.source,
            first..first + block.stored_size as u64,
        );
        let others = entry.copies[1..].iter().map(start);
        let request = others.fold(request, |request, offset| request.or(&flight.source, offset));
        let (mut fill, mut joined) = (Some(self.fill.clone()), Vec::new());
        // Letting go first leaves the last share, and the work that goes with it, to a worker.
        let rest = (self.blocks.len() > 0).then_some(self);
        flight.reads.push(scheduler.read_with(request.priority(flight.priority), move |piece| {
            fill.take_if(|fill| fill.receive(block, piece, &mut joined));
        }));
        rest
    }
}

impl Fill {
    /// Says whether the block's request is over.
    fn receive(
        &self,
        block: BlockEntry,
        piece: Result<Piece, Error>,
        joined: &mut Vec<u8>,
    ) -> bool {
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => return self.fail(error),
        };
        let is_whole = piece.len() == block.stored_size;
        if !is_whole {
            joined.truncate(piece.offset() as usize);
            joined.extend_from_slice(&piece);
        }
        let Some(reservation) = self.reservation.as_ref().filter(|_| piece.is_last()) else {
            return piece.is_last();
        };
        let mut timer = Some(piece.time(Stage::Decompress));
        let stored = if is_whole { &piece[..] } else { joined };
        let filled = reservation.fill_in_stages(block.index, stored, || {
            drop(timer.take());
            timer = Some(piece.time(Stage::Relocate));
        });
        drop(timer);
        match filled {
            Err(error) if matches!(error.kind(), ErrorKind::Checksum { .. }) => {
                piece.reject_from(0, error);
                false
            }
            Err(error) => self.fail(error),
            Ok(()) => {
                if self.is_sliced {
                    self.send(Message::Filled(self.flight, block.raw_size));
                }
                true
            }
        }
    }

    fn fail(&self, error: Error) -> bool {
        self.send(Message::Failed(self.flight, error));
        true
    }

    fn send(&self, message: Message) {
        // Without a loader, the reservation is simply dropped.
        _ = self.loader.send(message);
    }
}

impl Drop for Fill {
    fn drop(&mut self) {
        let Some(reservation) = self.reservation.take() else {
            return self.send(Message::Read(self.flight));
        };
        let share =
            |needs: Vec<ItemId>| if needs.is_empty() { Arc::default() } else { needs.into() };
        let needs = self.indices.iter().map(|&index| reservation.needs(index as usize).map(share));
        let needs = needs.collect();
        self.send(Message::Returned(self.flight, reservation, needs));
    }
}

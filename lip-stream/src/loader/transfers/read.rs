//! The part of a transfer that is done on the scheduler's workers.

use super::{batch::BatchId, sink::Space};
use crate::{
    Priority, Scheduler,
    loader::{Message, graph::Needs},
    scheduler::{Piece, Request, RequestId, Source},
};
use lip::{BlockEntry, Error, ErrorKind};
use std::{
    sync::{Arc, OnceLock, mpsc::Sender},
    vec,
};

/// What the workers tell the loader about a batch.
pub(in crate::loader) enum ReadNews {
    /// So many more bytes of a large item are in place.
    Filled(usize),
    Failed(Error),
    /// All its reads are over, in whatever way.
    Ended(Box<Ended>),
}

pub(in crate::loader) struct Ended {
    pub(super) space: Space,
    /// What each of its items refers to, unless the storage had the item already.
    pub(super) needs: Vec<Option<Needs>>,
    /// Its one block as it is stored, if that was to be kept.
    pub(super) block: Option<Vec<u8>>,
}

/// What to read, and from where.
pub(super) struct Order {
    pub(super) batch: BatchId,
    /// What the read log calls it.
    pub(super) name: Arc<str>,
    pub(super) source: Source,
    /// For each copy, what to add to a block's offset to get its place in `source`. It may wrap.
    pub(super) shifts: Vec<u64>,
    /// The indices of the wanted items in the head.
    pub(super) indices: Vec<u32>,
    pub(super) keeps_block: bool,
}

/// Shared by the reads of a batch. The last to end sends the space back.
struct Filler {
    order: Order,
    /// Only `drop` takes it.
    space: Option<Space>,
    /// Whether it is one item in several blocks, whose progress is worth telling.
    is_sliced: bool,
    block: OnceLock<Vec<u8>>,
    loader: Sender<Message>,
}

/// The blocks of a batch that are still to be asked for.
pub(super) struct Submission {
    filler: Arc<Filler>,
    blocks: vec::IntoIter<BlockEntry>,
}

impl Submission {
    pub(super) fn new(
        order: Order,
        space: Space,
        blocks: Vec<BlockEntry>,
        loader: Sender<Message>,
    ) -> Self {
        let is_sliced = blocks.len() > 1;
        let filler =
            Filler { order, space: Some(space), is_sliced, block: OnceLock::new(), loader };
        Self { filler: Arc::new(filler), blocks: blocks.into_iter() }
    }

    /// Asks for the next block, and returns the rest. Each block is a request of its own, so that
    /// several are read and decompressed at once.
    pub(super) fn submit_next(
        mut self,
        scheduler: &Scheduler,
        priority: Priority,
        reads: &mut Vec<RequestId>,
    ) -> Option<Self> {
        let block = self.blocks.next()?;
        let Order { name, source, shifts, .. } = &self.filler.order;
        let mut starts = shifts.iter().map(|shift| shift.wrapping_add(block.offset));
        let first = starts.next()?;
        let request = Request::new(name.clone(), source, first..first + block.stored_size as u64);
        let request = starts.fold(request, |request, start| request.or(source, start));
        let (mut filler, mut joined) = (Some(self.filler.clone()), Vec::new());
        // Letting go first leaves the last share, and the work that goes with it, to a worker.
        let rest = (self.blocks.len() > 0).then_some(self);
        reads.push(scheduler.queue_with(request.priority(priority), move |piece| {
            filler.take_if(|filler| filler.receive(block, piece, &mut joined));
        }));
        rest
    }
}

impl Filler {
    /// Says whether the block's request is over.
    fn receive(
        &self,
        block: BlockEntry,
        piece: Result<Piece, Error>,
        joined: &mut Vec<u8>,
    ) -> bool {
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => {
                self.send(ReadNews::Failed(error));
                return true;
            }
        };
        let is_whole = piece.len() == block.stored_size;
        if !is_whole {
            joined.truncate(piece.offset() as usize);
            joined.extend_from_slice(&piece);
        }
        let Some(space) = self.space.as_ref().filter(|_| piece.is_last()) else { return false };
        let stored = if is_whole { &piece[..] } else { joined };
        match space.fill(block.index, stored, &piece) {
            Err(error) if matches!(error.kind(), ErrorKind::Checksum { .. }) => {
                piece.reject_from(0, error);
                return false;
            }
            Err(error) => self.send(ReadNews::Failed(error)),
            Ok(()) if self.is_sliced => self.send(ReadNews::Filled(block.raw_size)),
            Ok(()) if self.order.keeps_block => _ = self.block.set(stored.into()),
            Ok(()) => {}
        }
        true
    }

    fn send(&self, news: ReadNews) {
        // Without a loader, the space is simply dropped.
        _ = self.loader.send(Message::Read(self.order.batch, news));
    }
}

impl Drop for Filler {
    fn drop(&mut self) {
        let Some(space) = self.space.take() else { return };
        let needs = self.order.indices.iter().map(|&index| space.needs(index)).collect();
        let block = self.block.take();
        self.send(ReadNews::Ended(Box::new(Ended { space, needs, block })));
    }
}

//! The part of a transfer that is done on the scheduler's workers.

use super::{batch::BatchId, sink::Space};
use crate::{
    Priority, Scheduler,
    loader::{Message, graph::Needs},
    scheduler::{Destination, Piece, Request, RequestId, Source},
    sync::lock,
};
use lip::{BlockEntry, Error, ErrorKind};
use std::{
    io, mem,
    sync::{Arc, Mutex, OnceLock, Weak, mpsc::Sender},
    vec,
};

/// A smaller block is copied sooner than it is read by itself.
const MIN_READ_IN_PLACE: usize = 16 << 10;

/// What the workers tell the loader about a batch.
pub(in crate::loader) enum ReadNews {
    /// So many more bytes of a large item are in place.
    Filled(usize),
    Failed(Error),
    /// A read that has been given up still has its room, perhaps for ever.
    Stalled,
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

/// The read of one block.
struct BlockRead {
    filler: Arc<Filler>,
    block: BlockEntry,
    in_place: Mutex<InPlace>,
}

/// How far reading a block straight into the pool has come.
#[derive(Default)]
enum InPlace {
    #[default]
    NotRead,
    Reading,
    Read(Result<(), Error>),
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
        let starts = shifts.iter().map(|shift| shift.wrapping_add(block.offset));
        let request = Request::of_copies(name.clone(), source, starts, block.stored_size as u64);
        let read =
            Arc::new(BlockRead { filler: self.filler.clone(), block, in_place: Mutex::default() });
        let destination =
            read.can_be_in_place().then(|| Arc::downgrade(&read) as Weak<dyn Destination>);
        let request = request.priority(priority).destination(destination);
        let mut read = Some(read);
        let mut joined = Vec::new();
        // Letting go first leaves the last share, and the work that goes with it, to a worker.
        let rest = (self.blocks.len() > 0).then_some(self);
        reads.push(scheduler.queue_with(request, move |piece| {
            let is_over = read.as_ref().is_some_and(|read| read.take_piece(piece, &mut joined));
            if is_over {
                read = None;
            }
        }));
        rest
    }
}

impl BlockRead {
    fn can_be_in_place(&self) -> bool {
        self.block.stored_size >= MIN_READ_IN_PLACE
            && !self.filler.order.keeps_block
            && self.filler.space.as_ref().is_some_and(|it| it.can_read_in_place(self.block.index))
    }

    /// Says whether the block's request is over.
    fn take_piece(&self, piece: Result<Piece, Error>, joined: &mut Vec<u8>) -> bool {
        let Self { filler, block, .. } = self;
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => {
                filler.send(ReadNews::Failed(error));
                return true;
            }
        };
        let Some((stored, space)) = piece.join(joined).zip(filler.space.as_ref()) else {
            return false;
        };
        let mut in_place = lock(&self.in_place);
        if matches!(*in_place, InPlace::Reading) {
            filler.send(ReadNews::Stalled);
            return true;
        }
        let outcome = mem::take(&mut *in_place);
        drop(in_place);
        let filled = match outcome {
            InPlace::Read(read) => read.and_then(|()| space.relocate(block.index, &piece)),
            _ => space.fill(block.index, stored, &piece),
        };
        match filled {
            Err(error) if matches!(error.kind(), ErrorKind::Checksum { .. }) => {
                piece.reject_from(0, error);
                return false;
            }
            Err(error) => filler.send(ReadNews::Failed(error)),
            Ok(()) if filler.is_sliced => filler.send(ReadNews::Filled(block.raw_size)),
            Ok(()) if filler.order.keeps_block => _ = filler.block.set(stored.into()),
            Ok(()) => {}
        }
        true
    }
}

impl Destination for BlockRead {
    fn receive(&self, read: &mut dyn FnMut(&mut [u8]) -> io::Result<()>) {
        let Some(Space::Pool(reservation)) = &self.filler.space else { return };
        match &mut *lock(&self.in_place) {
            // An earlier read has stalled here, or has failed at another request's bytes.
            InPlace::Reading | InPlace::Read(Ok(())) => return,
            state => *state = InPlace::Reading,
        }
        let outcome = match reservation.read_in_place(self.block.index, read) {
            // The scheduler tries again, or reports it.
            Err(error) if matches!(error.kind(), ErrorKind::Io(_)) => InPlace::NotRead,
            outcome => InPlace::Read(outcome),
        };
        *lock(&self.in_place) = outcome;
    }

    fn note_stall(&self) {
        if matches!(*lock(&self.in_place), InPlace::Reading) {
            self.filler.send(ReadNews::Stalled);
        }
    }
}

impl Filler {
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

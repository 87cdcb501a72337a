//! The part of a transfer that is done on the scheduler's workers.

use super::{batch::BatchId, sink::BatchSpace};
use crate::{
    Priority, Scheduler,
    loader::{WorkerMessage, graph::Needs},
    scheduler::{Destination, Piece, Request, RequestId, Source},
    sync::lock,
};
use lip::{BlockEntry, Error, ErrorKind};
use std::{
    io, mem,
    sync::{Arc, Mutex, OnceLock, Weak, mpsc::Sender},
    vec,
};

/// The smallest block that is read straight into the pool. Copying a smaller one is quicker than
/// giving it a read of its own.
const MIN_READ_IN_PLACE: usize = 16 << 10;

/// What the workers tell the loader about a batch.
pub(in crate::loader) enum ReadEvent {
    /// This many more bytes of a large item have arrived.
    Filled(usize),
    Failed(Error),
    /// A read has timed out, but still holds its room and may never release it.
    Stalled,
    /// All the batch's reads have ended, successfully or not.
    Ended(Box<ReadOutput>),
}

pub(in crate::loader) struct ReadOutput {
    pub(super) space: BatchSpace,
    /// The needs of each item, or `None` for an item that was not read because the storage had it.
    pub(super) needs: Vec<Option<Needs>>,
    /// The stored bytes of the batch's only block, if they are to be cached.
    pub(super) block: Option<Vec<u8>>,
}

/// What to read, and from where.
pub(super) struct ReadPlan {
    pub(super) batch: BatchId,
    /// The batch's name in the read log.
    pub(super) name: Arc<str>,
    pub(super) source: Source,
    /// For each copy, what to add to a block's offset to get its place in `source`. It may wrap.
    pub(super) shifts: Vec<u64>,
    /// The indices of the wanted items in the head.
    pub(super) indices: Vec<u32>,
    pub(super) caches_block: bool,
}

/// The state that a batch's reads share. When the last read drops it, it sends the space back to
/// the loader.
struct BatchRead {
    plan: ReadPlan,
    /// Only `drop` takes it.
    space: Option<BatchSpace>,
    /// Whether the batch spans several blocks, so that progress within its item is worth reporting.
    has_several_blocks: bool,
    block: OnceLock<Vec<u8>>,
    loader: Sender<WorkerMessage>,
}

/// The read of one block.
struct BlockRead {
    batch_read: Arc<BatchRead>,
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

/// The blocks of a batch that are still to be submitted.
pub(super) struct Submission {
    batch_read: Arc<BatchRead>,
    blocks: vec::IntoIter<BlockEntry>,
}

impl Submission {
    pub(super) fn new(
        plan: ReadPlan,
        space: BatchSpace,
        blocks: Vec<BlockEntry>,
        loader: Sender<WorkerMessage>,
    ) -> Self {
        let has_several_blocks = blocks.len() > 1;
        let batch_read = BatchRead {
            plan,
            space: Some(space),
            has_several_blocks,
            block: OnceLock::new(),
            loader,
        };
        Self { batch_read: Arc::new(batch_read), blocks: blocks.into_iter() }
    }

    /// Submits the next block, and returns the rest. Each block is a separate request, so that
    /// several can be read and decompressed at once.
    pub(super) fn submit_next(
        mut self,
        scheduler: &Scheduler,
        priority: Priority,
        reads: &mut Vec<RequestId>,
    ) -> Option<Self> {
        let block = self.blocks.next()?;
        let ReadPlan { name, source, shifts, .. } = &self.batch_read.plan;
        let starts = shifts.iter().map(|shift| shift.wrapping_add(block.offset));
        let request = Request::of_copies(name.clone(), source, starts, block.stored_size as u64);
        let read = Arc::new(BlockRead {
            batch_read: self.batch_read.clone(),
            block,
            in_place: Mutex::default(),
        });
        let destination =
            read.can_be_in_place().then(|| Arc::downgrade(&read) as Weak<dyn Destination>);
        let request = request.priority(priority).destination(destination);
        let mut read = Some(read);
        let mut joined = Vec::new();
        // After the last block, drop `self` before queueing the request. A worker then holds the
        // last `Arc` of the `BatchRead`, and does the work in its `drop`.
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
            && !self.batch_read.plan.caches_block
            && self
                .batch_read
                .space
                .as_ref()
                .is_some_and(|it| it.can_read_in_place(self.block.index))
    }

    /// Handles one piece of the block. Returns whether the block's request has ended.
    fn take_piece(&self, piece: Result<Piece, Error>, joined: &mut Vec<u8>) -> bool {
        let Self { batch_read, block, .. } = self;
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => {
                batch_read.send(ReadEvent::Failed(error));
                return true;
            }
        };
        let Some((stored, space)) = piece.join(joined).zip(batch_read.space.as_ref()) else {
            return false;
        };
        let mut in_place = lock(&self.in_place);
        if matches!(*in_place, InPlace::Reading) {
            batch_read.send(ReadEvent::Stalled);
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
            Err(error) => batch_read.send(ReadEvent::Failed(error)),
            Ok(()) if batch_read.has_several_blocks => {
                batch_read.send(ReadEvent::Filled(block.raw_size))
            }
            Ok(()) if batch_read.plan.caches_block => _ = batch_read.block.set(stored.into()),
            Ok(()) => {}
        }
        true
    }
}

impl Destination for BlockRead {
    fn receive(&self, read: &mut dyn FnMut(&mut [u8]) -> io::Result<()>) {
        let Some(BatchSpace::Pool(reservation)) = &self.batch_read.space else { return };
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
            self.batch_read.send(ReadEvent::Stalled);
        }
    }
}

impl BatchRead {
    fn send(&self, event: ReadEvent) {
        // Without a loader, the space is simply dropped.
        _ = self.loader.send(WorkerMessage::Read(self.plan.batch, event));
    }
}

impl Drop for BatchRead {
    fn drop(&mut self) {
        let Some(space) = self.space.take() else { return };
        let needs = self.plan.indices.iter().map(|&index| space.needs(index)).collect();
        let block = self.block.take();
        self.send(ReadEvent::Ended(Box::new(ReadOutput { space, needs, block })));
    }
}

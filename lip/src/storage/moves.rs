//! Moves items: copies their bytes, shifts their pointers, and updates the table.

use super::{
    Storage,
    compact::{CompactionOutcome, Compactor, SpanOwners},
    ledger::Ledger,
    spans::SpanOwner,
};

/// What a call to [`Storage::defragment`] has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Defragmented {
    /// How many bytes the call moved.
    pub bytes: usize,
    /// Whether every hole that can be closed is closed.
    pub finished: bool,
}

/// The ledger while no reader is alive. The exclusive borrow keeps new readers from being made.
pub(super) struct LedgerWithoutReaders<'a>(&'a mut Ledger);

impl SpanOwners for LedgerWithoutReaders<'_> {
    #[inline]
    fn can_move(&self, owner: SpanOwner) -> bool {
        self.0.can_move(owner)
    }

    #[inline]
    unsafe fn relocate(&mut self, owner: SpanOwner, to: usize) -> usize {
        let SpanOwner::Item(id) = owner else { return 0 };
        let record = &self.0.records[id];
        // SAFETY: `can_move` saw no lock, and none can have been made since, because no reader is
        // alive and the ledger is borrowed exclusively. So nothing else reaches the item. `to`
        // starts the item's own span, which has moved within its pool and kept its size and
        // alignment.
        let root = unsafe { record.copy_to(to) };
        let size = record.size();
        self.0.moved(id, root);
        size
    }
}

impl Storage {
    /// Moves items to close holes, until `budget` bytes have moved. The last item may exceed the
    /// budget.
    ///
    /// Locked items stay put. While a [`Reader`](super::Reader) is alive nothing moves, unless
    /// [that is allowed](Self::set_moves_under_readers).
    ///
    /// Closing one hole can move all that lies above it. A load moves only what it must, so call
    /// this on a loading screen, and not in every frame of a game that streams.
    pub fn defragment(&mut self, budget: usize) -> Defragmented {
        self.reclaim();
        let mut done = Defragmented { bytes: 0, finished: true };
        for arena in 0..self.arenas.len() {
            if self.arenas[arena].chunk.is_none() {
                let outcome = self
                    .compact(arena, budget, &mut done.bytes, |compactor| compactor.close_holes());
                let outcome = outcome.or_else(|| {
                    self.moves_under_readers.then(|| self.copy_down(arena, budget, &mut done.bytes))
                });
                done.finished &= outcome == Some(CompactionOutcome::Done);
            }
        }
        done
    }

    /// Runs `work` on a compacting pool, and adds the bytes that it moves to `moved`. Returns
    /// `None`, and does nothing, if a reader is alive.
    pub(super) fn compact(
        &mut self,
        arena: usize,
        budget: usize,
        moved: &mut usize,
        work: impl FnOnce(&mut Compactor<'_, LedgerWithoutReaders<'_>>) -> CompactionOutcome,
    ) -> Option<CompactionOutcome> {
        if self.ledger.snapshots.any_alive() {
            return None;
        }
        let (spans, owners) =
            (&mut self.arenas[arena].spans, &mut LedgerWithoutReaders(&mut self.ledger));
        let mut compactor = Compactor { spans, owners, budget, moved: *moved };
        let outcome = work(&mut compactor);
        self.bytes_moved += (compactor.moved - *moved) as u64;
        *moved = compactor.moved;
        Some(outcome)
    }

    /// All the bytes that this storage has moved, for loads and for `defragment`.
    #[must_use]
    pub fn bytes_moved(&self) -> u64 {
        self.bytes_moved
    }
}

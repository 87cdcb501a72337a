//! Compaction while readers are alive. An item is copied to a hole, and the old copy is freed once
//! the readers that can see it are gone. So an item cannot slide down over its own bytes.

use super::{
    Storage,
    compact::{CompactionOutcome, SEARCH_LENGTH},
    record::{Flag, RecordId},
    spans::{FIRST, LAST, SpanId, SpanOwner},
};
use crate::load::has_empty_runtime;
use core::ops::Range;

impl Storage {
    /// Lets items move while a [`Reader`](super::Reader) is alive, for an engine that always has one.
    ///
    /// An item is then copied to a hole that holds all of it, and the old copy is freed once the
    /// readers that can see it are gone. An item with an empty [`Runtime`](crate::Runtime) slot
    /// does not move, because a reader could fill the slot of the old copy.
    pub fn set_moves_under_readers(&mut self, is_allowed: bool) {
        self.moves_under_readers = is_allowed;
    }

    /// The record that owns `span`, if its item can be copied while readers use it.
    fn copyable(&self, arena: usize, span: SpanId) -> Option<RecordId> {
        let owner @ SpanOwner::Item(id) = self.arenas[arena].spans[span].owner() else {
            return None;
        };
        if !self.ledger.can_move(owner) {
            return None;
        }
        let record = &self.ledger.records[id];
        let may_have_slots = record.is(Flag::HasRuntimes) || record.is(Flag::Edited);
        // SAFETY: a record that can move is not retired, so its root is a loaded value. `&self`
        // rules out a `Mut`, and other threads have only `&` to the item.
        if may_have_slots && unsafe { has_empty_runtime(record.ty.ty(), record.root.0) } {
            return None;
        }
        Some(id)
    }

    /// Copies the item in `span` to a hole that does not start within `excluded`. Returns its size,
    /// or `None` if it cannot be copied or no hole fits it.
    fn copy_out(&mut self, arena: usize, span: SpanId, excluded: &Range<usize>) -> Option<usize> {
        let placement = self.arenas[arena].spans.find_for_copy(span, excluded)?;
        let id = self.copyable(arena, span)?;
        let spans = &mut self.arenas[arena].spans;
        let new_span =
            spans.insert(placement, spans[span].size, spans[span].align(), SpanOwner::Item(id));
        let record = &self.ledger.records[id];
        // SAFETY:
        // - The new span is in the same pool, has the old span's size and alignment, and was a
        //   hole, so nothing else reaches it.
        // - Nothing writes to the old bytes. Through `&`, other threads can write only to an empty
        //   `Runtime` slot. `copyable` saw none, and emptying a slot needs `&mut Storage`.
        // - Both copies then point at the slots' values, which only the record `id` drops, because
        //   the old copy has no `HasRuntimes`. That record outlives every use of the old copy: its
        //   visible epochs include the old copy's, and locks on the old copy count on `id`.
        let root = unsafe { record.copy_to(spans[new_span].start) };
        let size = record.size();
        spans.set_owner(span, SpanOwner::Item(self.ledger.leave_old_copy(id, new_span)));
        self.ledger.moved(id, root);
        self.bytes_moved += size as u64;
        Some(size)
    }

    /// Copies items from the top of the pool into holes below them, and adds their bytes to `moved`.
    pub(super) fn copy_down(
        &mut self,
        arena: usize,
        budget: usize,
        moved: &mut usize,
    ) -> CompactionOutcome {
        let mut span = self.arenas[arena].spans[LAST].previous;
        let mut failures = 0;
        while span != FIRST && failures < SEARCH_LENGTH {
            if *moved >= budget {
                return CompactionOutcome::OutOfBudget;
            }
            let above = self.arenas[arena].spans[span].start..usize::MAX;
            match self.copy_out(arena, span, &above) {
                Some(size) => *moved += size,
                None => failures += 1,
            }
            span = self.arenas[arena].spans[span].previous;
        }
        CompactionOutcome::Done
    }

    /// Copies items out of the cheapest stretch of `size` bytes, and adds their sizes to `moved`.
    /// The hole opens only when the readers of the old copies are gone.
    pub(super) fn evacuate(&mut self, arena: usize, size: usize, budget: usize, moved: &mut usize) {
        let Some((anchor, addresses)) = self.cheapest_to_evacuate(arena, size) else { return };
        self.arenas[arena].spans.search_start = anchor;
        let mut span = self.arenas[arena].spans[anchor].next;
        while self.arenas[arena].spans[span].start < addresses.end && *moved < budget {
            *moved += self.copy_out(arena, span, &addresses).unwrap_or(0);
            span = self.arenas[arena].spans[span].next;
        }
    }

    /// The stretch of at least `size` bytes with the fewest bytes to copy, and the span before it.
    fn cheapest_to_evacuate(&self, arena: usize, size: usize) -> Option<(SpanId, Range<usize>)> {
        let spans = &self.arenas[arena].spans;
        let largest_hole = spans.largest_hole();
        let cost_of = |span: SpanId| match spans[span].owner() {
            SpanOwner::Item(id) if self.ledger.records[id].is_retired() => Some(0),
            _ if spans[span].size > largest_hole => None,
            _ => self.copyable(arena, span).map(|_| spans[span].size),
        };
        let between = |anchor: SpanId, last: SpanId| -> Range<usize> {
            spans[anchor].end()..spans[spans[last].next].start
        };
        let (mut best, mut visited) = (None, 0);
        for start in [spans.search_start, FIRST] {
            let (mut anchor, mut last, mut cost) = (start, start, 0_usize);
            while last != LAST && (best.is_none() || visited < SEARCH_LENGTH) {
                while anchor != last && between(spans[anchor].next, last).len() >= size {
                    anchor = spans[anchor].next;
                    cost = cost.saturating_sub(cost_of(anchor).unwrap_or(0));
                }
                let addresses = between(anchor, last);
                if addresses.len() >= size && best.as_ref().is_none_or(|&(least, _)| cost < least) {
                    best = Some((cost, (anchor, addresses)));
                }
                last = spans[last].next;
                match cost_of(last) {
                    Some(bytes) => cost += bytes,
                    None => {
                        anchor = last;
                        cost = 0;
                    }
                }
                visited += 1;
            }
        }
        best.map(|(_, stretch)| stretch)
    }
}

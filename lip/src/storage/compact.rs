//! Decides which spans to move: to close every hole, or to open one that a load needs.

use super::spans::{FIRST, LAST, SpanId, SpanOwner, Spans};
use core::ops::Range;

/// The search for the cheapest stretch visits this many spans, or twice as many as it took to find
/// the first candidate if that is more. So its time does not grow with the pool.
pub(super) const SEARCH_LENGTH: usize = 4096;

/// How many spans one call searches when it has a budget. The next call resumes from there.
const SEARCH_SLICE: usize = 4 * SEARCH_LENGTH;

/// Access to the contents of spans, so that the compactor need not know about items.
pub(super) trait SpanOwners {
    fn can_move(&self, owner: SpanOwner) -> bool;

    /// Moves the contents of a span to the span's new address. Returns how many bytes were copied.
    ///
    /// # Safety
    /// `can_move` is true for `owner`. The owner's span starts at `to`, and no other owner has data
    /// in the span's bytes.
    unsafe fn relocate(&mut self, owner: SpanOwner, to: usize) -> usize;
}

/// Moves the spans of one pool, until the bytes copied reach a budget.
pub(super) struct Compactor<'a, T> {
    pub(super) spans: &'a mut Spans,
    pub(super) owners: &'a mut T,
    pub(super) budget: usize,
    pub(super) moved: usize,
}

/// The progress of opening one hole. Each stage is tried when the previous stage has failed.
#[derive(Default)]
pub(super) enum OpeningStage {
    #[default]
    NotStarted,
    /// Searching for a stretch. Holds the number of spans that have been searched in vain.
    Searching(usize),
    /// Clearing the stretch that costs the fewest bytes.
    Cheapest(Stretch),
    /// Closing every hole.
    Everything,
    /// Clearing the emptiest stretch between pinned spans, by moving its spans to holes elsewhere.
    AcrossPins(Stretch),
}

/// A range of addresses that is being cleared to make one hole. The hole grows after `anchor`.
pub(super) struct Stretch {
    anchor: SpanId,
    /// Where `anchor` ends, by which a later call detects that the span has moved or been replaced.
    anchor_end: usize,
    addresses: Range<usize>,
}

enum StretchSearch {
    Found(Stretch),
    Nowhere,
    /// The search has used up its slice, and stopped at this span.
    Unfinished(SpanId),
}

#[derive(PartialEq)]
pub(super) enum CompactionOutcome {
    Done,
    OutOfBudget,
    Impossible,
}

impl<T: SpanOwners> Compactor<'_, T> {
    fn can_move(&self, id: SpanId) -> bool {
        self.owners.can_move(self.spans[id].owner())
    }

    /// Moves a span, which must be movable. With `excluded`, it goes to a hole outside that range
    /// if one fits. Otherwise it slides down. Returns whether it still follows the same span.
    fn move_span(&mut self, id: SpanId, excluded: Option<&Range<usize>>) -> bool {
        let elsewhere = excluded.and_then(|excluded| self.spans.find_elsewhere(id, excluded));
        match elsewhere {
            Some(placement) => self.spans.transfer(id, placement),
            None if self.spans.lowest_start(id) == self.spans[id].start => return true,
            None => self.spans.slide(id),
        }
        let span = &self.spans[id];
        // SAFETY: both callers have checked `can_move`. The span has just moved to `span.start`,
        // where it covers only a former hole and possibly its own old bytes.
        self.moved += unsafe { self.owners.relocate(span.owner(), span.start) };
        elsewhere.is_none()
    }

    /// Slides spans down, and fills the holes below pinned spans with spans from higher up.
    pub(super) fn close_holes(&mut self) -> CompactionOutcome {
        let mut holes_behind = self.spans.review_stuck(|owner| self.owners.can_move(owner));
        loop {
            let (before, id) =
                (self.spans.compacted_until, self.spans[self.spans.compacted_until].next);
            if id == LAST {
                return CompactionOutcome::Done;
            }
            let can_slide = self.spans.lowest_start(id) < self.spans[id].start;
            if !self.can_move(id) {
                if can_slide {
                    self.spans.mark_stuck(id);
                    holes_behind = true;
                }
            } else if can_slide || holes_behind {
                if self.moved >= self.budget {
                    return CompactionOutcome::OutOfBudget;
                }
                let ahead = self.spans[before].end()..usize::MAX;
                if !self.move_span(id, holes_behind.then_some(&ahead)) {
                    continue;
                }
            }
            self.spans.compacted_until = id;
        }
    }

    /// Works towards a hole for `size` bytes. After `Done`, `Spans::find` finds one.
    pub(super) fn open_hole(
        &mut self,
        opening: &mut OpeningStage,
        size: usize,
        align: usize,
    ) -> CompactionOutcome {
        loop {
            let outcome = match opening {
                OpeningStage::Cheapest(stretch) | OpeningStage::AcrossPins(stretch)
                    if self
                        .spans
                        .get(stretch.anchor)
                        .is_some_and(|span| span.end() == stretch.anchor_end) =>
                {
                    self.clear(stretch, size, align)
                }
                OpeningStage::Everything => match self.close_holes() {
                    CompactionOutcome::Done if self.spans.find(size, align).is_none() => {
                        CompactionOutcome::Impossible
                    }
                    outcome => outcome,
                },
                _ => {
                    *opening = match self.cheapest_stretch(size) {
                        StretchSearch::Found(stretch) => OpeningStage::Cheapest(stretch),
                        StretchSearch::Unfinished(last) => {
                            self.spans.search_start = last;
                            let before =
                                if let OpeningStage::Searching(it) = *opening { it } else { 0 };
                            if before + SEARCH_SLICE < self.spans.most_spans() {
                                *opening = OpeningStage::Searching(before + SEARCH_SLICE);
                                return CompactionOutcome::OutOfBudget;
                            }
                            OpeningStage::Everything
                        }
                        StretchSearch::Nowhere if self.emptiest_stretch(size).is_some() => {
                            OpeningStage::Everything
                        }
                        StretchSearch::Nowhere => return CompactionOutcome::Impossible,
                    };
                    continue;
                }
            };
            *opening = match (outcome, &*opening) {
                (CompactionOutcome::Impossible, OpeningStage::Cheapest(_)) => {
                    OpeningStage::Everything
                }
                (CompactionOutcome::Impossible, OpeningStage::Everything)
                    if let Some(stretch) = self.emptiest_stretch(size) =>
                {
                    OpeningStage::AcrossPins(stretch)
                }
                (outcome, _) => return outcome,
            };
        }
    }

    fn clear(&mut self, stretch: &mut Stretch, size: usize, align: usize) -> CompactionOutcome {
        while self.spans.fit(stretch.anchor, size, align).is_none() {
            let id = self.spans[stretch.anchor].next;
            if !self.can_move(id) {
                return CompactionOutcome::Impossible;
            }
            if self.moved >= self.budget {
                return CompactionOutcome::OutOfBudget;
            }
            if self.move_span(id, Some(&stretch.addresses)) {
                stretch.anchor = id;
                stretch.anchor_end = self.spans[id].end();
            }
        }
        self.spans.search_start = stretch.anchor;
        CompactionOutcome::Done
    }

    fn stretch(&self, anchor: SpanId, last: SpanId) -> Stretch {
        let anchor_end = self.spans[anchor].end();
        Stretch {
            anchor,
            anchor_end,
            addresses: anchor_end..self.spans[self.spans[last].next].start,
        }
    }

    /// Finds the run of neighbouring spans that has `size` free bytes in and around it, and the
    /// fewest bytes to move.
    fn cheapest_stretch(&self, size: usize) -> StretchSearch {
        let (mut best, mut visited, mut limit) = (None, 0, usize::MAX);
        for from in [self.spans.search_start, FIRST] {
            // The holes after `anchor` to `last` add up to `free`, and the spans between to `cost`.
            let (mut anchor, mut last) = (from, from);
            let mut free = self.spans.hole_after(from);
            let mut cost = 0;
            while visited < limit {
                while anchor != last && free - self.spans.hole_after(anchor) >= size {
                    free -= self.spans.hole_after(anchor);
                    anchor = self.spans[anchor].next;
                    cost -= self.spans[anchor].size;
                }
                if free >= size && best.is_none_or(|(least, _, _)| cost < least) {
                    limit = limit.min(SEARCH_LENGTH.max(2 * visited));
                    best = Some((cost, anchor, last));
                }
                if visited >= SEARCH_SLICE && best.is_none() && self.budget < usize::MAX {
                    return StretchSearch::Unfinished(last);
                }
                last = self.spans[last].next;
                if last == LAST {
                    break;
                }
                if self.can_move(last) {
                    cost += self.spans[last].size;
                } else {
                    anchor = last;
                    free = 0;
                    cost = 0;
                }
                free += self.spans.hole_after(last);
                visited += 1;
            }
        }
        best.map_or(StretchSearch::Nowhere, |(_, anchor, last)| {
            StretchSearch::Found(self.stretch(anchor, last))
        })
    }

    /// Finds the stretch between pinned spans that is at least `size` long and has the most free
    /// bytes.
    fn emptiest_stretch(&self, size: usize) -> Option<Stretch> {
        let mut best: Option<(usize, Stretch)> = None;
        let (mut anchor, mut last) = (FIRST, FIRST);
        let mut free = 0;
        while last != LAST {
            free += self.spans.hole_after(last);
            let next = self.spans[last].next;
            if !self.can_move(next) {
                let stretch = self.stretch(anchor, last);
                if stretch.addresses.len() >= size
                    && best.as_ref().is_none_or(|(most, _)| free > *most)
                {
                    best = Some((free, stretch));
                }
                anchor = next;
                free = 0;
            }
            last = next;
        }
        best.map(|(_, stretch)| stretch)
    }
}

//! Decides which spans to move: to close every hole, or to open one that a load needs.

use super::spans::{FIRST, LAST, SpanId, Spans, Tenant};
use core::ops::Range;

/// The search for a cheap place to compact looks at this many spans, or at twice as many as it
/// took to find any, so that its time does not grow with the pool.
pub(super) const SEARCH_LENGTH: usize = 4096;

/// Under a budget, one call searches this many spans, and the next goes on from there.
const SEARCH_SLICE: usize = 4 * SEARCH_LENGTH;

/// What is in the spans.
pub(super) trait Tenants {
    fn can_move(&self, tenant: Tenant) -> bool;

    /// Follows a span that `can_move` to its new address, and returns the bytes that this copied.
    ///
    /// # Safety
    /// The tenant `can_move`. Its span now starts at `to`, and nothing is kept in its bytes there.
    unsafe fn relocate(&mut self, tenant: Tenant, to: usize) -> usize;
}

/// Moves the spans of one pool, until the bytes copied reach a budget.
pub(super) struct Compactor<'a, T> {
    pub(super) spans: &'a mut Spans,
    pub(super) tenants: &'a mut T,
    pub(super) budget: usize,
    pub(super) moved: usize,
}

/// How far the opening of one hole has come. Each stage is tried when the one before has failed.
#[derive(Default)]
pub(super) enum Opening {
    #[default]
    NotStarted,
    /// Searching for a stretch, which these many spans have not had.
    Searching(usize),
    /// Clearing the stretch that costs the fewest bytes.
    Cheapest(Stretch),
    /// Closing every hole.
    Everything,
    /// Clearing the emptiest stretch between pinned spans, by moving its tenants past them.
    AcrossPins(Stretch),
}

/// Addresses that are being cleared. The hole grows after `anchor`.
pub(super) struct Stretch {
    anchor: SpanId,
    /// Tells whether `anchor` is still the same span when the next slice comes.
    anchor_end: usize,
    addresses: Range<usize>,
}

enum Search {
    Found(Stretch),
    Nowhere,
    /// It has stopped at this span.
    Unfinished(SpanId),
}

#[derive(PartialEq)]
pub(super) enum Outcome {
    Done,
    OutOfBudget,
    Impossible,
}

impl<T: Tenants> Compactor<'_, T> {
    fn can_move(&self, id: SpanId) -> bool {
        self.tenants.can_move(self.spans[id].tenant())
    }

    /// Moves a span that can move: to a hole outside `keep_out` if one fits, or else down.
    /// Returns whether it has stayed after the same span.
    fn shove(&mut self, id: SpanId, keep_out: Option<&Range<usize>>) -> bool {
        let elsewhere = keep_out.and_then(|keep_out| self.spans.find_elsewhere(id, keep_out));
        match elsewhere {
            Some(spot) => self.spans.transfer(id, spot),
            None if self.spans.floor(id) == self.spans[id].start => return true,
            None => self.spans.slide(id),
        }
        let span = &self.spans[id];
        // SAFETY: both callers have asked `can_move`. The span has just moved there, over a hole and at most its own old bytes.
        self.moved += unsafe { self.tenants.relocate(span.tenant(), span.start) };
        elsewhere.is_none()
    }

    /// Slides spans down, and fills the holes before pinned ones from above.
    pub(super) fn close_holes(&mut self) -> Outcome {
        let mut holes_behind = self.spans.review_stuck(|tenant| self.tenants.can_move(tenant));
        loop {
            let (before, id) = (self.spans.tidy, self.spans[self.spans.tidy].next);
            if id == LAST {
                return Outcome::Done;
            }
            let loose = self.spans.floor(id) < self.spans[id].start;
            if !self.can_move(id) {
                if loose {
                    self.spans.mark_stuck(id);
                    holes_behind = true;
                }
            } else if loose || holes_behind {
                if self.moved >= self.budget {
                    return Outcome::OutOfBudget;
                }
                let ahead = self.spans[before].end()..usize::MAX;
                if !self.shove(id, holes_behind.then_some(&ahead)) {
                    continue;
                }
            }
            self.spans.tidy = id;
        }
    }

    /// Works towards a hole for `size` bytes. After `Done`, `Spans::find` finds one.
    pub(super) fn open_hole(
        &mut self,
        opening: &mut Opening,
        size: usize,
        align: usize,
    ) -> Outcome {
        loop {
            let outcome = match opening {
                Opening::Cheapest(stretch) | Opening::AcrossPins(stretch)
                    if self
                        .spans
                        .get(stretch.anchor)
                        .is_some_and(|span| span.end() == stretch.anchor_end) =>
                {
                    self.clear(stretch, size, align)
                }
                Opening::Everything => match self.close_holes() {
                    Outcome::Done if self.spans.find(size, align).is_none() => Outcome::Impossible,
                    outcome => outcome,
                },
                _ => {
                    *opening = match self.cheapest_stretch(size) {
                        Search::Found(stretch) => Opening::Cheapest(stretch),
                        Search::Unfinished(last) => {
                            self.spans.rover = last;
                            let before = if let Opening::Searching(it) = *opening { it } else { 0 };
                            if before + SEARCH_SLICE < self.spans.most_spans() {
                                *opening = Opening::Searching(before + SEARCH_SLICE);
                                return Outcome::OutOfBudget;
                            }
                            Opening::Everything
                        }
                        Search::Nowhere if self.emptiest_stretch(size).is_some() => {
                            Opening::Everything
                        }
                        Search::Nowhere => return Outcome::Impossible,
                    };
                    continue;
                }
            };
            *opening = match (outcome, &*opening) {
                (Outcome::Impossible, Opening::Cheapest(_)) => Opening::Everything,
                (Outcome::Impossible, Opening::Everything)
                    if let Some(stretch) = self.emptiest_stretch(size) =>
                {
                    Opening::AcrossPins(stretch)
                }
                (outcome, _) => return outcome,
            };
        }
    }

    fn clear(&mut self, stretch: &mut Stretch, size: usize, align: usize) -> Outcome {
        while self.spans.fit(stretch.anchor, size, align).is_none() {
            let id = self.spans[stretch.anchor].next;
            if !self.can_move(id) {
                return Outcome::Impossible;
            }
            if self.moved >= self.budget {
                return Outcome::OutOfBudget;
            }
            if self.shove(id, Some(&stretch.addresses)) {
                (stretch.anchor, stretch.anchor_end) = (id, self.spans[id].end());
            }
        }
        self.spans.rover = stretch.anchor;
        Outcome::Done
    }

    fn stretch(&self, anchor: SpanId, last: SpanId) -> Stretch {
        let anchor_end = self.spans[anchor].end();
        Stretch {
            anchor,
            anchor_end,
            addresses: anchor_end..self.spans[self.spans[last].next].start,
        }
    }

    /// The neighbouring spans with the fewest bytes that have `size` free bytes around them.
    fn cheapest_stretch(&self, size: usize) -> Search {
        let (mut best, mut looked, mut limit) = (None, 0, usize::MAX);
        for from in [self.spans.rover, FIRST] {
            // The holes after `anchor` to `last` add up to `free`, and the spans between to `cost`.
            let (mut anchor, mut last, mut free, mut cost) =
                (from, from, self.spans.hole_after(from), 0);
            while looked < limit {
                while anchor != last && free - self.spans.hole_after(anchor) >= size {
                    free -= self.spans.hole_after(anchor);
                    anchor = self.spans[anchor].next;
                    cost -= self.spans[anchor].size;
                }
                if free >= size && best.is_none_or(|(least, _, _)| cost < least) {
                    limit = limit.min(SEARCH_LENGTH.max(2 * looked));
                    best = Some((cost, anchor, last));
                }
                if looked >= SEARCH_SLICE && best.is_none() && self.budget < usize::MAX {
                    return Search::Unfinished(last);
                }
                last = self.spans[last].next;
                if last == LAST {
                    break;
                }
                if self.can_move(last) {
                    cost += self.spans[last].size;
                } else {
                    (anchor, free, cost) = (last, 0, 0);
                }
                free += self.spans.hole_after(last);
                looked += 1;
            }
        }
        best.map_or(Search::Nowhere, |(_, anchor, last)| Search::Found(self.stretch(anchor, last)))
    }

    /// Of the stretches between pinned spans that are `size` long, the one with most free bytes.
    fn emptiest_stretch(&self, size: usize) -> Option<Stretch> {
        let (mut best, mut anchor, mut last, mut free) =
            (None::<(usize, Stretch)>, FIRST, FIRST, 0);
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
                (anchor, free) = (next, 0);
            }
            last = next;
        }
        best.map(|(_, stretch)| stretch)
    }
}

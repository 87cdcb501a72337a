//! Tracks which addresses of a pool are in use. A span is a range of addresses with one owner.

use super::{holes::Holes, record::RecordId, tables::Slab};
use alloc::vec::Vec;
use core::ops::{Index, Range};

pub(super) type SpanId = u32;

/// The two empty spans that mark the ends of the pool.
pub(super) const FIRST: SpanId = 0;
pub(super) const LAST: SpanId = 1;

/// How many holes of each bin a quick search looks at.
const QUICK_SEARCH_HOLES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SpanOwner {
    Edge,
    /// Reserved for a load that has not been given the address yet, so it moves without a copy.
    Planned,
    /// A reservation has the address, so the span cannot move.
    Filling,
    Item(RecordId),
}

#[derive(Clone, Copy)]
enum SpanOwnerKind {
    Edge,
    Planned,
    Filling,
    Item,
}

pub(super) struct Span {
    pub(super) start: usize,
    pub(super) size: usize,
    /// With `record`, the span's [`SpanOwner`]. The two fields take less room than that enum.
    kind: SpanOwnerKind,
    record: RecordId,
    pub(super) previous: SpanId,
    pub(super) next: SpanId,
    align_log2: u8,
    /// Whether the span is in `Spans::stuck`.
    stuck: bool,
}

impl Span {
    /// A span that is not linked yet.
    #[inline]
    fn new(start: usize, size: usize, align: usize, owner: SpanOwner) -> Self {
        let mut span = Self {
            start,
            size,
            kind: SpanOwnerKind::Edge,
            record: 0,
            previous: FIRST,
            next: LAST,
            align_log2: align.trailing_zeros() as u8,
            stuck: false,
        };
        span.set_owner(owner);
        span
    }

    #[inline]
    pub(super) fn owner(&self) -> SpanOwner {
        match self.kind {
            SpanOwnerKind::Edge => SpanOwner::Edge,
            SpanOwnerKind::Planned => SpanOwner::Planned,
            SpanOwnerKind::Filling => SpanOwner::Filling,
            SpanOwnerKind::Item => SpanOwner::Item(self.record),
        }
    }

    #[inline]
    fn set_owner(&mut self, owner: SpanOwner) {
        (self.kind, self.record) = match owner {
            SpanOwner::Edge => (SpanOwnerKind::Edge, 0),
            SpanOwner::Planned => (SpanOwnerKind::Planned, 0),
            SpanOwner::Filling => (SpanOwnerKind::Filling, 0),
            SpanOwner::Item(record) => (SpanOwnerKind::Item, record),
        };
    }

    #[inline]
    pub(super) fn end(&self) -> usize {
        self.start + self.size
    }

    #[inline]
    pub(super) fn align(&self) -> usize {
        1 << self.align_log2
    }
}

/// Where a span can go: at `start`, in the hole that follows the span `after`.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    after: SpanId,
    start: usize,
}

/// Invariant: from `FIRST` to `LAST` the spans are in the order of their addresses, each starts at a
/// multiple of its alignment, and none overlap. `holes` has the gap after each.
pub(super) struct Spans {
    slab: Slab<Span>,
    holes: Holes,
    used: usize,
    /// No span up to this one can slide down, except those in `stuck`.
    pub(super) compacted_until: SpanId,
    /// Spans that could not slide down because they were pinned. Some may be gone.
    stuck: Vec<SpanId>,
    /// The span at which the next search for a stretch to compact starts.
    pub(super) search_start: SpanId,
}

impl Index<SpanId> for Spans {
    type Output = Span;

    #[inline]
    fn index(&self, id: SpanId) -> &Span {
        &self.slab[id]
    }
}

impl Spans {
    pub(super) fn new(addresses: Range<usize>) -> Self {
        let (mut slab, mut holes) = (Slab::default(), Holes::new());
        for start in [addresses.start, addresses.end] {
            slab.insert(Span::new(start, 0, 1, SpanOwner::Edge));
        }
        holes.set(FIRST, addresses.len());
        Self {
            slab,
            holes,
            used: 0,
            compacted_until: FIRST,
            stuck: Vec::new(),
            search_start: FIRST,
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self[LAST].start - self[FIRST].start
    }

    pub(super) fn free(&self) -> usize {
        self.capacity() - self.used
    }

    pub(super) fn get(&self, id: SpanId) -> Option<&Span> {
        self.slab.get(id)
    }

    /// Every span except `FIRST` and `LAST`, in the order of their addresses.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Span> {
        core::iter::successors(Some(&self[FIRST]), |span| {
            (span.next != LAST).then(|| &self[span.next])
        })
        .skip(1)
    }

    #[inline]
    pub(super) fn hole_after(&self, id: SpanId) -> usize {
        let span = &self[id];
        self[span.next].start - span.end()
    }

    /// The free bytes that alignment would leave between the spans if they all slid down.
    pub(super) fn padding(&self) -> usize {
        let start = self[FIRST].start;
        let packed_end =
            self.iter().fold(start, |end, span| end.next_multiple_of(span.align()) + span.size);
        packed_end - start - self.used
    }

    pub(super) fn largest_hole(&self) -> usize {
        self.holes.largest().map(|id| self.hole_after(id)).max().unwrap_or(0)
    }

    /// Where `size` bytes would go in the hole after a span.
    #[inline]
    pub(super) fn fit(&self, after: SpanId, size: usize, align: usize) -> Option<Placement> {
        let span = &self[after];
        let start = span.end().checked_next_multiple_of(align)?;
        (size <= self[span.next].start.checked_sub(start)?).then_some(Placement { after, start })
    }

    /// A placement in a hole that is not much larger than needed, or else in any hole that fits.
    pub(super) fn find(&self, size: usize, align: usize) -> Option<Placement> {
        let search =
            |per_bin| self.holes.candidates(size, per_bin).find_map(|id| self.fit(id, size, align));
        search(QUICK_SEARCH_HOLES).or_else(|| search(usize::MAX))
    }

    /// The most spans that the pool has had at once.
    pub(super) fn most_spans(&self) -> usize {
        self.slab.end() as usize
    }

    /// A placement to move the span `id` to, in a hole that is not next to the span and does not
    /// start within `excluded`.
    pub(super) fn find_elsewhere(&self, id: SpanId, excluded: &Range<usize>) -> Option<Placement> {
        let is_apart = |hole| hole != id && hole != self[id].previous;
        self.find_among(id, |hole| is_apart(hole) && !excluded.contains(&self[hole].end()))
    }

    /// As `find_elsewhere`, for a copy of the span, which may lie right beside it.
    pub(super) fn find_for_copy(&self, id: SpanId, excluded: &Range<usize>) -> Option<Placement> {
        self.find_among(id, |hole| !excluded.contains(&self[hole].end()))
    }

    fn find_among(&self, id: SpanId, is_allowed: impl Fn(SpanId) -> bool) -> Option<Placement> {
        let span = &self[id];
        let mut holes =
            self.holes.candidates(span.size, QUICK_SEARCH_HOLES).filter(|&hole| is_allowed(hole));
        holes.find_map(|hole| self.fit(hole, span.size, span.align()))
    }

    /// Adds a span at a placement that `fit` or `find` has just returned for the same size and
    /// alignment.
    pub(super) fn insert(
        &mut self,
        placement: Placement,
        size: usize,
        align: usize,
        owner: SpanOwner,
    ) -> SpanId {
        let id = self.slab.insert(Span::new(placement.start, size, align, owner));
        self.link(id, placement);
        self.used += size;
        id
    }

    pub(super) fn remove(&mut self, id: SpanId) {
        self.unlink(id);
        self.used -= self.slab.remove(id).size;
    }

    pub(super) fn set_owner(&mut self, id: SpanId, owner: SpanOwner) {
        self.slab[id].set_owner(owner);
    }

    /// Splits `size` bytes at `start` off the span `from`, as a span for `owner`. The bytes before
    /// them become a hole, and `from` keeps the bytes after them.
    #[inline]
    pub(super) fn carve(
        &mut self,
        from: SpanId,
        start: usize,
        size: usize,
        align: usize,
        owner: SpanOwner,
    ) -> SpanId {
        let reserved = &mut self.slab[from];
        let (after, end, skipped) = (reserved.previous, reserved.end(), start - reserved.start);
        assert!(
            reserved.start <= start && start + size <= end,
            "an item lies within its reservation"
        );
        reserved.start = start + size;
        reserved.size = end - start - size;
        reserved.align_log2 = 0;
        if skipped > 0 {
            self.used -= skipped + size;
            self.mark_uncompacted_after(after);
            return self.insert(Placement { after, start }, size, align, owner);
        }
        // No hole changes, which is the case for nearly every item.
        let span = Span { previous: after, next: from, ..Span::new(start, size, align, owner) };
        let id = self.slab.insert(span);
        self.slab[from].previous = id;
        self.slab[after].next = id;
        self.mark_uncompacted_after(after);
        id
    }

    /// Moves a span to a placement that `find_elsewhere` has just returned for it.
    pub(super) fn transfer(&mut self, id: SpanId, placement: Placement) {
        self.unlink(id);
        self.link(id, placement);
    }

    /// The lowest address that a span could have without passing the one before it.
    #[inline]
    pub(super) fn lowest_start(&self, id: SpanId) -> usize {
        let span = &self[id];
        (self[span.previous].end() + span.align() - 1) & !(span.align() - 1)
    }

    /// Moves a span down to its `lowest_start`.
    #[inline]
    pub(super) fn slide(&mut self, id: SpanId) {
        self.slab[id].start = self.lowest_start(id);
        self.update_hole_after(self[id].previous);
        self.update_hole_after(id);
        self.mark_uncompacted_after(id);
    }

    /// Remembers that a span which could slide down is pinned.
    pub(super) fn mark_stuck(&mut self, id: SpanId) {
        if !core::mem::replace(&mut self.slab[id].stuck, true) {
            self.stuck.push(id);
        }
    }

    /// Marks the stuck spans that can move again as not compacted. Returns whether any are still
    /// stuck.
    pub(super) fn review_stuck(&mut self, can_move: impl Fn(SpanOwner) -> bool) -> bool {
        let mut stuck = core::mem::take(&mut self.stuck);
        stuck.retain(|&id| match self.get(id) {
            Some(span) if span.stuck && can_move(span.owner()) => {
                self.mark_uncompacted_after(span.previous);
                self.slab[id].stuck = false;
                false
            }
            span => span.is_some_and(|span| span.stuck),
        });
        self.stuck = stuck;
        !self.stuck.is_empty()
    }

    #[inline]
    fn update_hole_after(&mut self, id: SpanId) {
        self.holes.set(id, self.hole_after(id));
    }

    /// Notes that the span after `id` may be able to slide down.
    #[inline]
    fn mark_uncompacted_after(&mut self, id: SpanId) {
        if id == FIRST || self[id].end() <= self[self.compacted_until].start {
            self.compacted_until = id;
        }
    }

    #[inline]
    fn link(&mut self, id: SpanId, Placement { after, start }: Placement) {
        let next = core::mem::replace(&mut self.slab[after].next, id);
        self.slab[next].previous = id;
        let span = &mut self.slab[id];
        span.start = start;
        span.previous = after;
        span.next = next;
        self.update_hole_after(after);
        self.update_hole_after(id);
    }

    #[inline]
    fn unlink(&mut self, id: SpanId) {
        let Span { previous, next, .. } = self[id];
        self.mark_uncompacted_after(previous);
        if self.search_start == id {
            self.search_start = previous;
        }
        self.slab[previous].next = next;
        self.slab[next].previous = previous;
        self.holes.set(id, 0);
        self.update_hole_after(previous);
    }
}

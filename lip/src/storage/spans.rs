//! Who has which addresses of a pool.

use super::{holes::Holes, record::RecordId, tables::Slab};
use alloc::vec::Vec;
use core::ops::{Index, Range};

pub(super) type SpanId = u32;

/// The two empty spans that mark the ends of the pool.
pub(super) const FIRST: SpanId = 0;
pub(super) const LAST: SpanId = 1;

/// How many holes of each size a quick search looks at.
const QUICK: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tenant {
    Edge,
    /// Set aside for a load that has not been told its address, so it moves for free.
    Planned,
    /// Handed to a reservation.
    Filling,
    Item(RecordId),
}

#[derive(Clone, Copy)]
enum TenantKind {
    Edge,
    Planned,
    Filling,
    Item,
}

pub(super) struct Span {
    pub(super) start: usize,
    pub(super) size: usize,
    /// The two halves of its tenant, which take less room apart.
    kind: TenantKind,
    record: RecordId,
    pub(super) previous: SpanId,
    pub(super) next: SpanId,
    align_log2: u8,
    /// Whether it is in `Spans::stuck`.
    stuck: bool,
}

impl Span {
    /// A span that is not linked yet.
    #[inline]
    fn new(start: usize, size: usize, align: usize, tenant: Tenant) -> Self {
        let mut span = Self {
            start,
            size,
            kind: TenantKind::Edge,
            record: 0,
            previous: FIRST,
            next: LAST,
            align_log2: align.trailing_zeros() as u8,
            stuck: false,
        };
        span.set_tenant(tenant);
        span
    }

    #[inline]
    pub(super) fn tenant(&self) -> Tenant {
        match self.kind {
            TenantKind::Edge => Tenant::Edge,
            TenantKind::Planned => Tenant::Planned,
            TenantKind::Filling => Tenant::Filling,
            TenantKind::Item => Tenant::Item(self.record),
        }
    }

    #[inline]
    fn set_tenant(&mut self, tenant: Tenant) {
        (self.kind, self.record) = match tenant {
            Tenant::Edge => (TenantKind::Edge, 0),
            Tenant::Planned => (TenantKind::Planned, 0),
            Tenant::Filling => (TenantKind::Filling, 0),
            Tenant::Item(record) => (TenantKind::Item, record),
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

/// A place for a span: at `start`, in the hole after another.
#[derive(Clone, Copy)]
pub(super) struct Spot {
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
    pub(super) tidy: SpanId,
    /// Spans that could not slide down because they were pinned. Some may be gone.
    stuck: Vec<SpanId>,
    /// Where the search for a place to compact goes on.
    pub(super) rover: SpanId,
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
            slab.insert(Span::new(start, 0, 1, Tenant::Edge));
        }
        holes.set(FIRST, addresses.len());
        Self { slab, holes, used: 0, tidy: FIRST, stuck: Vec::new(), rover: FIRST }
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

    /// Every span that has a tenant, in order.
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

    /// The free bytes that the spans' alignment would keep between them, wherever they slid.
    pub(super) fn padding(&self) -> usize {
        let start = self[FIRST].start;
        self.iter().fold(start, |end, span| end.next_multiple_of(span.align()) + span.size)
            - start
            - self.used
    }

    pub(super) fn largest_hole(&self) -> usize {
        self.holes.largest().map(|id| self.hole_after(id)).max().unwrap_or(0)
    }

    /// Where `size` bytes would go in the hole after a span.
    #[inline]
    pub(super) fn fit(&self, after: SpanId, size: usize, align: usize) -> Option<Spot> {
        let span = &self[after];
        let start = span.end().checked_next_multiple_of(align)?;
        (size <= self[span.next].start.checked_sub(start)?).then_some(Spot { after, start })
    }

    /// A close fit, if there is any.
    pub(super) fn find(&self, size: usize, align: usize) -> Option<Spot> {
        let search =
            |per_bin| self.holes.candidates(size, per_bin).find_map(|id| self.fit(id, size, align));
        search(QUICK).or_else(|| search(usize::MAX))
    }

    /// The most spans that it has had at once.
    pub(super) fn most_spans(&self) -> usize {
        self.slab.end() as usize
    }

    /// A close fit for the span `id`, in a hole that does not start within `keep_out`.
    pub(super) fn find_elsewhere(&self, id: SpanId, keep_out: &Range<usize>) -> Option<Spot> {
        let is_apart = |hole| hole != id && hole != self[id].previous;
        self.find_among(id, |hole| is_apart(hole) && !keep_out.contains(&self[hole].end()))
    }

    /// The same for a copy of the span, which may lie right beside it.
    pub(super) fn find_for_copy(&self, id: SpanId, keep_out: &Range<usize>) -> Option<Spot> {
        self.find_among(id, |hole| !keep_out.contains(&self[hole].end()))
    }

    fn find_among(&self, id: SpanId, is_allowed: impl Fn(SpanId) -> bool) -> Option<Spot> {
        let span = &self[id];
        let mut holes = self.holes.candidates(span.size, QUICK).filter(|&hole| is_allowed(hole));
        holes.find_map(|hole| self.fit(hole, span.size, span.align()))
    }

    /// Takes a spot that `fit` or `find` has just given for the same size and alignment.
    pub(super) fn insert(
        &mut self,
        spot: Spot,
        size: usize,
        align: usize,
        tenant: Tenant,
    ) -> SpanId {
        let id = self.slab.insert(Span::new(spot.start, size, align, tenant));
        self.link(id, spot);
        self.used += size;
        id
    }

    pub(super) fn remove(&mut self, id: SpanId) {
        self.unlink(id);
        self.used -= self.slab.remove(id).size;
    }

    pub(super) fn set_tenant(&mut self, id: SpanId, tenant: Tenant) {
        self.slab[id].set_tenant(tenant);
    }

    /// Gives `size` bytes of the span `from`, at `start`, to a new tenant. What lay before them
    /// becomes a hole, and `from` keeps what lies after.
    #[inline]
    pub(super) fn carve(
        &mut self,
        from: SpanId,
        start: usize,
        size: usize,
        align: usize,
        tenant: Tenant,
    ) -> SpanId {
        let whole = &mut self.slab[from];
        let (after, end, skipped) = (whole.previous, whole.end(), start - whole.start);
        assert!(whole.start <= start && start + size <= end, "an item lies within its reservation");
        (whole.start, whole.size, whole.align_log2) = (start + size, end - start - size, 0);
        if skipped > 0 {
            self.used -= skipped + size;
            self.loosen(after);
            return self.insert(Spot { after, start }, size, align, tenant);
        }
        // No hole changes. That is so for nearly every item.
        let span = Span { previous: after, next: from, ..Span::new(start, size, align, tenant) };
        let id = self.slab.insert(span);
        self.slab[from].previous = id;
        self.slab[after].next = id;
        self.loosen(after);
        id
    }

    /// Moves a span to a spot that `find_elsewhere` has just given for it.
    pub(super) fn transfer(&mut self, id: SpanId, spot: Spot) {
        self.unlink(id);
        self.link(id, spot);
    }

    /// The lowest address that a span could have without passing the one before it.
    #[inline]
    pub(super) fn floor(&self, id: SpanId) -> usize {
        let span = &self[id];
        (self[span.previous].end() + span.align() - 1) & !(span.align() - 1)
    }

    /// Moves a span down to its floor.
    #[inline]
    pub(super) fn slide(&mut self, id: SpanId) {
        self.slab[id].start = self.floor(id);
        self.measure(self[id].previous);
        self.measure(id);
        self.loosen(id);
    }

    /// Remembers that a span which could slide down is pinned.
    pub(super) fn mark_stuck(&mut self, id: SpanId) {
        if !core::mem::replace(&mut self.slab[id].stuck, true) {
            self.stuck.push(id);
        }
    }

    /// Makes stuck spans that are free now due for another look, and says whether any are left.
    pub(super) fn review_stuck(&mut self, can_move: impl Fn(Tenant) -> bool) -> bool {
        let mut stuck = core::mem::take(&mut self.stuck);
        stuck.retain(|&id| match self.get(id) {
            Some(span) if span.stuck && can_move(span.tenant()) => {
                self.loosen(span.previous);
                self.slab[id].stuck = false;
                false
            }
            span => span.is_some_and(|span| span.stuck),
        });
        self.stuck = stuck;
        !self.stuck.is_empty()
    }

    #[inline]
    fn measure(&mut self, id: SpanId) {
        self.holes.set(id, self.hole_after(id));
    }

    /// Notes that the span after `id` may be able to slide down.
    #[inline]
    fn loosen(&mut self, id: SpanId) {
        if id == FIRST || self[id].end() <= self[self.tidy].start {
            self.tidy = id;
        }
    }

    #[inline]
    fn link(&mut self, id: SpanId, Spot { after, start }: Spot) {
        let next = core::mem::replace(&mut self.slab[after].next, id);
        self.slab[next].previous = id;
        let span = &mut self.slab[id];
        (span.start, span.previous, span.next) = (start, after, next);
        self.measure(after);
        self.measure(id);
    }

    #[inline]
    fn unlink(&mut self, id: SpanId) {
        let Span { previous, next, .. } = self[id];
        self.loosen(previous);
        if self.rover == id {
            self.rover = previous;
        }
        self.slab[previous].next = next;
        self.slab[next].previous = previous;
        self.holes.set(id, 0);
        self.measure(previous);
    }
}

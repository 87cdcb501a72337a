//! Finds holes by size, in constant time.
//!
//! A hole is the gap after a span, and is identified by that span's id. Holes of similar size share
//! a bin, which is a doubly linked list.

use super::{spans::SpanId, tables::Sparse};

/// Each doubling of size is split into `1 << STEPS_LOG2` bins.
const STEPS_LOG2: u32 = 3;
const BINS: usize = (usize::BITS << STEPS_LOG2) as usize;
const NONE: SpanId = SpanId::MAX;

#[derive(Clone, Copy)]
struct BinLink {
    previous: SpanId,
    next: SpanId,
    /// 0 if the span has no hole after it.
    bin: u16,
}

impl Default for BinLink {
    fn default() -> Self {
        Self { previous: NONE, next: NONE, bin: 0 }
    }
}

pub(super) struct Holes {
    first: [SpanId; BINS],
    /// One bit for each bin that has a hole.
    filled: [u64; BINS / 64],
    /// Indexed by span id.
    links: Sparse<BinLink>,
}

fn bin_of(size: usize) -> usize {
    match size.checked_ilog2() {
        Some(log2 @ STEPS_LOG2..) => {
            ((log2 << STEPS_LOG2) as usize) + (size >> (log2 - STEPS_LOG2)) % (1 << STEPS_LOG2)
        }
        _ => 0,
    }
}

impl Holes {
    pub(super) fn new() -> Self {
        Self { first: [NONE; BINS], filled: [0; BINS / 64], links: Sparse::default() }
    }

    /// Records that the hole after `span` has `size` bytes. A size of 0 means no hole.
    #[inline]
    pub(super) fn set(&mut self, span: SpanId, size: usize) {
        let bin = bin_of(size);
        if bin != self.links.get(span).map_or(0, |link| link.bin.into()) {
            self.rebin(span, bin);
        }
    }

    fn rebin(&mut self, span: SpanId, bin: usize) {
        let old = core::mem::take(self.links.entry(span));
        if old.bin != 0 {
            if let Some(next) = self.links.get_mut(old.next) {
                next.previous = old.previous;
            }
            match self.links.get_mut(old.previous) {
                Some(previous) => previous.next = old.next,
                None => self.set_first(old.bin.into(), old.next),
            }
        }
        if bin != 0 {
            let next = self.first[bin];
            if let Some(next) = self.links.get_mut(next) {
                next.previous = span;
            }
            *self.links.entry(span) = BinLink { previous: NONE, next, bin: bin as u16 };
            self.set_first(bin, span);
        }
    }

    fn set_first(&mut self, bin: usize, span: SpanId) {
        self.first[bin] = span;
        let (word, bit) = (&mut self.filled[bin / 64], 1 << (bin % 64));
        *word = if span == NONE { *word & !bit } else { *word | bit };
    }

    fn filled_from(&self, bin: usize) -> Option<usize> {
        (bin / 64..self.filled.len()).find_map(|word| {
            let bits = self.filled[word] & if word == bin / 64 { !0 << (bin % 64) } else { !0 };
            (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize)
        })
    }

    fn in_bin(&self, bin: usize) -> impl Iterator<Item = SpanId> {
        let listed = |span| (span != NONE).then_some(span);
        core::iter::successors(listed(self.first[bin]), move |&span| {
            listed(self.links.get(span)?.next)
        })
    }

    /// Up to `per_bin` holes from each bin whose holes may have `size` bytes, smallest bin first.
    pub(super) fn candidates(&self, size: usize, per_bin: usize) -> impl Iterator<Item = SpanId> {
        core::iter::successors(self.filled_from(bin_of(size)), |bin| self.filled_from(bin + 1))
            .flat_map(move |bin| self.in_bin(bin).take(per_bin))
    }

    /// The holes of the highest bin that has any.
    pub(super) fn largest(&self) -> impl Iterator<Item = SpanId> {
        self.first
            .iter()
            .rposition(|&span| span != NONE)
            .into_iter()
            .flat_map(|bin| self.in_bin(bin))
    }
}

//! One thing that can go wrong with a read, and which reads it affects.

use std::{ops::Range, time::Duration};

/// A fault for a [`FaultyDevice`](crate::device::FaultyDevice). It affects every read, unless it is
/// narrowed by [`at`](Self::at), [`times`](Self::times) or [`chance`](Self::chance).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Fault {
    pub(super) effect: Effect,
    pub(super) bytes: Option<Range<u64>>,
    /// How many more reads the fault may affect.
    pub(super) times: u64,
    pub(super) chance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    Error,
    ShortRead,
    Corruption,
    Stall(Duration),
}

impl Fault {
    /// The read fails, with an error of the kind [`Other`](std::io::ErrorKind::Other).
    pub const fn error() -> Self {
        Self::new(Effect::Error)
    }

    /// The read stops where the fault's bytes begin, or else half-way. It gives at least one byte.
    pub const fn short_read() -> Self {
        Self::new(Effect::ShortRead)
    }

    /// The read succeeds, but the fault's bytes are inverted, or else one byte chosen by the seed.
    pub const fn corruption() -> Self {
        Self::new(Effect::Corruption)
    }

    /// The read first sleeps for `time`, on the real clock.
    pub const fn stall(time: Duration) -> Self {
        Self::new(Effect::Stall(time))
    }

    const fn new(effect: Effect) -> Self {
        Self { effect, bytes: None, times: u64::MAX, chance: 1.0 }
    }

    /// Affects only reads that touch `bytes`, like a scratch on a disc.
    pub const fn at(self, bytes: Range<u64>) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    /// Stops after affecting `times` reads.
    pub const fn times(self, times: u64) -> Self {
        Self { times, ..self }
    }

    /// Affects each read with this probability, from 0 to 1.
    pub const fn chance(self, chance: f64) -> Self {
        Self { chance, ..self }
    }

    /// The buffer indices that the fault covers in a read of `size` bytes at `offset`, if any.
    pub(super) fn overlap(&self, offset: u64, size: usize) -> Option<Range<usize>> {
        let index = |at: u64| crate::device::available(at, offset, size);
        let overlap = self.bytes.as_ref().map_or(0..size, |it| index(it.start)..index(it.end));
        (!overlap.is_empty()).then_some(overlap)
    }
}

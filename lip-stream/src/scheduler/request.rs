//! What a consumer asks for: a range of bytes, the copies that hold it, and how urgent it is.

use super::{Destination, Source, limits::MAX_OFFSET, machine::Lane};
use std::{
    ops::Range,
    sync::{Arc, Weak},
};

/// How urgent a request is. A greater priority goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Priority {
    /// For what may be needed later. It still gets a turn under any load.
    Low,
    /// For what is needed.
    #[default]
    Normal,
    /// For what the player is waiting for.
    High,
}

/// Identifies a request within one scheduler. The default id belongs to no request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub(crate) u64);

/// A range of bytes to read. If it fits a buffer it arrives as one
/// [`Piece`](crate::scheduler::Piece), and otherwise as several, in order.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    pub(super) name: Arc<str>,
    pub(super) copies: Vec<(Source, u64)>,
    /// `None` asks for the whole file.
    pub(super) len: Option<u64>,
    pub(super) priority: Priority,
    pub(super) destination: Option<Weak<dyn Destination>>,
}

impl Request {
    /// Asks for `bytes` of `source`. Errors and the read log call the request `name`.
    pub fn new(name: impl Into<Arc<str>>, source: &Source, bytes: Range<u64>) -> Self {
        let len = bytes.end.saturating_sub(bytes.start);
        Self::of_copies(name.into(), source, [bytes.start].into_iter(), len)
    }

    /// Asks for `len` bytes, of which `source` has a copy at each of `starts`. `starts` must not be
    /// empty.
    pub(crate) fn of_copies(
        name: Arc<str>,
        source: &Source,
        starts: impl Iterator<Item = u64>,
        len: u64,
    ) -> Self {
        let copies = Vec::from_iter(starts.map(|start| (source.clone(), start)));
        debug_assert!(!copies.is_empty());
        Self { name, copies, len: Some(len), priority: Priority::default(), destination: None }
    }

    /// Asks for all of `source`, whatever size it has when it is read.
    pub fn whole(name: impl Into<Arc<str>>, source: &Source) -> Self {
        Self { len: None, ..Self::new(name, source, 0..0) }
    }

    /// Adds a copy of the same bytes, at `offset` of `source`. The nearest copy is chosen at the
    /// moment of reading, and another one if that fails.
    pub fn or(mut self, source: &Source, offset: u64) -> Self {
        self.copies.push((source.clone(), offset));
        self
    }

    /// Sets the request's priority.
    pub fn priority(mut self, priority: Priority) -> Self {
        self.priority = priority;
        self
    }

    /// Reads the bytes straight into `destination`, if the device allows that and one read covers
    /// them all.
    pub(crate) fn destination(self, destination: Option<Weak<dyn Destination>>) -> Self {
        Self { destination, ..self }
    }

    pub(super) fn is_in_range(&self) -> bool {
        self.copies.iter().all(|copy| copy.1.saturating_add(self.len.unwrap_or(0)) <= MAX_OFFSET)
    }
}

impl From<Priority> for Lane {
    fn from(priority: Priority) -> Self {
        match priority {
            Priority::Low => Self::Low,
            Priority::Normal => Self::Normal,
            Priority::High => Self::High,
        }
    }
}

impl From<Lane> for Priority {
    fn from(lane: Lane) -> Self {
        match lane {
            Lane::Low => Self::Low,
            Lane::Normal => Self::Normal,
            Lane::High | Lane::Blocking | Lane::Music => Self::High,
        }
    }
}

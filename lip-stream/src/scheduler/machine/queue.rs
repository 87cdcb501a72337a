//! The requests of one priority that wait for one drive. They are served in elevator order: in
//! sweeps from the start of the drive to its end.

use crate::scheduler::RequestId;
use std::{collections::BTreeSet, time::Duration};

/// Where the next byte of one copy of a request lies. Keys sort by position on the drive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct QueueKey {
    pub(super) file_start: u64,
    pub(super) file: u64,
    pub(super) offset: u64,
    pub(super) request: RequestId,
    pub(super) copy: usize,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    keys: BTreeSet<QueueKey>,
    /// The part of `keys` whose requests are half read. They go first, so few files stay open.
    started: BTreeSet<QueueKey>,
    /// The sweep continues from here, even after the drive has served another priority.
    cursor: QueueKey,
    /// The last key when the sweep began, so that later requests cannot prolong it for ever.
    sweep_end: Option<QueueKey>,
    /// When the queue was last served, or stopped being empty.
    pub(super) waiting_since: Duration,
}

impl QueueKey {
    /// The first key at `offset` of the same file.
    pub(super) fn at(self, offset: u64) -> Self {
        Self { file_start: self.file_start, file: self.file, offset, ..Self::default() }
    }
}

impl Queue {
    pub(super) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(super) fn insert(&mut self, key: QueueKey, started: bool, now: Duration) {
        if self.is_empty() {
            self.waiting_since = now;
        }
        self.keys.insert(key);
        if started {
            self.started.insert(key);
        }
    }

    pub(super) fn remove(&mut self, key: &QueueKey) {
        self.keys.remove(key);
        self.started.remove(key);
        if self.is_empty() {
            self.sweep_end = None;
        }
    }

    /// The keys of the same file from `from` on.
    pub(super) fn rest_of_file(&self, from: QueueKey) -> impl Iterator<Item = QueueKey> {
        self.keys.range(from..).copied().take_while(move |key| key.file == from.file)
    }

    /// The key to read next. `follows` tells whether one can be reached without a seek.
    pub(super) fn peek(&self, follows: impl Fn(&QueueKey) -> bool) -> Option<QueueKey> {
        let on_the_way =
            |key: &&QueueKey| self.sweep_end.is_some_and(|end| **key <= end) || follows(key);
        (self.started.range(self.cursor..).next().or(self.started.first()))
            .or_else(|| self.keys.range(self.cursor..).next().filter(on_the_way))
            .or(self.keys.first())
            .copied()
    }

    /// Records that the sweep has reached `key`, which [`peek`](Self::peek) returned.
    pub(super) fn reach(&mut self, key: QueueKey) {
        if key < self.cursor || self.sweep_end.is_none() {
            self.sweep_end = self.keys.last().copied();
        }
    }

    pub(super) fn continue_from(&mut self, cursor: QueueKey) {
        self.cursor = cursor;
    }
}

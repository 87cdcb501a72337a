//! The loader's queues.

use crate::Priority;
use std::{
    collections::VecDeque,
    ops::{Index, IndexMut},
};

const CHUNK: usize = 1024;

/// A queue that grows without copying, and gives its memory back as it empties.
pub(super) struct Fifo<T> {
    /// Invariant: a chunk is empty only if it is the only chunk.
    chunks: VecDeque<VecDeque<T>>,
}

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { chunks: VecDeque::new() }
    }
}

impl<T> Fifo<T> {
    pub(super) fn push(&mut self, value: T) {
        match self.chunks.back_mut().filter(|chunk| chunk.len() < CHUNK) {
            Some(chunk) => chunk.push_back(value),
            None => self.chunks.push_back([value].into()),
        }
    }

    pub(super) fn pop(&mut self) -> Option<T> {
        let value = self.chunks.front_mut()?.pop_front();
        if self.chunks.len() > 1 && self.chunks[0].is_empty() {
            self.chunks.pop_front();
        }
        value
    }

    pub(super) fn is_empty(&self) -> bool {
        self.chunks.front().is_none_or(VecDeque::is_empty)
    }

    /// Moves all of `other` to the end of this queue.
    pub(super) fn append(&mut self, other: &mut Self) {
        if self.is_empty() {
            std::mem::swap(self, other);
        } else if !other.is_empty() {
            self.chunks.append(&mut other.chunks);
        }
    }
}

/// One `T` for each priority.
#[derive(Default)]
pub(super) struct ByPriority<T>([T; 3]);

/// The most urgent first.
pub(super) const PRIORITIES: [Priority; 3] = [Priority::High, Priority::Normal, Priority::Low];

impl<T> ByPriority<T> {
    pub(super) fn all(&self, test: impl FnMut(&T) -> bool) -> bool {
        self.0.iter().all(test)
    }
}

impl<T> Index<Priority> for ByPriority<T> {
    type Output = T;

    fn index(&self, priority: Priority) -> &T {
        &self.0[priority as usize]
    }
}

impl<T> IndexMut<Priority> for ByPriority<T> {
    fn index_mut(&mut self, priority: Priority) -> &mut T {
        &mut self.0[priority as usize]
    }
}

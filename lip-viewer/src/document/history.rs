//! The edits that have been made, for undo and redo.

use super::Location;
use crate::limits::MAX_UNDO_BYTES;
use lip::value::OwnedValue;
use std::collections::VecDeque;

/// How an edit was made, which decides whether it is an undo step of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gesture {
    Single,
    /// Part of the drag with this number. All edits of one drag are undone together.
    Drag(u64),
}

struct UndoStep {
    location: Location,
    gesture: Gesture,
    /// The item's value and the document's state number that undoing or redoing this step restores.
    other: (OwnedValue, u64),
}

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<UndoStep>,
    undone: Vec<UndoStep>,
    /// The number of the current state. Each state that the document has been in has its own
    /// number.
    state: u64,
    newest: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Back,
    Forward,
}

impl History {
    pub(super) fn state(&self) -> u64 {
        self.state
    }

    pub(super) fn record(&mut self, location: Location, before: OwnedValue, gesture: Gesture) {
        let continues = self.done.back().is_some_and(|last| last.gesture == gesture);
        if gesture == Gesture::Single || !continues {
            self.done.push_back(UndoStep { location, gesture, other: (before, self.state) });
        }
        self.undone.clear();
        self.newest += 1;
        self.state = self.newest;
        let size = |step: &UndoStep| step.other.0.bytes().len();
        let mut kept: usize = self.done.iter().map(size).sum();
        while kept > MAX_UNDO_BYTES && self.done.len() > 1 {
            kept -= self.done.pop_front().as_ref().map_or(0, size);
        }
    }

    /// The location of the edit that [`step`](Self::step) would undo or redo.
    pub(super) fn next(&self, direction: Direction) -> Option<&Location> {
        let step = if direction == Direction::Back { self.done.back() } else { self.undone.last() };
        step.map(|step| &step.location)
    }

    /// Undoes or redoes a step, by exchanging `value` with the other version of that item.
    pub(super) fn step(&mut self, direction: Direction, value: &mut OwnedValue) {
        let is_undo = direction == Direction::Back;
        let Some(mut step) = (if is_undo { self.done.pop_back() } else { self.undone.pop() })
        else {
            return;
        };
        std::mem::swap(value, &mut step.other.0);
        std::mem::swap(&mut self.state, &mut step.other.1);
        if is_undo { self.undone.push(step) } else { self.done.push_back(step) }
    }
}

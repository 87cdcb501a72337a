//! Reorders the cells to save seeks, by reversing and moving stretches of them.

use super::{cells::Cells, state::SearchState, trial::EPSILON};
use std::ops::Range;

/// The most cells that are moved as one. Reversals have no limit.
const LONGEST_MOVE: usize = 12;

/// A cell, and the side of it at which the order is opened.
#[derive(Clone, Copy)]
struct Opening {
    at: usize,
    after: bool,
}

impl Opening {
    /// The cell across the opening.
    fn other(self) -> usize {
        if self.after { self.at + 1 } else { self.at - 1 }
    }

    /// The position that follows the opening.
    fn cut(self) -> usize {
        self.at + usize::from(self.after)
    }
}

/// Reverses a stretch, moves it to a cut outside it, or both.
struct Reordering {
    seeks: f64,
    stretch: Range<usize>,
    reverse: bool,
    to: Option<usize>,
}

impl<const W: usize> SearchState<'_, W> {
    /// Opens the order at a random place, and tries to join a similar cell on there.
    pub(super) fn reorder(&mut self) -> Option<()> {
        let here = Opening { at: self.random_position(), after: self.random.below(2) == 0 };
        let (readers, next) = (self.cells.at(here.at), self.cells.at(here.other()));
        let region = self.random_region_of(readers - next)?;
        let (cells, mut best) = (&self.cells, None);
        let mut least = self.temperature * self.random.exponential() + EPSILON;
        let mut consider = |it: Reordering| {
            // Many moves tie. Breaking ties at random lets the search explore orders of equal cost.
            let seeks = it.seeks - self.random.fraction() * 1e-3;
            if seeks < least {
                least = seeks;
                best = Some(it);
            }
        };
        let (opened, mut work) = (cells.distance(readers, next), 0);
        for cell in &cells.read_by[region] {
            work += 1;
            let joined = cells.distance(readers, cell.readers) - opened;
            let at = cells.position_of(cell.id);
            if joined > 0.5 || at.abs_diff(here.at) <= 1 {
                continue;
            }
            work += 6;
            consider(cells.reversal(here, Opening { at, ..here }, joined));
            for after in [false, true] {
                for it in cells.moves(here, Opening { at, after }, joined) {
                    work += 3;
                    consider(it);
                }
            }
        }
        self.cover_search.work += work;
        self.cover_search.work += (self.cells.apply(best?) / W) as u64;
        Some(())
    }
}

impl<const W: usize> Cells<W> {
    /// The reversal that makes the cells of `here` and `there` adjacent. `joined` is the cost of
    /// opening `here` and joining those two cells.
    fn reversal(&self, here: Opening, there: Opening, joined: f64) -> Reordering {
        let loose = self.at(there.other());
        let seeks = joined + self.distance(self.at(here.other()), loose)
            - self.distance(self.at(there.at), loose);
        let stretch = here.cut().min(there.cut())..here.cut().max(there.cut());
        Reordering { seeks, stretch, reverse: true, to: None }
    }

    /// The ways to put a stretch that ends at `here` into `there`.
    fn moves(
        &self,
        here: Opening,
        there: Opening,
        joined: f64,
    ) -> impl Iterator<Item = Reordering> {
        let (next, far) = (self.at(here.other()), self.at(there.other()));
        let joined = joined - self.distance(self.at(there.at), far);
        let tails = (0..if joined < 0.0 { LONGEST_MOVE } else { 0 })
            .map(
                move |length| {
                    if here.after { here.at.saturating_sub(length) } else { here.at + length }
                },
            )
            .take_while(move |&at| {
                (1..=self.len()).contains(&at) && at != there.at && at != there.other()
            });
        tails.map(move |at| {
            let (end, beyond) = (self.at(at), self.at(Opening { at, after: !here.after }.other()));
            Reordering {
                seeks: joined + self.distance(end, far) + self.distance(beyond, next)
                    - self.distance(end, beyond),
                stretch: here.at.min(at)..here.at.max(at) + 1,
                reverse: here.after == there.after,
                to: Some(there.cut()),
            }
        })
    }

    /// Applies a reordering, and returns how many cells it moved.
    fn apply(&mut self, Reordering { stretch, reverse, to, .. }: Reordering) -> usize {
        if reverse {
            self.order[stretch.clone()].reverse();
        }
        let cut = to.unwrap_or(stretch.start);
        let touched = cut.min(stretch.start)..cut.max(stretch.end);
        if cut <= stretch.start {
            self.order[touched.clone()].rotate_right(stretch.len());
        } else {
            self.order[touched.clone()].rotate_left(stretch.len());
        }
        self.renumber(touched.clone());
        touched.len()
    }
}

//! The new covers that a step would bring, and the running sum of what they cost.

use super::{cells::CellId, cover::AvailableCells, state::SearchState};

/// Differences in cost below this are rounding.
pub(super) const EPSILON: f64 = 1e-9;

#[derive(Clone, Default)]
pub(super) struct Trial {
    /// Each group, and where its cover ends in `cells`.
    groups: Vec<(usize, usize)>,
    cells: Vec<CellId>,
    /// The cover that is being put together for one group.
    pub(super) cover: Vec<CellId>,
    /// The cheapest cover so far for that group.
    pub(super) best: Vec<CellId>,
    pub(super) members: Vec<u32>,
}

impl Trial {
    pub(super) fn clear(&mut self) {
        self.groups.clear();
        self.cells.clear();
    }

    pub(super) fn keep_best(&mut self, group: usize) {
        self.cells.extend(&self.best);
        self.groups.push((group, self.cells.len()));
    }
}

/// The running cost of a step, as its groups are evaluated.
pub(super) struct CostSum {
    /// The step's cost apart from the groups, less the allowance that the temperature gives.
    pub(super) fixed: f64,
    gains: f64,
    losses: f64,
    /// The bytes that the disc gains.
    pub(super) growth: i64,
}

impl CostSum {
    pub(super) fn new(fixed: f64) -> Self {
        Self { fixed, gains: 0.0, losses: 0.0, growth: 0 }
    }

    pub(super) fn add(&mut self, cost: f64) {
        *(if cost < 0.0 { &mut self.gains } else { &mut self.losses }) += cost.abs();
    }

    pub(super) fn pays(&self) -> bool {
        self.fixed + self.losses - self.gains <= EPSILON
    }

    /// Whether the step can be abandoned after the share `seen` of the problem has been evaluated.
    /// That is so if it would not pay even on an optimistic estimate: the remaining groups gain
    /// `extra_gain` more than those seen, and lose only half as much.
    pub(super) fn is_hopeless(&self, seen: f64, extra_gain: f64) -> bool {
        let hope = (1.0 - seen) * (self.gains - self.losses / 2.0 + extra_gain);
        (self.fixed + self.losses - self.gains) * seen > hope + EPSILON
    }
}

impl<const W: usize> SearchState<'_, W> {
    /// Adds cells other than `without` until `trial.cover` serves the group. If that costs less than
    /// `best`, it becomes `trial.best`. Returns the lower cost.
    pub(super) fn complete(
        &mut self,
        group: usize,
        without: CellId,
        best: f64,
        trial: &mut Trial,
    ) -> f64 {
        self.cover_search.work += 8 + 2 * trial.cover.len() as u64;
        let (need, kept) = (self.unserved(group, &trial.cover), self.cost(group, &trial.cover));
        let least = if need.is_empty() { 0.0 } else { self.price + self.cells.weights.of(need) };
        if kept + least >= best - EPSILON {
            return best;
        }
        let available = AvailableCells { cells: &self.cells, price: self.copy_price(), without };
        let Some(rest) = self.cover_search.cached_cover(available, need) else { return best };
        let count = trial.cover.len();
        trial.cover.extend(rest);
        let cost = kept + self.cost(group, &trial.cover[count..]);
        if cost >= best - EPSILON {
            return best;
        }
        std::mem::swap(&mut trial.cover, &mut trial.best);
        cost
    }

    pub(super) fn commit(&mut self, trial: &Trial) {
        let mut start = 0;
        for &(group, end) in &trial.groups {
            self.set_cover(group, &trial.cells[start..end]);
            start = end;
        }
        self.cover_search.work += 4 * start as u64;
    }
}

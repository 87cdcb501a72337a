//! The step in which one region starts or stops reading several adjacent cells at once.
//!
//! A seek is saved only when a whole run is dropped or a whole gap is closed. Changes of one cell
//! at a time seldom get that far.

use super::{
    cells::{CellId, ENDS},
    set::RegionSet,
    state::SearchState,
    trial::{CostSum, Trial},
};
use std::ops::Range;

/// The most cells that change at once.
const MAX_TOGGLED_CELLS: usize = 20;

impl<const W: usize> SearchState<'_, W> {
    /// Picks a random region. Tries to drop one of its runs, close a gap between two runs, or move
    /// the end of a run.
    pub(super) fn toggle_near_run(&mut self) -> Option<()> {
        let region = self.random.below(self.needs.len());
        let list = &self.cells.read_by[region];
        let at = self.cells.position_of(list.get(self.random.below(list.len()))?.id);
        let run = self.alike_around(region, at, MAX_TOGGLED_CELLS);
        let forward = self.random.below(2) == 0;
        let range = match self.random.below(4) {
            0 => run,
            1 if forward => at..run.end,
            1 => run.start..at + 1,
            kind => {
                let beside = if forward { run.end } else { run.start - 1 };
                if beside == 0 || beside > self.cells.len() {
                    return None;
                }
                let reach = if kind == 2 { MAX_TOGGLED_CELLS } else { self.random.below(5) };
                self.alike_around(region, beside, reach)
            }
        };
        (range.len() <= MAX_TOGGLED_CELLS).then(|| self.toggle(region, range))
    }

    /// The contiguous positions within `reach` of `at` that are like `at`: `region` reads either
    /// all of them or none.
    fn alike_around(&mut self, region: usize, at: usize, reach: usize) -> Range<usize> {
        let alike = |&it: &usize| self.cells.at(it).has(region) == self.cells.at(at).has(region);
        let before = (1..at).rev().take(reach).take_while(alike).count();
        let after = (at + 1..=self.cells.len()).take(reach).take_while(alike).count();
        self.cover_search.work += 10 + (before + after) as u64;
        at - before..at + 1 + after
    }

    fn toggle(&mut self, region: usize, range: Range<usize>) {
        let bit = RegionSet::of([region]);
        let ids = self.cells.order[range.clone()].to_vec();
        if ids.iter().any(|&id| self.cells[id].readers == bit) {
            return;
        }
        let reads = self.cells.at(range.start).has(region);
        let edges = [range.start - 1, range.end].map(|at| self.cells.at(at).has(region) == reads);
        let seeks =
            self.cells.weights.of(bit) * (edges.iter().filter(|it| **it).count() as f64 - 1.0);
        let mut trial = std::mem::take(&mut self.trial);
        ids.iter().for_each(|&id| self.cells.toggle_draft(id, bit));
        let pays = self.toggle_pays(region, &ids, seeks, &mut trial).is_some();
        for &id in &ids {
            if pays { self.cells.commit_draft(id, bit) } else { self.cells.toggle_draft(id, bit) }
        }
        if pays {
            self.commit(&trial);
            self.cover_search.work += 100 * ids.len() as u64;
        }
        self.trial = trial;
    }

    /// Evaluates a toggle, and returns `None` if it does not pay. The cells `ids` already have
    /// their new readers.
    fn toggle_pays(
        &mut self,
        region: usize,
        ids: &[CellId],
        seeks: f64,
        trial: &mut Trial,
    ) -> Option<()> {
        let bit = RegionSet::<W>::of([region]);
        let joins = self.cells[ids[0]].readers.has(region);
        let read = if joins { self.cells.weights.of(bit) } else { -self.cells.weights.of(bit) };
        let mut costs = CostSum::new(seeks - self.temperature * self.random.exponential());
        trial.clear();
        let mut from = 0;
        for tier in 0..self.tiers.len() {
            let until = self.tiers[tier];
            let mut members = std::mem::take(&mut trial.members);
            members.clear();
            for &id in ids {
                let groups = &self.cells[id].groups;
                let groups = &groups[groups.partition_point(|&it| it < from)..];
                members.extend(groups.iter().take_while(|&&it| it < until));
            }
            members.sort_unstable();
            self.cover_search.work += 6 * (members.len() + ids.len()) as u64;
            for copies in members.chunk_by(|a, b| a == b) {
                let group = copies[0] as usize;
                let mut cost = read * copies.len() as f64;
                if self.groups[group].needed_by.has(region) {
                    let before = self.cost(group, &self.groups[group].cover);
                    let after = if joins {
                        self.drop_redundant_copy(group, region, trial)
                    } else {
                        self.serve_elsewhere(group, region, trial)
                    };
                    if after == f64::INFINITY {
                        return None;
                    }
                    cost += after - before;
                    costs.growth += self.growth(group, trial.best.len());
                    trial.keep_best(group);
                }
                costs.add(cost * self.groups[group].size);
            }
            trial.members = members;
            if costs.is_hopeless(self.share[until as usize - 1], 0.0) {
                return None;
            }
            from = until;
        }
        (costs.pays() && self.may_grow(costs.growth)).then_some(())
    }

    /// The region now reads two copies of the group. Tries to do without the one that it read before.
    fn drop_redundant_copy(&mut self, group: usize, region: usize, trial: &mut Trial) -> f64 {
        trial.best.clone_from(&self.groups[group].cover);
        let best = self.cost(group, &trial.best);
        let is_spare =
            |&id: &CellId| self.cells[id].readers.has(region) && !self.cells[id].is_draft;
        let Some(spare) = trial.best.iter().position(is_spare) else { return best };
        trial.cover.clone_from(&trial.best);
        trial.cover.swap_remove(spare);
        self.complete(group, ENDS, best, trial)
    }

    /// The region has lost a copy of the group. Gives it another, or a share in one of the others.
    fn serve_elsewhere(&mut self, group: usize, region: usize, trial: &mut Trial) -> f64 {
        let it = &self.groups[group];
        trial.cover.clear();
        trial.cover.extend(
            it.cover.iter().filter(|&&id| !(self.cells[id].readers & it.needed_by).is_empty()),
        );
        let mut best = self.complete(group, ENDS, f64::INFINITY, trial);
        if trial.best.len() > self.groups[group].cover.len() {
            for index in 0..self.groups[group].cover.len() {
                let cover = &self.groups[group].cover;
                self.cover_search.work += 10;
                if let Some(wider) = self
                    .cells
                    .find(self.cells[cover[index]].readers | RegionSet::of([region]))
                    .filter(|&it| !self.cells[it].is_draft)
                {
                    trial.cover.clone_from(cover);
                    trial.cover[index] = wider;
                    best = self.complete(group, ENDS, best, trial);
                    break;
                }
            }
        }
        best
    }
}

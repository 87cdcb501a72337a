//! Evaluates a change of cells by finding new covers for the groups that it affects, and applies it
//! if it pays.

use super::{
    cells::{CellId, ENDS},
    set::RegionSet,
    state::SearchState,
    trial::{CostSum, EPSILON, Trial},
};

/// Only the largest groups, up to this share of the problem, are candidates for a new cell. Smaller
/// groups can move there later, when their covers are improved.
const CANDIDATE_SHARE: f64 = 0.95;
/// The seeks that a new cell is assumed to gain from groups that are unlike those evaluated so far.
const EXTRA_GAIN: f64 = 0.5;
/// A group skips a cell that wastes more than this share of the most that it could save.
const MAX_WASTE: f64 = 0.7;

/// Takes a cell away, adds one, or both.
pub(super) struct Change<const W: usize> {
    /// The cell to remove, or `ENDS` for none.
    pub(super) removed: CellId,
    /// The readers of the new cell. Empty for none.
    pub(super) added: RegionSet<W>,
    /// The new cell goes before the one that is at this position now.
    pub(super) position: usize,
    /// The change in the number of seeks.
    pub(super) seeks: f64,
    /// A reader of the new cell. Only this region's groups are candidates to move into the cell.
    pub(super) region: usize,
    /// The group that the change was proposed for. The change is not abandoned before this group
    /// has been evaluated.
    pub(super) group: usize,
}

impl<const W: usize> SearchState<'_, W> {
    /// Makes the change if it costs less than the temperature allows.
    pub(super) fn attempt(&mut self, change: &Change<W>) -> Option<()> {
        let in_place = change.position == self.cells.position_of(change.removed);
        let origin = self.cells[change.removed].origin.filter(|_| in_place);
        let added =
            if change.added.is_empty() { ENDS } else { self.cells.draft(change.added, origin) };
        let mut trial = std::mem::take(&mut self.trial);
        let pays = self.change_pays(change, added, &mut trial).is_some();
        if pays {
            if added != ENDS {
                self.cells.insert(added, change.position);
            }
            self.commit(&trial);
            if change.removed != ENDS {
                self.cells.remove(change.removed);
            }
            self.cover_search.work += (self.cells.len() / W) as u64;
        } else if added != ENDS {
            self.cells.release(added);
        }
        self.trial = trial;
        pays.then_some(())
    }

    /// Evaluates the affected groups, largest first. Returns `None` if the change does not pay, and
    /// does so early if the remaining groups are unlikely to alter that.
    fn change_pays(&mut self, change: &Change<W>, added: CellId, trial: &mut Trial) -> Option<()> {
        let mut costs = CostSum::new(change.seeks - self.temperature * self.random.exponential());
        for (id, sign) in [(added, 1), (change.removed, -1)].into_iter().filter(|it| it.0 != ENDS) {
            let size = self.problem.seeks(self.problem.stretch_bytes);
            costs.fixed += sign as f64 * size * (self.price + self.cells[id].weight);
            costs.growth += sign * self.problem.stretch_bytes as i64;
        }
        let is_candidate =
            |&it: &u32| self.share[it as usize] < CANDIDATE_SHARE || it as usize <= change.group;
        let (candidate_count, extra_gain) = match added {
            ENDS => (0, 0.0),
            _ => (self.needs[change.region].partition_point(is_candidate), EXTRA_GAIN),
        };
        let (mut displaced, mut candidate, mut used) = (0, 0, added == ENDS);
        trial.clear();
        loop {
            let next_displaced = self.cells[change.removed].groups.get(displaced).copied();
            let next_candidate =
                self.needs[change.region][..candidate_count].get(candidate).copied();
            let Some(next) = next_displaced.into_iter().chain(next_candidate).min() else { break };
            let (group, must_move) = (next as usize, Some(next) == next_displaced);
            displaced += usize::from(must_move);
            candidate += usize::from(Some(next) == next_candidate);
            self.cover_search.work += 3;
            if group > change.group && costs.is_hopeless(self.share[group - 1], extra_gain) {
                return None;
            }
            if !must_move && !self.would_gain_from(group, added) {
                continue;
            }
            let before = self.cost(group, &self.groups[group].cover);
            let limit = if must_move { f64::INFINITY } else { before };
            let after = self.cheapest_new_cover(group, change.removed, added, limit, trial);
            if after < limit {
                costs.add((after - before) * self.groups[group].size);
                costs.growth += self.growth(group, trial.best.len());
                used |= trial.best.contains(&added);
                trial.keep_best(group);
            } else if must_move {
                return None;
            }
        }
        (used && costs.pays() && self.may_grow(costs.growth)).then_some(())
    }

    /// Whether `cell` would serve its regions of `group` for less than their shares of the copies
    /// that they read now.
    fn would_gain_from(&mut self, group: usize, cell: CellId) -> bool {
        let (group, cell) = (&self.groups[group], &self.cells[cell]);
        let served = cell.readers & group.needed_by;
        let count = served.len() as f64;
        let waste = cell.weight - self.cells.weights.of_counted(served, count);
        if waste > (self.price + 0.1) * count * MAX_WASTE {
            return false;
        }
        self.cover_search.work += 4 + 2 * group.cover.len() as u64;
        let mut paid = 0.0;
        for other in group.cover.iter().map(|&id| &self.cells[id]) {
            let common = other.readers & served;
            if !common.is_empty() {
                let share = common.len() as f64 / (other.readers & group.needed_by).len() as f64;
                paid += share * (self.price + other.weight);
            }
        }
        paid > self.price + cell.weight + EPSILON
    }

    /// Tries a few covers for `group` that use `added` and avoid `removed`. As in `complete`, the
    /// cheapest goes to `trial.best` if it beats `best`, and the lower cost is returned.
    fn cheapest_new_cover(
        &mut self,
        group: usize,
        removed: CellId,
        added: CellId,
        mut best: f64,
        trial: &mut Trial,
    ) -> f64 {
        let must_move = best == f64::INFINITY;
        let served = self.cells[added].readers & self.groups[group].needed_by;
        let mut tried = usize::MAX;
        // First the new cell replaces every copy whose regions overlap its own, and then only the
        // copies whose regions it serves entirely.
        for keeps_overlaps in [false, true].into_iter().filter(|_| !served.is_empty()) {
            let it = &self.groups[group];
            let stays = |&&id: &&CellId| {
                let serves = self.cells[id].readers & it.needed_by;
                id != removed
                    && !(serves - served).is_empty()
                    && (keeps_overlaps || (serves & served).is_empty())
            };
            trial.cover.clear();
            trial.cover.extend(it.cover.iter().filter(stays).chain([&added]));
            if std::mem::replace(&mut tried, trial.cover.len()) != trial.cover.len() {
                best = self.complete(group, removed, best, trial);
            }
        }
        if must_move {
            trial.cover.clear();
            trial.cover.extend(self.groups[group].cover.iter().filter(|&&id| id != removed));
            best = self.complete(group, removed, best, trial);
        }
        best
    }
}

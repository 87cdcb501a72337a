//! The state of a search: the cells, and which of them hold each group.

use super::{
    Arrangement, PATCH_PRICE, Problem, Stretch,
    cells::{CellId, Cells, ENDS},
    cover::{AvailableCells, CoverSearch},
    set::RegionSet,
    step::Credit,
    trial::{EPSILON, Trial},
};
use crate::plan::Random;

const FIRST_PRICE: f64 = 0.1;
/// `improve_cover` removes two of a group's copies, and up to this many more.
const MAX_EXTRA_REMOVED: usize = 4;
/// The extra steps that the search in `improve_cover` may take after its first descent.
const THOROUGH_STEPS: isize = 8;

#[derive(Clone)]
pub(super) struct CoveredGroup<const W: usize> {
    pub(super) needed_by: RegionSet<W>,
    /// The time to read one copy, in seeks.
    pub(super) size: f64,
    /// The cells that hold a copy. Invariant: each region of `needed_by` reads one of them.
    pub(super) cover: Vec<CellId>,
}

/// A layout during the search. Costs are in seeks, summed over the regions by weight.
#[derive(Clone)]
pub(super) struct SearchState<'a, const W: usize> {
    pub(super) problem: &'a Problem,
    pub(super) cells: Cells<W>,
    pub(super) groups: Vec<CoveredGroup<W>>,
    /// The groups that each region needs, in ascending order.
    pub(super) needs: Vec<Vec<u32>>,
    /// For each group, the cumulative share of the problem up to and including that group.
    pub(super) share: Vec<f64>,
    /// The end indices of a few size classes of groups. A trial may be abandoned after each class.
    pub(super) tiers: Vec<u32>,
    /// The bytes of all copies.
    pub(super) copied: u64,
    /// The cost of a byte of disc space. A byte that a region reads needlessly costs 1.
    pub(super) price: f64,
    /// No step may grow the disc beyond this.
    pub(super) ceiling: u64,
    pub(super) temperature: f64,
    pub(super) random: Random,
    pub(super) cover_search: CoverSearch<W>,
    pub(super) trial: Trial,
    /// The group that `Step::ImproveNextCover` handled last.
    pub(super) next_group: usize,
    pub(super) credit: Credit,
}

impl<'a, const W: usize> SearchState<'a, W> {
    fn without_cells(problem: &'a Problem) -> Self {
        let (mut groups, mut needs) = (Vec::new(), vec![Vec::new(); problem.weights.len()]);
        for (group, index) in problem.groups.iter().zip(0..) {
            group.needed_by.iter().for_each(|&region| needs[region as usize].push(index));
            let (needed_by, size) = (group.needed_by.iter().collect(), problem.seeks(group.bytes));
            groups.push(CoveredGroup { needed_by, size, cover: Vec::new() });
        }
        let share = shares(problem);
        Self {
            problem,
            cells: Cells::new(&problem.weights),
            groups,
            needs,
            tiers: tiers(&share),
            share,
            copied: 0,
            price: FIRST_PRICE,
            ceiling: u64::MAX,
            temperature: 0.0,
            random: Random::new(0),
            cover_search: CoverSearch::new(),
            trial: Trial::default(),
            next_group: 0,
            credit: Credit::default(),
        }
    }

    /// Starts from the previous layout, if there is one. Each region gets whatever it lacks there
    /// in a cell of its own.
    pub(super) fn new(problem: &'a Problem) -> Self {
        let mut state = Self::without_cells(problem);
        let kept: Vec<_> = (problem.previous.iter().zip(0..))
            .map(|(readers, origin)| {
                (!readers.is_empty())
                    .then(|| state.cells.push(readers.iter().collect(), Some(origin)))
            })
            .collect();
        for (index, group) in problem.groups.iter().enumerate() {
            let mut cover: Vec<_> =
                group.previous.iter().filter_map(|&it| kept[it as usize]).collect();
            for region in state.unserved(index, &cover).iter() {
                cover.push(state.cell_for(RegionSet::of([region])));
            }
            state.set_cover(index, &cover);
        }
        state
    }

    pub(super) fn arranged(problem: &'a Problem, stretches: Arrangement) -> Self {
        let mut state = Self::without_cells(problem);
        for Stretch { readers, groups, .. } in stretches {
            let id = state.cells.push(readers.iter().collect(), None);
            for &group in &groups {
                state.groups[group as usize].cover.push(id);
                state.copied += problem.groups[group as usize].bytes;
            }
            state.cells[id].groups = groups;
        }
        state
    }

    /// The cell that exactly these regions read. A new one goes last.
    pub(super) fn cell_for(&mut self, readers: RegionSet<W>) -> CellId {
        self.cells.find(readers).unwrap_or_else(|| self.cells.push(readers, None))
    }

    pub(super) fn disc_size(&self) -> u64 {
        self.copied + self.cells.len() as u64 * self.problem.stretch_bytes
    }

    pub(super) fn may_grow(&self, bytes: i64) -> bool {
        bytes <= 0 || self.disc_size() + bytes as u64 <= self.ceiling
    }

    pub(super) fn unserved(&self, group: usize, cover: &[CellId]) -> RegionSet<W> {
        cover.iter().fold(self.groups[group].needed_by, |need, &id| need - self.cells[id].readers)
    }

    /// The cost of storing and reading `group` in the cells `cover`, per unit of the group's size.
    pub(super) fn cost(&self, group: usize, cover: &[CellId]) -> f64 {
        let stored: f64 = cover.iter().map(|&id| self.price + self.cells[id].weight).sum();
        if self.problem.previous.is_empty() {
            return stored;
        }
        let group = &self.problem.groups[group];
        let stays = |origin| group.unchanged && group.previous.contains(&origin);
        let moved = cover.iter().filter(|&&id| !self.cells[id].origin.is_some_and(stays));
        // The charge rises with the price, so unchanged data moves only if that frees much space.
        let charge = PATCH_PRICE + if group.unchanged { self.price } else { 0.0 };
        stored + charge * moved.count() as f64
    }

    /// What a byte of a new copy costs.
    pub(super) fn copy_price(&self) -> f64 {
        self.price + if self.problem.previous.is_empty() { 0.0 } else { PATCH_PRICE }
    }

    /// The bytes that the disc gains if `group` has this many copies.
    pub(super) fn growth(&self, group: usize, copies: usize) -> i64 {
        let added = copies as i64 - self.groups[group].cover.len() as i64;
        added * self.problem.groups[group].bytes as i64
    }

    pub(super) fn set_cover(&mut self, group: usize, cover: &[CellId]) {
        self.copied = self.copied.wrapping_add_signed(self.growth(group, cover.len()));
        let (old, member) = (&mut self.groups[group].cover, group as u32);
        cover.iter().for_each(|&id| self.cells[id].is_marked = true);
        for &id in &*old {
            let cell = &mut self.cells[id];
            if !std::mem::take(&mut cell.is_marked) {
                cell.groups.remove(cell.groups.partition_point(|&it| it < member));
            }
        }
        for &id in cover {
            let cell = &mut self.cells[id];
            if std::mem::take(&mut cell.is_marked) {
                cell.groups.insert(cell.groups.partition_point(|&it| it < member), member);
            }
        }
        old.clear();
        old.extend_from_slice(cover);
    }

    /// Removes some of a group's copies at random, and covers their regions again. The new cover is
    /// kept if it costs no more.
    pub(super) fn improve_cover(&mut self, group: usize) -> Option<()> {
        let mut cover = self.groups[group].cover.clone();
        let before = self.cost(group, &cover) + EPSILON;
        for _ in 0..cover.len().min(2 + self.random.below(MAX_EXTRA_REMOVED + 1)) {
            cover.swap_remove(self.random.below(cover.len()));
        }
        self.cover_search.work += cover.len() as u64;
        let (need, limit) = (self.unserved(group, &cover), before - self.cost(group, &cover));
        if !need.is_empty() {
            let available =
                AvailableCells { cells: &self.cells, price: self.copy_price(), without: ENDS };
            cover.extend(self.cover_search.search(available, need, limit, THOROUGH_STEPS)?);
        }
        let pays =
            self.cost(group, &cover) <= before && self.may_grow(self.growth(group, cover.len()));
        pays.then(|| self.set_cover(group, &cover))
    }

    /// Picks a random group, with a probability in proportion to its share of the problem.
    pub(super) fn random_group_by_share(&mut self) -> usize {
        let share = self.random.fraction();
        self.share.partition_point(|&it| it < share).min(self.groups.len() - 1)
    }

    /// The cost of all seeks and needless reads.
    pub(super) fn overhead(&self) -> f64 {
        let waste = |group: &CoveredGroup<W>| {
            let read: f64 = group.cover.iter().map(|&id| self.cells[id].weight).sum();
            group.size * (read - self.cells.weights.of(group.needed_by))
        };
        self.cells.seeks() + self.groups.iter().map(waste).sum::<f64>()
    }

    pub(super) fn arrangement(&self) -> Arrangement {
        let stretch = |&id: &CellId| Stretch {
            readers: self.cells[id].readers.iter().map(|region| region as u32).collect(),
            groups: self.cells[id].groups.clone(),
            origin: self.cells[id].origin,
        };
        self.cells.order[1..].iter().map(stretch).collect()
    }
}

/// Computes `SearchState::share`. A group counts by its bytes times its likely number of copies,
/// taken as the square root of its number of regions.
fn shares(problem: &Problem) -> Vec<f64> {
    let mut total = 0.0;
    let add = |group: &crate::plan::Group| {
        total += (group.bytes as f64 + 1.0) * (group.needed_by.len() as f64).sqrt();
        total
    };
    let sums: Vec<_> = problem.groups.iter().map(add).collect();
    sums.into_iter().map(|sum| sum / total).collect()
}

fn tiers(shares: &[f64]) -> Vec<u32> {
    let ends = [0.4, 0.65, 0.85].map(|share| shares.partition_point(|&it| it < share) + 1);
    let mut ends: Vec<_> =
        ends.into_iter().chain([shares.len()]).map(|it| it.min(shares.len()) as u32).collect();
    ends.dedup();
    ends
}

//! Finds cheap cells that together serve a set of regions: a weighted set cover.

use super::{
    cells::{CellId, Cells, ENDS},
    set::RegionSet,
};

const CACHE_SLOTS: usize = 1 << 14;
/// A cached cover expires once this share of the cells is new.
const CACHE_LIFETIME: f64 = 0.2;
/// The extra steps that a quick search may take after its first descent.
const QUICK_STEPS: isize = 2;
/// How many cells are tried for each region.
const BRANCHES: usize = 3;

/// The cheapest cover that has been found for `need`.
#[derive(Clone)]
struct CachedCover<const W: usize> {
    need: RegionSet<W>,
    cells: Vec<CellId>,
    /// The value of `Cells::clock` at the time of the search.
    time: u64,
}

/// A bounded depth-first search for covers, with a cache of recent results.
#[derive(Clone)]
pub(super) struct CoverSearch<const W: usize> {
    cache: Vec<CachedCover<W>>,
    path: Vec<CellId>,
    best: Vec<CellId>,
    best_excess: f64,
    spare_steps: isize,
    /// The work done so far, counted roughly in sets examined. Every kind of step adds to it.
    pub(super) work: u64,
}

/// The cells to choose from, and what each costs on top of its readers' weight.
#[derive(Clone, Copy)]
pub(super) struct AvailableCells<'a, const W: usize> {
    pub(super) cells: &'a Cells<W>,
    pub(super) price: f64,
    pub(super) without: CellId,
}

impl<const W: usize> AvailableCells<'_, W> {
    fn has(&self, id: CellId) -> bool {
        id != self.without && !self.cells[id].is_draft
    }
}

impl<const W: usize> CoverSearch<W> {
    pub(super) fn new() -> Self {
        let cache =
            vec![CachedCover { need: RegionSet::EMPTY, cells: Vec::new(), time: 0 }; CACHE_SLOTS];
        let (path, best) = (Vec::new(), Vec::new());
        Self { cache, path, best, best_excess: 0.0, spare_steps: 0, work: 0 }
    }

    /// A cover of `need` from the cache or from a quick search, if one is found.
    pub(super) fn cached_cover(
        &mut self,
        available: AvailableCells<W>,
        need: RegionSet<W>,
    ) -> Option<&[CellId]> {
        if need.is_empty() {
            return Some(&[]);
        }
        let (slot, cells) = (need.hash() % CACHE_SLOTS, available.cells);
        let cached = &self.cache[slot];
        let usable = |&id: &CellId| available.has(id) && cells[id].listed_at <= cached.time;
        let fresh = (cells.clock - cached.time) as f64 <= cells.len() as f64 * CACHE_LIFETIME;
        self.work += 8;
        if cached.need != need || !fresh || !cached.cells.iter().all(usable) {
            self.search(available, need, f64::INFINITY, QUICK_STEPS)?;
            let cached = &mut self.cache[slot];
            cached.need = need;
            cached.time = cells.clock;
            cached.cells.clone_from(&self.best);
        }
        Some(&self.cache[slot].cells)
    }

    /// A cover of `need` that costs less than `limit`. After its first descent, the search takes
    /// at most `spare_steps` more.
    pub(super) fn search(
        &mut self,
        available: AvailableCells<W>,
        need: RegionSet<W>,
        limit: f64,
        spare_steps: isize,
    ) -> Option<&[CellId]> {
        self.best.clear();
        self.best_excess = limit - available.cells.weights.of(need);
        self.spare_steps = spare_steps;
        self.descend(available, need, 0.0, true);
        (!self.best.is_empty()).then_some(&self.best)
    }

    /// Extends `path` until it covers `need`. `excess` is what `path` costs beyond reading each
    /// region's bytes once.
    fn descend(
        &mut self,
        available: AvailableCells<W>,
        need: RegionSet<W>,
        excess: f64,
        first: bool,
    ) {
        let cells = available.cells;
        let Some(region) = need.iter().min_by_key(|&it| cells.read_by[it].len()) else { return };
        self.spare_steps -= isize::from(!first);
        let choices = self.choices(available, need, region, excess);
        for (rank, (id, added)) in choices.into_iter().enumerate() {
            let first = first && rank == 0;
            if id != ENDS && excess + added + available.price < self.best_excess {
                if !first && self.spare_steps <= 0 {
                    return;
                }
                self.path.push(id);
                self.descend(available, need - cells[id].readers, excess + added, first);
                self.path.pop();
            }
        }
    }

    /// The cells of `region` that add the least excess for each region that they serve. A cell that
    /// completes a better cover is recorded instead.
    fn choices(
        &mut self,
        available: AvailableCells<W>,
        need: RegionSet<W>,
        region: usize,
        excess: f64,
    ) -> [(CellId, f64); BRANCHES] {
        let weights = &available.cells.weights;
        let (count, weight) = (need.len() as f64, weights.of(need));
        let (mut choices, mut ratios) = ([(ENDS, 0.0); BRANCHES], [f64::INFINITY; BRANCHES]);
        let mut scanned = 16;
        for cell in &available.cells.read_by[region] {
            let cost = available.price + f64::from(cell.weight);
            let least = cost - weight;
            if excess + least >= self.best_excess || least >= ratios[BRANCHES - 1] * count {
                break;
            }
            scanned += 1;
            let served = cell.readers & need;
            let served_count = served.len() as u32 as f64;
            let added = cost - weights.of_counted(served, served_count);
            let promising = served_count == count || added < ratios[BRANCHES - 1] * served_count;
            if !promising || excess + added >= self.best_excess || !available.has(cell.id) {
                continue;
            }
            if served_count == count {
                self.best_excess = excess + added;
                self.best.clone_from(&self.path);
                self.best.push(cell.id);
            } else {
                let (mut rank, ratio) = (BRANCHES - 1, added / served_count);
                while rank > 0 && ratio < ratios[rank - 1] {
                    choices[rank] = choices[rank - 1];
                    ratios[rank] = ratios[rank - 1];
                    rank -= 1;
                }
                choices[rank] = (cell.id, added);
                ratios[rank] = ratio;
            }
        }
        self.work += scanned;
        choices
    }
}

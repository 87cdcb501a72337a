//! Decides where tiles end: how deep each goes, and which neighbours share one.

use super::encode::Root;
use std::ops::Range;

/// How an octree is cut into tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CutOptions {
    /// The least [size](super::Tile::size) of a tile other than the top one. Neighbouring nodes
    /// share a tile until it is that large. The default is 4,096.
    pub min_size: u32,
    /// How many levels a tile adds, unless it takes more to be large enough. The default is 2, and
    /// 0 counts as 1.
    pub levels: u8,
    /// How many of the last levels are sent whole or not at all. With the default of 2, no missing
    /// node is less than 4 voxels wide.
    pub whole_levels: u8,
}

impl Default for CutOptions {
    fn default() -> Self {
        Self { min_size: 4096, levels: 2, whole_levels: 2 }
    }
}

/// What one tile is to hold.
pub(super) struct TilePlan<'a, 'tree> {
    pub(super) roots: &'a [Root<'tree>],
    pub(super) keys: Range<u64>,
    pub(super) floor: u8,
}

impl CutOptions {
    /// The default options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`min_size`](field@Self::min_size).
    #[must_use]
    pub fn min_size(self, min_size: u32) -> Self {
        Self { min_size, ..self }
    }

    /// Sets [`levels`](field@Self::levels).
    #[must_use]
    pub fn levels(self, levels: u8) -> Self {
        Self { levels, ..self }
    }

    /// Sets [`whole_levels`](field@Self::whole_levels).
    #[must_use]
    pub fn whole_levels(self, whole_levels: u8) -> Self {
        Self { whole_levels, ..self }
    }

    /// Plans the top tile. Nothing shows until it has loaded, so it is not deepened into the last
    /// levels just to reach `min_size`.
    pub(super) fn plan_top<'a, 'tree>(&self, root: &'a [Root<'tree>; 1]) -> TilePlan<'a, 'tree> {
        let floor = self.floor(root, self.whole_levels);
        self.plan(root, 0..root[0].cell.volume(), floor)
    }

    /// Plans the tiles below `roots`, and divides `keys` among them.
    pub(super) fn plan_below<'a, 'tree>(
        &self,
        roots: &'a [Root<'tree>],
        keys: Range<u64>,
    ) -> Vec<TilePlan<'a, 'tree>> {
        let floor = self.floor(roots, 0);
        let mut sums = vec![0];
        for root in roots {
            sums.push(sums[sums.len() - 1] + size(&[*root], floor));
        }
        let root_keys: Vec<_> = roots.iter().map(|root| root.cell.key()).collect();
        let (mut plans, mut runs) = (Vec::new(), vec![(0..roots.len(), keys)]);
        while let Some((run, keys)) = runs.pop() {
            let is_enough = |from: usize, to: usize| sums[to] - sums[from] >= self.min_size.into();
            // The highest bit in which two keys differ tells how large the cells are that meet there.
            let seams = (run.start + 1..run.end)
                .filter(|&at| is_enough(run.start, at) && is_enough(at, run.end))
                .map(|at| ((root_keys[at - 1] ^ root_keys[at]).ilog2(), at));
            if let Some((bit, at)) = seams.max() {
                let seam = root_keys[at] >> bit << bit;
                runs.extend([(at..run.end, seam..keys.end), (run.start..at, keys.start..seam)]);
            } else {
                plans.push(self.plan(&roots[run], keys, floor));
            }
        }
        plans
    }

    /// Plans one tile. If the levels below `floor` are too small for a tile of their own, they stay
    /// in this one.
    fn plan<'a, 't>(&self, roots: &'a [Root<'t>], keys: Range<u64>, floor: u8) -> TilePlan<'a, 't> {
        let rest = size(roots, 0) - size(roots, floor);
        TilePlan { roots, keys, floor: if rest < self.min_size.into() { 0 } else { floor } }
    }

    /// The highest floor that makes a tile of `roots` large enough. It is not deepened past
    /// `lowest`.
    fn floor(&self, roots: &[Root<'_>], lowest: u8) -> u8 {
        let mut floor = self.step(roots[0].cell.level(), self.levels.max(1));
        while floor > lowest && size(roots, floor) < self.min_size.into() {
            floor = self.step(floor, 1);
        }
        floor
    }

    /// The next level below `level` that is `whole_levels` plus a multiple of `levels`, or 0 if
    /// there is none.
    fn step(&self, level: u8, levels: u8) -> u8 {
        let spare = (level - 1).checked_sub(self.whole_levels);
        spare.map_or(0, |spare| self.whole_levels + spare / levels * levels)
    }
}

fn size(roots: &[Root<'_>], floor: u8) -> u64 {
    roots.iter().map(|root| root.branch.size_down_to(root.cell.level(), floor)).sum()
}

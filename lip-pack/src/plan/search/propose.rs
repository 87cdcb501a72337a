//! Proposes random changes to the cells that are likely to lower the cost.

use super::{
    cells::{CellId, ENDS},
    change::Change,
    set::RegionSet,
    state::SearchState,
};

/// A new cell is tried only beside cells whose readers differ from its own by at most this weight,
/// plus `NEAR_SHARE` of its own weight.
const NEAR: f64 = 4.0;
const NEAR_SHARE: f64 = 0.3;

impl<const W: usize> SearchState<'_, W> {
    pub(super) fn random_position(&mut self) -> usize {
        1 + self.random.below(self.cells.len())
    }

    pub(super) fn random_region_of(&mut self, set: RegionSet<W>) -> Option<usize> {
        set.iter().nth(self.random.below(set.len()))
    }

    /// Proposes to remove a cell.
    pub(super) fn removal(&mut self) -> Option<Change<W>> {
        let position = self.random_position();
        self.change(self.cells.order[position], RegionSet::EMPTY, RegionSet::EMPTY, 0)
    }

    /// Proposes a cell that is like a random cell, but one region closer to a neighbour. It
    /// `replaces` that cell, or is added.
    pub(super) fn toward_neighbour(&mut self, replaces: bool) -> Option<Change<W>> {
        let position = self.random_position();
        let side = self.random.pick(&[position - 1, position + 1]);
        let here = self.cells.at(position);
        let step = RegionSet::of([self.random_region_of(here ^ self.cells.at(side))?]);
        self.change(if replaces { self.cells.order[position] } else { ENDS }, here ^ step, step, 0)
    }

    /// Proposes to remove a reader from a cell, where that region makes a seek for this cell alone.
    pub(super) fn trimming(&mut self) -> Option<Change<W>> {
        let position = self.random_position();
        let [before, here, after] =
            [position - 1, position, position + 1].map(|it| self.cells.at(it));
        let less = RegionSet::of([self.random_region_of(here - before - after)?]);
        self.change(self.cells.order[position], here - less, less, 0)
    }

    /// Proposes a cell that can replace two copies of a group, or one copy without the readers that
    /// do not need it.
    pub(super) fn union(&mut self) -> Option<Change<W>> {
        let (group, a, b) = self.two_copies();
        let readers =
            (self.cells[a].readers | self.cells[b].readers) & self.groups[group].needed_by;
        self.change(ENDS, readers, RegionSet::EMPTY, group)
    }

    /// Proposes that one copy of a group also serves the regions of another copy, or drops a reader
    /// that does not need the group.
    pub(super) fn widening(&mut self) -> Option<Change<W>> {
        let (group, a, b) = self.two_copies();
        let (readers, needed_by) = (self.cells[a].readers, self.groups[group].needed_by);
        let toggled = if a == b {
            RegionSet::of([self.random_region_of(readers - needed_by)?])
        } else {
            (self.cells[b].readers & needed_by) - readers
        };
        self.change(a, readers ^ toggled, toggled, group)
    }

    fn two_copies(&mut self) -> (usize, CellId, CellId) {
        let group = self.random_group_by_share();
        let cover = &self.groups[group].cover;
        (group, self.random.pick(cover), self.random.pick(cover))
    }

    /// Completes a proposal by choosing the position of the cell `added`. The groups that a region
    /// of `changed_regions` needs are the likeliest to use that cell.
    fn change(
        &mut self,
        removed: CellId,
        mut added: RegionSet<W>,
        changed_regions: RegionSet<W>,
        group: usize,
    ) -> Option<Change<W>> {
        if let Some(existing) = self.cells.find(added) {
            if removed == ENDS || removed == existing {
                return None;
            }
            added = RegionSet::EMPTY;
        }
        let (cells, hole) = (&self.cells, self.cells.position_of(removed));
        let mut change = Change { removed, added, position: 1, seeks: 0.0, region: 0, group: 0 };
        let mut detour = cells.detour(RegionSet::EMPTY, added, cells.at(1));
        if removed != ENDS {
            let (before, after) = (cells.at(hole - 1), cells.at(hole + 1));
            change.seeks = -cells.detour(before, cells.at(hole), after);
            if added.is_empty() {
                return Some(change);
            }
            detour = cells.detour(before, added, after);
            change.position = hole;
        }
        let likely =
            if (changed_regions & added).is_empty() { added } else { changed_regions & added };
        let (a, b) = (self.random_region_of(likely)?, self.random_region_of(likely)?);
        change.region = if self.needs[a].len() < self.needs[b].len() { a } else { b };
        // Data that a previous layout has must stay where it is.
        if detour > 0.0 && self.cells[removed].origin.is_none() {
            (detour, change.position) = self.best_place(&change, detour);
        }
        Some(Change { seeks: change.seeks + detour, group, ..change })
    }

    /// The added seeks and the position of the best place for the new cell. If no place beats
    /// `least`, it returns `least` and the change's own position.
    fn best_place(&mut self, change: &Change<W>, least: f64) -> (f64, usize) {
        let (cells, mut best) = (&self.cells, (least, change.position));
        let (list, weight) = (&cells.read_by[change.region], cells.weights.of(change.added));
        let near = weight.min(NEAR + weight * NEAR_SHARE);
        let list = &list[list.partition_point(|it| f64::from(it.weight) < weight - near)..];
        for cell in list.iter().take_while(|it| f64::from(it.weight) <= weight + near) {
            self.cover_search.work += 1;
            if cell.id == change.removed || cells.weights.of(cell.readers ^ change.added) > near {
                continue;
            }
            self.cover_search.work += 4;
            let at = cells.position_of(cell.id);
            for (side, position) in [(at - 1, at), (at + 1, at + 1)] {
                let seeks = cells.detour(cell.readers, change.added, cells.at(side));
                if seeks < best.0
                    && (change.removed == ENDS || side != cells.position_of(change.removed))
                {
                    best = (seeks, position);
                }
            }
        }
        best
    }
}

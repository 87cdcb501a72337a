//! The end of a search: gets the disc within the budget, to the byte, and spends what is left.

use super::{cells::ENDS, set::RegionSet, state::SearchState};

/// Prices stay between these, so that neither space nor time is lost in rounding.
const PRICES: (f64, f64) = (1e-3, 1e6);

impl<const W: usize> SearchState<'_, W> {
    pub(super) fn scale_price(&mut self, factor: f64) {
        self.price = (self.price * factor).clamp(PRICES.0, PRICES.1);
    }

    pub(super) fn fit(&mut self, round_work: f64, rounds: usize) {
        self.temperature = 0.0;
        self.ceiling = self.problem.budget;
        let mut rise = 0.01;
        while !self.fits() && self.price < PRICES.1 {
            self.scale_price(1.0 + rise);
            rise *= 1.5;
            for _ in 0..4 {
                if !self.fits() {
                    self.round(round_work);
                }
            }
            if !self.fits() {
                self.improve_all_covers();
            }
        }
        self.force_to_fit();
        for _ in 0..rounds {
            self.scale_price(0.99);
            self.round(round_work);
        }
        self.improve_all_covers();
        self.drop_empty_cells();
    }

    pub(super) fn fits(&self) -> bool {
        self.disc_size() <= self.problem.budget
    }

    fn improve_all_covers(&mut self) {
        for group in 0..self.groups.len() {
            self.improve_cover(group);
        }
    }

    /// The last resort: moves groups, smallest first, into one cell that every region reads. Groups
    /// with several copies go first. Once all groups are there, the disc has its minimum size, so
    /// this always succeeds.
    fn force_to_fit(&mut self) {
        self.drop_empty_cells();
        let mut everyone = ENDS;
        for least_copies in [2, 1] {
            for group in (0..self.groups.len()).rev() {
                if self.fits() {
                    return;
                }
                let cover = self.groups[group].cover.clone();
                if cover.len() >= least_copies {
                    if everyone == ENDS {
                        everyone = self.cell_for(RegionSet::of(0..self.needs.len()));
                    }
                    self.set_cover(group, &[everyone]);
                    cover.into_iter().for_each(|id| self.cells.remove_if_empty(id));
                }
            }
        }
    }

    fn drop_empty_cells(&mut self) {
        for position in (1..self.cells.order.len()).rev() {
            self.cells.remove_if_empty(self.cells.order[position]);
        }
    }
}

//! One run of the planner: sort the assets, share out the budget, search, and place the result.

use super::{
    Arrangement, Plan, PlanError, PlanOptions, Planner, Problem,
    piece::{Piece, bytes_of, layout_of},
    place::{Placer, keep_previous_order},
    previous::PreviousLayout,
    subproblem::{Subproblem, sort},
};
use crate::Usage;
use lip_stream::drive::DriveModel;

pub(super) struct PlanRun<'a> {
    planner: &'a Planner<'a>,
    previous: Option<PreviousLayout>,
    placer: Placer<'a>,
    /// The subproblem of the loaded assets comes first.
    subproblems: Vec<Subproblem>,
    /// The pieces that need no search, since they have one copy.
    stored_once: Vec<Piece>,
}

impl<'a> PlanRun<'a> {
    /// Prepares a run. Here `budget` is used only to estimate how far the drive's head moves.
    pub(super) fn new(planner: &'a Planner, budget: u64) -> Result<Self, PlanError> {
        let Planner { manifest, options: options @ PlanOptions { drive, .. }, .. } = planner;
        manifest.check()?;
        options.check()?;
        let previous =
            planner.previous.map(|layout| PreviousLayout::new(manifest, layout)).transpose()?;
        let (seek, rate) =
            typical(drive, budget.max(manifest.assets.iter().map(|it| it.size).sum()));
        let (subproblems, stored_once) =
            sort(manifest, previous.as_ref(), (seek * rate).clamp(1.0, 1e15));
        let placer =
            Placer { drive, weights: manifest.weights(), seek, start: manifest.framing.disc };
        Ok(Self { planner, previous, placer, subproblems, stored_once })
    }

    pub(super) fn budgets(&self) -> std::ops::RangeInclusive<u64> {
        let fixed = self.placer.start + bytes_of(&self.stored_once);
        let total = |size: fn(&Problem) -> u64| {
            fixed + self.subproblems.iter().map(|it| size(&it.problem)).sum::<u64>()
        };
        total(Problem::least_size)..=total(Problem::full_size)
    }

    /// Gives each subproblem spare bytes in proportion to what it could use. Streamed data gets no
    /// more than fits on one layer with the music.
    pub(super) fn divide_budget(&mut self, budget: u64) -> Result<(), PlanError> {
        let (minimum, full) = self.budgets().into_inner();
        let spare = budget.min(full).checked_sub(minimum);
        let mut spare = spare.ok_or_else(|| self.planner.manifest.too_small(budget, minimum))?;
        let (layer_spare, mut wanted) = (self.layer_spare()?, full - minimum);
        for Subproblem { usage, problem, .. } in self.subproblems.iter_mut().rev() {
            let wants = problem.full_size() - problem.least_size();
            let share = (u128::from(spare) * u128::from(wants) / u128::from(wanted.max(1))) as u64;
            let share = if *usage == Usage::Streamed { share.min(layer_spare) } else { share };
            problem.budget = problem.least_size() + share;
            spare -= share;
            wanted -= wants;
        }
        Ok(())
    }

    /// The bytes that the first layer has for more copies of streamed data.
    fn layer_spare(&self) -> Result<u64, PlanError> {
        if !self.planner.manifest.assets.iter().any(|asset| asset.usage == Usage::Streamed) {
            return Ok(0);
        }
        let stored_once =
            self.stored_once.iter().filter(|it| matches!(it.usage, Usage::Streamed | Usage::Music));
        let searched =
            self.subproblems.iter().filter(|subproblem| subproblem.usage == Usage::Streamed);
        let needed =
            bytes_of(stored_once) + searched.map(|it| it.problem.least_size()).sum::<u64>();
        let layer = self.placer.first_layer();
        layer.checked_sub(needed).ok_or(PlanError::LayerTooSmall { layer, needed })
    }

    pub(super) fn finish(
        self,
        method: impl Fn(&Problem, &dyn Fn(f64)) -> Arrangement,
    ) -> Result<Plan, PlanError> {
        let Planner { manifest, options, progress, .. } = self.planner;
        let mut pieces = Vec::new();
        for (index, subproblem) in self.subproblems.iter().enumerate() {
            let progress = |done| progress((index as f64 + done) / self.subproblems.len() as f64);
            pieces.extend(subproblem.pieces(manifest, method(&subproblem.problem, &progress)));
        }
        pieces.extend(self.stored_once);
        let previous = self.previous.as_ref();
        let changed_bytes = previous.map(|previous| {
            let copies =
                pieces.iter().flat_map(|it| it.assets.iter().map(|&asset| (asset, it.site)));
            let changed = copies.filter(|&(asset, site)| !previous.holds(asset, site));
            changed.map(|(asset, _)| manifest.copy_size(asset)).sum()
        });
        let pieces = if previous.is_some() {
            keep_previous_order(pieces)
        } else {
            self.placer.place(pieces)
        };
        let layout = layout_of(manifest, previous, pieces);
        let prediction = layout.predict(manifest, &options.drive)?;
        progress(1.0);
        Ok(Plan { layout, prediction, changed_bytes })
    }
}

/// The seconds of a typical seek and the typical rate, over the first layer of a disc of `size`.
fn typical(drive: &DriveModel, size: u64) -> (f64, f64) {
    const SAMPLES: u64 = 8;
    let size = drive.disc.map_or(size, |disc| size.min(disc.layer_size));
    let offsets = || (0..SAMPLES).map(|index| size / (2 * SAMPLES) * (2 * index + 1));
    // A region's runs are read in order, so the head seldom crosses more than half of the data.
    let seeks = offsets().map(|to| drive.seek_time(to / 2, to).saturating_add(drive.per_request));
    let seek = seeks.map(|time| time.as_secs_f64()).sum::<f64>() / SAMPLES as f64;
    (seek, offsets().map(|offset| drive.rate(offset)).sum::<f64>() / SAMPLES as f64)
}

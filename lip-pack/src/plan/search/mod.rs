//! The search for a fast layout: simulated annealing over a row of *cells*.
//!
//! A cell is a stretch of disc, identified by the set of regions that read it. The order of the
//! cells fixes the seeks: there is one wherever a region starts to read.
//!
//! Each group of assets has copies in some cells, such that every region that needs the group reads
//! one of them. Those cells are the group's *cover*. A copy costs the time of all its readers, plus
//! a *price* for its space. A feedback loop adjusts the price until the disc meets the budget. So
//! buckets, copies and order are all judged by one cost.
//!
//! The length of a search is counted in work, never in time, and only `+ - * /` and `sqrt` touch
//! floats, so every machine takes the same steps.

mod anneal;
mod cells;
mod change;
mod cluster;
mod cover;
mod fit;
mod order;
mod propose;
mod set;
mod state;
mod step;
mod toggle;
mod trial;

use super::{Arrangement, Problem, Stretch};

/// The cost of a byte that a patch must carry. A byte that a region reads needlessly costs 1.
pub(super) const PATCH_PRICE: f64 = 0.5;

/// Calls a function with the narrowest sets that hold the problem's regions.
macro_rules! with_sets {
    ($function:ident($problem:expr, $($argument:expr),*)) => {
        match $problem.weights.len().div_ceil(64) {
            0..=2 => anneal::$function::<2>($problem, $($argument),*),
            3..=4 => anneal::$function::<4>($problem, $($argument),*),
            5..=16 => anneal::$function::<16>($problem, $($argument),*),
            _ => anneal::$function::<{ crate::limits::MAX_REGIONS / 64 }>($problem, $($argument),*),
        }
    };
}

/// Searches for the best arrangement within the problem's budget.
pub(super) fn solve(problem: &Problem, effort: f64, progress: &dyn Fn(f64)) -> Arrangement {
    with_sets!(solve(problem, effort, progress))
}

/// Reorders `stretches` to save seeks.
pub(super) fn order(
    problem: &Problem,
    stretches: Arrangement,
    effort: f64,
    progress: &dyn Fn(f64),
) -> Arrangement {
    with_sets!(order(problem, stretches, effort, progress))
}

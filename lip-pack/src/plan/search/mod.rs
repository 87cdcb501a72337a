//! The search for a fast layout: simulated annealing over a row of *cells*.
//!
//! A cell is a stretch of disc, known by the set of regions that read it. The order of the cells
//! fixes the seeks: one wherever a region starts to read. Given the cells, each group of assets
//! picks those that hold its copies, so that every region that needs it reads one: its *cover*. A
//! copy costs the time of all its readers, plus a *price* for the space, which a controller steers
//! until the disc meets the budget. So buckets, copies and order are all judged by one figure.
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

/// What a byte costs that a patch must carry, where one that a region reads in vain costs 1.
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

/// The best arrangement that it finds within the problem's budget.
pub(super) fn solve(problem: &Problem, effort: f64, progress: &dyn Fn(f64)) -> Arrangement {
    with_sets!(solve(problem, effort, progress))
}

/// The same stretches, in an order with few seeks.
pub(super) fn order(
    problem: &Problem,
    stretches: Arrangement,
    effort: f64,
    progress: &dyn Fn(f64),
) -> Arrangement {
    with_sets!(order(problem, stretches, effort, progress))
}

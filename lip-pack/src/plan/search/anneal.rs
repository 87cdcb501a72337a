//! The schedule of a search: where it starts, how long it runs, and how it cools.

use super::{Arrangement, Problem, cluster::clusters, state::SearchState, step::Step};
use crate::plan::Random;
use rayon::prelude::*;

/// The work of one annealing chain, for a problem with 50,000 pairs of a region and a group that it
/// needs.
const WORK: f64 = 1.5e9;
/// No problem gets more than this multiple of `WORK`. Problems with wide region sets get less.
const MAX_WORK_FACTOR: f64 = 8.0;
/// The least work for each pair of a region and a group, whatever the effort. With less, a search
/// cannot even reach its budget with a good order.
const MIN_WORK_PER_NEED: f64 = 2000.0;
/// The share of the usual work that an update of a previous layout gets, since it starts near its
/// goal. A low effort does not reduce it, as that would grow the patch.
const UPDATE_WORK: f64 = 0.15;
/// The work of ordering alone, for each stretch.
const ORDER_WORK: f64 = 2e5;
/// A problem with more regions than this is first solved in clusters.
const MAX_UNCLUSTERED_REGIONS: usize = 256;

/// The number of annealing chains that run in parallel. After each epoch, all continue from the
/// best state. The number is fixed, so that the result does not depend on the machine's cores.
const CHAINS: usize = 2;
const EPOCHS: usize = 24;
/// The number of rounds in an epoch. The price and the temperature are set once a round.
const ROUNDS: usize = 40;

/// The first and last temperatures, in seeks.
const HOT: f64 = 0.45;
const COLD: f64 = 0.03;
/// A high temperature wastes space, so early on the disc may exceed the budget by about this share.
const HOT_SLACK: f64 = 0.15;
/// The share of the cooling that is skipped when the search starts from solved clusters.
const ALREADY_COOLED: f64 = 0.8;
/// The most that the price changes in a round.
const PRICE_STEP: f64 = 0.03;

pub(super) fn solve<const W: usize>(
    problem: &Problem,
    effort: f64,
    progress: &dyn Fn(f64),
) -> Arrangement {
    let usual = WORK * scale(problem).min(MAX_WORK_FACTOR.min(3.0 * MAX_WORK_FACTOR / W as f64));
    let work = effort * usual;
    if !problem.previous.is_empty() {
        let start = SearchState::<W>::new(problem);
        let work = work.max(usual) * UPDATE_WORK;
        return start.search(work, SearchState::update_round, progress).arrangement();
    }
    if problem.weights.len() <= MAX_UNCLUSTERED_REGIONS || problem.full_size() <= problem.budget {
        return from_scratch::<W>(problem, work, progress).arrangement();
    }
    let (clusters, mut stretches, mut prices) = (clusters(problem), Vec::new(), 0.0);
    let count = clusters.len() as f64;
    for (index, cluster) in clusters.iter().enumerate() {
        let work = effort * WORK * scale(&cluster.problem).min(MAX_WORK_FACTOR / count);
        let progress = |done| progress((index as f64 + done) / count / 2.0);
        let solved = from_scratch::<2>(&cluster.problem, work, &progress);
        stretches.extend(cluster.renumber(solved.arrangement()));
        prices += solved.price;
    }
    let start =
        SearchState { price: prices / count, ..SearchState::<W>::arranged(problem, stretches) };
    let round = |state: &mut SearchState<W>, done: f64, work| {
        state.cool_round(ALREADY_COOLED + (1.0 - ALREADY_COOLED) * done, work);
    };
    start.search(work, round, &|done| progress((1.0 + done) / 2.0)).arrangement()
}

/// Starts with a copy of everything for each region. If that fits, nothing is faster.
fn from_scratch<'a, const W: usize>(
    problem: &'a Problem,
    work: f64,
    progress: &dyn Fn(f64),
) -> SearchState<'a, W> {
    let (start, work) = (SearchState::new(problem), work.max(MIN_WORK_PER_NEED * needs(problem)));
    if start.fits() { start } else { start.search(work, SearchState::cool_round, progress) }
}

/// The work for `problem`, as a multiple of `WORK`. It grows as the 3/4 power of the problem's
/// size, so small problems get more work for their size.
fn scale(problem: &Problem) -> f64 {
    let root = (needs(problem) / 50_000.0).sqrt();
    root * root.sqrt()
}

fn needs(problem: &Problem) -> f64 {
    problem.groups.iter().map(|group| group.needed_by.len()).sum::<usize>() as f64
}

pub(super) fn order<const W: usize>(
    problem: &Problem,
    stretches: Arrangement,
    effort: f64,
    progress: &dyn Fn(f64),
) -> Arrangement {
    let mut state = SearchState::<W>::arranged(problem, stretches);
    let work = effort * (ORDER_WORK * state.cells.len() as f64).min(WORK);
    for round in 1..=ROUNDS {
        state.temperature = HOT * (ROUNDS - round) as f64 / ROUNDS as f64;
        state.repeat(Step::Reorder, work / ROUNDS as f64);
        progress(round as f64 / ROUNDS as f64);
    }
    state.arrangement()
}

impl<const W: usize> SearchState<'_, W> {
    /// Runs all epochs, and then fits the result to the budget. `round` gets the share of the
    /// search that is done, and the work that it may do.
    fn search(
        mut self,
        work: f64,
        round: impl Fn(&mut Self, f64, f64) + Sync,
        progress: &dyn Fn(f64),
    ) -> Self {
        let (problem, rounds) = (self.problem, (EPOCHS * ROUNDS) as f64);
        for epoch in 0..EPOCHS {
            let chain = |chain| {
                let mut state =
                    Self { random: Random::new((epoch * CHAINS + chain) as u64), ..self.clone() };
                for index in epoch * ROUNDS..(epoch + 1) * ROUNDS {
                    round(&mut state, index as f64 / rounds, work / rounds);
                }
                state
            };
            let chains: Vec<_> = (0..CHAINS).into_par_iter().map(chain).collect();
            let price = chains.iter().map(|it| it.price).sum::<f64>() / CHAINS as f64;
            let cost = |it: &Self| it.overhead() + price * problem.seeks(it.disc_size());
            self =
                chains.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("CHAINS > 0");
            progress((epoch + 1) as f64 / (EPOCHS + 1) as f64);
        }
        self.fit(work / rounds, ROUNDS);
        self
    }

    fn cool_round(&mut self, done: f64, work: f64) {
        self.temperature = HOT + (COLD - HOT) * done;
        self.round(work);
        let target = self.problem.budget as f64 * (1.0 + HOT_SLACK * (0.9 - done).max(0.0));
        let over = (self.disc_size() as f64 - target) / target.max(1.0);
        self.scale_price(1.0 + over.clamp(-PRICE_STEP, PRICE_STEP));
    }

    /// One round of an update, which takes only steps that lower the cost. The price stays fixed
    /// until the new data has settled, so that no old data is moved to make room that is not
    /// needed.
    fn update_round(&mut self, done: f64, work: f64) {
        self.ceiling = self.problem.budget;
        self.round(work);
        if done > 0.3 {
            self.scale_price(if self.fits() { 0.98 } else { 1.01 });
        }
    }
}

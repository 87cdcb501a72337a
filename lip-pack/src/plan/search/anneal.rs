//! The schedule of a search: how long it runs, how it cools, and which steps it takes.

use super::{Arrangement, Problem, Stretch, state::State};
use crate::plan::Random;
use rayon::prelude::*;

/// The work of one chain for a problem in which regions need 50,000 groups in all.
const WORK: f64 = 1.6e9;
/// No problem gets more than this many times that, counting the width of its sets.
const MOST_WORK: f64 = 24.0;
/// An update starts near its goal.
const UPDATE_WORK: f64 = 0.15;
/// The work of ordering alone, for each stretch.
const ORDER_WORK: f64 = 2e5;

/// Chains run side by side. After each epoch, all go on from the best. Their number is fixed, so
/// that the result does not depend on the machine's cores.
const CHAINS: usize = 2;
const EPOCHS: usize = 25;
/// The price and the temperature are set once a round.
const ROUNDS: usize = 40;
/// Temperatures, in seeks.
const HOT: f64 = 0.4;
const COLD: f64 = 0.03;
/// Heat wastes space, so a hot disc may pass the budget by this share.
const HOT_SLACK: f64 = 0.15;
const PRICE_GAIN: f64 = 1.0;
const PRICE_STEP: f64 = 0.03;

#[derive(Clone, Copy)]
enum Step {
    Remove,
    Shift,
    Between,
    Unite,
    Widen,
    Trim,
    Toggle,
    RecoverLarge,
    RecoverNext,
    Reorder,
}

const M_REMOVE: f64 = 3.0;
const M_SHIFT: f64 = 20.0;
const M_BETWEEN: f64 = 10.0;
const M_UNITE: f64 = 20.0;
const M_WIDEN: f64 = 22.0;
const M_TRIM: f64 = 5.0;
const M_TOGGLE: f64 = 10.0;
const M_LARGE: f64 = 10.0;
const M_NEXT: f64 = 10.0;
const M_REORDER: f64 = 8.0;

pub(super) fn solve<const W: usize>(
    problem: &Problem,
    effort: f64,
    progress: &dyn Fn(f64),
) -> Arrangement {
    let mut best = State::<W>::new(problem);
    let is_update = !problem.previous.is_empty();
    if !is_update && best.disc_size() <= problem.budget {
        return best.arrangement();
    }
    let work = effort * work_for::<W>(problem) * if is_update { UPDATE_WORK } else { 1.0 };
    let round = (work / (EPOCHS * ROUNDS) as f64).ceil() as u64;
    for epoch in 0..EPOCHS - 1 {
        let chain = |chain| {
            let mut state = best.clone();
            state.random = Random::new((SEED * 1000 + epoch * CHAINS + chain) as u64);
            for index in epoch * ROUNDS..(epoch + 1) * ROUNDS {
                let done = index as f64 / ((EPOCHS - 1) * ROUNDS) as f64;
                if is_update {
                    state.update_round(done, round)
                } else {
                    state.cool_round(done, round)
                }
            }
            state
        };
        let chains: Vec<_> = (0..CHAINS).into_par_iter().map(chain).collect();
        let price = chains.iter().map(|it| it.price).sum::<f64>() / CHAINS as f64;
        let cost = |it: &State<W>| it.overhead() + price * problem.seeks(it.disc_size());
        best = chains.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("CHAINS > 0");
        progress((epoch + 1) as f64 / EPOCHS as f64);
    }
    best.fit(round, ROUNDS);
    best.arrangement()
}
const SEED: usize = 0;

/// Grows as the 3/4 power of the problem, so that small ones get more for their size.
fn work_for<const W: usize>(problem: &Problem) -> f64 {
    let needs: usize = problem.groups.iter().map(|group| group.needed_by.len()).sum();
    let root = (needs as f64 / 50_000.0).sqrt();
    WORK * (root * root.sqrt()).min(MOST_WORK / (1.0 + W as f64 / 4.0))
}

pub(super) fn order<const W: usize>(
    problem: &Problem,
    stretches: Arrangement,
    effort: f64,
    progress: &dyn Fn(f64),
) -> Arrangement {
    let mut state = State::<W>::without_cells(problem);
    for Stretch { readers, groups, .. } in stretches {
        let id = state.cells.push(readers.iter().collect(), None);
        state.cells[id].groups = groups;
    }
    let work = effort * (ORDER_WORK * state.cells.len() as f64).min(WORK);
    for round in 1..=ROUNDS {
        state.temperature = HOT * (ROUNDS - round) as f64 / ROUNDS as f64;
        state.repeat(Step::Reorder, (work / ROUNDS as f64) as u64);
        progress(round as f64 / ROUNDS as f64);
    }
    state.arrangement()
}

impl<const W: usize> State<'_, W> {
    fn cool_round(&mut self, done: f64, work: u64) {
        self.temperature = HOT + (COLD - HOT) * done;
        self.round(work);
        let target = self.problem.budget as f64 * (1.0 + HOT_SLACK * (0.9 - done).max(0.0));
        let over = (self.disc_size() as f64 - target) / target.max(1.0);
        self.scale_price(1.0 + (over * PRICE_GAIN).clamp(-PRICE_STEP, PRICE_STEP));
    }

    /// Takes only steps that pay. The price waits until the new data has settled, so that nothing
    /// old is moved to make room that was not needed.
    fn update_round(&mut self, done: f64, work: u64) {
        self.ceiling = self.problem.budget;
        self.round(work);
        if done > 0.3 && self.disc_size() > self.problem.budget {
            self.scale_price(1.01);
        }
    }

    /// Takes steps of every kind.
    pub(super) fn round(&mut self, work: u64) {
        let mix = [
            (Step::Unite, M_UNITE),
            (Step::Widen, M_WIDEN),
            (Step::RecoverLarge, M_LARGE),
            (Step::Between, M_BETWEEN),
            (Step::Shift, M_SHIFT),
            (Step::Trim, M_TRIM),
            (Step::Toggle, M_TOGGLE),
            (Step::RecoverNext, M_NEXT),
            (Step::Remove, M_REMOVE),
            (Step::Reorder, if self.problem.previous.is_empty() { M_REORDER } else { 0.0 }),
        ];
        let total: f64 = mix.iter().map(|it| it.1).sum();
        for _ in 0..PASSES {
            for (step, share) in mix {
                self.repeat(step, (work as f64 * share / total / PASSES as f64).ceil() as u64);
            }
        }
    }

    fn repeat(&mut self, step: Step, work: u64) {
        let end = self.coverer.work + work;
        while self.coverer.work < end {
            self.coverer.work += 30;
            self.take(step);
        }
    }

    fn take(&mut self, step: Step) -> Option<()> {
        let change = match step {
            Step::Remove => self.removal(),
            Step::Shift => self.toward_neighbour(true),
            Step::Between => self.toward_neighbour(false),
            Step::Unite => self.union(),
            Step::Widen => self.widening(),
            Step::Trim => self.trimming(),
            Step::Toggle => return self.toggle_near_run(),
            Step::Reorder => return self.reorder(),
            Step::RecoverLarge => {
                let group = self.weighty_group();
                return self.recover(group);
            }
            Step::RecoverNext => {
                self.next_group = (self.next_group + 1) % self.groups.len();
                return self.recover(self.next_group);
            }
        };
        self.attempt(&change?)
    }
}
const PASSES: usize = 2;

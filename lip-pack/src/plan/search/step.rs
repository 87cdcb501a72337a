//! The kinds of step, and how a round shares its work among them.

use super::state::SearchState;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Unite,
    Widen,
    ImproveLargeCover,
    Between,
    Shift,
    Trim,
    Toggle,
    ImproveNextCover,
    Remove,
    Reorder,
}

/// Each kind's share of the work.
const MIX: [(Step, f64); 10] = [
    (Step::Unite, 0.17),
    (Step::Widen, 0.19),
    (Step::ImproveLargeCover, 0.08),
    (Step::Between, 0.08),
    (Step::Shift, 0.17),
    (Step::Trim, 0.04),
    (Step::Toggle, 0.08),
    (Step::ImproveNextCover, 0.09),
    (Step::Remove, 0.03),
    (Step::Reorder, 0.07),
];

/// The work that is charged for proposing a step, whether or not it is taken.
const STEP_WORK: u64 = 30;

impl<const W: usize> SearchState<'_, W> {
    /// Takes steps of every kind. If there is a previous layout, its order is kept.
    pub(super) fn round(&mut self, work: f64) {
        for (step, share) in MIX {
            if step != Step::Reorder || self.problem.previous.is_empty() {
                self.repeat(step, work * share);
            }
        }
    }

    /// Takes steps of one kind until `work` is used up. One step may overdraw the kind's credit by
    /// far, and that kind then skips the next rounds.
    pub(super) fn repeat(&mut self, step: Step, work: f64) {
        self.credit[step as usize] += work;
        while self.credit[step as usize] > 0.0 {
            let before = self.cover_search.work;
            self.take(step);
            self.credit[step as usize] -= (STEP_WORK + self.cover_search.work - before) as f64;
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
            Step::ImproveLargeCover => {
                let group = self.random_group_by_share();
                return self.improve_cover(group);
            }
            Step::ImproveNextCover => {
                self.next_group = (self.next_group + 1) % self.groups.len();
                return self.improve_cover(self.next_group);
            }
        };
        self.attempt(&change?)
    }
}

/// The work that each kind of step may still do.
pub(super) type Credit = [f64; MIX.len()];

//! The driver for tests and reports: the caller's thread does all the work, and no time passes but
//! what simulated drives charge.

use super::{shared::Shared, task::CompletedRead};
use crate::device::DriveId;
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

/// The reads that have been made, but whose simulated time has not passed yet.
#[derive(Default)]
pub(super) struct Timeline {
    completions: BTreeMap<(Duration, u64), CompletedRead>,
    /// When each drive finishes its reads. This makes reads take turns at one head even if their
    /// closed files did not declare a common drive.
    busy_until: HashMap<DriveId, Duration>,
}

impl Timeline {
    fn add(&mut self, completed: CompletedRead, now: Duration) {
        let success = completed.result.as_ref().ok();
        let time = success.and_then(|it| it.time).map_or(Duration::ZERO, |time| time.total());
        let mut due = now.saturating_add(time);
        if let Some(placement) = success.and_then(|it| it.placement).filter(|_| !time.is_zero()) {
            let busy_until = self.busy_until.entry(placement.drive).or_default();
            due = now.max(*busy_until).saturating_add(time);
            *busy_until = due;
        }
        self.completions.insert((due, completed.id), completed);
    }
}

impl Shared {
    /// Handles the next event that is due by `deadline`. Returns whether there was one.
    pub(super) fn step(self: &Arc<Self>, deadline: Duration) -> bool {
        let mut state = self.lock();
        if let Some(id) = state.internal_calls.pop_front().or_else(|| state.calls.pop_front()) {
            drop(self.call(state, id));
        } else if let Some(task) = self.start_read(&mut state) {
            let completed = state.unlocked(|| task.perform());
            state.timeline.add(completed, self.clock.now());
        } else if let Some(next) = state.timeline.completions.first_entry()
            && next.key().0 <= deadline
        {
            self.clock.reach(next.key().0);
            let completed = next.remove();
            self.complete_read(&mut state, completed);
        } else {
            return false;
        }
        true
    }
}

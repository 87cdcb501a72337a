//! The driver for tests and reports: the caller's thread does all the work, and no time passes but
//! what simulated drives charge.

use super::{shared::Shared, task::Landing};
use crate::device::DriveId;
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

/// The reads that have been made, but whose simulated time has not passed yet.
#[derive(Default)]
pub(super) struct Timeline {
    landings: BTreeMap<(Duration, u64), Landing>,
    /// When each drive finishes its reads. This makes reads take turns at one head even if their
    /// closed files did not declare a common drive.
    busy_until: HashMap<DriveId, Duration>,
}

impl Timeline {
    fn add(&mut self, landing: Landing, now: Duration) {
        let transfer = landing.result.as_ref().ok();
        let time = transfer.and_then(|it| it.time).map_or(Duration::ZERO, |time| time.total());
        let mut due = now.saturating_add(time);
        if let Some(placement) = transfer.and_then(|it| it.placement).filter(|_| !time.is_zero()) {
            let busy_until = self.busy_until.entry(placement.drive).or_default();
            due = now.max(*busy_until).saturating_add(time);
            *busy_until = due;
        }
        self.landings.insert((due, landing.id), landing);
    }
}

impl Shared {
    /// Handles the next event that is due by `deadline`. Returns whether there was one.
    pub(super) fn step(self: &Arc<Self>, deadline: Duration) -> bool {
        let mut state = self.lock();
        if let Some(id) = state.quick_calls.pop_front().or_else(|| state.calls.pop_front()) {
            drop(self.call(state, id));
        } else if let Some(task) = self.launch(&mut state) {
            let landing = state.unlocked(|| task.perform());
            state.timeline.add(landing, self.clock.now());
        } else if let Some(next) = state.timeline.landings.first_entry()
            && next.key().0 <= deadline
        {
            self.clock.reach(next.key().0);
            let landing = next.remove();
            self.land(&mut state, landing);
        } else {
            return false;
        }
        true
    }
}

//! Tracks the maximum of a value over recent updates.

/// The largest value recorded in the current period of `PERIOD` updates, and in the period before.
#[derive(Clone, Copy, Default)]
pub(super) struct RecentMax<const PERIOD: u64> {
    period: u64,
    current_max: f32,
    previous_max: f32,
}

impl<const PERIOD: u64> RecentMax<PERIOD> {
    /// Advances to update `now`, and forgets the periods that are too old. `now` must never
    /// decrease.
    fn advanced_to(self, now: u64) -> Self {
        let period = now / PERIOD;
        match period - self.period {
            0 => self,
            1 => Self { period, current_max: 0.0, previous_max: self.current_max },
            _ => Self { period, current_max: 0.0, previous_max: 0.0 },
        }
    }

    pub(super) fn get(self, now: u64) -> f32 {
        let Self { current_max, previous_max, .. } = self.advanced_to(now);
        current_max.max(previous_max)
    }

    pub(super) fn record(&mut self, value: f32, now: u64) {
        *self = self.advanced_to(now);
        self.current_max = self.current_max.max(value);
    }
}

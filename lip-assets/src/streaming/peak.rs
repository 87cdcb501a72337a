//! The largest value of a recent time.

/// Remembers the largest value of this period of `PERIOD` updates, and of the period before.
#[derive(Clone, Copy, Default)]
pub(super) struct Peak<const PERIOD: u64> {
    period: u64,
    latest: f32,
    earlier: f32,
}

impl<const PERIOD: u64> Peak<PERIOD> {
    /// The same as of update `now`, which is no earlier than the last.
    fn at(self, now: u64) -> Self {
        let period = now / PERIOD;
        match period - self.period {
            0 => self,
            1 => Self { period, latest: 0.0, earlier: self.latest },
            _ => Self { period, latest: 0.0, earlier: 0.0 },
        }
    }

    pub(super) fn get(self, now: u64) -> f32 {
        let Self { latest, earlier, .. } = self.at(now);
        latest.max(earlier)
    }

    pub(super) fn note(&mut self, value: f32, now: u64) {
        *self = self.at(now);
        self.latest = self.latest.max(value);
    }
}

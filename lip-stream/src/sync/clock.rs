//! The clock of a scheduler and its log, which starts at zero.

use super::lock;
use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

#[derive(Debug)]
pub(crate) enum Clock {
    System(Instant),
    /// A clock that the engine supplies. If it runs backwards, the time stays at `latest`.
    Given {
        now: fn() -> Duration,
        start: Duration,
        latest: Mutex<Duration>,
    },
    Virtual(Mutex<Duration>),
}

/// Given and virtual clocks stop at this time, so that sums of times cannot overflow.
const END_OF_TIME: Duration = Duration::from_secs(1 << 40);

impl Clock {
    pub(crate) fn system() -> Self {
        Self::System(Instant::now())
    }

    pub(crate) fn given(now: fn() -> Duration) -> Self {
        Self::Given { now, start: now(), latest: Mutex::default() }
    }

    pub(crate) fn now(&self) -> Duration {
        match self {
            Self::System(start) => start.elapsed(),
            Self::Given { now, start, latest } => move_on(latest, now().saturating_sub(*start)),
            Self::Virtual(now) => *lock(now),
        }
    }

    /// Advances a virtual clock to `time`, unless that time has passed.
    pub(crate) fn reach(&self, time: Duration) {
        if let Self::Virtual(now) = self {
            move_on(now, time);
        }
    }
}

fn move_on(now: &Mutex<Duration>, time: Duration) -> Duration {
    let mut now = lock(now);
    *now = time.min(END_OF_TIME).max(*now);
    *now
}

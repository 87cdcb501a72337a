//! A scheduler's time, which starts at zero.

use crate::sync::lock;
use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

#[derive(Debug)]
pub(crate) enum Clock {
    System(Instant),
    /// The engine's. It is held at its `latest` time if it goes back.
    Given {
        now: fn() -> Duration,
        start: Duration,
        latest: Mutex<Duration>,
    },
    Virtual(Mutex<Duration>),
}

/// The other clocks stop here, so that sums of times cannot overflow.
const END_OF_TIME: Duration = Duration::from_secs(1 << 40);

impl Clock {
    pub(crate) fn system() -> Self {
        Self::System(Instant::now())
    }

    pub(super) fn given(now: fn() -> Duration) -> Self {
        Self::Given { now, start: now(), latest: Mutex::default() }
    }

    pub(crate) fn now(&self) -> Duration {
        match self {
            Self::System(start) => start.elapsed(),
            Self::Given { now, start, latest } => move_on(latest, now().saturating_sub(*start)),
            Self::Virtual(now) => *lock(now),
        }
    }

    /// Moves a virtual clock on to `time`, unless that has passed.
    pub(super) fn reach(&self, time: Duration) {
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

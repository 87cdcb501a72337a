//! A scheduler's time, which starts at zero.

use super::Driver;
use crate::sync::lock;
use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

#[derive(Debug)]
pub(crate) enum Clock {
    Real(Instant),
    Virtual(Mutex<Duration>),
}

/// The virtual clock stops here, so that sums of times cannot overflow.
const END_OF_TIME: Duration = Duration::from_secs(1 << 40);

impl Clock {
    pub(super) fn new(driver: Driver) -> Self {
        match driver {
            Driver::Threads => Self::Real(Instant::now()),
            Driver::VirtualClock => Self::Virtual(Mutex::default()),
        }
    }

    pub(crate) fn now(&self) -> Duration {
        match self {
            Self::Real(start) => start.elapsed(),
            Self::Virtual(now) => *lock(now),
        }
    }

    /// Moves a virtual clock on to `time`, unless that has passed.
    pub(super) fn reach(&self, time: Duration) {
        if let Self::Virtual(now) = self {
            let mut now = lock(now);
            *now = time.min(END_OF_TIME).max(*now);
        }
    }
}

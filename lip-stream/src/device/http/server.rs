//! What is known about a server from its responses. It applies to all the server's files.

use super::{HttpOptions, retry::Failure};
use crate::sync::lock;
use std::{
    io::ErrorKind,
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

#[derive(Default)]
pub(super) struct ServerState {
    /// When the server sent `Retry-After`, and the wait that it asked for.
    delay: Mutex<Option<(Instant, Duration)>>,
    pub(super) has_answered: Occurrence,
    /// The server could not be asked whether a cached file is current.
    pub(super) was_unreachable: Occurrence,
    /// A file was dated later than the server's clock, so that every response made it look just
    /// written.
    pub(super) was_dated_ahead: Occurrence,
}

/// When something last happened.
#[derive(Default)]
pub(super) struct Occurrence(Mutex<Option<Instant>>);

impl Occurrence {
    pub(super) fn note(&self) {
        *lock(&self.0) = Some(Instant::now());
    }

    pub(super) fn within(&self, time: Duration) -> bool {
        lock(&self.0).is_some_and(|at| at.elapsed() < time)
    }
}

impl ServerState {
    /// Delays further requests by `time`, unless a longer delay is running already.
    pub(super) fn delay_requests(&self, time: Duration) {
        let mut delay = lock(&self.delay);
        if time > time_left(*delay) {
            *delay = Some((Instant::now(), time));
        }
    }

    pub(super) fn is_delayed(&self) -> bool {
        !time_left(*lock(&self.delay)).is_zero()
    }

    pub(super) fn wait_for_delay(&self) -> Result<(), Failure> {
        loop {
            let left = time_left(*lock(&self.delay));
            if left.is_zero() {
                return Ok(());
            } else if left > HttpOptions::MAX_RETRY_AFTER {
                let message =
                    format!("the server wants no request for another {} s", left.as_secs());
                return Err(Failure::permanent(ErrorKind::ResourceBusy, message));
            }
            thread::sleep(left);
        }
    }
}

fn time_left(delay: Option<(Instant, Duration)>) -> Duration {
    delay.map_or(Duration::ZERO, |(since, time)| time.saturating_sub(since.elapsed()))
}

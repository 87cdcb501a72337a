//! Tells failures that may pass from those that last, and tries the first kind again.

use super::HttpOptions;
use std::{
    hash::{BuildHasher, RandomState},
    io::{self, ErrorKind},
    thread,
    time::Duration,
};

/// Why one try failed.
pub(super) enum Failure {
    Lasting(io::Error),
    /// Another try may succeed, after at least this wait.
    Passing(io::Error, Duration),
    /// The transfer broke off, but the next one has less to fetch.
    Progressing(io::Error),
}

impl Failure {
    pub(super) fn lasting(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::Lasting(io::Error::new(kind, message.into()))
    }

    pub(super) fn changed() -> Self {
        let message = "the file has changed on the server since it was opened; open it again";
        Self::lasting(ErrorKind::StaleNetworkFileHandle, message)
    }

    /// A failure of the connection. It never has a kind that says something about the file.
    pub(super) fn of_transport(error: ureq::Error) -> Self {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
        let (kind, message) = match error {
            Timeout(_) => (ErrorKind::TimedOut, "the server took too long".into()),
            Io(error) => match error.kind() {
                ErrorKind::InvalidData => return Self::Lasting(error),
                ErrorKind::UnexpectedEof | ErrorKind::Interrupted | ErrorKind::NotFound => {
                    (ErrorKind::ConnectionAborted, "the connection was dropped".into())
                }
                kind => (kind, error.to_string()),
            },
            ConnectionFailed | HostNotFound | Protocol(_) => (ErrorKind::Other, error.to_string()),
            ureq::Error::RequireHttpsOnly(_) => {
                return Self::lasting(
                    ErrorKind::InvalidData,
                    "a redirect leads from https to http",
                );
            }
            _ => return Self::lasting(ErrorKind::Other, error.to_string()),
        };
        Self::Passing(io::Error::new(kind, message), Duration::ZERO)
    }
}

/// Calls `attempt` until it succeeds, fails for good, or has used up its retries.
pub(super) fn retry<T>(
    options: &HttpOptions,
    mut attempt: impl FnMut() -> Result<T, Failure>,
) -> io::Result<T> {
    let mut retries = 0;
    loop {
        let (error, least) = match attempt() {
            Ok(value) => return Ok(value),
            Err(Failure::Lasting(error)) => return Err(error),
            Err(Failure::Passing(error, least)) => (error, least),
            Err(Failure::Progressing(error)) => {
                retries = 0;
                (error, Duration::ZERO)
            }
        };
        if retries == options.retries {
            let note =
                if retries > 0 { format!(" (tried {} times)", retries + 1) } else { "".into() };
            return Err(io::Error::new(error.kind(), format!("{error}{note}")));
        }
        let wait = options.backoff.saturating_mul(2_u32.saturating_pow(retries));
        // Up to half as much again, so that clients that failed together do not return together.
        let jitter = wait / 512 * u32::from(RandomState::new().hash_one(retries) as u8);
        thread::sleep(wait.saturating_add(jitter).max(least).min(HttpOptions::MAX_BACKOFF));
        retries += 1;
    }
}

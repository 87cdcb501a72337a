//! Tells transient failures from permanent ones, and retries the transient ones.

use super::HttpOptions;
use crate::device::http_rules;
use std::{
    fmt,
    hash::{BuildHasher, RandomState},
    io::{self, ErrorKind},
    thread,
};

/// Why one attempt failed.
pub(super) enum Failure {
    Permanent(io::Error),
    /// The connection has failed, and another try may succeed.
    Transient(io::Error),
    /// The server has answered that it cannot serve now.
    Busy(io::Error),
    /// The transfer broke off after making progress, so the next attempt has less to fetch.
    Progressing(io::Error),
}

impl Failure {
    pub(super) fn permanent(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::Permanent(io::Error::new(kind, message.into()))
    }

    pub(super) fn changed() -> Self {
        Self::Permanent(http_rules::file_changed())
    }

    /// A failure of the connection. It never has a kind, such as `NotFound`, that would seem to be
    /// about the file. `proxy_note` is appended to the message.
    pub(super) fn of_transport(error: ureq::Error, proxy_note: &str) -> Self {
        use ureq::Error::{BadUri, ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
        let permanent = |kind, message: &dyn fmt::Display| {
            Self::permanent(kind, format!("{message}{proxy_note}"))
        };
        let (kind, message) = match error {
            Timeout(_) => (ErrorKind::TimedOut, "the server took too long".into()),
            Io(error) => match error.kind() {
                ErrorKind::InvalidData => return permanent(error.kind(), &error),
                ErrorKind::UnexpectedEof | ErrorKind::Interrupted | ErrorKind::NotFound => {
                    (ErrorKind::ConnectionAborted, "the connection was dropped".into())
                }
                // From a firewall, or from a system that keeps the game off the network.
                ErrorKind::PermissionDenied => (ErrorKind::NetworkUnreachable, error.to_string()),
                kind => (kind, error.to_string()),
            },
            ConnectionFailed | HostNotFound | Protocol(_) => (ErrorKind::Other, error.to_string()),
            // The client library gives the status of a tunnel only as text.
            ureq::Error::ConnectProxyFailed(ref cause) if cause.contains(" 407") => {
                return permanent(ErrorKind::PermissionDenied, &error);
            }
            ureq::Error::ConnectProxyFailed(ref cause) if cause.contains(" 50") => {
                (ErrorKind::Other, error.to_string())
            }
            // The library's message would show the URL's query, which may be a secret.
            BadUri(_) => return permanent(ErrorKind::InvalidInput, &"the URL is not valid"),
            _ => return permanent(ErrorKind::Other, &error),
        };
        Self::Transient(io::Error::new(kind, message + proxy_note))
    }
}

/// Calls `attempt` until it succeeds, fails for good, or has used up its retries.
pub(super) fn retry<T>(
    options: &HttpOptions,
    mut attempt: impl FnMut() -> Result<T, Failure>,
) -> io::Result<T> {
    let mut retries = 0;
    loop {
        let error = match attempt() {
            Ok(value) => return Ok(value),
            Err(Failure::Permanent(error)) => return Err(error),
            Err(Failure::Transient(error) | Failure::Busy(error)) => error,
            Err(Failure::Progressing(error)) => {
                retries = 0;
                error
            }
        };
        if retries == options.retries {
            let note =
                if retries > 0 { format!(" (tried {} times)", retries + 1) } else { "".into() };
            return Err(io::Error::new(error.kind(), format!("{error}{note}")));
        }
        pause(options, retries);
        retries += 1;
    }
}

/// Sleeps before the next retry, after `retries` earlier ones.
pub(super) fn pause(options: &HttpOptions, retries: u32) {
    let random = RandomState::new().hash_one(retries) as u8;
    thread::sleep(http_rules::backoff(options.backoff, retries, random));
}

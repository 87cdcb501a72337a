//! What a server's responses mean, and when to retry. `HttpFolder` and `lip-web` share these rules.

use std::{
    io::{self, ErrorKind},
    time::Duration,
};

/// How often a request is sent again by default.
pub const RETRIES: u32 = 4;

/// The default wait before the first retry.
pub const BACKOFF: Duration = Duration::from_millis(100);

/// The longest wait before a retry, unless the server asks for more.
pub const MAX_BACKOFF: Duration = Duration::from_secs(10);

/// If a server asks for a longer wait than this, the request fails instead.
pub const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);

/// A transfer that breaks off after this many bytes has made progress, so its retry count restarts.
pub const PROGRESS: u64 = 4096;

/// The wait before the next retry, after `retries` earlier ones. `random` adds up to half as much
/// again, so that clients that failed together do not retry together.
#[must_use]
pub fn backoff(first_wait: Duration, retries: u32, random: u8) -> Duration {
    let wait = first_wait.saturating_mul(2_u32.saturating_pow(retries));
    wait.saturating_add(wait / 512 * u32::from(random)).min(MAX_BACKOFF)
}

/// Whether a request that got `status` may succeed if it is retried.
#[must_use]
pub fn is_busy(status: u16) -> bool {
    matches!(status, 408 | 425 | 429 | 500 | 502..=504 | 520..=524)
}

/// The kind of error for a `status` that brings no bytes.
#[must_use]
pub fn kind_of_refusal(status: u16) -> ErrorKind {
    match status {
        404 | 410 => ErrorKind::NotFound,
        401 | 403 | 407 => ErrorKind::PermissionDenied,
        416 => ErrorKind::UnexpectedEof,
        _ => ErrorKind::Other,
    }
}

/// Whether a `Content-Type` is that of a web page.
#[must_use]
pub fn is_html(content_type: &str) -> bool {
    content_type.to_ascii_lowercase().starts_with("text/html")
}

/// Whether a file starts as a web page does.
#[must_use]
pub fn starts_like_html(head: &[u8]) -> bool {
    let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head);
    text.trim_ascii_start().starts_with(b"<")
}

/// The error for a web page that has come in place of another file.
#[must_use]
pub fn web_page_instead() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "the server sent a web page in its place")
}

/// The error for a response that is of another version of the file than the first response was.
#[must_use]
pub fn file_changed() -> io::Error {
    let message = "the file has changed on the server since it was opened; open it again";
    io::Error::new(ErrorKind::StaleNetworkFileHandle, message)
}

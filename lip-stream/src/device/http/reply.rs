//! A server's response, whose headers are checked before any of its bytes are used.

use super::{HttpOptions, client::RequestKind, retry::Failure};
use crate::device::{Forbidden, http_rules};
use std::{
    io::{self, ErrorKind, Read},
    ops::Range,
    time::{Duration, Instant, SystemTime},
};
use ureq::{
    Body, BodyReader,
    http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode, header},
};

/// An unwanted body of up to this many bytes is read, so that its connection can be used again.
const MAX_DISCARDED: u64 = 4096;

pub(super) struct Reply {
    status: StatusCode,
    /// The range of the file that the body holds, or `None` if it holds the whole file.
    pub(super) part: Option<Range<u64>>,
    /// The size of the whole file, if the server knows it.
    pub(super) size: Option<u64>,
    /// The length of the body.
    length: Option<u64>,
    headers: HeaderMap,
    body: BodyReader<'static>,
    /// The words about the proxy that end an error message, or nothing.
    proxy_note: String,
    /// When the transfer times out. Each byte that arrives extends this a little.
    deadline: Instant,
}

impl Reply {
    /// Wraps a response. `part` and `size` are set by [`checked`](Self::checked).
    pub(super) fn new(
        response: Response<Body>,
        kind: &RequestKind,
        proxy_note: String,
        timeout: Duration,
    ) -> Self {
        let (head, body) = response.into_parts();
        // The HTTP library reports no length for a body that is empty or left out.
        let stated =
            head.headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
        let is_bare = (stated == Some(0) || matches!(kind, RequestKind::Size))
            && !head.headers.contains_key(header::TRANSFER_ENCODING);
        let length = if is_bare { stated } else { body.content_length() };
        let (status, headers, body) = (head.status, head.headers, body.into_reader());
        let deadline = Instant::now() + timeout;
        Self { status, part: None, size: None, length, headers, body, proxy_note, deadline }
    }

    /// Checks the status and the headers. Fails if the server refused, or the headers are not
    /// valid.
    pub(super) fn checked(mut self) -> Result<Self, Failure> {
        match self.status {
            StatusCode::OK => self.size = self.length,
            StatusCode::PARTIAL_CONTENT => self.read_content_range()?,
            // The file is too short for the range. Object stores give no size if it is empty.
            StatusCode::RANGE_NOT_SATISFIABLE => {
                let size = self.text(header::CONTENT_RANGE).strip_prefix("bytes */");
                self.size = Some(size.and_then(|size| size.parse().ok()).unwrap_or(0));
                self.part = Some(0..0);
                return Ok(self);
            }
            _ => return Err(self.refusal()),
        }
        self.check_encoding().map(|()| self)
    }

    /// The value of a header, which is empty if there is none.
    pub(super) fn header(&self, name: HeaderName) -> &[u8] {
        self.headers.get(name).map(HeaderValue::as_bytes).unwrap_or_default().trim_ascii()
    }

    fn text(&self, name: HeaderName) -> &str {
        str::from_utf8(self.header(name)).unwrap_or_default()
    }

    /// The target, if the reply is a redirect.
    pub(super) fn location(&self) -> Option<&[u8]> {
        matches!(self.status.as_u16(), 301..=303 | 307 | 308).then(|| self.header(header::LOCATION))
    }

    /// How long the server wants no further request. A date is compared with the server's own
    /// clock.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        if !self.is_busy() && self.location().is_none() {
            return None;
        }
        let date = |name| httpdate::parse_http_date(self.text(name)).ok();
        let seconds = self.text(header::RETRY_AFTER).parse().map(Duration::from_secs);
        seconds.ok().or_else(|| {
            let now = date(header::DATE).unwrap_or_else(SystemTime::now);
            date(header::RETRY_AFTER)?.duration_since(now).ok()
        })
    }

    fn is_busy(&self) -> bool {
        http_rules::is_busy(self.status.as_u16())
    }

    /// Whether to request a range again, after `tries` requests have not given it. A server that
    /// claims to support ranges gets all retries, since it may be a CDN that is filling its cache.
    pub(super) fn should_retry_range(&self, tries: u32, options: &HttpOptions) -> bool {
        let takes_ranges = self.part.is_some()
            || self.header(header::ACCEPT_RANGES).eq_ignore_ascii_case(b"bytes");
        tries < 2 || (takes_ranges && tries <= options.retries)
    }

    pub(super) fn claims_html(&self) -> bool {
        http_rules::is_html(self.text(header::CONTENT_TYPE))
    }

    fn read_content_range(&mut self) -> Result<(), Failure> {
        let text = self.text(header::CONTENT_RANGE);
        let Some((part, size)) = parse_content_range(text) else {
            return Err(invalid_reply(format!(
                "the server's Content-Range is not valid: {text:?}"
            )));
        };
        if let Some(length) = self.length.filter(|&length| length != part.end - part.start) {
            return Err(invalid_reply(format!(
                "the server sent {length} bytes as the range {text:?}"
            )));
        }
        self.part = Some(part);
        self.size = size;
        Ok(())
    }

    fn check_encoding(&self) -> Result<(), Failure> {
        let is_plain = |value: &HeaderValue| {
            // S3 repeats `aws-chunked` from the upload, although it has removed that encoding.
            let plain = [&b""[..], b"identity", b"chunked", b"aws-chunked"];
            let mut codings = value.as_bytes().split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
            codings.all(|coding| plain.iter().any(|it| coding.eq_ignore_ascii_case(it)))
        };
        let names = [header::CONTENT_ENCODING, header::TRANSFER_ENCODING];
        match names.iter().flat_map(|name| self.headers.get_all(name)).find(|it| !is_plain(it)) {
            Some(encoding) => Err(invalid_reply(format!(
                "the server sent the file encoded as {encoding:?}; turn its compression off"
            ))),
            None => Ok(()),
        }
    }

    fn refusal(self) -> Failure {
        let message = format!("the server answered {}{}", self.status, self.proxy_note);
        let kind = http_rules::kind_of_refusal(self.status.as_u16());
        let failure = match self.status {
            StatusCode::FORBIDDEN => Failure::Permanent(io::Error::new(kind, Forbidden(message))),
            _ if self.is_busy() => Failure::Busy(io::Error::new(kind, message)),
            _ => Failure::permanent(kind, message),
        };
        self.discard();
        failure
    }

    pub(super) fn discard(mut self) {
        if self.length.is_some_and(|length| length <= MAX_DISCARDED) {
            _ = io::copy(&mut self.body, &mut io::sink());
        }
    }

    /// Whether the file was written in the current second. Many servers make their validators from
    /// whole seconds, so it could still change without a new validator.
    pub(super) fn is_just_written(&self) -> bool {
        let modified = self.text(header::LAST_MODIFIED);
        let is_cached = self.headers.contains_key(header::AGE);
        !is_cached && !modified.is_empty() && modified == self.text(header::DATE)
    }

    /// The length of the range in the body, or `None` if the body is the whole file. Fails unless
    /// the range starts at `offset`.
    pub(super) fn part_from(&self, offset: u64) -> Result<Option<u64>, Failure> {
        match self.part.clone() {
            Some(Range { start, .. }) if start != offset => Err(invalid_reply(format!(
                "the server sent bytes from offset {start}, but was asked for them from {offset}"
            ))),
            part => Ok(part.map(|part| part.end - part.start)),
        }
    }

    /// Reads the next bytes of the body. Returns 0 only at its end.
    pub(super) fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Failure> {
        if Instant::now() > self.deadline {
            return Err(Failure::of_transport(
                ureq::Error::Timeout(ureq::Timeout::RecvBody),
                &self.proxy_note,
            ));
        }
        let count = self
            .body
            .read(buffer)
            .map_err(|error| Failure::of_transport(error.into(), &self.proxy_note))?;
        self.deadline += Duration::from_secs_f64(count as f64 / HttpOptions::MIN_RATE as f64);
        Ok(count)
    }

    /// The failure for a body that has ended early.
    pub(super) fn cut_short(&self) -> Failure {
        Failure::of_transport(io::Error::from(ErrorKind::UnexpectedEof).into(), &self.proxy_note)
    }
}

/// Reads `bytes FIRST-LAST/SIZE`, where a size that is not known is `*`.
fn parse_content_range(text: &str) -> Option<(Range<u64>, Option<u64>)> {
    let (unit, rest) = text.split_once(' ')?;
    let (range, size) = rest.split_once('/')?;
    let size = if size == "*" { None } else { Some(size.parse().ok()?) };
    if size == Some(0) {
        // No range fits an empty file, yet some servers name one.
        return Some((0..0, size));
    }
    let (first, last) = range.split_once('-')?;
    let (first, last) = (first.parse().ok()?, last.parse().ok()?);
    let is_valid =
        unit.eq_ignore_ascii_case("bytes") && first <= last && last < size.unwrap_or(u64::MAX);
    is_valid.then(|| (first..last + 1, size))
}

fn invalid_reply(message: String) -> Failure {
    Failure::permanent(ErrorKind::InvalidData, message)
}

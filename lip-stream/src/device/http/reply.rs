//! A server's answer, whose headers are checked before any of its bytes is believed.

use super::{HttpOptions, retry::Failure, url::Url};
use std::{
    io::{self, ErrorKind, Read},
    ops::Range,
    time::{Duration, Instant},
};
use ureq::{
    Body, BodyReader, ResponseExt,
    http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode, header},
};

/// A refusal's text of up to this many bytes is read, so that its connection can be used again.
const MAX_DISCARDED: u64 = 4096;

pub(super) struct Reply {
    /// Where the redirects ended.
    pub(super) url: Url,
    /// The bytes that it holds, unless it holds the whole file.
    pub(super) part: Option<Range<u64>>,
    /// The size of the whole file. A part always has it.
    pub(super) size: Option<u64>,
    headers: HeaderMap,
    body: BodyReader<'static>,
    /// When it is late. Each byte puts that off a little.
    deadline: Instant,
}

/// A header whose value tells one version of a file from another.
pub(super) struct Validator(HeaderName, Vec<u8>);

impl Reply {
    pub(super) fn new(response: Response<Body>, timeout: Duration) -> Result<Self, Failure> {
        let url = Url(response.get_uri().clone());
        let (head, body) = response.into_parts();
        // An empty body has no length, as far as the client library is concerned.
        let is_empty = head.headers.get(header::CONTENT_LENGTH).is_some_and(|it| it == "0")
            && !head.headers.contains_key(header::TRANSFER_ENCODING);
        let size = body.content_length().or(is_empty.then_some(0));
        let deadline = Instant::now() + timeout;
        let (headers, body) = (head.headers, body.into_reader());
        let mut reply = Self { url, part: None, size, headers, body, deadline };
        match head.status {
            StatusCode::OK => {}
            StatusCode::PARTIAL_CONTENT => reply.read_content_range()?,
            // The file is too short for the range. Object stores give no size if it is empty.
            StatusCode::RANGE_NOT_SATISFIABLE => {
                let size = reply.text(header::CONTENT_RANGE).strip_prefix("bytes */");
                reply.size = Some(size.and_then(|size| size.parse().ok()).unwrap_or(0));
                reply.part = Some(0..0);
                return Ok(reply);
            }
            status => return Err(reply.refusal(status)),
        }
        reply.check_encoding()?;
        Ok(reply)
    }

    fn text(&self, name: HeaderName) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().trim()
    }

    fn read_content_range(&mut self) -> Result<(), Failure> {
        let text = self.text(header::CONTENT_RANGE);
        let Some((part, size)) = parse_content_range(text) else {
            return Err(nonsense(format!("the server's Content-Range is not valid: {text:?}")));
        };
        if let Some(length) = self.size.filter(|&length| length != part.end - part.start) {
            return Err(nonsense(format!("the server sent {length} bytes as the range {text:?}")));
        }
        (self.part, self.size) = (Some(part), Some(size));
        Ok(())
    }

    fn check_encoding(&self) -> Result<(), Failure> {
        let is_plain = |value: &HeaderValue| {
            let value = value.as_bytes();
            [&b""[..], b"identity", b"chunked"].iter().any(|it| value.eq_ignore_ascii_case(it))
        };
        let names = [header::CONTENT_ENCODING, header::TRANSFER_ENCODING];
        match names.iter().flat_map(|name| self.headers.get_all(name)).find(|it| !is_plain(it)) {
            Some(encoding) => Err(nonsense(format!(
                "the server sent the file encoded as {encoding:?}; turn its compression off"
            ))),
            None => Ok(()),
        }
    }

    fn refusal(mut self, status: StatusCode) -> Failure {
        if self.size.is_some_and(|size| size <= MAX_DISCARDED) {
            _ = io::copy(&mut self.body, &mut io::sink());
        }
        let message = format!("the server answered {status}");
        match status.as_u16() {
            404 | 410 => Failure::lasting(ErrorKind::NotFound, message),
            401 | 403 | 407 => Failure::lasting(ErrorKind::PermissionDenied, message),
            408 | 425 | 429 | 500 | 502..=504 | 520..=524 => {
                let seconds = self.text(header::RETRY_AFTER).parse().unwrap_or(0);
                Failure::Passing(io::Error::other(message), Duration::from_secs(seconds))
            }
            _ => Failure::lasting(ErrorKind::Other, message),
        }
    }

    /// Its best validator.
    pub(super) fn validator(&self) -> Option<Validator> {
        [header::ETAG, header::LAST_MODIFIED].into_iter().find_map(|name| {
            let value = self.version(&name)?.to_vec();
            Some(Validator(name, value))
        })
    }

    pub(super) fn matches(&self, Validator(name, value): &Validator) -> bool {
        self.version(name) == Some(value)
    }

    /// Proxies mark a tag as weak on some answers and not on others, so that mark is left out.
    fn version(&self, name: &HeaderName) -> Option<&[u8]> {
        let value = self.headers.get(name)?.as_bytes();
        Some(value.strip_prefix(b"W/").unwrap_or(value))
    }

    /// Whether the file was written in this very second. Many servers make their validators from
    /// whole seconds, so it could still change unseen.
    pub(super) fn is_fresh(&self) -> bool {
        let modified = self.text(header::LAST_MODIFIED);
        let is_cached = self.headers.contains_key(header::AGE);
        !is_cached && !modified.is_empty() && modified == self.text(header::DATE)
    }

    /// How many bytes it holds of a range that starts at `offset`, if it is a part.
    pub(super) fn part_from(&self, offset: u64) -> Result<Option<u64>, Failure> {
        match self.part.clone() {
            Some(Range { start, .. }) if start != offset => Err(nonsense(format!(
                "the server sent bytes from offset {start}, but was asked for them from {offset}"
            ))),
            part => Ok(part.map(|part| part.end - part.start)),
        }
    }

    /// Reads the next bytes of the body, and gives none only at its end.
    pub(super) fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Failure> {
        if Instant::now() > self.deadline {
            return Err(Failure::of_transport(ureq::Error::Timeout(ureq::Timeout::RecvBody)));
        }
        let count = self.body.read(buffer).map_err(|error| Failure::of_transport(error.into()))?;
        self.deadline += Duration::from_secs_f64(count as f64 / HttpOptions::MIN_RATE as f64);
        Ok(count)
    }

    /// Fills `buffer` from the body. Bytes are added to `filled` as they arrive.
    pub(super) fn fill(
        &mut self,
        mut buffer: &mut [u8],
        filled: &mut usize,
    ) -> Result<(), Failure> {
        while !buffer.is_empty() {
            let count = self.read(buffer)?;
            if count == 0 {
                return Err(Failure::of_transport(
                    io::Error::from(ErrorKind::UnexpectedEof).into(),
                ));
            }
            *filled += count;
            buffer = &mut buffer[count..];
        }
        // A connection returns to the pool only once the end of its chunks has been seen.
        _ = self.read(&mut [0]);
        Ok(())
    }
}

/// Reads `bytes FIRST-LAST/SIZE`.
fn parse_content_range(text: &str) -> Option<(Range<u64>, u64)> {
    let (unit, rest) = text.split_once(' ')?;
    let (range, size) = rest.split_once('/')?;
    if size == "0" {
        // No range fits an empty file, yet some servers name one.
        return Some((0..0, 0));
    }
    let (first, last) = range.split_once('-')?;
    let (first, last, size) = (first.parse().ok()?, last.parse().ok()?, size.parse().ok()?);
    let is_valid = unit.eq_ignore_ascii_case("bytes") && first <= last && last < size;
    is_valid.then(|| (first..last + 1, size))
}

fn nonsense(message: String) -> Failure {
    Failure::lasting(ErrorKind::InvalidData, message)
}

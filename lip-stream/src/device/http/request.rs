//! A request that a game may still change.

use super::url::Url;
use std::{fmt, io};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, header};

pub(super) type Prepare = dyn Fn(&mut HttpRequest<'_>) -> io::Result<()> + Send + Sync;

/// A request that is about to be sent, for [`HttpFolder::on_request`](super::HttpFolder::on_request).
pub struct HttpRequest<'a> {
    name: &'a str,
    was_refused: bool,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
}

impl<'a> HttpRequest<'a> {
    pub(super) fn new(name: &'a str, url: Url, was_refused: bool) -> Self {
        Self { name, was_refused, url, headers: HeaderMap::new() }
    }

    /// The name that the file was opened by, such as `game.lipa.2`.
    #[must_use]
    pub fn name(&self) -> &str {
        self.name
    }

    /// Whether the server has just answered this request with 401 or 403. The request is about to
    /// be sent once more, so this is the time to renew a token.
    #[must_use]
    pub fn was_refused(&self) -> bool {
        self.was_refused
    }

    /// Sends the request to `url` instead, such as a URL that is signed for this file. Errors and
    /// the cache still use the folder's URL.
    ///
    /// # Errors
    /// If `url` is not valid.
    pub fn set_url(&mut self, url: &str) -> io::Result<()> {
        self.url = Url::parse(url)?;
        Ok(())
    }

    /// Sets a header. The header is not sent on after a redirect to another host, port or scheme.
    ///
    /// # Errors
    /// If `name` or `value` is not valid in a header, or the header is `Range` or
    /// `Accept-Encoding`, which the device sets itself.
    pub fn set_header(&mut self, name: &str, value: &str) -> io::Result<()> {
        let invalid = |what| io::Error::new(io::ErrorKind::InvalidInput, what);
        // Neither is quoted, as either may be a secret in the wrong place.
        let name = HeaderName::try_from(name)
            .map_err(|_| invalid("a header's name is not valid".into()))?;
        if [header::RANGE, header::ACCEPT_ENCODING].contains(&name) {
            return Err(invalid(format!("the header {name} is set by the device itself")));
        }
        let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
            invalid(format!("the value of the header {name} has a control character"))
        })?;
        value.set_sensitive(true);
        self.headers.try_insert(name, value).map(drop).map_err(io::Error::other)
    }
}

impl fmt::Debug for HttpRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpRequest").field("url", &self.url).finish_non_exhaustive()
    }
}

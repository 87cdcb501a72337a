//! URLs as people type them, and the URLs of the files below one.

use base64::{Engine, prelude::BASE64_STANDARD};
use oxiri::{Iri, IriRef};
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, percent_encode, utf8_percent_encode,
};
use std::{fmt, io, net::IpAddr};
use ureq::http::{HeaderValue, Uri, uri::Builder};

/// The characters that must be percent-encoded in a URL that a person has typed.
const ESCAPED_IN_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// The characters that are percent-encoded in a file name: all that could mean something to a
/// server.
const ESCAPED_IN_NAME: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A URL with a host, and a scheme that this build supports. It prints without its password and its
/// query, which may be secrets.
#[derive(Clone, PartialEq)]
pub(super) struct Url(pub(super) Uri);

impl Url {
    pub(super) fn parse(text: &str) -> io::Result<Self> {
        let text = text.trim().split('#').next().unwrap_or_default();
        let uri = Uri::try_from(utf8_percent_encode(text, ESCAPED_IN_URL).to_string());
        let uri = uri.map_err(not_valid)?;
        let host_and_port = uri.authority().and_then(|it| it.as_str().rsplit('@').next());
        match uri.scheme_str() {
            Some("https") if !cfg!(feature = "https") => Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "an https URL needs the feature `https` of lip-stream",
            )),
            Some("http" | "https") if uri.host().is_some_and(|host| !host.is_empty()) => {
                if uri.port().is_none() && host_and_port != uri.host() {
                    return Err(invalid("the URL's port is not a number up to 65535".into()));
                }
                Ok(Self(uri))
            }
            _ => Err(invalid("the URL must start with http:// or https:// and a host".into())),
        }
    }

    /// The URL of the file `name` in the folder at this URL. The query is kept.
    pub(super) fn join(&self, name: &str) -> io::Result<Self> {
        let mut path = self.0.path().trim_end_matches('/').to_owned();
        for part in name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." {
                return Err(invalid(format!("the name {name:?} leads out of its folder")));
            }
            path.push('/');
            path.extend(utf8_percent_encode(part, ESCAPED_IN_NAME));
        }
        if path.is_empty() {
            path.push('/');
        }
        path.extend(self.0.query().map(|query| format!("?{query}")));
        let uri = Builder::from(self.0.clone()).path_and_query(path).build();
        uri.map(Self).map_err(not_valid)
    }

    /// Where a redirect from here leads. No error quotes `location`, which may have a token.
    pub(super) fn redirected(&self, location: &[u8]) -> io::Result<Self> {
        let refusal = |what: String| io::Error::new(io::ErrorKind::InvalidData, what);
        if location.is_empty() {
            return Err(refusal("a redirect does not say where to".into()));
        }
        let base = Iri::parse_unchecked(self.without_password()?.to_string());
        let location =
            IriRef::parse_unchecked(percent_encode(location, ESCAPED_IN_URL).to_string());
        let url = Self::parse(base.resolve_unchecked(&location).as_str())
            .map_err(|error| refusal(format!("a redirect cannot be followed: {error}")))?;
        if self.is_secure() && !url.is_secure() {
            return Err(refusal("a redirect leads from https to http".into()));
        }
        Ok(url)
    }

    pub(super) fn without_password(&self) -> io::Result<Uri> {
        match self.0.authority().and_then(|it| it.as_str().rsplit_once('@')) {
            Some((_, host)) => {
                Builder::from(self.0.clone()).authority(host).build().map_err(not_valid)
            }
            None => Ok(self.0.clone()),
        }
    }

    /// The `Authorization` header for the URL's user and password, if it has them.
    pub(super) fn authorization(&self) -> Option<HeaderValue> {
        let (login, _) = self.0.authority()?.as_str().rsplit_once('@')?;
        let colon = if login.contains(':') { "" } else { ":" };
        let login: Vec<u8> = percent_decode_str(login).chain(colon.bytes()).collect();
        let mut value =
            HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(login))).ok()?;
        value.set_sensitive(true);
        Some(value)
    }

    /// The file's name in the cache. The query is usually left out, as it tends to be a token that
    /// differs from run to run.
    pub(super) fn cache_name(&self, with_query: bool) -> String {
        format!("{self}?{}", self.0.query().filter(|_| with_query).unwrap_or_default())
    }

    pub(super) fn has_origin_of(&self, other: &Self) -> bool {
        let port = |url: &Self| url.0.port_u16().unwrap_or(if url.is_secure() { 443 } else { 80 });
        self.is_secure() == other.is_secure()
            && self.host().eq_ignore_ascii_case(other.host())
            && port(self) == port(other)
    }

    pub(super) fn host(&self) -> &str {
        self.0.host().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub(super) fn is_secure(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    pub(super) fn is_loopback(&self) -> bool {
        let host = self.host();
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(uri) = self;
        write!(f, "{}://{}", uri.scheme_str().unwrap_or_default(), uri.host().unwrap_or_default())?;
        uri.port_u16().map_or(Ok(()), |port| write!(f, ":{port}"))?;
        f.write_str(uri.path())
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn not_valid(cause: impl fmt::Display) -> io::Error {
    invalid(format!("the URL is not valid: {cause}"))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

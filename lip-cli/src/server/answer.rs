//! Answers one request. `ServeDir` does paths, ranges and validators, and this adds what it lacks.

use super::{ServedFolder, ServerOptions};
use crate::text::one_line;
use http_body_util::{Either, Full};
use hyper::{
    HeaderMap, Method, Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{self, HeaderValue},
    http::{request::Parts, uri::Authority},
};
use std::{
    convert::Infallible,
    io::{self, ErrorKind, Write},
    net::IpAddr,
};
use tower_http::services::{
    ServeDir,
    fs::{DefaultServeDirFallback, ServeFileSystemResponseBody},
};

/// A file is read in pieces of this many bytes.
const CHUNK_SIZE: usize = 256 << 10;

type Answer = Response<Either<ServeFileSystemResponseBody, Full<Bytes>>>;

pub(super) struct Site {
    files: ServeDir<DefaultServeDirFallback, ServedFolder>,
    is_on_loopback: bool,
    pub(super) options: ServerOptions,
}

impl Site {
    pub(super) fn new(folder: ServedFolder, is_on_loopback: bool, options: ServerOptions) -> Self {
        let files = ServeDir::with_backend("", folder)
            .append_index_html_on_directories(false)
            .ignore_multi_range_requests(true)
            .with_buf_chunk_size(CHUNK_SIZE);
        Self { files, is_on_loopback, options }
    }

    pub(super) async fn answer(&self, request: Request<Incoming>) -> Result<Answer, Infallible> {
        let (request, _) = request.into_parts();
        let mut answer = if self.is_on_loopback && names_another_host(&request.headers) {
            text(StatusCode::FORBIDDEN, "this server answers only to localhost or its address")
        } else if request.method == Method::OPTIONS && !self.options.origins.is_empty() {
            text(StatusCode::OK, "GET, HEAD")
        } else {
            self.file(request.clone()).await.unwrap_or_else(|error| refusal(&error))
        };
        // The next build replaces these files.
        let headers = answer.headers_mut();
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        self.share_with_origin(&request.headers, headers);
        if self.options.logs {
            log(&request, &answer);
        }
        Ok(answer)
    }

    /// Lets a page read the answer with its ranges and validators, if the page's origin is allowed.
    fn share_with_origin(&self, request: &HeaderMap, answer: &mut HeaderMap) {
        let (allowed, origin) = (&self.options.origins, request.get(header::ORIGIN));
        if !allowed.is_empty() {
            answer.append(header::VARY, HeaderValue::from_static("Origin"));
        }
        if let Some(allowed) = allowed.iter().find(|&it| it == "*" || Some(it) == origin) {
            answer.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, allowed.clone());
            answer.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, HeaderValue::from_static("*"));
            answer.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
        }
    }

    async fn file(&self, mut request: Parts) -> io::Result<Answer> {
        // `ServeDir` adds `index.html` only to a folder that it can see, and `ServedFolder` shows
        // it only files.
        if request.uri.path().ends_with('/') {
            request.uri =
                format!("{}index.html", request.uri.path()).parse().map_err(io::Error::other)?;
        }
        let call = |request| self.files.clone().try_call(Request::from_parts(request, ()));
        let mut answer = call(request.clone()).await?;
        if !range_applies(&request.headers, answer.headers()) {
            request.headers.remove(header::RANGE);
            answer = call(request).await?;
        }
        Ok(answer.map(Either::Left))
    }
}

/// Whether the request's `Range` is honoured. It must be in bytes, the file must not be empty, and
/// any `If-Range` must name the file's current version.
fn range_applies(request: &HeaderMap, answer: &HeaderMap) -> bool {
    let Some(range) = request.get(header::RANGE) else { return true };
    let is_current = |wanted| {
        [header::ETAG, header::LAST_MODIFIED].iter().any(|name| answer.get(name) == Some(wanted))
    };
    let is_empty =
        answer.get(header::CONTENT_RANGE).is_some_and(|it| it.as_bytes().ends_with(b"/0"));
    !is_empty
        && range.as_bytes().starts_with(b"bytes=")
        && request.get(header::IF_RANGE).is_none_or(is_current)
}

/// Whether `Host` is neither `localhost` nor an IP address. By DNS rebinding, a web page could
/// point its own name at loopback and read what is served there.
fn names_another_host(request: &HeaderMap) -> bool {
    let is_ours = |authority: Authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok()
    };
    request
        .get(header::HOST)
        .is_some_and(|it| !Authority::try_from(it.as_bytes()).is_ok_and(is_ours))
}

fn refusal(error: &io::Error) -> Answer {
    match error.kind() {
        ErrorKind::NotFound
        | ErrorKind::NotADirectory
        | ErrorKind::InvalidFilename
        | ErrorKind::InvalidInput => text(StatusCode::NOT_FOUND, "no such file"),
        ErrorKind::PermissionDenied => text(
            StatusCode::FORBIDDEN,
            "the file is not readable, or a link leads out of the folder",
        ),
        _ => text(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
    }
}

fn text(status: StatusCode, message: &str) -> Answer {
    let mut answer = Response::new(Either::Right(format!("{message}\n").into()));
    *answer.status_mut() = status;
    let plain = HeaderValue::from_static("text/plain; charset=utf-8");
    answer.headers_mut().insert(header::CONTENT_TYPE, plain);
    answer
}

fn log(request: &Parts, answer: &Answer) {
    let range = answer.headers().get(header::CONTENT_RANGE).and_then(|it| it.to_str().ok());
    let (status, method, path) = (answer.status().as_u16(), &request.method, request.uri.path());
    let line = format!("{status} {method} {path} {}", range.unwrap_or_default());
    _ = writeln!(io::stderr(), "{}", one_line(line.trim_end()));
}

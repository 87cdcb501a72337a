//! One `fetch`, with its time-outs, checked headers and body, and the rules for retrying it.

use crate::browser::{self, sleep};
use futures_util::future::{Either, select};
use js_sys::{Promise, Reflect, Uint8Array};
use lip_stream::{
    Priority,
    device::http_rules::{self, BACKOFF, MAX_RETRY_AFTER, RETRIES},
};
use std::{
    io::{self, ErrorKind},
    ops::Range,
    pin::pin,
    time::Duration,
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache,
    RequestInit, Response,
};

/// The longest wait for an answer, or for its next bytes. An answer may queue behind the page's own.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Why one try failed.
pub(crate) enum Failure {
    Lasting(io::Error),
    /// Another try may succeed, after at least this wait.
    Passing(io::Error, Duration),
}

/// What a request is for.
pub(crate) enum Ask {
    /// A range of bytes, which is not empty.
    Range(Range<u64>),
    /// Only the headers of the whole file.
    Size,
}

/// An answer with bytes of the file. Dropping it ends the transfer.
pub(crate) struct Reply {
    response: Response,
    body: Option<ReadableStreamDefaultReader>,
    _abort: Abort,
}

struct Abort(AbortController);

/// Counts the tries of one read, and waits between them.
#[derive(Default)]
pub(crate) struct Tries(u32);

impl Reply {
    pub(crate) async fn to(url: &str, ask: Ask, priority: Priority) -> Result<Self, Failure> {
        let (options, abort) = (RequestInit::new(), Abort(AbortController::new()?));
        // A request with any range also declines compression, which would change the size.
        let (method, range) = match ask {
            Ask::Range(bytes) => ("GET", format!("bytes={}-{}", bytes.start, bytes.end - 1)),
            Ask::Size => ("HEAD", "bytes=0-".into()),
        };
        let headers = Headers::new()?;
        headers.set("Range", &range)?;
        options.set_method(method);
        options.set_headers(&headers);
        // A browser keeps only some of the ranges that are fetched at once, and those may be of an old build.
        options.set_cache(RequestCache::NoStore);
        options.set_signal(Some(&abort.0.signal()));
        let priority = match priority {
            Priority::High => "high",
            Priority::Low => "low",
            _ => "auto",
        };
        Reflect::set(&options, &"priority".into(), &priority.into())?;
        let response: Response = in_time(browser::fetch(url, &options)).await?.unchecked_into();
        let body = response.body().map(|body| body.get_reader().unchecked_into());
        Self { response, body, _abort: abort }.checked()
    }

    fn checked(self) -> Result<Self, Failure> {
        let status = self.response.status();
        if matches!(status, 200 | 206) {
            return Ok(self);
        }
        let kind = http_rules::kind_of_refusal(status);
        let error = io::Error::new(kind, format!("the server answered {status}"));
        Err(match http_rules::is_busy(status) {
            true => Failure::Passing(error, self.retry_after().unwrap_or_default()),
            false => Failure::Lasting(error),
        })
    }

    fn retry_after(&self) -> Option<Duration> {
        let text = self.header("Retry-After")?;
        let until = || {
            let now =
                self.header("Date").map_or_else(js_sys::Date::now, |it| js_sys::Date::parse(&it));
            (js_sys::Date::parse(&text) - now) / 1000.0
        };
        Duration::try_from_secs_f64(text.parse().unwrap_or_else(|_| until())).ok()
    }

    /// The value of a header. An answer from another origin shows only `Content-Length`,
    /// `Content-Type` and `Last-Modified`, unless it exposes more.
    pub(crate) fn header(&self, name: &str) -> Option<String> {
        self.response.headers().get(name).ok().flatten()
    }

    pub(crate) fn is_part(&self) -> bool {
        self.response.status() == 206
    }

    pub(crate) fn length(&self) -> Option<u64> {
        self.header("Content-Length")?.parse().ok()
    }

    /// The size of the whole file, if the answer shows it.
    pub(crate) fn file_size(&self) -> Option<u64> {
        match self.is_part() {
            true => self.header("Content-Range")?.rsplit_once('/')?.1.parse().ok(),
            // The length is that of the encoded bytes.
            false => self.length().filter(|_| self.header("Content-Encoding").is_none()),
        }
    }

    /// The offset at which a partial answer starts, if its headers show that.
    pub(crate) fn start(&self) -> Option<u64> {
        self.header("Content-Range")?.split([' ', '-']).nth(1)?.parse().ok()
    }

    /// The next bytes of the body, or `None` at its end.
    pub(crate) async fn chunk(&self) -> Result<Option<Vec<u8>>, Failure> {
        let Some(body) = &self.body else { return Ok(None) };
        let next: ReadableStreamReadResult = in_time(body.read()).await?.unchecked_into();
        Ok(next.get_value().dyn_into::<Uint8Array>().ok().map(|bytes| bytes.to_vec()))
    }
}

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn in_time(promise: Promise) -> Result<JsValue, Failure> {
    match select(JsFuture::from(promise), pin!(sleep(TIMEOUT))).await {
        Either::Left((result, _)) => Ok(result?),
        Either::Right(_) => Err(Failure::passing(ErrorKind::TimedOut, "the server took too long")),
    }
}

impl Failure {
    pub(crate) fn lasting(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::Lasting(io::Error::new(kind, message.into()))
    }

    pub(crate) fn passing(kind: ErrorKind, message: &str) -> Self {
        Self::Passing(io::Error::new(kind, message), Duration::ZERO)
    }
}

/// A browser tells a script no cause, and its message may quote the URL's token.
impl From<JsValue> for Failure {
    fn from(_: JsValue) -> Self {
        let message = "the connection has failed, or CORS forbids the request: see the console";
        Self::passing(ErrorKind::ConnectionAborted, message)
    }
}

impl Tries {
    pub(crate) fn are_used_up(&self) -> bool {
        self.0 == RETRIES
    }

    /// Waits for the next try, or gives the error if there is to be none.
    pub(crate) async fn after(&mut self, failure: Failure) -> io::Result<()> {
        let least = match failure {
            Failure::Passing(_, least) if !self.are_used_up() && least <= MAX_RETRY_AFTER => least,
            Failure::Passing(error, _) | Failure::Lasting(error) => return Err(error),
        };
        let wait = http_rules::backoff(BACKOFF, self.0, (js_sys::Math::random() * 256.0) as u8);
        self.0 += 1;
        sleep(wait.max(least)).await;
        Ok(())
    }
}

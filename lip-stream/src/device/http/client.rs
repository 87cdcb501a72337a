//! Sends requests over a pool of connections that stay open, and follows their redirects.

use super::{
    HttpOptions, HttpRequest, proxy::Proxies, reply::Reply, request::Prepare, retry::Failure,
    server::ServerState, url::Url,
};
use crate::sync::lock;
use std::{
    io::{self, ErrorKind},
    ops::Range,
    sync::{Arc, Mutex},
    time::Duration,
};
use ureq::{Agent, config::Config, http::header};

#[derive(Clone)]
pub(super) struct Client {
    agent: Agent,
    pub(super) options: Arc<HttpOptions>,
    pub(super) proxies: Arc<Proxies>,
    pub(super) prepare: Option<Arc<Prepare>>,
    pub(super) server: Arc<ServerState>,
}

/// The URL of one file, and where it redirects to.
pub(super) struct Route {
    pub(super) name: String,
    pub(super) url: Url,
    /// Where redirects last led.
    target: Mutex<Option<Url>>,
}

/// What a request asks for.
pub(super) enum RequestKind {
    /// A range of bytes, which is not empty.
    Range(Range<u64>),
    Whole,
    /// Only the headers of the whole file.
    Size,
}

impl Route {
    pub(super) fn new(name: &str, url: Url) -> Self {
        Self { name: name.into(), url, target: Mutex::default() }
    }

    pub(super) fn forget_redirect(&self) {
        *lock(&self.target) = None;
    }
}

impl Client {
    pub(super) fn new(mut options: HttpOptions) -> io::Result<Self> {
        if options.timeout.is_zero() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "`timeout` must be above zero"));
        }
        options.timeout = options.timeout.min(HttpOptions::MAX_TIMEOUT);
        let (timeout, connections) = (Some(options.timeout), options.connections.get() as usize);
        let config = Config::builder()
            .user_agent(concat!("lip-stream/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // `follow` handles redirects, since each step has its own proxy, and may or may not get
            // the game's headers.
            .max_redirects(0)
            .max_idle_connections(connections.saturating_mul(2))
            .max_idle_connections_per_host(connections)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_send_request(timeout)
            .timeout_recv_response(timeout)
            .timeout_per_read(timeout);
        #[cfg(feature = "https")]
        let config = config.tls_config(super::tls(options.root_certificates.as_deref())?);
        Ok(Self {
            agent: config.build().new_agent(),
            options: options.into(),
            proxies: Proxies::of_environment().into(),
            prepare: None,
            server: Arc::default(),
        })
    }

    /// Sends a request. The reply has bytes of the file, or says that the range is past its end.
    pub(super) fn get(&self, route: &Route, kind: &RequestKind) -> Result<Reply, Failure> {
        let request = self.request(route, false)?;
        let target = lock(&route.target).clone();
        if let Some(target) = target {
            match self.follow(route, &request, target, kind) {
                // A redirect's signature may have expired, or its mirror gone away.
                Err(Failure::Permanent(_) | Failure::Transient(_)) => route.forget_redirect(),
                result => return result.inspect_err(|_| route.forget_redirect()),
            }
        }
        match self.follow(route, &request, request.url.clone(), kind) {
            Err(Failure::Permanent(error))
                if error.kind() == ErrorKind::PermissionDenied && self.prepare.is_some() =>
            {
                let renewed = self.request(route, true)?;
                self.follow(route, &renewed, renewed.url.clone(), kind)
            }
            result => result,
        }
    }

    fn request<'a>(&self, route: &'a Route, was_refused: bool) -> Result<HttpRequest<'a>, Failure> {
        let mut request = HttpRequest::new(&route.name, route.url.clone(), was_refused);
        if let Some(prepare) = &self.prepare {
            prepare(&mut request).map_err(|error| {
                // The error's own kind, such as `NotFound`, would seem to be about the file.
                Failure::permanent(ErrorKind::Other, format!("cannot prepare the request: {error}"))
            })?;
        }
        Ok(request)
    }

    /// Sends `request` to `url`, and follows any redirects.
    fn follow(
        &self,
        route: &Route,
        request: &HttpRequest<'_>,
        mut url: Url,
        kind: &RequestKind,
    ) -> Result<Reply, Failure> {
        for _ in 0..=HttpOptions::MAX_REDIRECTS {
            self.server.wait_for_delay()?;
            let reply = self.send(request, &url, kind)?;
            self.server.has_answered.note();
            self.server.delay_requests(reply.retry_after().unwrap_or_default());
            let Some(location) = reply.location() else {
                let reply = reply.checked()?;
                *lock(&route.target) = Some(url).filter(|url| *url != request.url);
                return Ok(reply);
            };
            url = url.redirected(location).map_err(Failure::Permanent)?;
            reply.discard();
        }
        Err(Failure::permanent(ErrorKind::Other, "too many redirects"))
    }

    fn send(
        &self,
        request: &HttpRequest<'_>,
        url: &Url,
        kind: &RequestKind,
    ) -> Result<Reply, Failure> {
        let uri = url.without_password().map_err(Failure::Permanent)?;
        let mut call =
            if let RequestKind::Size = kind { self.agent.head(uri) } else { self.agent.get(uri) };
        let is_own = url.has_origin_of(&request.url);
        if let Some(headers) = call.headers_mut() {
            let authorization =
                url.authorization().or(request.url.authorization().filter(|_| is_own));
            headers.extend(authorization.map(|value| (header::AUTHORIZATION, value)));
            if is_own {
                headers.extend(request.headers.clone());
            }
        }
        call = call.header(header::ACCEPT_ENCODING, "identity");
        let mut most = self.options.max_download;
        if let RequestKind::Range(Range { start, end }) = *kind {
            call = call.header(header::RANGE, format!("bytes={start}-{}", end - 1));
            most = end - start;
        }
        let transfer = Duration::from_secs(most / HttpOptions::MIN_RATE);
        let limit = self.options.timeout + transfer.min(HttpOptions::MAX_TIMEOUT);
        let proxy = self.proxies.for_url(url).map_err(Failure::Permanent)?;
        let proxy_note = proxy
            .map(|it| format!(", through the {} proxy {}:{}", it.protocol(), it.host(), it.port()));
        let proxy_note = proxy_note.unwrap_or_default();
        match call.config().proxy(proxy.cloned()).timeout_recv_body(Some(limit)).build().call() {
            Ok(response) => Ok(Reply::new(response, kind, proxy_note, self.options.timeout)),
            Err(error) => Err(Failure::of_transport(error, &proxy_note)),
        }
    }
}

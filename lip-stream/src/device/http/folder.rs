//! The files below one URL, which share their connections and their cache.

use super::{
    HttpCache, HttpDevice, HttpOptions, HttpRequest, LocalBytes,
    cache::UrlRecord,
    client::{Client, RequestKind, Route},
    open::OpenedFile,
    proxy::Proxies,
    remote::RemoteFile,
    retry::{Failure, retry},
    url::Url,
    version::Version,
};
use crate::{
    archive::has_extension,
    device::{Folder, http_rules},
};
use lip::Error;
use std::{
    fmt,
    io::{self, ErrorKind},
    sync::Arc,
};

/// A folder on a web server. Its clones and its devices share one pool of connections.
#[derive(Clone)]
pub struct HttpFolder {
    client: Client,
    url: Url,
    cache: Option<HttpCache>,
}

/// How to treat a web page that is sent for another kind of file. Many hosts send their front page
/// for any name that they lack, and a hotel's network sends its login page.
#[derive(Clone, Copy, PartialEq)]
enum WebPage {
    IsTheFile,
    MeansAbsent,
}

impl HttpFolder {
    /// The folder at `url`. A query, such as a CDN's token, goes with every request. Nothing is
    /// sent until a file is opened.
    ///
    /// # Errors
    /// If `url` is not valid, or is an `https` one without that feature.
    pub fn new(url: &str) -> Result<Self, Error> {
        Self::with_options(url, HttpOptions::default())
    }

    /// As [`new`](Self::new), with other `options`.
    ///
    /// # Errors
    /// Also if an option is out of range.
    pub fn with_options(url: &str, options: HttpOptions) -> Result<Self, Error> {
        Ok(Self { url: Url::parse(url)?, client: Client::new(options)?, cache: None })
    }

    /// Keeps fetched blocks in `cache`, and opens files from there when the server is unreachable.
    #[must_use]
    pub fn with_cache(self, cache: HttpCache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Sends all requests through the proxy at `url`, whatever the environment says, or with `None`
    /// through none. The scheme is `http`, `https`, `socks4`, `socks4a`, `socks5` or `socks5h`.
    ///
    /// # Errors
    /// If `url` is not that of a proxy.
    pub fn with_proxy(mut self, url: Option<&str>) -> Result<Self, Error> {
        self.client.proxies = Proxies::given(url)?.into();
        Ok(self)
    }

    /// Calls `prepare` before each request, on the thread that reads, so that it can add headers or
    /// set a signed URL. If it returns an error, the read fails.
    ///
    /// ```
    /// # fn token(_: bool) -> std::io::Result<String> { Ok("secret".into()) }
    /// let build = lip_stream::device::HttpFolder::new("http://127.0.0.1:7878")?.on_request(|request| {
    ///     let token = token(request.was_refused())?; // a new one if the last has expired
    ///     request.set_header("Authorization", &format!("Bearer {token}"))
    /// });
    /// # Ok::<(), lip::Error>(())
    /// ```
    #[must_use]
    pub fn on_request(
        mut self,
        prepare: impl Fn(&mut HttpRequest<'_>) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.client.prepare = Some(Arc::new(prepare));
        self
    }

    /// Opens the file at the relative path `name`, which is plain text and not percent-encoded.
    ///
    /// # Errors
    /// As [`HttpDevice::open`], and if `name` has a `..` in it.
    pub fn open(&self, name: &str) -> Result<HttpDevice, Error> {
        self.open_as(name, WebPage::IsTheFile)
    }

    /// Opens the folder's own URL as a file.
    pub(super) fn open_itself(&self) -> Result<HttpDevice, Error> {
        self.open_route(Route::new("", self.url.clone()), WebPage::IsTheFile)
    }

    fn open_as(&self, name: &str, web_page: WebPage) -> Result<HttpDevice, Error> {
        let url = self.url.join(name).map_err(|error| Error::from(error).in_file(self))?;
        self.open_route(Route::new(name, url), web_page)
    }

    fn open_route(&self, route: Route, web_page: WebPage) -> Result<HttpDevice, Error> {
        let route = Arc::new(route);
        self.connect(&route, web_page).map_err(|error| Error::from(error).in_file(&route.url))
    }

    fn connect(&self, route: &Arc<Route>, web_page: WebPage) -> io::Result<HttpDevice> {
        // If URLs are trusted never to change, only the query can tell two builds apart.
        let name = || route.url.cache_name(self.client.options.immutable);
        let url_record = self.cache.as_ref().map(|cache| cache.url_record(&name()));
        let known =
            url_record.as_ref().and_then(|url_record| Some((url_record, url_record.version()?)));
        let from_cache = |(url_record, version): &(&UrlRecord, Version), is_offline| HttpDevice {
            local: LocalBytes::Cached(url_record.file(version)),
            remote: RemoteFile::new(self.client.clone(), route.clone(), version.clone(), None),
            is_offline,
        };
        if let Some(known @ (url_record, version)) = &known {
            match self.is_current(route, version) {
                Ok(Some(false)) => {}
                Ok(answer) => return Ok(from_cache(known, answer.is_none())),
                Err(error) => {
                    if error.kind() == ErrorKind::NotFound {
                        url_record.forget();
                    }
                    return Err(error);
                }
            }
        }
        let OpenedFile { remote, head, has_validator, is_web_page } =
            OpenedFile::request(&self.client, route, url_record.is_some())?;
        let is_substitute_page = is_web_page
            && !["html", "htm", "xhtml"].iter().any(|it| has_extension(&route.name, it));
        let local = match (&url_record, &known) {
            (_, Some(known)) if is_substitute_page => return Ok(from_cache(known, true)),
            _ if is_substitute_page && web_page == WebPage::MeansAbsent => {
                return Err(http_rules::web_page_instead());
            }
            (Some(url_record), _) if !is_substitute_page && has_validator => {
                LocalBytes::Cached(url_record.begin(&remote.version, &head))
            }
            (Some(url_record), _) if !is_substitute_page => {
                url_record.refuse(format!("{} has no strong ETag or Last-Modified", route.url));
                LocalBytes::Head(head)
            }
            _ => LocalBytes::Head(head),
        };
        Ok(HttpDevice { remote, local, is_offline: false })
    }

    /// Whether the server still has `version`, or `None` if the server is unreachable.
    ///
    /// A server that has not answered recently gets one try, without retries. If that fails, files
    /// that are opened soon afterwards do not ask at all.
    fn is_current(&self, route: &Route, version: &Version) -> io::Result<Option<bool>> {
        let Client { options, server, .. } = &self.client;
        if options.immutable {
            return Ok(Some(true));
        }
        if server.was_unreachable.within(options.timeout) || server.is_delayed() {
            return Ok(None);
        }
        let should_not_retry =
            || server.is_delayed() || !server.has_answered.within(options.timeout);
        let ask = || match self.client.get(route, &RequestKind::Range(0..1)) {
            Err(Failure::Transient(error) | Failure::Busy(error)) if should_not_retry() => {
                Err(Failure::Permanent(error))
            }
            answer => answer,
        };
        match retry(options, ask) {
            Ok(reply) => {
                let is_current = version.matches(&reply);
                reply.discard();
                Ok(Some(is_current))
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) =>
            {
                Err(error)
            }
            Err(_) => {
                server.was_unreachable.note();
                Ok(None)
            }
        }
    }
}

/// If the server sends a web page for a name that has no HTML extension, the file counts as absent.
impl From<HttpFolder> for Folder {
    fn from(server: HttpFolder) -> Self {
        let location = server.to_string();
        let mut folder =
            Self::new(&location, move |name| server.open_as(name, WebPage::MeansAbsent));
        folder.times_out = true;
        folder
    }
}

/// Prints the folder's URL, without password and query.
impl fmt::Display for HttpFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.url.fmt(f)
    }
}

impl fmt::Debug for HttpFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpFolder").field(&self.url).finish()
    }
}

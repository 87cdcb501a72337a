//! The files below one URL, which share their connections.

use super::{HttpDevice, HttpOptions, client::Client, url::Url};
use lip::Error;
use std::{fmt, sync::Arc};

/// A folder on a web server. Its clones and its devices share one pool of connections.
#[derive(Clone)]
pub struct HttpFolder {
    pub(super) client: Arc<Client>,
    pub(super) url: Url,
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
        let url = Url::parse(url)?;
        Ok(Self { client: Arc::new(Client::new(&url, options)?), url })
    }

    /// Opens the file at the relative path `name`, which is plain text and not percent-encoded.
    ///
    /// # Errors
    /// As [`HttpDevice::open`], and if `name` has a `..` in it.
    pub fn open(&self, name: &str) -> Result<HttpDevice, Error> {
        let url = self.url.join(name).map_err(|error| Error::from(error).in_file(self))?;
        HttpDevice::connect(&self.client, url)
    }
}

/// Its URL, without password and query.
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

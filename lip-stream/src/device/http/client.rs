//! Sends requests over a pool of connections that stay open.

use super::{HttpOptions, reply::Reply, retry::Failure, url::Url};
use std::{io, ops::Range, time::Duration};
use ureq::{Agent, config::Config, http::header};

pub(super) struct Client {
    agent: Agent,
    pub(super) options: HttpOptions,
}

impl Client {
    /// A client for `base` and the files below it.
    pub(super) fn new(base: &Url, mut options: HttpOptions) -> io::Result<Self> {
        if options.timeout.is_zero() {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "`timeout` must be above zero",
            ));
        }
        options.timeout = options.timeout.min(HttpOptions::MAX_TIMEOUT);
        let (timeout, connections) = (Some(options.timeout), options.connections.get() as usize);
        let mut config = Config::builder()
            .user_agent(concat!("lip-stream/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .https_only(base.is_secure())
            .max_redirects(HttpOptions::MAX_REDIRECTS)
            .max_idle_connections(connections.saturating_mul(2))
            .max_idle_connections_per_host(connections)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_send_request(timeout)
            .timeout_recv_response(timeout)
            .timeout_per_read(timeout);
        if base.is_loopback() {
            config = config.proxy(None);
        }
        #[cfg(feature = "https")]
        let config = config.tls_config(tls(options.root_certificates.as_deref())?);
        Ok(Self { agent: config.build().new_agent(), options })
    }

    /// Asks for `bytes`, which is not empty, or else for the whole file.
    pub(super) fn get(&self, url: &Url, bytes: Option<Range<u64>>) -> Result<Reply, Failure> {
        let mut request = self.agent.get(&url.0).header(header::ACCEPT_ENCODING, "identity");
        let mut most = self.options.max_download;
        if let Some(Range { start, end }) = bytes {
            request = request.header(header::RANGE, format!("bytes={start}-{}", end - 1));
            most = end - start;
        }
        let transfer = Duration::from_secs(most / HttpOptions::MIN_RATE);
        let limit = self.options.timeout + transfer.min(HttpOptions::MAX_TIMEOUT);
        let response = request.config().timeout_recv_body(Some(limit)).build().call();
        Reply::new(response.map_err(Failure::of_transport)?, self.options.timeout)
    }
}

/// TLS that trusts the certificates in the PEM text `roots`, or else Mozilla's.
#[cfg(feature = "https")]
pub fn tls(roots: Option<&str>) -> io::Result<ureq::tls::TlsConfig> {
    use rustls::crypto::{CryptoProvider, ring};
    use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

    let provider = CryptoProvider::get_default().cloned();
    #[allow(deprecated, reason = "ring builds quickly, and an engine can install another provider")]
    let provider = provider.unwrap_or_else(|| ring::default_provider().into());
    let config = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
    let Some(pem) = roots else { return Ok(config.build()) };
    let pem = pem.trim_start_matches('\u{feff}').as_bytes();
    let certificates = parse_pem(pem).map_while(Result::ok).filter_map(|item| match item {
        PemItem::Certificate(certificate) => Some(certificate),
        _ => None,
    });
    let certificates: Vec<_> = certificates.collect();
    if certificates.is_empty() {
        let message = "`root_certificates` holds no certificate in PEM form";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(config.root_certs(RootCerts::new_with_certs(&certificates)).build())
}

//! A cache on a web server: `GET` and `PUT` of `ac/KEY` and `cas/DIGEST`.

use super::Area;
use crate::engine::digest::Digest;
use anyhow::{Context, Result, bail, ensure};
use std::{fmt, io::Read, time::Duration};
use ureq::{
    Agent,
    http::{StatusCode, Uri},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

/// The slowest transfer that is accepted, in bytes a second. With a slower server, cooking is
/// quicker than fetching.
const MIN_BYTES_PER_SECOND: u64 = 100_000;

const IDLE_CONNECTIONS: usize = 64;

#[derive(Clone)]
pub(super) struct Server {
    pub(super) url: String,
    /// The URL without its user and password.
    display_url: String,
    agent: Agent,
}

impl Server {
    /// `certificates` is PEM text with the root certificates to trust in place of Mozilla's.
    pub(super) fn new(url: &str, certificates: Option<&str>) -> Result<Self> {
        let url = url.trim().trim_end_matches('/');
        let uri: Uri = url.parse().context("the cache's URL is not valid")?;
        let (scheme, host) =
            (uri.scheme_str().unwrap_or_default(), uri.authority().map_or("", |it| it.as_str()));
        let display_url =
            format!("{scheme}://{}{}", host.rsplit('@').next().unwrap_or(host), uri.path());
        match scheme {
            "http" => {}
            "https" => ensure!(
                cfg!(feature = "https"),
                "{display_url}: a cache over TLS needs the feature `https`"
            ),
            _ => bail!("{display_url}: a cache is a folder, or starts with http:// or https://"),
        }
        ensure!(uri.query().is_none(), "{display_url}: a cache's URL cannot have a query");
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .max_idle_connections(IDLE_CONNECTIONS)
            .max_idle_connections_per_host(IDLE_CONNECTIONS);
        #[cfg(feature = "https")]
        let config = config.tls_config(lip_stream::device::tls(certificates)?);
        ensure!(
            certificates.is_none() || scheme == "https",
            "{display_url}: certificates are of use only with https://"
        );
        Ok(Self { url: url.into(), display_url, agent: config.build().into() })
    }

    fn entry_url(&self, area: Area, key: Digest) -> String {
        format!("{}/{}/{key}", self.url, area.name())
    }

    pub(super) fn get(&self, area: Area, key: Digest, size: u64) -> Result<Option<impl Read>> {
        let request = self.agent.get(self.entry_url(area, key)).config();
        let request = request
            .timeout_recv_response(Some(ANSWER_TIMEOUT))
            .timeout_global(Some(transfer_timeout(size)));
        let response = request.build().call()?;
        let (status, mut body) = (response.status(), response.into_body().into_reader());
        if status == StatusCode::NOT_FOUND {
            // Read the body, since the connection can only be reused after that.
            _ = std::io::copy(&mut body.by_ref().take(1 << 16), &mut std::io::sink());
            return Ok(None);
        }
        ensure!(status == StatusCode::OK, "it answers {status}");
        Ok(Some(body))
    }

    pub(super) fn put(&self, area: Area, key: Digest, bytes: &[u8]) -> Result<()> {
        let request = self.agent.put(self.entry_url(area, key)).config();
        let mut response = request
            .timeout_global(Some(transfer_timeout(bytes.len() as u64)))
            .build()
            .send(bytes)?;
        _ = response.body_mut().read_to_vec();
        ensure!(response.status().is_success(), "it answers {}", response.status());
        Ok(())
    }
}

fn transfer_timeout(size: u64) -> Duration {
    ANSWER_TIMEOUT + Duration::from_secs(size / MIN_BYTES_PER_SECOND)
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.display_url)
    }
}

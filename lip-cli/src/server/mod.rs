//! The HTTP server of `lip serve`: takes connections, and keeps each open for its requests.

mod answer;
mod folder;

use answer::Site;
use anyhow::{Context, Result};
use folder::ServedFolder;
use hyper::{header::HeaderValue, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::{
    io,
    net::{SocketAddr, TcpListener},
    path::Path,
    sync::Arc,
    time::Duration,
};
use tokio::net::TcpStream;
use tokio_io_timeout::TimeoutStream;

/// The most bytes of a request's line and headers.
const MAX_REQUEST_SIZE: usize = 64 << 10;

/// The pause after `accept` has failed, which is mostly for lack of file handles.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct ServerOptions {
    pub(crate) logs: bool,
    /// The origins of the web pages that may read the files, or `*`.
    pub(crate) origins: Vec<HeaderValue>,
    /// How long a client may take over its next request, or leave an answer unread.
    pub(crate) timeout: Duration,
}

pub(crate) struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

impl Server {
    pub(crate) fn bind(folder: &Path, address: SocketAddr, options: ServerOptions) -> Result<Self> {
        let folder = ServedFolder::new(folder).with_context(|| folder.display().to_string())?;
        let listener = TcpListener::bind(address).with_context(|| {
            format!("cannot listen on {address} (choose another --port or --bind)")
        })?;
        let is_on_loopback = address.ip().to_canonical().is_loopback();
        Ok(Self { listener, site: Site::new(folder, is_on_loopback, options).into() })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until the process ends.
    pub(crate) fn run(self) -> Result<()> {
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        _ = tokio::spawn(serve_connection(stream, self.site.clone()))
                    }
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                }
            }
        })
    }
}

async fn serve_connection(stream: TcpStream, site: Arc<Site>) {
    let timeout = site.options.timeout;
    // Otherwise a short body waits for the client to acknowledge its headers.
    _ = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(timeout));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout).max_header_size(MAX_REQUEST_SIZE);
    let service = service_fn(|request| site.answer(request));
    // A client that goes away, or does not speak HTTP, ends only its own connection.
    _ = http.half_close(true).serve_connection(TokioIo::new(Box::pin(stream)), service).await;
}

//! `lip serve`.

use crate::{
    output::Destination,
    server::{Server, ServerOptions},
};
use anyhow::{Result, ensure};
use clap::Args;
use hyper::{Uri, header::HeaderValue};
use std::{
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
    time::Duration,
};

/// Serve a build over HTTP, for a game to stream from.
#[derive(Args)]
pub(crate) struct Serve {
    /// The folder whose files are served.
    folder: PathBuf,
    /// The address to listen on. With 0.0.0.0, anyone who can reach this machine can read the files.
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// The port to listen on, or 0 for any that is free.
    #[arg(short, long, default_value_t = 7878)]
    port: u16,
    /// Let web pages from this origin read the files, such as http://localhost:8080, or from any with '*'.
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    #[allow(rustdoc::bare_urls, reason = "this is the command's help")]
    cors: Vec<HeaderValue>,
    /// Close a connection that sends no request, or reads nothing of an answer, for this long.
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Do not list the requests on standard error.
    #[arg(short, long)]
    quiet: bool,
}

impl Serve {
    pub(super) fn run(self) -> Result<()> {
        let timeout = Duration::from_secs(self.timeout.into());
        let options = ServerOptions { logs: !self.quiet, origins: self.cors, timeout };
        let server = Server::bind(&self.folder, (self.bind, self.port).into(), options)?;
        let address = server.address()?;
        Destination::default().write(|out| Ok(writeln!(out, "Serving at http://{address}/")?))?;
        server.run()
    }
}

/// An origin as a browser sends it.
fn origin(text: &str) -> Result<HeaderValue> {
    let text = text.trim().trim_end_matches('/').to_lowercase();
    let is_origin =
        |uri: Uri| uri.scheme().is_some() && uri.path_and_query().is_none_or(|it| it == "/");
    ensure!(
        text == "*" || text.parse().is_ok_and(is_origin),
        "an origin is like http://localhost:8080, or '*'"
    );
    Ok(text.try_into()?)
}

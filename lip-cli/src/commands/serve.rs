//! `lip serve`.

use crate::{output::Destination, server::Server};
use anyhow::Result;
use clap::Args;
use std::{
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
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
    /// Do not list the requests on standard error.
    #[arg(short, long)]
    quiet: bool,
}

impl Serve {
    pub(super) fn run(self) -> Result<()> {
        let server = Server::bind(&self.folder, (self.bind, self.port).into(), !self.quiet)?;
        let address = server.address()?;
        Destination::default().write(|out| Ok(writeln!(out, "Serving at http://{address}/")?))?;
        server.run()
    }
}

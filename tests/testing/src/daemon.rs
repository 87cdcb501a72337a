//! A server that one test runs: on a free port of loopback, with a folder of its own.

use std::{
    fs,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(60);

/// The file in its folder where a server is to write its process id.
pub(crate) const ID_FILE: &str = "server.pid";

/// A running server, which is killed when it is dropped. Its methods panic if they fail.
pub struct Daemon {
    program: PathBuf,
    arguments: Vec<String>,
    pub(crate) folder: TempDir,
    address: SocketAddr,
    process: Option<Child>,
}

impl Daemon {
    /// Starts `program` with the arguments that `configure` gives for a folder and an address.
    pub(crate) fn start(
        program: &str,
        configure: impl Fn(&Path, SocketAddr) -> String,
    ) -> Option<Self> {
        let (program, folder) = (crate::background_program(program)?, tempfile::tempdir().unwrap());
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let mut daemon = Self { program, arguments: Vec::new(), folder, address, process: None };
        // Another process may take the port before the server does.
        let has_started = (0..3).any(|_| {
            daemon.address = TcpListener::bind(address).unwrap().local_addr().unwrap();
            let arguments = configure(daemon.folder.path(), daemon.address);
            daemon.arguments = arguments.split_whitespace().map(String::from).collect();
            daemon.spawn()
        });
        assert!(has_started, "{}", daemon.errors());
        Some(daemon)
    }

    /// Where it listens.
    #[must_use]
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The `http` URL of `path`, which has no leading slash.
    #[must_use]
    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    /// The text of a file in its folder.
    #[must_use]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    /// Kills it, which drops every connection, and starts it again on the same port.
    pub fn restart(&mut self) {
        self.kill();
        assert!(self.spawn(), "{}", self.errors());
    }

    /// Kills it. Its port then refuses connections.
    pub fn kill(&mut self) {
        let Some(mut process) = self.process.take() else { return };
        // Wine starts a program of its host, but has no handle for it.
        if process.kill().is_err() {
            _ = Command::new("/bin/kill").args(["-9", self.read(ID_FILE).trim()]).status();
            wait_until(|| !self.is_listening());
        }
        _ = process.wait();
    }

    fn is_listening(&self) -> bool {
        TcpStream::connect(self.address).is_ok()
    }

    /// Returns whether it listens.
    fn spawn(&mut self) -> bool {
        let folder = self.folder.path();
        _ = fs::remove_file(folder.join(ID_FILE));
        let log = fs::File::create(folder.join("error.log")).unwrap();
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder).stdin(Stdio::null());
        let mut process = command.stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let is_up = || !self.read(ID_FILE).is_empty() && self.is_listening();
        wait_until(|| is_up() || process.try_wait().is_ok_and(|status| status.is_some()));
        let has_started = is_up();
        self.process = Some(process);
        if !has_started {
            self.kill();
        }
        has_started
    }

    fn errors(&self) -> String {
        format!("{} did not start: {}", self.program.display(), self.read("error.log"))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Returns whether `condition` has come true within a minute.
pub fn wait_until(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(2));
    }
    true
}

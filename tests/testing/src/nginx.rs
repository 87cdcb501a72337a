//! Runs nginx for one test: on a free port of loopback, with its own folder and configuration.

use std::{
    fs,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::{Duration, Instant, SystemTime},
};
use tempfile::TempDir;

const STARTUP_LIMIT: Duration = Duration::from_secs(30);

/// A running server, which ends when it is dropped. Its methods panic if they fail.
pub struct Nginx {
    program: PathBuf,
    folder: TempDir,
    address: SocketAddr,
    process: Child,
}

/// A line of the access log.
#[derive(Debug, PartialEq, Eq)]
pub struct Request {
    /// The serial number of the connection that it came on.
    pub connection: u64,
    /// The status of its answer.
    pub status: u16,
    /// Its path and query, as they were sent.
    pub target: String,
    /// Its `Range` header, or `-`.
    pub range: String,
}

impl Nginx {
    /// Serves an empty folder, with `directives` added to the `server` block.
    ///
    /// Without nginx, this says that the test is skipped and returns `None`, or panics if `CI` is set.
    #[must_use]
    pub fn start(directives: &str) -> Option<Self> {
        Self::listen("", directives)
    }

    /// As [`start`](Self::start), but over TLS. It also returns the server's own certificate, as PEM.
    #[must_use]
    pub fn start_tls(directives: &str) -> Option<(Self, String)> {
        let keys = tempfile::tempdir().unwrap();
        let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout key -out cert";
        let made = Command::new(crate::program("openssl")?)
            .args(arguments.split(' '))
            .current_dir(&keys)
            .output();
        assert!(made.unwrap().status.success());
        let folder = keys.path().display();
        let nginx = Self::listen(
            "ssl",
            &format!(
                "ssl_certificate {folder}/cert; ssl_certificate_key {folder}/key; {directives}"
            ),
        )?;
        Some((nginx, fs::read_to_string(keys.path().join("cert")).unwrap()))
    }

    fn listen(flags: &str, directives: &str) -> Option<Self> {
        let program = crate::program("nginx")?;
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("files")).unwrap();
        // Another process may take the port before nginx does.
        let started = (0..3).find_map(|_| {
            let address =
                TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap();
            let server = format!("listen {address} {flags}; {directives}");
            fs::write(folder.path().join("nginx.conf"), configuration(&server)).unwrap();
            Some((address, spawn(&program, folder.path())?))
        });
        let (address, process) = started.unwrap_or_else(|| panic!("{}", errors(folder.path())));
        Some(Self { program, folder, address, process })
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

    /// The folder that it serves.
    #[must_use]
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("files")
    }

    /// Adds or replaces a file, and dates it to a second of its own in the past.
    pub fn publish(&self, name: &str, bytes: &[u8]) {
        static SECONDS: AtomicU64 = AtomicU64::new(1_700_000_000);
        let date = Duration::from_secs(SECONDS.fetch_add(1, Ordering::Relaxed));
        let (mut file, path) =
            (tempfile::NamedTempFile::new_in(&self.folder).unwrap(), self.root());
        file.write_all(bytes).unwrap();
        file.as_file().set_modified(SystemTime::UNIX_EPOCH + date).unwrap();
        fs::create_dir_all(path.join(name).parent().unwrap()).unwrap();
        file.persist(path.join(name)).unwrap();
    }

    /// The requests that it has finished with.
    #[must_use]
    pub fn requests(&self) -> Vec<Request> {
        // It has one thread, so what came before is logged by the time that this is answered.
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.write_all(b"GET /.unlogged HTTP/1.0\r\n\r\n").unwrap();
        io::copy(&mut stream, &mut io::sink()).unwrap();
        let log = fs::read_to_string(self.folder.path().join("access.log")).unwrap();
        let request = |line: &str| {
            let mut fields = line.splitn(4, ' ');
            let (connection, status) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
            let (target, range) = (fields.next()?.into(), fields.next()?.into());
            Some(Request { connection, status, target, range })
        };
        log.lines().map(|line| request(line).expect(line)).collect()
    }

    /// Kills it, which drops every connection, and starts it again on the same port.
    pub fn restart(&mut self) {
        self.kill();
        let process = spawn(&self.program, self.folder.path());
        self.process = process.unwrap_or_else(|| panic!("{}", errors(self.folder.path())));
    }

    fn kill(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.kill();
    }
}

fn configuration(server: &str) -> String {
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let temporary = temporary.map(|kind| format!("{kind}_temp_path temporary;")).join(" ");
    format!(
        "daemon off; master_process off; pid nginx.pid; error_log stderr;
         events {{}}
         http {{
             {temporary}
             default_type application/octet-stream;
             log_format short '$connection $status $request_uri $http_range';
             access_log access.log short;
             server {{
                 root files;
                 location = /.unlogged {{ access_log off; return 204; }}
                 {server}
             }}
         }}"
    )
}

/// Returns once it listens, which is when it writes its process id, or else when it has ended.
fn spawn(program: &Path, folder: &Path) -> Option<Child> {
    let (id_file, started) = (folder.join("nginx.pid"), Instant::now());
    _ = fs::remove_file(&id_file);
    let mut command = Command::new(program);
    command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder).stdin(Stdio::null());
    let log = fs::File::create(folder.join("error.log")).unwrap();
    let mut process = command.stdout(Stdio::null()).stderr(log).spawn().unwrap();
    while !id_file.exists() {
        if process.try_wait().unwrap().is_some() || started.elapsed() > STARTUP_LIMIT {
            _ = process.kill();
            _ = process.wait();
            return None;
        }
        thread::sleep(Duration::from_millis(2));
    }
    Some(process)
}

fn errors(folder: &Path) -> String {
    format!("nginx did not start: {}", fs::read_to_string(folder.join("error.log")).unwrap())
}

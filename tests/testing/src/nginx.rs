//! Runs nginx for one test, with a configuration of its own.

use crate::daemon::{Daemon, ID_FILE, wait_until};
use std::{
    fs,
    io::{self, Write},
    net::TcpStream,
    ops::{Deref, DerefMut},
    path::PathBuf,
    process::{Command, Stdio},
    sync::atomic::{AtomicU32, Ordering},
    time::{Duration, SystemTime},
};

/// A running nginx. Its methods panic if they fail.
pub struct Nginx(Daemon);

/// A line of the access log.
#[derive(Debug, PartialEq, Eq)]
pub struct Request {
    /// The serial number of the connection that it came on.
    pub connection: u64,
    /// The status of its answer.
    pub status: u16,
    /// Its path and query, as they were sent.
    pub target: String,
    /// The bytes of its answer's body that were sent.
    pub bytes: u64,
    /// Its `Range` header, or `-`.
    pub range: String,
}

impl Nginx {
    /// Serves an empty folder, with `directives` added to the `server` block.
    ///
    /// Without nginx, this says that the test is skipped and returns `None`, or panics if `CI` is set.
    #[must_use]
    pub fn start(directives: &str) -> Option<Self> {
        Self::listen("", directives, &[])
    }

    /// As [`start`](Self::start), but over TLS. It also returns the server's own certificate, as PEM.
    #[must_use]
    pub fn start_tls(directives: &str) -> Option<(Self, String)> {
        let keys = tempfile::tempdir().unwrap();
        let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout key -out cert";
        let mut openssl = Command::new(crate::background_program("openssl")?);
        _ = openssl
            .args(arguments.split_whitespace())
            .current_dir(&keys)
            .stderr(Stdio::null())
            .status();
        let read = |name| fs::read_to_string(keys.path().join(name)).unwrap_or_default();
        // Wine cannot wait for a program of its host.
        assert!(wait_until(|| read("cert").contains("END CERTIFICATE")), "openssl has failed");
        let directives = format!("ssl_certificate cert; ssl_certificate_key key; {directives}");
        let files = ["cert", "key"].map(|name| (name, read(name)));
        Some((Self::listen("ssl", &directives, &files)?, read("cert")))
    }

    fn listen(flags: &str, directives: &str, files: &[(&str, String)]) -> Option<Self> {
        let daemon = Daemon::start("nginx", |folder, address| {
            fs::create_dir_all(folder.join("files")).unwrap();
            files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
            let server = format!("listen {address} {flags}; {directives}");
            fs::write(folder.join("nginx.conf"), configuration(&server)).unwrap();
            "-e stderr -c nginx.conf -p .".into()
        });
        daemon.map(Self)
    }

    /// The folder that it serves.
    #[must_use]
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("files")
    }

    /// Adds or replaces a file, and dates it to a second of its own in the past.
    pub fn publish(&self, name: &str, bytes: &[u8]) {
        static SECONDS: AtomicU32 = AtomicU32::new(1_700_000_000);
        let date = Duration::from_secs(SECONDS.fetch_add(1, Ordering::Relaxed).into());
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
        let mut stream = TcpStream::connect(self.address()).unwrap();
        stream.write_all(b"GET /.probe HTTP/1.0\r\n\r\n").unwrap();
        io::copy(&mut stream, &mut io::sink()).unwrap();
        let log = self.read("access.log");
        let request = |line: &str| {
            let mut fields = line.splitn(5, ' ');
            let (connection, status) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
            let bytes = fields.next()?.parse().ok()?;
            let (target, range) = (fields.next()?.into(), fields.next()?.into());
            Some(Request { connection, status, target, bytes, range })
        };
        let requests = log.lines().map(|line| request(line).expect(line));
        requests.filter(|request| request.target != "/.probe").collect()
    }
}

impl Deref for Nginx {
    type Target = Daemon;

    fn deref(&self) -> &Daemon {
        &self.0
    }
}

impl DerefMut for Nginx {
    fn deref_mut(&mut self) -> &mut Daemon {
        &mut self.0
    }
}

fn configuration(server: &str) -> String {
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let temporary = temporary.map(|kind| format!("{kind}_temp_path temporary;")).join(" ");
    format!(
        "daemon off; master_process off; pid {ID_FILE}; error_log stderr;
         events {{}}
         http {{
             {temporary}
             default_type application/octet-stream;
             log_not_found off;
             log_format short '$connection $status $body_bytes_sent $request_uri $http_range';
             access_log access.log short;
             server {{
                 root files;
                 {server}
             }}
         }}"
    )
}

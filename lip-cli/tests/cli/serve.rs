//! `lip serve`, on a free port of loopback.

use crate::folder::Folder;
use lip_stream::device::{Device, HttpFolder};
use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::TcpStream,
    process::{Child, Stdio},
    time::{Duration, SystemTime},
};

/// Serves `build`, which holds `digits`. Beside that folder lies `secret`.
struct Served {
    folder: Folder,
    process: Child,
    address: String,
}

impl Served {
    fn start() -> Self {
        Self::with(&[])
    }

    fn with(options: &[&str]) -> Self {
        let folder = Folder::new();
        fs::create_dir_all(folder.path("build/inner")).unwrap();
        fs::write(folder.path("build/digits"), "0123456789").unwrap();
        fs::write(folder.path("secret"), "hidden").unwrap();
        let mut command = folder.command(&["serve", "build", "--port", "0"]);
        let log = fs::File::create(folder.path("log")).unwrap();
        let mut process = command.args(options).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let address = line.trim_start_matches("Serving at http://").trim_end_matches('/').into();
        Self { folder, process, address }
    }

    /// Sends `text` on one connection, and returns all that comes back.
    fn exchange(&self, text: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        stream.write_all(text.replace('\n', "\r\n").as_bytes()).unwrap();
        io::read_to_string(stream).unwrap()
    }

    /// The status and the body. Each of `headers` ends with a line break.
    fn ask(&self, request: &str, headers: &str) -> (u16, String) {
        let answer = self.exchange(&format!("{request} HTTP/1.1\nConnection: close\n{headers}\n"));
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn publish(&self, name: &str, bytes: &[u8], second: u64) {
        let mut file = fs::File::create(self.folder.path(&format!("build/{name}"))).unwrap();
        file.write_all(bytes).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(second)).unwrap();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn a_game_streams_from_it_and_sees_a_file_change() {
    let (served, name) = (Served::start(), "inner/塔 50%+#.lip");
    assert!(served.address.starts_with("127.0.0.1:"));
    let content: Vec<_> = (0..200_000_u32).flat_map(u32::to_le_bytes).collect();
    served.publish(name, &content, 1);
    served.publish("empty", b"", 1);

    let build = HttpFolder::new(&format!("http://{}", served.address)).unwrap();
    let (device, mut bytes) = (build.open(name).unwrap(), vec![0; 700_000]);
    device.read_exact_at(100_000, &mut bytes).unwrap();
    assert!(bytes == content[100_000..] && !device.is_downloaded());
    assert_eq!(["empty", "digits"].map(|name| build.open(name).unwrap().size()), [0, 10]);

    served.publish(name, &content, 2);
    let error = device.read_exact_at(100_000, &mut bytes).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::StaleNetworkFileHandle);
}

#[test]
fn ranges_are_served_and_those_that_cannot_be_are_ignored_or_refused() {
    let served = Served::start();
    let cases = [
        ("bytes=2-4", 206, "234"),
        ("bytes=7-", 206, "789"),
        ("bytes=-2", 206, "89"),
        ("bytes=8-99", 206, "89"),
        ("bytes=0-1,4-5", 200, "0123456789"),
        ("lines=2-4", 200, "0123456789"),
        ("bytes=10-", 416, ""),
        ("bytes=4-2", 416, ""),
    ];
    for (range, status, body) in cases {
        let found = served.ask("GET /digits", &format!("Range: {range}\n"));
        assert_eq!(found, (status, body.into()), "{range}");
    }
    served.publish("empty", b"", 1);
    assert_eq!(served.ask("GET /empty", "Range: bytes=0-9\n"), (200, String::new()));
}

#[test]
fn validators_decide_conditional_requests() {
    let served = Served::start();
    let head = served.exchange("HEAD /digits HTTP/1.0\n\n");
    assert!(head.contains("content-length: 10\r\n") && head.ends_with("\r\n\r\n"), "{head}");
    let tag = head.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    let status = |header: &str, tag: &str| {
        served.ask("GET /digits", &format!("Range: bytes=2-4\n{header}: {tag}\n")).0
    };
    let headers = ["If-Range", "If-Match", "If-None-Match"];
    assert_eq!(headers.map(|header| status(header, tag)), [206, 206, 304]);
    assert_eq!(headers.map(|header| status(header, "\"old\"")), [200, 412, 206]);
}

#[test]
fn one_connection_takes_many_requests_and_each_is_listed_as_text() {
    let served = Served::start();
    let answers = served.exchange(
        "GET /digits HTTP/1.1\nRange: bytes=2-4\n\nGET /a\u{9b}b HTTP/1.1\n\n\
         DELETE /digits HTTP/1.1\nConnection: close\n\n",
    );
    assert_eq!(answers.matches("HTTP/1.1 ").count(), 3);
    let log = String::from_utf8(served.folder.read("log")).unwrap();
    assert_eq!(log, "206 GET /digits bytes 2-4/10\n404 GET /a\\u{9b}b\n405 DELETE /digits\n");
}

#[test]
fn only_files_inside_the_folder_are_found() {
    let served = Served::start();
    let (absolute, long) = (served.folder.path("secret").display().to_string(), "a".repeat(5000));
    let outside =
        ["../secret", "inner/../../secret", "%2e%2e/secret", "..%2fsecret", "..%5csecret"];
    let odd = ["%252e%252e/secret", "%c0%ae%c0%ae/secret", "digits%00", "digits/a", "", "inner"];
    let encoded = absolute.replace('/', "%2f");
    for path in outside.into_iter().chain(odd).chain([&*absolute, &encoded, &long]) {
        for method in ["GET", "HEAD"] {
            assert_eq!(served.ask(&format!("{method} /{path}"), "").0, 404, "{method} {path}");
        }
    }
}

#[cfg(unix)]
#[test]
fn links_work_inside_the_folder_and_never_lead_out() {
    let served = Served::start();
    let links = [
        ("../digits".into(), "inner/near"),
        ("../secret".into(), "out"),
        ("..".into(), "up"),
        (served.folder.path("secret"), "far"),
    ];
    for (target, name) in links {
        std::os::unix::fs::symlink(target, served.folder.path("build").join(name)).unwrap();
    }
    assert_eq!(served.ask("GET /inner/near", ""), (200, "0123456789".into()));
    for request in ["GET /out", "HEAD /out", "GET /up/secret", "GET /up/absent", "GET /far"] {
        assert_eq!(served.ask(request, "").0, 403, "{request}");
    }
}

#[test]
fn on_loopback_it_answers_to_no_other_name() {
    let served = Served::start();
    let hosts = ["LocalHost:1", "127.0.0.1", "[::1]:1", "page.invalid", "localhost.invalid"];
    let statuses = hosts.map(|host| served.ask("GET /digits", &format!("Host: {host}\n")).0);
    assert_eq!(statuses, [200, 200, 200, 403, 403]);
}

#[test]
fn it_outlives_a_bad_request_and_a_folder_that_is_built_anew() {
    let served = Served::start();
    assert!(served.exchange("\x01 nonsense\n\n").starts_with("HTTP/1.1 400"));
    fs::remove_dir_all(served.folder.path("build")).unwrap();
    assert_eq!(served.ask("GET /digits", "").0, 404);
    fs::create_dir(served.folder.path("build")).unwrap();
    served.publish("digits", b"new", 1);
    assert_eq!(served.ask("GET /digits", ""), (200, "new".into()));
}

#[test]
fn a_request_over_64_kib_is_refused() {
    let served = Served::start();
    let status = |size| served.ask("GET /digits", &format!("Filler: {}\n", "a".repeat(size))).0;
    assert_eq!([65_400, 65_500].map(status), [200, 431]);
}

#[test]
fn a_missing_folder_or_a_taken_port_is_named() {
    let served = Served::start();
    let port = served.address.rsplit(':').next().unwrap();
    for folder in ["absent", "secret"] {
        let message = served.folder.error(&["serve", folder, "--port", port]);
        assert!(message.starts_with(&format!("error: {folder}: ")), "{message}");
    }
    let message = served.folder.error(&["serve", "build", "--port", port]);
    assert!(message.contains(&format!("cannot listen on {}", served.address)), "{message}");
}

#[test]
fn a_folder_gives_its_index_page() {
    let served = Served::start();
    assert_eq!(served.ask("GET /", "").0, 404);
    served.publish("index.html", b"front", 1);
    served.publish("inner/index.html", b"inner", 1);
    assert_eq!(served.ask("GET /?level=2", ""), (200, "front".into()));
    assert_eq!(served.ask("GET /inner/", ""), (200, "inner".into()));
}

#[test]
fn only_the_pages_that_are_named_may_read() {
    let allowed = |served: &Served, method: &str, origin: &str| {
        let answer = served.exchange(&format!("{method} /digits HTTP/1.0\nOrigin: {origin}\n\n"));
        let value = answer.lines().find_map(|it| it.strip_prefix("access-control-allow-origin: "));
        value
            .filter(|_| answer.contains(" 200 OK") && answer.contains("expose-headers: *"))
            .map(String::from)
    };
    let (page, other) = ("http://localhost:8080", "http://localhost:9090");
    let served = Served::with(&["--cors", "http://LocalHost:8080/"]);
    for method in ["GET", "OPTIONS"] {
        assert_eq!(allowed(&served, method, page).as_deref(), Some(page));
        assert_eq!(allowed(&served, method, other), None);
    }
    assert_eq!(allowed(&Served::with(&["--cors", "*"]), "GET", other).as_deref(), Some("*"));
    assert_eq!(allowed(&Served::start(), "GET", page), None);
    let refused =
        served.folder.command(&["serve", "build", "--cors", "localhost"]).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("an origin is like"));
}

#[test]
fn a_client_that_stops_reading_is_let_go() {
    let (served, size) = (Served::with(&["--timeout", "1"]), 256 << 20);
    fs::File::create(served.folder.path("build/large")).unwrap().set_len(size).unwrap();
    let mut stream = TcpStream::connect(&served.address).unwrap();
    stream.write_all(b"GET /large HTTP/1.0\r\n\r\n").unwrap();
    // Writing fails once the server has closed the connection.
    assert!(lip_testing::daemon::wait_until(|| stream.write_all(b" ").is_err()));
    assert!(!io::copy(&mut stream, &mut io::sink()).is_ok_and(|count| count >= size));
}

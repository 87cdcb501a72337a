//! A web server's answers, and damage to the cache on disk.
//!
//! An input is parts with the byte 0xff between them. The first is XORed into the cache's table
//! between two runs of the game, and each other one answers one request.

use crate::ok;
use lip_stream::device::{Device, HttpCache, HttpFolder, HttpOptions};
use std::{
    collections::VecDeque,
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::Path,
    sync::{LazyLock, Mutex},
    thread,
    time::Duration,
};

const SEPARATOR: u8 = 0xff;

/// An answer that ends with this byte goes on for [`FILE_SIZE`] more, so inputs can stay short.
const MORE: u8 = b'*';
const FILE_SIZE: usize = 40_000;

static ANSWERS: Mutex<VecDeque<Vec<u8>>> = Mutex::new(VecDeque::new());

/// The URL of the server. It is also the client's proxy, so no redirect can lead to another host.
static SERVER: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(|socket| _ = socket.and_then(answer)));
    url
});

fn answer(socket: TcpStream) -> io::Result<()> {
    let mut lines = BufReader::new(&socket).lines().map_while(Result::ok);
    let mut request = || Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty()));
    if request().first().is_some_and(|line| line.starts_with("CONNECT")) {
        (&socket).write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        request();
    }
    let mut answer = ANSWERS.lock().unwrap().pop_front().unwrap_or_default();
    if answer.last() == Some(&MORE) {
        answer.extend((0..FILE_SIZE).map(|at| (at / 251) as u8));
    }
    (&socket).write_all(&answer)
}

/// The start of the file, as one run of a game sees it.
fn read(cache: &Path) -> Option<Vec<u8>> {
    let options = HttpOptions::new().retries(1).backoff(Duration::ZERO).max_download(1 << 20);
    let server = HttpFolder::with_options(&SERVER, options).unwrap();
    let cache = HttpCache::open(cache, HttpCache::MIN_LIMIT).unwrap();
    let file = ok(server.with_proxy(Some(&SERVER)).unwrap().with_cache(cache).open("a"))?;
    let mut bytes = vec![0; file.size().min(FILE_SIZE as u64) as usize];
    ok(file.read_exact_at(0, &mut bytes)).map(|()| bytes)
}

pub fn run(input: &[u8]) -> Option<()> {
    // The client would rightly wait as long as this header says.
    if String::from_utf8_lossy(input).to_ascii_lowercase().contains("retry-after") {
        return None;
    }
    let mut parts = input.split(|&byte| byte == SEPARATOR);
    let damage = parts.next()?;
    *ANSWERS.lock().unwrap() = parts.map(Vec::from).collect();
    let cache = tempfile::tempdir().unwrap();
    let online = read(cache.path())?;

    let path = cache.path().join("lip-cache.table");
    let mut table = fs::read(&path).unwrap();
    table.iter_mut().zip(damage).for_each(|(byte, flipped)| *byte ^= flipped);
    fs::write(path, table).unwrap();
    ANSWERS.lock().unwrap().clear();
    assert!(read(cache.path()).is_none_or(|offline| offline == online));
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let answer = |status: &str, headers: &str, body: &str| {
        format!("HTTP/1.1 {status}\r\nConnection: close\r\n{headers}\r\n\r\n{body}").into_bytes()
    };
    let part = |validator: &str, first: usize, last: usize| {
        let range = format!("Content-Range: bytes {first}-{last}/{FILE_SIZE}");
        let length = format!("Content-Length: {}", last + 1 - first);
        answer("206 Partial Content", &[validator, &range, &length].join("\r\n"), "*")
    };
    let parts = |validator| vec![part(validator, 0, 32_767), part(validator, 32_768, 39_999)];
    let dates =
        "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\nLast-Modified: Sat, 05 Nov 1994 08:49:37 GMT";
    let chunked = answer("200 OK", "Transfer-Encoding: chunked", "2\r\nab\r\n0\r\n\r\n");
    let conversations = [
        parts("ETag: \"1\""),
        [vec![answer("302 Found", "Location: ../b?c=%20", "")], parts(dates)].concat(),
        [vec![answer("503 Busy", "Content-Length: 0", "")], parts("ETag: \"2\"")].concat(),
        vec![answer("200 OK", "Content-Type: text/html\r\nContent-Length: 3", "<p>")],
        vec![chunked; 8],
    ];
    conversations.map(|answers| [vec![vec![0; 96]], answers].concat().join(&SEPARATOR)).into()
}

//! A server on loopback that gives each request the next answer of a script, and then hangs up.

use super::SIZE;
use crate::devices::noise;
use std::{
    io::{self, BufRead, BufReader, Write},
    net::TcpListener,
    ops::Range,
    sync::mpsc::{Receiver, channel},
    thread,
    time::Duration,
};

pub(super) enum Answer {
    Send(Vec<u8>),
    /// Sends this, and then nothing until the client gives up.
    Stall(Vec<u8>),
    /// Sends this, and then a byte every 10 ms.
    Drip(Vec<u8>),
}

/// Returns its URL, and the range of each request.
pub(super) fn play(script: impl Into<Vec<Answer>>) -> (String, Receiver<String>) {
    let (listener, script) = (TcpListener::bind("127.0.0.1:0").unwrap(), script.into());
    let (url, (sender, ranges)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
    thread::spawn(move || {
        for answer in script {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let lines = lines.take_while(|line| !line.is_empty());
            let range = lines.filter_map(|it| it.strip_prefix("range: bytes=").map(String::from));
            _ = sender.send(range.collect());
            let (Answer::Send(bytes) | Answer::Stall(bytes) | Answer::Drip(bytes)) = &answer;
            _ = stream.write_all(bytes);
            match answer {
                Answer::Send(_) => {}
                Answer::Stall(_) => _ = io::copy(&mut stream, &mut io::sink()),
                Answer::Drip(_) => {
                    while stream.write_all(b"x").is_ok() {
                        thread::sleep(Duration::from_millis(10));
                    }
                }
            }
        }
    });
    (url, ranges)
}

pub(super) fn message(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let headers = headers.replace('\n', "\r\n");
    [format!("HTTP/1.1 {status} -\r\nConnection: close\r\n{headers}\r\n\r\n").as_bytes(), body]
        .concat()
}

/// The right answer for `bytes` of the file that has the tag `"1"`.
pub(super) fn part(bytes: Range<usize>) -> Vec<u8> {
    let (first, last, length) = (bytes.start, bytes.end - 1, bytes.len());
    let range = format!("Content-Range: bytes {first}-{last}/{SIZE}");
    let headers = format!("ETag: \"1\"\nContent-Length: {length}\n{range}");
    message(206, &headers, &noise(1, bytes.end)[bytes])
}

/// `answer` without its last `missing` bytes.
pub(super) fn cut(mut answer: Vec<u8>, missing: usize) -> Vec<u8> {
    answer.truncate(answer.len() - missing);
    answer
}

//! Wrong, slow and broken answers never become wrong bytes, or a wait without end.

use super::{
    HEAD, SIZE, assert_fails, folder, folder_with,
    scripted::{
        Answer::{self, Drip, Send, Stall},
        cut, message, part, play,
    },
};
use crate::devices::{assert_reads, noise, read};
use lip_stream::device::{Device, HttpDevice};
use std::{
    io::ErrorKind,
    sync::mpsc::Receiver,
    time::{Duration, Instant},
};

/// Opens a file properly, on a server that then plays `script`. A read is retried once.
fn open(script: impl IntoIterator<Item = Answer>) -> (HttpDevice, Receiver<String>) {
    let (url, ranges) = play([Send(part(0..HEAD))].into_iter().chain(script).collect::<Vec<_>>());
    let device = folder_with(&url, |options| options.retries = 1).open("a").unwrap();
    assert_eq!(ranges.recv().unwrap(), "0-32767");
    (device, ranges)
}

fn whole(tag: &str, seed: u32) -> Vec<u8> {
    message(200, &format!("ETag: {tag}\nContent-Length: {SIZE}"), &noise(seed, SIZE))
}

#[test]
fn a_wrong_content_range_is_refused() {
    let cases = [
        ("bytes 50001-50010/400000", "from offset 50001, but was asked for them from 50000"),
        ("bytes 0-9/400000", "from offset 0, but"),
        ("bytes 50000-50019/400000", "sent 10 bytes as the range"),
        ("bytes 50009-50000/400000", "not valid"),
        ("bytes 50000-50009/50009", "not valid"),
        ("bytes 0-18446744073709551615/18446744073709551615", "not valid"),
        ("lines 50000-50009/400000", "not valid"),
        ("", "not valid"),
    ];
    for (range, text) in cases {
        let headers = format!("ETag: \"1\"\nContent-Length: 10\nContent-Range: {range}");
        let (device, _) = open([Send(message(206, &headers, &[0; 10]))]);
        assert_fails(read(&device, 50_000..50_010), ErrorKind::InvalidData, text);
    }
}

#[test]
fn a_range_that_ends_early_or_late_is_used_as_far_as_it_is_wanted() {
    let (device, ranges) = open([Send(part(50_000..50_004)), Send(part(50_004..60_000))]);
    assert_reads(&device, &noise(1, SIZE), 50_000..50_010);
    assert_eq!(Vec::from_iter(ranges), ["50000-50009", "50004-50009"]);
}

#[test]
fn a_transfer_that_keeps_breaking_off_goes_on_from_where_it_was() {
    let starts = [50_000, 60_000, 70_000, 80_000];
    let (device, ranges) = open(starts.map(|at| Send(cut(part(at..90_000), 80_000 - at))));
    assert_reads(&device, &noise(1, SIZE), 50_000..90_000);
    assert_eq!(Vec::from_iter(ranges), starts.map(|start| format!("{start}-89999")));
}

#[test]
fn a_transfer_that_gets_nowhere_is_given_up() {
    let (device, _) = open([50_000, 50_001].map(|at| Send(cut(part(at..90_000), 89_999 - at))));
    assert_fails(read(&device, 50_000..90_000), ErrorKind::ConnectionAborted, "tried 2 times");
}

#[test]
fn a_transfer_is_not_finished_from_another_version() {
    let (device, _) = open([Send(cut(part(50_000..90_000), 100)), Send(whole("\"2\"", 2))]);
    assert_fails(read(&device, 50_000..90_000), ErrorKind::StaleNetworkFileHandle, "has changed");
}

#[test]
fn a_server_that_stops_minding_range_is_asked_for_the_whole_file() {
    let whole = || whole("\"1\"", 1);
    let script = [whole(), whole(), cut(whole(), 1), whole(), whole(), whole()];
    let (device, ranges) = open(script.map(Send));
    assert_reads(&device, &noise(1, SIZE), 50_000..90_000);
    assert_reads(&device, &noise(1, SIZE), 0..SIZE);
    assert_eq!(Vec::from_iter(ranges), ["50000-89999", "50000-89999", ""].repeat(2));
}

#[test]
fn a_range_that_is_ignored_once_is_asked_for_again() {
    let (device, _) = open([whole("\"1\"", 1), part(50_000..90_000)].map(Send));
    assert_reads(&device, &noise(1, SIZE), 50_000..90_000);
    assert!(!device.is_downloaded());
}

#[test]
fn a_server_that_stalls_or_drips_times_out() {
    let answers = [
        Stall(Vec::new()),
        Stall(cut(part(0..HEAD), 5)),
        Drip(b"HTTP/1.1 200 OK\r\nServer: ".into()),
        Drip(cut(part(0..HEAD), HEAD)),
    ];
    for answer in answers {
        let timeout = Duration::from_millis(100);
        let folder = folder_with(&play([answer]).0, |it| (it.timeout, it.retries) = (timeout, 0));
        assert_fails(folder.open("a"), ErrorKind::TimedOut, "the server took too long");
    }
}

#[test]
fn retries_back_off_and_wait_as_long_as_the_server_asks() {
    let busy = |status, header| Send(message(status, &format!("Content-Length: 0\n{header}"), b""));
    let later = busy(429, "Retry-After: 1");
    let (url, _) =
        play([busy(502, "A: b"), Send(b"nonsense\r\n\r\n".into()), later, Send(part(0..HEAD))]);
    let folder = folder_with(&url, |options| options.backoff = Duration::from_millis(50));
    let started = Instant::now();
    assert_eq!(folder.open("a").unwrap().size(), SIZE as u64);
    assert!(started.elapsed() >= Duration::from_millis(50 + 100 + 1000));
}

#[test]
fn a_refused_first_range_means_an_empty_file_unless_a_size_is_given() {
    let refusal = |header| Send(message(416, &format!("Content-Length: 3\n{header}"), b"no!"));
    let odd = Send(message(206, "Content-Length: 0\nContent-Range: bytes 0-0/0", b""));
    for answer in [refusal("Content-Range: bytes */0"), refusal("Server: store"), odd] {
        assert_eq!(folder(&play([answer]).0).open("a").unwrap().size(), 0);
    }
    let short = Send(message(200, "Content-Length: 5", b"short"));
    let (url, _) = play([refusal("Content-Range: bytes */5"), short]);
    assert_eq!(read(&folder(&url).open("a").unwrap(), 0..5).unwrap(), b"short");
}

fn empty(status: u16, headers: &str) -> Answer {
    Send(message(status, &format!("Content-Length: 0\n{headers}"), b""))
}

#[test]
fn a_cold_cdn_that_sends_everything_at_first_is_streamed_from() {
    let cold = || {
        Send(message(
            200,
            &format!("Accept-Ranges: bytes\nETag: \"1\"\nContent-Length: {SIZE}"),
            b"",
        ))
    };
    let script =
        [cold(), cold(), cold(), Send(part(0..HEAD)), cold(), cold(), Send(part(50_000..50_010))];
    let device = folder_with(&play(script).0, |it| it.max_download = 0).open("a").unwrap();
    assert_reads(&device, &noise(1, SIZE), 50_000..50_010);

    let once = [whole("\"1\"", 1), part(0..HEAD)].map(Send);
    assert!(!folder(&play(once).0).open("a").unwrap().is_downloaded());
}

#[test]
fn a_range_of_a_file_of_unknown_size_is_used() {
    let unsized_part = |first: usize, end: usize| {
        let headers = format!("ETag: \"1\"\nContent-Range: bytes {first}-{}/*", end - 1);
        Send(message(206, &headers, &noise(1, end)[first..]))
    };
    let about = Send(message(200, &format!("ETag: \"1\"\nContent-Length: {SIZE}"), b""));
    let device = folder(&play([unsized_part(0, HEAD), about, unsized_part(50_000, 50_010)]).0)
        .open("a")
        .unwrap();
    assert_reads(&device, &noise(1, SIZE), 50_000..50_010);
    assert_eq!((device.size(), device.is_downloaded()), (SIZE as u64, false));
}

#[test]
fn retry_after_may_be_a_date_by_the_clock_of_the_server() {
    let later = "Date: Sun, 06 Nov 1994 08:49:37 GMT\nRetry-After: Sun, 06 Nov 1994 08:49:38 GMT";
    let (url, started) = (play([empty(503, later), Send(part(0..HEAD))]).0, Instant::now());
    folder(&url).open("a").unwrap();
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_long_retry_after_stops_every_request_to_that_server() {
    let (url, ranges) = play([empty(429, "Retry-After: 3600"), Send(part(0..HEAD))]);
    let folder = folder(&url);
    for name in ["a", "b"] {
        assert_fails(folder.open(name), ErrorKind::ResourceBusy, "no request for another 35");
    }
    assert_eq!(ranges.try_iter().count(), 1);
}

#[test]
fn a_busy_target_of_a_redirect_is_not_asked_again_at_once() {
    let script = [
        empty(302, "Location: b"),
        Send(part(0..HEAD)),
        empty(429, "A: b"),
        Send(part(50_000..50_010)),
    ];
    let device = folder_with(&play(script).0, |it| it.retries = 0).open("a").unwrap();
    assert_fails(read(&device, 50_000..50_010), ErrorKind::Other, "429 Too Many Requests");
}

#[test]
fn no_token_of_a_malformed_redirect_is_in_the_message() {
    for location in [
        "http://?key=secret",
        "ftp://me:secret@localhost/",
        "http://[secret/",
        "//localhost:secret/",
        "",
    ] {
        let url = play([empty(302, &format!("Location: {location}"))]).0;
        let error = folder(&format!("{url}/?key=secret")).open("a").unwrap_err();
        assert!(error.to_string().contains("a redirect"), "{error}");
        assert!(!format!("{error} {error:?}").contains("secret"), "{error:?}");
    }
}

#[test]
fn the_upload_encoding_of_s3_is_no_compression() {
    let answer = message(200, "Content-Encoding: aws-chunked\nContent-Length: 5", b"plain");
    assert_reads(&folder(&play([Send(answer)]).0).open("a").unwrap(), b"plain", 0..5);
}

fn part_with(headers: &str, bytes: std::ops::Range<usize>) -> Answer {
    let range = format!("Content-Range: bytes {}-{}/{SIZE}", bytes.start, bytes.end - 1);
    Send(message(206, &format!("{headers}\n{range}"), &noise(1, bytes.end)[bytes]))
}

#[test]
fn a_weak_tag_alone_does_not_vouch_for_the_bytes() {
    let url = play([part_with("ETag: W/\"1\"", 0..HEAD)]).0;
    let strict = folder_with(&url, |it| it.max_download = 0);
    assert_fails(strict.open("a"), ErrorKind::FileTooLarge, "no strong ETag");

    let on = |day: u8| format!("ETag: W/\"1\"\nLast-Modified: Sun, 0{day} Nov 1994 08:49:37 GMT");
    let script = [
        part_with(&on(6), 0..HEAD),
        part_with(&on(6), 50_000..50_010),
        part_with(&on(7), 50_000..50_010),
    ];
    let device = folder(&play(script).0).open("a").unwrap();
    assert_reads(&device, &noise(1, SIZE), 50_000..50_010);
    assert_fails(read(&device, 50_000..50_010), ErrorKind::StaleNetworkFileHandle, "has changed");
}

#[test]
fn files_that_are_dated_ahead_of_their_server_are_waited_for_once() {
    let at = |second: u8| {
        let date = format!("Sun, 06 Nov 1994 08:49:0{second} GMT");
        part_with(&format!("ETag: \"1\"\nDate: {date}\nLast-Modified: {date}"), 0..HEAD)
    };
    let (url, ranges) = play([1, 2, 2, 2].map(at));
    let folder = folder_with(&url, |it| it.retries = 0);
    for name in ["a", "a.1", "a.2"] {
        assert!(!folder.open(name).unwrap().is_downloaded());
    }
    assert_eq!(ranges.iter().count(), 4);
}

//! Ranges, names, refusals, redirects and dropped connections, against nginx.

use super::{HEAD, SIZE, assert_fails, folder, folder_with, serve};
use crate::devices::{
    assert_holds_the_huge_file, assert_reads, assert_reads_at_once, read, write_huge_file,
};
use lip_stream::device::{Device, HttpDevice, HttpFolder};
use lip_testing::nginx::Nginx;
use std::{fs, io::ErrorKind, thread, time::Duration};

fn statuses(nginx: &Nginx) -> Vec<u16> {
    nginx.requests().iter().map(|request| request.status).collect()
}

#[test]
fn files_of_a_folder_are_read_by_range_over_one_connection() {
    let Some((nginx, content)) = serve("") else { return };
    let folder = folder(&nginx.url(""));
    let device = folder.open("a").unwrap();
    for bytes in [0..HEAD, 300_000..SIZE, HEAD - 5..HEAD + 5] {
        assert_reads(&device, &content, bytes);
    }
    assert_eq!(device.read_at(SIZE as u64, &mut [0; 9]).unwrap(), 0);
    assert_fails(folder.open("absent"), ErrorKind::NotFound, "/absent: the server answered 404");
    assert_eq!(folder.open("a").unwrap().read_at(SIZE as u64 - 1, &mut [0; 9]).unwrap(), 1);

    let requests = nginx.requests();
    let ranges: Vec<_> = requests.iter().map(|it| &it.range["bytes=".len()..]).collect();
    let first = "0-32767";
    assert_eq!(ranges, [first, "300000-399999", "32768-32772", first, first, "399999-399999"]);
    assert!(requests.iter().all(|request| request.connection == requests[0].connection));
}

#[test]
fn many_threads_read_at_once() {
    let Some((nginx, content)) = serve("") else { return };
    let device = HttpDevice::open(&nginx.url("a")).unwrap();
    assert_reads_at_once(&device, &content);
    assert_eq!((device.queue_depth().get(), device.is_downloaded()), (4, false));
}

#[test]
fn a_small_or_empty_file_takes_one_request() {
    let Some((nginx, content)) = serve("") else { return };
    for size in [0, 1, HEAD] {
        nginx.publish("small", &content[..size]);
        let device = folder(&nginx.url("")).open("small").unwrap();
        assert_eq!(device.size(), size as u64);
        assert_reads(&device, &content, 0..size);
    }
    assert_eq!(nginx.requests().len(), 3);
}

#[test]
fn a_file_over_4_gib_is_read_to_its_end() {
    let Some(nginx) = Nginx::start("") else { return };
    write_huge_file(&nginx.root().join("huge"));
    assert_holds_the_huge_file(&folder(&nginx.url("")).open("huge").unwrap());
}

#[test]
fn names_stay_text_and_the_query_goes_along_but_into_no_error() {
    let Some(nginx) = Nginx::start("if ($arg_key != secret) { return 403; }") else { return };
    let base = format!(" http://me:secret@{}/my büild/?key=secret#top\r\n", nginx.address());
    let names =
        ["a b+c.lip", "50%25 #1.lip", "塔/é&=;.lip", "%2e%2e/x", "why?.lip", "line\r\nbreak"];
    for name in names.into_iter().filter(|name| !cfg!(windows) || !name.contains(['?', '\n'])) {
        nginx.publish(&format!("my büild/{name}"), name.as_bytes());
        for typed in [name.into(), format!("./{}", name.replace('/', "\\"))] {
            assert_reads(&folder(&base).open(&typed).unwrap(), name.as_bytes(), 0..name.len());
        }
    }
    let error = folder(&base).open("absent").unwrap_err();
    assert_eq!(error.file(), Some(&*nginx.url("my%20b%C3%BCild/absent")));
    assert_fails(folder(&base).open("a/../../b"), ErrorKind::InvalidInput, "out of its folder");
    assert_fails(folder(&nginx.url("")).open("a"), ErrorKind::PermissionDenied, "403 Forbidden");
}

#[test]
fn a_url_that_is_not_one_is_refused_before_anything_is_sent() {
    for url in ["", "builds/today", "ftp://localhost/a", "http://", "http://localhost:99999/"] {
        assert_fails(HttpFolder::new(url), ErrorKind::InvalidInput, "the URL");
    }
}

#[test]
fn a_redirect_is_followed_once_and_again_when_its_target_is_gone() {
    let redirect = "location = /latest {
        if (-f $document_root/a) { return 302 /a; }
        return 307 /b;
    }";
    let Some((nginx, content)) = serve(redirect) else { return };
    let device = folder(&nginx.url("")).open("latest").unwrap();
    assert_reads(&device, &content, HEAD..SIZE);
    fs::rename(nginx.root().join("a"), nginx.root().join("b")).unwrap();
    (0..2).for_each(|_| assert_reads(&device, &content, HEAD..SIZE));
    assert_eq!(statuses(&nginx), [302, 206, 206, 404, 307, 206, 206]);
}

#[test]
fn a_loop_of_redirects_ends() {
    let Some(nginx) = Nginx::start("location = /a { return 302 /a; }") else { return };
    assert_fails(folder(&nginx.url("")).open("a"), ErrorKind::Other, "too many redirects");
    assert_eq!(statuses(&nginx), [302; 11]);
}

#[test]
fn a_server_that_ignores_range_sends_the_file_once() {
    let Some((nginx, content)) = serve("max_ranges 0;") else { return };
    let device = folder(&nginx.url("")).open("a").unwrap();
    assert_reads(&device, &content, 300_000..SIZE);
    assert_reads_at_once(&device, &content);
    assert!(device.is_downloaded());
    assert_eq!(nginx.requests().iter().filter(|request| request.range == "-").count(), 1);

    let strict = folder_with(&nginx.url(""), |it| it.max_download = SIZE as u64 - 1);
    assert_fails(strict.open("a"), ErrorKind::FileTooLarge, "ignores Range");
}

#[test]
fn a_file_of_unknown_length_is_fetched_whole_up_to_the_limit() {
    // A filter makes nginx send chunks, with no length and no ranges.
    let Some((nginx, content)) = serve("ssi on; ssi_types *;") else { return };
    assert_reads(&folder(&nginx.url("")).open("a").unwrap(), &content, 0..SIZE);
    let strict = folder_with(&nginx.url(""), |it| it.max_download = 100_000);
    assert_fails(strict.open("a"), ErrorKind::FileTooLarge, "over the 100000 bytes");
}

#[test]
fn compression_is_declined_and_refused_if_it_comes_anyway() {
    let gzip = "gzip on; gzip_types *; location = /b { add_header Content-Encoding gzip; }";
    let Some((nginx, content)) = serve(gzip) else { return };
    assert_reads(&folder(&nginx.url("")).open("a").unwrap(), &content, 0..SIZE);
    nginx.publish("b", &content);
    assert_fails(folder(&nginx.url("")).open("b"), ErrorKind::InvalidData, "encoded as \"gzip\"");
}

#[test]
fn a_busy_or_silent_server_is_tried_five_times() {
    let refusals = "location = /busy { return 503; } location = /drop { return 444; }";
    let Some(nginx) = Nginx::start(refusals) else { return };
    let open = |name| folder(&nginx.url("")).open(name);
    assert_fails(open("busy"), ErrorKind::Other, "503 Service Unavailable (tried 5 times)");
    assert_fails(open("drop"), ErrorKind::ConnectionAborted, "dropped (tried 5 times)");
    assert_eq!(statuses(&nginx), [[503; 5], [444; 5]].concat());
}

#[test]
fn connections_that_the_server_closes_are_replaced() {
    let Some((mut nginx, content)) = serve("keepalive_requests 3;") else { return };
    let device = folder(&nginx.url("")).open("a").unwrap();
    (0..7).for_each(|_| assert_reads(&device, &content, HEAD..SIZE));
    nginx.restart();
    assert_reads(&device, &content, HEAD..SIZE);
}

#[test]
fn a_read_outlives_a_server_that_is_killed_in_the_middle_of_it() {
    let directives = "location = /a { if (-f $document_root/slow) { limit_rate 20k; } }
        location = /status { stub_status; }";
    let Some((mut nginx, content)) = serve(directives) else { return };
    let device = folder_with(&nginx.url(""), |it| it.retries = 20).open("a").unwrap();
    nginx.publish("slow", b"");
    thread::scope(|scope| {
        let reader = scope.spawn(|| read(&device, HEAD..SIZE).unwrap());
        while !reader.is_finished() && !is_sending_another_answer(&nginx) {
            thread::sleep(Duration::from_millis(5));
        }
        fs::remove_file(nginx.root().join("slow")).unwrap();
        nginx.restart();
        assert!(reader.join().unwrap() == content[HEAD..]);
    });
    let resumed = nginx.requests().pop().unwrap().range;
    assert!(resumed.ends_with("-399999") && resumed != "bytes=32768-399999", "{resumed}");
}

fn is_sending_another_answer(nginx: &Nginx) -> bool {
    let status = HttpDevice::open(&nginx.url("status")).unwrap();
    String::from_utf8(read(&status, 0..status.size() as usize).unwrap())
        .unwrap()
        .contains("Writing: 2")
}

//! A device never mixes two versions of a file on nginx.

use super::{HEAD, SIZE, assert_fails, folder, folder_with, serve};
use crate::devices::{assert_reads, noise, read};
use lip_stream::device::Device;
use std::{fs, io::ErrorKind};

const STALE: ErrorKind = ErrorKind::StaleNetworkFileHandle;
const NO_VALIDATORS: &str = "etag off; add_header Last-Modified '';";

#[test]
fn a_file_that_changes_half_way_fails_until_it_is_opened_again() {
    let validators = ["", "etag off;", "add_header Last-Modified '';"];
    for (directives, size) in validators.into_iter().flat_map(|it| [SIZE, 9].map(|size| (it, size)))
    {
        let Some((nginx, old)) = serve(directives) else { return };
        let (folder, new) = (folder(&nginx.url("")), noise(2, size));
        let device = folder.open("a").unwrap();
        assert_reads(&device, &old, 0..SIZE / 2);

        nginx.publish("a", &new);
        let mut buffer = [0; 99];
        assert_fails(
            device.read_exact_at(SIZE as u64 / 2, &mut buffer),
            STALE,
            "/a: the file has changed",
        );
        assert_eq!(buffer, [0; 99]);
        assert_reads(&folder.open("a").unwrap(), &new, 0..size);
    }
}

#[test]
fn a_file_that_is_deleted_half_way_has_changed() {
    let Some((nginx, _)) = serve("") else { return };
    let device = folder(&nginx.url("")).open("a").unwrap();
    fs::remove_file(nginx.root().join("a")).unwrap();
    assert_fails(read(&device, HEAD..SIZE), STALE, "open it again");
}

#[test]
fn a_change_right_after_the_last_is_seen_though_validators_count_seconds() {
    let Some((nginx, old)) = serve("") else { return };
    let new = noise(2, SIZE);
    fs::write(nginx.root().join("a"), old).unwrap();
    let device = folder(&nginx.url("")).open("a").unwrap();
    // A file's date may lag the clock by a tick of the kernel's.
    std::thread::sleep(std::time::Duration::from_millis(20));
    fs::write(nginx.root().join("a"), new).unwrap();
    assert_fails(read(&device, HEAD..SIZE), STALE, "has changed");
}

#[test]
fn a_file_without_validators_is_fetched_whole() {
    let Some((nginx, old)) = serve(NO_VALIDATORS) else { return };
    let device = folder(&nginx.url("")).open("a").unwrap();
    nginx.publish("a", &noise(2, SIZE));
    assert_reads(&device, &old, 0..SIZE);
    let strict = folder_with(&nginx.url(""), |it| it.max_download = 0);
    assert_fails(strict.open("a"), ErrorKind::FileTooLarge, "set `immutable`");
}

#[test]
fn an_immutable_file_needs_only_to_keep_its_size() {
    for directives in ["", NO_VALIDATORS] {
        let Some((nginx, content)) = serve(directives) else { return };
        let device = folder_with(&nginx.url(""), |it| it.immutable = true).open("a").unwrap();
        nginx.publish("a", &content);
        assert_reads(&device, &content, 0..SIZE);
        nginx.publish("a", &content[1..]);
        assert_fails(read(&device, HEAD..HEAD + 1), STALE, "has changed");
    }
}

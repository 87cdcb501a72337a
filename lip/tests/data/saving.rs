//! Where a save goes.

#![cfg(unix)]

use std::{fs, os::unix::fs::symlink};

#[test]
fn a_save_goes_through_links_even_if_their_target_is_absent() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("cloud")).unwrap();
    symlink("cloud/latest", path("slot1.sav")).unwrap();
    symlink("../real.sav", path("cloud/latest")).unwrap();
    for gold in [5u32, 6] {
        lip::save_file(path("slot1.sav"), &gold).unwrap();
        assert!(path("slot1.sav").is_symlink() && path("cloud/latest").is_symlink());
        assert_eq!(*lip::load_file::<u32>(path("real.sav")).unwrap(), gold);
    }

    symlink("loop", path("loop")).unwrap();
    let error = lip::save_file(path("loop"), &0u8).unwrap_err();
    assert!(error.to_string().ends_with("its symbolic links form a loop"), "{error}");
}

#[test]
#[cfg(windows)]
fn a_save_waits_for_a_scanner_that_has_the_old_file_and_fails_whole_if_that_stays() {
    use std::os::windows::fs::OpenOptionsExt;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot1.sav");
    std::fs::write(&path, "old").unwrap();
    const FILE_SHARE_READ: u32 = 1;
    let scanner =
        std::fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(&path).unwrap();
    assert!(lip::StagedFile::replace(&path, b"new").is_err());
    assert_eq!(
        (std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        (b"old".into(), 1)
    );
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        drop(scanner);
    });
    lip::StagedFile::replace(&path, b"new").unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), b"new");
}

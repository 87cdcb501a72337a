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

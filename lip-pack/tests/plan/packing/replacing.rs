//! An archive of several segments takes the place of another.

use lip_pack::{ArchiveOptions, ArchiveWriter};
use std::{collections::BTreeMap, fs, path::Path};

/// An archive of one raw file, which fills about so many segments with `byte`.
fn staged(folder: &Path, segments: usize, byte: u8) -> ArchiveWriter {
    let mut options = ArchiveOptions::default();
    (options.sector_size, options.segment_size) = (64, 4096);
    let mut writer = ArchiveWriter::create(folder.join("game.lipa"), options).unwrap();
    writer.add_file("data", &vec![byte; segments * 4096 - 2048][..]).unwrap();
    writer
}

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()))
        .collect()
}

#[test]
fn nothing_is_left_of_the_old_segments() {
    let [folder, fresh] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for (segments, byte) in [(1, 1), (4, 2), (3, 3), (1, 4), (2, 5)] {
        staged(folder.path(), segments, byte).finish().unwrap();
        assert_eq!(files(folder.path()).len(), segments);
    }
    staged(fresh.path(), 2, 5).finish().unwrap();
    assert!(files(folder.path()) == files(fresh.path()));
}

#[test]
fn a_rename_that_fails_after_others_brings_the_old_archive_back() {
    let folder = tempfile::tempdir().unwrap();
    staged(folder.path(), 3, 1).finish().unwrap();
    let before = files(folder.path());
    let (writer, obstacle) = (staged(folder.path(), 4, 2), folder.path().join("game.lipa.3"));
    fs::create_dir(&obstacle).unwrap();
    assert!(writer.finish().unwrap_err().to_string().contains("game.lipa.3"));
    fs::remove_dir(obstacle).unwrap();
    assert!(files(folder.path()) == before);
}

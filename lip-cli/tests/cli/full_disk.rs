//! Every command that writes, when its files cannot grow.

use crate::folder::Folder;
use lip::Target;
use std::{
    collections::BTreeMap,
    fs,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Command, Output},
};

const WRITERS: [&str; 14] = [
    "dump game/castle.lip -o castle.json",
    "build castle.json -o built.lip",
    "set game/castle.lip tower floors 9",
    "convert game/castle.lip --compression none -o game/castle.lip",
    "schema game/castle.lip game/castle.fr.lip -o types.schema",
    "migrate game/castle.lip --to types.schema -o game/castle.lip",
    "header types.schema -o types.h",
    "index game",
    "pack game -o one.lipa",
    "pack game -o many.lipa --segment-size 2KiB",
    "pack game -o planned.lipa --regions regions.json --effort 0.001",
    "extract one.lipa -o out",
    "simulate planned.lipa --effort 0.001 -o report.html",
    "plan manifest.json --budget 1 --effort 0.001 -o layout.json",
];

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.flat_map(read).collect()
}

/// A write past the limit fails if `SIGXFSZ` is ignored, and otherwise kills the process.
fn run_with_no_room(folder: &Folder, trap: &str, arguments: &str) -> Output {
    let script = format!(r#"{trap} ulimit -c 0; ulimit -f 0; exec "$0" {arguments}"#);
    let mut shell = Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_lip")]);
    shell.output().unwrap()
}

#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_files_whole() {
    let folder = Folder::with_castle(Target::HOST);
    fs::create_dir(folder.path("game")).unwrap();
    for name in ["castle.lip", "castle.fr.lip"] {
        fs::rename(folder.path(name), folder.path("game").join(name)).unwrap();
    }
    let regions = r#"{"regions": [{"name": "keep", "roots": ["tower"]}]}"#;
    fs::write(folder.path("regions.json"), regions).unwrap();
    fs::write(folder.path("manifest.json"), r#"{"Items": [1], "Buckets": []}"#).unwrap();
    WRITERS.iter().for_each(|line| _ = folder.ok(&line.split(' ').collect::<Vec<_>>()));
    let before = files(&folder.path(""));

    for line in WRITERS {
        let Output { status, stderr, .. } = run_with_no_room(&folder, "trap '' XFSZ;", line);
        let message = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(2) && message.contains("os error 27"), "{line}: {message}");
        assert!(files(&folder.path("")) == before, "{line}");
    }
    for line in WRITERS {
        assert!(run_with_no_room(&folder, "", line).status.signal().is_some(), "{line}");
        let mut after = files(&folder.path(""));
        after.retain(|path, _| path.extension().is_none_or(|it| it != "tmp"));
        assert!(after == before, "{line}");
    }
}

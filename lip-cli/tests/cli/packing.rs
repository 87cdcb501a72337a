//! What `pack` takes and leaves out, and what it says of that.

use crate::folder::Folder;
use lip::Target;
use std::fs;

fn with_files(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        let path = folder.path("assets").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "some text that is no unit at all").unwrap();
    }
    folder
}

fn names(rows: &serde_json::Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[test]
fn each_file_is_packed_or_said_to_be_left_out() {
    let folder = with_files(&[
        ".fonts/a.ttf",
        "a/.357.ogg",
        "a/b.PSD",
        "a/wip/c",
        "bonus.lipa",
        "kept",
        "wip",
    ]);
    let pack = "pack assets -o game.lipa --exclude *.psd --exclude a\\wip/ --exclude *.blend";
    let report = folder.json(&pack.split(' ').collect::<Vec<_>>());
    assert_eq!(
        names(&report["left_out"]),
        [".fonts/", "a/.357.ogg", "a/b.PSD", "a/wip/", "bonus.lipa"]
    );
    assert_eq!(names(&folder.json(&["ls", "game.lipa"])["entries"]), ["kept", "wip"]);
    let text = folder.line(pack);
    assert!(
        text.contains("left out    bonus.lipa: it is an archive\n")
            && text.contains("\"*.blend\" matches nothing"),
        "{text}"
    );
    assert!(
        folder
            .outcome("pack assets -o game.lipa --exclude [")
            .2
            .contains("\"[\" is not a valid pattern")
    );
}

#[test]
fn lip_sync_files_are_packed_as_the_error_advises() {
    let folder = with_files(&["voices/hello.lip"]);
    assert!(folder.outcome("pack assets -o game.lipa").2.ends_with("name it with --raw\n"));
    folder.line("pack assets -o game.lipa --raw voices");
    assert_eq!(folder.json(&["ls", "game.lipa"])["entries"][0]["kind"], "file");
    assert_eq!(folder.line("diff assets game.lipa --raw voices"), "");
}

#[cfg(unix)]
#[test]
fn odd_names_get_a_cause_or_a_warning_and_the_archive_opens() {
    let folder = with_files(&["aux.wav", "what?.ogg", "console.txt"]);
    let report =
        folder.json(&["pack", "assets", "-o", "build-12:30.lipa", "--segment-size", "2KiB"]);
    assert_eq!(report["warnings"][0], "\"aux.wav\" cannot be a file on Windows");
    assert_eq!(report["warnings"].as_array().unwrap().len(), 2);
    assert_eq!(folder.line("verify build-12:30.lipa"), "build-12:30.lipa: ok, 0 items\n");
    std::os::unix::fs::symlink("moved.png", folder.path("assets/link.png")).unwrap();
    let message = folder.error(&["pack", "assets", "-o", "game.lipa"]);
    assert_eq!(
        message,
        "error: assets/link.png: it is a link to moved.png, which does not exist\n"
    );
}

#[test]
fn the_advice_for_a_dlc_works() {
    let folder = Folder::with_castle(Target::HOST);
    folder.line("convert castle.fr.lip -o assets/signs.lip");
    folder.line("pack assets -o game.lipa");
    fs::create_dir(folder.path("dlc")).unwrap();
    fs::copy(folder.path("castle.lip"), folder.path("dlc/castle.lip")).unwrap();
    assert!(folder.outcome("pack dlc -o dlc.lipa").2.contains("name its game with --dlc-of"));
    folder.line("pack dlc -o dlc.lipa --dlc-of game.lipa");
    assert_eq!(folder.line("check game.lipa --with dlc.lipa"), "0 faults in 2 items\n");
}

#[cfg(target_os = "linux")]
#[test]
fn the_next_pack_clears_away_what_a_killed_one_has_left() {
    let folder = with_files(&["a", "b", "c"]);
    let mut shell = std::process::Command::new("sh");
    fs::write(folder.path("assets/large"), [1; 9000]).unwrap();
    let script =
        r#"ulimit -c 0; ulimit -f 1; exec "$0" pack assets -o out/game.lipa --segment-size 4KiB"#;
    shell
        .current_dir(folder.path(""))
        .args(["-c", script, env!("CARGO_BIN_EXE_lip")])
        .output()
        .unwrap();
    fs::write(folder.path("out/.lip-00000000-1-1.tmp"), "of another output").unwrap();
    assert!(fs::read_dir(folder.path("out")).unwrap().count() > 2);
    folder.line("pack assets -o out/game.lipa");
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 2);
}

#[test]
fn a_misspelt_key_of_a_manifest_is_named_and_nine_gigabytes_fit_no_dvd() {
    let folder = Folder::new();
    let manifest = r#"{"lip": 1, "assets": [{"size": 9e9, "useage": "music"}], "regions": [{"assets": [0], "wieght": 2}]}"#;
    fs::write(folder.path("game.json"), manifest).unwrap();
    let (_, report, warnings) = folder.outcome("plan game.json --budget 9GB --effort 0.001");
    assert!(
        warnings.contains("`assets[].useage`")
            && warnings.contains("`regions[].wieght`")
            && warnings.lines().count() == 2,
        "{warnings}"
    );
    assert!(report.contains("this is more than a disc"), "{report}");
}

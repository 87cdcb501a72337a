//! Loose folders, whose files come, change and go.

use super::game::*;
use lip::ErrorKind;
use lip_stream::{Mount, Priority, archive::FolderScan};
use std::fs;

#[test]
fn a_scan_reads_only_the_heads_that_have_changed_since_the_index() {
    let game = Game::new();
    for name in ["a", "b", "c"] {
        game.save(&format!("{name}.lip"), &unit([prop(name, &[])]));
    }
    game.save("notes/read me.txt", b"text");
    game.save(".git/ignored.lip", b"hidden");
    game.save("save.lip", &lip::to_bytes(&7u32).unwrap());
    let scan = || FolderScan::cached(game.folder.path()).unwrap();
    assert_eq!((scan().heads_read, scan().problems.len()), (4, 0));
    let files: Vec<_> = scan().contents.files.into_iter().map(|file| file.name).collect();
    assert_eq!(files, ["notes/read me.txt", "save.lip"]);

    fs::remove_file(game.path("save.lip")).unwrap();
    scan().save(game.folder.path()).unwrap();
    game.save("b.lip", &unit([prop("b changed", &[])]));
    fs::remove_file(game.path("c.lip")).unwrap();
    assert_eq!((scan().heads_read, scan().contents.units.len()), (1, 2));
    game.save(FolderScan::INDEX, b"damaged");
    assert_eq!(scan().heads_read, 2);
}

#[test]
fn a_file_that_the_index_lacks_is_tried_by_its_name() {
    let mut game = Game::new();
    game.mount_folder();
    game.save("props/new.lip", &unit([prop("props/new", &["inner"]), prop("inner", &[])]));
    let new = game.loader.load::<Prop>("./Props\\New");
    game.loader.wait(&new).unwrap();
    assert_eq!(game.labels(), ["inner", "props/new"]);
}

#[test]
fn a_name_is_never_tried_outside_the_folder() {
    let mut game = Game::new();
    game.save("outside.lip", &unit([prop("../outside", &[])]));
    fs::create_dir(game.path("assets")).unwrap();
    game.mount(Mount::open(game.path("assets")).unwrap());
    let outside = game.loader.load::<Prop>("../outside");
    assert!(matches!(game.loader.wait(&outside).unwrap_err().kind(), ErrorKind::NotMounted));
}

#[test]
fn a_file_that_has_changed_or_gone_since_the_mount_is_seen_as_it_is_now() {
    for mut game in [Game::new(), Game::with_threads()] {
        game.mount_units(&[unit([prop("gone packed", &[])])]);
        for name in ["grown", "shrunk", "gone"] {
            game.save(&format!("{name}.lip"), &unit([heavy(name, 3000)]));
        }
        game.mount_folder();
        game.save("grown.lip", &unit([prop("first", &[]), heavy("grown larger", 9000)]));
        game.save("shrunk.lip", &unit([prop("shrunk smaller", &[])]));
        fs::remove_file(game.path("gone.lip")).unwrap();
        let _all = game.loader.load_all(["grown", "shrunk", "gone"].map(id), Priority::Normal);
        assert_eq!(game.labels(), ["gone packed", "grown larger", "shrunk smaller"]);
        assert!(game.loader.take_errors().is_empty());
    }
}

#[test]
fn refreshing_a_file_replaces_its_items_unless_it_is_damaged() {
    let mut game = Game::new();
    game.save("room.lip", &unit([prop("room", &["chair"]), prop("chair", &[])]));
    let folder = game.mount_folder();
    let room = game.loader.load::<Prop>("room");
    game.loader.finish();

    let new = unit([prop("table", &[]), prop("room new", &["table"]), prop("chair", &[])]);
    game.save("room.lip", &new[..new.len() / 2]);
    game.loader.refresh(folder, "room.lip");
    assert_eq!(game.labels(), ["chair", "room"]);
    assert!(matches!(game.loader.take_errors()[0].kind(), ErrorKind::Truncated { .. }));

    game.save("room.lip", &new);
    game.loader.refresh(folder, "room.lip");
    assert_eq!(game.labels(), ["room new", "table"]);
    assert!(room.is_ready());
}

#[test]
fn a_damaged_file_is_a_problem_of_its_own() {
    let mut game = Game::new();
    game.save("good.lip", &unit([prop("good", &[])]));
    game.save("bad.lip", b"not a unit at all, but long enough");
    let mount = Mount::open(game.folder.path()).unwrap();
    assert!(mount.problems()[0].file().unwrap().ends_with("bad.lip"));
    game.mount(mount);
    let [_good, bad] = ["good", "bad"].map(|name| game.loader.load::<Prop>(name));
    assert_eq!(game.labels(), ["good"]);
    assert!(matches!(bad.error().unwrap().kind(), ErrorKind::NotAUnit));
}

#[cfg(unix)]
#[test]
fn fifty_thousand_files_load_with_a_limit_of_256_open_ones() {
    use lip::{Block, Ref};
    use std::{env, process::Command};
    lip::register!(Block<16>);

    // An unoptimised build takes more than half a minute over all of them.
    const FILES: usize = if cfg!(debug_assertions) { 2000 } else { 50_000 };
    const LIMITED: &str = "LIP_TEST_FILES_ARE_LIMITED";
    if env::var_os(LIMITED).is_none() {
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -n 256 && exec \"$0\" \"$@\" loose::fifty_thousand_files"]);
        let again = lip_testing::this_program();
        shell.arg(again.get_program()).args(again.get_args());
        let output = shell.env(LIMITED, "1").output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(text.contains("1 passed"), "{text}");
    }
    let mut game = Game::with_threads();
    let names = || (0..FILES).map(|n| n.to_string());
    for name in names() {
        let mut unit = writer().strip();
        unit.add(&name, &Block::<16>::from(name.as_bytes())).unwrap();
        fs::write(game.path(&format!("{name}.lip")), unit.into_bytes().unwrap()).unwrap();
    }
    game.loader.mount(Mount::open(game.folder.path()).unwrap());
    let ids = names().map(|name| Ref::<Block<16>>::named(&name).id());
    let all = game.loader.load_all(ids, Priority::Normal);
    game.loader.wait(&all).unwrap();
    assert_eq!(game.loader.storage().len(), FILES);
    assert_eq!(game.loader.storage().get(Ref::<Block<16>>::named("1999")).unwrap()[..], *b"1999");
}

#[test]
#[cfg(target_os = "linux")]
fn many_mods_keep_few_files_open() {
    use lip_stream::limits::{MAX_OPEN_FILES, MAX_OPEN_FOLDERS};
    let (mut game, mut handles) = (Game::new(), Vec::new());
    for folder in 0..60 {
        for name in (0..5).map(|file| format!("{folder}/{file}")) {
            game.save(&format!("{name}.lip"), &unit([prop(&name, &[])]));
            handles.push(game.loader.load::<Prop>(&name));
        }
        game.loader.mount(lip_stream::Mount::open(game.path(&folder.to_string())).unwrap());
    }
    assert_eq!(game.labels().len(), 300);
    let open = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
    let open = open.flat_map(|it| it.path().read_link()).filter(|it| it.starts_with(&game.folder));
    assert!(open.count() <= MAX_OPEN_FOLDERS * MAX_OPEN_FILES);
}

#[test]
fn a_file_that_is_saved_again_and_again_is_kept_once() {
    let mut game = Game::new();
    let row = |n, edits| prop(&format!("row{n} {}", n < edits), &[]);
    game.save("table.lip", &unit((0..20).map(|n| row(n, 0))));
    let mount = game.mount_folder();
    let _rows: Vec<_> = (0..20).map(|n| game.loader.load::<Prop>(&format!("row{n}"))).collect();
    for edits in 1..10 {
        game.save("table.lip", &unit((0..20).map(|n| row(n, edits))));
        game.loader.refresh(mount, "table.lip");
        assert_eq!(game.labels().iter().filter(|it| it.ends_with("true")).count(), edits);
        assert_eq!(game.loader.storage().units().count(), 1);
    }
}

//! `pack`, `ls`, `extract` and `index`, and archives in `verify` and `info`.

use crate::folder::Folder;
use lip::{Array, ItemOptions, Language, Lip, Ref, Storage, Str, Target, UnitWriter};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{Archive, Loader, Mount, Scheduler};
use std::fs;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Room {
    text: Str,
    needs: Array<Ref<Room>>,
}

/// A room's name, its text, and the rooms that it needs.
type Sketch<'a> = (&'a str, &'a str, &'a [&'a str]);

fn unit(target: Target, rooms: &[Sketch<'_>]) -> UnitWriter {
    let mut unit = UnitWriter::new(target);
    for &(name, text, needs) in rooms {
        let needs = needs.iter().map(|name| Ref::named(name)).collect();
        unit.add(name, &Room { text: text.into(), needs }).unwrap();
    }
    unit
}

fn save(folder: &Folder, name: &str, rooms: &[Sketch<'_>]) {
    unit(Target::HOST, rooms).save(folder.path(name)).unwrap();
}

fn game() -> Folder {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("assets/music")).unwrap();
    let mut castle = unit(Target::HOST, &[("castle", "Castle", &["hall", "sign"])]);
    let sign = Room { text: "Entrée".into(), needs: Array::new() };
    castle.add_with("sign", &sign, ItemOptions::new().language(Language::new("fr"))).unwrap();
    castle.save(folder.path("assets/castle.lip")).unwrap();
    save(
        &folder,
        "assets/rooms.lip",
        &[("hall", "Hall", &["well"]), ("well", "Well", &[]), ("cell", "Cell", &[])],
    );
    fs::write(folder.path("assets/music/theme.ogg"), "la la la").unwrap();
    folder
}

const FILES: [&str; 4] = ["castle.fr.lip", "castle.lip", "rooms.lip", "music/theme.ogg"];

/// The kind and name of each row of `lip ls --items`.
fn listing(folder: &Folder, archive: &str) -> Vec<String> {
    let rows: serde_json::Value =
        serde_json::from_str(&folder.ok(&["ls", archive, "--items", "--json"])).unwrap();
    let text = |row: &serde_json::Value, key| row[key].as_str().unwrap().to_owned();
    rows["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| text(it, "kind") + " " + &text(it, "name"))
        .collect()
}

/// The texts of all that loading the castle brings.
fn play(folder: &Folder, mounts: &[&str]) -> Vec<String> {
    let storage = Storage::with_capacity(1 << 20);
    let mut loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
    mounts.iter().for_each(|name| _ = loader.mount(Mount::open(folder.path(name)).unwrap()));
    loader.set_language(Language::new("fr"), None);
    let castle = loader.load::<Room>("castle");
    loader.wait(&castle).unwrap();
    let mut texts: Vec<_> =
        loader.storage().iter::<Room>().map(|it| it.1.text.to_string()).collect();
    texts.sort();
    texts
}

#[test]
fn a_packed_folder_is_listed_loaded_and_extracted_as_it_was() {
    let folder = game();
    assert!(folder.ok(&["pack", "assets", "-o", "game.lipa"]).contains("items       5\n"));
    let table = folder.ok(&["ls", "game.lipa"]);
    assert!(table.contains("fr        castle.fr.lip\n") && table.lines().count() == 6, "{table}");
    assert!(table.ends_with("list    197      4       0  -         castle\n"), "{table}");
    assert_eq!(play(&folder, &["game.lipa"]), ["Castle", "Entrée", "Hall", "Well"]);

    folder.ok(&["extract", "game.lipa", "-o", "out"]);
    for name in FILES {
        assert_eq!(folder.read(&format!("out/{name}")), folder.read(&format!("assets/{name}")));
    }
    folder.ok(&["extract", "game.lipa", "Music\\Theme.ogg", "-o", "one"]);
    assert_eq!(fs::read_dir(folder.path("one")).unwrap().count(), 1);
    assert!(
        folder.error(&["extract", "game.lipa", "lost", "-o", "one"]).contains("called \"lost\"")
    );
}

#[test]
fn info_sums_an_archive_up_and_verify_names_each_damaged_entry() {
    let folder = game();
    let summary = folder.ok(&["pack", "assets", "-o", "game.lipa"]);
    assert_eq!(folder.ok(&["info", "game.lipa"]), summary);
    assert_eq!(folder.ok(&["verify", "game.lipa"]), "game.lipa: ok, 5 items\n");

    let (archive, mut bytes) =
        (Archive::open(folder.path("game.lipa")).unwrap(), folder.read("game.lipa"));
    let (rooms, music) = (&archive.contents().units[2], &archive.contents().files[0]);
    bytes[(rooms.copies[0] + rooms.size()) as usize - 1] ^= 1;
    bytes[music.copies[0] as usize] ^= 1;
    fs::write(folder.path("game.lipa"), bytes).unwrap();
    let output = folder.run(&["verify", "game.lipa"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success() && !text.contains("castle"), "{text}");
    assert!(
        text.contains("game.lipa/rooms.lip at ") && text.contains("game.lipa/music/theme.ogg at ")
    );
}

#[test]
fn the_same_folder_gives_the_same_bytes_also_when_it_holds_the_archive() {
    let folder = game();
    folder.ok(&["pack", "assets", "-o", "game.lipa"]);
    folder.ok(&["index", "assets"]);
    folder.ok(&["extract", "game.lipa", "-o", "later"]);
    for source in ["assets", "later", "later"] {
        let output = format!("{source}/game.pak");
        folder.ok(&["pack", source, "-o", &output]);
        assert!(folder.read(&output) == folder.read("game.lipa"));
    }
}

#[test]
fn one_name_with_two_contents_is_refused_and_the_old_archive_stays() {
    let folder = game();
    save(&folder, "assets/same.lip", &[("Well", "Well", &[])]);
    folder.ok(&["pack", "assets", "-o", "game.lipa"]);
    let before = folder.read("game.lipa");
    save(&folder, "assets/same.lip", &[("Well", "Dry well", &[])]);
    for output in [&["game.lipa"][..], &["patch.lipa", "--base", "game.lipa"]] {
        let message = folder.error(&[&["pack", "assets", "-o"], output].concat());
        assert!(message.contains("\"Well\" has one content in rooms.lip and another in same.lip"));
    }
    assert!(folder.read("game.lipa") == before);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn damaged_units_mixed_targets_and_sizes_out_of_range_are_refused() {
    let folder = game();
    let pack =
        |more: &[&str]| folder.error(&[&["pack", "assets", "-o", "game.lipa"], more].concat());
    assert!(pack(&["--sector-size", "1000"]).contains("not a power of two"));
    assert!(pack(&["--segment-size", "0"]).contains("segment size"));
    assert!(pack(&["--root", "moat"]).contains("no item is called \"moat\""));
    unit("ps3".parse().unwrap(), &[("x", "", &[])]).save(folder.path("assets/x.lip")).unwrap();
    assert!(pack(&[]).contains("x.lip: written for a"));
    let mut damaged = folder.read("assets/rooms.lip");
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(folder.path("assets/x.lip"), damaged).unwrap();
    assert!(pack(&[]).contains("x.lip") && pack(&[]).contains("checksum"));
    assert!(folder.error(&["pack", "absent", "-o", "game.lipa"]).starts_with("error: absent: "));
}

#[test]
fn an_archive_for_another_target_has_its_contents_for_that_target() {
    let (folder, ps3) = (Folder::new(), "ps3".parse().unwrap());
    fs::create_dir(folder.path("ps3")).unwrap();
    unit(ps3, &[("a", "A", &["b"]), ("b", "B", &[])]).save(folder.path("ps3/a.lip")).unwrap();
    folder.ok(&["pack", "ps3", "-o", "ps3.lipa"]);
    assert_eq!(listing(&folder, "ps3.lipa"), ["unit a.lip", "item a", "item b", "list a"]);
    let start = Archive::open(folder.path("ps3.lipa")).unwrap().header().contents().start;
    let contents = &folder.read("ps3.lipa")[start as usize..];
    assert_eq!(lip::UnitHead::parse(contents, contents.len() as u64).unwrap().target(), ps3);
}

#[test]
fn a_patch_has_only_what_changed_or_went_away() {
    let folder = game();
    folder.ok(&["pack", "assets", "-o", "game.lipa"]);
    save(&folder, "assets/rooms.lip", &[("hall", "Hall", &["well"]), ("well", "Dry well", &[])]);
    fs::rename(folder.path("assets/music/theme.ogg"), folder.path("assets/new.ogg")).unwrap();
    folder.ok(&["pack", "assets", "-o", "1.lipa", "--base", "game.lipa"]);
    let expected = [
        "unit rooms.lip",
        "item well",
        "file new.ogg",
        "deleted_item cell",
        "deleted_file music/theme.ogg",
    ];
    assert_eq!(listing(&folder, "1.lipa"), expected);
    assert_eq!(play(&folder, &["game.lipa", "1.lipa"]), ["Castle", "Dry well", "Entrée", "Hall"]);

    save(&folder, "assets/rooms.lip", &[("hall", "Hall", &["cell"]), ("cell", "Cell", &[])]);
    folder.ok(&["pack", "assets", "-o", "2.lipa", "--base", "game.lipa", "--base", "1.lipa"]);
    let expected = ["unit rooms.lip", "item hall", "item cell", "list castle", "deleted_item well"];
    assert_eq!(listing(&folder, "2.lipa"), expected);
    assert_eq!(play(&folder, &["game.lipa", "1.lipa", "2.lipa"]), play(&folder, &["assets"]));
}

#[test]
fn index_reads_only_the_files_that_have_changed() {
    let folder = game();
    assert_eq!(folder.ok(&["index", "assets"]), "units read  3 of 3\nload lists  1\n");
    assert_eq!(folder.ok(&["index", "assets"]), "units read  0 of 3\nload lists  1\n");
    save(&folder, "assets/rooms.lip", &[("hall", "Hall", &["cell"]), ("cell", "Cell", &[])]);
    assert_eq!(play(&folder, &["assets"]), ["Castle", "Cell", "Entrée", "Hall"]);
    let report = folder.ok(&["index", "assets", "--root", "Hall", "--root", "castle"]);
    assert_eq!(report, "units read  1 of 3\nload lists  2\n");
    let lists =
        lip_stream::archive::FolderScan::cached(folder.path("assets")).unwrap().contents.lists;
    let hall = lists.iter().find(|list| list.name == "hall").unwrap();
    let ids: Vec<_> = hall.items.iter().map(|item| item.id).collect();
    assert_eq!(ids, ["hall", "cell"].map(|name| Ref::<Room>::named(name).id()));
}

#[test]
fn pack_writes_over_neither_its_base_nor_its_sources() {
    let folder = game();
    folder.ok(&["pack", "assets", "-o", "game.lipa"]);
    for output in ["game.lipa", "assets/rooms.lip", "assets/music/theme.ogg"] {
        let before = folder.read(output);
        let message = folder.error(&["pack", "assets", "--base", "game.lipa", "-o", output]);
        assert!(message.contains("the output is") && folder.read(output) == before, "{message}");
    }
}

#[test]
fn a_reference_that_leads_out_of_the_folder_must_be_allowed() {
    let folder = game();
    let pack = ["pack", "assets", "-o", "game.lipa", "--allow-dangling"];
    folder.ok(&pack[..4]);
    save(&folder, "assets/rooms.lip", &[("hall", "Hall", &["well"])]);
    let expected = "error: references to items that the folder lacks: 1\n  \
                    rooms.lip: item \"hall\": needs[0] is a Ref<Room> to \"well\"\n";
    let message = folder.error(&pack[..4]);
    assert!(
        message.starts_with(expected) && message.ends_with("with --allow-dangling\n"),
        "{message}"
    );
    let report = folder.json(&pack);
    assert_eq!((&report["kind"], &report["dangling_count"]), (&"archive".into(), &1.into()));
}

#[test]
fn a_patch_that_keeps_what_is_missing_needs_only_the_changed_files() {
    let folder = game();
    folder.ok(&["pack", "assets", "-o", "game.lipa"]);
    fs::create_dir(folder.path("fix")).unwrap();
    save(&folder, "fix/fix.lip", &[("castle", "Ruin", &["hall", "cell"]), ("cell", "Cell", &[])]);
    folder.ok(&["pack", "fix", "-o", "1.lipa", "--base", "game.lipa", "--keep-missing"]);
    assert_eq!(listing(&folder, "1.lipa"), ["unit fix.lip", "item castle"]);
    assert_eq!(play(&folder, &["game.lipa", "1.lipa"]), ["Cell", "Hall", "Ruin", "Well"]);
}

#[test]
fn folders_archives_and_units_give_names_and_are_told_apart() {
    let folder = game();
    folder.ok(&["pack", "assets", "-o", "game.lipa"]);
    for names in ["assets", "game.lipa", "assets/rooms.lip"] {
        let tree =
            folder.ok(&["tree", "assets/castle.lip", "castle", "needs[0]", "--names", names]);
        assert_eq!(tree, "needs[0]: Ref<Room> = \"hall\"\n");
    }
    assert_eq!(folder.json(&["verify", "assets"])["files"].as_array().unwrap().len(), 3);
    assert!(folder.error(&["index", "game.lipa"]).contains("this is an archive"));
    assert!(folder.error(&["simulate", "assets/rooms.lip"]).contains("this is a unit"));
}

fn raw_archive(folder: &Folder, files: &[&str]) {
    let mut archive =
        ArchiveWriter::create(folder.path("raw.lipa"), ArchiveOptions::default()).unwrap();
    files.iter().for_each(|name| archive.add_file(name, &b"text"[..]).unwrap());
    archive.finish().unwrap();
}

#[test]
fn extract_never_writes_outside_its_folder() {
    let folder = Folder::new();
    ["out", "beside"].iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    let absolute = folder.path("beside/absolute").display().to_string();
    #[cfg_attr(not(unix), allow(unused_mut, reason = "only Unix adds links"))]
    let mut names =
        vec!["fine", "../beside/up", "a/../../beside/down", "..\\beside\\back", &absolute];
    #[cfg(unix)]
    for (link, target, name) in [("link", "beside", "link/file"), ("file", "beside/file", "file")] {
        std::os::unix::fs::symlink(folder.path(target), folder.path("out").join(link)).unwrap();
        names.push(name);
    }
    raw_archive(&folder, &names);
    let message = folder.error(&["extract", "raw.lipa", "-o", "out"]);
    assert!(message.contains(&format!("left out {} of", names.len() - 1)), "{message}");
    assert_eq!(folder.read("out/fine"), b"text");
    assert_eq!(fs::read_dir(folder.path("beside")).unwrap().count(), 0);
}

#[test]
fn extract_takes_an_intact_copy_and_names_stay_text() {
    let folder = Folder::new();
    raw_archive(&folder, &["twice", "twice", "once\u{1b}[2J"]);
    assert!(folder.ok(&["ls", "raw.lipa"]).ends_with("once\\u{1b}[2J\n"));
    let mut bytes = folder.read("raw.lipa");
    (bytes[2048], bytes[3 * 2048]) = (0, 0);
    fs::write(folder.path("raw.lipa"), bytes).unwrap();
    let message = folder.error(&["extract", "raw.lipa", "-o", "out"]);
    assert!(message.contains("left out 1 of 2") && !message.contains('\u{1b}'), "{message}");
    assert_eq!(folder.read("out/twice"), b"text");
}

#[test]
fn packing_can_compress_all_units_another_way() {
    let folder = game();
    save(
        &folder,
        "assets/hall.lip",
        &[("hall", "Hall", &["well"]), ("attic", &"dust ".repeat(999), &[])],
    );
    folder.ok(&["pack", "assets", "-o", "as-is.lipa"]);
    for (given, name) in [("smallest", "smallest"), ("lz4", "lz4"), ("default", "balanced")] {
        folder.ok(&["pack", "assets", "-o", "game.lipa", "--compression", given]);
        let archive = Archive::open(folder.path("game.lipa")).unwrap();
        assert!(archive.contents().units.iter().all(|it| it.head().compression().name() == name));
        assert_eq!(play(&folder, &["game.lipa"]), play(&folder, &["as-is.lipa"]));
    }
    assert!(folder.read("game.lipa") == folder.read("as-is.lipa"));
}

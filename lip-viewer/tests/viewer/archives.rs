//! Archives: many units as one list, packed again with their edits.

use crate::{keep, user::User};
use egui::Key;
use lip::{Target, value::UnitReader};
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive,
    archive::{ListedItem, LoadList},
};
use std::path::Path;

/// The keep's unit twice and under another name, a raw file, and a load list.
fn pack(path: &Path) {
    let unit = keep::unit(Target::BE32).into_bytes().unwrap();
    let mut archive = ArchiveWriter::create(path, ArchiveOptions::default()).unwrap();
    let names = ["keep.lip", "keep.lip", "again.lip"];
    let numbers =
        names.map(|name| archive.add_unit(name, None, &unit[..], unit.len() as u64).unwrap());
    archive.add_file("logo.jpg", &keep::picture(image::ImageFormat::Jpeg)[..]).unwrap();
    let unit = UnitReader::from_bytes(unit).unwrap();
    let items: Vec<_> =
        unit.head().items().map(|it| ListedItem::new(it.id, it.size as u32)).collect();
    archive.add_list(LoadList::new("north", vec![items[0].id]), &items, &numbers[2..]);
    archive.finish().unwrap();
}

#[test]
fn an_edit_reaches_every_copy_and_leaves_the_rest_as_it_was() {
    let mut user = User::opening("game.lipa", pack);
    let before = Archive::open(&user.path).unwrap().contents().clone();
    user.sees("3 items").sees("from game.lipa").click("logo.jpg: raw bytes").sees("JPEG, 6 × 4");
    user.click("Back").set("gold", "6").ctrl(Key::S).sees("Saved game.lipa");

    let archive = Archive::open(&user.path).unwrap();
    let after = archive.contents();
    assert_eq!((&after.files, &after.lists), (&before.files, &before.lists));
    let copies =
        after.units.iter().flat_map(|unit| unit.copies.iter().map(|&at| (at, unit.size())));
    let gold = |(at, size)| {
        let item = UnitReader::new(archive.reader(at, size)).unwrap().item(0).unwrap();
        item.value().unwrap().load::<keep::Keep>().unwrap().gold
    };
    assert_eq!(copies.map(gold).collect::<Vec<_>>(), [6; 3]);
}

#[test]
fn a_corrupt_raw_file_is_not_saved_with_a_new_checksum() {
    let mut user = User::opening("game.lipa", |path| {
        pack(path);
        let mut bytes = std::fs::read(path).unwrap();
        bytes[Archive::open(path).unwrap().contents().files[0].copies[0] as usize + 9] ^= 1;
        std::fs::write(path, bytes).unwrap();
    });
    let before = std::fs::read(&user.path).unwrap();
    user.set("gold", "6").ctrl(Key::S).sees("logo.jpg at").sees("its checksum differs");
    assert!(std::fs::read(&user.path).unwrap() == before);
}

#[test]
fn a_save_names_a_mistyped_reference() {
    let mut user = User::opening("game.lipa", pack);
    user.set("banner", "banners/loin").ctrl(Key::S).sees("Saved game.lipa");
    user.sees("to \"banners/loin\"; the nearest name is \"banners/lion\"");
}

#[test]
fn an_archive_that_has_lost_its_table_gives_its_units() {
    let mut user = User::opening("game.lipa", |path| {
        pack(path);
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_len(file.metadata().unwrap().len() - 100).unwrap();
    });
    user.sees("cut short").sees("gold = 5").sees("banners/lion: Banner");
}

/// It runs itself again in a process whose files cannot grow.
#[cfg(target_os = "linux")]
#[test]
fn a_save_with_no_room_says_so_and_keeps_the_file_and_the_edits() {
    use std::{env, fs, process::Command};
    const FOLDER: &str = "LIP_TEST_FILES";
    if let Some(folder) = env::var_os(FOLDER) {
        for name in ["keep.lip", "game.lipa"] {
            let original = Path::new(&folder).join(name);
            let before = fs::read(&original).unwrap();
            let mut user = User::opening(name, |path| fs::hard_link(&original, path).unwrap());
            user.set("gold", "6").ctrl(Key::S).sees("os error 27").sees("gold = 6");
            assert!(fs::read(&user.path).unwrap() == before);
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    keep::unit(Target::BE32).save(folder.path().join("keep.lip")).unwrap();
    pack(&folder.path().join("game.lipa"));
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" a_save_with_no_room"#]);
    let run = shell.arg(env::current_exe().unwrap()).env(FOLDER, folder.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("ok. 1 passed"), "{run:?}");
}

//! `dump`, `build`, `set`, `convert` and `migrate`.

use crate::{
    castle::{Sign, Tower, tower},
    folder::Folder,
};
use lip::{Lip, Ref, Str, Target, schema::Schema};
use std::{collections::BTreeMap, fs, path::PathBuf};

impl Folder {
    fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }
}

#[test]
fn a_dump_builds_into_the_same_bytes() {
    let folder = Folder::with_castle(Target::BE32);
    folder.ok(&["dump", "castle.lip", "-o", "castle.json"]);
    folder.ok(&["build", "castle.json", "-o", "again.lip"]);
    assert_eq!(folder.read("again.lip"), folder.read("castle.lip"));
}

#[test]
fn a_unit_and_its_languages_convert_to_the_host_and_back() {
    let folder = Folder::with_castle(Target::BE32);
    let before = folder.contents();
    folder.ok(&[
        "convert",
        "castle.lip",
        "--target",
        "host",
        "--compression",
        "zstd",
        "-o",
        "castle.lip",
    ]);
    let storage = folder.loaded("castle.lip");
    let tower: &Tower = storage.get(Ref::named("tower")).unwrap();
    assert_eq!((tower.lods[0].indices[19], &*storage.get(tower.sign).unwrap().0), (19, "Donjon"));
    assert_eq!(folder.json(&["info", "castle.lip"])["compression"], "zstd");
    folder.ok(&[
        "convert",
        "castle.lip",
        "--target",
        "xbox360",
        "--compression",
        "balanced",
        "-o",
        "castle.lip",
    ]);
    assert_eq!(folder.contents(), before);
}

#[test]
fn a_stripped_unit_needs_its_schema_file_for_all_but_copying() {
    let folder = Folder::with_castle(Target::HOST);
    folder.ok(&["convert", "castle.lip", "--strip", "-o", "ship.lip"]);
    folder.ok(&["convert", "ship.lip", "--compression", "none", "-o", "ship.lip"]);
    assert!(folder.ok(&["verify", "ship.lip"]).contains("(no schema, so values were not checked)"));
    assert!(folder.error(&["tree", "ship.lip"]).contains("put a schema file beside it"));
    assert!(
        folder
            .error(&["convert", "ship.lip", "--target", "ps3", "-o", "ps3.lip"])
            .contains("no schema")
    );

    folder.ok(&["schema", "castle.lip", "castle.fr.lip", "-o", "game.schema"]);
    assert!(
        folder
            .ok(&["tree", "ship.lip", "tower", "--schema", "game.schema"])
            .contains("floors: u8 = 3")
    );
    fs::rename(folder.path("game.schema"), folder.path("ship.schema")).unwrap();
    folder.ok(&["dump", "ship.lip", "-o", "ship.json"]);
    folder.ok(&["build", "ship.json", "-o", "again.lip"]);
    assert_eq!(folder.read("again.lip"), folder.read("ship.lip"));
    folder.ok(&["convert", "ship.lip", "--unstrip", "-o", "open.lip"]);
    assert!(folder.ok(&["tree", "open.fr.lip"]).contains("0: Str = \"Donjon\""));
}

#[test]
fn set_changes_one_value_to_any_size() {
    let folder = Folder::with_castle(Target::HOST);
    let edits = [
        ("title", "The \"Old\" Keep"),
        ("lods[0].error", "-1e3"),
        ("lods[0].next", "null"),
        ("lods[0].indices", "[7]"),
    ];
    edits
        .iter()
        .for_each(|(path, value)| drop(folder.ok(&["set", "castle.lip", "tower", path, value])));
    folder.ok(&["set", "castle.fr.lip", "sign", "0", "1789"]);
    let storage = folder.loaded("castle.lip");
    let Tower { title, lods, floors, sign } = storage.get(Ref::named("tower")).unwrap();
    assert_eq!((&**title, *floors, &*storage.get(*sign).unwrap().0), (edits[0].1, 3, "1789"));
    assert_eq!(
        (lods[0].error, lods[0].next.is_none(), &lods[0].indices[..]),
        (-1000.0, true, &[7][..])
    );
}

#[test]
fn a_single_value_needs_no_item_and_goes_by_its_type() {
    let folder = Folder::new();
    fs::write(folder.path("old.sav"), &*lip::to_bytes_with_schema(&tower()).unwrap()).unwrap();
    folder.ok(&["set", "old.sav", "lods[0].error", "-2", "-o", "new.sav"]);
    folder.ok(&["set", "new.sav", "Tower", "floors", "7"]);
    assert_eq!(folder.ok(&["tree", "new.sav", "floors"]), "floors: u8 = 7\n");
    let changes = folder.run(&["diff", "old.sav", "new.sav"]).stdout;
    assert_eq!(changes, b"~ Tower floors: 3 -> 7\n~ Tower lods[0].error: 0.5 -> -2.0\n");
    assert_eq!(lip::load::<Tower>(folder.read("new.sav")).unwrap().floors, 7);
}

#[derive(Lip)]
#[lip(name = "Tower")]
#[repr(C)]
struct NewerTower {
    floors: u32,
    #[lip(alias = "title")]
    name: Str,
    #[lip(default = 12.5)]
    height: f32,
    sign: Ref<Sign>,
}

#[test]
fn migrate_fits_a_unit_to_a_schema_file_and_loses_nothing_unasked() {
    let folder = Folder::with_castle(Target::BE32);
    Schema::of::<NewerTower>().unwrap().save(folder.path("new.schema")).unwrap();
    let migrate = ["migrate", "castle.lip", "--to", "new.schema", "-o", "castle.lip"];
    let message = folder.error(&migrate);
    assert!(
        message.contains("the member `lods` is gone")
            && message.ends_with("\n  to allow the loss, add --allow-loss\n"),
        "{message}"
    );
    let report = folder.ok(&[&migrate[..], &["--allow-loss"]].concat());
    assert_eq!(report, "lost: Tower.lods: the member `lods` is gone\nmigrated 2 items\n");
    let tree = folder.ok(&["tree", "castle.lip"]);
    assert!(
        tree.contains("floors: u32 = 3\n  name: Str = \"Keep\"\n  height: f32 = 12.5\n"),
        "{tree}"
    );
}

#[test]
fn a_command_that_fails_leaves_every_file_as_it_was() {
    let folder = Folder::with_castle(Target::HOST);
    let dump = folder.ok(&["dump", "castle.lip"]);
    fs::write(folder.path("bad.json"), dump.replace("\"floors\": 3", "\"floors\": 300")).unwrap();
    let mut damaged = folder.read("castle.lip");
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(folder.path("damaged.lip"), damaged).unwrap();
    fs::copy(folder.path("castle.fr.lip"), folder.path("damaged.fr.lip")).unwrap();
    let before = folder.contents();
    let failures: [(&[_], _); 8] = [
        (
            &["build", "bad.json", "-o", "castle.lip"],
            "bad.json: line 14, column 19: item \"tower\": Tower.floors: expected an integer from 0 to 255, found 300",
        ),
        (&["build", "bad.json", "-o", "bad.json"], "the output is the input"),
        (&["dump", "castle.lip", "-o", "./castle.lip"], "the output is the input"),
        (&["schema", "castle.lip", "-o", "castle.lip"], "the output is the input"),
        (&["dump", "damaged.lip", "-o", "bad.json"], "checksum"),
        (&["convert", "damaged.lip", "--target", "ps3", "-o", "castle.lip"], "checksum"),
        (&["set", "castle.lip", "tower", "floors", "many"], "expected an integer"),
        (&["set", "castle.lip", "tower", "lods[1]", "{}"], "`[1]` is outside 1 elements"),
    ];
    for (arguments, cause) in failures {
        let message = folder.error(arguments);
        assert!(message.contains(cause), "{message}");
        assert!(folder.contents() == before, "{arguments:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_unit_far_larger_than_memory_is_verified_and_converted() {
    let folder = Folder::new();
    let mut unit = lip::UnitWriter::new(Target::HOST).compression(lip::Compression::None);
    let block = lip::Block::<16, u8>::from(vec![7; 1 << 20]);
    for number in 0..64 {
        unit.add(&number.to_string(), &block).unwrap();
    }
    unit.save(folder.path("large.lip")).unwrap();
    let script = r#"ulimit -d 16384 && "$0" verify large.lip && "$0" convert large.lip --target ps3 -o ps3.lip"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .current_dir(folder.path(""))
        .args(["-c", script, env!("CARGO_BIN_EXE_lip")])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(folder.json(&["info", "ps3.lip"])["raw_size"], 64 * ((1 << 20) + 16));
}

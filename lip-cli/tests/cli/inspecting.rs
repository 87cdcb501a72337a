//! `info`, `tree`, `hex`, `schema` and `verify`.

use crate::{castle::Sign, folder::Folder};
use lip::{Target, UnitWriter};
use serde_json::json;
use std::fs;

#[test]
fn info_lists_the_tables_without_reading_a_block() {
    let folder = Folder::with_castle(Target::BE32);
    let mut unit = folder.read("castle.lip");
    *unit.last_mut().unwrap() ^= 1;
    fs::write(folder.path("castle.lip"), unit).unwrap();
    let info = folder.json(&["info", "castle.lip"]);
    assert_eq!((&info["target"], &info["languages"]), (&json!("be32"), &json!(["fr"])));
    let item = &info["items"][0];
    assert_eq!(
        [&item["name"], &item["type"], &item["size"]],
        [&json!("tower"), &json!("Tower"), &json!(124)]
    );
    assert!(folder.ok(&["info", "castle.lip"]).ends_with("  124     16  main   Tower  tower\n"));
}

#[test]
fn tree_shows_members_and_values() {
    let folder = Folder::with_castle(Target::BE32);
    let expected = r#"tower: Tower
  title: Str = "Keep"
  floors: u8 = 3
  lods: Array<Lod>, 1 element
    [0]: Lod
      error: f32 = 0.5
      indices: Block<16, u16>, 20 elements
        [0]: u16 = 0
        [1]: u16 = 1
        ...
      next: Opt<u64> = "18446744073709551615"
  sign: Ref<Sign> = "sign"
"#;
    assert_eq!(folder.ok(&["tree", "castle.lip", "--limit", "2"]), expected);
    assert_eq!(folder.ok(&["tree", "castle.lip", "--depth", "1"]).lines().count(), 5);
    let row = json!({"item": "tower", "path": "lods[0].error", "type": "f32", "offset": 40, "size": 4, "value": 0.5});
    assert_eq!(
        folder.json(&["tree", "castle.lip", "TOWER", "lods[0].error"]),
        json!({"values": [row]})
    );
    assert!(folder.error(&["tree", "castle.lip", "moat"]).contains("no item is called \"moat\""));
}

#[test]
fn hex_labels_every_byte_once() {
    let folder = Folder::with_castle(Target::BE32);
    let (rows, mut end) = (folder.json(&["hex", "castle.lip"]), 0);
    for row in rows["spans"].as_array().unwrap() {
        assert_eq!(row["offset"], end);
        end += row["size"].as_u64().unwrap();
    }
    assert_eq!(end, 124);
    let text = folder.ok(&["hex", "castle.lip", "tower"]);
    let lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "00000009 00 00 00 (padding)",
        "00000028 3f 00 00 00 lods[0].error: f32 = 0.5",
        "00000078 4b 65 65 70 title: Str (text) = \"Keep\"",
    ] {
        assert!(lines.iter().any(|it| it == line), "{line} is not in\n{text}");
    }
}

#[test]
fn schema_gives_layouts_for_any_target() {
    let folder = Folder::with_castle(Target::LE64);
    let text = folder.ok(&["schema", "castle.lip", "--target", "i686-unknown-linux-gnu"]);
    assert!(text.contains("/// Something to draw.\nstruct Tower: size 36, align 4, id "), "{text}");
    assert!(
        text.contains("      /// For the map.\n   0  title: Str\n   8  floors: u8\n"),
        "{text}"
    );
    let types = folder.json(&["schema", "castle.lip", "castle.fr.lip"]);
    let mut names: Vec<_> =
        types["types"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["Lod", "Sign", "Tower"]);
}

#[test]
fn verify_names_each_damaged_or_missing_file() {
    let folder = Folder::with_castle(Target::BE64);
    assert_eq!(
        folder.ok(&["verify", "castle.lip"]),
        "castle.lip: ok, 1 item\ncastle.fr.lip: ok, 1 item\n"
    );
    let mut unit = folder.read("castle.lip");
    *unit.last_mut().unwrap() ^= 1;
    fs::write(folder.path("castle.lip"), unit).unwrap();
    fs::remove_file(folder.path("castle.fr.lip")).unwrap();
    assert_eq!(
        folder.error(&["verify", "castle.lip", "-o", "log"]),
        "error: 2 of 2 files failed\n"
    );
    let log = String::from_utf8(folder.read("log")).unwrap();
    assert!(
        log.starts_with("castle.lip: item \"tower\": the checksum of block 0 is wrong\n"),
        "{log}"
    );
    assert!(log.contains("\ncastle.fr.lip: "), "{log}");
}

#[test]
fn names_and_strings_cannot_command_the_terminal() {
    let (folder, mut unit) = (Folder::new(), UnitWriter::new(Target::HOST));
    unit.add("a\u{1b}[2J\nb", &Sign("\u{9b}31m\u{7}".into())).unwrap();
    unit.save(folder.path("odd.lip")).unwrap();
    for command in ["info", "tree", "hex"] {
        let text = folder.ok(&[command, "odd.lip"]);
        assert!(
            text.contains("a\\u{1b}[2J\\nb")
                && !text.contains(|c: char| c.is_control() && c != '\n'),
            "{text}"
        );
    }
}

//! What the programs of the first release have written still opens, and their flags still exist.

use crate::folder::Folder;
use serde_json::Value;
use std::fs;

/// A folder with copies of the first release's files, and what that release reported of them.
fn first_release() -> Option<(Folder, Value)> {
    let folder = Folder::new();
    for (name, bytes) in lip_testing::files_in(&lip_testing::sample("release-1")?) {
        fs::write(folder.path(&name), bytes).unwrap();
    }
    let expected = serde_json::from_slice(&folder.read("expected.json")).unwrap();
    Some((folder, expected))
}

fn json(folder: &Folder, arguments: &[&str]) -> Value {
    serde_json::from_str(&folder.ok(arguments)).unwrap()
}

#[test]
fn its_units_keep_their_values() {
    let Some((folder, _)) = first_release() else { return };
    folder.ok(&["verify", "keys.lip", "keys-ps3.lip", "mayor.lip", "skin.lip"]);
    folder.ok(&["diff", "keys.lip", "keys-ps3.lip"]);

    let old_dump: Value = serde_json::from_slice(&folder.read("skin.json")).unwrap();
    assert_eq!(json(&folder, &["dump", "skin.lip"]), old_dump);
    folder.ok(&["build", "skin.json", "-o", "built.lip"]);
    folder.ok(&["diff", "skin.lip", "built.lip"]);
}

#[test]
fn its_archive_and_patch_keep_their_contents() {
    let Some((folder, expected)) = first_release() else { return };
    folder.ok(&["verify", "game.lipa", "patch.lipa"]);
    for (archive, units) in [("game", &["keys.lip", "skin.lip"][..]), ("patch", &["mayor.lip"])] {
        let file = format!("{archive}.lipa");
        let info = json(&folder, &["info", &file, "--json"]);
        for (key, value) in expected[format!("info {file}")].as_object().unwrap() {
            assert_eq!(info[key], *value, "{file}: {key}");
        }
        folder.ok(&["extract", &file, "-o", archive]);
        for unit in units {
            folder.ok(&["diff", unit, &format!("{archive}/{unit}")]);
        }
    }
}

#[test]
fn its_commands_keep_their_flags() {
    fn check(folder: &Folder, command: &[&str], flags_and_commands: &Value) {
        let help = folder.ok(&[command, &["--help"]].concat());
        for (name, below) in flags_and_commands.as_object().unwrap() {
            if name.starts_with("--") {
                let mut words = help.split([' ', '\n', ',', '[', ']']);
                assert!(words.any(|word| word == name), "{command:?} lacks {name}");
            } else {
                check(folder, &[command, &[name]].concat(), below);
            }
        }
    }
    let Some((folder, expected)) = first_release() else { return };
    check(&folder, &[], &expected["flags"]["lip"]);
}

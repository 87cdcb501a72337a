//! `lip plan`.

use crate::folder::Folder;
use serde_json::{Value, json};
use std::fs;

/// Three regions that share 8 MB, and have 2 MB each.
fn folder_with_manifest(last_size: u64) -> Folder {
    let folder = Folder::new();
    write_manifest(&folder, last_size);
    folder
}

fn write_manifest(folder: &Folder, last_size: u64) {
    let text = format!(
        r#"{{"Items": [8000000, 2000000, 2000000, {last_size}], "Buckets": [
            {{"Name": "a", "Refs": [0, 1]}}, {{"Name": "b", "Refs": [0, 2]}},
            {{"Name": "c\u001b[2J", "Refs": [0, 3]}},
        ]}}"#
    );
    fs::write(folder.path("game.json"), text).unwrap();
}

fn report(folder: &Folder, options: &[&str]) -> Value {
    serde_json::from_str(&folder.ok(&[&["plan", "game.json", "--json"], options].concat())).unwrap()
}

#[test]
fn a_plan_is_written_and_reported() {
    let folder = folder_with_manifest(4_000_000);
    let text = folder.ok(&["plan", "game.json", "--budget", "17MB", "-o", "layout.json"]);
    let expected = "disc        16000000 bytes in 4 buckets (16000000 stored once)\n\
                    load time   1.20 s for the mean region, on the flat drive\n\
                    overhead    1.33 (1.33 seeks + 0.00 MB unneeded)\n";
    assert!(text.starts_with(expected) && text.ends_with(" s for c\\u{1b}[2J\n"), "{text}");
    let layout: Value = serde_json::from_slice(&folder.read("layout.json")).unwrap();
    assert!(layout["buckets"].as_array().unwrap().contains(&json!({"assets": [0]})));
    assert_eq!(layout["regions"][1]["name"], "b");
}

#[test]
fn a_budget_that_is_too_small_gives_the_minimum_and_keeps_the_old_layout() {
    let folder = folder_with_manifest(2_000_000);
    fs::write(folder.path("layout.json"), "old").unwrap();
    let message = folder.error(&["plan", "game.json", "--budget", "13.9MB", "-o", "layout.json"]);
    assert!(
        message.contains("13900000 bytes is too small") && message.contains("is 14000000 bytes")
    );
    assert_eq!(folder.read("layout.json"), b"old");
}

#[test]
fn k_way_takes_the_options_of_dedupe() {
    let folder = folder_with_manifest(2_000_000);
    let size = |options: &[&str]| {
        report(&folder, &[&["--method", "k-way"], options].concat())["disc_size"].clone()
    };
    assert_eq!(size(&[]), 14_000_000);
    assert_eq!(size(&["-k", "2", "--levels", "1"]), 22_000_000);
    assert_eq!(size(&["-k", "2", "--dag", "0"]), 22_000_000);
    assert_eq!(size(&["-k", "2", "--dag"]), 14_000_000);
    assert_eq!(size(&["--gain", "15.3"]), 30_000_000);
    assert_eq!(size(&["--gain", "15.3MB"]), 14_000_000);
    assert_eq!(size(&["--minbucket", "10"]), 30_000_000);
    assert_eq!(size(&["--maxsplits", "0"]), 30_000_000);
}

#[test]
fn a_layout_can_be_updated_in_place() {
    let folder = folder_with_manifest(2_000_000);
    assert_eq!(
        report(&folder, &["--budget=15MB", "-o", "layout.json"])["changed_size"],
        Value::Null
    );
    write_manifest(&folder, 2_100_000);
    let update =
        report(&folder, &["--budget=15MB", "--previous", "layout.json", "-o", "layout.json"]);
    assert_eq!(update["changed_size"], 2_100_000);
}

#[test]
fn options_that_do_not_go_together_are_explained() {
    let folder = folder_with_manifest(2_000_000);
    for (options, expected) in [
        (&[][..], "needs 14000000 bytes, and can use 30000000"),
        (&["--budget=1GB", "--gain=1"], "need --method k-way"),
        (&["--budget=1GB", "--effort=0"], "the effort is 0"),
        (&["--budget=4,7GB"], "\"4,7GB\" is not a size"),
        (&["--budget=1GB", "-o", "./game.json"], "the output is the input"),
        (&["--budget=1GB", "--previous=game.json"], "game.json: missing field `buckets` at line 4"),
        (&["--budget=1MB", "--method=k-way"], "has 14000000 bytes, which is over the budget"),
    ] {
        let message = folder.error(&[&["plan", "game.json"], options].concat());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn sizes_are_exact() {
    let folder = folder_with_manifest(1 << 40);
    let refusal = |size| folder.error(&["plan", "game.json", &format!("--budget={size}")]);
    for (text, bytes) in [
        ("4.7GB", 4_700_000_000_u64),
        (" 1.5 kib ", 1536),
        ("700M", 700_000_000),
        ("3,022,255,620", 3_022_255_620),
        ("1_000 bytes", 1000),
        (".5GiB", 1 << 29),
    ] {
        assert!(refusal(text).contains(&format!("a budget of {bytes} bytes")), "{text}");
    }
    for text in ["", "GB", "4.7", "4,7GB", "4,700MB", "-1", "1iB", "1.2.3GB", "1e9", "99999999TB"] {
        assert!(refusal(text).contains("is not a size"), "{text}");
    }
}

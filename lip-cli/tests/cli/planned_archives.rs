//! `lip pack --regions` and `lip simulate`.

use crate::folder::Folder;
use lip::{Array, Block, Compression, Lip, Ref, Target, UnitWriter};
use serde_json::Value;
use std::fs;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Stage {
    scenery: Array<Ref<Block<16>>>,
}

/// Three stages, each with 1.5 MB of its own and 1.5 MB that all share.
fn game() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("assets")).unwrap();
    let mut unit = UnitWriter::new(Target::HOST).compression(Compression::None);
    let scenery = Block::<16>::from(vec![7; 1_500_000]);
    let trees = unit.add("trees", &scenery).unwrap();
    for name in ["harbour", "castle", "mine"] {
        let own = unit.add(&format!("{name}/ground"), &scenery).unwrap();
        unit.add(name, &Stage { scenery: [trees, own].into() }).unwrap();
    }
    unit.save(folder.path("assets/world.lip")).unwrap();
    let regions = r#"{"regions": [{"name": "Harbour", "roots": ["harbour"]},
        {"name": "Castle", "roots": ["castle"]}, {"name": "<i>\u001bMine", "roots": ["mine"]}]}"#;
    fs::write(folder.path("regions.json"), regions).unwrap();
    folder
}

fn pack(more: &str) -> Vec<&str> {
    "pack assets -o game.lipa --regions regions.json --effort 0.01"
        .split(' ')
        .chain(more.split_whitespace())
        .collect()
}

fn json(folder: &Folder, arguments: &[&str]) -> Value {
    serde_json::from_str(&folder.ok(arguments)).unwrap()
}

#[test]
fn a_planned_archive_fits_its_budget_and_replays_without_the_types() {
    let folder = game();
    let packed = json(&folder, &pack("--budget 7.6MB --json"));
    assert!((7_500_000..=7_600_000).contains(&folder.read("game.lipa").len()));
    folder.ok(&["verify", "game.lipa"]);

    let replayed = json(&folder, &["simulate", "game.lipa", "--json"]);
    assert_eq!(replayed["predicted_seconds"], packed["seconds"]);
    for region in replayed["regions"].as_array().unwrap() {
        assert_eq!((&region["item_count"], &region["seeks"]), (&3.into(), &1.into()));
        assert!((region["seconds"].as_f64().unwrap() - 0.4).abs() < 0.005, "{region}");
    }
    let again = json(&folder, &pack("--budget 7.6MB --previous game.lipa --json"));
    assert_eq!(again["changed_size"], 0);
}

#[test]
fn the_table_and_the_report_keep_names_as_text() {
    let folder = game();
    folder.ok(&pack(""));
    let table = folder.ok(&["simulate", "game.lipa", "--drive", "wii", "-o", "report.html"]);
    assert!(
        table.contains("<i>\\u{1b}Mine\n") && table.contains("mean on the wii drive"),
        "{table}"
    );
    let html = String::from_utf8(folder.read("report.html")).unwrap();
    assert_eq!(html.matches("<section>").count(), 4);
    assert!(html.contains("&#60;i&#62;\u{fffd}Mine") && !html.contains("<i>"));
}

#[test]
fn bad_options_are_refused_and_no_input_is_written_over() {
    let folder = game();
    assert!(folder.error(&pack("--budget 1MB")).contains("the minimum"));
    assert!(
        folder.error(&["pack", "assets", "-o", "a.lipa", "--budget", "1GB"]).contains("--regions")
    );
    assert!(folder.error(&pack("--previous regions.json")).contains("archive"));
    folder.ok(&pack(""));
    let error = folder.error(&["simulate", "game.lipa", "-o", "game.lipa"]);
    assert!(error.contains("the output is the input"), "{error}");
}

#[test]
fn a_plan_counts_with_the_compression_that_is_asked_for() {
    let folder = game();
    assert!(folder.error(&pack("--budget 100kB")).contains("budget"));
    folder.ok(&pack("--budget 100kB --compression fastest"));
    folder.ok(&["verify", "game.lipa"]);
    let archive = lip_stream::Archive::open(folder.path("game.lipa")).unwrap();
    let units = &archive.contents().units;
    assert!(units.iter().all(|unit| unit.head().compression() == Compression::Fastest));
}

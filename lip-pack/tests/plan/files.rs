//! Manifests, regions and layouts as text.

use crate::manifests::{MB, game, manifest};
use lip_pack::{Layout, Manifest, PlanOptions, Planner, Regions, Usage, limits::MAX_JSON_SIZE};
use lip_stream::drive::DriveModel;
use std::time::Duration;

const CLEAN: &str = r#"{
  "assets": [{"name": "é,]", "size": 1000}, {"name": "a//b\"", "size": 2}],
  "regions": [{"name": "dock", "assets": [0, 1]}]
}"#;

fn error(text: &str) -> String {
    Manifest::from_json(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_manifest_is_the_same_however_it_was_saved() {
    let clean = Manifest::from_json(CLEAN.as_bytes()).unwrap();
    assert_eq!([&clean.assets[0].name, &clean.assets[1].name], ["é,]", "a//b\""]);
    let marked = format!("\u{feff}{CLEAN}");
    for bytes in [
        marked.replace('\n', "\r\n").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        CLEAN
            .replace("1000", r#""1000", "usage": " Loaded""#)
            .replace("1]", r#"1], "weight": "1""#)
            .into_bytes(),
        CLEAN.replace("1000", "1e3").replace("1]}]", "1.0,],}, /* , */ ], // ]").into_bytes(),
    ] {
        assert_eq!(Manifest::from_json(&bytes).unwrap(), clean);
    }
}

#[test]
fn optional_members_are_read() {
    let text = r#"{"assets": [{"size": 1, "usage": "music", "group": "fr", "hash": "f00d"},
        {"size": 1, "group": "de"}, {"size": 1, "group": "fr"}, {"size": 1}],
        "regions": [{"assets": [], "weight": 2.5}]}"#;
    let Manifest { assets, regions, .. } = Manifest::from_json(text.as_bytes()).unwrap();
    assert_eq!((assets[0].usage, assets[0].hash.as_deref()), (Usage::Music, Some("f00d")));
    assert_eq!(assets.iter().map(|it| it.group).collect::<Vec<_>>(), [1, 2, 1, 0]);
    assert_eq!(regions[0].weight, 2.5);
}

#[test]
fn a_bad_manifest_is_refused_with_the_cause() {
    let many = format!(r#"{{"Items": [], "Buckets": [{}]}}"#, r#"{"Refs": []},"#.repeat(4097));
    for (text, expected) in [
        (CLEAN.replace("1000", "-1"), "not negative at line 2"),
        (CLEAN.replace("1000", "0.5"), "`0.5`, expected a whole number"),
        (CLEAN.replace("1000", "1e15"), "limit of 281474976710656 bytes"),
        (CLEAN.replace("[0, 1]", "[0, 2]"), "region \"dock\" needs asset 2, but there are 2"),
        (CLEAN.replace("[0, 1]", "[,]"), "expected value at line 3"),
        (CLEAN.replace("[0, 1]", "[], \"weight\": -1"), "region \"dock\" has weight -1"),
        (CLEAN.replace("regions", "levels"), "either \"assets\" and \"regions\", or"),
        (many, "4097 regions; the limit is 4096"),
    ] {
        assert!(error(&text).contains(expected), "{}", error(&text));
    }
    let latin = Manifest::from_json(b"{\n\"\xe9\": 1}").unwrap_err();
    assert_eq!(
        latin.to_string(),
        "line 2, column 2: this is not UTF-8 text: save the file as UTF-8"
    );
    assert!((0..CLEAN.len()).all(|end| Manifest::from_json(&CLEAN.as_bytes()[..end]).is_err()));
}

#[test]
fn a_layout_survives_its_file() {
    let layout = Planner::new(&game(5, 6, 40))
        .options(PlanOptions::new().effort(0.01))
        .plan(50 * MB)
        .unwrap()
        .layout;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layout.json");
    layout.save(&path).unwrap();
    assert!(std::fs::read(&path).unwrap().starts_with(br#"{"lip":1,"buckets":["#));
    assert_eq!(Layout::open(&path).unwrap(), layout);
}

#[test]
fn a_layout_from_elsewhere_is_checked_and_predicted() {
    let game = manifest(&[2 * MB, MB / 2, 3 * MB, 4 * MB, MB], &[&[0, 2, 4]]);
    let predict = |reads: &str| {
        let text = format!(
            r#"{{"buckets": [{{"assets": [0]}}, {{"assets": [1]}}, {{"assets": [2]}}, {{"assets": [3]}},
                {{"assets": [4, 1]}}], "regions": [{{"name": "a", "buckets": {reads}}}]}}"#
        );
        let layout = Layout::from_json(text.as_bytes()).unwrap();
        layout.predict(&game, &DriveModel::flat()).map_err(|error| error.to_string())
    };
    // The short gap is read through, and the long one is not.
    let prediction = predict("[4, 0, 2]").unwrap();
    assert_eq!((prediction.overhead(), prediction.time), (3.5, Duration::from_millis(900)));
    assert!(predict("[0, 4]").unwrap_err().ends_with("does not read asset \"asset 2\""));
    assert!(predict("[5]").unwrap_err().ends_with("reads bucket 5, but there are 5"));
}

#[test]
fn a_newer_version_is_refused_before_its_form_is_looked_at() {
    let newer = br#"{"regions": {"dock": 1}, "novelty": true, "lip": 2}"#;
    let errors = [
        Manifest::from_json(newer).unwrap_err(),
        Regions::from_json(newer).unwrap_err(),
        Layout::from_json(newer).unwrap_err(),
    ];
    for error in errors.map(|error| error.to_string()) {
        assert_eq!(error, "it has the format version 2, and this release reads 1: update LIP");
    }
    let marked = CLEAN.replacen('{', r#"{"lip": 1, "version": "our own","#, 1);
    assert_eq!(Manifest::from_json(marked.as_bytes()).unwrap().assets.len(), 2);
    assert_eq!(Regions::from_json(br#"{"lip": 1, "regions": []}"#).unwrap(), Regions::default());
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_JSON_SIZE + 1).unwrap();
    let expected = format!("{}: it passes the limit of 1073741824 bytes", file.path().display());
    assert_eq!(Manifest::open(&file).unwrap_err().to_string(), expected);
}

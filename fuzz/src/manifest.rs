//! The planner's files: a manifest, a layout or regions. A zero byte parts a manifest from a layout.

use crate::ok;
use lip_pack::{Layout, Manifest, PlanOptions, Planner, Regions};
use lip_stream::drive::DriveModel;

/// The planner's time grows with the game, so only small ones are planned.
const MOST_PLANNED: usize = 12;

pub fn run(input: &[u8]) -> Option<()> {
    if ok(Regions::from_json(input)).is_some() {
        return Some(());
    }
    let mut texts = input.splitn(2, |&byte| byte == 0);
    let manifest =
        ok(Manifest::from_json(input)).or_else(|| ok(Manifest::from_json(texts.next()?)))?;
    let previous = texts.next().and_then(|text| ok(Layout::from_json(text)));
    if let Some(layout) = &previous {
        ok(layout.predict(&manifest, &DriveModel::wii()));
    }
    if manifest.assets.len().max(manifest.regions.len()) > MOST_PLANNED {
        return Some(());
    }
    let options = PlanOptions::new().drive(DriveModel::xbox360()).effort(1e-4);
    let mut planner = Planner::new(&manifest).options(options);
    if let Some(layout) = &previous {
        planner = planner.previous(layout);
    }
    let (least, most) = ok(planner.budgets())?.into_inner();
    let layout = ok(planner.plan(least.midpoint(most)))?.layout;
    let mut text = Vec::new();
    layout.write_json(&mut text).unwrap();
    // A prediction checks that every region gets all that it needs.
    Layout::from_json(&text).unwrap().predict(&manifest, &DriveModel::xbox360()).unwrap();
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let manifest = r#"{"assets": [{"name": "a", "size": 81920, "hash": "1"}, {"name": 2, "size": 1e6, "group": "fr"},
        {"name": "c", "size": 4100000, "usage": "music"}, {"name": "d", "size": 7.0, "usage": "streamed"},], // all
        "regions": [{"name": "x", "assets": [0, 1], "weight": 3}, /* two */ {"name": "y", "assets": [0, 3]}]}"#;
    let layout = r#"{"buckets": [{"assets": [2]}, {"assets": [0]}, {"assets": [1]}, {"assets": [3]}],
        "regions": [{"name": "x", "buckets": [1, 2]}, {"name": "y", "buckets": [1, 3]}],
        "assets": [{"name": "a", "size": 81920, "hash": "1"}, {"name": "2", "size": 9},
        {"name": "c", "size": 4100000}, {"name": "d", "size": 7}]}"#;
    let dedupe = r#"{"Items": [5, 900000, 70], "Buckets": [{"Name": "x", "Refs": [0, 1]}, {"Name": "y", "Refs": [1, 2]}]}"#;
    let regions = r#"{"regions": [{"name": "x", "roots": ["a", 2], "weight": 3, "streamed": true}], "music": ["m/"]}"#;
    let utf16 = dedupe.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [manifest, &format!("{manifest}\0{layout}"), dedupe, regions];
    texts.into_iter().map(Vec::from).chain([utf16]).collect()
}

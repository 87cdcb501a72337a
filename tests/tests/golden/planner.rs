//! The planner's files: a manifest, regions and a layout.

use crate::golden;
use lip_pack::{Layout, Manifest, PlanOptions, Planner, Regions, Usage};

#[test]
fn a_manifest_keeps_every_member() {
    let Manifest { assets, regions, .. } = Manifest::open(golden("manifest.json")).unwrap();
    let usages: Vec<_> = assets.iter().map(|asset| asset.usage).collect();
    assert_eq!(usages, [Usage::Loaded, Usage::Loaded, Usage::Streamed, Usage::Music, Usage::Once]);
    assert_eq!(
        (&*assets[0].name, assets[0].size, assets[0].hash.as_deref()),
        ("rock", 81_920, Some("a1"))
    );
    assert_ne!(assets[0].group, assets[1].group);
    let regions: Vec<_> = regions.iter().map(|it| (&*it.name, &*it.assets, it.weight)).collect();
    assert_eq!(regions, [("quarry", &[0, 1][..], 3.0), ("tunnel", &[0, 2], 1.0)]);
}

#[test]
fn regions_keep_every_member() {
    let Regions { regions, music, .. } = Regions::open(golden("regions.json")).unwrap();
    let [region] = &regions[..] else { panic!("there is one region") };
    assert_eq!((&*region.name, region.weight, region.streamed), ("keep", 3.0, true));
    assert_eq!([&region.roots, &music], [&["castle"], &["music/"]]);
}

#[test]
fn a_layout_opens_and_the_next_plan_builds_on_it() {
    let manifest = Manifest::open(golden("manifest.json")).unwrap();
    let layout = Layout::open(golden("layout.json")).unwrap();
    let buckets: Vec<_> = layout.buckets.iter().map(|bucket| &*bucket.assets).collect();
    assert_eq!(buckets, [[4], [0], [0], [1], [3], [2]]);
    let regions: Vec<_> = layout.regions.iter().map(|it| (&*it.name, &*it.buckets)).collect();
    assert_eq!(regions, [("quarry", &[2, 3][..]), ("tunnel", &[1, 5])]);
    let planner = Planner::new(&manifest).options(PlanOptions::new().effort(0.01));
    assert_eq!(planner.previous(&layout).plan(1 << 30).unwrap().changed_bytes, Some(0));
}

//! Plans that start from an earlier layout.

use crate::manifests::{MB, copies, game};
use lip_pack::{Asset, Layout, Manifest, Plan, PlanOptions, Planner, Region};

const BUDGET: u64 = 450 * MB;

fn plan(manifest: &Manifest, previous: Option<&Layout>) -> Plan {
    let planner = Planner::new(manifest).options(PlanOptions::new().effort(0.1));
    previous.into_iter().fold(planner, Planner::previous).plan(BUDGET).unwrap()
}

fn first_build() -> (Manifest, Plan) {
    let game = game(4, 16, 400);
    let plan = plan(&game, None);
    (game, plan)
}

#[test]
fn with_no_change_no_byte_changes() {
    let (game, old) = first_build();
    let new = plan(&game, Some(&old.layout));
    assert_eq!(new.changed_bytes, Some(0));
    assert!(new.prediction.overhead() <= old.prediction.overhead());
}

#[test]
fn a_new_hash_changes_the_copies_of_that_asset() {
    let (mut game, old) = first_build();
    game.assets[7].hash = Some("edited".into());
    let new = plan(&game, Some(&old.layout));
    assert_eq!(new.changed_bytes, Some(copies(&new.layout, 7).len() as u64 * game.assets[7].size));
}

#[test]
fn assets_and_regions_are_matched_by_name() {
    let (mut game, old) = first_build();
    game.assets.reverse();
    game.regions.reverse();
    game.regions.iter_mut().flat_map(|it| &mut it.assets).for_each(|it| *it = 399 - *it);
    assert_eq!(plan(&game, Some(&old.layout)).changed_bytes, Some(0));
}

#[test]
fn grown_and_new_assets_fit_the_budget_with_a_small_patch() {
    let (mut game, old) = first_build();
    let mut edited = vec![400];
    game.assets.push(Asset::new("new", MB));
    [2, 3, 9].into_iter().for_each(|region| game.regions[region].assets.push(400));
    for asset in (0..400).step_by(100) {
        game.assets[asset as usize].size += MB / 2;
        edited.push(asset);
    }
    let new = plan(&game, Some(&old.layout));
    let bytes = |&it: &u32| copies(&new.layout, it).len() as u64 * game.assets[it as usize].size;
    let edited: u64 = edited.iter().map(bytes).sum();
    assert!((edited..=3 * edited).contains(&new.changed_bytes.unwrap()), "{:?}", new.changed_bytes);
    assert!(new.prediction.disc_size <= BUDGET);
    assert!(new.prediction.time < plan(&game, None).prediction.time.mul_f64(1.05));
}

#[test]
fn a_new_region_reads_the_copies_that_are_there() {
    let (mut game, old) = first_build();
    game.regions.push(Region::new("by night", game.regions[5].assets.clone()));
    let new = plan(&game, Some(&old.layout));
    let (changed, night) = (new.changed_bytes.unwrap(), &new.prediction.regions[16]);
    assert!(changed < night.bytes / 5, "{changed} of {night:?}");
    assert!(night.time < new.prediction.regions[5].time.mul_f64(1.1), "{night:?}");
}

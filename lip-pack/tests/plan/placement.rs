//! Where on the disc each kind of data goes.

use crate::manifests::{MB, copies, game, manifest};
use lip_pack::{Asset, Manifest, PlanError, PlanOptions, Planner, Usage};
use lip_stream::drive::{Disc, DriveModel};

fn add(manifest: &mut Manifest, usage: Usage, size: u64) -> u32 {
    let mut asset = Asset::new(format!("{usage:?}"), size);
    asset.usage = usage;
    manifest.assets.push(asset);
    manifest.assets.len() as u32 - 1
}

fn drive_with_layers_of(size: u64) -> DriveModel {
    let mut drive = DriveModel::xbox360();
    drive.disc = Some(Disc::new(size, 2, 24.0, 58.0));
    drive
}

/// Four regions with an asset each, which load 2, 8, 1 and 4 times.
fn weighted() -> Manifest {
    let mut game = manifest(&[100 * MB; 4], &[&[0], &[1], &[2], &[3]]);
    game.regions.iter_mut().zip([2.0, 8.0, 1.0, 4.0]).for_each(|(it, weight)| it.weight = weight);
    game
}

fn order(game: &Manifest, drive: DriveModel) -> Vec<u32> {
    let layout =
        Planner::new(game).options(PlanOptions::new().drive(drive)).plan(u64::MAX).unwrap().layout;
    layout.buckets.into_iter().flat_map(|bucket| bucket.assets).collect()
}

#[test]
fn from_the_inside_come_videos_rare_data_music_and_frequent_data() {
    let mut game = weighted();
    let (music, video) = (add(&mut game, Usage::Music, MB), add(&mut game, Usage::Once, MB));
    assert_eq!(order(&game, DriveModel::xbox360()), [video, 2, 0, music, 3, 1]);
}

#[test]
fn on_two_layers_frequent_data_lies_where_they_meet() {
    assert_eq!(order(&weighted(), drive_with_layers_of(200 * MB)), [0, 1, 3, 2]);
}

#[test]
fn data_that_all_regions_read_moves_outside_if_that_repays_the_seeks() {
    let star = manifest(&[300 * MB; 3], &[&[0, 1], &[0, 2]]);
    let place = |drive| {
        copies(
            &Planner::new(&star)
                .options(PlanOptions::new().drive(drive))
                .plan(900 * MB)
                .unwrap()
                .layout,
            0,
        )
    };
    assert_eq!(place(DriveModel::xbox360()), [2]);
    assert_eq!(place(DriveModel::flat()), [1]);
}

#[test]
fn streamed_data_and_music_stay_on_one_layer_whatever_the_budget() {
    let mut game = game(3, 10, 300);
    game.assets.iter_mut().step_by(2).for_each(|asset| asset.usage = Usage::Streamed);
    add(&mut game, Usage::Music, 20 * MB);
    for budget in [300 * MB, 400 * MB, 900 * MB] {
        let planner = Planner::new(&game)
            .options(PlanOptions::new().drive(drive_with_layers_of(200 * MB)).effort(0.02));
        let layout = planner.plan(budget).unwrap().layout;
        for (bucket, extent) in layout.buckets.iter().zip(layout.extents(&game).unwrap()) {
            let usage = game.assets[bucket.assets[0] as usize].usage;
            assert!(usage == Usage::Loaded || extent.end <= 200 * MB, "{usage:?} at {extent:?}");
        }
    }
}

#[test]
fn more_streamed_data_than_a_layer_holds_is_refused() {
    let mut game = weighted();
    game.assets.iter_mut().for_each(|asset| asset.usage = Usage::Streamed);
    let error = Planner::new(&game)
        .options(PlanOptions::new().drive(drive_with_layers_of(300 * MB)))
        .plan(600 * MB);
    let Err(PlanError::LayerTooSmall { layer, needed, .. }) = error else { panic!("{error:?}") };
    assert_eq!((layer, needed), (300 * MB, 400 * MB));
}

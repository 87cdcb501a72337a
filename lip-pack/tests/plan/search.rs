//! What the search finds, and what it promises for any input.

use crate::manifests::{Dice, MB, copies, game, manifest};
use lip_pack::{KWay, Manifest, PlanError, PlanOptions, Planner, Usage};
use lip_stream::drive::{DriveModel, DrivePreset};
use std::{sync::Mutex, time::Duration};

#[test]
fn a_chain_of_regions_needs_no_copy_for_one_seek_each() {
    let chain = manifest(&[5 * MB; 7], &[&[3, 6], &[0, 4], &[5, 2, 6], &[1, 4, 5]]);
    let prediction = Planner::new(&chain).plan(35 * MB).unwrap().prediction;
    assert_eq!((prediction.disc_size, prediction.overhead()), (35 * MB, 1.0));
    let times: Vec<_> = prediction.regions.iter().map(|load| load.time).collect();
    assert_eq!(times, [1100, 1100, 1600, 1600].map(Duration::from_millis));
}

#[test]
fn spare_space_goes_to_a_copy_that_saves_a_seek() {
    let star = manifest(&[3 * MB, 9 * MB, 9 * MB, 9 * MB], &[&[0, 1], &[0, 2], &[0, 3]]);
    let [tight, roomy] = [32, 33].map(|size| Planner::new(&star).plan(size * MB).unwrap());
    assert_eq!((copies(&tight.layout, 0).len(), tight.prediction.seeks), (1, 4.0 / 3.0));
    assert_eq!((copies(&roomy.layout, 0).len(), roomy.prediction.seeks), (2, 1.0));
}

#[test]
fn the_lightest_region_takes_the_extra_seek() {
    for lightest in 0..3 {
        let mut star = manifest(&[9 * MB; 4], &[&[0, 1], &[0, 2], &[0, 3]]);
        star.regions[lightest].weight = 0.2;
        let loads = Planner::new(&star).plan(36 * MB).unwrap().prediction.regions;
        let expected: Vec<_> = (0..3).map(|it| 1 + u64::from(it == lightest)).collect();
        assert_eq!(loads.iter().map(|load| load.seeks).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_drive_decides_between_a_seek_and_reading_in_vain() {
    let star = manifest(&[9 * MB, MB / 2, MB / 2, MB / 2], &[&[0, 1], &[0, 2], &[0, 3]]);
    let seeks_and_waste = |drive| {
        let loads = Planner::new(&star)
            .options(PlanOptions::new().drive(drive))
            .plan(11 * MB)
            .unwrap()
            .prediction
            .regions;
        loads.iter().fold((0, 0), |sum, load| (sum.0 + load.seeks, sum.1 + load.unneeded))
    };
    assert_eq!(seeks_and_waste(DriveModel::flat()), (3, MB / 2));
    assert_eq!(seeks_and_waste(DriveModel::nvme()), (4, 0));
}

/// `Planner::plan` ends with `Layout::extents`, which refuses a layout that is not whole.
#[test]
fn any_manifest_gets_a_whole_layout_within_any_budget() {
    for seed in 0..30 {
        let mut dice = Dice(seed);
        let regions = [1, 2, 5, 9, 20, 3, 7, 12, 140, 270][seed as usize % 10];
        let mut game = game(seed, regions, 1 + dice.below(60) as u32);
        for asset in &mut game.assets {
            asset.size *= dice.below(3);
            asset.group = dice.below(1 + seed % 3) as u32;
            let usages = [Usage::Streamed, Usage::Streamed, Usage::Music, Usage::Once];
            asset.usage = usages.get(dice.below(12) as usize).copied().unwrap_or_default();
        }
        game.regions.iter_mut().for_each(|it| it.weight = dice.below(1 + seed % 4) as f64);
        game.framing.disc = dice.below(2) * MB;
        game.framing.bucket = dice.below(3) * 50_000;
        game.framing.copy = dice.below(100);
        let drive = DrivePreset::ALL[seed as usize % DrivePreset::ALL.len()].model();
        let planner = Planner::new(&game).options(PlanOptions::new().drive(drive).effort(0.01));
        let (least, most) = planner.budgets().unwrap().into_inner();
        let mut last = planner.k_way(KWay::default()).unwrap().layout;
        for budget in [least, least + dice.below(most - least + 1), most] {
            let updated = planner.clone().previous(&last).plan(budget).unwrap();
            for plan in [updated, planner.plan(budget).unwrap()] {
                assert!(plan.prediction.disc_size <= budget, "seed {seed}");
                for bucket in &plan.layout.buckets {
                    let group = |&asset: &u32| game.assets[asset as usize].group;
                    assert!(bucket.assets.iter().all(|it| group(it) == group(&bucket.assets[0])));
                }
                last = plan.layout;
            }
        }
    }
}

#[test]
fn the_minimum_counts_the_framing() {
    let mut pair = manifest(&[100, 200, 400], &[&[0, 1], &[1, 2]]);
    (pair.framing.disc, pair.framing.bucket, pair.framing.copy) = (50, 20, 1);
    let error = Planner::new(&pair).plan(772).unwrap_err();
    assert!(matches!(
        error,
        PlanError::BudgetTooSmall { budget: 772, minimum: 773, advised: 940, .. }
    ));
    assert!(error.to_string().ends_with("share one bucket: give 940 or more"), "{error}");
    let layout = Planner::new(&pair).plan(773).unwrap().layout;
    assert_eq!(layout.extents(&pair).unwrap(), vec![50..773; 1]);
}

#[test]
fn manifests_with_nothing_to_load_are_planned() {
    for (empty, size) in
        [(Manifest::default(), 0), (manifest(&[7], &[]), 7), (manifest(&[7], &[&[]]), 7)]
    {
        let prediction = Planner::new(&empty).plan(7).unwrap().prediction;
        assert_eq!((prediction.disc_size, prediction.time), (size, Duration::ZERO));
    }
}

#[test]
fn the_layout_is_the_same_on_any_number_of_cores() {
    let game = game(1, 12, 200);
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Planner::new(&game).options(PlanOptions::new().effort(0.05)).plan(200 * MB).unwrap()
        })
    });
    assert_eq!(one, five);
}

#[test]
fn load_time_falls_as_the_disc_grows_and_progress_rises_to_one() {
    let (game, shares) = (game(2, 12, 200), Mutex::new(Vec::new()));
    let record = |done| shares.lock().unwrap().push(done);
    let planner = Planner::new(&game).options(PlanOptions::new().effort(0.05)).on_progress(&record);
    let (least, most) = planner.budgets().unwrap().into_inner();
    let curve = planner.curve(&[least, least + (most - least) / 5, most]).unwrap();
    assert!(curve.is_sorted_by(|a, b| a.disc_size < b.disc_size && a.time > b.time));
    assert_eq!((curve[0].disc_size, curve[2].overhead()), (least, 1.0));
    let shares = shares.lock().unwrap();
    assert!(shares.len() > 20 && shares.is_sorted() && shares.ends_with(&[1.0]));
}

#[test]
fn very_many_regions_find_those_that_they_share_with() {
    // Each of 300 regions needs the asset of its zone, and zones are interleaved.
    let needs: Vec<_> = (0..300).map(|region| [region % 30]).collect();
    let zones = manifest(&[5 * MB; 30], &needs.iter().map(|it| &it[..]).collect::<Vec<_>>());
    let prediction = Planner::new(&zones)
        .options(PlanOptions::new().effort(0.05))
        .plan(150 * MB)
        .unwrap()
        .prediction;
    assert_eq!((prediction.disc_size, prediction.overhead()), (150 * MB, 1.0));
}

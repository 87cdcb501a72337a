//! What a planned archive promises: its size, its load times, and small patches.

use super::game::{Game, REGIONS, assert_whole, drive, is_edited};
use lip_pack::{ArchiveOptions, PackError, PackPhase, PackedRegions, PlanError};
use lip_stream::{Archive, Priority};
use std::{
    collections::{HashMap, HashSet},
    fs,
    sync::Mutex,
};

const BUDGET: u64 = 10_000_000;

/// Loads each region from scratch, and returns the seconds of each.
fn load_all(game: &Game, archive: &str, version: u64) -> Vec<f64> {
    let load = |region| {
        let mut loader = game.loader(archive, drive());
        let load = loader.load_list(&format!("region {region}"), Priority::Normal);
        loader.wait(&load).unwrap();
        assert_whole(loader.storage(), region, version);
        loader.scheduler().now().as_secs_f64()
    };
    (0..REGIONS).map(load).collect()
}

#[test]
fn every_region_loads_whole_within_five_percent_of_its_prediction() {
    let game = Game::new();
    let mut means = Vec::new();
    for budget in [8_000_000, BUDGET, 40_000_000] {
        let packed = game.pack(&game.thorough_packer().budget(budget), "game.lipa");
        assert!(fs::metadata(game.path("game.lipa")).unwrap().len() <= budget);
        for (seconds, predicted) in
            load_all(&game, "game.lipa", 0).iter().zip(&packed.prediction.regions)
        {
            let ratio = seconds / predicted.time.as_secs_f64();
            assert!((0.95..1.05).contains(&ratio), "{budget}: {ratio}");
        }
        means.push(packed.prediction.time);
    }
    assert!(means[0] > means[1] && means[1] > means[2], "{means:?}");
}

#[test]
fn the_minimum_that_a_refusal_gives_is_enough_and_not_far_too_much() {
    let game = Game::new();
    for sector_size in [16, 1 << 16] {
        let mut options = ArchiveOptions::default();
        (options.sector_size, options.segment_size) = (sector_size, 1 << 20);
        let packer = game.thorough_packer().archive_options(options);
        let refusal = packer.clone().budget(1000).pack(game.folder(), game.path("small.lipa"));
        let Err(PackError::Plan(PlanError::BudgetTooSmall { minimum, .. })) = refusal else {
            panic!("{refusal:?}")
        };
        assert!(!game.path("small.lipa").exists());
        for budget in [minimum, minimum * 3 / 2] {
            let size = game.pack(&packer.clone().budget(budget), "game.lipa").header.size();
            assert!((budget * 8 / 10..=budget).contains(&size), "{size} of {budget}");
        }
    }
}

#[test]
fn the_archive_is_the_same_with_any_number_of_threads() {
    let game = Game::new();
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| game.pack(&game.packer().budget(BUDGET), "game.lipa"));
        fs::read(game.path("game.lipa")).unwrap()
    });
    assert!(one == four);
}

#[test]
fn progress_rises_to_the_end_of_each_phase_in_turn() {
    let (game, heard) = (Game::new(), Mutex::new(Vec::new()));
    let hear = |phase, done| heard.lock().unwrap().push((phase, done));
    game.pack(&game.packer().on_progress(&hear), "game.lipa");
    let heard = heard.into_inner().unwrap();
    assert!(heard.is_sorted());
    let ends: Vec<_> = heard.chunk_by(|a, b| a.0 == b.0).map(|it| it[it.len() - 1]).collect();
    assert_eq!(
        ends,
        [PackPhase::Reading, PackPhase::Planning, PackPhase::Writing].map(|it| (it, 1.0))
    );
}

/// An archive cut into its blocks and its tables.
fn pieces<'a>(packed: &PackedRegions, bytes: &'a [u8]) -> [Vec<&'a [u8]>; 2] {
    let (mut blocks, mut tables) = (Vec::new(), Vec::new());
    for unit in &packed.contents.units {
        let mut rest = &bytes[unit.copies[0] as usize..][..unit.size() as usize];
        for block in unit.head().blocks().collect::<Vec<_>>().iter().rev() {
            blocks.push(rest.split_off(rest.len() - block.stored_size..).unwrap());
        }
        tables.push(rest);
    }
    tables.push(&bytes[packed.header.contents().start as usize..]);
    [blocks, tables]
}

/// A changed block counts whole, and so does each further copy of an old one. Of the tables, each
/// 16 bytes count that the old ones do not have.
fn patch_size(
    [old_blocks, old_tables]: [Vec<&[u8]>; 2],
    [blocks, tables]: [Vec<&[u8]>; 2],
) -> [usize; 2] {
    let mut spare = HashMap::<_, i32>::new();
    old_blocks.into_iter().for_each(|block| *spare.entry(block).or_default() += 1);
    let blocks = blocks.into_iter().filter(|block| {
        let count = spare.entry(*block).or_default();
        *count -= 1;
        *count < 0
    });
    let known: HashSet<_> = old_tables.iter().flat_map(|table| table.windows(16)).collect();
    let tables = tables.iter().flat_map(|table| table.chunks(16)).filter(|it| !known.contains(it));
    [blocks.map(<[u8]>::len).sum(), tables.map(<[u8]>::len).sum()]
}

#[test]
fn a_patch_after_a_small_change_is_small_and_loads_as_fast_as_a_fresh_plan() {
    let game = Game::new();
    let packer = game.thorough_packer().budget(BUDGET);
    let old = game.pack(&packer, "old.lipa");
    game.export(1);
    let previous = Archive::open(game.path("old.lipa")).unwrap();
    let new = game.pack(&packer.clone().previous(&previous), "new.lipa");
    assert!(new.header.size() <= BUDGET);

    let [old_bytes, new_bytes] =
        ["old.lipa", "new.lipa"].map(|it| fs::read(game.path(it)).unwrap());
    let [blocks, tables] = patch_size(pieces(&old, &old_bytes), pieces(&new, &new_bytes));
    let items = new.contents.units.iter().flat_map(|unit| unit.head().items());
    let edited: usize =
        items.filter(|it| is_edited(it.name.unwrap())).map(|it| it.size * 3 / 4).sum();
    assert!(blocks + tables <= 3 * edited, "{blocks} + {tables} for {edited}");

    game.pack(&packer, "fresh.lipa");
    let [kept, fresh] =
        ["new.lipa", "fresh.lipa"].map(|it| load_all(&game, it, 1).iter().sum::<f64>());
    assert!(kept <= fresh * 1.05, "{kept} against {fresh}");
}

#[test]
fn an_unchanged_folder_keeps_every_copy_where_it_was() {
    let game = Game::new();
    let packer = game.thorough_packer().budget(BUDGET);
    game.pack(&packer, "game.lipa");
    let previous = Archive::open(game.path("game.lipa")).unwrap();
    assert_eq!(game.pack(&packer.previous(&previous), "game.lipa").changed_bytes, Some(0));
}

//! The manifests of real games, from `../shared/data/layout`.

use lip_pack::{KWay, Manifest, PlanOptions, Planner};
use std::fs;

fn read(name: &str) -> Option<Manifest> {
    let bytes = fs::read(lip_testing::sample("layout")?.join(name)).unwrap();
    Some(Manifest::from_json(&bytes).unwrap())
}

#[test]
fn the_small_inputs_of_dedupe_are_read_as_they_are() {
    for (name, size) in
        [("ig-dedupe/pair.json", 10_000_000), ("ig-dedupe/triplet.json", 21_000_000)]
    {
        let Some(game) = read(name) else { return };
        assert_eq!(Planner::new(&game).plan(size).unwrap().prediction.disc_size, size);
    }
}

#[test]
fn k_way_gives_the_discs_of_dedupe_in_a_good_order() {
    let Some(game) = read("ig-dedupe/game.json") else { return };
    let (mut one_level, mut pairs) = (KWay::default(), KWay::default());
    (one_level.levels, pairs.k) = (1, 2);
    for (options, size, unordered) in
        [(one_level, 4_438_910_048, 4.98), (pairs, 3_548_935_800, 9.79)]
    {
        let prediction = Planner::new(&game)
            .options(PlanOptions::new().effort(0.1))
            .k_way(options)
            .unwrap()
            .prediction;
        assert!(prediction.disc_size.abs_diff(size) < size / 50, "{}", prediction.disc_size);
        assert!(prediction.overhead() < unordered * 0.6, "{}", prediction.overhead());
    }
}

#[test]
fn a_short_search_beats_k_way_at_its_own_size() {
    for name in ["ig-dedupe/game.json", "supertuxkart.json"] {
        let Some(game) = read(name) else { return };
        let planner = Planner::new(&game).options(PlanOptions::new().effort(0.1));
        let k_way = planner.k_way(KWay::default()).unwrap().prediction;
        let ours = planner.plan(k_way.disc_size).unwrap().prediction;
        assert!(ours.overhead() < k_way.overhead(), "{name}: {}", ours.overhead());
    }
}

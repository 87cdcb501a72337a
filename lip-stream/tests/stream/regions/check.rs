//! The offline check of overlaps.

use super::{pack, road, stretch};
use crate::loader::game::Game;
use lip_stream::regions::{
    Lookahead, MemoryCheck, RegionError, RegionMap, RegionStreamer, Trigger, Viewer, Volume,
};

const SIZES: [(&str, usize); 6] =
    [("a", 1000), ("b", 5000), ("c", 1000), ("d", 4000), ("e", 4000), ("boss", 700)];

fn ample() -> MemoryCheck {
    MemoryCheck::new(u64::MAX)
}

#[test]
fn the_worst_place_takes_what_the_storage_then_holds() {
    let (mut game, mut map) = (Game::new(), road());
    let boss = map.add("boss", Trigger::Event).unwrap();
    let archive = pack(&game, &SIZES, 3000);
    let report = ample().run(&map, archive.contents()).unwrap();
    assert_eq!(report.worst.regions, ["d", "e"]);
    let two = ample().viewers(2).run(&map, archive.contents()).unwrap();
    assert_eq!(two.worst.bytes, 2 * report.worst.bytes - report.resident);

    game.mount(archive);
    let mut world = RegionStreamer::new(map, Lookahead::default());
    world.begin_event(boss);
    world.update(&mut game.loader, &[Viewer::at(report.worst.place)]);
    game.loader.finish();
    assert_eq!(game.used() as u64, report.worst.bytes);
}

#[test]
fn a_broken_budget_names_each_place_with_the_worst_first() {
    let (archive, map) = (pack(&Game::new(), &SIZES, 0), road());
    let most = ample().run(&map, archive.contents()).unwrap().worst.bytes;
    assert!(MemoryCheck::new(most).run(&map, archive.contents()).is_ok());
    assert_eq!(
        MemoryCheck::new(most - 1)
            .run(&map, archive.contents())
            .unwrap_err()
            .to_string()
            .replace("-0.0", "0.0"),
        format!(
            r#"the budget of {} bytes is broken: {most} bytes at (410.0, 0.0, 0.0), for "d", "e""#,
            most - 1
        )
    );
    let Err(RegionError::OverBudget { breaches, .. }) =
        MemoryCheck::new(6000).run(&map, archive.contents())
    else {
        panic!("it fits");
    };
    let places: Vec<_> = breaches.iter().map(|it| it.regions.concat()).collect();
    assert_eq!(places, ["de", "ab", "bc"]);
}

#[test]
fn reach_joins_regions_that_one_viewer_can_want_together() {
    let (archive, map) = (pack(&Game::new(), &SIZES, 0), road());
    let worst =
        |reach| ample().reach(reach).run(&map, archive.contents()).unwrap().worst.regions.concat();
    assert_eq!([39.0, 40.0, f32::INFINITY, f32::NAN].map(worst), ["de", "bcd", "abcde", "de"]);
    assert_eq!(
        [0.0, 100.0, 1e9].map(|speed| Lookahead::default().reach(speed)),
        [50.0, 300.0, 550.0]
    );
}

#[test]
fn volumes_that_overlap_in_pairs_need_not_overlap_in_all() {
    let (archive, mut map) = (pack(&Game::new(), &SIZES, 0), RegionMap::new());
    map.add("a", stretch(0.0, 100.0)).unwrap();
    map.add("b", Volume::cuboid([0.0, 0.0, 0.0], [10.0, 10.0, 100.0]).unwrap()).unwrap();
    let slant = [[90.0, 0.0, 0.0], [100.0, 0.0, 0.0], [0.0, 0.0, 100.0], [0.0, 0.0, 90.0]];
    map.add("d", Volume::prism(slant, [0.0, 10.0, 0.0]).unwrap()).unwrap();
    assert_eq!(ample().run(&map, archive.contents()).unwrap().worst.regions, ["b", "d"]);
}

#[test]
fn no_sampled_point_is_worse_than_the_place_that_is_named() {
    let archive = pack(&Game::new(), &SIZES, 0);
    for seed in 0..40 {
        let (mut random, mut map) = (fastrand::Rng::with_seed(seed), RegionMap::new());
        let mut point = || [(); 3].map(|()| random.f32() * 100.0);
        for (name, _) in SIZES {
            map.add(name, Volume::prism([point(), point(), point()], point()).unwrap()).unwrap();
        }
        let worst = ample().run(&map, archive.contents()).unwrap().worst;
        let names: Vec<_> = map.at(worst.place).map(|region| map.name(region)).collect();
        assert_eq!(names, worst.regions, "seed {seed}");
        for _ in 0..2000 {
            let bytes: usize =
                map.at(point().map(|it| it * 1.5)).map(|it| SIZES[it.index()].1).sum();
            assert!(bytes as u64 <= worst.bytes, "seed {seed}");
        }
    }
}

#[test]
fn a_region_without_a_list_and_a_resident_set_that_is_too_large_are_refused() {
    let (archive, mut map) = (pack(&Game::new(), &SIZES, 0), RegionMap::new());
    assert_eq!(MemoryCheck::new(0).run(&map, archive.contents()).unwrap().worst.bytes, 0);
    map.add("b", Trigger::Always).unwrap();
    let error = MemoryCheck::new(5000).run(&map, archive.contents()).unwrap_err();
    assert!(error.to_string().ends_with("bytes are resident everywhere"), "{error}");
    map.add("moon", Trigger::Event).unwrap();
    assert_eq!(ample().run(&map, archive.contents()), Err(RegionError::NoList("moon".into())));
}

//! A loader that follows viewers.

use super::{pack, road};
use crate::loader::game::Game;
use lip::{Storage, storage::Pool};
use lip_stream::{
    Loader, Scheduler,
    regions::{Lookahead, RegionMap, RegionStreamer, Trigger, Viewer},
};

const CHUNK: usize = 200_000;

fn start(mut game: Game, map: RegionMap) -> (Game, RegionStreamer) {
    let archive = pack(&game, &["e", "d", "c", "b", "a", "boss"].map(|name| (name, CHUNK)), 0);
    game.mount(archive);
    let mut ahead = Lookahead::default();
    (ahead.distance, ahead.margin, ahead.hysteresis) = (70.0, 0.0, 5.0);
    (game, RegionStreamer::new(map, ahead))
}

fn play(game: &mut Game, world: &mut RegionStreamer, viewer: Viewer, frames: usize) {
    for _ in 0..frames {
        world.update(&mut game.loader, &[viewer]);
        game.frame();
    }
}

fn at(x: f32) -> Viewer {
    Viewer::at([x, 0.0, 0.0])
}

#[test]
fn three_equal_buffers_carry_a_walk_through_five_chunks() {
    // The fourth holds the item that all share.
    let storage = Storage::new(Pool::chunked(CHUNK + 1024, 3 + 1), []).unwrap();
    let loader = Loader::with_scheduler(storage, Scheduler::with_virtual_clock());
    let (mut game, mut world) = start(Game { loader, ..Game::new() }, road());
    play(&mut game, &mut world, at(0.0), 30);
    for x in 0..500 {
        play(&mut game, &mut world, at(x as f32).moving([62.5, 0.0, 0.0]), 1);
        assert_eq!(world.missing().count(), 0, "at {x}");
    }
    assert_eq!(game.labels(), ["e", "shared"]);
    assert_eq!((game.loader.take_errors().len(), game.loader.storage().bytes_moved()), (0, 0));
    drop(world);
    game.assert_empties();
}

#[test]
fn a_teleport_cancels_what_was_on_its_way() {
    let (mut game, mut world) = start(Game::new(), road());
    let pause = game.loader.scheduler().pause();
    play(&mut game, &mut world, at(110.0), 3);
    play(&mut game, &mut world, at(450.0), 3);
    drop(pause);
    assert_eq!(world.missing().map(|it| it.index()).collect::<Vec<_>>(), [4]);
    assert_eq!(game.labels(), ["e", "shared"]);
    assert!(game.drive.stats().bytes < CHUNK as u64 * 3 / 2, "{:?}", game.drive.stats());
}

#[test]
fn a_teleport_that_is_announced_misses_nothing() {
    let (mut game, mut world) = start(Game::new(), road());
    let there = [410.0, 0.0, 0.0];
    play(&mut game, &mut world, at(50.0), 30);
    assert!(!world.is_ready_at(there));
    play(&mut game, &mut world, at(50.0).bound_for(there), 30);
    assert!(world.is_ready_at(there) && world.is_ready_at([50.0, 0.0, 0.0]));
    world.update(&mut game.loader, &[Viewer::at(there)]);
    assert_eq!(world.missing().count(), 0);
    assert_eq!(game.labels(), ["d", "e", "shared"]);
}

#[test]
fn pacing_over_a_border_reads_each_region_once() {
    let (mut game, mut world) = start(Game::new(), road());
    play(&mut game, &mut world, at(101.0), 30);
    game.drive.take_stats();
    for x in [98.0, 102.0, 97.0, 103.0] {
        play(&mut game, &mut world, at(x), 20);
    }
    assert_eq!(game.drive.stats().reads, 0);
    assert_eq!(game.labels(), ["a", "b", "shared"]);
}

#[test]
fn what_is_only_fetched_early_gives_way_to_an_event() {
    let mut map = road();
    let boss = map.add("boss", Trigger::Event).unwrap();
    let (mut game, mut world) = start(Game::with_memory(CHUNK * 5 / 2), map);
    let viewer = at(50.0).moving([50.0, 0.0, 0.0]);
    play(&mut game, &mut world, viewer, 30);
    assert_eq!(game.labels(), ["a", "b", "shared"]);
    world.begin_event(boss);
    play(&mut game, &mut world, viewer, 40);
    assert!(world.is_ready(boss));
    assert_eq!(game.labels(), ["a", "boss", "shared"]);

    // Three are needed and two fit, until the event ends.
    play(&mut game, &mut world, at(110.0), 40);
    assert_eq!(world.missing().map(|it| it.index()).collect::<Vec<_>>(), [1]);
    world.end_event(boss);
    play(&mut game, &mut world, at(110.0), 40);
    assert_eq!(game.labels(), ["a", "b", "shared"]);
}

#[test]
fn a_region_without_a_list_is_missing_and_says_why() {
    let mut map = road();
    let hud = map.add("hud", Trigger::Always).unwrap();
    let (mut game, mut world) = start(Game::new(), map);
    play(&mut game, &mut world, at(50.0), 30);
    assert_eq!(world.missing().collect::<Vec<_>>(), [hud]);
    assert_eq!(world.load(hud).unwrap().error().unwrap().name(), Some("hud"));
}

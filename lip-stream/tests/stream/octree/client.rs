//! What the client asks for, in which order, and what it lets go.

use super::world::*;
use lip::Ref;
use lip_stream::octree::{ClientOptions, CutOctree, Pose, Tile, Viewer};

const HERE: [f64; 3] = [10.0, 10.0, 20.0];
const THERE: [f64; 3] = [246.0, 246.0, 20.0];

fn game(change: impl FnOnce(&mut ClientOptions)) -> Game {
    let mut options = ClientOptions::default();
    change(&mut options);
    let mut game = Game::new(hills_unit(), options);
    game.client.add(top(), Pose::default());
    game
}

/// From `position` to each of the tiles of the hills that have these names, and its roots' level.
fn distances(names: &[String], position: [f64; 3]) -> Vec<(f64, u8)> {
    let storage = loaded(hills_unit());
    let distance = |tile: &Tile| {
        let (low, high) = (tile.bounds().start.map(f64::from), tile.bounds().end.map(f64::from));
        let gap = |axis: usize| position[axis] - position[axis].clamp(low[axis], high[axis]);
        (gap(0).hypot(gap(1)).hypot(gap(2)), tile.levels().end)
    };
    names.iter().map(|name| distance(storage.get(Ref::named(name)).unwrap())).collect()
}

#[test]
fn it_asks_only_for_the_depth_that_it_can_show() {
    let (mut game, afar) = (game(|_| {}), Viewer::new([9000.0, 0.0, 0.0], 32.0));
    assert!(game.settle(&[afar]).is_complete());
    assert_eq!(game.served(), [NAME]);

    let near = Viewer::new(HERE, 32.0);
    assert!(!game.shows_all_to(&near));
    let status = game.settle(&[near]);
    assert!(status.is_complete() && game.shows_all_to(&near));
    assert!(status.resident * 5 < loaded(hills_unit()).len(), "{status:?}");
    for (distance, level) in distances(&game.served(), HERE) {
        assert!(distance < 16.0 * f64::from(1 << level), "{distance} at level {level}");
    }
}

#[test]
fn the_nearest_comes_first() {
    let mut game = game(|options| options.max_outstanding = 1);
    game.settle(&[Viewer::new(HERE, 32.0)]);
    let distances = distances(&game.served(), HERE);
    assert!(distances.len() > 20 && distances.is_sorted_by_key(|it| it.0), "{distances:?}");
}

#[test]
fn after_a_teleport_no_more_than_the_bound_of_old_requests_is_served() {
    let [here, there] = [HERE, THERE].map(|position| [Viewer::new(position, 48.0)]);
    let mut arrived = game(|_| {});
    arrived.settle(&there);
    let new = arrived.served();
    for (bound, frames) in [(1, 40), (4, 30), (4, 41), (8, 25), (8, 33)] {
        let mut game = game(|options| options.max_outstanding = bound);
        let before: Vec<_> = (0..frames).map(|_| game.frame(&here)).collect();
        assert!(before.iter().all(|status| status.outstanding <= bound));
        let last = &before[frames - 1];
        assert!(last.outstanding == bound && last.waiting > bound, "too little is left: {last:?}");

        game.served();
        assert!(game.settle(&there).is_complete() && game.shows_all_to(&there[0]));
        let old: Vec<_> = game.served().into_iter().filter(|name| !new.contains(name)).collect();
        assert!(old.len() <= bound, "{old:?}");
    }
}

#[test]
fn what_is_far_goes_but_not_at_the_first_step_back() {
    let mut game = game(|_| {});
    let at = |x| [Viewer::new([x, 128.0, 20.0], 32.0)];
    for x in [120.0, 128.0] {
        game.settle(&at(x));
    }
    game.served();
    for x in [120.0, 128.0, 120.0] {
        game.settle(&at(x));
    }
    assert_eq!(game.served(), [""; 0]);
    assert_eq!((game.settle(&at(9000.0)).resident, game.loader.storage().len()), (1, 1));
}

#[test]
fn short_of_memory_it_keeps_what_looks_largest_and_comes_to_rest() {
    let mut game = game(|options| options.memory = 20_000);
    for position in [HERE, THERE] {
        let viewers = [Viewer::new(position, f64::INFINITY)];
        let status = game.settle(&viewers);
        assert!(status.over_budget > 0 && (20_000..24_000).contains(&status.bytes), "{status:?}");
        assert!(game.shows_all_to(&Viewer::new(position, 8.0)));
        game.served();
        (0..20).for_each(|_| _ = game.frame(&viewers));
        assert_eq!(game.served(), [""; 0]);
    }
}

#[test]
fn several_viewers_and_octrees_share_one_bound() {
    let mut game = game(|options| options.max_outstanding = 3);
    game.mount(&written(&mut CutOctree::new("moon", hills(), small_tiles(256))));
    // Half the size and turned a quarter, so that its voxel [246, 10, 20] is at HERE.
    let axes = [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    let pose = Pose { origin: [15.0, -113.0, 10.0], axes, voxel_size: 0.5 };
    let moon = game.client.add(Ref::named("moon"), pose);
    let viewers = [HERE, THERE].map(|position| Viewer::new(position, 16.0));
    assert_eq!(viewers[0].relative_to(&pose).position, [246.0, 10.0, 20.0]);

    assert_eq!((0..60).map(|_| game.frame(&viewers).outstanding).max(), Some(3));
    assert!(game.settle(&viewers).is_complete());
    assert!(viewers.iter().all(|viewer| game.shows_all_to(viewer)));
    let view = game.client.view(&game.loader, moon).unwrap();
    let finest = |x, y| (0..24).filter_map(|z| Some(view.get([x, y, z])?.cell.width())).min();
    assert!(finest(246, 10) == Some(1) && finest(10, 246) > Some(2));

    assert!(game.client.remove(moon));
    game.settle(&viewers);
    assert!(game.loader.storage().names().all(|(_, name)| name.starts_with(NAME)));
}

#[test]
fn an_octree_that_is_not_mounted_is_an_error_until_it_is() {
    let mut game = Game::new(&unit_of(|_| {}), ClientOptions::default());
    game.client.add(top(), Pose::default());
    let viewers = [Viewer::with_screen(HERE, std::f64::consts::FRAC_PI_2, 32.0)];
    let status = game.settle(&viewers);
    assert!(matches!(status.errors[0].kind(), lip::ErrorKind::NotMounted), "{status:?}");

    game.mount(hills_unit());
    assert!(game.settle(&viewers).is_complete() && game.shows_all_to(&Viewer::new(HERE, 15.9)));
}

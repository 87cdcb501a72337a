//! Handles, dependencies, and unloading.

use super::game::*;
use lip::{ErrorKind, Ref};
use lip_stream::{Budget, Loader, Priority, log::Stage};
use std::time::Duration;

fn castle() -> Game {
    let mut game = Game::new();
    let tower = Prop { next: Ref::named("dungeon").into(), ..prop("tower", &["stone", "wood"]) };
    game.mount_units(&[
        unit([tower, prop("gate", &["wood"])]),
        unit([prop("stone", &["moss"]), prop("wood", &[]), prop("unused", &[])]),
        unit([prop("moss", &[]), prop("dungeon", &["stone"])]),
    ]);
    game
}

#[test]
fn an_item_loads_with_what_it_needs_and_nothing_else() {
    let mut game = castle();
    let tower = game.loader.load::<Prop>("tower");
    while game.label("tower").is_none() {
        game.frame();
    }
    assert!(tower.is_loading() && game.loader.get(&tower).is_none());
    game.play(&tower);
    assert_eq!(game.loader.get(&tower).unwrap().label, "tower");
    assert_eq!(game.labels(), ["moss", "stone", "tower", "wood"]);
    let progress = tower.progress();
    assert_eq!((progress.items, progress.total_items, progress.fraction()), (4, 4, 1.0));
    drop(tower);
    game.assert_empties();
}

#[test]
fn a_soft_reference_loads_on_request() {
    let mut game = castle();
    let tower = game.loader.load::<Prop>("tower");
    game.play(&tower);
    let next = game.loader.get(&tower).unwrap().next;
    let dungeon = game.loader.load_ref(next, Priority::Low);
    game.play(&dungeon);
    drop(tower);
    assert_eq!(game.labels(), ["dungeon", "moss", "stone"]);
}

#[test]
fn a_shared_item_is_read_once_and_stays_until_its_last_handle_goes() {
    let mut game = castle();
    game.loader.scheduler().log().start(1000);
    let [tower, gate] = ["tower", "gate"].map(|name| game.loader.load::<Prop>(name));
    let second = gate.clone();
    game.play(&tower);
    let log = game.loader.scheduler().log().take();
    let names = |stage| {
        let events = log.events.iter().filter(|event| event.stage == stage);
        events.map(|event| event.name.split_once(" and ").map_or(&*event.name, |it| it.1)).collect()
    };
    let relocated: Vec<_> = names(Stage::Relocate);
    assert_eq!(relocated, ["1 more", "1 more", "moss"]);
    assert_eq!(names(Stage::Decompress), relocated);
    drop((tower, gate));
    assert_eq!(game.labels(), ["gate", "wood"]);
    drop(second);
    game.assert_empties();
}

#[test]
fn items_that_need_each_other_load_and_unload_together() {
    let mut game = Game::new();
    game.mount_units(&[unit([prop("a", &["b", "a"])]), unit([prop("b", &["a"])])]);
    let [a, b] = ["a", "b"].map(|name| game.loader.load::<Prop>(name));
    drop(a);
    assert_eq!(game.labels(), ["a", "b"]);
    assert!(b.is_ready());
    drop(b);
    game.assert_empties();
}

#[test]
fn a_handle_that_is_dropped_and_requested_again_in_one_frame_stays_loaded() {
    let mut game = castle();
    let tower = game.loader.load::<Prop>("tower");
    game.play(&tower);
    game.drive.take_stats();
    drop(tower);
    let tower = game.loader.load::<Prop>("tower");
    assert!(tower.is_ready());
    game.frame();

    // Nor is an item lost as it passes from one load to another.
    drop(tower);
    let stone = game.loader.load::<Prop>("stone");
    assert_eq!(game.labels(), ["moss", "stone"]);
    assert!(stone.is_ready());
    assert_eq!(game.drive.stats().bytes, 0);
}

#[test]
fn an_asset_larger_than_the_buffers_loads_in_pieces_and_shows_its_progress() {
    for block_size in [256 << 10, 8 << 20] {
        let mut game = Game::new();
        game.mount_units(&[unit_with(writer().block_size(block_size), [heavy("map", 5 << 20)])]);
        let (map, mut fractions) = (game.loader.load::<Prop>("map"), Vec::new());
        while map.is_loading() {
            game.frame();
            fractions.push(map.progress().fraction());
        }
        assert!(game.loader.get(&map) == Some(&heavy("map", 5 << 20)));
        fractions.dedup();
        assert!(fractions.is_sorted() && (fractions.len() > 5 || block_size > 5 << 20));
        assert_eq!(game.drive.stats().seeks, 1);
    }
}

#[test]
fn a_load_that_is_abandoned_half_way_gives_its_memory_back_and_stops_reading() {
    let mut game = Game::new();
    game.mount_units(&[unit([heavy("map", 8 << 20)])]);
    let map = game.loader.load::<Prop>("map");
    while map.progress().fraction() < 0.3 {
        game.frame();
    }
    assert!(game.used() > 8 << 20);
    drop(map);
    game.assert_empties();
    assert!(game.drive.stats().bytes < 5 << 20);
}

#[test]
fn a_missing_dependency_fails_the_load_and_the_rest_arrives() {
    let mut game = Game::new();
    game.mount_units(&[unit([prop("tower", &["lost", "wood"]), prop("wood", &[])])]);
    let tower = game.loader.load::<Prop>("tower");
    let error = game.loader.wait(&tower).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NotMounted));
    assert_eq!((error.item(), error.name()), (id("lost"), Some("lost")));
    assert_eq!(game.labels(), ["tower", "wood"]);
    assert!(game.loader.get(&tower).is_none());

    let lost = game.loader.load::<Prop>("lost");
    let message = game.loader.wait(&lost).unwrap_err().to_string();
    assert!(message.starts_with("cannot load \"lost\": not found in any mount"), "{message}");
}

#[test]
fn several_items_load_under_one_handle() {
    let mut game = castle();
    let both = game.loader.load_all([id("gate"), id("moss"), lip::ItemId::NULL], Priority::High);
    game.loader.wait(&both).unwrap();
    assert_eq!(game.labels(), ["gate", "moss", "wood"]);
}

#[test]
fn raising_the_priority_of_a_load_puts_it_first() {
    let mut game = Game::new();
    game.mount_units(&[unit([heavy("long", 12 << 20)]), unit([heavy("voice", 50_000)])]);
    let long = game.loader.load::<Prop>("long");
    let voice = game.loader.load_with::<Prop>("voice", Priority::Low);
    (0..20).for_each(|_| _ = game.frame());
    game.loader.set_priority(&voice, Priority::High);
    game.loader.update(Budget::FRAME);
    assert!(game.play(&voice) < Duration::from_millis(400) && long.is_loading());
}

#[test]
fn an_item_that_the_storage_has_already_is_not_read() {
    let mut game = castle();
    let own = game.loader.storage_mut().load_bytes(&unit([prop("stone", &["moss"])])).unwrap();
    let stone = game.loader.load::<Prop>("stone");
    game.play(&stone);
    assert_eq!((game.labels().join(" ").as_str(), game.drive.stats().reads), ("moss stone", 1));
    drop(stone);
    assert_eq!(game.labels(), ["stone"]);
    game.loader.storage_mut().unload(own).unwrap();
    game.assert_empties();
}

#[test]
fn a_loader_and_its_handles_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync>() -> usize {
        size_of::<T>()
    }
    assert!(shareable::<lip_stream::Handle<Prop>>() <= 24 && shareable::<Loader>() > 0);
}

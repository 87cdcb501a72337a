//! Load lists: fresh, stale and missing.

use super::game::*;
use lip::ErrorKind;
use lip_stream::{Budget, Priority, log::Stage};

/// A chain from `a` to `d`, laid out backwards, with `listed` as the load list of `a`.
fn chain(listed: Option<&[&str]>) -> Game {
    let mut game = Game::new();
    let archive = game.pack("game.lipa", |archive| {
        let props = [
            prop("d", &[]),
            prop("old", &[]),
            prop("c", &["d"]),
            prop("b", &["c"]),
            prop("a", &["b"]),
        ];
        for prop in props {
            archive.skip_to(archive.position() + 10_000).unwrap();
            add(archive, &format!("{}.lip", prop.label), &unit([prop]));
        }
        listed.inspect(|listed| add_list(archive, "a", listed, &[]));
    });
    game.mount(archive);
    game
}

fn seeks(listed: Option<&[&str]>) -> u64 {
    let mut game = chain(listed);
    let a = game.loader.load::<Prop>("a");
    game.play(&a);
    assert_eq!(game.labels(), ["a", "b", "c", "d"]);
    assert!(a.is_ready() && game.loader.take_errors().is_empty());
    drop(a);
    game.assert_empties();
    game.drive.stats().seeks
}

#[test]
fn a_list_fetches_everything_in_one_sweep() {
    assert_eq!((seeks(None), seeks(Some(&["a", "b", "c", "d"]))), (4, 1));
}

#[test]
fn what_a_stale_list_lacks_is_loaded_and_what_it_has_too_much_is_dropped() {
    assert_eq!(seeks(Some(&["a", "old", "gone", "c", "d"])), 2);
}

#[test]
fn a_list_gives_the_total_before_anything_has_arrived() {
    let mut game = chain(Some(&["a", "b", "c", "d"]));
    let region = game.loader.load_list("A", Priority::Normal);
    game.frame();
    let early = region.progress();
    game.loader.wait(&region).unwrap();
    assert_eq!((early.items, early.total_items), (0, 4));
    assert_eq!(early.total_bytes, region.progress().bytes);
}

#[test]
fn a_list_that_is_asked_for_and_missing_is_named() {
    let mut game = chain(None);
    let region = game.loader.load_list("harbour", Priority::Normal);
    let error = game.loader.wait(&region).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NotMounted) && error.name() == Some("harbour"));
}

#[test]
fn a_list_that_takes_many_frames_keeps_the_drive_busy_and_reads_each_block_once() {
    let mut game = Game::new();
    let names: Vec<_> = (0..2500).map(|n| n.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let props = names.iter().map(|name| prop(name, if *name == "0" { &names } else { &[] }));
    let bucket = unit_with(writer().block_size(4096), props);
    let archive = game.pack("game.lipa", |archive| {
        let bucket = add(archive, "bucket", &bucket);
        add_list(archive, "0", &names, &[bucket]);
    });
    let parts = archive.contents().units[0].head().blocks().len();
    game.mount(archive);
    game.loader.scheduler().log().start(1 << 16);
    let region = game.loader.load::<Prop>("0");
    for frame in 0.. {
        game.loader.update(Budget::steps(16));
        game.loader.scheduler().advance(FRAME);
        assert!(frame < 20 || game.drive.stats().reads > 0);
        if region.is_ready() {
            break;
        }
    }
    let events = game.loader.scheduler().log().take().events;
    assert_eq!(events.iter().filter(|event| event.stage == Stage::Decompress).count(), parts);
}

#[test]
fn each_region_reads_a_shared_item_from_its_own_bucket() {
    let mut game = Game::new();
    let archive = game.pack("game.lipa", |archive| {
        for region in ["north", "south"] {
            let bucket = unit([heavy("tree", 300_000), prop(region, &["tree"])]);
            let bucket = add(archive, region, &bucket);
            add_list(archive, region, &[region, "tree"], &[bucket]);
            archive.skip_to(archive.position() + (50 << 20)).unwrap();
        }
    });
    assert_eq!(
        archive.contents().lists[1].runs,
        [lip_stream::archive::Run { unit: 1, items: 0..2 }]
    );
    game.mount(archive);
    for region in ["south", "north"] {
        let load = game.loader.load::<Prop>(region);
        game.play(&load);
        assert_eq!(game.drive.take_stats().seeks, 1);
        drop(load);
        game.assert_empties();
    }
}

//! The budgets of a frame and of memory.

use super::game::*;
use lip::{ErrorKind, Ref};
use lip_stream::{Budget, Priority, limits::ROOM_PATIENCE};
use std::{collections::VecDeque, time::Duration};

#[test]
fn under_a_flood_of_requests_the_budget_holds_and_a_low_priority_still_finishes() {
    let mut game = Game::new();
    let name = |n: usize| format!("p{}", n % 4000);
    let flood =
        unit_with(writer().block_size(2000), (0..4000).map(|n| prop(&name(n), &["shared"])));
    game.mount_units(&[flood, unit([prop("low", &["shared"]), prop("shared", &[])])]);
    let (mut handles, mut low) = (VecDeque::new(), None);
    for frame in 0.. {
        let urgent = (frame * 30..).take(30).map(name);
        handles.extend(urgent.map(|name| game.loader.load_with::<Prop>(&name, Priority::High)));
        handles.drain(..handles.len().saturating_sub(2000));
        game.loader.scheduler().advance(FRAME);
        let steps = game.loader.update(Budget::steps(60));
        assert!((60..60 + 60).contains(&steps), "{steps} steps in frame {frame}");
        if frame >= 10
            && low
                .get_or_insert_with(|| game.loader.load_with::<Prop>("low", Priority::Low))
                .is_ready()
        {
            break;
        }
        assert!(frame < 600, "the low priority has starved");
    }
    drop((handles, low));
    game.assert_empties();
}

#[test]
fn the_smallest_budgets_still_get_there() {
    for budget in [Budget::steps(0).moving(0), Duration::ZERO.into()] {
        let mut game = Game::new();
        game.mount_units(&[unit([prop("a", &["b"])]), unit([prop("b", &[])])]);
        let a = game.loader.load::<Prop>("a");
        for _ in 0..100 {
            assert!(game.loader.update(budget) < 20);
            game.loader.scheduler().advance(FRAME);
        }
        assert!(a.is_ready() && game.loader.is_idle());
    }
}

/// Eight items of 100 kB fill the storage, and every second is then let go.
fn fragmented() -> (Game, Vec<lip_stream::Handle<Prop>>) {
    let mut game = Game::with_memory(802_000);
    let mut units: Vec<_> = (0..8).map(|n| unit([heavy(&n.to_string(), 100_000)])).collect();
    units.extend([unit([heavy("large", 390_000)]), unit([heavy("huge", 500_000)])]);
    game.mount_units(&units);
    let all: Vec<_> = (0..8).map(|n| game.loader.load::<Prop>(&n.to_string())).collect();
    game.loader.finish();
    let kept = all.into_iter().step_by(2).collect();
    (game, kept)
}

#[test]
fn room_is_made_over_several_frames_within_the_budget() {
    let (mut game, _kept) = fragmented();
    let (large, mut frames_that_moved) = (game.loader.load::<Prop>("large"), 0);
    while large.is_loading() {
        let before = game.loader.storage().bytes_moved();
        game.loader.update(Budget::FRAME.moving(1000));
        let moved = game.loader.storage().bytes_moved() - before;
        assert!(moved < 101_000);
        frames_that_moved += usize::from(moved > 0);
        game.loader.scheduler().advance(FRAME);
    }
    assert!(large.is_ready() && frames_that_moved >= 2);
    assert!(game.loader.storage().get(Ref::named("6")) == Some(&heavy("6", 100_000)));
}

#[test]
fn a_load_that_does_not_fit_fails_alone_and_can_be_tried_again() {
    let (mut game, mut kept) = fragmented();
    let [huge, small] = ["huge", "1"].map(|name| game.loader.load::<Prop>(name));
    let error = game.loader.wait(&huge).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::StorageFull(_)), "{error}");
    game.loader.wait(&small).unwrap();
    assert_eq!(
        game.loader.take_errors().iter().map(|it| it.item()).collect::<Vec<_>>(),
        [id("huge")]
    );
    kept.clear();
    game.loader.retry();
    game.loader.wait(&huge).unwrap();
}

#[test]
fn a_load_waits_for_a_reader_but_not_for_ever() {
    for (frames, loads) in [(ROOM_PATIENCE / 2, true), (ROOM_PATIENCE + 5, false)] {
        let (mut game, _kept) = fragmented();
        game.loader.finish();
        let reader = game.loader.storage_mut().reader();
        let large = game.loader.load::<Prop>("large");
        (0..frames).for_each(|_| _ = game.frame());
        assert_eq!(large.is_loading(), loads);
        drop(reader);
        assert_eq!(game.loader.wait(&large).is_ok(), loads);
    }
}

#[test]
fn once_the_storage_is_full_what_still_fits_loads_and_the_rest_says_what_it_needs() {
    let mut game = Game::with_memory(10_000);
    let sizes = [("a", 6000), ("b", 5000), ("c", 7000), ("d", 3000), ("e", 2000)];
    game.mount_units(&sizes.map(|(name, size)| unit([heavy(name, size)])));
    let loads = sizes.map(|(name, _)| game.loader.load::<Prop>(name));
    assert_eq!(game.labels(), ["a", "d"]);
    for (load, (_, size)) in loads.iter().zip(sizes).filter(|(load, _)| !load.is_ready()) {
        let error = load.error().unwrap();
        let ErrorKind::StorageFull(shortage) = error.kind() else { panic!("{error}") };
        assert!((size..size + 100).contains(&shortage.needed) && shortage.free < size, "{error}");
    }
}

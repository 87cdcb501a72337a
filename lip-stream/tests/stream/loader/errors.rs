//! What a load that has failed says, and when it is tried again.

use super::game::*;
use lip::{Block, ErrorKind, SoftRef};
use lip_stream::{Mount, Priority};
use std::io;

#[test]
fn a_load_error_converts_into_the_error_of_lip_with_all_its_text() {
    let mut game = Game::with_memory(1000);
    let mut damaged = unit([prop("damaged", &[])]);
    *damaged.last_mut().unwrap() ^= 1;
    game.mount_units(&[unit([heavy("large", 2000)]), damaged]);
    let kinds = ["absent", "large", "damaged"].map(|name| {
        let load = game.loader.load::<Prop>(name);
        let error = game.loader.wait(&load).unwrap_err();
        let converted = lip::Error::from(error.clone());
        assert_eq!(converted.to_string(), error.to_string());
        let ErrorKind::Io(cause) = converted.kind() else { panic!("{converted}") };
        cause.kind()
    });
    use io::ErrorKind::{InvalidData, NotFound, OutOfMemory};
    assert_eq!(kinds, [NotFound, OutOfMemory, InvalidData]);
}

#[test]
fn a_broken_reference_names_the_way_to_it_and_is_logged_once() {
    let mut game = Game::new();
    game.mount_units(&[unit([prop("level", &["cart"]), prop("cart", &["typo"])])]);
    let level = game.loader.load::<Prop>("level");
    assert_eq!(game.loader.try_get(&level).unwrap(), None);
    game.loader.finish();
    let error = game.loader.try_get(&level).unwrap_err();
    assert_eq!((error.item(), error.referrer()), (id("typo"), Some(id("cart"))));
    let way = r#""cart" has a `Ref<Prop>` to it, and is needed by "level""#;
    assert!(error.to_string().ends_with(way), "{error}");
    game.loader.retry();
    assert!(level.is_loading());
    game.loader.finish();
    let logged: Vec<_> = game.loader.take_errors().iter().map(ToString::to_string).collect();
    assert_eq!(logged, [error.to_string()]);
}

#[test]
fn a_wrong_type_a_null_reference_and_a_unit_as_a_mount_are_called_so() {
    let mut game = Game::new();
    game.save("level.lip", &unit([prop("level", &[])]));
    game.mount_folder();
    let wrong = game.loader.load::<Block<16>>("level");
    let null = game.loader.load_ref(SoftRef::<Prop>::NULL, Priority::Normal);
    let errors = [
        (game.loader.wait(&wrong).unwrap_err().into(), "there is a `Prop` of that name"),
        (game.loader.wait(&null).unwrap_err().into(), "a null reference"),
        (Mount::open(game.path("level.lip")).unwrap_err(), "mount its folder"),
    ];
    errors.iter().for_each(|(error, cause)| assert!(error.to_string().contains(cause), "{error}"));
}

#[test]
fn a_new_load_tries_again_what_has_found_no_room() {
    for (again, frames) in [("two", 0), ("two", 3), ("above", 0), ("above", 3)] {
        let mut game = Game::with_memory(6000);
        let levels = [heavy("one", 4000), heavy("two", 4000), prop("above", &["two"])];
        game.mount_units(&levels.map(|level| unit([level])));
        let [one, two] = ["one", "two"].map(|name| game.loader.load::<Prop>(name));
        assert!(game.loader.wait(&two).is_err());
        drop(one);
        (0..frames).for_each(|_| _ = game.frame());
        let again = game.loader.load::<Prop>(again);
        game.play(&again);
        game.loader.finish();
        assert!(again.is_ready() && two.is_ready(), "{again:?} after {frames} frames");
    }
}

#[test]
fn a_load_that_is_too_large_says_what_all_of_it_needs() {
    let mut game = Game::with_memory(600_000);
    let parts = [heavy("a", 400_000), heavy("b", 452_000), prop("level", &["a", "b"])];
    game.mount_units(&parts.map(|part| unit([part])));
    let level = game.loader.load::<Prop>("level");
    let error = game.loader.wait(&level).unwrap_err().to_string();
    let headline = "the load of \"level\" needs 853 kB, and the main pool has 600 kB\n";
    assert!(error.starts_with(headline), "{error}");
}

#[test]
fn a_typo_and_a_missing_language_are_told_apart_by_name() {
    let (mut game, mut unit) = (Game::new(), writer());
    unit.add("menu", &prop("menu", &["play"])).unwrap();
    let english = lip::ItemOptions::new().language(lip::Language::new("en"));
    unit.add_with("play", &prop("Play", &[]), english).unwrap();
    unit.save(game.path("menu.lip")).unwrap();
    game.mount_folder();
    for (name, culprit, cause) in
        [("meun", "meun", "check its spelling"), ("menu", "play", "call `set_language`")]
    {
        let load = game.loader.load::<Prop>(name);
        let error = game.loader.wait(&load).unwrap_err();
        assert!(error.name() == Some(culprit) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_name_of_a_file_and_the_handle_of_another_loader_are_called_so() {
    let mut game = Game::new();
    game.save("level.lip", &unit([prop("level", &[])]));
    game.save("song.ogg", b"OggS");
    game.mount_folder();
    let mut other = Game::new();
    let loads = [
        (game.loader.load::<Prop>("level.lip"), "the name of a file"),
        (game.loader.load("song.ogg"), "`Loader::file`"),
        (other.loader.load("level"), "another loader"),
    ];
    for (load, cause) in loads {
        let error = game.loader.wait(&load).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

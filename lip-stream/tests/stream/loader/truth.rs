//! Ready is true, a replacement is staged, and a load list is only a hint.

use super::game::*;
use lip_stream::{Handle, Mount};

/// A level that is ready, whose material needs turf.
fn level_with_material() -> (Game, Handle<Prop>) {
    let mut game = Game::new();
    let props = [prop("level", &["material"]), prop("material", &["turf"]), prop("turf", &[])];
    game.mount_units(&[unit(props), unit([prop("moss", &[])])]);
    let level = game.loader.load::<Prop>("level");
    game.loader.finish();
    (game, level)
}

fn mount_material(game: &mut Game, label: &str, need: &str) -> lip_stream::MountId {
    game.save(&format!("{need}/a.lip"), &unit([prop(label, &[need])]));
    game.mount(Mount::open(game.path(need)).unwrap())
}

#[test]
fn the_old_version_serves_until_the_new_one_has_all_that_it_needs() {
    let (mut game, level) = level_with_material();
    mount_material(&mut game, "material mossy", "moss");
    while !game.loader.is_idle() {
        game.frame();
        let need = if game.label("material") == Some("material") { "turf" } else { "moss" };
        assert!(level.is_ready() && game.label(need).is_some());
    }
    assert_eq!(game.labels(), ["level", "material mossy", "moss"]);
}

#[test]
fn a_replacement_with_a_mistyped_reference_is_reported_and_waits_for_that_item() {
    let (mut game, level) = level_with_material();
    mount_material(&mut game, "material mistyped", "mos");
    assert_eq!(game.labels(), ["level", "material", "turf"]);
    let [error] = &game.loader.take_errors()[..] else { panic!("there is one error") };
    assert!(level.is_ready() && error.to_string().ends_with("so the old one stays"), "{error}");
    game.save("more/a.lip", &unit([prop("mos", &[])]));
    game.mount(Mount::open(game.path("more")).unwrap());
    assert_eq!(game.labels(), ["level", "material mistyped", "mos"]);
}

#[test]
fn a_level_whose_item_the_engine_unloads_is_loading_until_that_is_back() {
    let (mut game, level) = level_with_material();
    game.loader.storage_mut().unload_item(id("turf")).unwrap();
    assert!(level.is_loading());
    game.loader.wait(&level).unwrap();
    assert_eq!(game.labels(), ["level", "material", "turf"]);
}

#[test]
fn what_a_stale_list_names_gives_way_to_what_is_needed() {
    let mut game = Game::with_memory(80_000);
    let art = |season: &str| Vec::from_iter((0..6).map(|n| format!("{season}{n}")));
    let [summer, winter] = [art("summer"), art("winter")];
    let archive = game.pack("a.lipa", |archive| {
        let [listed, needed] =
            [&summer, &winter].map(|it| Vec::from_iter(it.iter().map(String::as_str)));
        let units = listed
            .iter()
            .chain(&needed)
            .map(|name| add(archive, name, &unit([heavy(name, 10_000)])));
        let mut units: Vec<_> = units.collect();
        units.push(add(archive, "level", &unit([prop("level", &needed)])));
        add_list(archive, "level", &listed, &units);
    });
    game.mount(archive);
    let level = game.loader.load::<Prop>("level");
    game.loader.wait(&level).unwrap();
    assert_eq!(game.labels()[1..], winter);
    game.drive.take_stats();
    game.loader.retry();
    game.loader.finish();
    assert_eq!((game.drive.stats().reads, game.loader.take_errors().len()), (0, 0));
}

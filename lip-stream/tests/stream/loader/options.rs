//! Falling back to the next mount, migrating, and caching.

use super::game::*;
use lip::{Lip, Ref, Str, Target, UnitWriter};
use lip_stream::{Keeper, LoaderOptions};

/// The types of an older build, which are not registered.
pub(super) mod old {
    #[derive(lip::Lip)]
    #[lip(name = "Gate")]
    #[repr(C)]
    pub(crate) struct Gate {
        pub(crate) width: u16,
        pub(crate) guard: lip::Ref<super::Prop>,
    }

    impl lip::Item for Gate {}
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Gate {
    motto: Str,
    pub(super) width: u32,
    guard: Ref<Prop>,
}

/// A base game, and a mod with an outdated gate and a damaged wall.
fn modded(options: LoaderOptions) -> Game {
    let game = Game::new();
    let mut game = Game { loader: game.loader.with_options(options), ..game };
    let mut base = writer();
    base.add("gate", &Gate { motto: "".into(), width: 1, guard: Ref::NULL }).unwrap();
    game.mount_units(&[unit_with(base, [prop("wall", &[]), prop("guard", &[])])]);

    let mut outdated = writer();
    outdated.add("gate", &old::Gate { width: 2, guard: Ref::named("guard") }).unwrap();
    let (outdated, mut damaged) = (outdated.into_bytes().unwrap(), unit([prop("wall mod", &[])]));
    *damaged.last_mut().unwrap() ^= 1;
    let broken = game.pack("mod.lipa", |archive| {
        add(archive, "gate.lip", &outdated);
        add(archive, "wall.lip", &damaged);
    });
    game.mount(broken);
    game
}

#[test]
fn an_outdated_or_damaged_item_of_a_mod_fails_or_falls_back_and_is_reported_either_way() {
    for falls_back in [false, true] {
        let options = LoaderOptions::new();
        let mut game = modded(if falls_back { options.fall_back() } else { options });
        let (gate, wall) = (game.loader.load::<Gate>("gate"), game.loader.load::<Prop>("wall"));
        game.loader.finish();
        assert_eq!(game.loader.get(&gate).map(|gate| gate.width), falls_back.then_some(1));
        assert_eq!(game.loader.get(&wall).map(|wall| &*wall.label), falls_back.then_some("wall"));
        let file = game.loader.locate(id("wall")).unwrap().file;
        assert_eq!(file.contains("game.lipa"), falls_back, "{file}");
        let errors = game.loader.take_errors();
        assert_eq!(errors.len(), 2, "{errors:?}");
        for error in errors.iter().map(ToString::to_string) {
            assert!(error.contains("mod.lipa"), "{error}");
            assert_eq!(error.contains("from the next mount instead"), falls_back, "{error}");
        }
    }
}

#[test]
fn an_outdated_item_is_migrated_as_it_loads_and_its_references_are_followed() {
    let mut game = modded(LoaderOptions::new().migrate().fall_back());
    let gate = game.loader.load::<Gate>("gate");
    assert_eq!(game.labels(), ["guard"]);
    assert_eq!(game.loader.get(&gate).map(|gate| (&*gate.motto, gate.width)), Some(("", 2)));
    assert_eq!(game.loader.take_errors().len(), 0);
    assert!(game.loader.locate(gate.reference()).unwrap().file.ends_with("mod.lipa/gate.lip"));
    drop(gate);
    game.assert_empties();
}

#[test]
fn a_unit_for_another_target_is_migrated_and_a_stripped_one_says_that_it_cannot_be() {
    let game = Game::with_threads();
    let mut game =
        Game { loader: game.loader.with_options(LoaderOptions::new().migrate()), ..game };
    game.save("a.lip", &unit_with(UnitWriter::new(Target::BE32), [heavy("a", 400_000)]));
    let mut stripped = writer().strip();
    stripped.add("gate", &old::Gate { width: 2, guard: Ref::NULL }).unwrap();
    game.save("gate.lip", &stripped.into_bytes().unwrap());
    game.loader.mount(lip_stream::Mount::open(game.folder.path()).unwrap());
    let (a, gate) = (game.loader.load::<Prop>("a"), game.loader.load::<Gate>("gate"));
    game.loader.wait(&a).unwrap();
    assert!(game.loader.get(&a) == Some(&heavy("a", 400_000)));
    let error = game.loader.wait(&gate).unwrap_err().to_string();
    assert!(error.contains("gate.lip") && error.contains("schema"), "{error}");
}

/// Three of its four items fit.
fn caching() -> Game {
    let game = Game::with_memory(10_000);
    let mut game =
        Game { loader: game.loader.with_options(LoaderOptions::new().cache_unused()), ..game };
    game.mount_units(&["a", "b", "c", "d"].map(|name| unit([heavy(name, 3000)])));
    game
}

fn visit(game: &mut Game, name: &str) -> u64 {
    let handle = game.loader.load::<Prop>(name);
    game.loader.wait(&handle).unwrap();
    drop(handle);
    game.loader.finish();
    game.drive.take_stats().reads
}

#[test]
fn an_unused_item_stays_until_its_room_is_needed_and_the_longest_unused_goes_first() {
    let mut game = caching();
    assert_eq!(["a", "b", "c", "a", "d"].map(|name| visit(&mut game, name)), [1, 1, 1, 0, 1]);
    assert_eq!(game.labels(), ["a", "c", "d"]);
    assert_eq!(game.loader.why(id("a")).unwrap().keeper, Keeper::Cache);
    game.loader.clear_cache();
    game.assert_empties();
}

#[test]
fn a_cached_item_that_a_mount_overrides_is_not_served() {
    let mut game = caching();
    visit(&mut game, "a");
    game.save("a.lip", &unit([prop("a patched", &[])]));
    game.mount_folder();
    game.loader.finish();
    let a = game.loader.load::<Prop>("a");
    game.loader.wait(&a).unwrap();
    assert_eq!(game.label("a"), Some("a patched"));
}

#[test]
fn cached_items_go_until_a_hole_opens_where_a_reader_keeps_them_from_moving() {
    for moves_under_readers in [false, true] {
        let game = Game::with_memory(100_000);
        let loader = game.loader.with_options(LoaderOptions::new().cache_unused());
        let mut game = Game { loader, ..game };
        game.loader.storage_mut().set_moves_under_readers(moves_under_readers);
        let small = (0..20).map(|n| unit([heavy(&n.to_string(), 4800 + n)]));
        game.mount_units(&small.chain([unit([heavy("large", 14_000)])]).collect::<Vec<_>>());
        (0..20).chain((0..20).step_by(2)).for_each(|n| _ = visit(&mut game, &n.to_string()));
        let mut _reader = game.loader.storage_mut().reader();
        let large = game.loader.load::<Prop>("large");
        while large.is_loading() {
            game.frame();
            _reader = game.loader.storage_mut().reader();
        }
        assert!(large.is_ready() && game.loader.storage().len() > 5, "{large:?}");
    }
}

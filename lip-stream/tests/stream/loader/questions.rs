//! What a game can ask about its mounts and its memory.

use super::game::*;
use lip::Block;
use lip_stream::{Keeper, LoadMemory};

/// Two levels that share a rock, which needs moss.
fn two_levels() -> Game {
    let mut game = Game::new();
    let rock = Prop { needs: [lip::Ref::named("moss")].into(), ..heavy("rock", 1000) };
    game.mount_units(&[
        unit([prop("castle", &["tower", "rock"]), heavy("tower", 5000)]),
        unit([prop("quarry", &["rock"]), rock, prop("moss", &["rock"])]),
    ]);
    game
}

#[test]
fn what_is_mounted_has_its_name_size_and_mount_before_anything_is_read() {
    let mut game = two_levels();
    game.save("mod.lip", &unit([heavy("tower", 9000), prop("arena", &[])]));
    let mod_folder = game.mount_folder();
    let names: Vec<_> = game.loader.mounted::<Prop>().into_iter().flat_map(|it| it.name).collect();
    assert_eq!(names, ["arena", "castle", "moss", "quarry", "rock", "tower"]);
    assert_eq!(game.loader.mounted::<Block<16>>(), []);

    let [tower, rock] = ["tower", "rock"].map(|name| game.loader.locate(id(name)).unwrap());
    assert!(tower.mount == mod_folder && tower.file.ends_with("mod.lip"), "{tower:?}");
    assert!(rock.mount != mod_folder && rock.file.ends_with("game.lipa/1.lip"), "{rock:?}");
    assert_eq!((game.loader.locate(id("typo")), game.drive.stats().reads), (None, 0));
    let handle = game.loader.load::<Prop>("tower");
    game.loader.wait(&handle).unwrap();
    assert_eq!(game.loader.storage().info(tower.id).unwrap().size, tower.size);
}

#[test]
fn why_gives_the_shortest_chain_from_a_handle() {
    let mut game = two_levels();
    let castle = game.loader.load::<Prop>("castle");
    game.loader.finish();
    let why = game.loader.why(id("moss")).unwrap();
    assert_eq!((why.keeper, why.load.as_deref()), (Keeper::Handle, Some("castle")));
    assert_eq!(why.chain, ["castle", "rock", "moss"].map(id));
    assert_eq!(game.loader.why(id("quarry")), None);
    drop(castle);
    game.loader.finish();
    assert_eq!(game.loader.why(id("moss")), None);
}

#[test]
fn the_exclusive_memory_of_a_load_is_what_dropping_it_frees() {
    let mut game = two_levels();
    let [castle, _quarry] = ["castle", "quarry"].map(|name| game.loader.load::<Prop>(name));
    game.loader.finish();
    let all = game.loader.memory_by_load();
    let counts = |it: &LoadMemory| (it.load.clone(), it.exclusive.items, it.shared.items);
    assert_eq!(
        Vec::from_iter(all.iter().map(counts)),
        [("castle".into(), 2, 2), ("quarry".into(), 1, 2)]
    );
    assert_eq!(game.loader.memory_of(&castle), all[0]);

    let stored = |game: &Game| game.loader.storage().items().map(|it| it.size).sum::<usize>();
    let before = stored(&game);
    drop(castle);
    game.loader.finish();
    assert_eq!(before - stored(&game), all[0].exclusive.bytes);
    assert_eq!(game.loader.memory_by_load()[0].exclusive.bytes, stored(&game));
}

#[test]
fn the_memory_map_has_one_row_for_each_file() {
    let mut game = Game::new();
    let props = |file| (0..50).map(move |n| heavy(&format!("{file}{n}"), 500));
    game.mount_units(&["a", "b"].map(|file| unit_with(writer().block_size(2000), props(file))));
    let names = props("a").chain(props("b")).map(|prop| prop.label.to_string());
    let _handles: Vec<_> =
        names.map(|name| (game.loader.load::<Prop>(&name), game.frame())).collect();
    game.loader.finish();
    let rows = game.loader.storage().memory_map().by_unit;
    assert_eq!(rows.iter().map(|row| row.1.items).collect::<Vec<_>>(), [50, 50]);
}

//! The tools follow a renamed item as the loader does.

use crate::game::{Game, Thing, read, thing, versions};
use lip::{Target, UnitWriter};
use lip_pack::FolderPacker;
use lip_tools::Check;

/// A game whose "blade" used to be "sword", and two mods that know only the former name.
fn renamed() -> Game {
    let game = Game::new();
    let mut unit = UnitWriter::new(Target::HOST);
    let blade = unit.add("blade", &thing(1, &[])).unwrap();
    unit.redirect("sword", blade).unwrap();
    game.write("in/a.lip", unit.into_bytes().unwrap());
    game.pack(FolderPacker::new(), "in", "game.lipa");
    game.save("sharper/a.lip", [("sword", thing(2, &[]))]);
    game.save("knight/a.lip", [("knight", thing(3, &["sword"]))]);
    game
}

#[test]
fn either_name_finds_the_item_that_the_loader_loads() {
    let game = renamed();
    for (mounts, version) in
        [(&["game.lipa"][..], 1), (&["game.lipa", "sharper"], 2), (&["sharper", "game.lipa"], 1)]
    {
        for name in ["blade", "sword"] {
            let mut loader = game.loader(mounts);
            let handle = loader.load::<Thing>(name);
            loader.wait(&handle).unwrap();
            let found = read(game.open(mounts).find(name).unwrap()[0]);
            let loaded = loader.get(&handle).unwrap();
            assert_eq!((found.version, loaded.version), (version, version), "{name} {mounts:?}");
        }
    }
}

#[test]
fn an_override_under_the_former_name_is_listed_beside_the_renamed_item() {
    let listed = versions(&renamed().open(&["game.lipa", "sharper"]));
    assert_eq!(listed, [("blade".into(), 1), ("sword".into(), 2)].into());
}

#[test]
fn a_reference_to_the_former_name_is_not_missing() {
    let game = renamed();
    let findings = |mounts| Check::new().run(&game.open(mounts)).unwrap().len();
    assert_eq!((findings(&["knight"]), findings(&["game.lipa", "knight"])), (1, 0));
}

//! Renamed items, with the saves and mods that still use their old names.

use super::game::{Game, Prop, add, id, prop, unit, writer};
use lip::Ref;
use lip_pack::FolderPacker;
use lip_stream::{Archive, Budget, Priority};

/// The sword has become the sabre, which needs a sheath.
fn renamed() -> Vec<u8> {
    let mut unit = writer();
    let sabre = unit.add("sabre", &prop("sabre", &["sheath"])).unwrap();
    unit.add("sheath", &prop("sheath", &[])).unwrap();
    unit.redirect("sword", sabre).unwrap();
    unit.into_bytes().unwrap()
}

fn archive(game: &Game, name: &str, bytes: &[u8]) -> Archive {
    game.pack(name, |archive| _ = add(archive, "unit.lip", bytes))
}

#[test]
fn an_old_reference_and_a_new_one_load_one_item() {
    let mut game = Game::new();
    game.mount_units(&[renamed(), unit([prop("knight", &["sword", "sabre"])])]);
    let saved = game.loader.load_ref(Ref::<Prop>::named("sword"), Priority::Normal);
    let knight = game.loader.load::<Prop>("knight");
    assert_eq!(game.labels(), ["knight", "sabre", "sheath"]);
    assert!(knight.is_ready() && game.loader.exists(id("sword")));
    assert_eq!(game.loader.get(&saved).unwrap().label, "sabre");
    assert_eq!(saved.progress().fraction(), 1.0);
    drop((saved, knight));
    game.assert_empties();
}

#[test]
fn a_mod_of_the_old_name_overrides_the_item_while_it_is_mounted() {
    let mut game = Game::new();
    game.mount_units(&[renamed()]);
    let handles = ["sword", "sabre"].map(|name| game.loader.load::<Prop>(name));
    let expect = |game: &mut Game, label: &str, all: &[&str]| {
        while !game.loader.is_idle() {
            game.loader.scheduler().run_until_idle();
            game.loader.update(Budget::steps(1));
            let mut ready = handles.iter().filter(|handle| handle.is_ready());
            assert!(ready.all(|handle| game.loader.get(handle).is_some()));
        }
        assert_eq!(game.labels(), all);
        assert!(handles.iter().all(|handle| game.loader.get(handle).unwrap().label == label));
        assert!(game.loader.take_errors().is_empty());
    };
    expect(&mut game, "sabre", &["sabre", "sheath"]);
    for _ in 0..2 {
        let old_mod = game.mount(archive(&game, "mod.lipa", &unit([prop("sword of fire", &[])])));
        expect(&mut game, "sword of fire", &["sword of fire"]);
        assert_eq!(game.loader.mounted::<Prop>().len(), 2);
        game.loader.unmount(old_mod);
        expect(&mut game, "sabre", &["sabre", "sheath"]);
    }
    drop(handles);
    game.assert_empties();
}

#[test]
fn a_patch_renames_an_item_that_is_loaded() {
    let (mut game, out) = (Game::new(), Game::new());
    game.save("knight.lip", &unit([prop("knight", &["sword"])]));
    game.save("arms.lip", &unit([prop("sword", &[])]));
    FolderPacker::new().pack(game.folder.path(), out.path("game.lipa")).unwrap();
    game.save("arms.lip", &renamed());
    let base = Archive::open(out.path("game.lipa")).unwrap();
    let patch =
        FolderPacker::new().base(&base).pack(game.folder.path(), out.path("patch.lipa")).unwrap();
    assert_eq!(patch.contents.lists[0].len(), 3);

    game.mount(base);
    let knight = game.loader.load::<Prop>("knight");
    assert_eq!(game.labels(), ["knight", "sword"]);
    game.mount(Archive::open(out.path("patch.lipa")).unwrap());
    assert_eq!(game.labels(), ["knight", "sabre", "sheath"]);
    assert_eq!((knight.is_ready(), game.label("sword")), (true, Some("sabre")));

    game.save("new.lip", &unit([prop("sword", &[])]));
    let error = FolderPacker::new().pack(game.folder.path(), out.path("next.lipa")).unwrap_err();
    assert!(
        error.to_string().starts_with(
            r#"arms.lip: item "sword": this name redirects to another item, and new.lip"#
        ),
        "{error}"
    );
}

#[test]
fn a_loose_file_renames_an_item_during_play_and_takes_that_back() {
    let mut game = Game::new();
    game.save("arms.lip", &unit([prop("sword", &[])]));
    let folder = game.mount_folder();
    let sword = game.loader.load::<Prop>("sword");
    for (bytes, labels) in [
        (renamed(), &["sabre", "sheath"][..]),
        (unit([prop("sword again", &[])]), &["sword again"]),
    ] {
        game.loader.finish();
        game.save("arms.lip", &bytes);
        game.loader.refresh(folder, "arms.lip");
        assert_eq!(game.labels(), labels);
        assert_eq!(game.loader.get(&sword).unwrap().label, labels[0]);
    }
}

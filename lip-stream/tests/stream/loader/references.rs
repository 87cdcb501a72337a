//! References that lead nowhere or to raw files, in the packer and the loader.

use super::game::{Game, Prop, prop, unit, writer};
use lip::{Error, FileRef, Lip};
use lip_pack::{FolderPacker, PackError};
use lip_stream::Archive;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Stage {
    music: FileRef,
}

fn stage(music: &str) -> Vec<u8> {
    let mut unit = writer();
    unit.add("stage", &Stage { music: FileRef::named(music) }).unwrap();
    unit.into_bytes().unwrap()
}

#[test]
fn a_mistyped_reference_is_named_with_the_nearest_name() {
    let (mut game, out) = (Game::new(), Game::new());
    game.save("hall.lip", &unit([prop("hall", &["props/Lnatern"])]));
    game.save("props.lip", &unit([prop("props/lantern", &[]), prop("props/ladder", &[])]));
    let error = FolderPacker::new().pack(game.folder.path(), out.path("game.lipa")).unwrap_err();
    let line = r#"hall.lip: item "hall": needs[0] is a Ref<Prop> to "props/Lnatern"; the nearest name is "props/lantern""#;
    assert!(error.to_string().contains(line) && Error::from(error).is_not_found());

    FolderPacker::new().allow_dangling().pack(game.folder.path(), out.path("game.lipa")).unwrap();
    game.mount(Archive::open(out.path("game.lipa")).unwrap());
    for (name, typed) in [("hall", "props/Lnatern"), ("lantern", "lantern")] {
        let handle = game.loader.load::<Prop>(name);
        let error = game.loader.wait(&handle).unwrap_err();
        assert_eq!((error.name(), error.is_not_found()), (Some(typed), true));
        assert!(error.to_string().contains(r#"the nearest name is "props/lantern""#), "{error}");
    }
}

#[test]
fn a_raw_file_is_checked_by_the_packer_and_opened_by_its_reference() {
    let (mut game, out) = (Game::new(), Game::new());
    game.save("music/moat.ogg", b"drums");
    game.save("stage.lip", &stage("music/moat"));
    let error = FolderPacker::new().pack(game.folder.path(), out.path("game.lipa")).unwrap_err();
    let line = r#"music is a FileRef to "music/moat"; the nearest name is "music/moat.ogg""#;
    assert!(error.to_string().contains(line), "{error}");
    let folder = game.mount_folder();
    let handle = game.loader.load::<Stage>("stage");
    game.loader.wait(&handle).unwrap();
    let error = game.loader.open_file(game.loader.get(&handle).unwrap().music).unwrap_err();
    assert_eq!((error.name(), error.is_not_found()), (Some("music/moat"), true));
    assert!(error.to_string().ends_with(r#"the nearest name is "music/moat.ogg""#), "{error}");

    game.loader.unmount(folder);
    game.save("stage.lip", &stage("Music\\Moat.ogg"));
    FolderPacker::new().pack(game.folder.path(), out.path("game.lipa")).unwrap();
    game.mount(Archive::open(out.path("game.lipa")).unwrap());
    game.loader.finish();
    let music = game.loader.open_file(game.loader.get(&handle).unwrap().music).unwrap();
    assert_eq!(music.read_blocking().unwrap(), b"drums");
}

#[test]
fn damage_is_damage_in_the_errors_of_each_crate_and_after_a_question_mark() {
    let (mut game, out) = (Game::new(), Game::new());
    let mut bytes = unit([prop("lamp", &[])]);
    *bytes.last_mut().unwrap() ^= 1;
    game.save("lamp.lip", &bytes);
    game.mount_folder();
    let lamp = game.loader.load::<Prop>("lamp");
    let error = game.loader.wait(&lamp).unwrap_err();
    assert!(error.is_damaged() && !error.is_outdated() && Error::from(error).is_damaged());
    let error: PackError =
        FolderPacker::new().pack(game.folder.path(), out.path("game.lipa")).unwrap_err();
    assert!(error.is_damaged() && Error::from(error).is_damaged());

    let answers = |text: &str| {
        out.save("manifest.json", text.as_bytes());
        let error = Error::from(lip_pack::Manifest::open(out.path("manifest.json")).unwrap_err());
        [error.is_not_found(), error.is_damaged(), error.is_outdated()]
    };
    assert_eq!([answers("{"), answers(r#"{"lip": 2}"#)], [[false; 3], [false, false, true]]);
}

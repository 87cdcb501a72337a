//! Names that collide, and names that are typed in several ways.

use super::game::*;
use lip::ErrorKind;

const TWINS: [&str; 2] = ["art/meshes/gaia/papyrus_1.dae", "art/textures/particles/smoke_128b.png"];

#[test]
fn names_with_one_crc_both_load_from_different_units() {
    assert_eq!(id(TWINS[0]).name_hash() as u32, id(TWINS[1]).name_hash() as u32);
    let mut game = Game::new();
    game.mount_units(&TWINS.map(|name| unit([prop(name, &[])])));
    let _handles = TWINS.map(|name| game.loader.load::<Prop>(name));
    assert_eq!(game.labels(), TWINS);
}

#[test]
fn an_absent_name_that_shares_a_crc_with_a_present_one_is_not_found() {
    let mut game = Game::new();
    let archive = game.pack("game.lipa", |archive| {
        add(archive, "0.lip", &unit([prop(TWINS[0], &[])]));
        archive.add_file(TWINS[0], &b"raw"[..]).unwrap();
    });
    game.mount(archive);
    let absent = game.loader.load::<Prop>(TWINS[1]);
    assert!(matches!(game.loader.wait(&absent).unwrap_err().kind(), ErrorKind::NotMounted));
    assert_eq!(TWINS.map(|name| game.loader.file(name).is_some()), [true, false]);
}

#[test]
fn one_name_typed_in_several_ways_is_the_same_item_loose_or_packed() {
    let tower = unit([prop("Meshes/Café", &[])]);
    for packed in [true, false] {
        let mut game = Game::new();
        if packed {
            game.mount_units(std::slice::from_ref(&tower));
        } else {
            game.save("Meshes/Café.lip", &tower);
            game.mount_folder();
        }
        let names = ["meshes/café", "MESHES\\Cafe\u{301}", "./Meshes/Café", "/meshes/CAFé"];
        let handles = names.map(|name| game.loader.load::<Prop>(name));
        assert_eq!(game.labels(), ["Meshes/Café"]);
        assert!(handles.iter().all(|it| it.is_ready()) && game.drive.stats().reads == 1);
    }
}

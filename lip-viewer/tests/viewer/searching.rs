//! Finding by name, id and value, and taking what is found out of the viewer.

use crate::{keep, realm, user::User};
use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use lip::{Block, Ref, Target, UnitWriter};

#[test]
fn an_item_is_found_by_its_id_or_by_the_name_that_it_was_stripped_of() {
    let id = Ref::<Block<16>>::named("noise/9").id().to_string();
    let mut unit = UnitWriter::new(Target::HOST).strip();
    (0..20).for_each(|it| _ = unit.add(&format!("noise/{it}"), &Block::<16>::from([it])).unwrap());
    let mut user = User::of_bytes(&unit.into_bytes().unwrap());
    for typed in [&*id, &id[9..19].to_uppercase(), r"Noise\9"] {
        user.find(typed).sees(&format!("Item {id}"));
        assert_eq!(user.texts().iter().filter(|it| it.starts_with(&id[..9])).count(), 1);
    }
}

#[test]
fn values_of_every_kind_are_found_and_lead_to_their_members() {
    let mut user = User::of_keep();
    let cases = [
        ("HALL", r#"rooms[1].name = "hall""#),
        ("6.5", "rooms[1].height = 6.5"),
        ("0x9", "traps[0].0 = 9"),
        ("clear", "weather = Clear"),
        ("wood", "floor = "),
        ("banners/lion", "banner = banners/lion"),
    ];
    for (typed, found) in cases {
        user.ctrl(Key::F).write(typed).click("In values").sees(&format!("1 value with “{typed}”"));
        user.sees(&format!("keeps/north: {found}")).click("Follow keeps/north");
        assert!(user.row().starts_with(found), "{}", user.row());
    }
    user.set("title", "South keep").ctrl(Key::F).write("south");
    user.hold(Modifiers::SHIFT, Key::Enter).sees(r#"keeps/north: title = "South keep""#);
}

#[test]
fn values_paths_bytes_names_and_ids_are_copied() {
    let mut user = User::of_keep();
    user.go_to("rooms[1].name").window.event(Event::Copy);
    assert_eq!(user.settle().clipboard, "hall");
    let mut copy = |row: &str, entry: &str| {
        user.window.get_by_label_contains(row).click_secondary();
        user.settle().click(entry).clipboard.clone()
    };
    assert_eq!(copy("rooms[1].height = ", "Copy the path"), "rooms[1].height");
    assert_eq!(copy("rooms[1].height = ", "Copy the bytes"), "40 d0 00 00");
    assert_eq!(copy("rooms[0].name = ", "Copy the bytes"), "6d 6f 61 74");
    assert_eq!(copy("seed = ", "Copy the value"), "[7, 8]");
    assert_eq!(copy("banners/lion: Banner", "Copy the name"), "banners/lion");
    assert_eq!(
        copy("keeps/north: Keep", "Copy the id"),
        Ref::<keep::Keep>::named("keeps/north").id().to_string()
    );
}

#[test]
fn an_item_is_exported_as_json_with_its_edits() {
    let mut user = User::of_keep();
    let json =
        String::from_utf8(user.set("gold", "6").ctrl(Key::E).exported("north.json")).unwrap();
    json.parse::<lip::value::json::Json>().unwrap();
    assert!(
        json.contains(r#""gold": 6"#) && json.contains(r#""banner": "banners/lion""#),
        "{json}"
    );
}

#[test]
fn raw_files_and_blocks_are_exported_as_they_are() {
    let keys = Modifiers::COMMAND | Modifiers::SHIFT;
    let mut user = realm::open(&["game.lipa"]);
    assert_eq!(user.find("horn").hold(keys, Key::E).exported("horn.ogg"), b"toot");
    let mut user = User::of_keep();
    assert_eq!(
        user.find("lion").hold(keys, Key::E).exported("lion.bin"),
        keep::picture(image::ImageFormat::Png)
    );
}

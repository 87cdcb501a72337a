//! Finding items, moving through members and bytes, and following pointers.

use crate::{keep, user::User};
use egui::{Key, Modifiers, Theme};
use lip::{Array, Block, Ptr, Target, UnitWriter, schema::Schema};

#[test]
fn pointers_and_references_are_followed_and_retraced() {
    let mut user = User::of_keep();
    assert!(!user.click("Toggle rooms").shows("rooms[1] = "));
    user.click("Follow start");
    assert_eq!(user.row(), r#"rooms[1] = {lit: true, height: 6.5, name: "hall"}"#);
    user.click("Back").sees("Where the player starts.");
    assert_eq!(user.row(), "start = rooms[1]");
    user.click("Forward").click("Follow banner");
    assert!(user.row().starts_with("Banner = "));

    user.ctrl(Key::Num4).sees("Used by 1 item");
    (0..4).for_each(|_| _ = user.press(Key::ArrowDown));
    user.press(Key::Enter).ctrl(Key::Num2);
    assert_eq!(user.row(), "banner = banners/lion");
}

#[test]
fn the_keyboard_alone_reaches_any_member() {
    let mut user = User::of_keep();
    user.press(Key::Enter).press(Key::ArrowDown).press(Key::ArrowDown).press(Key::ArrowLeft);
    assert!(!user.shows("rooms[0] = "));
    user.press(Key::Enter).press(Key::ArrowRight).press(Key::ArrowRight).press(Key::ArrowRight);
    assert_eq!(user.row(), "rooms[0].lit = true");
    user.press(Key::F2).press(Key::Space);
    assert_eq!(user.row(), "rooms[0].lit = false, edited");

    user.go_to("start").press(Key::Enter).hold(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(user.row(), "start = rooms[1]");
    user.ctrl(Key::Num1).press(Key::ArrowUp).press(Key::ArrowUp).sees("Banner = ");
    assert_eq!(user.ctrl(Key::T).window.ctx.theme(), Theme::Light);
}

#[test]
fn selecting_in_the_tree_or_the_bytes_selects_in_the_other() {
    let mut user = User::of_keep();
    user.click("start = rooms[1]")
        .click("Back")
        .click_part("rooms = ")
        .sees("0x8: pointer Keep.rooms");
    user.ctrl(Key::Num3).press(Key::ArrowLeft);
    assert_eq!(user.row(), r#"title = "North keep""#);
    // The middle of a row of 8 is its byte 5 or 6.
    user.click("Bytes from 0x18");
    assert_eq!(user.row(), "banner = banners/lion");
    user.go_to("0x29").sees("0x29: padding in Keep.weather");
}

#[test]
fn items_are_found_by_name_and_by_type() {
    let mut user = User::of_keep();
    user.choose("All types", "Keep (1)");
    assert!(user.shows("keeps/north: Keep") && !user.shows("banners/lion: Banner"));
    user.choose("Keep", "All types").ctrl(Key::F).write("LION ban").press(Key::Enter);
    assert!(user.shows("Banner = "));
    assert!(!user.ctrl(Key::F).write("wolf").shows("banners/lion: Banner"));
    assert!(user.ctrl(Key::F).write("lion").shows("banners/lion: Banner"));
}

#[test]
fn the_last_of_a_million_elements_is_one_key_away() {
    let numbers: Array<u32> = (0..1_000_000).collect();
    let mut user = User::of_bytes(&lip::to_bytes_with_schema(&numbers).unwrap());
    user.ctrl(Key::Num2).press(Key::End).sees("Bytes from 0x3d0900");
    assert_eq!(user.row(), "[999999] = 999999");
}

#[test]
fn the_end_of_a_deep_chain_is_shown() {
    #[derive(lip::Lip)]
    #[repr(C)]
    struct Link(lip::Opt<Ptr<Link>>, u16);

    let chain = (1..200).fold(Link(None.into(), 0), |next, n| Link(Some(Ptr::new(next)).into(), n));
    let mut user = User::of_bytes(&lip::to_bytes_with_schema(&chain).unwrap());
    user.go_to(&format!("{}1", "0.".repeat(199)));
    assert!(user.row().ends_with(".0.1 = 0"));
}

#[test]
fn blocks_that_hold_pictures_get_a_preview() {
    User::of_keep().click("banners/lion: Banner").sees("PNG, 6 × 4");
    let jpeg = Block::<16>::from(keep::picture(image::ImageFormat::Jpeg));
    User::of_bytes(&lip::to_bytes_with_schema(&jpeg).unwrap()).sees("JPEG, 6 × 4");
    let cut = Block::<16>::from(&keep::picture(image::ImageFormat::Png)[..20]);
    User::of_bytes(&lip::to_bytes_with_schema(&cut).unwrap()).sees("end of file");
}

#[test]
fn a_stripped_unit_shows_bytes_until_a_schema_lies_beside_it() {
    let mut unit = UnitWriter::new(Target::LE32).strip();
    unit.add("noise", &Block::<16, u16>::from([4, 5])).unwrap();
    let mut user = User::of_bytes(&unit.into_bytes().unwrap());
    user.sees("stripped of its schema").sees("20 bytes");
    Schema::of::<Block<16, u16>>().unwrap().save(user.path.with_file_name("types.schema")).unwrap();
    user.press(Key::F5).sees("[1] = 5");
}

#[test]
fn a_dangling_reference_shows_its_name_and_the_nearest_one() {
    #[derive(lip::Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Signpost {
        east: lip::Ref<Signpost>,
        west: lip::Ref<Signpost>,
    }

    let mut unit = UnitWriter::new(Target::HOST);
    let [east, west] = ["crossrods", "junction"].map(lip::Ref::named);
    let crossroads = unit.add("crossroads", &Signpost { east, west }).unwrap();
    unit.redirect("junction", crossroads).unwrap();
    let mut user = User::of_bytes(&unit.into_bytes().unwrap());
    user.sees("east = crossrods").click("Follow west");
    assert!(user.row().starts_with("Signpost = "));
    user.click("Follow east").sees(r#"the nearest name is "crossroads""#);
}

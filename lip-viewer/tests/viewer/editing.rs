//! Edits of every kind, as the typed API then loads them.

use crate::{keep::Weather, user::User};
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

#[test]
fn a_big_endian_file_is_edited_behind_a_pointer_and_saved() {
    let mut user = User::of_keep();
    user.sees("big-endian").click("Follow start");
    user.click(r#"rooms[1].name = "hall""#).press(Key::F2).write("the \"great\" hall, à l'étage");
    user.press(Key::Enter).set("rooms[1].height", "8").sees("rooms[1].height = 8");
    user.ctrl(Key::Z).sees("rooms[1].height = 6.5");
    user.saved(|keep| {
        let start = keep.start.get().unwrap();
        assert_eq!((&*start.name, start.height), ("the \"great\" hall, à l'étage", 6.5));
    });

    user.hold(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z).sees("unsaved");
    assert_eq!(user.saved(|keep| keep.rooms[1].height), 8.0);
    user.ctrl(Key::Z).ctrl(Key::Z);
    assert_eq!(user.saved(|keep| keep.rooms[1].name.to_string()), "hall");
}

#[test]
fn numbers_keep_to_their_types_and_ranges() {
    let mut user = User::of_keep();
    user.set("rooms[0].height", "9.5").sees("must be from 0.1 to 9").press(Key::Escape);
    user.set("gold", "-1").sees("an integer from 0 to").press(Key::Escape);
    assert!(!user.shows("unsaved"));
    user.set("rooms[0].height", "0.1").set("gold", "18446744073709551615");
    user.go_to("rooms[1].height").click("Reset to the default");
    let saved = user.saved(|keep| (keep.rooms[0].height, keep.rooms[1].height, keep.gold));
    assert_eq!(saved, (0.1, 3.0, u64::MAX));
}

#[test]
fn a_drag_of_a_slider_is_undone_in_one_step() {
    let mut user = User::of_keep();
    let rect =
        user.go_to("rooms[0].height").window.get_by_role(egui::accesskit::Role::Slider).rect();
    user.window.drag_at(rect.center());
    user.settle().window.hover_at(rect.right_center());
    user.settle().window.drop_at(rect.right_center());
    assert_eq!(user.settle().row(), "rooms[0].height = 9.0, edited");
    assert_eq!(user.ctrl(Key::Z).row(), "rooms[0].height = 1.0");
}

#[test]
fn what_is_in_a_read_only_member_stays() {
    let mut user = User::of_keep();
    user.set("seed[0]", "1").sees("read-only");
    assert_eq!(user.saved(|keep| keep.seed), [7, 8]);
}

#[test]
fn typed_text_counts_unless_escape_is_pressed() {
    let mut user = User::of_keep();
    user.go_to("gold").press(Key::F2).write("6").press(Key::Escape);
    user.go_to("title").press(Key::F2).write("12");
    assert_eq!(user.saved(|keep| (keep.gold, keep.title.to_string())), (5, "12".into()));
}

#[test]
fn enums_flags_options_and_implementors_are_chosen() {
    let mut user = User::of_keep();
    user.go_to("weather").choose("Clear", "Rain").set("weather.Rain.drops", "300");
    user.go_to("floor").click("SOLID").click("STONE");
    user.go_to("well").click("Has a value").set("well", "40");
    user.go_to("traps[0]").choose("Pit", "Dart").set("traps[0].0", "5");
    user.saved(|keep| {
        assert_eq!((&keep.weather, keep.floor.0), (&Weather::Rain { drops: 300 }, 1 | 4));
        assert_eq!((keep.well.as_ref().map(|it| **it), keep.traps[0].harm()), (Some(40), 105));
    });
    user.go_to("floor").click("none").go_to("well").click("Has a value");
    assert_eq!(user.saved(|keep| (keep.floor.0, keep.well.is_none())), (1, true));
}

#[test]
fn arrays_and_maps_grow_and_shrink_under_their_weak_pointers() {
    let mut user = User::of_keep();
    user.go_to("rooms[1]").press(Key::Delete).sees("Keep.start");
    user.click("Duplicate").go_to("rooms").click("Add an element");
    assert_eq!(user.row(), r#"rooms[3] = {lit: false, height: 3.0, name: ""}, edited"#);
    user.go_to("rooms[0]").press(Key::Delete).go_to("traps").click("Add an element");
    user.set("stores", "7").set("stores[1].value", "rope");
    user.saved(|keep| {
        let names: Vec<_> = keep.rooms.iter().map(|room| &*room.name).collect();
        assert_eq!(names, ["hall", "hall", ""]);
        assert!(std::ptr::eq(keep.start.get().unwrap(), &keep.rooms[0]));
        assert_eq!((keep.traps[2].harm(), &**keep.stores.get(&7).unwrap()), (101, "rope"));
    });
}

#[test]
fn links_are_pointed_elsewhere() {
    let mut user = User::of_keep();
    user.set("start", "rooms[0]")
        .set("banner", "banners/wolf")
        .press(Key::Enter)
        .sees("is not in keep.lip");
    user.click("banners/lion: Banner").click("References").sees("Used by 0 items");
    user.saved(|keep| {
        assert_eq!(&*keep.start.get().unwrap().name, "moat");
        assert_eq!(keep.banner, lip::Ref::named("banners/wolf"));
    });
}

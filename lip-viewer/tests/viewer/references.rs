//! Why an item is there, what it costs, and references that lead nowhere.

use crate::realm;
use egui::Key;

#[test]
fn references_are_followed_in_depth_with_soft_ones_apart() {
    let mut user = realm::open(&["game.lipa"]);
    user.click("art/rock: Thing").click("References").sees("Loaded with 2 regions");
    user.sees("levels/castle: load list").sees("Used by 2 items").sees("Uses 0 items");
    user.click("Toggle art/wall").sees("levels/castle: Thing, by a Ref");
    assert!(!user.shows("menu: Thing, by a SoftRef"));
    let toggles: Vec<_> =
        egui_kittest::kittest::Queryable::get_all_by_label(&user.window, "Toggle levels/castle")
            .collect();
    toggles.last().unwrap().click();
    user.settle().sees("menu: Thing, by a SoftRef");

    user.click("levels/castle: Thing").sees("Used by 0 items").sees("Softly used by 1 item");
    user.sees("Uses 3 items").sees("music/horn.ogg: raw bytes, by a FileRef");
    user.click("Toggle art/wall").click("Follow art/rock").sees("Item art/rock");
}

#[test]
fn a_cycle_ends_where_it_closes() {
    let mut user = realm::open(&["old"]);
    user.click("art/wall: Thing").set("needs[0]", "levels/castle").click("References");
    user.sees("Uses 1 item").ctrl(Key::Num4).press(Key::End).press(Key::ArrowRight);
    user.sees("art/wall: Thing, by a Ref, closes a cycle");
}

#[test]
fn a_reference_is_completed_by_keys_or_by_a_click() {
    let mut user = realm::open(&["old"]);
    user.click("levels/mine: Thing").go_to("needs[0]").press(Key::F2).write("ART");
    user.sees("art/cart").press(Key::ArrowUp).press(Key::Enter);
    assert_eq!(user.row(), "needs[0] = art/wall, edited");
    user.press(Key::F2).write("art/crat").click("art/cart");
    assert_eq!(user.row(), "needs[0] = art/cart, edited");
    assert_eq!(user.ctrl(Key::Z).row(), "needs[0] = art/wall, edited");
}

#[test]
fn a_dangling_reference_is_red_and_listed_until_it_is_mended() {
    let mut user = realm::open(&["old"]);
    user.click("levels/mine: Thing").set("needs[0]", "art/moss");
    assert_eq!(user.row(), "needs[0] = art/moss, dangling, edited");
    let red = user.window.ctx.global_style().visuals.error_fg_color;
    assert!(user.painted().any(|it| it.galley.text() == "art/moss" && it.fallback_color == red));
    user.sees("levels/mine: Thing, edited, with a dangling reference").click("menu: Thing");
    user.click("1 problem").sees("levels/mine: Ref to art/moss").click("Follow levels/mine");
    assert!(user.row().starts_with("needs[0] = art/moss"));
    user.ctrl(Key::Z).sees("Nothing is damaged, and no reference dangles.");
}

#[test]
fn the_size_map_parts_an_item_by_class_and_by_who_else_needs_it() {
    let mut user = realm::open(&["game.lipa"]);
    user.click("levels/castle: Thing").click("Size map");
    user.sees("5 items: 96.4 KiB in memory (32.1 KiB shared)");
    let wall = user.rect("Exclusive/GPU memory/art/wall: 64.1 KiB");
    let rock = user.rect("Shared/Main memory/art/rock: 32.1 KiB");
    assert!((1.8..2.2).contains(&(wall.area() / rock.area())), "{wall} {rock}");

    let heading = user.rect("Shared: 32.1 KiB").center_top() + egui::vec2(0.0, 5.0);
    user.hover(heading).window.drag_at(heading);
    user.window.drop_at(heading);
    user.settle().sees("32.1 KiB in levels/castle/Shared");
    assert!(!user.shows("Exclusive") && user.click("Up").shows("Exclusive"));
    user.click("On disc").click("As a list").sees("music/horn.ogg: raw bytes, 4 B");
    user.click("Everything").sees("9 items: ");
}

#[test]
fn the_size_map_follows_edits_and_shows_load_lists() {
    let mut user = realm::open(&["game.lipa"]);
    user.click("levels/mine: Thing").set("needs[0]", "art/cart");
    user.click("levels/castle: Thing").click("Size map").sees("96.4 KiB in memory (0 B shared)");
    user.press(Key::F6).press(Key::End).press(Key::Enter);
    user.sees("The load list levels/mine").sees("2 items: ");
}

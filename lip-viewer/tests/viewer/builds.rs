//! Folders, patches and mods: what comes from where, what has changed, and how edits are saved.

use crate::{realm, user::User};
use egui::Key;
use lip_stream::Archive;
use std::{fs, path::Path};

#[test]
fn each_item_says_which_mount_supplies_it_and_what_it_overrides() {
    let mut user = realm::open(&["game.lipa", "patch.lipa", "mod"]);
    user.sees("art/wall: Thing from patch.lipa").sees("levels/mine: Thing from game.lipa");
    assert!(!user.shows("art/cart"));
    user.click("art/rock: Thing from mod").sees("strength = 99").click("Storage");
    user.sees("mod: supplies it, 1 copy").sees("game.lipa: is overridden, 1 copy");
    user.sees("world.lip: at ").sees("In 2 load lists").sees("levels/mine: load list of 2 items");
    user.click("text/sign (fr): Thing from game.lipa").sees("2 languages");
    user.sees("text/sign (de): from game.lipa").sees("Stored: in game.lipa");

    user.click("Members").click("3 mounts").sees("mod: folder of 1 unit and 0 raw files");
    user.sees("art/rock: over game.lipa").sees("patch.lipa: patch of 1 unit");
    user.sees("Deletes 1 item").sees("art/cart: deleted").sees("Adds 1 item");
    user.press(Key::F6).press(Key::End).sees("levels/mine: load list of 2 items");
}

#[test]
fn a_mod_is_added_from_the_menu_and_the_whole_stack_is_remembered() {
    let mut user = realm::open(&["game.lipa"]);
    user.click("File").click_part("Add a patch or a mod").click("In a file…");
    user.click_part("patch.lipa").press(Key::Enter).sees("art/gate: Thing from patch.lipa");
    let folder = user.path.with_file_name("old");
    user.window.state_mut().open(folder);
    user.settle().sees("art/cart: Thing").sees("music/horn.ogg: raw bytes");
    user.click("File").click_part("Open a recent build").click_part("game.lipa + patch.lipa");
    user.sees("art/gate: Thing from patch.lipa");
}

#[test]
fn a_patch_under_its_base_is_refused() {
    realm::open(&["patch.lipa", "game.lipa"]).sees("this patch lies under its base");
}

#[test]
fn two_builds_are_compared_down_to_the_value() {
    let mut user = realm::open(&["new"]);
    user.click("File").click_part("Compare with an earlier build").click("In a file…");
    user.click_part("game.lipa").press(Key::Enter).sees("1 item changed");
    user.sees("strength: 30  ->  45").sees("1 item added").sees("art/cart: removed");
    assert_eq!(user.click("Follow strength").sees("Item art/wall").row(), "strength = 45");

    let mut user = realm::open(&["game.lipa", "patch.lipa"]);
    user.press(Key::F8).click("What the top mount changes").sees("strength: 30  ->  45");
    let same = user.path.with_file_name("new");
    user.window.state_mut().compare_with([same]);
    user.settle().sees("The two builds are the same.");
}

#[test]
fn edits_are_marked_until_they_are_undone_or_saved() {
    let mut user = realm::open(&["old"]);
    user.click("art/wall: Thing").set("strength", "31").sees("strength = 31, edited");
    user.sees("art/wall: Thing, edited").sees("art/: 3 items, edited");
    assert_eq!(user.labels("needs[0] = "), ["needs[0] = art/rock"]);
    user.click("1 edited item")
        .sees("strength: 30  ->  31")
        .ctrl(Key::Z)
        .sees("Nothing has been edited.");
    assert!(!user.shows(", edited"));

    user.ctrl(Key::Y).ctrl(Key::S).sees("Saved old");
    assert!(!user.shows(", edited") && !user.shows("unsaved"));
    assert_eq!(realm::strength(&user.path, &["old"], "art/wall"), 31);
    // The folder's files are new, and all its items can still be read.
    user.click("art/rock: Thing").sees("strength = 4").ctrl(Key::Z).sees("strength = 30, edited");
}

#[test]
fn edits_over_several_mounts_are_saved_as_a_patch_that_grows() {
    let mut user = realm::open(&["game.lipa", "patch.lipa"]);
    let before = fs::read(&user.path).unwrap();
    user.find("art/wall").set("strength", "50").ctrl(Key::S).sees("Save File").press(Key::Enter);
    user.sees("Saved game-edits.lipa, a patch with 1 edited item");
    user.find("art/rock").set("strength", "51").ctrl(Key::S).sees("a patch with 2 edited items");
    let all = ["game.lipa", "patch.lipa", "game-edits.lipa"];
    assert_eq!(["art/wall", "art/rock"].map(|it| realm::strength(&user.path, &all, it)), [50, 51]);
    let patch = Archive::open(user.path.with_file_name("game-edits.lipa")).unwrap();
    assert_eq!(patch.contents().bases().len(), 2);
    assert!(fs::read(&user.path).unwrap() == before && !user.shows("unsaved"));

    user.ctrl(Key::Z).ctrl(Key::Z).ctrl(Key::S).sees("a patch with 0 edited items");
    assert_eq!(realm::strength(&user.path, &all, "art/wall"), 45);
}

#[test]
fn an_export_never_replaces_a_file_of_the_open_build() {
    let mut user = realm::open(&["old"]);
    user.ctrl(Key::E).sees("Save File").ctrl(Key::A).write("old/world.lip").press(Key::Enter);
    user.click("Overwrite").sees("world.lip is open: choose another name");
}

#[test]
fn leaving_waits_for_the_patch_that_saves_the_edits() {
    let mut user = realm::open(&["game.lipa", "patch.lipa"]);
    user.find("art/wall").set("strength", "50").press(Key::F5).click("Save them");
    user.sees("Save File").press(Key::Enter).sees("from game-edits.lipa").sees("strength = 50");
    let all = ["game.lipa", "patch.lipa", "game-edits.lipa"];
    assert_eq!(realm::strength(&user.path, &all, "art/wall"), 50);
}

#[test]
fn the_window_goes_on_while_a_save_waits() {
    let mut user = realm::open(&["game.lipa"]);
    user.find("art/wall").set("strength", "50");
    let other_tool = lip_tools::Output::claim(&user.path).unwrap();
    user.window.key_press_modifiers(egui::Modifiers::COMMAND, Key::S);
    user.sees("Saving game.lipa").window.key_press(Key::ArrowDown);
    user.until(|user| user.row().starts_with("needs = "));
    drop(other_tool);
    user.sees("Saved game.lipa");
}

fn make_read_only(path: &Path) {
    let mut permissions = fs::metadata(path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
}

#[test]
fn a_read_only_file_is_replaced_only_on_request() {
    for (mount, file) in [("game.lipa", "game.lipa"), ("old", "old/world.lip")] {
        let mut user = realm::open(&[mount]);
        make_read_only(&user.path.with_file_name(file));
        user.find("art/wall")
            .set("strength", "50")
            .ctrl(Key::S)
            .sees(" is read-only")
            .press(Key::Enter);
        assert_eq!(realm::strength(&user.path, &[mount], "art/wall"), 30);
        user.sees("unsaved").ctrl(Key::S).click("Replace it").sees("Saved ");
        assert_eq!(realm::strength(&user.path, &[mount], "art/wall"), 50);
    }
}

#[test]
fn damage_in_a_raw_file_and_in_an_overridden_copy_is_shown() {
    let mut user = User::mounting(&["game.lipa", "mod"], |root| {
        realm::write(root);
        let path = root.join("game.lipa");
        let (contents, mut bytes) =
            (Archive::open(&path).unwrap().contents().clone(), fs::read(&path).unwrap());
        let unit = contents.units.iter().find(|unit| unit.name == "world.lip").unwrap();
        let rock = unit.head().items().position(|item| item.name == Some("art/rock")).unwrap();
        bytes[(unit.copies[0] + unit.stored_range(rock).unwrap().end) as usize - 1] ^= 1;
        bytes[contents.files[0].copies[0] as usize] ^= 1;
        fs::write(path, bytes).unwrap();
    });
    user.click("music/horn.ogg: raw bytes from game.lipa, damaged").sees("its checksum differs");
    user.ctrl(Key::Num1).hold(egui::Modifiers::COMMAND | egui::Modifiers::SHIFT, Key::E);
    user.sees("Save File").press(Key::Enter).sees("what is damaged is not exported");
    user.click("art/rock: Thing from mod, damaged").sees("One copy is damaged, and another serves");
    user.sees("strength = 99").click("Storage").sees("world.lip: damaged: ");
    user.press(Key::F7).sees("with no intact copy").sees("1 item with a damaged copy");
}

#[test]
fn an_export_that_waits_for_a_save_is_of_the_item_that_was_selected() {
    let mut user = realm::open(&["game.lipa"]);
    user.find("art/wall").set("strength", "50");
    let other_tool = lip_tools::Output::claim(&user.path).unwrap();
    user.window.key_press_modifiers(egui::Modifiers::COMMAND, Key::S);
    user.window.key_press_modifiers(egui::Modifiers::COMMAND, Key::E);
    user.sees("Save File").window.key_press(Key::Enter);
    user.until(|user| !user.shows("Save File"));
    user.window.key_press_modifiers(egui::Modifiers::ALT, Key::ArrowLeft);
    user.window.key_press_modifiers(egui::Modifiers::ALT, Key::ArrowLeft);
    user.until(|user| !user.shows("Item art/wall"));
    drop(other_tool);
    let json = fs::read_to_string(user.sees("Exported wall.json").path.with_file_name("wall.json"));
    assert!(json.unwrap().contains(r#""strength": 50"#));
}

#[test]
fn what_a_save_has_to_say_stays_and_keeps_the_build_open() {
    let mut user = realm::open(&["game.lipa"]);
    user.find("art/wall").set("needs[0]", "art/moss").ctrl(Key::Q).click("Save them");
    user.sees("Saved game.lipa. A reference dangles").find("menu").sees("A reference dangles");
    assert!(!user.click("Dismiss").shows("A reference dangles"));
}

//! Damaged files, which open as far as they can.

use crate::{keep, user::User};
use egui::Key;
use lip::{Block, Target, UnitWriter, value::UnitReader};

fn keep_bytes() -> Vec<u8> {
    keep::unit(Target::BE32).into_bytes().unwrap()
}

/// The keep with the first byte of its member at `path` changed, and where that is in the item.
fn with_byte(path: &str, byte: u8) -> (Vec<u8>, usize) {
    let mut bytes = keep_bytes();
    let mut unit = UnitReader::from_bytes(bytes.clone()).unwrap();
    let item = unit.item(0).unwrap();
    let offset = item.value().unwrap().get(&path.parse().unwrap()).unwrap().range().start;
    bytes[unit.stored_range(0).start as usize + offset] = byte;
    (bytes, offset)
}

#[test]
fn a_bad_value_is_named_and_the_cursor_is_on_its_byte() {
    let (bytes, offset) = with_byte("rooms[1].lit", 2);
    let mut user = User::of_bytes(&bytes);
    user.sees("Keep.rooms[1].lit: ").sees("checksum").click(&format!("{offset:#x}"));
    user.sees("Only the 1 damaged").click("banners/lion: Banner").sees("PNG, 6 × 4");
}

#[test]
fn values_under_a_wrong_checksum_are_shown_but_not_edited_or_saved() {
    let (bytes, _) = with_byte("rooms[1].lit", 0);
    let mut user = User::of_bytes(&bytes);
    user.sees("checksum").set("gold", "6").sees("gold = 5");
    assert!(!user.ctrl(Key::S).shows("Saved"));
    assert!(std::fs::read(&user.path).unwrap() == bytes);
}

#[test]
fn a_block_that_does_not_decompress_is_shown_as_it_is_stored() {
    let mut unit = UnitWriter::new(Target::LE64);
    unit.add("zeros", &Block::<16>::from([0; 4000])).unwrap();
    let mut bytes = unit.into_bytes().unwrap();
    let start = UnitReader::from_bytes(&bytes[..]).unwrap().stored_range(0).start as usize;
    bytes[start..].fill(0xff);
    User::of_bytes(&bytes).sees("The file's bytes around the fault").click(&format!("{start:#x}"));
}

#[test]
fn a_file_that_is_cut_short_gives_the_items_that_are_whole() {
    let bytes = keep_bytes();
    let mut user = User::of_bytes(&bytes[..bytes.len() - 9]);
    user.sees("cut short").sees("gold = 5").click("banners/lion: Banner, damaged");
    user.sees("The file's bytes around the fault").click(&format!("{:#x}", bytes.len() - 10));
}

#[test]
fn a_file_with_no_sound_head_shows_its_bytes() {
    User::of_bytes(b"glTF and more").sees("not a LIP unit").click("0x0");
    let mut bytes = keep_bytes();
    bytes[40] ^= 1;
    User::of_bytes(&bytes).sees("checksum").click("0x4");
}

#[test]
fn a_file_cut_anywhere_says_so() {
    let bytes = keep_bytes();
    let mut user = User::of_keep();
    for len in (0..bytes.len()).step_by(97) {
        std::fs::write(&user.path, &bytes[..len]).unwrap();
        user.press(Key::F5).sees(&format!("found {len}"));
    }
}

//! Opening and saving, and the questions that keep work from being lost.

use crate::{keep, user::User};
use egui::{Key, ViewportCommand, ViewportEvent, ViewportId};
use lip::Target;
use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn drop_file<'a>(user: &'a mut User, path: &Path) -> &'a mut User {
    user.window.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
    user.settle()
}

#[test]
fn a_dropped_file_opens_only_after_a_question_about_edits() {
    let mut user = User::of_keep();
    let (first, other) = (user.path.clone(), user.path.with_file_name("other.lip"));
    keep::unit(Target::LE64).save(&other).unwrap();
    drop_file(user.set("gold", "6"), &other).click("Cancel").sees("gold = 6");
    drop_file(&mut user, &other).sees("keep.lip has edits").press(Key::Enter).sees("little-endian");
    assert_eq!(keep::load(&first, Target::BE32, |keep| keep.gold), 6);

    drop_file(user.set("gold", "7"), &first).click("Discard them").sees("gold = 6");
    assert_eq!(keep::load(&other, Target::LE64, |keep| keep.gold), 5);
    drop_file(&mut user, &first.with_file_name("absent.lip")).sees("absent.lip").sees("gold = 6");
}

#[test]
fn the_window_stays_open_while_there_are_edits() {
    let mut user = User::of_keep();
    user.go_to("gold").press(Key::F2).write("6");
    let window = user.window.input_mut().viewports.get_mut(&ViewportId::ROOT).unwrap();
    window.events.push(ViewportEvent::Close);
    user.window.step();
    let commands = &user.window.output().viewport_output[&ViewportId::ROOT].commands;
    assert!(commands.contains(&ViewportCommand::CancelClose));
    user.sees("keep.lip has edits that are not saved");
}

#[test]
fn what_another_program_wrote_is_replaced_only_on_request() {
    let mut user = User::of_keep();
    keep::unit(Target::LE32).save(&user.path).unwrap();
    fs::File::options()
        .write(true)
        .open(&user.path)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    user.set("gold", "6").ctrl(Key::S).sees("Another program").press(Key::Enter);
    assert_eq!(keep::load(&user.path, Target::LE32, |keep| keep.gold), 5);
    user.ctrl(Key::S).click("Overwrite it");
    assert_eq!(keep::load(&user.path, Target::BE32, |keep| keep.gold), 6);
}

#[test]
fn a_copy_for_another_target_has_the_bytes_that_its_exporter_would_write() {
    let mut user = User::of_keep();
    user.click("File").click_part("Save for another target").click_part("le32:");
    user.sees("Save File").press(Key::Enter).sees("Saved keep-le32.lip for le32");
    let copy = fs::read(user.path.with_file_name("keep-le32.lip")).unwrap();
    assert!(copy == keep::unit(Target::LE32).into_bytes().unwrap());

    user.ctrl(Key::O).sees("keep-le32.lip").click_part("keep-le32.lip").press(Key::Enter);
    user.sees("little-endian");
}

#[test]
fn a_copy_takes_the_languages_along() {
    let mut user = User::opening("keep.lip", |path| {
        let (mut unit, french) = (keep::unit(Target::BE32), lip::Language::new("fr"));
        let motto = lip::Block::<16>::from(*b"Toujours");
        unit.add_with("motto", &motto, lip::ItemOptions::new().language(french)).unwrap();
        unit.save(path).unwrap();
    });
    user.click("File").click_part("Save for another target").click_part("le32:");
    user.sees("Save File").press(Key::Enter).sees("Saved keep-le32.lip for le32");
    let french =
        lip::value::UnitReader::open(user.path.with_file_name("keep-le32.fr.lip")).unwrap();
    assert_eq!((french.head().target(), french.item_count()), (Target::LE32, 1));
}

#[cfg(all(feature = "window", target_os = "linux"))]
#[test]
fn without_a_display_it_points_to_the_terminal() {
    let run =
        std::process::Command::new(env!("CARGO_BIN_EXE_lip-viewer")).env_clear().output().unwrap();
    let said = String::from_utf8(run.stderr).unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert!(said.contains("no display") && said.contains("`lip tree"), "{said}");
}

#[test]
fn a_minimised_window_comes_back_to_ask_about_edits() {
    let mut user = User::of_keep();
    let mut input = user.set("gold", "6").window.input().clone();
    input.viewports.get_mut(&ViewportId::ROOT).unwrap().events.push(ViewportEvent::Close);
    let output = user.window.ctx.run_logic(&input, |ctx| user.window.state().guard_edits(ctx));
    let commands = &output.viewport_commands[&ViewportId::ROOT];
    assert_eq!(commands[..2], [ViewportCommand::CancelClose, ViewportCommand::Minimized(false)]);
}

//! A viewer attached to a game that the test runs, on a free port of loopback.

use crate::{
    keep::{self, Keep},
    user::User,
};
use egui::Key;
use egui_kittest::kittest::Queryable;
use lip::{Ref, Storage, Target, UnitWriter};
use lip_stream::live::{Server, ServerOptions};
use std::{
    net::Ipv4Addr,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

const TOKEN: &str = "open sesame";

/// Runs frames on its own thread, except while its storage is borrowed.
struct Game {
    storage: Arc<Mutex<Storage>>,
    address: String,
}

impl Game {
    fn start() -> Self {
        let options = ServerOptions::new().address((Ipv4Addr::LOCALHOST, 0)).token(TOKEN);
        let mut server = Server::bind(options).unwrap();
        let storage = Arc::new(Mutex::new(Storage::with_capacity(64 << 10)));
        let (running, address) = (Arc::downgrade(&storage), server.address().to_string());
        std::thread::spawn(move || {
            while let Some(storage) = running.upgrade() {
                server.update_storage(&mut storage.lock().unwrap());
                std::thread::sleep(Duration::from_millis(2));
            }
        });
        let game = Self { storage, address };
        game.load(keep::unit(Target::HOST));
        game
    }

    fn storage(&self) -> MutexGuard<'_, Storage> {
        self.storage.lock().unwrap()
    }

    fn load(&self, mut unit: UnitWriter) -> lip::UnitId {
        let folder = tempfile::tempdir().unwrap();
        unit.save(folder.path().join("level.lip")).unwrap();
        self.storage().load_file(folder.path().join("level.lip")).unwrap()
    }

    fn keep<T>(&self, look: impl FnOnce(&Keep) -> T) -> T {
        look(self.storage().get(Ref::named("keeps/north")).unwrap())
    }

    fn watched_by_a_user(&self) -> User {
        let mut user = User::of_keep();
        user.window.state_mut().attach(&self.address, Some(TOKEN));
        user.settle()
            .sees("little-endian")
            .sees("keeps/north: Keep")
            .click("keeps/north: Keep")
            .sees("gold = 5");
        user
    }
}

#[test]
fn edits_and_their_undoing_reach_the_game_as_they_are_made() {
    let game = Game::start();
    let mut user = game.watched_by_a_user();
    user.set("title", "A far longer title")
        .until(|_| game.keep(|it| it.title == "A far longer title"));
    user.set("gold", "6").until(|_| game.keep(|it| it.gold) == 6);
    user.ctrl(Key::Z).until(|_| game.keep(|it| it.gold) == 5);

    user.ctrl(Key::S).sees("Save File").press(Key::Enter).sees("Saved edits.lip");
    let patch = user.path.with_file_name("edits.lip");
    assert_eq!(keep::load(&patch, Target::HOST, |it| it.title.to_string()), "A far longer title");
}

#[test]
fn the_items_and_the_memory_map_follow_the_game() {
    let game = Game::start();
    let mut user = game.watched_by_a_user();
    user.click("Follow banner").sees("PNG, 6 × 4").click("References").click("Read all items");
    user.sees("Used by 1 item").click("Memory").sees("of 64.0 KiB");

    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("banners/wolf", &keep::Banner { file: vec![0; 32 << 10].into() }).unwrap();
    let unit = game.load(unit);
    user.sees("banners/wolf: Banner").sees("main pool: 32.");
    game.storage().unload(unit).unwrap();
    user.until(|user| !user.shows("banners/wolf: Banner") && !user.shows("main pool: 32."));
}

#[test]
fn a_game_that_stands_still_leaves_the_window_alive() {
    let game = Game::start();
    let mut user = game.watched_by_a_user();
    let breakpoint = game.storage();
    user.click("Follow banner").sees("Waiting for the game");
    drop(breakpoint);
    user.sees("Banner = ");
}

#[test]
fn an_edit_that_the_game_refuses_is_reported_and_taken_back() {
    let game = Game::start();
    let mut user = game.watched_by_a_user();
    user.go_to("rooms[0].name").press(Key::F2).press(Key::Backspace).press(Key::Enter);
    user.sees("a lit room needs a name").sees(r#"rooms[0].name = "moat""#);
    assert_eq!(game.keep(|it| it.rooms[0].name.to_string()), "moat");
    user.ctrl(Key::S)
        .sees("Save File")
        .press(Key::Enter)
        .sees("no item of the game has been edited");
}

#[test]
fn the_dialog_attaches_and_a_missing_token_is_reported() {
    let (game, mut user) = (Game::start(), User::of_keep());
    user.ctrl(Key::L).ctrl(Key::A).write(&game.address);
    assert_eq!(user.window.get_by_label("Address").value(), Some(game.address.clone()));
    user.press(Key::Enter).until(|user| !user.shows("Token") && user.shows("token"));
    user.ctrl(Key::L).press(Key::Tab).write(TOKEN).press(Key::Enter).sees("keeps/north: Keep");
}

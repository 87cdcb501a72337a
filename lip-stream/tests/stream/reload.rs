//! Hot reload, with real files and the system's own notices.

use lip::{ItemOptions, Language, Lip, Ref, Storage, Str, Target, UnitWriter, storage::Event};
use lip_stream::{Budget, Handle, HotReload, Loader, Mount, MountId, limits::SAVE_DELAY};
use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Note {
    text: Str,
}

/// The notes "a" and "b", each in a block of its own.
fn notes(text: &str) -> Vec<u8> {
    let mut unit = UnitWriter::new(Target::HOST);
    for name in ["a", "b"] {
        unit.add(name, &Note { text: format!("{text} {name}").as_str().into() }).unwrap();
        unit.end_block();
    }
    unit.into_bytes().unwrap()
}

struct Game {
    folder: TempDir,
    reload: HotReload,
    loader: Loader,
    mount: MountId,
    notes: [Handle<Note>; 2],
    reports: Vec<Result<String, lip::Error>>,
    replaced: usize,
}

impl Game {
    fn new(file: Option<&[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        file.inspect(|bytes| fs::write(folder.path().join("notes.lip"), bytes).unwrap());
        let reload = HotReload::watch(folder.path()).unwrap();
        let mut loader = Loader::new(Storage::with_capacity(1 << 20)).unwrap();
        loader.storage_mut().enable_events().unwrap();
        let mount = loader.mount(Mount::open(folder.path()).unwrap());
        let notes = ["a", "b"].map(|name| loader.load(name));
        loader.finish();
        Self { folder, reload, loader, mount, notes, reports: Vec::new(), replaced: 0 }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn texts(&self) -> [&str; 2] {
        self.notes.each_ref().map(|note| self.loader.get(note).map_or("none", |it| &it.text))
    }

    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed().as_secs() < 20, "{:?} {:?}", self.texts(), self.reports);
            self.reports.extend(self.reload.update(&mut self.loader, self.mount));
            self.loader.update(Budget::FRAME);
            let count = |event: Event<'_>, _: &Storage| {
                self.replaced += usize::from(matches!(event, Event::Replaced { .. }));
            };
            self.loader.storage_mut().drain_events(count);
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Runs for longer than the watcher waits, with these texts in every frame.
    #[track_caller]
    fn keeps(&mut self, texts: [&str; 2]) {
        let start = Instant::now();
        self.run_until(|game| {
            assert_eq!(game.texts(), texts);
            start.elapsed() > 3 * SAVE_DELAY
        });
    }

    #[track_caller]
    fn reloads_once(&mut self) {
        self.run_until(|game| {
            assert!(!game.texts().contains(&"none"));
            game.texts() == ["newer a", "newer b"]
        });
        self.keeps(["newer a", "newer b"]);
        assert_eq!(self.reports.iter().flatten().collect::<Vec<_>>(), ["notes.lip"]);
        assert_eq!(self.replaced, 2);
        assert_eq!(self.loader.take_errors().len(), 0);
    }
}

#[test]
fn a_save_by_rename_is_one_reload() {
    let mut game = Game::new(Some(&notes("old")));
    fs::write(game.path("notes.lip.tmp"), notes("newer")).unwrap();
    game.keeps(["old a", "old b"]);
    fs::rename(game.path("notes.lip.tmp"), game.path("notes.lip")).unwrap();
    game.reloads_once();
}

#[test]
fn the_old_items_serve_while_an_editor_has_moved_the_file_aside() {
    let mut game = Game::new(Some(&notes("old")));
    fs::rename(game.path("notes.lip"), game.path("notes.lip~")).unwrap();
    game.keeps(["old a", "old b"]);
    fs::write(game.path("notes.lip"), notes("newer")).unwrap();
    game.reloads_once();
}

#[test]
fn a_save_in_two_writes_is_one_reload_of_the_whole_file() {
    let new = notes("newer");
    for is_sized_first in [false, true] {
        let mut game = Game::new(Some(&notes("old")));
        let mut file = File::create(game.path("notes.lip")).unwrap();
        file.set_len(if is_sized_first { new.len() as u64 } else { 0 }).unwrap();
        // The first write has the head and all of "a".
        let (first, second) = new.split_at(new.len() - 4);
        file.write_all(first).unwrap();
        game.run_until(|game| !game.reports.is_empty());
        assert!(game.reports[0].as_ref().unwrap_err().file().unwrap().ends_with("notes.lip"));
        game.keeps(["old a", "old b"]);
        file.write_all(second).unwrap();
        game.reloads_once();
    }
}

#[test]
fn an_asset_that_has_failed_loads_once_its_file_is_mended() {
    let whole = notes("old");
    let mut bad_block = whole.clone();
    *bad_block.last_mut().unwrap() ^= 1;
    for broken in [None, Some(&whole[..40]), Some(&bad_block[..])] {
        let mut game = Game::new(broken);
        assert!(game.notes[1].error().is_some());
        fs::write(game.path("notes.lip"), &whole).unwrap();
        game.run_until(|game| game.texts() == ["old a", "old b"]);
    }
}

#[test]
fn a_folder_that_is_moved_in_brings_its_items_and_takes_them_when_it_goes() {
    let mut game = Game::new(None);
    fs::create_dir_all(game.path(".aside/deep")).unwrap();
    fs::write(game.path(".aside/deep/notes.lip"), notes("old")).unwrap();
    game.keeps(["none", "none"]);
    fs::rename(game.path(".aside"), game.path("town")).unwrap();
    game.run_until(|game| game.texts() == ["old a", "old b"]);
    fs::rename(game.path("town"), game.path(".aside")).unwrap();
    game.run_until(|game| game.texts() == ["none", "none"]);
    assert_eq!(game.reports.iter().flatten().collect::<Vec<_>>(), ["town/deep/notes.lip"; 2]);
}

#[test]
fn a_unit_that_is_saved_with_new_languages_gives_the_current_one() {
    let mut game = Game::new(Some(&notes("old")));
    let languages = ["de", "fr", "zh"].map(|tag| (tag, tag.parse::<Language>().unwrap()));
    game.loader.set_language(languages[1].1, None);
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add("a", &Note { text: "common".into() }).unwrap();
    for (tag, language) in languages {
        unit.add_with("b", &Note { text: tag.into() }, ItemOptions::new().language(language))
            .unwrap();
    }
    unit.save(game.path("notes.lip")).unwrap();
    game.run_until(|game| {
        let b = game.loader.storage().get(Ref::<Note>::named("b"));
        assert!(b.is_some_and(|b| b.text == "old b" || b.text == "fr"), "{:?}", game.texts());
        game.reports.len() == 4 && game.loader.is_idle()
    });
    game.keeps(["common", "fr"]);
}

#[test]
fn a_folder_that_is_not_there_cannot_be_watched() {
    let folder = TempDir::new().unwrap();
    let error = HotReload::watch(folder.path().join("assets")).unwrap_err();
    assert!(error.file().unwrap().ends_with("assets"));
}

#[test]
fn a_clean_rebuild_of_the_folder_keeps_the_old_items_until_the_new_ones_come() {
    let mut game = Game::new(Some(&notes("old")));
    for text in ["rebuilt", "saved"] {
        fs::remove_dir_all(game.folder.path()).unwrap();
        let before = game.texts().map(String::from);
        game.keeps([&before[0], &before[1]]);
        // Under Wine, a watched folder stays until its watch ends.
        fs::create_dir_all(game.folder.path()).unwrap();
        fs::write(game.path("notes.lip"), notes(text)).unwrap();
        game.run_until(|game| game.texts() == [format!("{text} a"), format!("{text} b")]);
    }
    assert_eq!((game.replaced, game.loader.take_errors().len()), (4, 0));
}

#[test]
fn a_raw_file_that_comes_or_changes_is_reported_and_read_as_it_is() {
    let mut game = Game::new(None);
    for text in ["print(1)", "print('a longer script')", "pass"] {
        fs::write(game.path("intro.lua"), text).unwrap();
        game.run_until(|game| !game.reports.is_empty() && game.loader.is_idle());
        assert_eq!(game.reports.drain(..).flatten().collect::<Vec<_>>(), ["intro.lua"]);
        assert_eq!(
            game.loader.file("intro.lua").unwrap().read_blocking().unwrap(),
            text.as_bytes()
        );
    }
}

#[test]
#[cfg(unix)]
fn a_file_or_a_folder_that_is_linked_in_during_play_is_followed_under_each_of_its_paths() {
    for links in [&[("notes.lip", "notes.lip")][..], &[("art", "")], &[("art", ""), ("also", "")]] {
        let (mut game, elsewhere) = (Game::new(None), TempDir::new().unwrap());
        fs::write(elsewhere.path().join("notes.lip"), notes("old")).unwrap();
        for (link, target) in links {
            std::os::unix::fs::symlink(elsewhere.path().join(target), game.path(link)).unwrap();
        }
        game.run_until(|game| game.texts() == ["old a", "old b"]);
        game.keeps(["old a", "old b"]);
        game.keeps(["old a", "old b"]);
        game.reports.clear();
        fs::write(elsewhere.path().join("notes.lip"), notes("newer")).unwrap();
        game.run_until(|it| {
            it.texts() == ["newer a", "newer b"] && it.reports.len() >= links.len()
        });
    }
}

#[test]
fn an_edit_shows_although_a_second_file_has_the_item_and_the_clash_is_reported() {
    let mut game = Game::new(Some(&notes("old")));
    fs::write(game.path("copy of notes.lip"), notes("old")).unwrap();
    game.run_until(|game| !game.reports.is_empty() && game.loader.is_idle());
    assert_eq!(game.loader.take_errors().len(), 0);
    fs::write(game.path("notes.lip"), notes("newer")).unwrap();
    game.run_until(|game| game.texts() == ["newer a", "newer b"]);
    let errors = [&game.loader.take_errors()[0].to_string(), &{
        Mount::open(game.folder.path()).unwrap().problems()[0].to_string()
    }];
    assert!(errors.iter().all(|error| error.contains("copy of notes.lip")), "{errors:?}");
}

#[test]
#[cfg(windows)]
fn a_file_that_its_editor_keeps_to_itself_is_reloaded_once_that_lets_go() {
    use std::os::windows::fs::OpenOptionsExt;

    let mut game = Game::new(Some(&notes("old")));
    let mut file = File::options().write(true).share_mode(0).open(game.path("notes.lip")).unwrap();
    file.write_all(&notes("newer")).unwrap();
    game.run_until(|game| !game.reports.is_empty());
    game.keeps(["old a", "old b"]);
    drop(file);
    game.reloads_once();
    assert_eq!(game.reports.len(), 2);
}

//! An archive on nginx, through the cache on disc: fetching ahead, and playing offline.

use super::game::*;
use lip_pack::{ArchiveOptions, ArchiveWriter};
use lip_stream::{
    Archive, Priority,
    device::{HttpCache, HttpFolder, HttpOptions},
};
use lip_testing::nginx::Nginx;
use std::{fs, time::Duration};
use tempfile::TempDir;

const MAP_SIZE: usize = 300_000;
const LEVELS: usize = 8;

struct Site {
    nginx: Nginx,
    cache: TempDir,
    limit: u64,
    is_immutable: bool,
}

impl Site {
    /// Levels with a load list and a map each, in several segments.
    fn start(directives: &str, limit: u64) -> Option<Self> {
        let (nginx, game) = (Nginx::start(directives)?, Game::new());
        let mut options = ArchiveOptions::default();
        options.segment_size = 1 << 20;
        let mut archive = ArchiveWriter::create(game.path("game.lipa"), options).unwrap();
        for (level, map) in (0..LEVELS).map(|n| (format!("level{n}"), format!("map{n}"))) {
            let props = [prop(&level, &[&map]), heavy(&map, MAP_SIZE)];
            let number = add(&mut archive, &format!("{level}.lip"), &unit(props));
            add_list(&mut archive, &level, &[&level, &map], &[number]);
        }
        archive.finish().unwrap();
        for (name, bytes) in lip_testing::files_in(game.folder.path()) {
            nginx.publish(&name, &bytes);
        }
        Some(Self { nginx, cache: TempDir::new().unwrap(), limit, is_immutable: false })
    }

    fn open(&self) -> Result<Archive, lip::Error> {
        let mut options = HttpOptions::default();
        options.backoff = Duration::ZERO;
        options.immutable = self.is_immutable;
        let server = HttpFolder::with_options(&self.nginx.url(""), options).unwrap();
        Archive::open_in(
            server.with_cache(HttpCache::open(&self.cache, self.limit).unwrap()),
            "game.lipa",
        )
    }

    fn run(&self) -> Game {
        let mut game = Game::with_threads();
        game.loader.mount(self.open().unwrap());
        game
    }

    /// Flips a bit of a file behind the back of its validators.
    fn flip(&self, name: &str, from_end: usize) {
        let path = self.nginx.root().join(name);
        let (mut bytes, date) =
            (fs::read(&path).unwrap(), fs::metadata(&path).unwrap().modified().unwrap());
        *bytes.iter_mut().nth_back(from_end).unwrap() ^= 1;
        fs::write(&path, bytes).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(date).unwrap();
    }
}

fn play(game: &mut Game, level: usize) -> Result<(), lip_stream::LoadError> {
    let load = game.loader.load::<Prop>(&format!("level{level}"));
    game.loader.wait(&load)
}

#[test]
fn a_level_that_is_fetched_ahead_plays_offline() {
    let Some(mut site) = Site::start("", 64 << 20) else { return };
    let game = site.run();
    let pause = game.loader.scheduler().pause();
    let ahead = game.loader.prefetch_list("level3", Priority::Low).unwrap();
    assert!(ahead.outcome().is_none() && ahead.bytes() == 0);
    assert!((MAP_SIZE..MAP_SIZE + 500).contains(&(ahead.total_bytes() as usize)));
    drop(game.loader.prefetch_list("level5", Priority::High).unwrap());
    drop(pause);
    game.loader.scheduler().run_until_idle();
    ahead.outcome().unwrap().unwrap();
    assert_eq!((ahead.bytes(), game.used()), (ahead.total_bytes(), 0));
    assert!(game.loader.prefetch_list("level99", Priority::Low).unwrap_err().is_not_found());
    drop(game);

    site.nginx.kill();
    let mut game = site.run();
    play(&mut game, 3).unwrap();
    assert!(play(&mut game, 5).unwrap_err().to_string().contains("game.lipa.1"));
    let ahead = game.loader.prefetch_list("level5", Priority::Low).unwrap();
    game.loader.scheduler().run_until_idle();
    assert!(ahead.outcome().unwrap().is_err() && ahead.bytes() < ahead.total_bytes());
}

#[test]
fn a_second_run_asks_only_whether_each_segment_is_current() {
    let Some(site) = Site::start("", 64 << 20) else { return };
    let run = || {
        let (before, mut game) = (site.nginx.requests().len(), site.run());
        [6, 0, 3].into_iter().for_each(|level| play(&mut game, level).unwrap());
        Vec::from_iter(site.nginx.requests()[before..].iter().map(|it| it.bytes))
    };
    run();
    assert_eq!(run(), [1, 1, 1]);
}

#[test]
fn a_game_that_outgrows_the_cache_still_mounts_offline() {
    let Some(mut site) = Site::start("", HttpCache::MIN_LIMIT) else { return };
    let mut game = site.run();
    (0..LEVELS).rev().for_each(|level| play(&mut game, level).unwrap());
    site.nginx.kill();
    play(&mut site.run(), 0).unwrap();
}

#[test]
fn bytes_that_arrived_damaged_do_not_stay_in_the_cache() {
    let Some(site) = Site::start("", 64 << 20) else { return };
    site.flip("game.lipa.2", 20);
    assert!(site.open().unwrap_err().is_damaged());
    site.flip("game.lipa.2", 20);

    site.flip("game.lipa", 50_000);
    let mut game = site.run();
    assert!(play(&mut game, 3).unwrap_err().is_damaged());
    let ahead = game.loader.prefetch_list("level3", Priority::Low).unwrap();
    game.loader.scheduler().run_until_idle();
    assert!(ahead.outcome().unwrap().unwrap_err().is_damaged());
    site.flip("game.lipa", 50_000);
    play(&mut site.run(), 3).unwrap();
}

#[test]
fn the_login_page_of_a_network_does_not_replace_the_cached_game() {
    let portal = "if (-f $document_root/login.html) { rewrite ^ /login.html break; }";
    let Some(site) = Site::start(portal, 64 << 20) else { return };
    play(&mut site.run(), 2).unwrap();
    site.nginx.publish("login.html", b"<html>Room number?");
    play(&mut site.run(), 2).unwrap();
}

#[test]
fn a_half_uploaded_segment_is_not_remembered_even_if_urls_are_immutable() {
    let Some(site) = Site::start("", 64 << 20) else { return };
    let site = Site { is_immutable: true, ..site };
    let whole = fs::read(site.nginx.root().join("game.lipa.1")).unwrap();
    site.nginx.publish("game.lipa.1", &whole[..100_000]);
    assert!(site.open().unwrap_err().is_damaged());
    site.nginx.publish("game.lipa.1", &whole);
    play(&mut site.run(), 5).unwrap();
}

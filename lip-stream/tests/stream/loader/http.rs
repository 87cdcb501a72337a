//! Archives and loose folders on nginx.

use super::game::*;
use lip_stream::{
    Archive, Loader, Mount, Scheduler, archive::FolderScan, device::HttpFolder,
    scheduler::SchedulerOptions,
};
use lip_testing::nginx::Nginx;
use std::{fs, time::Duration};

fn server(nginx: &Nginx) -> HttpFolder {
    HttpFolder::new(&nginx.url("")).unwrap()
}

fn level() -> [Vec<u8>; 3] {
    [prop("level", &["map"]), heavy("map", 2 << 20), heavy("unused", 3 << 20)].map(|it| unit([it]))
}

fn publish_archive(game: &Game, nginx: &Nginx, units: &[Vec<u8>]) {
    game.pack("game.lipa", |archive| {
        (0..).zip(units).for_each(|(n, unit)| _ = add(archive, &format!("{n}.lip"), unit));
    });
    nginx.publish("game.lipa", &fs::read(game.path("game.lipa")).unwrap());
}

#[test]
fn an_archive_loads_from_a_server_whether_or_not_it_takes_ranges() {
    for (directives, status) in [("", 206), ("max_ranges 0;", 200)] {
        let (Some(nginx), mut game) = (Nginx::start(directives), Game::with_threads()) else {
            return;
        };
        publish_archive(&game, &nginx, &level());
        game.loader.mount(Archive::open_in(server(&nginx), "game.lipa").unwrap());
        let _level = game.loader.load::<Prop>("level");
        assert_eq!(game.labels(), ["level", "map"]);
        let requests = nginx.requests();
        assert!(
            requests.len() < 12 && requests.iter().all(|it| it.status == status),
            "{requests:?}"
        );
    }
}

#[test]
fn dropped_connections_are_got_over_and_a_changed_archive_is_an_error() {
    let (Some(mut nginx), mut game) = (Nginx::start(""), Game::with_threads()) else { return };
    publish_archive(&game, &nginx, &level());
    game.loader.mount(Archive::open_in(server(&nginx), "game.lipa").unwrap());
    nginx.restart();
    let map = game.loader.load::<Prop>("map");
    game.loader.wait(&map).unwrap();

    publish_archive(&game, &nginx, &[unit([heavy("unused changed", 6 << 20)])]);
    let unused = game.loader.load::<Prop>("unused");
    let message = game.loader.wait(&unused).unwrap_err().to_string();
    assert!(message.contains("changed"), "{message}");
    assert_eq!(game.labels(), ["map"]);
}

#[test]
fn a_loose_folder_loads_from_a_server_through_its_stale_index() {
    let (Some(nginx), mut game) = (Nginx::start(""), Game::with_threads()) else { return };
    for (name, unit) in ["level.lip", "a map #1.lip"].iter().zip(level()) {
        nginx.publish(name, &unit);
    }
    FolderScan::fresh(nginx.root()).unwrap().save(nginx.root()).unwrap();
    nginx.publish("level.lip", &unit([prop("level edited", &["map"])]));
    nginx.publish("props/new.lip", &unit([prop("props/new", &[])]));
    game.loader.mount(Mount::indexed(server(&nginx)).unwrap());
    let handles = ["level", "props/new", "absent"].map(|name| game.loader.load::<Prop>(name));
    assert_eq!(game.labels(), ["level edited", "map", "props/new"]);
    assert!(matches!(handles[2].error().unwrap().kind(), lip::ErrorKind::NotMounted));
}

#[test]
fn an_absent_file_is_not_found_whatever_the_host_answers_for_it() {
    for (directives, advice) in [
        ("", "check its spelling"),
        ("location / { try_files $uri =403; }", "answers 403 Forbidden"),
        ("location / { try_files $uri /index.html; }", "check its spelling"),
    ] {
        let (Some(nginx), mut game) = (Nginx::start(directives), Game::with_threads()) else {
            return;
        };
        nginx.publish("index.html", b"\xef\xbb\xbf\r\n<!DOCTYPE html><title>Play</title>");
        nginx.publish("lamp.lip", &unit([prop("lamp", &[])]));
        let mount = Mount::indexed(server(&nginx)).unwrap();
        assert_eq!(mount.problems().len(), usize::from(directives.contains("403")));
        game.loader.mount(mount);
        let [_lamp, absent] = ["lamp", "absent"].map(|name| game.loader.load::<Prop>(name));
        assert_eq!(game.labels(), ["lamp"]);
        let error = absent.error().unwrap();
        assert!(error.is_not_found() && error.to_string().contains(advice), "{error}");
        let error = Archive::open_in(server(&nginx), "absent.lipa").unwrap_err();
        assert!(!error.is_damaged(), "{error}");
    }
}

#[test]
fn a_listed_file_that_is_forbidden_is_not_taken_for_absent() {
    let Some(nginx) = Nginx::start("location = /lamp.lip { return 403; }") else { return };
    nginx.publish("lamp.lip", &unit([prop("lamp", &[])]));
    FolderScan::fresh(nginx.root()).unwrap().save(nginx.root()).unwrap();
    let mut game = Game::with_threads();
    game.loader.mount(Mount::indexed(server(&nginx)).unwrap());
    let lamp = game.loader.load::<Prop>("lamp");
    let error = game.loader.wait(&lamp).unwrap_err();
    assert!(!error.is_not_found() && error.to_string().contains("403 Forbidden"), "{error}");
}

fn impatient_loader() -> Loader {
    let mut options = SchedulerOptions::default();
    options.stall_limit = Duration::from_millis(50);
    let scheduler = Scheduler::with_options(options).unwrap();
    Loader::with_scheduler(lip::Storage::with_capacity(1 << 20), scheduler)
}

#[test]
fn a_slow_transfer_outlives_the_stall_limit() {
    let (Some(nginx), game) = (Nginx::start("limit_rate 100k;"), Game::new()) else { return };
    publish_archive(&game, &nginx, &[unit([heavy("map", 250_000)])]);
    let mut loader = impatient_loader();
    loader.mount(Archive::open_in(server(&nginx), "game.lipa").unwrap());
    let map = loader.load::<Prop>("map");
    loader.wait(&map).unwrap();
    assert_eq!(loader.get(&map), Some(&heavy("map", 250_000)));
}

#[test]
fn a_slow_raw_file_outlives_the_stall_limit_in_a_folder_without_an_index() {
    let Some(nginx) = Nginx::start("limit_rate 100k;") else { return };
    nginx.publish("title.ogg", &[7; 250_000]);
    let mut loader = impatient_loader();
    let mount = loader.mount(Mount::indexed(server(&nginx)).unwrap());
    loader.refresh(mount, "title.ogg");
    loader.finish();
    assert!(loader.file("title.ogg").unwrap().read_blocking().unwrap() == [7; 250_000]);
}

//! Archives and folders as the default asset source.

use crate::support::*;
use bevy::{asset::LoadedFolder, prelude::*};
use bevy_lip::{LipLoader, LipPlugin, Mount};
use std::fs;

fn meta(prefix: &str) -> String {
    let action = format!("Load(loader: \"plugin::support::NoteLoader\", settings: \"{prefix}\")");
    format!("(meta_format_version: \"1.0\", asset: {action})")
}

fn paths_in(app: &App, folder: &Handle<LoadedFolder>) -> Vec<String> {
    app.get(folder).handles.iter().map(|it| it.path().unwrap().to_string()).collect()
}

#[test]
fn bevys_loaders_and_a_games_own_read_from_an_archive() {
    let project = Project::new();
    project.image("assets/a.png", 2, |x, y| [x as u8, y as u8, 7, 255]);
    project
        .write("assets/notes/ü b.txt", "hello")
        .write("assets/outer.txt", "include notes/../notes/ü b.txt");
    project.write("assets/empty.txt", "").write("assets/long.txt", "ab".repeat(3 << 20));
    let mut app = app(project.pack());

    let image = app.load::<Image>("a.png");
    assert_eq!(app.get(&image).data.as_ref().unwrap()[4..12], [1, 0, 7, 255, 0, 1, 7, 255]);
    assert_eq!(app.note("./notes/ü b.txt"), "hello");
    assert_eq!(app.note("outer.txt"), "hello");
    assert_eq!(app.note("empty.txt"), "");
    assert!(app.note("long.txt") == "ab".repeat(3 << 20));
}

#[test]
fn a_meta_file_chooses_the_loader_and_its_settings() {
    let project = Project::new();
    project
        .write("assets/greeting.other", "world")
        .write("assets/greeting.other.meta", meta("hello, "));
    let lip = project.pack();
    assert_eq!(app(lip.clone()).note("greeting.other"), "hello, world");
    let processed = AssetPlugin { mode: AssetMode::Processed, ..default() };
    assert_eq!(app_with(lip, processed).note("greeting.other"), "hello, world");
}

#[test]
fn a_folder_has_the_files_and_cooked_assets_of_all_mounts() {
    let project = Project::new();
    project
        .write("art/ui/a.txt", "a")
        .write("art/ui/a.txt.meta", meta(""))
        .write("art/other.txt", "");
    project.image("art/ui/icons/b.png", 4, noise).write("mod/UI/c.txt", "c");
    let mut app = app(project.cook().pack().mount(text(&project.path("mod"))));

    let folder = app.server().load_folder("ui");
    app.wait(&folder).unwrap();
    assert_eq!(paths_in(&app, &folder), ["UI/c.txt", "ui/a.txt", "ui/icons/b.png"]);
    let missing = app.server().load_folder("sounds");
    assert!(app.wait(&missing).unwrap_err().contains("sounds is in no mount"));
}

#[test]
fn a_patch_overrides_and_deletes_and_mods_go_over_it_by_name() {
    let project = Project::new();
    for name in ["kept", "patched", "deleted", "modded"] {
        project.write(&format!("assets/{name}.txt"), "base");
    }
    let lip = project.pack();
    project.write("assets/patched.txt", "patch").write("assets/modded.txt", "patch");
    fs::remove_file(project.path("assets/deleted.txt")).unwrap();
    let patch = project.pack_patch("patch.lipa");
    project
        .write("mods/a/modded.txt", "a")
        .write("mods/B/modded.txt", "b")
        .write("mods/README", "");
    let mut app = app(lip.mount(patch).mods(text(&project.path("mods"))));

    assert_eq!(
        ["kept.txt", "patched.txt", "modded.txt"].map(|it| app.note(it)),
        ["base", "patch", "b"]
    );
    assert!(app.failure::<Note>("deleted.txt").contains("deleted.txt is in no mount"));
}

#[test]
fn the_higher_mount_wins_between_a_cooked_image_and_a_plain_one() {
    let project = Project::new();
    project.image("art/wall.png", 8, noise).image("mod/wall.png", 2, noise).cook();
    _ = project.pack();
    let [game, modded] = ["game.lipa", "mod"].map(|it| text(&project.path(it)));
    for (lower, upper, width) in [(&game, &modded, 2), (&modded, &game, 8)] {
        let mut app = app(LipPlugin::new(lower).mount(upper));
        let wall = app.load::<Image>("wall.png");
        assert_eq!(app.get(&wall).width(), width);
    }
}

#[test]
fn the_development_folder_takes_the_archives_place_where_it_exists() {
    let project = Project::new();
    let lip = project
        .write("assets/a.txt", "packed")
        .pack()
        .development_folder(text(&project.path("assets")));
    project.write("assets/a.txt", "loose");
    assert_eq!(app(lip.clone()).note("a.txt"), "loose");
    fs::remove_dir_all(project.path("assets")).unwrap();
    assert_eq!(app(lip).note("a.txt"), "packed");
}

#[test]
fn a_mount_during_play_serves_the_very_next_load() {
    let project = Project::new();
    project.write("assets/a.txt", "a").write("assets/b.txt", "b");
    _ = project.pack();
    let mut app = app(LipPlugin::empty());
    app.update();
    let id = app
        .world_mut()
        .resource_mut::<LipLoader>()
        .mount(Mount::open(project.path("game.lipa")).unwrap());
    assert_eq!(app.note("a.txt"), "a");
    app.world_mut().resource_mut::<LipLoader>().unmount(id).unwrap();
    assert!(app.failure::<Note>("b.txt").contains("is in no mount"));
}

#[test]
fn saved_files_reload_with_their_meta_files_their_readers_and_their_folders() {
    let project = Project::new();
    project
        .write("assets/notes/inner.txt", "one")
        .write("assets/outer.txt", "include notes/inner.txt");
    let mut app = app_with(project.plugin("assets"), watching());
    let (outer, folder) = (app.load::<Note>("outer.txt"), app.server().load_folder("notes"));
    app.wait(&folder).unwrap();
    let reads = |text: &'static str| {
        let outer = outer.id();
        move |world: &mut World| world.resource::<Assets<Note>>().get(outer).unwrap().0 == text
    };

    project.write("assets/notes/inner.txt", "two");
    app.run_until(reads("two"));
    project.write("assets/outer.txt.meta", meta("twenty-"));
    app.run_until(reads("twenty-two"));
    project.write("assets/notes/new.txt", "");
    app.run_until(|world| {
        world.resource::<Assets<LoadedFolder>>().get(&folder).unwrap().handles.len() == 2
    });
    assert_eq!(paths_in(&app, &folder), ["notes/inner.txt", "notes/new.txt"]);
}

#[test]
#[should_panic = "add `LipPlugin` before `DefaultPlugins`"]
fn the_wrong_order_of_plugins_is_refused() {
    App::new().add_plugins((plugins(default()), LipPlugin::empty()));
}

#[test]
fn a_loader_that_blocks_on_a_read_gets_it_behind_a_backlog() {
    let project = Project::new();
    let names = Vec::from_iter((0..60).map(|number| format!("big{number}.txt")));
    names.iter().for_each(|name| _ = project.write(&format!("assets/{name}"), "x".repeat(1 << 20)));
    let mut app =
        app(project.write("assets/a.txt", "include z.txt").write("assets/z.txt", "last").pack());
    let pause = app.world().resource::<LipLoader>().scheduler().pause();
    let blocking = app.server().load::<Note>("a.txt");
    let _others: Vec<Handle<Note>> =
        names.into_iter().map(|name| app.server().load(name)).collect();
    app.run_until(|world| world.resource::<LipLoader>().scheduler().status().requests == 61);
    drop(pause);
    app.wait(&blocking).unwrap();
    assert_eq!(app.get(&blocking).0, "last");
}

#[test]
fn dropping_a_handle_cancels_its_read() {
    let project = Project::new();
    let mut app = app(project.write("assets/a.txt", "a").pack());
    let scheduler = app.world().resource::<LipLoader>().scheduler().handle();
    let (_pause, note) = (scheduler.pause(), app.server().load::<Note>("a.txt"));
    app.run_until(|_| scheduler.status().requests == 1);
    drop(note);
    app.run_until(|_| scheduler.status().requests == 0);
}

#[test]
fn a_model_with_an_unusual_extension_and_a_file_outside_the_mounts_load_as_without_the_plugin() {
    let project = Project::new();
    project.image("assets/a.png", 4, noise).square("assets/hero.vrm", "a.png", |_| ());
    project.write("desktop/dropped.txt", "outside");
    let assets =
        AssetPlugin { unapproved_path_mode: bevy::asset::UnapprovedPathMode::Allow, ..default() };
    let mut app = app_with(project.pack(), assets);
    let hero = app.load::<Gltf>("hero.vrm");
    assert_eq!(app.get(&hero).meshes.len(), 1);
    assert_eq!(app.note(&text(&project.path("desktop/dropped.txt"))), "outside");
}

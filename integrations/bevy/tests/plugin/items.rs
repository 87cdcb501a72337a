//! A game's own types.

use crate::support::*;
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_lip::prelude::*;
use lip::{Array, Lip, Ref, Target, UnitWriter};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Monster {
    health: u32,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Level {
    monsters: Array<Ref<Monster>>,
}

fn export<T: lip::Item>(project: &Project, folder: &str, name: &str, item: &T) {
    let mut unit = UnitWriter::new(Target::HOST);
    unit.add(name, item).unwrap();
    unit.save(project.path(&format!("{folder}/{name}.lip"))).unwrap();
}

pub(crate) fn quarry() -> Project {
    let project = Project::new();
    export(&project, "assets", "ogre", &Monster { health: 30 });
    export(&project, "assets", "levels/quarry", &Level { monsters: [Ref::named("ogre")].into() });
    export(&project, "assets", "levels/empty", &Level { monsters: [].into() });
    project
}

fn health(world: &mut World, level: &Handle<InPlace<Level>>) -> Option<u32> {
    let id = level.id();
    world
        .run_system_once(move |levels: Items<Level>| {
            Some(levels[levels.get(id)?.monsters[0]].health)
        })
        .unwrap()
}

#[derive(Resource, Default)]
struct Modified(Vec<AssetId<InPlace<Level>>>);

fn with_levels(mut app: App) -> App {
    let note = |mut events: MessageReader<AssetEvent<InPlace<Level>>>,
                mut modified: ResMut<Modified>| {
        for event in events.read() {
            if let AssetEvent::Modified { id } = event {
                modified.0.push(*id);
            }
        }
    };
    app.init_item::<Level>().init_resource::<Modified>().add_systems(Update, note);
    app
}

fn next_modified(app: &mut App) -> Vec<AssetId<InPlace<Level>>> {
    app.run_until(|world| !world.resource::<Modified>().0.is_empty());
    std::mem::take(&mut app.world_mut().resource_mut::<Modified>().0)
}

#[test]
fn an_item_is_read_in_place_and_goes_with_its_handle() {
    let project = quarry();
    let mut app = with_levels(app(project.pack()));
    let level = app.load("levels/quarry");
    assert_eq!(health(app.world_mut(), &level), Some(30));
    assert_eq!(app.world().resource::<LipLoader>().storage().len(), 2);
    drop(level);
    app.run_until(|world| world.resource::<LipLoader>().storage().is_empty());
    assert!(app.world().resource::<Modified>().0.is_empty());
}

#[test]
fn systems_that_read_items_can_run_in_parallel() {
    let mut app = with_levels(app(LipPlugin::empty()));
    let [a, b] =
        [(); 2].map(|()| IntoSystem::into_system(|_: Items<Level>| ()).initialize(app.world_mut()));
    assert!(a.is_compatible(&b));
}

#[test]
fn a_saved_item_modifies_the_assets_that_lead_to_it_and_no_other() {
    let project = quarry();
    let mut app = with_levels(app_with(project.plugin("assets"), watching()));
    let (level, _empty) = (app.load("levels/quarry"), app.load::<InPlace<Level>>("levels/empty"));
    export(&project, "assets", "ogre", &Monster { health: 45 });
    assert_eq!(next_modified(&mut app), [level.id()]);
    assert_eq!(health(app.world_mut(), &level), Some(45));
}

#[test]
fn an_item_that_loses_its_mount_and_gets_it_back_is_modified_each_time() {
    let project = quarry();
    let mut app = with_levels(app(LipPlugin::empty()));
    let mount = |app: &mut App| {
        app.world_mut()
            .resource_mut::<LipLoader>()
            .mount(Mount::open(project.path("assets")).unwrap())
    };
    let id = mount(&mut app);
    let level = app.load("levels/quarry");
    app.world_mut().resource_mut::<LipLoader>().unmount(id);
    assert_eq!(next_modified(&mut app), [level.id()]);
    assert_eq!(health(app.world_mut(), &level), None);
    mount(&mut app);
    assert_eq!(next_modified(&mut app), [level.id()]);
    assert_eq!(health(app.world_mut(), &level), Some(30));
}

#[test]
fn an_item_that_has_failed_loads_once_what_it_lacked_is_saved() {
    let project = quarry();
    std::fs::remove_file(project.path("assets/ogre.lip")).unwrap();
    let mut app = with_levels(app_with(project.plugin("assets"), watching()));
    let level = app.server().load("levels/quarry");
    assert!(app.wait(&level).unwrap_err().contains("ogre"));
    export(&project, "assets", "ogre", &Monster { health: 5 });
    app.run_until(|world| health(world, &level) == Some(5));
}

#[test]
fn a_broken_mod_gives_way_to_the_game_if_the_options_say_so() {
    let project = quarry();
    let mut for_a_console = UnitWriter::new(Target::BE32);
    for_a_console.add("ogre", &Monster { health: 99 }).unwrap();
    for_a_console.save(project.path("mods/broken/ogre.lip")).unwrap();
    let lip = project.pack().mods(text(&project.path("mods")));
    let mut app = with_levels(app(lip.options(LoaderOptions::new().fall_back())));
    let level = app.load("levels/quarry");
    assert_eq!(health(app.world_mut(), &level), Some(30));
}

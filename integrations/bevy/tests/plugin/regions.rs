//! Regions that follow a viewer.

use crate::{
    items::{Level, quarry},
    support::*,
};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_lip::prelude::*;
use std::time::Duration;

fn around(x: f32) -> Region {
    Region::new(Volume::cuboid([x - 50.0, -50.0, -50.0], [x + 50.0, 50.0, 50.0]).unwrap())
}

fn move_to(app: &mut App, viewer: Entity, x: f32) {
    app.world_mut().entity_mut(viewer).insert(Transform::from_xyz(x, 0.0, 0.0));
}

fn are<const N: usize>(
    regions: [Entity; N],
    states: [RegionState; N],
) -> impl FnMut(&mut World) -> bool {
    move |world| regions.map(|it| *world.get::<RegionState>(it).unwrap()) == states
}

#[test]
fn scenes_come_and_go_with_the_viewer() {
    use RegionState::{Failed, Ready, Unloaded};
    let project = Project::new();
    project.image("art/a.png", 4, noise).square("art/a.gltf", "a.png", |_| ());
    let mut app = app(project.cook().pack());
    let place = Transform::from_xyz(0.0, 2.0, 0.0);
    let regions =
        [(0.0, "a.gltf#Scene0"), (5000.0, "a.gltf#Scene0"), (10_000.0, "gone.gltf#Scene0")].map(
            |(x, path)| {
                app.world_mut()
                    .spawn((around(x).with_scene(path, place), Transform::from_xyz(x, 0.0, 0.0)))
                    .id()
            },
        );
    let viewer = app.world_mut().spawn(RegionViewer::default()).id();
    let draws_at = |places: Vec<Vec3>| {
        move |world: &mut World| {
            let mut meshes = world.query_filtered::<&GlobalTransform, With<Mesh3d>>();
            Vec::from_iter(meshes.iter(world).map(GlobalTransform::translation)) == places
        }
    };

    app.run_until(are(regions, [Ready, Unloaded, Unloaded]));
    app.run_until(draws_at(vec![vec3(0.0, 2.0, 0.0)]));
    move_to(&mut app, viewer, 5000.0);
    app.run_until(are(regions, [Unloaded, Ready, Unloaded]));
    app.run_until(draws_at(vec![vec3(5000.0, 2.0, 0.0)]));
    move_to(&mut app, viewer, 10_000.0);
    app.run_until(are(regions, [Unloaded, Unloaded, Failed]));
    app.run_until(|world| world.resource::<Assets<WorldAsset>>().is_empty());
}

#[test]
fn a_region_ahead_or_at_the_end_of_a_teleport_loads_early_and_goes_with_its_entity() {
    use RegionState::{Ready, Unloaded};
    let project = quarry();
    let mut app = app(project.pack());
    app.init_item::<Level>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)));
    let regions = [(400.0, "levels/quarry"), (-400.0, "levels/empty")]
        .map(|(x, name)| app.world_mut().spawn(around(x).with_asset::<InPlace<Level>>(name)).id());
    let viewer = app.world_mut().spawn(RegionViewer::default()).id();
    (0..3).for_each(|_| app.update());
    assert!(are(regions, [Unloaded, Unloaded])(app.world_mut()));

    // At 100 m a second, in steps as of `FixedUpdate`, the first is less than 5 s away.
    for frame in 0..150 {
        move_to(&mut app, viewer, (frame / 3 * 3) as f32);
        app.update();
        assert!(frame < 60 || !are([regions[0]], [Unloaded])(app.world_mut()), "{frame}");
    }
    assert!(are([regions[1]], [Unloaded])(app.world_mut()));
    app.world_mut().get_mut::<RegionViewer>(viewer).unwrap().bound_for =
        Some(vec3(-400.0, 0.0, 0.0));
    app.run_until(are(regions, [Unloaded, Ready]));

    regions.into_iter().for_each(|it| _ = app.world_mut().despawn(it));
    app.run_until(|world| world.resource::<LipLoader>().storage().is_empty());
}

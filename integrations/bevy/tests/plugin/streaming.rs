//! Priorities, progress and the mip budget.

use crate::support::*;
use bevy::{
    camera::{RenderTarget, RenderTargetInfo},
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
};
use bevy_lip::prelude::*;
use lip_stream::{
    drive::{DriveModel, SimulatedDrive},
    log::Stage,
};
use std::time::Duration;

fn lip_server(app: &App) -> LipServer {
    app.world().resource::<LipServer>().clone()
}

/// An app whose archive is on a drive of 10 MB a second that reads one thing at a time.
fn on_a_slow_drive(project: &Project) -> App {
    _ = project.pack();
    // No update ends before it has asked for all that it can.
    let mut app = app(LipPlugin::empty().update_time(Duration::from_secs(60)));
    let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
    let mount = Mount::open(project.path("game.lipa")).unwrap().on_drive(&drive).unwrap();
    app.world_mut().resource_mut::<LipLoader>().mount(mount);
    app
}

/// Holds all reads back until `count` have been asked for, calls `then`, and gives the order of the reads.
fn order_of_reads<A: Asset>(
    app: &mut App,
    count: usize,
    load: impl FnOnce(&LipServer) -> Vec<Handle<A>>,
    then: impl FnOnce(&LipServer, &[Handle<A>]),
) -> Vec<String> {
    let scheduler = app.world().resource::<LipLoader>().scheduler().handle();
    let pause = scheduler.pause();
    scheduler.log().start(1000);
    let assets = load(&lip_server(app));
    app.run_until(|world| {
        let loads = world.resource::<LipLoader>().memory_by_load().len();
        count == if loads > 0 { loads } else { scheduler.status().requests }
    });
    then(&lip_server(app), &assets);
    app.update();
    drop(pause);
    assets.iter().for_each(|asset| app.wait(asset).unwrap());
    let events = scheduler.log().take().events.into_iter().filter(|it| it.stage == Stage::Transfer);
    events.map(|it| it.name.to_string()).collect()
}

#[test]
fn files_are_read_by_priority_also_after_it_has_changed() {
    let project = Project::new();
    for name in ["a", "b", "c", "d"] {
        project.write(&format!("assets/{name}.txt"), name.repeat(100_000));
    }
    let mut app = on_a_slow_drive(&project);
    let server = app.server();
    let load = |lip: &LipServer| {
        let low = |path| lip.load_with_priority::<Note>(path, Priority::Low);
        vec![low("a.txt"), low("b.txt"), server.load("c.txt"), server.load("d.txt")]
    };
    let order = order_of_reads(&mut app, 4, load, |lip, assets| {
        lip.set_priority(&assets[3], Priority::High)
    });
    assert_eq!(order[0], "d.txt");
}

#[test]
fn an_urgent_cooked_image_is_read_before_the_others() {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        project.image(&format!("art/{name}.png"), 64, noise);
    }
    let mut app = on_a_slow_drive(project.cook());
    let load = |lip: &LipServer| {
        let all = [("a.png", Priority::Low), ("b.png", Priority::Low), ("c.png", Priority::High)];
        all.map(|(path, priority)| lip.load_with_priority::<Image>(path, priority)).into()
    };
    let order = order_of_reads(&mut app, 3, load, |_, _| ());
    assert!(order[0].contains("c.png"), "{order:?}");
}

#[test]
fn progress_goes_by_bytes_and_ends_only_with_the_load() {
    let project = Project::new();
    project.write("assets/small.txt", "a".repeat(1000)).write("assets/large.txt", "a".repeat(3000));
    let mut app = app(project.pack());
    let scheduler = app.world().resource::<LipLoader>().scheduler().handle();
    let pause = scheduler.pause();
    let [small, large] = ["small.txt", "large.txt"].map(|path| app.server().load::<Note>(path));
    let mut progress = lip_server(&app).progress([&small, &large]);
    assert_eq!(progress.fraction(), 0.0);
    drop(pause);
    // No frame runs, so Bevy takes neither as loaded.
    while progress.fraction() < 0.99 {
        assert!([0.0, 0.25, 0.75, 0.99].contains(&progress.fraction()));
    }
    assert_eq!(progress.fraction(), 0.99);
    [&small, &large].into_iter().for_each(|it| app.wait(it).unwrap());
    assert_eq!(progress.fraction(), 1.0);
}

#[test]
fn the_progress_of_a_model_follows_the_texture_file_that_it_needs() {
    let project = Project::new();
    project.write("art/lip-cook.toml", PLAIN).image("art/wall.png", 1024, noise);
    project.square("art/house.gltf", "wall.png", |_| ());
    let mut app = app(project.cook().pack().staging_memory(4 << 20));
    let house = app.server().load::<WorldAsset>("house.gltf#Scene0");
    let (mut progress, mut fractions, server) =
        (lip_server(&app).progress([&house]), Vec::new(), app.server());
    app.run_until(|_| {
        let fraction = *fractions.push_mut(progress.fraction());
        assert_eq!(fraction == 1.0, server.is_loaded_with_dependencies(&house));
        fraction == 1.0
    });
    fractions.dedup();
    assert!(fractions.is_sorted() && fractions.len() > 5, "{fractions:?}");
}

#[test]
fn the_progress_of_many_cooked_images_does_not_run_ahead_of_them() {
    let project = Project::new();
    project.write("art/lip-cook.toml", PLAIN).image("art/0.png", 256, |_, _| [9; 4]);
    for number in 1..400 {
        std::fs::copy(project.path("art/0.png"), project.path(&format!("art/{number}.png")))
            .unwrap();
    }
    let mut app = app(project.cook().pack().staging_memory(4 << 20));
    let images: Vec<Handle<Image>> =
        (0..400).map(|it| app.server().load(format!("{it}.png"))).collect();
    let (mut progress, server) = (lip_server(&app).progress(&images), app.server());
    app.run_until(|_| {
        let loaded = images.iter().filter(|&it| server.is_loaded(it)).count() as f32 / 400.0;
        let fraction = progress.fraction();
        assert!(fraction < loaded + 0.6, "{fraction} at {loaded}");
        fraction == 1.0
    });
}

/// A camera at the origin that looks down -Z, with a focal length of 1,000 pixels.
fn spawn_camera(app: &mut App) -> Entity {
    let size = UVec2::splat(1000);
    let projection =
        Projection::Perspective(PerspectiveProjection { fov: 2.0 * 0.5_f32.atan(), ..default() });
    let mut camera = Camera::default();
    camera.computed.target_info = Some(RenderTargetInfo { physical_size: size, scale_factor: 1.0 });
    camera.computed.clip_from_view = projection.get_clip_from_view();
    app.world_mut()
        .spawn((Camera3d::default(), camera, projection, RenderTarget::None { size }))
        .id()
}

#[test]
fn the_nearest_textures_get_the_finest_levels_that_the_budget_allows() {
    let project = Project::new();
    project.write("art/lip-cook.toml", PLAIN);
    for name in ["near", "far"] {
        let image = format!("{name}.png");
        project.image(&format!("art/{image}"), 512, noise).square(
            &format!("art/{name}.gltf"),
            &image,
            |_| (),
        );
    }
    // Room for one whole texture and a quarter of another.
    let budget = 1_800_000;
    let mut app = app(project.cook().pack().mip_budget(budget));
    spawn_camera(&mut app);
    let [near, far] = [("near", -3.0), ("far", -20.0)].map(|(name, z)| {
        let scene = app.load(&format!("{name}.gltf#Scene0"));
        app.world_mut().spawn((WorldAssetRoot(scene), Transform::from_xyz(0.0, 0.0, z))).id()
    });
    let images = ["near", "far"]
        .map(|it| app.server().get_handle::<Image>(format!("streamed://{it}.png")).unwrap().id());
    let has_levels = |levels: [Option<u32>; 2]| {
        move |world: &mut World| {
            let mips = world.resource::<MipStreaming>();
            assert!(mips.stats().gpu_bytes <= budget);
            images.map(|image| mips.first_level(image)) == levels
        }
    };
    // 2 m cover 667 pixels at 3 m, and 100 at 20 m.
    app.run_until(has_levels([Some(0), Some(2)]));
    app.world_mut().entity_mut(near).insert(Transform::from_xyz(0.0, 0.0, -20.0));
    app.world_mut().entity_mut(far).insert(Transform::from_xyz(0.0, 0.0, -3.0));
    app.run_until(has_levels([Some(1), Some(0)]));

    [near, far].into_iter().for_each(|it| _ = app.world_mut().despawn(it));
    app.run_until(|world| world.resource::<MipStreaming>().stats().textures == 0);
    assert_eq!(app.world().resource::<MipStreaming>().stats().gpu_bytes, 0);
}

#[test]
fn the_textures_of_an_extended_material_stream() {
    #[derive(Asset, AsBindGroup, Reflect, Clone)]
    struct Snow {}
    impl MaterialExtension for Snow {}

    let project = Project::new();
    let mut app = app(project.image("art/wall.png", 256, noise).cook().pack().mip_budget(1 << 20));
    app.init_asset::<ExtendedMaterial<StandardMaterial, Snow>>()
        .stream_mips_of_extended::<StandardMaterial, Snow>();
    spawn_camera(&mut app);
    let (wall, server) = (app.load::<Image>("streamed://wall.png"), app.server());
    let material = server
        .add(ExtendedMaterial { base: StandardMaterial::from(wall.clone()), extension: Snow {} });
    let mesh = server.add(Mesh::from(Cuboid::default()));
    app.world_mut().spawn((
        Mesh3d(mesh),
        MeshMaterial3d(material),
        Transform::from_xyz(0.0, 0.0, -3.0),
    ));
    app.run_until(|world| world.resource::<MipStreaming>().first_level(&wall) == Some(0));
}

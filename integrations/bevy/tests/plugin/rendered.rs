//! Pictures from a real renderer. They are saved in `target/tmp/pictures`, to be looked at.

use crate::{
    samples::{samples, try_load},
    support::*,
};
use bevy::{
    camera::{RenderTarget, primitives::Aabb},
    core_pipeline::tonemapping::Tonemapping,
    gltf::DefaultGltfImageSampler,
    image::ImageSamplerDescriptor,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        error_handler::{RenderErrorHandler, RenderErrorPolicy},
        pipelined_rendering::PipelinedRenderingPlugin,
        render_asset::RenderAssets,
        render_resource::{PollType, TextureFormat},
        renderer::RenderDevice,
        texture::GpuImage,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
    winit::WinitPlugin,
    world_serialization::{WorldInstance, WorldInstanceSpawner},
};
use bevy_lip::prelude::*;
use image::RgbImage;
use std::{fs, path::Path, sync::mpsc};

const SIDE: u32 = 512;

/// Enough for a change to pass through the render world.
const SETTLING_FRAMES: usize = 4;

struct Studio {
    app: App,
    camera: Entity,
    target: Handle<Image>,
}

impl Studio {
    fn new(lip: Option<LipPlugin>, assets: AssetPlugin) -> Self {
        let mut app = App::new();
        if let Some(lip) = lip {
            app.add_plugins(lip);
        }
        let plugins = DefaultPlugins
            .set(assets)
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            });
        app.add_plugins(
            plugins
                .disable::<WinitPlugin>()
                .disable::<PipelinedRenderingPlugin>()
                .disable::<bevy::log::LogPlugin>(),
        );
        let mut app = start(app);
        let world = app.world_mut();
        let target = world.add_asset(Image::new_target_texture(
            SIDE,
            SIDE,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        let camera = world
            .spawn((
                Camera3d::default(),
                RenderTarget::from(target.clone()),
                Tonemapping::None,
                Msaa::Off,
            ))
            .id();
        let light = DirectionalLight { illuminance: 2500.0, ..default() };
        world.spawn((light, Transform::from_xyz(1.0, 2.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y)));
        world.insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() });
        Self { app, camera, target }
    }

    fn spawn(&mut self, scene: Handle<WorldAsset>) -> Entity {
        let root = self.app.world_mut().spawn(WorldAssetRoot(scene)).id();
        self.app.run_until(|world| {
            let spawner = world.resource::<WorldInstanceSpawner>();
            world.get::<WorldInstance>(root).is_some_and(|it| spawner.instance_is_ready(**it))
        });
        self.app.update();
        root
    }

    /// Holds each animation at 0.4 of its length, or only the first if they move the same things.
    fn pose(&mut self, model: &Handle<Gltf>) {
        let Gltf { animations, skins, .. } = self.app.get(model);
        let clips = Vec::from_iter(
            animations.iter().take(if skins.is_empty() { usize::MAX } else { 1 }).cloned(),
        );
        let times = Vec::from_iter(clips.iter().map(|clip| 0.4 * self.app.get(clip).duration()));
        let (graph, nodes) = AnimationGraph::from_clips(clips);
        let world = self.app.world_mut();
        let graph = AnimationGraphHandle(world.add_asset(graph));
        for entity in
            Vec::from_iter(world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world))
        {
            let mut player = AnimationPlayer::default();
            nodes
                .iter()
                .zip(&times)
                .for_each(|(&node, &time)| _ = player.play(node).seek_to(time).set_speed(0.0));
            world.entity_mut(entity).insert((player, graph.clone()));
        }
    }

    /// A place from which all meshes are seen.
    fn overview(&mut self) -> Transform {
        let world = self.app.world_mut();
        let mut meshes = world.query_filtered::<(&Aabb, &GlobalTransform), With<Mesh3d>>();
        let corners = meshes
            .iter(world)
            .flat_map(|(it, place)| [it.min(), it.max()].map(|it| *place * Vec3::from(it)));
        let (min, max) =
            corners.fold((Vec3::MAX, Vec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
        let center = min.midpoint(max);
        Transform::from_translation(center + min.distance(max) * vec3(0.5, 0.35, 1.05))
            .looking_at(center, Vec3::Y)
    }

    /// Waits for the mips that the view needs.
    fn picture(&mut self, view: Transform) -> RgbImage {
        let world = self.app.world_mut();
        for (entity, mut camera) in world.query::<(Entity, &mut Camera)>().iter_mut(world) {
            camera.is_active = entity == self.camera;
        }
        let near = view.translation.length().min(1.0) / 100.0;
        world
            .entity_mut(self.camera)
            .insert((view, Projection::Perspective(PerspectiveProjection { near, ..default() })));
        let mut calm_frames = 0;
        self.app.run_until(|world| {
            let is_calm =
                world.get_resource::<MipStreaming>().is_none_or(|it| it.stats().loading == 0);
            calm_frames = if is_calm { calm_frames + 1 } else { 0 };
            calm_frames > SETTLING_FRAMES
        });
        let (sender, receiver) = mpsc::channel();
        let send = move |captured: On<ScreenshotCaptured>| _ = sender.send(captured.image.clone());
        self.app.world_mut().spawn(Screenshot::image(self.target.clone())).observe(send);
        let mut picture = None;
        self.app.run_until(|_| {
            picture = receiver.try_recv().ok();
            picture.is_some()
        });
        picture.unwrap().try_into_dynamic().unwrap().to_rgb8()
    }

    /// None if the model does not load. Sets `view` if it is not set.
    fn shoot(&mut self, path: &str, view: &mut Option<Transform>) -> Option<RgbImage> {
        let model = try_load(&mut self.app, path)?;
        let Gltf { default_scene, scenes, .. } = self.app.get(&model);
        let root = self.spawn(default_scene.as_ref().unwrap_or(&scenes[0]).clone());
        let view = *view.get_or_insert_with(|| self.overview());
        self.pose(&model);
        let picture = self.picture(view);
        self.app.world_mut().despawn(root);
        Some(picture)
    }
}

/// In decibels, and at most 99.
fn likeness(a: &RgbImage, b: &RgbImage) -> f64 {
    let squares = a.iter().zip(b.iter()).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2));
    (10.0 * (255.0 * 255.0 * a.len() as f64 / squares.sum::<f64>()).log10()).min(99.0)
}

fn save_side_by_side(name: &str, pictures: &[&RgbImage]) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures");
    fs::create_dir_all(&folder).unwrap();
    let row = RgbImage::from_fn(SIDE * pictures.len() as u32, SIDE, |x, y| {
        pictures[(x / SIDE) as usize][(x % SIDE, y)]
    });
    row.save(folder.join(format!("{name}.png"))).unwrap();
}

#[test]
#[ignore = "needs a GPU"]
fn each_sample_looks_as_it_does_from_bevy_gltf() {
    let Some(samples) = samples() else { return };
    let mut theirs = Studio::new(None, samples.sources());
    let mut whole = Studio::new(Some(samples.plugin()), default());
    // `bevy_gltf` makes no mips. Without ours, only compression makes a difference.
    let no_mips = ImageSamplerDescriptor { lod_max_clamp: 0.0, ..ImageSamplerDescriptor::linear() };
    whole.app.world().resource::<DefaultGltfImageSampler>().set(&no_mips);
    let mut streamed = Studio::new(Some(samples.plugin().mip_budget(64 << 20)), default());
    let mut unlike = Vec::new();
    for path in &samples.models {
        let (name, mut view) = (path.split('/').next().unwrap(), None);
        let found = whole.shoot(path, &mut view).unwrap();
        let background = found[(0, 0)];
        assert!(
            found.pixels().filter(|&&it| it != background).count() > 500,
            "{name} is not drawn"
        );
        let found_streamed = streamed.shoot(path, &mut view).unwrap();
        let Some(expected) = theirs.shoot(path, &mut view) else {
            save_side_by_side(name, &[&found, &found_streamed]);
            continue;
        };
        save_side_by_side(name, &[&expected, &found, &found_streamed]);
        let decibels = [&found, &found_streamed].map(|it| likeness(it, &expected));
        println!(
            "{name}: {:.1} dB without mips, {:.1} dB with streamed ones",
            decibels[0], decibels[1]
        );
        if decibels[0] < 40.0 || decibels[1] < 25.0 {
            unlike.push(name);
        }
    }
    // `bevy_gltf` draws one instance only.
    assert_eq!(unlike, ["SimpleInstancing"]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_picture_follows_the_mip_budget_and_a_new_cook() {
    let project = Project::new();
    let stripes = |color: [u8; 4]| move |x: u32, _| if x % 8 < 4 { color } else { [0, 0, 0, 255] };
    project
        .image("art/a.png", 512, stripes([255, 0, 0, 255]))
        .square("art/a.gltf", "a.png", |_| ())
        .cook();
    let mut whole = Studio::new(Some(project.plugin("assets")), watching());
    let mut streamed = Studio::new(Some(project.plugin("assets").mip_budget(1 << 20)), watching());
    for studio in [&mut whole, &mut streamed] {
        let scene = studio.app.load("a.gltf#Scene0");
        studio.spawn(scene);
    }
    let (close, afar) = (Transform::from_xyz(0.0, 0.0, 2.5), Transform::from_xyz(0.0, 0.0, 20.0));
    let sharp = whole.picture(close);
    assert_eq!(likeness(&streamed.picture(close), &sharp), 99.0);

    streamed.app.world_mut().resource_mut::<MipStreaming>().set_budget(0);
    let blurred = streamed.picture(close);
    save_side_by_side("budget", &[&sharp, &blurred]);
    assert!((5.0..20.0).contains(&likeness(&blurred, &sharp)));
    streamed.app.world_mut().resource_mut::<MipStreaming>().set_budget(1 << 20);
    assert_eq!(likeness(&streamed.picture(close), &sharp), 99.0);

    project.image("art/a.png", 512, stripes([0, 0, 255, 255])).cook();
    for studio in [&mut whole, &mut streamed] {
        let is_blue = |_| studio.picture(afar)[(SIDE / 2, SIDE / 2)].0[2] > 100;
        assert!((0..100).any(is_blue));
    }
    assert_eq!(likeness(&streamed.picture(close), &whole.picture(close)), 99.0);
}

#[test]
#[ignore = "needs a GPU"]
fn a_streamed_texture_comes_back_after_the_device_is_lost() {
    let project = Project::new();
    let lip = project.image("art/a.png", 256, noise).cook().pack().mip_budget(1 << 20);
    let Studio { mut app, camera, .. } = Studio::new(Some(lip), default());
    // Bevy itself panics if it draws meshes after the loss.
    app.world_mut().despawn(camera);
    app.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::Recover(default())));
    let image = app.load::<Image>("streamed://a.png");
    let whole_texture_other_than = |app: &mut App, old| {
        (0..1000).find_map(|_| {
            app.world_mut().resource_mut::<MipStreaming>().appears(&image, 256.0);
            app.update();
            let textures = app.sub_app(RenderApp).world().resource::<RenderAssets<GpuImage>>();
            let texture = &textures.get(&image)?.texture;
            (texture.width() == 256 && Some(texture.id()) != old).then(|| texture.id())
        })
    };
    let before = whole_texture_other_than(&mut app, None).unwrap();
    let device = app.world().resource::<RenderDevice>().wgpu_device();
    device.destroy();
    _ = device.poll(PollType::wait_indefinitely());
    assert!(whole_texture_other_than(&mut app, Some(before)).is_some());
}

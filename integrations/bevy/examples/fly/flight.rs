//! The game: a region for each cell, and a camera that circles the world.

use crate::{
    Options,
    landscape::{self, CELL, height},
    world::{CookedWorld, cells},
};
use bevy::{
    core_pipeline::tonemapping::Tonemapping, light::CascadeShadowConfigBuilder, prelude::*,
};
use bevy_lip::{RegionLookahead, prelude::*};
use std::{f32::consts::TAU, time::Duration};

/// How far the camera sees through the haze, in metres.
const SIGHT: f32 = 330.0;
/// In metres a second.
const SPEED: f32 = 45.0;
const SKY: Color = Color::srgb(0.66, 0.79, 0.92);

#[derive(Resource, Default)]
pub(crate) struct Flight {
    /// How many laps have been flown.
    pub(crate) laps: f32,
    /// How far the first regions have loaded. The flight starts at 1.
    pub(crate) loaded: f32,
    /// The frames in which a cell within sight was missing.
    pub(crate) late_frames: u32,
}

/// The place of a region's cell in the grid.
#[derive(Component)]
pub(crate) struct Cell(pub(crate) UVec2);

pub(crate) fn plugin(app: &mut App) {
    let mut lookahead = RegionLookahead::default();
    lookahead.0.time = Duration::from_secs(2);
    app.init_resource::<Flight>()
        .insert_resource(lookahead)
        .insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: SKY, brightness: 600.0, ..default() })
        .add_systems(PreStartup, (spawn_regions, spawn_camera_sun_and_sea))
        .add_systems(Update, (fly, count_missing_cells, remove_the_lights_and_cameras_of_models));
}

fn spawn_regions(options: Res<Options>, world: Res<CookedWorld>, mut commands: Commands) -> Result {
    let choices =
        Vec::from_iter(world.props.iter().flat_map(|prop| std::iter::repeat_n(prop, prop.weight)));
    let scene = |model: &str| GltfAssetLabel::Scene(0).from_asset(std::path::PathBuf::from(model));
    for (seed, cell) in (0..).zip(cells(&options)) {
        let middle = landscape::middle(cell);
        let origin = vec3(middle.x, 0.0, middle.y);
        let reach = Vec3::splat(SIGHT + CELL / 2.0);
        let mut region = Region::new(Volume::cuboid(origin - reach, origin + reach)?)
            .with_scene(scene(&landscape::model_name(cell)), Transform::IDENTITY);

        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..world.props_per_cell {
            let offset = (vec2(random.f32(), random.f32()) - 0.5) * CELL;
            let (prop, ground) = (choices[random.usize(..choices.len())], height(middle + offset));
            if (3.0..36.0).contains(&ground) && landscape::normal(middle + offset).y > 0.88 {
                let place = Transform::from_xyz(offset.x, ground - 0.3, offset.y)
                    .with_rotation(Quat::from_rotation_y(TAU * random.f32()))
                    .with_scale(Vec3::splat(0.7 + 0.5 * random.f32()));
                region = region.with_scene(scene(&prop.model), place * prop.fit);
            }
        }
        commands.spawn((region, Cell(cell), Transform::from_translation(origin)));
    }
    Ok(())
}

fn spawn_camera_sun_and_sea(
    options: Res<Options>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    let haze = DistanceFog {
        color: SKY,
        falloff: FogFalloff::Linear { start: 0.4 * SIGHT, end: SIGHT },
        ..default()
    };
    commands.spawn((
        Camera3d::default(),
        // The haze then has the very colour of the sky.
        Tonemapping::None,
        RegionViewer::default(),
        IsDefaultUiCamera,
        haze,
        view_at(0.0, &options),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 4500.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 0.7 * SIGHT, ..default() }
            .build(),
        Transform::from_xyz(1.0, 0.8, 0.4).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let water = StandardMaterial {
        base_color: Color::srgba(0.08, 0.33, 0.5, 0.85),
        perceptual_roughness: 0.35,
        alpha_mode: AlphaMode::Blend,
        ..default()
    };
    let sea = Plane3d::default().mesh().size(20_000.0, 20_000.0).subdivisions(31).build();
    commands.spawn((Mesh3d(assets.add(sea)), MeshMaterial3d(assets.add(water))));
}

fn radius(options: &Options) -> f32 {
    0.3 * options.cells as f32 * CELL
}

fn view_at(laps: f32, options: &Options) -> Transform {
    let middle = Vec2::splat(options.cells as f32 * CELL / 2.0);
    let place = |ahead: f32| {
        middle + radius(options) * Vec2::from_angle(TAU * laps + ahead / radius(options))
    };
    let ground = (-4..=8).map(|step| height(place(8.0 * step as f32)).max(0.0)).sum::<f32>() / 13.0;
    let [eye, goal] = [(0.0, 38.0), (100.0, 12.0)].map(|(ahead, above)| {
        let place = place(ahead);
        vec3(place.x, ground + above, place.y)
    });
    Transform::from_translation(eye).looking_at(goal, Vec3::Y)
}

fn fly(
    mut flight: ResMut<Flight>,
    mut camera: Single<&mut Transform, With<RegionViewer>>,
    options: Res<Options>,
    time: Res<Time>,
) {
    if flight.loaded == 1.0 {
        flight.laps += time.delta_secs() * SPEED / (TAU * radius(&options));
        **camera = view_at(flight.laps, &options);
    }
}

fn count_missing_cells(
    mut flight: ResMut<Flight>,
    mut first_scenes: Local<Option<Progress>>,
    camera: Single<&Transform, With<RegionViewer>>,
    regions: Query<(&Cell, &RegionState)>,
    scenes: Query<&WorldAssetRoot>,
    lip: Res<LipServer>,
) {
    if flight.loaded < 1.0 {
        if !scenes.is_empty() {
            flight.loaded = first_scenes
                .get_or_insert_with(|| lip.progress(scenes.iter().map(|it| it.id())))
                .fraction();
        }
        return;
    }
    let is_in_sight =
        |cell: &Cell| landscape::middle(cell.0).distance(camera.translation.xz()) < SIGHT;
    let is_absent =
        |state: &RegionState| matches!(state, RegionState::Unloaded | RegionState::Loading);
    flight.late_frames +=
        u32::from(regions.iter().any(|(cell, state)| is_in_sight(cell) && is_absent(state)));
}

type LightOrCamera = Or<(With<Camera>, With<DirectionalLight>, With<PointLight>, With<SpotLight>)>;

fn remove_the_lights_and_cameras_of_models(
    all: Query<Entity, (LightOrCamera, With<ChildOf>)>,
    mut commands: Commands,
) {
    all.iter().for_each(|entity| commands.entity(entity).try_despawn());
}

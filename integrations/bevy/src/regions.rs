//! Regions: assets and scenes that are loaded while a viewer is near.

use crate::{LipServer, Lookahead, Volume};
use bevy_app::{App, PostUpdate};
use bevy_asset::{Asset, AssetPath, RecursiveDependencyLoadState, UntypedHandle};
use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_math::Vec3;
use bevy_time::Time;
use bevy_transform::{
    TransformSystems,
    components::{GlobalTransform, Transform},
};
use lip_stream::regions::{RegionMap, RegionPolicy, Viewer, Want};
use std::any::TypeId;

/// The seconds over which a velocity is averaged. A viewer that moves in `FixedUpdate` rests in many frames.
const SMOOTHING: f32 = 0.5;

/// A part of the world that is loaded while a [`RegionViewer`] is in it or heads for it.
///
/// Nearer regions load at a higher priority. An asset that several regions share is loaded once.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_lip::prelude::*;
/// fn build_the_world(mut commands: Commands) -> Result {
///     commands.spawn((Camera3d::default(), RegionViewer::default()));
///     // The castle is seen from 200 m.
///     let region = Region::new(Volume::cuboid([800.0, -200.0, -200.0], [1200.0, 200.0, 200.0])?)
///         .with_scene("castle.glb#Scene0", Transform::IDENTITY)
///         .with_asset::<Image>("castle-map.png");
///     commands.spawn((region, Transform::from_xyz(1000.0, 0.0, 0.0)));
///     Ok(())
/// }
/// ```
#[derive(Component, Clone, Debug)]
#[require(Transform, RegionState)]
#[cfg_attr(feature = "cooked", require(bevy_camera::visibility::Visibility))]
#[must_use]
pub struct Region {
    volume: Volume,
    contents: Vec<Content>,
}

#[derive(Clone, Debug)]
struct Content {
    path: AssetPath<'static>,
    asset_type: TypeId,
    /// Where the asset is spawned, if it is a scene.
    #[cfg_attr(not(feature = "cooked"), expect(dead_code))]
    place: Option<Transform>,
}

impl Region {
    /// A region that is needed within `volume`. The volume is in world space, whatever the entity's
    /// transform is.
    pub fn new(volume: Volume) -> Self {
        Self { volume, contents: Vec::new() }
    }

    /// Keeps an asset loaded with the region, so that `AssetServer::load` finds it at once.
    pub fn with_asset<A: Asset>(mut self, path: impl Into<AssetPath<'static>>) -> Self {
        self.contents.push(Content {
            path: path.into(),
            asset_type: TypeId::of::<A>(),
            place: None,
        });
        self
    }

    /// Spawns a scene as a child of the region's entity, and despawns it with the region.
    #[cfg(feature = "cooked")]
    pub fn with_scene(mut self, path: impl Into<AssetPath<'static>>, place: Transform) -> Self {
        let asset_type = TypeId::of::<bevy_world_serialization::WorldAsset>();
        self.contents.push(Content { path: path.into(), asset_type, place: Some(place) });
        self
    }
}

/// How far the [`Region`] of the same entity has loaded. Query it with `Changed`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionState {
    /// No viewer wants the region.
    #[default]
    Unloaded,
    /// Something is still to arrive.
    Loading,
    /// All its assets are loaded with their dependencies.
    Ready,
    /// An asset has failed, and the others have loaded. The next visit tries again.
    Failed,
}

/// Marks an entity, such as a camera, around which regions are loaded. The plugin measures its
/// velocity.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct RegionViewer {
    /// Where the entity is about to be teleported to. The regions there are fetched early.
    pub bound_for: Option<Vec3>,
    last_position: Option<Vec3>,
    velocity: Vec3,
}

/// How far ahead of a viewer regions are loaded. The defaults suit metres.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct RegionLookahead(pub Lookahead);

#[derive(Resource, Default)]
struct Regions {
    policy: Option<RegionPolicy>,
    /// The entity of each region, by the region's number in the policy's map.
    entities: Vec<Entity>,
    held: EntityHashMap<LoadedRegion>,
}

struct LoadedRegion {
    want: Want,
    assets: Vec<UntypedHandle>,
    scenes: Vec<Entity>,
}

pub(crate) fn build(app: &mut App) {
    let systems = (map_regions, follow_viewers, update_states).chain();
    app.init_resource::<Regions>()
        .init_resource::<RegionLookahead>()
        .add_systems(PostUpdate, systems.after(TransformSystems::Propagate).run_if(has_regions));
}

fn has_regions(regions: Res<Regions>, all: Query<(), With<Region>>) -> bool {
    !all.is_empty() || !regions.entities.is_empty()
}

fn map_regions(
    mut regions: ResMut<Regions>,
    lookahead: Res<RegionLookahead>,
    all: Query<(Entity, &Region)>,
    changed: Query<Entity, Changed<Region>>,
    mut commands: Commands,
) {
    if changed.is_empty() && !lookahead.is_changed() && all.count() == regions.entities.len() {
        return;
    }
    for region in &changed {
        if let Some(held) = regions.held.remove(&region) {
            held.release(region, &mut commands);
        }
    }
    let mut map = RegionMap::new();
    regions.entities.clear();
    for (entity, region) in &all {
        map.add(&entity.to_string(), region.volume.clone()).expect("entities differ");
        regions.entities.push(entity);
    }
    regions.policy = Some(RegionPolicy::new(map, lookahead.0));
}

fn follow_viewers(
    mut regions: ResMut<Regions>,
    mut viewers: Query<(&GlobalTransform, &mut RegionViewer)>,
    all: Query<&Region>,
    (time, lookahead): (Res<Time>, Res<RegionLookahead>),
    server: Res<LipServer>,
    mut commands: Commands,
) {
    let Regions { policy: Some(policy), entities, held } = &mut *regions else { return };
    let viewers = viewers.iter_mut().map(|(transform, mut viewer)| {
        viewer.bypass_change_detection().move_to(
            transform.translation(),
            time.delta_secs(),
            lookahead.0.near,
        )
    });
    policy.update(&Vec::from_iter(viewers));

    let mut unwanted = std::mem::take(held);
    for (id, want) in policy.wants() {
        let entity = entities[id.index()];
        let Ok(region) = all.get(entity) else { continue };
        let kept = match unwanted.remove(&entity) {
            Some(kept) => kept.wanted_as(want, region, &server),
            None => LoadedRegion::load(entity, region, want, &server, &mut commands),
        };
        held.insert(entity, kept);
    }
    unwanted.into_iter().for_each(|(entity, held)| held.release(entity, &mut commands));
}

fn update_states(
    regions: Res<Regions>,
    mut states: Query<&mut RegionState>,
    server: Res<LipServer>,
) {
    for (&entity, held) in &regions.held {
        if let Ok(mut state) = states.get_mut(entity)
            && *state != RegionState::Ready
        {
            state.set_if_neq(held.state(&server));
        }
    }
}

impl RegionViewer {
    /// Records the new position. A step longer than `teleport` resets the velocity, since it says
    /// nothing about where the viewer goes next.
    fn move_to(&mut self, position: Vec3, seconds: f32, teleport: f32) -> Viewer {
        let step = position - self.last_position.replace(position).unwrap_or(position);
        if step.length() > teleport {
            self.velocity = Vec3::ZERO;
        } else if seconds > 0.0 && step.is_finite() {
            self.velocity = self.velocity.lerp(step / seconds, 1.0 - (-seconds / SMOOTHING).exp());
        }
        let viewer = Viewer::at(position).moving(self.velocity);
        self.bound_for.map_or(viewer, |there| viewer.bound_for(there))
    }
}

impl LoadedRegion {
    #[cfg_attr(not(feature = "cooked"), expect(unused_variables, unused_mut))]
    fn load(
        entity: Entity,
        region: &Region,
        want: Want,
        server: &LipServer,
        commands: &mut Commands,
    ) -> Self {
        let load =
            |it: &Content| server.load_erased(it.asset_type, it.path.clone(), want.priority());
        let assets: Vec<_> = region.contents.iter().map(load).collect();
        let mut scenes = Vec::new();
        #[cfg(feature = "cooked")]
        for (content, asset) in region.contents.iter().zip(&assets) {
            if let Some(place) = content.place {
                let scene = bevy_world_serialization::WorldAssetRoot(asset.clone().typed());
                scenes.push(commands.spawn((scene, place, ChildOf(entity))).id());
            }
        }
        Self { want, assets, scenes }
    }

    /// Records the new want. The assets' priorities never fall, since a nearer region may need the
    /// same assets.
    fn wanted_as(self, want: Want, region: &Region, server: &LipServer) -> Self {
        if want > self.want {
            region
                .contents
                .iter()
                .for_each(|it| server.tracker(&it.path).raise_priority(want.priority()));
        }
        Self { want, ..self }
    }

    fn release(self, region: Entity, commands: &mut Commands) {
        self.scenes.into_iter().for_each(|scene| commands.entity(scene).try_despawn());
        commands.entity(region).try_insert(RegionState::Unloaded);
    }

    fn state(&self, server: &LipServer) -> RegionState {
        let mut state = RegionState::Ready;
        for asset in &self.assets {
            match server.assets.recursive_dependency_load_state(asset) {
                RecursiveDependencyLoadState::Loading => return RegionState::Loading,
                RecursiveDependencyLoadState::Loaded => {}
                _ => state = RegionState::Failed,
            }
        }
        state
    }
}

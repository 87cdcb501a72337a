//! A cooked scene as a world of entities, with the components that `bevy_gltf` gives them.

use super::{
    hierarchy::{node_name, tree},
    material::Variant,
    parts::{Parts, extras, primitive_label},
};
use bevy_animation::{AnimatedBy, AnimationPlayer};
use bevy_asset::LoadContext;
use bevy_camera::{
    Camera, Camera3d, OrthographicProjection, PerspectiveProjection, Projection, ScalingMode,
    primitives::Aabb,
    visibility::{DynamicSkinnedMeshBounds, NoFrustumCulling, Visibility},
};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gltf::{
    GltfAssetLabel, GltfMaterialExtras, GltfMaterialName, GltfMeshExtras, GltfMeshName,
    GltfSceneExtras, GltfSceneName, GltfSkinnedMeshBoundsPolicy,
};
use bevy_light::{DirectionalLight, PointLight, SpotLight};
use bevy_math::{Quat, Vec3};
use bevy_mesh::{
    Mesh3d,
    morph::{MeshMorphWeights, MorphWeights},
    skinning::SkinnedMesh,
};
use bevy_pbr::{MeshMaterial3d, StandardMaterial};
use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;
use bevy_world_serialization::WorldAsset;
use lip_assets::{Light, LightShape, Node};
use std::{collections::BTreeSet, f32::consts::PI};

/// From glTF's forward to Bevy's, and back.
const HALF_TURN: Transform = Transform::from_rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));

/// The range that `bevy_gltf` gives a light without one.
const DEFAULT_RANGE: f32 = 20.0;

/// What the scenes of one model have in common.
#[derive(Default)]
pub(super) struct Scenes {
    /// The materials that the scenes use.
    pub(super) materials: BTreeSet<Variant>,
    has_active_camera: bool,
}

struct Builder<'a, 'c> {
    parts: &'a Parts<'a>,
    scenes: &'a mut Scenes,
    context: &'a mut LoadContext<'c>,
    world: World,
    entities: HashMap<usize, Entity>,
    /// Meshes with the index of their skin, which need the entities of all nodes.
    skinned: Vec<(Entity, usize)>,
}

impl Scenes {
    pub(super) fn build(
        &mut self,
        index: usize,
        parts: &Parts,
        context: &mut LoadContext,
    ) -> Result<WorldAsset> {
        let scene = &parts.model.scenes[index];
        let (world, entities, skinned) = Default::default();
        let mut builder = Builder { parts, scenes: self, context, world, entities, skinned };

        let name =
            if scene.name.is_empty() { format!("Scene{index}") } else { scene.name.to_string() };
        let transform = turn_if(parts.coordinates.rotate_scene_entity);
        let mut top = builder.world.spawn((transform, Visibility::default(), Name::new(name)));
        insert_some(&mut top, text(&scene.name).map(GltfSceneName));
        insert_some(&mut top, text(&scene.extras).map(|value| GltfSceneExtras { value }));
        let top = top.id();
        for &root in &scene.roots {
            builder.spawn_tree(root as usize, top)?;
        }
        builder.bind_skins()?;
        Ok(WorldAsset::new(builder.world))
    }
}

impl Builder<'_, '_> {
    fn spawn_tree(&mut self, root: usize, top: Entity) -> Result {
        let Parts { model, trees, settings, .. } = self.parts;
        // Each ancestor of the current node, and whether it is mirrored.
        let mut ancestors = vec![(top, false)];
        for (index, depth) in tree(model, root)? {
            ancestors.truncate(depth + 1);
            let (node, (parent, is_parent_mirrored)) = (&model.nodes[index], ancestors[depth]);
            let is_mirrored = is_parent_mirrored != mirrors(&node.transform);
            let name = Name::new(node_name(model, index).into_owned());
            let basics = (transform(&node.transform), Visibility::default(), name, ChildOf(parent));
            let mut entity = self.world.spawn(basics);
            let id = entity.id();
            ancestors.push((id, is_mirrored));
            self.entities.insert(index, id);

            if let Some(target) = trees.target(index).filter(|_| trees.is_root(root)) {
                entity.insert((target, AnimatedBy(ancestors[1].0)));
                insert_some(&mut entity, (depth == 0).then(AnimationPlayer::default));
            }
            insert_some(&mut entity, extras(&node.extras));
            if let Some(&camera) = node.camera.as_ref().filter(|_| settings.load_cameras) {
                let is_active = !std::mem::replace(&mut self.scenes.has_active_camera, true);
                let projection = projection(model.cameras[camera as usize].projection);
                entity.insert((
                    Camera3d::default(),
                    projection,
                    Camera { is_active, ..Default::default() },
                ));
            }
            if !node.mesh.is_null() && !settings.load_meshes.is_empty() {
                self.spawn_mesh(node, id, is_mirrored)?;
            }
            if let Some(&light) = node.light.as_ref().filter(|_| settings.load_lights) {
                spawn_light(&model.lights[light as usize], self.world.spawn(ChildOf(id)));
            }
        }
        Ok(())
    }

    fn spawn_mesh(&mut self, node: &Node, parent: Entity, is_mirrored: bool) -> Result {
        let parts = self.parts;
        let (index, mesh) = (parts.mesh_index(node.mesh)?, &parts.items[node.mesh]);
        let once = [lip_assets::Transform::default()];
        let instances = if node.instances.is_empty() { &once[..] } else { &node.instances };
        let (mut first_mesh, mut morph_targets) = (None, 0);
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let handle = self
                .context
                .get_label_handle(primitive_label(index, number, primitive).to_string());
            first_mesh.get_or_insert_with(|| handle.clone());
            let material_index = parts.material_index(primitive.material)?;
            let material = parts.items.get(primitive.material);
            let targets = parts.items[primitive.geometry].targets.len();
            morph_targets = targets.max(morph_targets);

            let turn = turn_if(parts.coordinates.rotate_meshes);
            let [a, b] =
                [primitive.bounds.min, primitive.bounds.max].map(|it| turn * Vec3::from(it));
            let mesh_name = if mesh.name.is_empty() { "Mesh" } else { &mesh.name };
            let name = match material.filter(|it| !it.name.is_empty()) {
                Some(material) => format!("{mesh_name}.{}", material.name),
                None => mesh_name.into(),
            };
            for instance in instances {
                let variant = Variant {
                    index: material_index,
                    is_mirrored: is_mirrored != mirrors(instance),
                };
                let mut entity = self.world.spawn((
                    Mesh3d(handle.clone()),
                    transform(instance) * turn,
                    Aabb::from_min_max(a.min(b), a.max(b)),
                    Name::new(name.clone()),
                    ChildOf(parent),
                ));
                if parts.has_standard_materials {
                    let standard = self.context.get_label_handle(variant.standard_label());
                    entity.insert(MeshMaterial3d::<StandardMaterial>(standard));
                }
                self.scenes.materials.insert(variant);
                insert_some(
                    &mut entity,
                    (targets > 0).then_some(MeshMorphWeights::Reference(parent)),
                );
                insert_some(&mut entity, extras(&primitive.extras));
                insert_some(&mut entity, text(&mesh.name).map(GltfMeshName));
                insert_some(&mut entity, text(&mesh.extras).map(|value| GltfMeshExtras { value }));
                if let Some(material) = material {
                    insert_some(&mut entity, text(&material.name).map(GltfMaterialName));
                    insert_some(
                        &mut entity,
                        text(&material.extras).map(|value| GltfMaterialExtras { value }),
                    );
                }
                self.skinned.extend(node.skin.as_ref().map(|&skin| (entity.id(), skin as usize)));
            }
        }
        if morph_targets > 0 {
            let mut weights =
                if node.weights.is_empty() { &mesh.weights } else { &node.weights }.to_vec();
            weights.resize(morph_targets, 0.0);
            self.world.entity_mut(parent).insert(MorphWeights::new(weights, first_mesh)?);
        }
        Ok(())
    }

    fn bind_skins(&mut self) -> Result {
        for &(mesh, skin) in &self.skinned {
            let joints = self.parts.model.skins[skin].joints.iter().map(|joint| {
                let entity = self.entities.get(&(joint.node as usize)).copied();
                entity.ok_or_else(|| {
                    format!("node {} is a joint of skin {skin}, and not in its scene", joint.node)
                })
            });
            let joints = joints.collect::<Result<_, _>>()?;
            let label = GltfAssetLabel::InverseBindMatrices(skin).to_string();
            let inverse_bindposes = self.context.get_label_handle(label);
            let mut mesh = self.world.entity_mut(mesh);
            mesh.insert(SkinnedMesh { inverse_bindposes, joints });
            match self.parts.skinned_bounds {
                GltfSkinnedMeshBoundsPolicy::BindPose => {}
                GltfSkinnedMeshBoundsPolicy::Dynamic => _ = mesh.insert(DynamicSkinnedMeshBounds),
                GltfSkinnedMeshBoundsPolicy::NoFrustumCulling => _ = mesh.insert(NoFrustumCulling),
            }
        }
        Ok(())
    }
}

pub(super) fn transform(cooked: &lip_assets::Transform) -> Transform {
    Transform {
        translation: cooked.translation.into(),
        rotation: Quat::from_array(cooked.rotation),
        scale: cooked.scale.into(),
    }
}

fn mirrors(transform: &lip_assets::Transform) -> bool {
    transform.scale.iter().filter(|it| it.is_sign_negative()).count() % 2 == 1
}

fn turn_if(is_turned: bool) -> Transform {
    if is_turned { HALF_TURN } else { Transform::IDENTITY }
}

fn text(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

fn insert_some(entity: &mut EntityWorldMut, component: Option<impl Bundle>) {
    if let Some(component) = component {
        entity.insert(component);
    }
}

fn projection(cooked: lip_assets::Projection) -> Projection {
    match cooked {
        lip_assets::Projection::Perspective { y_fov, aspect_ratio, near, far } => {
            let default = PerspectiveProjection::default();
            Projection::Perspective(PerspectiveProjection {
                fov: y_fov,
                aspect_ratio: aspect_ratio.into_option().unwrap_or(default.aspect_ratio),
                near,
                far: far.into_option().unwrap_or(default.far),
                ..default
            })
        }
        // `bevy_gltf` takes half the width for the whole, and a game's view must stay as it was.
        lip_assets::Projection::Orthographic { half_size: [viewport_width, _], near, far } => {
            Projection::Orthographic(OrthographicProjection {
                near,
                far,
                scaling_mode: ScalingMode::FixedHorizontal { viewport_width },
                ..OrthographicProjection::default_3d()
            })
        }
    }
}

/// The colour is linear, but `bevy_gltf` takes it as sRGB, and a game's light must stay as it was.
fn spawn_light(light: &Light, mut entity: EntityWorldMut) {
    let (color, range) = (Color::srgb_from_array(light.color), light.range.into_option());
    let lumens = 4.0 * PI * light.intensity;
    match light.shape {
        LightShape::Directional => entity.insert(DirectionalLight {
            color,
            illuminance: light.intensity,
            ..Default::default()
        }),
        LightShape::Point => entity.insert(PointLight {
            color,
            intensity: lumens,
            range: range.unwrap_or(DEFAULT_RANGE),
            radius: 0.0,
            ..Default::default()
        }),
        LightShape::Spot { inner_angle, outer_angle } => entity.insert(SpotLight {
            color,
            intensity: lumens,
            range: range.unwrap_or(DEFAULT_RANGE),
            radius: range.unwrap_or(0.0),
            inner_angle,
            outer_angle,
            ..Default::default()
        }),
    };
    insert_some(&mut entity, text(&light.name).map(Name::new));
    insert_some(&mut entity, extras(&light.extras));
}

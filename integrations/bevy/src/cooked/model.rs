//! The loader of a cooked model, which gives a `Gltf` with the labels that `bevy_gltf` would.

use super::{
    Services, animation,
    hierarchy::{AnimatedTrees, node_name},
    locked::{Locked, Wanted, named},
    material::Variant,
    mesh::{self, MeshOptions},
    scene::{Scenes, transform},
    texels::complete,
    textures::{Images, Textures},
};
use crate::{directory::name_of, lock, tracker::Tracker};
use bevy_app::App;
use bevy_asset::{Asset, AssetLoader, Assets, Handle, LoadContext, io::Reader};
use bevy_ecs::error::{BevyError, Result};
use bevy_gltf::{
    DefaultGltfImageSampler, Gltf, GltfAssetLabel, GltfExtras, GltfLoader, GltfLoaderSettings,
    GltfMaterial, GltfMesh, GltfNode, GltfPlugin, GltfPrimitive, GltfSkin,
    GltfSkinnedMeshBoundsPolicy, convert_coordinates::GltfConvertCoordinates,
    extensions::GltfExtensionHandlers,
};
use bevy_math::{Mat4, Vec3};
use bevy_mesh::{MeshVertexAttribute, skinning::SkinnedMeshInverseBindposes};
use bevy_pbr::{PbrPlugin, StandardMaterial};
use bevy_platform::collections::{HashMap, HashSet};
use bevy_reflect::TypePath;
use lip::{ItemId, Ref};
use lip_assets::{Extension, Material, Mesh, Model, Primitive};
use std::sync::{Arc, Once};
use tracing::warn;

#[derive(TypePath)]
pub(super) struct ModelLoader {
    services: Services,
    /// Bevy's own loader, with the settings of the game's `GltfPlugin`.
    plain: GltfLoader,
    has_standard_materials: bool,
}

/// One model with its settings, for the code that converts its parts.
pub(super) struct Parts<'a> {
    pub(super) model: &'a Model,
    pub(super) items: &'a Locked,
    pub(super) settings: &'a GltfLoaderSettings,
    pub(super) coordinates: GltfConvertCoordinates,
    pub(super) skinned_bounds: GltfSkinnedMeshBoundsPolicy,
    pub(super) has_standard_materials: bool,
    pub(super) trees: AnimatedTrees,
    mesh_indices: HashMap<Ref<Mesh>, usize>,
    material_indices: HashMap<Ref<Material>, usize>,
}

impl AssetLoader for ModelLoader {
    type Asset = Gltf;
    type Settings = GltfLoaderSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &GltfLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Gltf> {
        let Services { source, fetcher, streamed, .. } = &self.services;
        if !source.is_cooked(context.path()) {
            return Ok(self.plain.load(reader, settings, context).await?);
        }
        self.warn_of_extension_handlers().await;
        let name = name_of(context.path().path()).into_owned();
        let (this, tracker) = (named::<Model>(&name), source.trackers().get(&name));
        let items = fetcher.fetch(Wanted::Model(name), &tracker, streamed.is_none()).await?;
        let (gltf, mut images) = self.convert(&items[this], &items, settings, &tracker, context)?;
        drop(items);
        complete(&mut images.partial, fetcher, &tracker).await?;
        for (label, image) in images.labels.into_iter().zip(images.partial) {
            context.add_labeled_asset(label, image.finish()?);
        }
        Ok(gltf)
    }
}

impl ModelLoader {
    /// None if the app has no `GltfPlugin`, and so none of the types of assets that this makes.
    pub(super) fn new(app: &App, services: Services) -> Option<Self> {
        let plugin = *app.get_added_plugins::<GltfPlugin>().first()?;
        let is_turned_off = app
            .get_added_plugins::<PbrPlugin>()
            .iter()
            .any(|it| !it.gltf_enable_standard_materials);
        let world = app.world();
        let plain = GltfLoader {
            supported_compressed_formats: services.formats,
            custom_vertex_attributes: plugin.custom_vertex_attributes.clone(),
            default_sampler: world.get_resource::<DefaultGltfImageSampler>()?.get_internal(),
            default_convert_coordinates: plugin.convert_coordinates,
            extensions: world.get_resource::<GltfExtensionHandlers>()?.0.clone(),
            default_skinned_mesh_bounds_policy: plugin.skinned_mesh_bounds_policy,
        };
        let has_standard_materials =
            world.contains_resource::<Assets<StandardMaterial>>() && !is_turned_off;
        Some(Self { services, plain, has_standard_materials })
    }

    /// Bevy makes standard materials with a handler of its own, whose work this loader does.
    async fn warn_of_extension_handlers(&self) {
        static WARNING: Once = Once::new();
        if self.plain.extensions.read().await.len() > usize::from(self.has_standard_materials) {
            WARNING.call_once(|| {
                warn!(
                    "a `GltfExtensionHandler` does not run for cooked models\n  \
                     give those that need it `importer = \"raw\"` in lip-cook.toml"
                );
            });
        }
    }

    fn convert(
        &self,
        model: &Model,
        items: &Locked,
        settings: &GltfLoaderSettings,
        tracker: &Arc<Tracker>,
        context: &mut LoadContext,
    ) -> Result<(Gltf, Images)> {
        let ids =
            model.meshes.iter().map(|it| it.id()).chain(model.materials.iter().map(|it| it.id()));
        if ids.chain(model.animations.iter().map(|it| it.id())).any(|id| id == ItemId::NULL) {
            return Err("the model lists a null mesh, material or animation".into());
        }
        let animations = model.animations.iter().filter(|_| settings.load_animations);
        let animations: Vec<_> = animations.map(|&it| &items[it]).collect();
        let parts = Parts {
            model,
            items,
            settings,
            coordinates: settings
                .convert_coordinates
                .unwrap_or(self.plain.default_convert_coordinates),
            skinned_bounds: settings
                .skinned_mesh_bounds_policy
                .unwrap_or(self.plain.default_skinned_mesh_bounds_policy),
            has_standard_materials: self.has_standard_materials,
            trees: AnimatedTrees::new(model, &animations)?,
            mesh_indices: model.meshes.iter().copied().zip(0..).collect(),
            material_indices: model.materials.iter().copied().zip(0..).collect(),
        };
        let default_sampler = settings.default_sampler.clone();
        let default_sampler =
            default_sampler.unwrap_or_else(|| lock(&self.plain.default_sampler).clone());
        let (services, images) = (&self.services, Images::default());
        let mut textures = Textures { services, items, tracker, settings, default_sampler, images };

        // Image files go first, so that they are read while the rest is converted.
        let mut materials = Vec::new();
        if !settings.load_materials.is_empty() {
            textures.add_numbered(model, context)?;
            for index in 0..model.materials.len() {
                let variant = Variant { index: Some(index), is_mirrored: false };
                materials.push(parts.add_material(variant, &mut textures, context)?);
            }
        }
        let meshes = parts.add_meshes(&materials, &self.plain.custom_vertex_attributes, context)?;
        let clips = animations.iter().enumerate().map(|(index, animation)| {
            let label = GltfAssetLabel::Animation(index).to_string();
            context.add_labeled_asset(label, animation::convert(animation, &parts.trees))
        });
        let clips: Vec<_> = clips.collect();
        let (nodes, skins) = parts.add_nodes_and_skins(&meshes, context)?;

        let (mut builder, mut scenes) = (Scenes::default(), Vec::new());
        for index in 0..model.scenes.len() {
            let label = GltfAssetLabel::Scene(index).to_string();
            scenes.push(context.labeled_asset_scope(label, |it| builder.build(index, &parts, it))?);
        }
        builder.materials.insert(Variant { index: None, is_mirrored: false });
        for variant in builder.materials {
            if variant.is_mirrored || variant.index.is_none_or(|index| index >= materials.len()) {
                parts.add_material(variant, &mut textures, context)?;
            }
        }

        let gltf = Gltf {
            default_scene: model
                .default_scene
                .as_ref()
                .map(|&index| scenes[index as usize].clone()),
            named_scenes: by_name(model.scenes.iter().map(|it| &*it.name), &scenes),
            named_meshes: by_name(model.meshes.iter().map(|&it| &*items[it].name), &meshes),
            named_materials: by_name(
                model.materials.iter().map(|&it| &*items[it].name),
                &materials,
            ),
            named_nodes: by_name(model.nodes.iter().map(|it| &*it.name), &nodes),
            named_skins: by_name(model.skins.iter().map(|it| &*it.name), &skins),
            named_animations: by_name(animations.iter().map(|it| &*it.name), &clips),
            scenes,
            meshes,
            materials,
            nodes,
            skins,
            animations: clips,
            source: None,
        };
        if settings.include_source {
            warn!("{} is cooked, so its `Gltf` has no `source`", context.path());
        }
        Ok((gltf, textures.images))
    }
}

impl Parts<'_> {
    pub(super) fn mesh_index(&self, mesh: Ref<Mesh>) -> Result<usize> {
        Ok(*self.mesh_indices.get(&mesh).ok_or("a node has a mesh that its model does not list")?)
    }

    /// None for the default material.
    pub(super) fn material_index(&self, material: Ref<Material>) -> Result<Option<usize>> {
        match self.material_indices.get(&material) {
            None if !material.is_null() => {
                Err("a mesh has a material that its model does not list".into())
            }
            index => Ok(index.copied()),
        }
    }

    fn add_material(
        &self,
        variant: Variant,
        textures: &mut Textures,
        context: &mut LoadContext,
    ) -> Result<Handle<GltfMaterial>> {
        let default = Material::default();
        let mut material =
            variant.index.map_or(&default, |it| &self.items[self.model.materials[it]]);
        if self.settings.load_materials.is_empty() {
            material = &default;
        }
        variant.add(material, self.has_standard_materials, textures, context)
    }

    fn add_meshes(
        &self,
        materials: &[Handle<GltfMaterial>],
        custom_attributes: &HashMap<Box<str>, MeshVertexAttribute>,
        context: &mut LoadContext,
    ) -> Result<Vec<Handle<GltfMesh>>> {
        let skinned_nodes = self.model.nodes.iter().filter(|node| node.skin.as_ref().is_some());
        let skinned: HashSet<_> = skinned_nodes.map(|node| node.mesh).collect();
        let mut handles = Vec::new();
        for (index, &this) in self.model.meshes.iter().enumerate() {
            let options = MeshOptions {
                usage: self.settings.load_meshes,
                custom_attributes,
                is_turned: self.coordinates.rotate_meshes,
                has_skin: skinned.contains(&this),
            };
            let mesh = &self.items[this];
            let mut primitives = Vec::new();
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                let label = primitive_label(index, number, primitive);
                let converted = self.convert_primitive(mesh, primitive, options);
                let converted = converted.map_err(|error| format!("{label}: {error}"))?;
                let number = source_index(number, primitive);
                let name = if mesh.name.is_empty() { "Mesh" } else { &mesh.name };
                let material = self.material_index(primitive.material)?;
                primitives.push(GltfPrimitive {
                    index: number,
                    parent_mesh_index: index,
                    name: if mesh.primitives.len() > 1 {
                        format!("{name}.{number}")
                    } else {
                        name.into()
                    },
                    mesh: context.add_labeled_asset(label.to_string(), converted),
                    material: material.and_then(|index| materials.get(index)).cloned(),
                    extras: extras(&primitive.extras),
                    material_extras: self
                        .items
                        .get(primitive.material)
                        .and_then(|it| extras(&it.extras)),
                });
            }
            let name = name_or(&mesh.name, "GltfMesh", index);
            let mesh = GltfMesh { index, name, primitives, extras: extras(&mesh.extras) };
            handles.push(context.add_labeled_asset(mesh.asset_label().to_string(), mesh));
        }
        Ok(handles)
    }

    fn convert_primitive(
        &self,
        mesh: &Mesh,
        primitive: &Primitive,
        options: MeshOptions,
    ) -> Result<bevy_mesh::Mesh, String> {
        let geometry = self.items.get(primitive.geometry).ok_or("it has no geometry")?;
        let mut converted = mesh::convert(primitive, geometry, options)?;
        if !geometry.targets.is_empty() && !mesh.target_names.is_empty() {
            converted.set_morph_target_names(
                mesh.target_names.iter().map(|it| it.to_string()).collect(),
            );
        }
        if options.has_skin
            && self.skinned_bounds == GltfSkinnedMeshBoundsPolicy::Dynamic
            && let Err(error) = converted.generate_skinned_mesh_bounds()
        {
            warn!("the mesh {:?} gets no bounds that follow its skin: {error}", mesh.name);
        }
        Ok(converted)
    }

    fn add_nodes_and_skins(
        &self,
        meshes: &[Handle<GltfMesh>],
        context: &mut LoadContext,
    ) -> Result<(Vec<Handle<GltfNode>>, Vec<Handle<GltfSkin>>)> {
        let labels =
            (0..self.model.nodes.len()).map(|index| GltfAssetLabel::Node(index).to_string());
        let nodes: Vec<Handle<GltfNode>> = labels.map(|it| context.get_label_handle(it)).collect();
        let turn =
            if self.coordinates.rotate_meshes { Vec3::new(-1.0, 1.0, -1.0) } else { Vec3::ONE };
        let mut skins = Vec::new();
        for (index, skin) in self.model.skins.iter().enumerate() {
            let matrices = skin.joints.iter().map(|it| Mat4::from_cols_array(&it.inverse_bind));
            let matrices = Vec::from_iter(matrices.map(|matrix| matrix * Mat4::from_scale(turn)));
            let label = GltfAssetLabel::InverseBindMatrices(index).to_string();
            let skin = GltfSkin {
                index,
                name: name_or(&skin.name, "GltfSkin", index),
                joints: skin
                    .joints
                    .iter()
                    .map(|joint| nodes[joint.node as usize].clone())
                    .collect(),
                inverse_bind_matrices: context
                    .add_labeled_asset(label, SkinnedMeshInverseBindposes::from(matrices)),
                extras: extras(&skin.extras),
            };
            skins.push(context.add_labeled_asset(skin.asset_label().to_string(), skin));
        }
        for (index, node) in self.model.nodes.iter().enumerate() {
            let mesh = (!node.mesh.is_null()).then(|| self.mesh_index(node.mesh)).transpose()?;
            let node = GltfNode {
                index,
                name: node_name(self.model, index).into(),
                children: node
                    .children
                    .iter()
                    .map(|&child| nodes[child as usize].clone())
                    .collect(),
                mesh: mesh.map(|index| meshes[index].clone()),
                skin: node.skin.as_ref().map(|&index| skins[index as usize].clone()),
                transform: transform(&node.transform),
                is_animation_root: self.trees.is_root(index),
                extras: extras(&node.extras),
            };
            context.add_labeled_asset(node.asset_label().to_string(), node);
        }
        Ok((nodes, skins))
    }
}

pub(super) fn primitive_label(mesh: usize, number: usize, primitive: &Primitive) -> GltfAssetLabel {
    GltfAssetLabel::Primitive { mesh, primitive: source_index(number, primitive) }
}

/// A primitive's index in its glTF file, which differs if the cooker has left an earlier one out.
fn source_index(number: usize, primitive: &Primitive) -> usize {
    match primitive.extensions.get("gltf.index") {
        Some(Extension::Numbers(numbers)) if let [index] = numbers[..] => index as usize,
        _ => number,
    }
}

pub(super) fn extras(json: &str) -> Option<GltfExtras> {
    (!json.is_empty()).then(|| GltfExtras { value: json.into() })
}

fn name_or(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind}{index}") } else { name.into() }
}

fn by_name<'a, A: Asset>(
    names: impl Iterator<Item = &'a str>,
    handles: &[Handle<A>],
) -> HashMap<Box<str>, Handle<A>> {
    let named = names.zip(handles).filter(|(name, _)| !name.is_empty());
    named.map(|(name, handle)| (name.into(), handle.clone())).collect()
}

//! The loader of a cooked model, which gives a `Gltf` with the labels that `bevy_gltf` would.

use super::{
    Services, animation,
    hierarchy::AnimatedTrees,
    locked::{Locked, Wanted, named},
    material::Variant,
    parts::Parts,
    scene::Scenes,
    texels::complete,
    textures::{Images, Textures},
};
use crate::{directory::name_of, lock, tracker::Tracker};
use bevy_app::App;
use bevy_asset::{Asset, AssetLoader, Assets, Handle, LoadContext, io::Reader};
use bevy_ecs::error::{BevyError, Result};
use bevy_gltf::{
    DefaultGltfImageSampler, Gltf, GltfAssetLabel, GltfLoader, GltfLoaderSettings, GltfPlugin,
    extensions::GltfExtensionHandlers,
};
use bevy_pbr::{PbrPlugin, StandardMaterial};
use bevy_platform::collections::HashMap;
use bevy_reflect::TypePath;
use lip::ItemId;
use lip_assets::Model;
use std::sync::{Arc, Once};
use tracing::warn;

#[derive(TypePath)]
pub(super) struct ModelLoader {
    services: Services,
    /// Bevy's own loader, with the settings of the game's `GltfPlugin`.
    plain: GltfLoader,
    has_standard_materials: bool,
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
    /// Gives `None` if the app has no `GltfPlugin`, which registers the asset types that this
    /// loader makes.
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

fn by_name<'a, A: Asset>(
    names: impl Iterator<Item = &'a str>,
    handles: &[Handle<A>],
) -> HashMap<Box<str>, Handle<A>> {
    let named = names.zip(handles).filter(|(name, _)| !name.is_empty());
    named.map(|(name, handle)| (name.into(), handle.clone())).collect()
}

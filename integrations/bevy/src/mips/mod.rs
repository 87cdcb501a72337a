//! Mip streaming: ties Bevy's images and materials to LIP's streamer.

mod demand;
mod gpu;
mod materials;

use crate::{LipLoader, LipSystems, loader::Step};
use async_channel::{Receiver, Sender};
use bevy_app::{App, PostUpdate, PreUpdate};
use bevy_asset::{AssetEvent, AssetEventSystems, AssetId, AssetPath, AssetServer, Assets};
use bevy_camera::visibility::VisibilitySystems;
use bevy_ecs::prelude::*;
use bevy_image::{CompressedImageFormats, Image, ImageSampler};
use bevy_pbr::{Material, MaterialExtension};
use bevy_platform::collections::{HashMap, HashSet};
use gpu::{Change, Changes};
use lip_assets::{MipStats, MipStreamer, Texture};
use lip_stream::{Handle, Loader};
use materials::{Extended, Inspector, Plain};
use wgpu_types::TextureUsages;

/// Keeps the most useful mip levels on the GPU, within [`LipPlugin::mip_budget`](crate::LipPlugin::mip_budget).
///
/// The textures of cooked models stream, and so does an image that is loaded as `streamed://wall.png`.
/// Such an `Image` has its size and no `data`. Each frame measures how large it appears on the
/// visible meshes whose material has it.
#[derive(Resource)]
pub struct MipStreaming {
    streamer: MipStreamer,
    images: StreamedImages,
    new_images: Receiver<NewImage>,
    /// Each image keeps its texture loaded.
    textures: HashMap<AssetId<Image>, (Handle<Texture>, ImageSampler)>,
    changes: Changes,
    /// The images whose GPU texture has been replaced since the last frame.
    replaced: HashSet<AssetId<Image>>,
}

/// How loaders tell [`MipStreaming`] of the images that they have made.
#[derive(Clone)]
pub(crate) struct StreamedImages(Sender<NewImage>);

struct NewImage {
    path: AssetPath<'static>,
    texture: Handle<Texture>,
    sampler: ImageSampler,
}

impl StreamedImages {
    pub(crate) fn add(
        &self,
        path: AssetPath<'static>,
        texture: Handle<Texture>,
        sampler: ImageSampler,
    ) {
        _ = self.0.try_send(NewImage { path, texture, sampler });
    }
}

impl MipStreaming {
    /// Changes the budget. The next frame frees what is over it.
    pub fn set_budget(&mut self, bytes: u64) {
        self.streamer.set_budget(bytes);
    }

    /// Says that an image's longer side covers this many pixels in this frame, for a use that the
    /// plugin cannot measure.
    pub fn appears(&mut self, image: impl Into<AssetId<Image>>, pixels: f32) {
        if let Some((texture, _)) = self.textures.get(&image.into()) {
            self.streamer.appears(texture.reference(), pixels);
        }
    }

    /// The finest level of an image that is on the GPU, where 0 is the full size.
    pub fn first_level(&self, image: impl Into<AssetId<Image>>) -> Option<u32> {
        self.streamer.first_level(self.textures.get(&image.into())?.0.reference())
    }

    /// The number of streamed textures, and the GPU memory that they take.
    #[must_use]
    pub fn stats(&self) -> MipStats {
        self.streamer.stats()
    }

    pub(crate) fn images(&self) -> StreamedImages {
        self.images.clone()
    }
}

/// Adds a game's own materials to mip streaming.
pub trait MipApp {
    /// Streams the images that `M` has in fields with `#[dependency]`, and shows their hot reloads.
    /// `StandardMaterial` needs no call.
    fn stream_mips_of<M: Material>(&mut self) -> &mut Self;

    /// Does what `stream_mips_of` does, for both parts of an `ExtendedMaterial<B, E>`.
    fn stream_mips_of_extended<B: Material, E: MaterialExtension>(&mut self) -> &mut Self;
}

impl MipApp for App {
    fn stream_mips_of<M: Material>(&mut self) -> &mut Self {
        add_material::<Plain<M>>(self)
    }

    fn stream_mips_of_extended<B: Material, E: MaterialExtension>(&mut self) -> &mut Self {
        add_material::<Extended<B, E>>(self)
    }
}

fn add_material<I: Inspector>(app: &mut App) -> &mut App {
    let exists =
        || resource_exists::<Assets<I::Material>>.and_then(resource_exists::<Assets<Image>>);
    let measure = demand::measure::<I>
        .after(VisibilitySystems::CheckVisibility)
        .after(demand::measure_meshes);
    app.add_systems(PreUpdate, rebind::<I>.after(LipSystems).run_if(exists()))
        .add_systems(PostUpdate, measure.run_if(exists().and_then(resource_exists::<MipStreaming>)))
}

pub(crate) fn build(app: &mut App, loader: &mut Loader, budget: u64) {
    let streamer = MipStreamer::new(loader, budget).expect("a new storage has room for hooks");
    let (sender, new_images) = async_channel::unbounded();
    let (images, (textures, changes, replaced)) = (StreamedImages(sender), Default::default());
    app.insert_resource(MipStreaming { streamer, images, new_images, textures, changes, replaced })
        .init_resource::<demand::UvScales>()
        // Fetches lock the pieces that they need before the streamer releases those.
        .add_systems(PreUpdate, stream.after(Step::Collect).in_set(LipSystems))
        .add_systems(PostUpdate, demand::measure_meshes.after(AssetEventSystems));
}

pub(crate) fn connect_renderer(app: &mut App, formats: CompressedImageFormats) {
    if gpu::build(app, formats) {
        app.world_mut().resource_mut::<MipStreaming>().changes.has_renderer = true;
    }
}

fn stream(
    mut mips: ResMut<MipStreaming>,
    mut loader: ResMut<LipLoader>,
    mut events: MessageReader<AssetEvent<Image>>,
    assets: Res<AssetServer>,
) {
    let MipStreaming { streamer, new_images, textures, changes, replaced, .. } = &mut *mips;
    for event in events.read() {
        if let AssetEvent::Unused { id } = *event
            && textures.remove(&id).is_some()
        {
            changes.push(Change::Unbind(id));
        }
    }
    replaced.clear();
    if std::mem::take(&mut changes.has_lost_device) {
        streamer.reload_all(&loader, changes);
        for (&image, (texture, sampler)) in textures.iter() {
            changes.push(Change::Bind {
                image,
                texture: texture.reference(),
                sampler: sampler.clone(),
            });
        }
    }
    while let Ok(NewImage { path, texture, sampler }) = new_images.try_recv() {
        let ids = assets.get_path_ids(path).into_iter();
        for image in ids.filter_map(|id| id.try_typed::<Image>().ok()) {
            changes.push(Change::Bind {
                image,
                texture: texture.reference(),
                sampler: sampler.clone(),
            });
            textures.insert(image, (texture.clone(), sampler.clone()));
            replaced.insert(image);
        }
    }
    streamer.update(&mut loader, changes);
    let changed = std::mem::take(&mut changes.changed);
    if !changed.is_empty() {
        let images =
            textures.iter().filter(|(_, (texture, _))| changed.contains(&texture.reference()));
        replaced.extend(images.map(|(&image, _)| image));
    }
}

/// Marks the materials whose images have new GPU textures as changed, so that Bevy binds those.
fn rebind<I: Inspector>(
    mut materials: ResMut<Assets<I::Material>>,
    mut events: MessageReader<AssetEvent<Image>>,
    images: Res<Assets<Image>>,
    mips: Option<Res<MipStreaming>>,
) {
    let reloaded = events.read().filter_map(|event| match *event {
        AssetEvent::Modified { id } => Some(id),
        _ => None,
    });
    let gets_a_new_texture = |&id: &AssetId<Image>| {
        images
            .get(id)
            .is_some_and(|it| !it.texture_descriptor.usage.contains(TextureUsages::COPY_DST))
    };
    let mut replaced: HashSet<_> = reloaded.filter(gets_a_new_texture).collect();
    replaced.extend(mips.iter().flat_map(|it| &it.replaced));
    if replaced.is_empty() {
        return;
    }
    let stale = materials.iter().filter(|(_, material)| {
        let mut is_stale = false;
        I::for_each_image(material, |image| is_stale |= replaced.contains(&image));
        is_stale
    });
    for id in Vec::from_iter(stale.map(|(id, _)| id)) {
        materials.get_mut(id).map(|material| material.into_inner());
    }
}

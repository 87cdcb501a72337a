//! Carries the streamer's decisions to the render world, and applies them to the GPU there.

use super::MipStreaming;
use crate::cooked::format;
use bevy_app::App;
use bevy_asset::AssetId;
use bevy_ecs::prelude::*;
use bevy_image::{CompressedImageFormats, Image, ImageSampler};
use bevy_platform::collections::{HashMap, HashSet};
use bevy_render::{
    ExtractSchedule, MainWorld, Render, RenderApp, RenderStartup, RenderSystems,
    render_asset::RenderAssets,
    render_resource::{self, DefaultImageSampler, Sampler},
    renderer::{RenderDevice, RenderQueue},
    texture::GpuImage,
};
use lip::Ref;
use lip_assets::{Region, Texture, TextureLayout, TextureUploader};
use wgpu_types::{Extent3d, Origin3d, TexelCopyBufferLayout};

pub(super) enum Change {
    /// Makes a texture, and copies the levels that it shares with its previous allocation.
    Allocate {
        texture: Ref<Texture>,
        layout: TextureLayout,
        first_level: u32,
    },
    Upload {
        texture: Ref<Texture>,
        region: Region,
        bytes: Vec<u8>,
    },
    Show {
        texture: Ref<Texture>,
        first_level: u32,
    },
    Destroy(Ref<Texture>),
    Bind {
        image: AssetId<Image>,
        texture: Ref<Texture>,
        sampler: ImageSampler,
    },
    Unbind(AssetId<Image>),
}

/// What the main world has decided since the last extraction.
#[derive(Default)]
pub(super) struct Changes {
    /// Whether the app has a renderer. Without one nothing is queued, since nothing would drain the
    /// queue.
    pub(super) has_renderer: bool,
    /// Set when the renderer has started again, with none of the textures.
    pub(super) has_lost_device: bool,
    queue: Vec<Change>,
    /// The textures that get another view.
    pub(super) changed: HashSet<Ref<Texture>>,
}

impl Changes {
    pub(super) fn push(&mut self, change: Change) {
        if let Change::Allocate { texture, .. } | Change::Show { texture, .. } = change {
            self.changed.insert(texture);
        }
        if self.has_renderer {
            self.queue.push(change);
        }
    }
}

impl TextureUploader for Changes {
    fn create(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        self.resize(texture, layout, first_level);
    }

    fn resize(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        self.push(Change::Allocate { texture, layout: *layout, first_level });
    }

    fn upload(&mut self, texture: Ref<Texture>, region: &Region, bytes: &[u8]) {
        self.push(Change::Upload { texture, region: *region, bytes: bytes.into() });
    }

    fn show(&mut self, texture: Ref<Texture>, first_level: u32) {
        self.push(Change::Show { texture, first_level });
    }

    fn destroy(&mut self, texture: Ref<Texture>) {
        self.push(Change::Destroy(texture));
    }
}

#[derive(Resource)]
struct GpuTextures {
    formats: CompressedImageFormats,
    has_lost_device: bool,
    queue: Vec<Change>,
    textures: HashMap<Ref<Texture>, GpuTexture>,
    images: HashMap<AssetId<Image>, (Ref<Texture>, Sampler)>,
}

struct GpuTexture {
    texture: render_resource::Texture,
    descriptor: format::Descriptor,
    layout: TextureLayout,
    /// The finest level that has memory.
    first_level: u32,
    /// The finest level that has its texels.
    shown: Option<u32>,
}

/// Returns whether the app has a renderer.
pub(super) fn build(app: &mut App, formats: CompressedImageFormats) -> bool {
    let Some(renderer) = app.get_sub_app_mut(RenderApp) else { return false };
    let (queue, textures, images) = Default::default();
    renderer
        .insert_resource(GpuTextures { formats, has_lost_device: false, queue, textures, images })
        .add_systems(RenderStartup, forget_the_old_device)
        .add_systems(ExtractSchedule, extract)
        .add_systems(
            Render,
            apply.after(RenderSystems::ExtractCommands).before(RenderSystems::PrepareAssets),
        );
    true
}

fn extract(mut main_world: ResMut<MainWorld>, mut gpu: ResMut<GpuTextures>) {
    let changes = &mut main_world.resource_mut::<MipStreaming>().into_inner().changes;
    changes.has_lost_device |= std::mem::take(&mut gpu.has_lost_device);
    gpu.queue.append(&mut changes.queue);
}

fn forget_the_old_device(mut gpu: ResMut<GpuTextures>) {
    gpu.has_lost_device = !gpu.textures.is_empty() || !gpu.images.is_empty();
    gpu.textures.clear();
    gpu.images.clear();
}

fn apply(
    mut gpu: ResMut<GpuTextures>,
    mut gpu_images: ResMut<RenderAssets<GpuImage>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    default_sampler: Res<DefaultImageSampler>,
) {
    let GpuTextures { formats, queue: changes, textures, images, .. } = &mut *gpu;
    let mut changed = HashSet::new();
    for change in changes.drain(..) {
        match change {
            Change::Allocate { texture, layout, first_level } => {
                let old = textures.remove(&texture);
                // The loader of each image has refused a texture that this GPU cannot have.
                let Ok(descriptor) = format::descriptor(&layout, first_level, *formats) else {
                    continue;
                };
                let made = device.create_texture(&descriptor);
                let mut new =
                    GpuTexture { texture: made, descriptor, layout, first_level, shown: None };
                old.inspect(|old| new.copy_shared_levels(old, &device, &queue));
                textures.insert(texture, new);
                changed.insert(texture);
            }
            Change::Upload { texture, region, bytes } => {
                textures.get(&texture).inspect(|it| it.upload(&region, &bytes, &queue));
            }
            Change::Show { texture, first_level } => {
                textures.entry(texture).and_modify(|it| it.shown = Some(first_level));
                changed.insert(texture);
            }
            // The texture's images keep the old texels until a new version is shown.
            Change::Destroy(texture) => _ = textures.remove(&texture),
            Change::Bind { image, texture, sampler } => {
                let sampler = match sampler {
                    ImageSampler::Default => Sampler::clone(&default_sampler),
                    ImageSampler::Descriptor(it) => device.create_sampler(&it.as_wgpu()),
                };
                textures
                    .get(&texture)
                    .and_then(|it| it.image(&sampler))
                    .map(|it| gpu_images.insert(image, it));
                images.insert(image, (texture, sampler));
            }
            Change::Unbind(image) => {
                images.remove(&image);
                gpu_images.remove(image);
            }
        }
    }
    if changed.is_empty() {
        return;
    }
    for (&image, (texture, sampler)) in images.iter().filter(|(_, it)| changed.contains(&it.0)) {
        if let Some(gpu_image) = textures.get(texture).and_then(|it| it.image(sampler)) {
            gpu_images.insert(image, gpu_image);
        }
    }
}

impl GpuTexture {
    /// The size of a level in whole blocks.
    fn physical_size(&self, level: u32) -> Extent3d {
        let [width, height, depth_or_array_layers] = self.layout.extent(level);
        Extent3d { width, height, depth_or_array_layers }.physical_size(self.descriptor.format)
    }

    /// Levels that are still arriving are copied too, since some of their pieces may be there.
    fn copy_shared_levels(&mut self, old: &Self, device: &RenderDevice, queue: &RenderQueue) {
        self.shown = old.shown.map(|shown| shown.max(self.first_level));
        let mut encoder = device.create_command_encoder(&Default::default());
        for level in self.first_level.max(old.first_level)..self.layout.levels {
            let (mut from, mut to) = (old.texture.as_image_copy(), self.texture.as_image_copy());
            from.mip_level = level - old.first_level;
            to.mip_level = level - self.first_level;
            encoder.copy_texture_to_texture(from, to, self.physical_size(level));
        }
        // A later upload must not be overwritten, and uploads go before all that is submitted with them.
        queue.submit([encoder.finish()]);
    }

    fn upload(&self, region: &Region, bytes: &[u8], queue: &RenderQueue) {
        let mut place = self.texture.as_image_copy();
        place.mip_level = region.level - self.first_level;
        place.origin = Origin3d { x: 0, y: region.y, z: region.layer };
        let bytes_per_row = Some(self.layout.format.row_size(region.width) as u32);
        let rows = TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        let size =
            Extent3d { width: region.width, height: region.height, depth_or_array_layers: 1 };
        queue.write_texture(place, bytes, rows, size.physical_size(self.descriptor.format));
    }

    /// What a material samples, once there is a level to show.
    fn image(&self, sampler: &Sampler) -> Option<GpuImage> {
        let mut view = format::view(&self.layout).unwrap_or_default();
        view.base_mip_level = self.shown?.saturating_sub(self.first_level);
        Some(GpuImage {
            texture: self.texture.clone(),
            texture_view: self.texture.create_view(&view),
            sampler: sampler.clone(),
            texture_descriptor: self.descriptor.clone(),
            texture_view_descriptor: Some(view),
            had_data: false,
        })
    }
}

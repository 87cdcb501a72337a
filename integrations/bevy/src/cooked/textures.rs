//! Gives each texture of a model an image: a labelled one, or the asset of its own file.

use super::{
    STREAMED, Services,
    locked::Locked,
    texels::{PartialImage, empty_image},
};
use crate::tracker::Tracker;
use bevy_asset::{AssetPath, Handle, LoadContext};
use bevy_ecs::error::Result;
use bevy_gltf::{GltfAssetLabel, GltfLoaderSettings};
use bevy_image::{
    Image, ImageAddressMode, ImageFilterMode, ImageLoaderSettings, ImageSampler,
    ImageSamplerDescriptor,
};
use bevy_platform::collections::HashMap;
use lip::Ref;
use lip_assets::{Extension, Filter, Model, Sampler, Texture, TextureSlot, Wrap};
use std::sync::Arc;

pub(super) struct Textures<'a> {
    pub(super) services: &'a Services,
    pub(super) items: &'a Locked,
    pub(super) tracker: &'a Arc<Tracker>,
    pub(super) settings: &'a GltfLoaderSettings,
    pub(super) default_sampler: ImageSamplerDescriptor,
    pub(super) images: Images,
}

#[derive(Default)]
pub(super) struct Images {
    handles: HashMap<Ref<Texture>, Vec<(Sampler, Handle<Image>)>>,
    unnumbered: usize,
    /// The images within the model that lack texels, and the label of each.
    pub(super) partial: Vec<PartialImage>,
    pub(super) labels: Vec<String>,
}

impl Textures<'_> {
    /// Makes the textures that the cooker has numbered as their glTF file did.
    pub(super) fn add_numbered(&mut self, model: &Model, context: &mut LoadContext) -> Result {
        let numbered = model.extensions.iter().filter_map(|(name, extension)| match extension {
            Extension::Texture(slot) if !slot.texture.is_null() => {
                Some((name.strip_prefix("gltf.textures.")?.parse::<usize>().ok()?, slot))
            }
            _ => None,
        });
        let mut numbered = Vec::from_iter(numbered);
        numbered.sort_unstable_by_key(|&(index, _)| index);
        for (index, slot) in numbered {
            if self.items.file_of(slot.texture).is_none() {
                self.add(slot, GltfAssetLabel::Texture(index).to_string(), context)?;
            }
        }
        Ok(())
    }

    pub(super) fn image(
        &mut self,
        slot: Option<&TextureSlot>,
        context: &mut LoadContext,
    ) -> Result<Option<Handle<Image>>> {
        let Some(slot) = slot.filter(|it| !it.texture.is_null()) else { return Ok(None) };
        let mut known = self.images.handles.get(&slot.texture).into_iter().flatten();
        if let Some((_, handle)) = known.find(|(sampler, _)| *sampler == slot.sampler) {
            return Ok(Some(handle.clone()));
        }
        self.images.unnumbered += 1;
        self.add(slot, format!("ExtraTexture{}", self.images.unnumbered), context).map(Some)
    }

    fn add(
        &mut self,
        slot: &TextureSlot,
        label: String,
        context: &mut LoadContext,
    ) -> Result<Handle<Image>> {
        let sampler = ImageSampler::Descriptor(self.sampler(slot.sampler));
        let handle = match self.items.file_of(slot.texture) {
            Some(file) => self.load_file(slot.texture, file, sampler, context),
            None => self.add_labelled(slot.texture, label, sampler, context)?,
        };
        self.images.handles.entry(slot.texture).or_default().push((slot.sampler, handle.clone()));
        Ok(handle)
    }

    fn load_file(
        &self,
        texture: Ref<Texture>,
        file: &str,
        sampler: ImageSampler,
        context: &mut LoadContext,
    ) -> Handle<Image> {
        let mut path = AssetPath::from_path_buf(file.into());
        let mut size = self.items.get(texture).map_or(0, |it| it.layout.size_from(0));
        if self.services.streamed.is_some() {
            path = path.with_source(STREAMED);
            size = 0;
        }
        let trackers = self.services.source.trackers();
        self.tracker.add_need(path.clone(), trackers.get(file), size);
        let usage = self.settings.load_materials;
        let set = move |settings: &mut ImageLoaderSettings| {
            settings.sampler = sampler.clone();
            settings.asset_usage = usage;
        };
        let handle = context.load_builder().with_settings(set).load(path.clone());
        trackers.keep_while_loading(self.tracker.clone(), path);
        handle
    }

    fn add_labelled(
        &mut self,
        this: Ref<Texture>,
        label: String,
        sampler: ImageSampler,
        context: &mut LoadContext,
    ) -> Result<Handle<Image>> {
        let texture = &self.items[this];
        if self.services.streamed.is_some() {
            // The streamer finds the asset by its path, so its handle must be there first.
            let _handle = context.get_label_handle::<Image>(label.clone());
            let path = context.path().clone().with_label(label.clone());
            let image = self.services.streamed_image(path, this, texture, sampler, true)?;
            return Ok(context.add_labeled_asset(label, image));
        }
        let usage = self.settings.load_materials;
        let image = empty_image(&texture.layout, sampler, usage, self.services.formats)?;
        self.images.partial.push(PartialImage::new(image, texture, self.items)?);
        self.images.labels.push(label.clone());
        Ok(context.get_label_handle(label))
    }

    fn sampler(&self, own: Sampler) -> ImageSamplerDescriptor {
        let mut sampler = self.default_sampler.clone();
        if self.settings.override_sampler {
            return sampler;
        }
        [sampler.address_mode_u, sampler.address_mode_v] = own.wrap.map(|wrap| match wrap {
            Wrap::Repeat => ImageAddressMode::Repeat,
            Wrap::Mirror => ImageAddressMode::MirrorRepeat,
            Wrap::Clamp => ImageAddressMode::ClampToEdge,
        });
        // An anisotropic sampler must be linear throughout.
        if sampler.anisotropy_clamp == 1 {
            let mode = |filter: &Filter| match filter {
                Filter::Nearest => ImageFilterMode::Nearest,
                Filter::Linear => ImageFilterMode::Linear,
            };
            sampler.mag_filter = own.magnify.as_ref().map_or(sampler.mag_filter, mode);
            if let Some(minify) = own.minify.as_ref() {
                sampler.min_filter = mode(minify);
                sampler.mipmap_filter = own.mipmap.as_ref().map_or(ImageFilterMode::Nearest, mode);
            }
        }
        sampler
    }
}

//! The loader of a cooked image file.

use super::{
    STREAMED, Services,
    locked::{Wanted, named},
    texels::{PartialImage, complete, empty_image},
};
use crate::directory::name_of;
use bevy_asset::{AssetLoader, AssetPath, LoadContext, RenderAssetUsages, io::Reader};
use bevy_ecs::error::{BevyError, Result};
use bevy_image::{Image, ImageLoader, ImageLoaderSettings, ImageSampler};
use bevy_reflect::TypePath;
use lip::Ref;
use lip_assets::Texture;

#[derive(TypePath)]
pub(super) struct TextureLoader(pub(super) Services);

impl AssetLoader for TextureLoader {
    type Asset = Image;
    type Settings = ImageLoaderSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &ImageLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Image> {
        if !self.0.source.is_cooked(context.path()) {
            return Ok(ImageLoader::new(self.0.formats).load(reader, settings, context).await?);
        }
        let (services, path) = (&self.0, context.path());
        let streams = services.streamed.is_some() && path.source().as_str() == Some(STREAMED);
        if settings.array_layout.is_some() || settings.texture_format.is_some() {
            return Err("a cooked image takes no `array_layout` or `texture_format`\n  \
                give the file `importer = \"raw\"` in lip-cook.toml"
                .into());
        }
        let name = name_of(path.path()).into_owned();
        let (this, tracker) = (named::<Texture>(&name), services.source.trackers().get(&name));
        let arrived = services.fetcher.fetch(Wanted::Texture(name), &tracker, !streams).await?;
        let (texture, sampler) = (&arrived[this], settings.sampler.clone());
        if streams {
            tracker.set_remaining(0);
            return services.streamed_image(path.clone(), this, texture, sampler, settings.is_srgb);
        }
        let mut image =
            empty_image(&texture.layout, sampler, settings.asset_usage, services.formats)?;
        set_srgb(&mut image, settings.is_srgb);
        let mut images = [PartialImage::new(image, texture, &arrived)?];
        drop(arrived);
        complete(&mut images, &services.fetcher, &tracker).await?;
        let [image] = images;
        image.finish()
    }
}

/// Bevy's default is sRGB, so only `is_srgb: false` shows that the game overrides the cooker.
fn set_srgb(image: &mut Image, is_srgb: bool) {
    if !is_srgb {
        image.texture_descriptor.format = image.texture_descriptor.format.remove_srgb_suffix();
    }
}

impl Services {
    /// The asset at `path`, which stands for a texture that the mip streamer keeps on the GPU.
    pub(super) fn streamed_image(
        &self,
        path: AssetPath<'static>,
        this: Ref<Texture>,
        texture: &Texture,
        sampler: ImageSampler,
        is_srgb: bool,
    ) -> Result<Image> {
        let image = empty_image(
            &texture.layout,
            sampler.clone(),
            RenderAssetUsages::MAIN_WORLD,
            self.formats,
        )?;
        for level in 1..=texture.first_coarse_level() {
            super::format::descriptor(&texture.layout, level, self.formats)?;
        }
        if !is_srgb && image.texture_descriptor.format.is_srgb() {
            return Err("the image is cooked as a colour, and streams only as that\n  \
                give it a `texture.usage` in lip-cook.toml"
                .into());
        }
        if let Some(streamed) = &self.streamed {
            let load = self.source.trackers().requester().load_ref(this, Default::default());
            streamed.add(path, load, sampler);
        }
        Ok(image)
    }
}

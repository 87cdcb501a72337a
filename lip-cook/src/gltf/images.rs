//! Cooks the textures that a model's materials need from its images.
//!
//! An image in a separate file is cooked by its own step. All models share that texture if its
//! settings suit their use of it. Otherwise, and for an embedded image, the model's unit gets its
//! own texture.

use super::{
    cooker::ModelCooker,
    uri::{self, UriTarget},
};
use crate::texture::{self, TextureRequest, TextureSettings, Usage};
use anyhow::{Context, Result};
use lip::{Array, Ref, Str};
use lip_assets::{Alpha, Extension, Material, Texture, TextureSlot, UvTransform};
use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap, HashSet},
};

/// What a material does with an image.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ImageUse {
    /// The material uses the colours, and ignores alpha.
    Opaque,
    /// The material discards pixels whose alpha is below this cutoff.
    CutOut(f32),
    Blended,
    Data(Usage),
}

impl ImageUse {
    pub(super) fn base_color(material: &Material) -> Self {
        match material.alpha {
            Alpha::Opaque => Self::Opaque,
            Alpha::Mask { cutoff } => Self::CutOut(
                (cutoff / material.base_color[3].max(f32::MIN_POSITIVE)).clamp(0.0, 1.0),
            ),
            Alpha::Blend => Self::Blended,
        }
    }

    pub(super) fn usage(self) -> Usage {
        if let Self::Data(usage) = self { usage } else { Usage::Color }
    }
}

/// Adapts `settings` to an image with these `uses`, which all have the given usage. An alpha cutoff
/// that the user has set is kept.
pub(super) fn adapt_settings(
    mut settings: TextureSettings,
    usage: Usage,
    uses: &[ImageUse],
) -> TextureSettings {
    let mut with_alpha =
        uses.iter().filter(|it| matches!(it, ImageUse::CutOut(_) | ImageUse::Blended));
    match with_alpha.next().filter(|&first| with_alpha.clone().all(|it| it == first)) {
        Some(&ImageUse::CutOut(cutoff)) => {
            settings.alpha_cutoff = settings.alpha_cutoff.or(Some(cutoff))
        }
        Some(_) => settings.alpha_cutoff = settings.alpha_cutoff.or(Some(0.0)),
        None => settings.alpha_is_opacity &= with_alpha.next().is_some(),
    }
    settings.usage = Some(usage);
    settings
}

#[derive(Default)]
pub(super) struct Images {
    uses: HashMap<usize, Vec<ImageUse>>,
    /// The cooked texture for each image and usage, or `None` if the image cannot be decoded.
    textures: HashMap<(usize, Usage), Option<Ref<Texture>>>,
    /// The first texture of each image that has one.
    first_textures: HashMap<usize, Ref<Texture>>,
    /// The images that have been read for a material.
    read: HashSet<usize>,
    /// The first use of each of glTF's textures, which are pairs of an image and a sampler.
    slots: BTreeMap<usize, TextureSlot>,
}

impl Images {
    pub(super) fn note(&mut self, image: usize, used_as: ImageUse) {
        let uses = self.uses.entry(image).or_default();
        if !uses.contains(&used_as) {
            uses.push(used_as);
        }
    }

    pub(super) fn note_slot(&mut self, index: usize, slot: TextureSlot) {
        let plain = TextureSlot { tex_coord: 0, transform: UvTransform::default(), ..slot };
        self.slots.entry(index).or_insert(plain);
    }

    /// The model's extensions that let an engine name a texture by its index in the source.
    pub(super) fn numbered_slots(&self) -> impl Iterator<Item = (Str, Extension)> {
        let slots = self.slots.iter();
        slots.map(|(index, &slot)| {
            (format!("gltf.textures.{index}").into(), Extension::Texture(slot))
        })
    }
}

impl<'s> ModelCooker<'s, '_> {
    /// The texture for a usage that has been noted, or `None` if the image is left out.
    pub(super) fn texture(&mut self, image: usize, usage: Usage) -> Result<Option<Ref<Texture>>> {
        let mut uses = self.images.uses[&image].clone();
        // Occlusion often shares an image with roughness and metalness.
        let is_packed = usage == Usage::Gray && uses.contains(&ImageUse::Data(Usage::Mask));
        let usage = if is_packed { Usage::Mask } else { usage };
        if let Some(&known) = self.images.textures.get(&(image, usage)) {
            return Ok(known);
        }
        uses.retain(|it| it.usage() == usage);
        let texture = self.make_texture(image, usage, &uses)?;
        self.images.textures.insert((image, usage), texture);
        if let Some(texture) = texture {
            self.images.first_textures.entry(image).or_insert(texture);
        }
        Ok(texture)
    }

    fn make_texture(
        &mut self,
        image: usize,
        usage: Usage,
        uses: &[ImageUse],
    ) -> Result<Option<Ref<Texture>>> {
        let target = self.locate_image(image)?;
        let own: TextureSettings = match &target {
            Some(UriTarget::File(file)) if self.step.importer_of(file) == Some(texture::NAME) => {
                let own = self.step.settings_of(file, texture::NAME)?;
                if shared_texture_fits(file, &own, usage, uses) {
                    return Ok(Some(self.step.refer_named(file)));
                }
                own
            }
            _ => self.step.own_settings(texture::NAME)?,
        };
        let bytes = self.bytes_at(image, target)?;
        let name = match self.images.first_textures.contains_key(&image) {
            false => self.item_name(format_args!("Image{image}")),
            true => self.item_name(format_args!("Image{image}/{usage:?}")),
        };
        let label = format!("images[{image}]: ");
        let request = TextureRequest {
            name: &name,
            label: &label,
            settings: adapt_settings(own, usage, uses),
            guess: None,
        };
        let cooked = request.cook(self.step, &bytes);
        match cooked {
            Ok(texture) => Ok(Some(texture)),
            Err(error) => {
                self.warn(format_args!("images[{image}] is left out: {error:#}"));
                Ok(None)
            }
        }
    }

    fn locate_image(&mut self, image: usize) -> Result<Option<UriTarget>> {
        self.json["images"][image]["uri"]
            .as_str()
            .map(|uri| uri::locate(uri, self.step))
            .transpose()
    }

    pub(super) fn image_bytes(&mut self, image: usize) -> Result<Cow<'s, [u8]>> {
        let target = self.locate_image(image)?;
        self.bytes_at(image, target)
    }

    fn bytes_at(&mut self, image: usize, target: Option<UriTarget>) -> Result<Cow<'s, [u8]>> {
        self.images.read.insert(image);
        Ok(match target {
            Some(UriTarget::Inline(bytes)) => bytes.into(),
            Some(UriTarget::File(file)) => self.step.read_named(&file)?.into(),
            None => {
                let view = self.root.images[image]
                    .buffer_view
                    .context("it has neither a URI nor a buffer view")?;
                let bytes = self.source.view(view)?.1;
                // Count the bytes against the budget, since any number of images may share one
                // view.
                self.spend(bytes.len(), 1)?;
                bytes.into()
            }
        })
    }

    pub(super) fn textures_of_images(&mut self) -> Array<Ref<Texture>> {
        let textures = (0..self.root.images.len()).map(|image| {
            if !self.images.uses.contains_key(&image) && !self.images.read.contains(&image) {
                self.warn(format_args!("images[{image}] is left out, since no material uses it"));
            }
            self.images.first_textures.get(&image).copied().unwrap_or(Ref::NULL)
        });
        textures.collect()
    }
}

/// Whether the texture that a file's own step makes is right for these uses.
fn shared_texture_fits(file: &str, own: &TextureSettings, usage: Usage, uses: &[ImageUse]) -> bool {
    let cooked_as = own.usage.or(Usage::of_name(file)).unwrap_or(Usage::Color);
    let has_own_cutoff =
        matches!(uses, [ImageUse::CutOut(cutoff)] if *cutoff != TextureSettings::USUAL_CUTOFF);
    (cooked_as == usage || (cooked_as, usage) == (Usage::Mask, Usage::Gray))
        && (own.alpha_cutoff.is_some() || !has_own_cutoff)
}

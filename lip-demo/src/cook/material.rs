//! Cooks materials, textures and images.

use super::{
    cooker::Cooker,
    document::ABSENT,
    extensions::{BASISU, EMISSIVE_STRENGTH, TEXTURE_TRANSFORM, UNLIT, WEBP, extensions_of},
    objects::{Object, lookup, valid},
};
use crate::assets::{
    Alpha, Filter, Image, ImageFormat, Material, Sampler, Texture, TextureSlot, UvTransform, Wrap,
};
use anyhow::{Context, Result, ensure};
use gltf::json::{
    self, Index,
    material::AlphaMode,
    texture::{MagFilter, MinFilter, WrappingMode},
};
use lip::Opt;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureTransform {
    offset: Option<[f32; 2]>,
    rotation: Option<f32>,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EmissiveStrength {
    emissive_strength: Option<f32>,
}

#[derive(Deserialize)]
struct ImageSource {
    source: Option<Index<json::Image>>,
}

impl Cooker<'_> {
    pub(super) fn material(&self, material: &json::Material) -> Result<Material> {
        // `gltf` has three types for a use of a texture, and no trait for what they share.
        macro_rules! slot {
            ($info:expr) => {
                match &$info {
                    Some(info) => {
                        let transform = extensions_of!(info).get(TEXTURE_TRANSFORM)?;
                        Opt::Some(self.slot(info.index, info.tex_coord, transform)?)
                    }
                    None => Opt::None,
                }
            };
        }
        let pbr = &material.pbr_metallic_roughness;
        let strength = extensions_of!(material).get::<EmissiveStrength>(EMISSIVE_STRENGTH)?;
        Ok(Material {
            name: material.title(),
            base_color: pbr.base_color_factor.0,
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            emissive: material.emissive_factor.0,
            emissive_strength: strength.and_then(|it| it.emissive_strength).unwrap_or(1.0),
            normal_scale: material.normal_texture.as_ref().map_or(1.0, |it| it.scale),
            occlusion_strength: material.occlusion_texture.as_ref().map_or(1.0, |it| it.strength.0),
            alpha: match valid(material.alpha_mode, "alphaMode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => {
                    Alpha::Mask { cutoff: material.alpha_cutoff.unwrap_or_default().0 }
                }
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: material.double_sided,
            unlit: extensions_of!(material).has(UNLIT),
            base_color_texture: slot!(pbr.base_color_texture),
            metallic_roughness_texture: slot!(pbr.metallic_roughness_texture),
            normal_texture: slot!(material.normal_texture),
            occlusion_texture: slot!(material.occlusion_texture),
            emissive_texture: slot!(material.emissive_texture),
        })
    }

    fn slot(
        &self,
        texture: Index<json::Texture>,
        tex_coord: u32,
        transform: Option<TextureTransform>,
    ) -> Result<TextureSlot> {
        let transform = transform.unwrap_or_default();
        Ok(TextureSlot {
            texture: self.link(texture)?,
            tex_coord: transform.tex_coord.unwrap_or(tex_coord),
            transform: UvTransform {
                offset: transform.offset.unwrap_or_default(),
                rotation: transform.rotation.unwrap_or_default(),
                scale: transform.scale.unwrap_or([1.0; 2]),
            },
        })
    }

    pub(super) fn texture(&self, texture: &json::Texture) -> Result<Texture> {
        let mut image = Some(texture.source).filter(|source| source.value() != ABSENT);
        for name in [BASISU, WEBP] {
            image = image
                .or(extensions_of!(texture).get::<ImageSource>(name)?.and_then(|it| it.source));
        }
        let sampler = match texture.sampler {
            Some(index) => {
                sampler(lookup(self.root, index)?).with_context(|| format!("samplers[{index}]"))?
            }
            None => sampler(&json::texture::Sampler::default())?,
        };
        Ok(Texture { name: texture.title(), image: self.optional_link(image)?, sampler })
    }

    pub(super) fn image(&mut self, index: usize, image: &json::Image) -> Result<Image> {
        let bytes = self.source.image(index)?;
        ensure!(!bytes.is_empty(), "it is empty");
        self.budget.spend(bytes.len(), 1)?;
        Ok(Image { name: image.title(), format: format(bytes), bytes: bytes.into() })
    }
}

fn sampler(sampler: &json::texture::Sampler) -> Result<Sampler> {
    use Filter::{Linear, Nearest};
    let magnify = sampler.mag_filter.map(|it| valid(it, "magFilter")).transpose()?;
    let magnify = magnify.map(|filter| match filter {
        MagFilter::Nearest => Nearest,
        MagFilter::Linear => Linear,
    });
    let (minify, mipmap) = match sampler.min_filter.map(|it| valid(it, "minFilter")).transpose()? {
        None => (None, None),
        Some(MinFilter::Nearest) => (Some(Nearest), None),
        Some(MinFilter::Linear) => (Some(Linear), None),
        Some(MinFilter::NearestMipmapNearest) => (Some(Nearest), Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Some(Linear), Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Some(Nearest), Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) => (Some(Linear), Some(Linear)),
    };
    let wrap = [valid(sampler.wrap_s, "wrapS")?, valid(sampler.wrap_t, "wrapT")?];
    let wrap = wrap.map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    });
    Ok(Sampler { magnify: magnify.into(), minify: minify.into(), mipmap: mipmap.into(), wrap })
}

/// Goes by the signature, as a MIME type is optional and often wrong.
fn format(bytes: &[u8]) -> ImageFormat {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
        [0xff, 0xd8, 0xff, ..] => ImageFormat::Jpeg,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => ImageFormat::WebP,
        [0xab, b'K', b'T', b'X', b' ', b'2', b'0', ..] => ImageFormat::Ktx2,
        _ => ImageFormat::Other,
    }
}

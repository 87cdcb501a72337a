//! Cooks materials, and finds out what each uses its images for.

use super::{
    cooker::ModelCooker,
    document::{self, ABSENT},
    extensions::{
        self, EMISSIVE_STRENGTH, IMAGE_SOURCES, SPECULAR_GLOSSINESS, TEXTURE_TRANSFORM, UNLIT,
    },
    images::ImageUse,
    objects::{Object, checked, each, lookup, valid},
    specular::SpecularGlossiness,
};
use crate::texture::Usage;
use anyhow::{Context, Result};
use gltf::json::{
    self, Index,
    material::AlphaMode,
    texture::{MagFilter, MinFilter, WrappingMode},
    validation::Checked,
};
use lip::{Opt, Ref, Str};
use lip_assets::{Alpha, Extension, Filter, Material, Sampler, TextureSlot, UvTransform, Wrap};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MetallicRoughness {
    base_color_factor: Option<[f32; 4]>,
    metallic_factor: Option<f32>,
    roughness_factor: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
    index: Option<Index<json::Texture>>,
    #[serde(default)]
    tex_coord: u32,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureTransform {
    offset: Option<[f32; 2]>,
    rotation: Option<f32>,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

#[derive(Deserialize)]
struct ImageSource {
    source: Option<Index<json::Image>>,
}

/// A use of an image by a material, before the image has been cooked.
#[derive(Clone, Copy)]
pub(super) struct TextureUse {
    /// The index in glTF's `textures` array.
    texture: usize,
    pub(super) image: usize,
    /// The slot, whose `texture` is null until the image has been cooked.
    pub(super) slot: TextureSlot,
}

/// Where in a material a texture goes.
enum TextureMember {
    Field(fn(&mut Material) -> &mut Opt<TextureSlot>),
    Extension(Str),
}

/// A material whose textures are still to be cooked, once all uses of each image are known.
struct MaterialDraft {
    material: Material,
    textures: Vec<(TextureMember, TextureUse, Usage)>,
}

impl ModelCooker<'_, '_> {
    pub(super) fn materials(&mut self) -> Result<Vec<Material>> {
        let drafts = each(self.root, |index, material| self.draft(index, material))?;
        let finish = |MaterialDraft { mut material, textures }| {
            for (member, TextureUse { texture: index, image, slot }, usage) in textures {
                let texture =
                    self.texture(image, usage).with_context(|| format!("images[{image}]"))?;
                let Some(slot) = texture.map(|texture| TextureSlot { texture, ..slot }) else {
                    continue;
                };
                self.images.note_slot(index, slot);
                match member {
                    TextureMember::Field(member) => *member(&mut material) = Opt::Some(slot),
                    TextureMember::Extension(name) => {
                        _ = material.extensions.insert(name, Extension::Texture(slot))
                    }
                }
            }
            Ok(material)
        };
        drafts.into_iter().map(finish).collect()
    }

    fn draft(&mut self, index: usize, core: &json::Material) -> Result<MaterialDraft> {
        let json = &self.json["materials"][index];
        let pbr = &json["pbrMetallicRoughness"];
        let factors = document::read::<Option<MetallicRoughness>>(pbr)
            .context("pbrMetallicRoughness")?
            .unwrap_or_default();
        let number = |value: &Value| value.as_f64().map_or(1.0, |it| it as f32);
        let material = Material {
            name: core.title(),
            base_color: factors.base_color_factor.unwrap_or([1.0; 4]),
            metallic: factors.metallic_factor.unwrap_or(1.0),
            roughness: factors.roughness_factor.unwrap_or(1.0),
            emissive: core.emissive_factor.0,
            emissive_strength: number(&json["extensions"][EMISSIVE_STRENGTH]["emissiveStrength"]),
            normal_scale: number(&json["normalTexture"]["scale"]),
            occlusion_strength: number(&json["occlusionTexture"]["strength"]),
            alpha: match valid(core.alpha_mode, "alphaMode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask { cutoff: core.alpha_cutoff.unwrap_or_default().0 },
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: core.double_sided,
            unlit: json["extensions"].get(UNLIT).is_some(),
            extras: document::extras(json),
            ..Material::default()
        };
        let mut draft = MaterialDraft { material, textures: Vec::new() };

        let base_color = match extensions::get::<SpecularGlossiness>(json, SPECULAR_GLOSSINESS)? {
            Some(factors) => self
                .convert_specular(index, &factors, &mut draft.material)
                .context(SPECULAR_GLOSSINESS)?,
            None => {
                let member = TextureMember::Field(|it| &mut it.metallic_roughness_texture);
                self.add_texture(
                    &mut draft,
                    member,
                    &pbr["metallicRoughnessTexture"],
                    ImageUse::Data(Usage::Mask),
                )?;
                &pbr["baseColorTexture"]
            }
        };
        let color = ImageUse::base_color(&draft.material);
        self.add_texture(
            &mut draft,
            TextureMember::Field(|it| &mut it.base_color_texture),
            base_color,
            color,
        )?;
        self.add_texture(
            &mut draft,
            TextureMember::Field(|it| &mut it.normal_texture),
            &json["normalTexture"],
            ImageUse::Data(Usage::Normal),
        )?;
        self.add_texture(
            &mut draft,
            TextureMember::Field(|it| &mut it.occlusion_texture),
            &json["occlusionTexture"],
            ImageUse::Data(Usage::Gray),
        )?;
        self.add_texture(
            &mut draft,
            TextureMember::Field(|it| &mut it.emissive_texture),
            &json["emissiveTexture"],
            ImageUse::Opaque,
        )?;
        self.keep_extensions(&mut draft, &json["extensions"])?;
        Ok(draft)
    }

    /// Stores the values of extensions that [`Material`] has no member for, such as clearcoat,
    /// under the name `EXTENSION.key`.
    fn keep_extensions(&mut self, draft: &mut MaterialDraft, extensions: &Value) -> Result<()> {
        let mut kept = BTreeMap::<Str, _>::new();
        let all = extensions.as_object().into_iter().flatten();
        for (extension, members) in
            all.filter(|it| ![EMISSIVE_STRENGTH, UNLIT, SPECULAR_GLOSSINESS].contains(&&**it.0))
        {
            let Some(members) = members.as_object().filter(|it| !it.is_empty()) else {
                kept.insert(extension.as_str().into(), Extension::Text(members.to_string().into()));
                continue;
            };
            for (key, value) in members {
                let name = format!("{extension}.{key}");
                if !key.ends_with("Texture") || !value.is_object() {
                    kept.insert(name.into(), plain_value(value));
                    continue;
                }
                if let Some(scale) = value.get("scale") {
                    kept.insert(format!("{name}.scale").into(), plain_value(scale));
                }
                let used_as = match key {
                    _ if key.contains("Normal") => ImageUse::Data(Usage::Normal),
                    _ if key.contains("Color") => ImageUse::Opaque,
                    _ => ImageUse::Data(Usage::Mask),
                };
                self.add_texture(
                    draft,
                    TextureMember::Extension(name.as_str().into()),
                    value,
                    used_as,
                )
                .context(name)?;
            }
        }
        draft.material.extensions = kept.into();
        Ok(())
    }

    fn add_texture(
        &mut self,
        draft: &mut MaterialDraft,
        member: TextureMember,
        info: &Value,
        used_as: ImageUse,
    ) -> Result<()> {
        if let Some(sampled) = self.sampled(info)? {
            self.images.note(sampled.image, used_as);
            draft.textures.push((member, sampled, used_as.usage()));
        }
        Ok(())
    }

    /// Reads one of a material's `...Texture` members. Returns `None` if it is absent or leads to
    /// no image.
    pub(super) fn sampled(&mut self, info: &Value) -> Result<Option<TextureUse>> {
        let Some(TextureInfo { index: Some(index), tex_coord }) = document::read(info)? else {
            return Ok(None);
        };
        let (texture, json) = (lookup(self.root, index)?, &self.json["textures"][index.value()]);
        let mut image = Some(texture.source).filter(|source| source.value() != ABSENT);
        for name in IMAGE_SOURCES {
            image = image.or(extensions::get::<ImageSource>(json, name)?.and_then(|it| it.source));
        }
        let Some(image) = image else {
            self.warn(format_args!("textures[{index}] is left out, since it has no image"));
            return Ok(None);
        };
        let sampler = texture.sampler.map(|it| lookup(self.root, it).map(sampler)).transpose();
        let transform: TextureTransform =
            extensions::get(info, TEXTURE_TRANSFORM)?.unwrap_or_default();
        let slot = TextureSlot {
            texture: Ref::NULL,
            sampler: sampler.with_context(|| format!("textures[{index}]"))?.unwrap_or_default(),
            tex_coord: transform.tex_coord.unwrap_or(tex_coord),
            transform: UvTransform {
                offset: transform.offset.unwrap_or_default(),
                rotation: transform.rotation.unwrap_or_default(),
                scale: transform.scale.unwrap_or([1.0; 2]),
            },
        };
        let image = checked(self.root, image).with_context(|| format!("textures[{index}]"))?;
        Ok(Some(TextureUse { texture: index.value(), image: image as usize, slot }))
    }
}

fn plain_value(value: &Value) -> Extension {
    let numbers = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    match numbers.iter().map(|it| it.as_f64().map(|number| number as f32)).collect() {
        Some(numbers) => Extension::Numbers(numbers),
        None => Extension::Text(value.to_string().into()),
    }
}

/// Converts a sampler. A filter or wrap mode that glTF does not define, such as the 0 that some
/// exporters write, counts as absent.
fn sampler(sampler: &json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let magnify = match sampler.mag_filter {
        Some(Checked::Valid(MagFilter::Nearest)) => Some(Nearest),
        Some(Checked::Valid(MagFilter::Linear)) => Some(Linear),
        None | Some(Checked::Invalid) => None,
    };
    let (minify, mipmap) = match sampler.min_filter {
        None | Some(Checked::Invalid) => (None, None),
        Some(Checked::Valid(filter)) => match filter {
            MinFilter::Nearest => (Some(Nearest), None),
            MinFilter::Linear => (Some(Linear), None),
            MinFilter::NearestMipmapNearest => (Some(Nearest), Some(Nearest)),
            MinFilter::LinearMipmapNearest => (Some(Linear), Some(Nearest)),
            MinFilter::NearestMipmapLinear => (Some(Nearest), Some(Linear)),
            MinFilter::LinearMipmapLinear => (Some(Linear), Some(Linear)),
        },
    };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Checked::Valid(WrappingMode::Repeat) | Checked::Invalid => Wrap::Repeat,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
    });
    Sampler { magnify: magnify.into(), minify: minify.into(), mipmap: mipmap.into(), wrap }
}

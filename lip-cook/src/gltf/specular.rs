//! Turns a specular-glossiness material into a metallic-roughness one, by Khronos's formulas.

use super::{
    cooker::ModelCooker,
    extensions::SPECULAR_GLOSSINESS,
    images::{ImageUse, adapt_settings},
    material::TextureUse,
};
use crate::texture::{self, Image, TextureRequest, Usage, decode_one};
use anyhow::Result;
use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};
use glam::{Vec3, Vec4};
use lip::Opt;
use lip_assets::{Material, TextureSlot};
use serde::Deserialize;
use serde_json::Value;

/// The reflectance of a non-metal at normal incidence.
const DIELECTRIC: f32 = 0.04;

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SpecularGlossiness {
    diffuse_factor: [f32; 4],
    specular_factor: [f32; 3],
    glossiness_factor: f32,
}

impl Default for SpecularGlossiness {
    fn default() -> Self {
        Self { diffuse_factor: [1.0; 4], specular_factor: [1.0; 3], glossiness_factor: 1.0 }
    }
}

struct Converted {
    base_color: Vec4,
    metallic: f32,
    roughness: f32,
}

impl SpecularGlossiness {
    /// Converts one texel, given the linear values of the two textures there.
    fn convert(&self, diffuse: Vec4, specular_glossiness: Vec4) -> Converted {
        let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
        let diffuse = diffuse * Vec4::from(self.diffuse_factor);
        let specular = specular_glossiness.truncate() * Vec3::from(self.specular_factor);
        let scattered = diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
        // The metalness is the root of a quadratic.
        let (b, c) = (
            brightness(scattered) + brightness(specular) - 2.0 * DIELECTRIC,
            DIELECTRIC - brightness(specular),
        );
        let root = ((b * b - 4.0 * DIELECTRIC * c).max(0.0).sqrt() - b) / (2.0 * DIELECTRIC);
        let metallic = if c > 0.0 { 0.0 } else { root.clamp(0.0, 1.0) };
        let as_dielectric = scattered / (1.0 - metallic).max(f32::EPSILON);
        let as_metal = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(f32::EPSILON);
        let color = (as_dielectric * (1.0 - metallic * metallic) + as_metal * metallic * metallic)
            .clamp(Vec3::ZERO, Vec3::ONE);
        Converted {
            base_color: color.extend(diffuse.w),
            metallic,
            roughness: 1.0 - specular_glossiness.w * self.glossiness_factor,
        }
    }
}

impl<'s> ModelCooker<'s, '_> {
    /// Sets the material's factors, and bakes new textures if necessary. Returns the JSON of the
    /// `...Texture` that can be used unchanged as the base colour, which may be null.
    pub(super) fn convert_specular(
        &mut self,
        index: usize,
        factors: &SpecularGlossiness,
        material: &mut Material,
    ) -> Result<&'s Value> {
        let json = &self.json["materials"][index]["extensions"][SPECULAR_GLOSSINESS];
        let (diffuse, specular) = (
            self.sampled(&json["diffuseTexture"])?,
            self.sampled(&json["specularGlossinessTexture"])?,
        );
        let plain = factors.convert(Vec4::ONE, Vec4::ONE);
        material.base_color = plain.base_color.into();
        material.metallic = plain.metallic;
        material.roughness = plain.roughness;
        // Without metal, the diffuse texture is the base colour.
        let is_metal = factors.specular_factor.iter().any(|&it| it > DIELECTRIC);
        let Some(TextureUse { slot, .. }) =
            diffuse.filter(|_| is_metal || specular.is_some()).or(specular)
        else {
            return Ok(&json["diffuseTexture"]);
        };
        if specular.is_some_and(|it| {
            (it.slot.tex_coord, it.slot.transform) != (slot.tex_coord, slot.transform)
        }) {
            self.warn(format_args!(
                "materials[{index}]: its specular texture is placed as its diffuse one is"
            ));
        }
        let images = [self.decoded(diffuse)?, self.decoded(specular)?];
        let [base_color, metallic_roughness] = self.bake(factors, images)?;

        material.base_color = [1.0; 4];
        material.metallic = 1.0;
        material.roughness = 1.0;
        let mut add = |label: &str, image, used_as: ImageUse| {
            let settings =
                adapt_settings(self.step.own_settings(texture::NAME)?, used_as.usage(), &[used_as]);
            let (name, label) = (
                self.item_name(format_args!("Material{index}/{label}")),
                format!("materials[{index}]: "),
            );
            let texture = TextureRequest { name: &name, label: &label, settings, guess: None }
                .cook_image(self.step, image)?;
            anyhow::Ok(Opt::Some(TextureSlot { texture, ..slot }))
        };
        material.base_color_texture = add("BaseColor", base_color, ImageUse::base_color(material))?;
        material.metallic_roughness_texture =
            add("MetallicRoughness", metallic_roughness, ImageUse::Data(Usage::Mask))?;
        Ok(&Value::Null)
    }

    /// Decodes an image. One that is absent or cannot be decoded becomes a single white texel.
    fn decoded(&mut self, sampled: Option<TextureUse>) -> Result<Image> {
        let white = Image { width: 1, height: 1, texels: vec![[1.0; 4]] };
        let Some(TextureUse { image, .. }) = sampled else { return Ok(white) };
        let bytes =
            anyhow::Context::with_context(self.image_bytes(image), || format!("images[{image}]"))?;
        match decode_one(self.step, &bytes) {
            Ok(decoded) => Ok(decoded),
            Err(error) => {
                self.warn(format_args!("images[{image}] is left out: {error:#}"));
                Ok(white)
            }
        }
    }

    /// Bakes the base colour image and the metallic-roughness image.
    fn bake(
        &mut self,
        factors: &SpecularGlossiness,
        [diffuse, specular]: [Image; 2],
    ) -> Result<[Image; 2]> {
        let (width, height) =
            (diffuse.width.max(specular.width), diffuse.height.max(specular.height));
        self.step.reserve_memory(
            u64::from(width) * u64::from(height) * 3 * size_of::<[f32; 4]>() as u64,
        );
        let mut images = [diffuse.resized(width, height)?, specular.resized(width, height)?];
        let linear = |[red, green, blue, alpha]: [f32; 4]| {
            Vec3::from([red, green, blue].map(|it| srgb8_to_f32((it * 255.0).round() as u8)))
                .extend(alpha)
        };
        let [first, second] = &mut images;
        for (first, second) in first.texels.iter_mut().zip(&mut second.texels) {
            let Converted { base_color, metallic, roughness } =
                factors.convert(linear(*first), linear(*second));
            let color = base_color.truncate().map(|it| f32::from(f32_to_srgb8(it)) / 255.0);
            *first = color.extend(base_color.w).into();
            *second = [1.0, roughness, metallic, 1.0];
        }
        Ok(images)
    }
}

//! Cooked materials as `GltfMaterial` and `StandardMaterial`.

use super::textures::Textures;
use bevy_asset::{Handle, LoadContext};
use bevy_color::{Color, ColorToComponents, LinearRgba};
use bevy_ecs::error::Result;
use bevy_gltf::GltfMaterial;
use bevy_image::Image;
use bevy_material::AlphaMode;
use bevy_math::Affine2;
use bevy_mesh::UvChannel;
use bevy_pbr::StandardMaterial;
use bevy_reflect::structs::GetField;
use lip_assets::{Alpha, Extension, Material, TextureSlot, UvTransform};
use tracing::warn;
use wgpu_types::Face;

/// The textures that `StandardMaterial` has only with one of Bevy's features: the start of their
/// fields' names, and their glTF extensions. Reflection finds them, so this crate needs no such features.
const OPTIONAL_TEXTURES: [(&str, &str); 8] = [
    ("specular_transmission", "KHR_materials_transmission.transmissionTexture"),
    ("thickness", "KHR_materials_volume.thicknessTexture"),
    ("specular", "KHR_materials_specular.specularTexture"),
    ("specular_tint", "KHR_materials_specular.specularColorTexture"),
    ("clearcoat", "KHR_materials_clearcoat.clearcoatTexture"),
    ("clearcoat_roughness", "KHR_materials_clearcoat.clearcoatRoughnessTexture"),
    ("clearcoat_normal", "KHR_materials_clearcoat.clearcoatNormalTexture"),
    ("anisotropy", "KHR_materials_anisotropy.anisotropyTexture"),
];

/// One material of a model: its index, or none for the default, and whether its mesh is mirrored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variant {
    pub(super) index: Option<usize>,
    pub(super) is_mirrored: bool,
}

impl Variant {
    pub(super) fn label(self) -> String {
        let suffix = if self.is_mirrored { " (inverted)" } else { "" };
        match self.index {
            Some(index) => format!("Material{index}{suffix}"),
            None => format!("DefaultMaterial{suffix}"),
        }
    }

    pub(super) fn standard_label(self) -> String {
        self.label() + "/std"
    }

    /// Adds the material to the model, as a `StandardMaterial` too if the app has those.
    pub(super) fn add(
        self,
        material: &Material,
        has_standard_materials: bool,
        textures: &mut Textures,
        context: &mut LoadContext,
    ) -> Result<Handle<GltfMaterial>> {
        let standard = standard(material, self.is_mirrored, textures, context)?;
        let handle = context.add_labeled_asset(self.label(), gltf_form(standard.clone()));
        if has_standard_materials {
            context.add_labeled_asset(self.standard_label(), standard);
        }
        Ok(handle)
    }
}

fn standard(
    material: &Material,
    is_mirrored: bool,
    textures: &mut Textures,
    context: &mut LoadContext,
) -> Result<StandardMaterial> {
    let factor = |name, default| numbers::<1>(material, name).map_or(default, |[it]| it);
    let color = |name| {
        let [red, green, blue] = numbers(material, name).unwrap_or([1.0; 3]);
        Color::linear_rgb(red, green, blue)
    };
    let mut image = |slot| textures.image(slot, context);
    let channel = |slot| channel(material, slot);
    let base_color = material.base_color_texture.as_ref();
    let back = if is_mirrored { Face::Front } else { Face::Back };
    let mut standard = StandardMaterial {
        base_color: LinearRgba::from_f32_array(material.base_color).into(),
        base_color_texture: image(base_color)?,
        base_color_channel: channel(base_color),
        uv_transform: base_color.map_or(Affine2::IDENTITY, |slot| affine(slot.transform)),
        metallic: material.metallic,
        perceptual_roughness: material.roughness,
        metallic_roughness_texture: image(material.metallic_roughness_texture.as_ref())?,
        metallic_roughness_channel: channel(material.metallic_roughness_texture.as_ref()),
        normal_map_texture: image(material.normal_texture.as_ref())?,
        normal_map_channel: channel(material.normal_texture.as_ref()),
        occlusion_texture: image(material.occlusion_texture.as_ref())?,
        occlusion_channel: channel(material.occlusion_texture.as_ref()),
        emissive: LinearRgba::from_f32_array_no_alpha(material.emissive)
            * material.emissive_strength,
        emissive_texture: image(material.emissive_texture.as_ref())?,
        emissive_channel: channel(material.emissive_texture.as_ref()),
        alpha_mode: match material.alpha {
            Alpha::Opaque => AlphaMode::Opaque,
            Alpha::Mask { cutoff } => AlphaMode::Mask(cutoff),
            Alpha::Blend => AlphaMode::Blend,
        },
        double_sided: material.double_sided,
        cull_mode: (!material.double_sided).then_some(back),
        unlit: material.unlit,
        specular_transmission: factor("KHR_materials_transmission.transmissionFactor", 0.0),
        thickness: factor("KHR_materials_volume.thicknessFactor", 0.0),
        attenuation_distance: factor("KHR_materials_volume.attenuationDistance", f32::INFINITY),
        attenuation_color: color("KHR_materials_volume.attenuationColor"),
        ior: factor("KHR_materials_ior.ior", 1.5),
        reflectance: 0.5 * factor("KHR_materials_specular.specularFactor", 1.0),
        specular_tint: color("KHR_materials_specular.specularColorFactor"),
        clearcoat: factor("KHR_materials_clearcoat.clearcoatFactor", 0.0),
        clearcoat_perceptual_roughness: factor(
            "KHR_materials_clearcoat.clearcoatRoughnessFactor",
            0.0,
        ),
        anisotropy_strength: factor("KHR_materials_anisotropy.anisotropyStrength", 0.0),
        anisotropy_rotation: factor("KHR_materials_anisotropy.anisotropyRotation", 0.0),
        ..Default::default()
    };
    for (field, extension) in OPTIONAL_TEXTURES {
        let Some(Extension::Texture(slot)) = material.extensions.get(extension) else { continue };
        if let Some(texture) =
            standard.get_field_mut::<Option<Handle<Image>>>(&format!("{field}_texture"))
        {
            *texture = image(Some(slot))?;
        }
        if let Some(uv) = standard.get_field_mut::<UvChannel>(&format!("{field}_channel")) {
            *uv = channel(Some(slot));
        }
    }
    Ok(standard)
}

fn gltf_form(standard: StandardMaterial) -> GltfMaterial {
    macro_rules! with_fields {
        ($($field:ident)+) => {
            GltfMaterial { $($field: standard.$field,)+ ..Default::default() }
        };
    }
    with_fields! {
        base_color base_color_texture base_color_channel uv_transform
        metallic perceptual_roughness metallic_roughness_texture metallic_roughness_channel
        normal_map_texture normal_map_channel occlusion_texture occlusion_channel
        emissive emissive_texture emissive_channel alpha_mode double_sided cull_mode unlit
        specular_transmission thickness attenuation_distance attenuation_color ior
        reflectance specular_tint clearcoat clearcoat_perceptual_roughness
        anisotropy_strength anisotropy_rotation
    }
}

fn numbers<const N: usize>(material: &Material, name: &str) -> Option<[f32; N]> {
    match material.extensions.get(name)? {
        Extension::Numbers(numbers) => numbers[..].try_into().ok(),
        _ => None,
    }
}

fn channel(material: &Material, slot: Option<&TextureSlot>) -> UvChannel {
    match slot.map_or(0, |it| it.tex_coord) {
        0 => UvChannel::Uv0,
        1 => UvChannel::Uv1,
        set => {
            warn!(
                "the material {:?} uses UV set {set}, which Bevy lacks, so it gets set 0",
                material.name
            );
            UvChannel::Uv0
        }
    }
}

fn affine(UvTransform { offset, rotation, scale }: UvTransform) -> Affine2 {
    Affine2::from_scale_angle_translation(scale.into(), -rotation, offset.into())
}

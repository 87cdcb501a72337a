//! Surfaces, and how they sample their textures.

use crate::{Extensions, Texture};
use lip::{Lip, Opt, Ref, Str};

/// A metallic-roughness surface. Each texture multiplies the factor of the same name.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item, default, name = "LipMaterial")]
#[repr(C)]
pub struct Material {
    /// The artist's name for it.
    pub name: Str,
    /// Linear red, green, blue and alpha.
    pub base_color: [f32; 4],
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// The linear colour that it gives off.
    pub emissive: [f32; 3],
    /// Multiplies `emissive`.
    pub emissive_strength: f32,
    /// Multiplies the x and y of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// What alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether it shows its base colour whatever the light.
    pub unlit: bool,
    /// In sRGB.
    pub base_color_texture: Opt<TextureSlot>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness_texture: Opt<TextureSlot>,
    /// The x and y of normals in tangent space, in red and green. The shader works out z, which
    /// is in blue only if the format has that.
    pub normal_texture: Opt<TextureSlot>,
    /// Occlusion in red.
    pub occlusion_texture: Opt<TextureSlot>,
    /// In sRGB.
    pub emissive_texture: Opt<TextureSlot>,
    /// The artist's JSON.
    pub extras: Str,
    /// Further values, such as transmission and clearcoat.
    pub extensions: Extensions,
}

/// glTF's default: white, fully metallic and fully rough.
///
/// ```
/// use lip_assets::{Alpha, Material};
///
/// let leaves = Material { metallic: 0.0, alpha: Alpha::Mask { cutoff: 0.5 }, ..Material::default() };
/// assert_eq!(leaves.base_color, [1.0; 4]);
/// assert!(leaves.base_color_texture.as_ref().is_none());
/// ```
impl Default for Material {
    fn default() -> Self {
        Self {
            name: Str::default(),
            base_color: [1.0; 4],
            metallic: 1.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            emissive_strength: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            base_color_texture: Opt::None,
            metallic_roughness_texture: Opt::None,
            normal_texture: Opt::None,
            occlusion_texture: Opt::None,
            emissive_texture: Opt::None,
            extras: Str::default(),
            extensions: Extensions::default(),
        }
    }
}

/// What a material's alpha does.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipAlpha")]
#[repr(u8)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// It cuts holes.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// It blends with what is behind.
    Blend,
}

/// One use of a texture by a material.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipTextureSlot")]
#[repr(C)]
pub struct TextureSlot {
    /// What is sampled.
    pub texture: Ref<Texture>,
    /// How it is sampled.
    #[lip(default)]
    pub sampler: Sampler,
    /// The set of texture coordinates that says where.
    #[lip(default)]
    pub tex_coord: u32,
    /// What is done to those first.
    #[lip(default)]
    pub transform: UvTransform,
}

/// Scales, then rotates, then offsets texture coordinates.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipUvTransform")]
#[repr(C)]
pub struct UvTransform {
    /// Along u and v.
    pub offset: [f32; 2],
    /// Anticlockwise.
    pub rotation: f32,
    /// Along u and v.
    pub scale: [f32; 2],
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: [0.0; 2], rotation: 0.0, scale: [1.0; 2] }
    }
}

/// How a texture is read. An absent `magnify` or `minify` is the engine's choice.
#[derive(Lip, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[lip(name = "LipSampler")]
#[repr(C)]
pub struct Sampler {
    /// Between texels that are larger than a pixel.
    pub magnify: Opt<Filter>,
    /// Between texels that are smaller than a pixel.
    pub minify: Opt<Filter>,
    /// Between mip levels. Where only `minify` is given, there are none.
    pub mipmap: Opt<Filter>,
    /// Beyond the edges in u and in v.
    pub wrap: [Wrap; 2],
}

/// How neighbouring samples combine.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[lip(name = "LipFilter")]
#[repr(u8)]
pub enum Filter {
    /// The closest wins.
    Nearest,
    /// They blend.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Lip, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[lip(name = "LipWrap")]
#[repr(u8)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's texel.
    Clamp,
}

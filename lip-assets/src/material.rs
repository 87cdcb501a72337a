//! Surfaces, and how they sample their textures.

use crate::{Extensions, Texture};
use lip::{Lip, Opt, Ref, Str};

/// A metallic-roughness surface. Each texture multiplies the factor of the same name.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item, default, name = "LipMaterial")]
#[repr(C)]
pub struct Material {
    /// The name that the artist gave the material.
    pub name: Str,
    /// Linear red, green, blue and alpha.
    pub base_color: [f32; 4],
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// The linear colour of the light that the surface emits.
    pub emissive: [f32; 3],
    /// Multiplies `emissive`.
    pub emissive_strength: f32,
    /// Multiplies the x and y of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// How alpha is used.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the surface ignores lighting, and shows only its base colour.
    pub unlit: bool,
    /// The base colour, in sRGB.
    pub base_color_texture: Opt<TextureSlot>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness_texture: Opt<TextureSlot>,
    /// The x and y of tangent-space normals, in red and green. The shader should compute z, which
    /// is stored only if the format has a blue channel.
    pub normal_texture: Opt<TextureSlot>,
    /// Occlusion in red.
    pub occlusion_texture: Opt<TextureSlot>,
    /// The emitted colour, in sRGB.
    pub emissive_texture: Opt<TextureSlot>,
    /// Custom JSON from the artist's tool, or empty.
    pub extras: Str,
    /// Additional values by name, such as transmission and clearcoat.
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

/// How a material's alpha is used.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipAlpha")]
#[repr(u8)]
pub enum Alpha {
    /// Alpha is ignored.
    Opaque,
    /// A pixel is discarded if its alpha is below the cutoff.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// The surface is blended with what is behind it.
    Blend,
}

/// One use of a texture by a material.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipTextureSlot")]
#[repr(C)]
pub struct TextureSlot {
    /// The texture to sample.
    pub texture: Ref<Texture>,
    /// The filters and wrap modes to sample with.
    #[lip(default)]
    pub sampler: Sampler,
    /// Which set of texture coordinates to use.
    #[lip(default)]
    pub tex_coord: u32,
    /// The transform to apply to the texture coordinates before sampling.
    #[lip(default)]
    pub transform: UvTransform,
}

/// Scales, then rotates, then offsets texture coordinates.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipUvTransform")]
#[repr(C)]
pub struct UvTransform {
    /// The offset along u and v.
    pub offset: [f32; 2],
    /// The anticlockwise rotation, in radians.
    pub rotation: f32,
    /// The scale along u and v.
    pub scale: [f32; 2],
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: [0.0; 2], rotation: 0.0, scale: [1.0; 2] }
    }
}

/// How a texture is sampled. If `magnify` or `minify` is `None`, the engine chooses that filter.
#[derive(Lip, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[lip(name = "LipSampler")]
#[repr(C)]
pub struct Sampler {
    /// The filter for texels that are larger than a pixel.
    pub magnify: Opt<Filter>,
    /// The filter for texels that are smaller than a pixel.
    pub minify: Opt<Filter>,
    /// The filter between mip levels. If this is `None` and `minify` is given, mip levels are not
    /// used.
    pub mipmap: Opt<Filter>,
    /// The wrap modes for u and v.
    pub wrap: [Wrap; 2],
}

/// How neighbouring samples combine.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[lip(name = "LipFilter")]
#[repr(u8)]
pub enum Filter {
    /// The nearest sample is used.
    Nearest,
    /// The samples are interpolated linearly.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Lip, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[lip(name = "LipWrap")]
#[repr(u8)]
pub enum Wrap {
    /// The texture repeats.
    #[default]
    Repeat,
    /// The texture repeats, and every other copy is mirrored.
    Mirror,
    /// The texel at the edge repeats.
    Clamp,
}

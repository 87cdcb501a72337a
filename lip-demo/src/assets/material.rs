//! Surfaces, and the textures and images that they sample.

use lip::{Array, Lip, Opt, Ref, Str};

/// A metallic-roughness surface. Each texture multiplies the factor of the same name.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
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
    /// Normals in tangent space.
    pub normal_texture: Opt<TextureSlot>,
    /// Occlusion in red.
    pub occlusion_texture: Opt<TextureSlot>,
    /// In sRGB.
    pub emissive_texture: Opt<TextureSlot>,
}

/// What a material's alpha does.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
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
#[repr(C)]
pub struct TextureSlot {
    /// What is sampled.
    pub texture: Ref<Texture>,
    /// The set of texture coordinates that says where.
    pub tex_coord: u32,
    /// What is done to those first.
    pub transform: UvTransform,
}

/// Scales, then rotates, then offsets texture coordinates.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct UvTransform {
    /// Along u and v.
    pub offset: [f32; 2],
    /// Anticlockwise.
    pub rotation: f32,
    /// Along u and v.
    pub scale: [f32; 2],
}

/// An image, and how to sample it.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Texture {
    /// The artist's name for it.
    pub name: Str,
    /// Its texels, or null if the file gives none that the engine reads.
    pub image: Ref<Image>,
    /// How they are read.
    pub sampler: Sampler,
}

/// How a texture is read. An absent `magnify` or `minify` is the engine's choice.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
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
#[repr(u8)]
pub enum Filter {
    /// The closest wins.
    Nearest,
    /// They blend.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's texel.
    Clamp,
}

/// An image file, still encoded.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Image {
    /// The artist's name for it.
    pub name: Str,
    /// The decoder that it needs.
    pub format: ImageFormat,
    /// The file, which is the same on every target.
    pub bytes: Array<u8>,
}

/// An image's encoding, as its first bytes give it.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ImageFormat {
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
    /// WebP.
    WebP,
    /// KTX 2.0.
    Ktx2,
    /// None of those.
    Other,
}

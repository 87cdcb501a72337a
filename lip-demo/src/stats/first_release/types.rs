//! What the first release's `cook` wrote. Any change here would keep those files from loading.

use lip::{Array, Block, Lip, Opt, Ref, SoftRef, Str};
use lip_stream::octree::Tile;
use std::num::NonZero;

pub(super) type GpuBlock<T> = Block<4096, T>;

lip::register!(
    GpuBlock<i8>,
    GpuBlock<u8>,
    GpuBlock<i16>,
    GpuBlock<u16>,
    GpuBlock<u32>,
    GpuBlock<f32>
);

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Model {
    pub(super) copyright: Str,
    pub(super) extensions_required: Array<Str>,
    pub(super) default_scene: Ref<Scene>,
    pub(super) scenes: Array<Ref<Scene>>,
    pub(super) nodes: Array<Ref<Node>>,
    pub(super) cameras: Array<Ref<Camera>>,
    pub(super) meshes: Array<Ref<Mesh>>,
    pub(super) materials: Array<Ref<Material>>,
    pub(super) textures: Array<Ref<Texture>>,
    pub(super) images: Array<Ref<Image>>,
    pub(super) skins: Array<Ref<Skin>>,
    pub(super) animations: Array<Ref<Animation>>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Scene {
    name: Str,
    roots: Array<Ref<Node>>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Node {
    name: Str,
    transform: Transform,
    children: Array<Ref<Node>>,
    mesh: Ref<Mesh>,
    skin: Ref<Skin>,
    camera: Ref<Camera>,
    weights: Array<f32>,
    instances: Opt<Instances>,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Transform {
    Parts { translation: [f32; 3], rotation: [f32; 4], scale: [f32; 3] },
    Matrix([f32; 16]),
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Instances {
    count: u32,
    attributes: Array<Attribute>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Camera {
    name: Str,
    projection: Projection,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Projection {
    Perspective { y_fov: f32, aspect_ratio: Opt<f32>, near: f32, far: Opt<f32> },
    Orthographic { half_size: [f32; 2], near: f32, far: f32 },
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Mesh {
    pub(super) name: Str,
    pub(super) primitives: Array<Primitive>,
    pub(super) weights: Array<f32>,
    pub(super) target_names: Array<Str>,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Primitive {
    pub(super) topology: Topology,
    pub(super) vertex_count: u32,
    pub(super) bounds: Opt<Bounds>,
    pub(super) attributes: Array<Attribute>,
    pub(super) indices: Opt<Indices>,
    pub(super) material: Ref<Material>,
    pub(super) targets: Array<MorphTarget>,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Bounds {
    min: [f32; 3],
    max: [f32; 3],
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct MorphTarget {
    displacements: Array<Attribute>,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Attribute {
    pub(super) semantic: Semantic,
    pub(super) stream: Stream,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Semantic {
    Position,
    Normal,
    Tangent,
    TexCoord(u32),
    Color(u32),
    Joints(u32),
    Weights(u32),
    Translation,
    Rotation,
    Scale,
    Custom(Str),
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Topology {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Stream {
    pub(super) components: Components,
    pub(super) width: u8,
    pub(super) stride: NonZero<u8>,
    pub(super) normalized: bool,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Components {
    I8(Ref<GpuBlock<i8>>),
    U8(Ref<GpuBlock<u8>>),
    I16(Ref<GpuBlock<i16>>),
    U16(Ref<GpuBlock<u16>>),
    U32(Ref<GpuBlock<u32>>),
    F32(Ref<GpuBlock<f32>>),
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Indices {
    U16(Ref<GpuBlock<u16>>),
    U32(Ref<GpuBlock<u32>>),
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Material {
    name: Str,
    base_color: [f32; 4],
    metallic: f32,
    roughness: f32,
    emissive: [f32; 3],
    emissive_strength: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha: Alpha,
    double_sided: bool,
    unlit: bool,
    base_color_texture: Opt<TextureSlot>,
    metallic_roughness_texture: Opt<TextureSlot>,
    normal_texture: Opt<TextureSlot>,
    occlusion_texture: Opt<TextureSlot>,
    emissive_texture: Opt<TextureSlot>,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Alpha {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct TextureSlot {
    texture: Ref<Texture>,
    tex_coord: u32,
    transform: UvTransform,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct UvTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: [f32; 2],
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Texture {
    name: Str,
    image: Ref<Image>,
    sampler: Sampler,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Sampler {
    magnify: Opt<Filter>,
    minify: Opt<Filter>,
    mipmap: Opt<Filter>,
    wrap: [Wrap; 2],
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Filter {
    Nearest,
    Linear,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Image {
    name: Str,
    format: ImageFormat,
    bytes: Array<u8>,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum ImageFormat {
    Png,
    Jpeg,
    WebP,
    Ktx2,
    Other,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Skin {
    name: Str,
    skeleton: Ref<Node>,
    joints: Array<Joint>,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Joint {
    node: Ref<Node>,
    inverse_bind: [f32; 16],
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Animation {
    name: Str,
    duration: f32,
    channels: Array<Channel>,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct Channel {
    node: Ref<Node>,
    property: Property,
    interpolation: Interpolation,
    times: Array<f32>,
    values: Array<f32>,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Lip)]
#[repr(u8)]
pub(super) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct VoxSet {
    pub(super) models: Array<VoxModel>,
    palette: Array<[u8; 4]>,
}

#[derive(Lip)]
#[repr(C)]
pub(super) struct VoxModel {
    pub(super) size: [u32; 3],
    pub(super) octree: SoftRef<Tile>,
}

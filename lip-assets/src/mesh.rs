//! What to draw. It stays in main memory after its buffers have gone to the GPU.

use crate::{Extensions, Geometry, Material};
use lip::{Array, Lip, Ref, Str};

/// Geometry that a node places as a whole.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(item, name = "LipMesh")]
#[repr(C)]
pub struct Mesh {
    /// The artist's name for it.
    pub name: Str,
    /// Its draw calls.
    pub primitives: Array<Primitive>,
    /// The weight of each morph target at rest.
    #[lip(default)]
    pub weights: Array<f32>,
    /// The name of each morph target, or empty if they have none.
    #[lip(default)]
    pub target_names: Array<Str>,
    /// The artist's JSON.
    #[lip(default)]
    pub extras: Str,
    /// Further values.
    #[lip(default)]
    pub extensions: Extensions,
}

/// One draw call.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipPrimitive", validate = Self::check)]
#[repr(C)]
pub struct Primitive {
    /// Its buffers, which other primitives may share.
    pub geometry: Ref<Geometry>,
    /// Its surface, or null for the engine's default.
    pub material: Ref<Material>,
    /// How vertices join up.
    pub topology: Topology,
    /// The box around its positions, before any morph or skin.
    pub bounds: Bounds,
    /// Its levels of detail, the finest first. There is at least one.
    pub lods: Array<Lod>,
    /// The artist's JSON.
    #[lip(default)]
    pub extras: Str,
    /// Further values.
    #[lip(default)]
    pub extensions: Extensions,
}

impl Primitive {
    /// The coarsest level of detail that is off by at most `error`, in the mesh's units.
    ///
    /// For an error of one pixel, give the distance divided by the camera's focal length in pixels.
    ///
    /// # Panics
    /// If it has no level, which a loaded one always has.
    #[must_use]
    pub fn lod_within(&self, error: f32) -> &Lod {
        self.lods.iter().rfind(|lod| lod.error <= error).unwrap_or(&self.lods[0])
    }

    fn check(&self) -> Result<(), &'static str> {
        if self.lods.is_empty() { Err("it has no level of detail") } else { Ok(()) }
    }
}

/// One level of detail: a range of a geometry's indices, or of its vertices if it has no indices.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipLod")]
#[repr(C)]
pub struct Lod {
    /// Where the range starts.
    pub first: u32,
    /// How long it is.
    pub count: u32,
    /// How far it looks from the finest level, as a distance in the mesh's units.
    pub error: f32,
}

/// A box along the axes.
#[derive(Lip, Clone, Copy, Debug, Default, PartialEq)]
#[lip(name = "LipBounds")]
#[repr(C)]
pub struct Bounds {
    /// The least x, y and z.
    pub min: [f32; 3],
    /// The greatest x, y and z.
    pub max: [f32; 3],
}

/// How vertices make shapes. The cooker writes no loop or fan unless `optimize` is off.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[lip(name = "LipTopology")]
#[repr(u8)]
pub enum Topology {
    /// Each is a point.
    Points,
    /// Each two are a line.
    Lines,
    /// A line runs through all, and back to the first.
    LineLoop,
    /// A line runs through all.
    LineStrip,
    /// Each three are a triangle.
    Triangles,
    /// Each makes a triangle with the two before it.
    TriangleStrip,
    /// Each makes a triangle with the one before it and the first.
    TriangleFan,
}

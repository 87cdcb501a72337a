//! Meshes and their draw calls. A mesh stays in main memory after its buffers have been uploaded.

use crate::{Extensions, Geometry, Material};
use lip::{Array, Lip, Ref, Str};

/// A set of primitives that a node places together.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(item, name = "LipMesh")]
#[repr(C)]
pub struct Mesh {
    /// The name that the artist gave the mesh.
    pub name: Str,
    /// One primitive for each draw call.
    pub primitives: Array<Primitive>,
    /// The default weight of each morph target.
    #[lip(default)]
    pub weights: Array<f32>,
    /// The name of each morph target, or empty if they have none.
    #[lip(default)]
    pub target_names: Array<Str>,
    /// Custom JSON from the artist's tool, or empty.
    #[lip(default)]
    pub extras: Str,
    /// Additional values, by name.
    #[lip(default)]
    pub extensions: Extensions,
}

/// One draw call.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipPrimitive", validate = Self::check)]
#[repr(C)]
pub struct Primitive {
    /// The vertex and index buffers, which other primitives may share.
    pub geometry: Ref<Geometry>,
    /// The material, or null for the engine's default.
    pub material: Ref<Material>,
    /// How the vertices form points, lines or triangles.
    pub topology: Topology,
    /// The bounding box of the positions, before morphing and skinning.
    pub bounds: Bounds,
    /// The levels of detail, finest first. There is at least one.
    pub lods: Array<Lod>,
    /// Custom JSON from the artist's tool, or empty.
    #[lip(default)]
    pub extras: Str,
    /// Additional values, by name.
    #[lip(default)]
    pub extensions: Extensions,
}

impl Primitive {
    /// The coarsest level of detail whose error is at most `error`, in the mesh's units. If there
    /// is none, returns the finest level.
    ///
    /// To allow an error of one pixel, pass the distance to the camera divided by the camera's
    /// focal length in pixels.
    ///
    /// ```
    /// # use lip::Ref;
    /// # use lip_assets::{Bounds, Lod, Primitive, Topology};
    /// let full = Lod { first: 0, count: 3000, error: 0.0 };
    /// let half = Lod { first: 3000, count: 1500, error: 0.01 };
    /// let rock = Primitive {
    ///     lods: vec![full, half].into(),
    ///     // ...
    /// #   geometry: Ref::NULL, material: Ref::NULL, topology: Topology::Triangles,
    /// #   bounds: Bounds::default(), extras: Default::default(), extensions: Default::default(),
    /// };
    ///
    /// let focal_length = 1000.0; // in pixels
    /// assert_eq!(rock.lod_within(2.0 / focal_length), &full); // 2 m away
    /// assert_eq!(rock.lod_within(50.0 / focal_length), &half); // 50 m away
    /// ```
    ///
    /// # Panics
    /// If `lods` is empty, which it never is in a loaded primitive.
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
    /// The position of the range's first index or vertex.
    pub first: u32,
    /// The number of indices or vertices in the range.
    pub count: u32,
    /// How much this level visibly differs from the finest, as a distance in the mesh's units.
    pub error: f32,
}

/// An axis-aligned bounding box.
#[derive(Lip, Clone, Copy, Debug, Default, PartialEq)]
#[lip(name = "LipBounds")]
#[repr(C)]
pub struct Bounds {
    /// The least x, y and z.
    pub min: [f32; 3],
    /// The greatest x, y and z.
    pub max: [f32; 3],
}

/// How vertices form points, lines or triangles. The cooker writes loops and fans only if its
/// `optimize` setting is off.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[lip(name = "LipTopology")]
#[repr(u8)]
pub enum Topology {
    /// Each vertex is a point.
    Points,
    /// Each pair of vertices is a line.
    Lines,
    /// A line runs through all vertices, and back to the first.
    LineLoop,
    /// A line runs through all vertices.
    LineStrip,
    /// Each group of three vertices is a triangle.
    Triangles,
    /// Each vertex makes a triangle with the two vertices before it.
    TriangleStrip,
    /// Each vertex makes a triangle with the previous vertex and the first vertex.
    TriangleFan,
}

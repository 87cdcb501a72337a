//! What to draw: the description of geometry whose data is in GPU memory.

use super::{Indices, Material, Stream};
use lip::{Array, Lip, Opt, Ref, Str};

/// Geometry that a node places as a whole.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Mesh {
    /// The artist's name for it.
    pub name: Str,
    /// Its draw calls.
    pub primitives: Array<Primitive>,
    /// The weight of each morph target at rest.
    pub weights: Array<f32>,
    /// The name of each morph target, or empty if they have none.
    pub target_names: Array<Str>,
}

/// One draw call.
#[derive(Lip, Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Primitive {
    /// How vertices join up.
    pub topology: Topology,
    /// The number of elements in each attribute.
    pub vertex_count: u32,
    /// The box around its positions, before any morph or skin.
    pub bounds: Opt<Bounds>,
    /// Its vertex data.
    pub attributes: Array<Attribute>,
    /// The order of the vertices, or none to take them as they come.
    pub indices: Opt<Indices>,
    /// Its surface, or null for the engine's default.
    pub material: Ref<Material>,
    /// The shapes that it can blend towards.
    pub targets: Array<MorphTarget>,
}

impl Primitive {
    /// The vertex data with this meaning.
    #[must_use]
    pub fn attribute(&self, semantic: &Semantic) -> Option<&Stream> {
        self.attributes.iter().find(|it| it.semantic == *semantic).map(|it| &it.stream)
    }
}

/// A box along the axes.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Bounds {
    /// The least x, y and z.
    pub min: [f32; 3],
    /// The greatest x, y and z.
    pub max: [f32; 3],
}

/// One blend shape of a primitive.
#[derive(Lip, Clone, Debug, PartialEq)]
#[repr(C)]
pub struct MorphTarget {
    /// What it adds to the primitive's attributes at a weight of 1.
    pub displacements: Array<Attribute>,
}

/// A value for each vertex or instance.
#[derive(Lip, Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Attribute {
    /// What the values mean.
    pub semantic: Semantic,
    /// Where they are.
    pub stream: Stream,
}

/// The meaning of an attribute.
#[derive(Lip, Clone, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Semantic {
    /// A vertex's place.
    Position,
    /// A vertex's unit normal.
    Normal,
    /// A vertex's unit tangent, and its handedness.
    Tangent,
    /// One set of texture coordinates.
    TexCoord(u32),
    /// One set of linear colours.
    Color(u32),
    /// One set of four indices into a skin's joints.
    Joints(u32),
    /// How much each joint of that set pulls.
    Weights(u32),
    /// An instance's place.
    Translation,
    /// An instance's unit quaternion.
    Rotation,
    /// An instance's scale.
    Scale,
    /// The game's own data, under its name in the file.
    Custom(Str),
}

/// How vertices make shapes.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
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

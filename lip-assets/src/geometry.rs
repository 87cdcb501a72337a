//! Vertex and index buffers.
//!
//! Each buffer keeps the type of its elements, so that the writer can swap their bytes for a target
//! with another byte order.

use crate::Extensions;
use half::f16;
use lip::{Array, Block, Lip, Opt, Str};
use std::{array::from_fn, ops::Div};

/// The alignment of all vertices, indices and texels in memory.
pub const GPU_ALIGN: usize = 16;

/// The vertex and index buffers of one draw call. Release the item once they have been uploaded.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(item, transient, class = Gpu, name = "LipGeometry", validate = Self::check)]
#[repr(C)]
pub struct Geometry {
    /// One vertex buffer for each attribute. All have the same number of vertices.
    pub attributes: Array<Attribute>,
    /// The indices of all levels of detail, or `None` if the vertices are drawn in their stored
    /// order.
    pub indices: Opt<Indices>,
    /// The morph targets that the geometry can blend towards.
    #[lip(default)]
    pub targets: Array<MorphTarget>,
    /// Additional values, by name.
    #[lip(default)]
    pub extensions: Extensions,
}

impl Geometry {
    /// The vertex buffer of the attribute with this semantic, if there is one.
    ///
    /// ```
    /// use lip_assets::{Attribute, Components, Geometry, Semantic, Stream};
    ///
    /// let positions = vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    /// let components = Components::F32(positions.into());
    /// let stream = Stream { components, width: 3, normalized: false };
    /// let attributes = vec![Attribute { semantic: Semantic::Position, stream }];
    /// let triangle = Geometry { attributes: attributes.into(), ..Geometry::default() };
    ///
    /// assert_eq!(triangle.vertex_count(), 3);
    /// assert!(triangle.attribute(&Semantic::Normal).is_none());
    /// ```
    #[must_use]
    pub fn attribute(&self, semantic: &Semantic) -> Option<&Stream> {
        self.attributes.iter().find(|it| it.semantic == *semantic).map(|it| &it.stream)
    }

    /// The number of vertices.
    #[must_use]
    pub fn vertex_count(&self) -> usize {
        self.attributes.first().map_or(0, |it| it.stream.vertex_count())
    }

    fn check(&self) -> Result<(), String> {
        let displacements = self.targets.iter().flat_map(|it| &it.displacements);
        let mut counts =
            self.attributes.iter().chain(displacements).map(|it| it.stream.vertex_count());
        let expected = self.vertex_count();
        match counts.find(|&count| count != expected) {
            Some(count) => {
                Err(format!("one attribute has {expected} vertices, and another {count}"))
            }
            None => Ok(()),
        }
    }
}

/// One blend shape.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipMorphTarget")]
#[repr(C)]
pub struct MorphTarget {
    /// The offsets that are added to the attributes when the target's weight is 1.
    pub displacements: Array<Attribute>,
}

/// A vertex attribute, such as the position or the normal, with its value for each vertex.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipAttribute")]
#[repr(C)]
pub struct Attribute {
    /// What the values mean.
    pub semantic: Semantic,
    /// The values.
    pub stream: Stream,
}

/// The meaning of an attribute.
#[derive(Lip, Clone, Debug, PartialEq, Eq)]
#[lip(name = "LipSemantic")]
#[repr(u8)]
pub enum Semantic {
    /// A vertex's position.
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
    /// The weights of the four joints in the `Joints` set with the same number.
    Weights(u32),
    /// Any other data, under its name in the source.
    Custom(Str),
}

/// A vertex buffer that holds one attribute.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipStream", validate = Self::check)]
#[repr(C)]
pub struct Stream {
    /// The numbers of all vertices. Each vertex is padded with zeros to a multiple of 4 bytes.
    pub components: Components,
    /// How many numbers each vertex has, without padding: 3 for a position.
    pub width: u8,
    /// Whether integers stand for fractions of their type's largest value.
    #[lip(default)]
    pub normalized: bool,
}

/// The numbers of a [`Stream`], by their type.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipComponents")]
#[repr(u8)]
pub enum Components {
    /// Signed bytes.
    I8(Block<GPU_ALIGN, i8>),
    /// Unsigned bytes.
    U8(Block<GPU_ALIGN, u8>),
    /// Signed 16-bit integers.
    I16(Block<GPU_ALIGN, i16>),
    /// Unsigned 16-bit integers.
    U16(Block<GPU_ALIGN, u16>),
    /// Unsigned 32-bit integers.
    U32(Block<GPU_ALIGN, u32>),
    /// 16-bit floats.
    F16(Block<GPU_ALIGN, f16>),
    /// 32-bit floats.
    F32(Block<GPU_ALIGN, f32>),
}

impl Stream {
    /// The bytes to copy into the GPU's buffer.
    #[must_use]
    pub fn bytes(&self) -> &[u8] {
        match &self.components {
            Components::I8(block) => block.as_bytes(),
            Components::U8(block) => block.as_bytes(),
            Components::I16(block) => block.as_bytes(),
            Components::U16(block) => block.as_bytes(),
            Components::U32(block) => block.as_bytes(),
            Components::F16(block) => block.as_bytes(),
            Components::F32(block) => block.as_bytes(),
        }
    }

    /// The distance in bytes from one vertex to the next, which is a multiple of 4.
    #[must_use]
    pub fn stride(&self) -> usize {
        (usize::from(self.width) * self.component_size()).next_multiple_of(4)
    }

    /// The number of vertices.
    #[must_use]
    pub fn vertex_count(&self) -> usize {
        self.bytes().len().checked_div(self.stride()).unwrap_or(0)
    }

    /// Decodes the numbers of all vertices as a shader sees them, without the padding.
    #[must_use]
    pub fn values(&self) -> Vec<f64> {
        match &self.components {
            Components::I8(block) => self.to_values(block),
            Components::U8(block) => self.to_values(block),
            Components::I16(block) => self.to_values(block),
            Components::U16(block) => self.to_values(block),
            Components::U32(block) => self.to_values(block),
            Components::F16(block) => self.to_values(block),
            Components::F32(block) => self.to_values(block),
        }
    }

    /// Decodes each vertex to `N` floats, for an engine that takes no other format.
    ///
    /// Numbers beyond the first `N` are dropped. As in a shader, a missing number is 0, except that
    /// a missing fourth number is 1.
    ///
    /// ```
    /// use lip_assets::{Components, Stream};
    ///
    /// // One normal as three signed bytes, and one byte of padding.
    /// let components = Components::I8(vec![127, -128, 0, 0].into());
    /// let normals = Stream { components, width: 3, normalized: true };
    ///
    /// assert_eq!(normals.stride(), 4);
    /// assert_eq!(normals.values(), [1.0, -1.0, 0.0]);
    /// assert_eq!(normals.vectors::<4>(), [[1.0, -1.0, 0.0, 1.0]]);
    /// ```
    #[must_use]
    pub fn vectors<const N: usize>(&self) -> Vec<[f32; N]> {
        match &self.components {
            Components::I8(block) => self.to_vectors(block, f32::from),
            Components::U8(block) => self.to_vectors(block, f32::from),
            Components::I16(block) => self.to_vectors(block, f32::from),
            Components::U16(block) => self.to_vectors(block, f32::from),
            Components::U32(block) => self.to_vectors(block, |it| it as f32),
            Components::F16(block) => self.to_vectors(block, f32::from),
            Components::F32(block) => self.to_vectors(block, |it| it),
        }
    }

    fn to_vectors<T: Copy, const N: usize>(
        &self,
        numbers: &[T],
        to_float: impl Fn(T) -> f32,
    ) -> Vec<[f32; N]> {
        let width = usize::from(self.width);
        let divisor = self.divisor().map(|it| it as f32);
        let vertices = numbers.chunks_exact((self.stride() / size_of::<T>()).max(1));
        let vector = |vertex: &[T]| {
            from_fn(|axis| match axis {
                _ if axis < width => normalize(to_float(vertex[axis]), divisor),
                3 => 1.0,
                _ => 0.0,
            })
        };
        vertices.map(vector).collect()
    }

    fn to_values<T: Copy + Into<f64>>(&self, numbers: &[T]) -> Vec<f64> {
        let divisor = self.divisor().map(f64::from);
        let vertices = numbers.chunks((self.stride() / size_of::<T>()).max(1));
        let numbers = vertices.flat_map(|it| it.iter().take(self.width.into()));
        numbers.map(|&it| normalize(it.into(), divisor)).collect()
    }

    /// The integer that stands for 1.0, or `None` unless the stream holds normalised integers.
    fn divisor(&self) -> Option<u32> {
        match self.components {
            _ if !self.normalized => None,
            Components::I8(_) => Some(i8::MAX as u32),
            Components::U8(_) => Some(u8::MAX.into()),
            Components::I16(_) => Some(i16::MAX as u32),
            Components::U16(_) => Some(u16::MAX.into()),
            Components::U32(_) => Some(u32::MAX),
            Components::F16(_) | Components::F32(_) => None,
        }
    }

    fn component_size(&self) -> usize {
        match self.components {
            Components::I8(_) | Components::U8(_) => 1,
            Components::I16(_) | Components::U16(_) | Components::F16(_) => 2,
            Components::U32(_) | Components::F32(_) => 4,
        }
    }

    fn check(&self) -> Result<(), String> {
        let (size, stride) = (self.bytes().len(), self.stride());
        if stride == 0 || !size.is_multiple_of(stride) {
            return Err(format!("{size} bytes do not divide into vertices of {stride} bytes"));
        }
        Ok(())
    }
}

/// Divides `number` by the stream's divisor, if the stream has one.
///
/// A signed type's minimum, such as -128, would come out below -1, so it is clamped as on a GPU.
fn normalize<F: Div<Output = F> + PartialOrd + From<i8>>(number: F, divisor: Option<F>) -> F {
    let Some(divisor) = divisor else { return number };
    let fraction = number / divisor;
    if fraction < F::from(-1) { F::from(-1) } else { fraction }
}

/// An index buffer, in one of the two widths that every GPU reads.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipIndices")]
#[repr(u8)]
pub enum Indices {
    /// 16 bits each.
    U16(Block<GPU_ALIGN, u16>),
    /// 32 bits each.
    U32(Block<GPU_ALIGN, u32>),
}

impl Indices {
    /// The bytes to copy into the GPU's buffer.
    #[must_use]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::U16(block) => block.as_bytes(),
            Self::U32(block) => block.as_bytes(),
        }
    }

    /// Copies the indices out as `u32`, whichever width they are stored in.
    #[must_use]
    pub fn values(&self) -> Vec<u32> {
        match self {
            Self::U16(block) => block.iter().map(|&index| index.into()).collect(),
            Self::U32(block) => block.to_vec(),
        }
    }
}

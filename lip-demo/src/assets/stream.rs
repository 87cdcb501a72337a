//! Vertex and index data. Each block has its element's type, so a writer knows how to swap it.

use lip::{Block, Lip, Ref, Storage};
use std::num::NonZero;

/// The alignment of all vertex and index data in memory.
pub const GPU_ALIGN: usize = 4096;

/// Data for the GPU, which is an item of its own in that memory class.
pub type GpuBlock<T> = Block<GPU_ALIGN, T>;

lip::register!(
    GpuBlock<i8>,
    GpuBlock<u8>,
    GpuBlock<i16>,
    GpuBlock<u16>,
    GpuBlock<u32>,
    GpuBlock<f32>
);

/// A vertex buffer that holds one attribute.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Stream {
    /// The data.
    pub components: Components,
    /// The components in an element: 3 for a position.
    pub width: u8,
    /// The components from one element to the next. Zeros pad each to a multiple of 4 bytes.
    pub stride: NonZero<u8>,
    /// Whether integers stand for fractions of their type's largest value.
    pub normalized: bool,
}

/// The block of a [`Stream`], by the type of its numbers.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Components {
    /// Signed bytes.
    I8(Ref<GpuBlock<i8>>),
    /// Unsigned bytes.
    U8(Ref<GpuBlock<u8>>),
    /// Signed 16-bit integers.
    I16(Ref<GpuBlock<i16>>),
    /// Unsigned 16-bit integers.
    U16(Ref<GpuBlock<u16>>),
    /// Unsigned 32-bit integers.
    U32(Ref<GpuBlock<u32>>),
    /// Floats.
    F32(Ref<GpuBlock<f32>>),
}

impl Stream {
    /// Each component of each element as a shader sees it, if the block is loaded.
    #[must_use]
    pub fn values(&self, storage: &Storage) -> Option<Vec<f64>> {
        Some(match self.components {
            Components::I8(block) => self.decode(storage.get(block)?),
            Components::U8(block) => self.decode(storage.get(block)?),
            Components::I16(block) => self.decode(storage.get(block)?),
            Components::U16(block) => self.decode(storage.get(block)?),
            Components::U32(block) => self.decode(storage.get(block)?),
            Components::F32(block) => self.decode(storage.get(block)?),
        })
    }

    fn decode<T: Component>(&self, block: &GpuBlock<T>) -> Vec<f64> {
        let elements = block.chunks(self.stride.get().into());
        let components = elements.flat_map(|element| element.iter().take(self.width.into()));
        components.map(|component| component.value(self.normalized)).collect()
    }
}

/// An index buffer, in one of the two widths that every GPU reads.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Indices {
    /// 16 bits each.
    U16(Ref<GpuBlock<u16>>),
    /// 32 bits each.
    U32(Ref<GpuBlock<u32>>),
}

impl Indices {
    /// The indices, if their block is loaded.
    #[must_use]
    pub fn values(&self, storage: &Storage) -> Option<Vec<u32>> {
        Some(match *self {
            Self::U16(block) => storage.get(block)?.iter().map(|&index| index.into()).collect(),
            Self::U32(block) => storage.get(block)?.to_vec(),
        })
    }
}

/// A type of number that a stream can hold.
pub(crate) trait Component: Lip + Copy + Default + Into<f64> {
    /// The value that stands for 1 when normalised.
    const ONE: f64;

    /// The numbers in little-endian `bytes`.
    fn parse(bytes: &[u8]) -> Vec<Self>;

    fn value(self, normalized: bool) -> f64 {
        if normalized { (self.into() / Self::ONE).max(-1.0) } else { self.into() }
    }
}

macro_rules! components {
    ($($ty:ty = $one:expr),+) => {$(
        impl Component for $ty {
            const ONE: f64 = $one as f64;

            fn parse(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().map(|&number| Self::from_le_bytes(number)).collect()
            }
        }
    )+};
}

components!(i8 = i8::MAX, u8 = u8::MAX, i16 = i16::MAX, u16 = u16::MAX, u32 = u32::MAX, f32 = 1);

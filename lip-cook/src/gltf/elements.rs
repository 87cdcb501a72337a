//! The values of one attribute, in whichever type of number its file has them.

use anyhow::{Result, bail};
use gltf::json::accessor::{ComponentType, Type};
use lip::{Block, Lip};
use lip_assets::{Components, GPU_ALIGN, Stream};

pub(super) struct Elements {
    pub(super) component: ComponentType,
    pub(super) shape: Type,
    pub(super) normalized: bool,
    pub(super) count: usize,
    /// Invariant: `count` elements, in little-endian order and with no padding.
    pub(super) bytes: Vec<u8>,
}

impl Elements {
    /// Packs `numbers` into elements of this shape. Integers are marked as normalised.
    pub(super) fn of<T: Component>(shape: Type, numbers: impl IntoIterator<Item = T>) -> Self {
        let mut bytes = Vec::new();
        numbers.into_iter().for_each(|number| number.append_to(&mut bytes));
        let count = bytes.len() / (shape.multiplicity() * size_of::<T>());
        Self { component: T::KIND, shape, normalized: T::KIND != ComponentType::F32, count, bytes }
    }

    /// The size of one element in bytes.
    pub(super) fn size(&self) -> usize {
        self.shape.multiplicity() * self.component.size()
    }

    pub(super) fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.size()..][..self.size()]
    }

    /// The elements with these indices, which must be in range.
    pub(super) fn gather(&self, indices: &[u32]) -> Self {
        let mut bytes = Vec::with_capacity(indices.len() * self.size());
        indices.iter().for_each(|&index| bytes.extend_from_slice(self.element(index as usize)));
        Self { count: indices.len(), bytes, ..*self }
    }

    /// Every number as a shader sees it.
    pub(super) fn floats(&self) -> Vec<f32> {
        match self.component {
            ComponentType::I8 => self.floats_of::<i8>(),
            ComponentType::U8 => self.floats_of::<u8>(),
            ComponentType::I16 => self.floats_of::<i16>(),
            ComponentType::U16 => self.floats_of::<u16>(),
            ComponentType::U32 => self.floats_of::<u32>(),
            ComponentType::F32 => f32::parse(&self.bytes),
        }
    }

    fn floats_of<T: Component>(&self) -> Vec<f32> {
        let value =
            |it: T| if self.normalized { (it.into() / T::ONE).max(-1.0) } else { it.into() };
        T::parse(&self.bytes).into_iter().map(|it| value(it) as f32).collect()
    }

    /// The first `N` numbers of each element, with 1 for any that it lacks.
    pub(super) fn vectors<const N: usize>(&self) -> Vec<[f32; N]> {
        let vector = |element: &[f32]| {
            std::array::from_fn(|index| element.get(index).copied().unwrap_or(1.0))
        };
        self.floats().chunks(self.shape.multiplicity()).map(vector).collect()
    }

    pub(super) fn to_stream(&self) -> Stream {
        let components = match self.component {
            ComponentType::I8 => Components::I8(self.padded()),
            ComponentType::U8 => Components::U8(self.padded()),
            ComponentType::I16 => Components::I16(self.padded()),
            ComponentType::U16 => Components::U16(self.padded()),
            ComponentType::U32 => Components::U32(self.padded()),
            ComponentType::F32 => Components::F32(self.padded()),
        };
        Stream { components, width: self.shape.multiplicity() as u8, normalized: self.normalized }
    }

    /// The numbers, with zeros after each element up to a multiple of 4 bytes.
    fn padded<T: Component>(&self) -> Block<GPU_ALIGN, T> {
        let (packed, width) = (T::parse(&self.bytes), self.shape.multiplicity());
        let stride = self.size().next_multiple_of(4) / size_of::<T>();
        if stride == width {
            return packed.into();
        }
        let mut padded = vec![T::default(); self.count * stride];
        for (to, from) in padded.chunks_mut(stride).zip(packed.chunks(width)) {
            to[..width].copy_from_slice(from);
        }
        padded.into()
    }
}

/// The integers in `bytes`, if `component` is a type that indices can have.
pub(super) fn parse_indices(component: ComponentType, bytes: &[u8]) -> Result<Vec<u32>> {
    match component {
        ComponentType::U8 => Ok(bytes.iter().map(|&index| index.into()).collect()),
        ComponentType::U16 => Ok(u16::parse(bytes).into_iter().map(u32::from).collect()),
        ComponentType::U32 => Ok(u32::parse(bytes)),
        _ => bail!("indices must be unsigned integers, and these are {component:?}"),
    }
}

/// A type of number that an accessor can hold.
pub(super) trait Component: Lip + Copy + Default + Into<f64> {
    const KIND: ComponentType;
    /// The value that stands for 1 when normalised.
    const ONE: f64;

    /// The numbers in little-endian `bytes`.
    fn parse(bytes: &[u8]) -> Vec<Self>;

    fn append_to(self, bytes: &mut Vec<u8>);
}

macro_rules! components {
    ($($kind:ident: $ty:ty = $one:expr),+) => {$(
        impl Component for $ty {
            const KIND: ComponentType = ComponentType::$kind;
            const ONE: f64 = $one as f64;

            fn parse(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().map(|&number| Self::from_le_bytes(number)).collect()
            }

            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }
    )+};
}

components!(I8: i8 = i8::MAX, U8: u8 = u8::MAX, I16: i16 = i16::MAX, U16: u16 = u16::MAX, U32: u32 = u32::MAX, F32: f32 = 1);

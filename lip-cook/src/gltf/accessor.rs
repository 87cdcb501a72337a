//! Reads an accessor's elements, which may be interleaved, sparse, or all zeros with no buffer
//! view.

use super::{
    cooker::ModelCooker,
    elements::{Elements, parse_indices},
    objects::{lookup, valid},
    source::ModelSource,
};
use anyhow::{Context, Result, ensure};
use gltf::json::{
    Accessor, Index,
    accessor::{ComponentType, Type, sparse::Sparse},
    buffer::View,
};
use std::rc::Rc;

impl ModelCooker<'_, '_> {
    /// The elements of an accessor. They are cached, since many primitives may share one accessor.
    pub(super) fn elements(&mut self, index: Index<Accessor>) -> Result<Rc<Elements>> {
        if let Some(known) = self.accessors.get(&index) {
            return Ok(known.clone());
        }
        let read = self.read_accessor(lookup(self.root, index)?);
        let elements = Rc::new(read.with_context(|| format!("accessors[{index}]"))?);
        self.accessors.insert(index, elements.clone());
        Ok(elements)
    }

    /// The numbers of an accessor. Fails unless its elements have this `shape` and all numbers are
    /// finite.
    pub(super) fn floats(&mut self, index: Index<Accessor>, shape: Type) -> Result<Vec<f32>> {
        let elements = self.elements(index)?;
        check_shape(index, elements.shape, &[shape])?;
        self.spend(elements.count, shape.multiplicity() * size_of::<f32>())?;
        let floats = elements.floats();
        ensure!(floats.iter().all(|it| it.is_finite()), "accessors[{index}] holds NaN or infinity");
        Ok(floats)
    }

    fn read_accessor(&mut self, accessor: &Accessor) -> Result<Elements> {
        let component = valid(accessor.component_type, "componentType")?.0;
        let shape = valid(accessor.type_, "type")?;
        let (source, layout) = (self.source, ElementLayout::of(component, shape));
        let count = accessor.count.0;
        ensure!(count > 0, "its count is 0");
        ensure!(count <= u32::MAX.into(), "its count of {count} does not fit 32 bits");
        let count = count as usize;
        let offset = accessor.byte_offset.map_or(0, |it| it.0);
        let stored = accessor.buffer_view.map(|view| layout.find(source, view, offset, count));
        let stored = stored.transpose()?;
        self.spend(count, layout.packed_size())?;
        let mut bytes = match stored {
            Some(stored) => layout.pack(stored),
            None => vec![0; count * layout.packed_size()],
        };
        if let Some(sparse) = &accessor.sparse {
            apply_sparse(source, sparse, layout, &mut bytes).context("sparse")?;
        }
        let normalized = accessor.normalized && component != ComponentType::F32;
        Ok(Elements { component, shape, normalized, count, bytes })
    }
}

pub(super) fn check_shape(index: Index<Accessor>, found: Type, allowed: &[Type]) -> Result<()> {
    let spell = |shape: &Type| format!("{shape:?}").to_uppercase();
    ensure!(
        allowed.contains(&found),
        "accessors[{index}] is {}, where {} is needed",
        spell(&found),
        allowed.iter().map(spell).collect::<Vec<_>>().join(" or ")
    );
    Ok(())
}

fn apply_sparse(
    source: &ModelSource,
    sparse: &Sparse,
    layout: ElementLayout,
    bytes: &mut [u8],
) -> Result<()> {
    let size = layout.packed_size();
    let (count, total) = (sparse.count.0, bytes.len() / size);
    ensure!((1..=total as u64).contains(&count), "it replaces {count} of {total} elements");
    let (indices, values, count) = (&sparse.indices, &sparse.values, count as usize);
    let component = valid(indices.component_type, "componentType")?.0;
    let scalar = ElementLayout::of(component, Type::Scalar);
    let indices = scalar.find(source, indices.buffer_view, indices.byte_offset.0, count)?;
    let indices = parse_indices(component, &scalar.pack(indices))?;
    let values =
        layout.pack(layout.find(source, values.buffer_view, values.byte_offset.0, count)?);
    for (index, value) in indices.into_iter().zip(values.chunks(size)) {
        let element = bytes.chunks_mut(size).nth(index as usize);
        element
            .with_context(|| format!("index {index} is out of range for {total} elements"))?
            .copy_from_slice(value);
    }
    Ok(())
}

/// The layout of one element in a buffer. Each column of a matrix starts at a multiple of 4 bytes.
#[derive(Clone, Copy)]
struct ElementLayout {
    columns: usize,
    column_size: usize,
    column_stride: usize,
}

/// A buffer's bytes from the start of an accessor's first element to the end of its last.
#[derive(Clone, Copy)]
struct StridedBytes<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl ElementLayout {
    fn of(component: ComponentType, shape: Type) -> Self {
        let columns = match shape {
            Type::Scalar | Type::Vec2 | Type::Vec3 | Type::Vec4 => 1,
            Type::Mat2 => 2,
            Type::Mat3 => 3,
            Type::Mat4 => 4,
        };
        let column_size = shape.multiplicity() / columns * component.size();
        let column_stride = column_size.next_multiple_of(if columns > 1 { 4 } else { 1 });
        Self { columns, column_size, column_stride }
    }

    fn packed_size(self) -> usize {
        self.columns * self.column_size
    }

    /// Finds `count` elements at `offset` in a view, and checks that they fit. `count` must be at
    /// least 1.
    fn find(
        self,
        source: &ModelSource,
        index: Index<View>,
        offset: u64,
        count: usize,
    ) -> Result<StridedBytes<'_>> {
        let (view, bytes) = source.view(index)?;
        let size = self.columns * self.column_stride;
        // Some exporters write a stride of 0 for tight packing, as glTF 1.0 did.
        let stride = view.byte_stride.map(|it| it.0).filter(|&it| it > 0).unwrap_or(size);
        ensure!(
            stride >= size,
            "bufferViews[{index}] has a stride of {stride} bytes, and an element takes {size}"
        );
        let last = u128::from(offset) + (count as u128 - 1) * stride as u128;
        let end = last + (size - self.column_stride + self.column_size) as u128;
        ensure!(
            end <= bytes.len() as u128,
            "{count} elements from offset {offset} end at byte {end}, and bufferViews[{index}] has \
             only {}",
            bytes.len()
        );
        Ok(StridedBytes { bytes: &bytes[offset as usize..end as usize], stride })
    }

    fn pack(self, StridedBytes { bytes, stride }: StridedBytes<'_>) -> Vec<u8> {
        if stride == self.packed_size() {
            return bytes.to_vec();
        }
        let mut packed = Vec::with_capacity(bytes.len().div_ceil(stride) * self.packed_size());
        for element in bytes.chunks(stride) {
            for column in element.chunks(self.column_stride).take(self.columns) {
                packed.extend_from_slice(&column[..self.column_size]);
            }
        }
        packed
    }
}

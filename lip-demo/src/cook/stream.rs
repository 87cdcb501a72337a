//! Turns accessors into typed blocks in GPU memory. Primitives that share one share its block.

use super::{
    accessor::{Elements, check_shape, parse_indices},
    cooker::Cooker,
};
use crate::assets::{Component, Components, GPU_ALIGN, GpuBlock, Indices, Stream};
use anyhow::{Context, Result, ensure};
use gltf::json::{
    Accessor, Index,
    accessor::{ComponentType, Type},
};
use lip::{ItemOptions, MemoryClass, Ref};
use std::{collections::HashMap, num::NonZero};

/// GPUs fetch each element of a vertex buffer from a multiple of this many bytes.
const ELEMENT_ALIGN: usize = 4;

/// The accessors that have been cooked.
#[derive(Default)]
pub(super) struct Streams {
    vertices: HashMap<Index<Accessor>, Vertices>,
    /// Each with its largest index.
    indices: HashMap<Index<Accessor>, (Indices, u32)>,
}

/// A cooked stream, and what its users check.
#[derive(Clone, Copy)]
pub(super) struct Vertices {
    pub(super) stream: Stream,
    pub(super) shape: Type,
    pub(super) count: u32,
    /// The least and the greatest of each of the first four components, if all are finite.
    pub(super) range: Option<[[f32; 4]; 2]>,
}

impl Cooker<'_> {
    pub(super) fn vertices(&mut self, index: Index<Accessor>) -> Result<Vertices> {
        if let Some(&known) = self.streams.vertices.get(&index) {
            return Ok(known);
        }
        let elements = self.elements(index)?;
        let (width, size) = (elements.shape.multiplicity(), elements.component.size());
        let stride = (width * size).next_multiple_of(ELEMENT_ALIGN) / size;
        let name = format!("{}/vertices/{index}", self.name);
        let components = match elements.component {
            ComponentType::I8 => Components::I8(self.block(&name, pad(&elements, stride))?),
            ComponentType::U8 => Components::U8(self.block(&name, pad(&elements, stride))?),
            ComponentType::I16 => Components::I16(self.block(&name, pad(&elements, stride))?),
            ComponentType::U16 => Components::U16(self.block(&name, pad(&elements, stride))?),
            ComponentType::U32 => Components::U32(self.block(&name, pad(&elements, stride))?),
            ComponentType::F32 => Components::F32(self.block(&name, pad(&elements, stride))?),
        };
        let stream = Stream {
            components,
            width: width.try_into()?,
            stride: NonZero::try_from(u8::try_from(stride)?)?,
            normalized: elements.normalized,
        };
        let count = elements.count.try_into()?;
        let vertices = Vertices { stream, shape: elements.shape, count, range: range(&elements) };
        self.streams.vertices.insert(index, vertices);
        Ok(vertices)
    }

    pub(super) fn indices(&mut self, index: Index<Accessor>, vertex_count: u32) -> Result<Indices> {
        let (indices, largest) = match self.streams.indices.get(&index) {
            Some(&known) => known,
            None => self.add_indices(index)?,
        };
        self.streams.indices.insert(index, (indices, largest));
        ensure!(
            largest < vertex_count,
            "accessors[{index}] holds index {largest}, which is out of range for {vertex_count} \
             vertices"
        );
        Ok(indices)
    }

    fn add_indices(&mut self, index: Index<Accessor>) -> Result<(Indices, u32)> {
        let elements = self.elements(index)?;
        check_shape(index, elements.shape, &[Type::Scalar])?;
        let values = parse_indices(elements.component, &elements.bytes)
            .with_context(|| format!("accessors[{index}]"))?;
        let largest = values.iter().copied().max().unwrap_or(0);
        let name = format!("{}/indices/{index}", self.name);
        let indices = if elements.component == ComponentType::U32 {
            Indices::U32(self.block(&name, values)?)
        } else {
            Indices::U16(self.block(&name, values.into_iter().map(|it| it as u16).collect())?)
        };
        Ok((indices, largest))
    }

    fn block<T: Component>(&mut self, name: &str, data: Vec<T>) -> Result<Ref<GpuBlock<T>>> {
        self.budget.spend(GPU_ALIGN, 1)?;
        let options = ItemOptions::new().class(MemoryClass::Gpu);
        Ok(self.unit.add_with(name, &GpuBlock::from(data), options)?)
    }
}

/// The components, with zeros after each element up to `stride`.
fn pad<T: Component>(elements: &Elements, stride: usize) -> Vec<T> {
    let (packed, width) = (T::parse(&elements.bytes), elements.shape.multiplicity());
    if stride == width {
        return packed;
    }
    let mut padded = vec![T::default(); elements.count * stride];
    for (to, from) in padded.chunks_mut(stride).zip(packed.chunks(width)) {
        to[..width].copy_from_slice(from);
    }
    padded
}

fn range(elements: &Elements) -> Option<[[f32; 4]; 2]> {
    let (mut min, mut max) = ([f32::INFINITY; 4], [f32::NEG_INFINITY; 4]);
    let values = elements.values();
    for element in values.chunks(elements.shape.multiplicity()) {
        for (i, &value) in element.iter().take(4).enumerate() {
            (min[i], max[i]) = (min[i].min(value as f32), max[i].max(value as f32));
        }
    }
    values.iter().all(|value| value.is_finite()).then_some([min, max])
}

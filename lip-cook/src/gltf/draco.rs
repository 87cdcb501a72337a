//! Decodes a primitive that Draco has compressed.

use super::{
    cooker::ModelCooker,
    document::AttributeMap,
    elements::Elements,
    objects::{lookup, valid},
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use draco_core::{
    DataType, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
    decode_limits::DecodeLimits,
};
use gltf::json::{Accessor, Index, accessor::ComponentType, buffer::View};
use serde::Deserialize;
use std::{collections::BTreeMap, rc::Rc};

/// How many bytes a Draco stream may decode to for each of its bytes, in addition to
/// [`BASE_ALLOWANCE`].
const MAX_EXPANSION: u64 = 256;
const BASE_ALLOWANCE: u64 = 16 << 20;

/// A primitive's `KHR_draco_mesh_compression` extension.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DracoExtension {
    buffer_view: Index<View>,
    /// Each attribute's id in the Draco stream.
    attributes: BTreeMap<String, u32>,
}

pub(super) struct DracoMesh {
    pub(super) attributes: BTreeMap<String, Rc<Elements>>,
    pub(super) indices: Vec<u32>,
}

impl ModelCooker<'_, '_> {
    /// Decodes a primitive. `accessors` give the shape of each attribute, and whether it is
    /// normalised.
    pub(super) fn decode_draco(
        &mut self,
        compressed: &DracoExtension,
        accessors: &AttributeMap,
    ) -> Result<DracoMesh> {
        let (_, bytes) = self.source.view(compressed.buffer_view)?;
        let max_bytes = BASE_ALLOWANCE + bytes.len() as u64 * MAX_EXPANSION;
        let limits = DecodeLimits::default()
            .with_max_decoded_bytes(max_bytes)
            .with_max_faces(max_bytes / 12)
            .with_max_points(max_bytes / 12);
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        decoded.map_err(|error| anyhow!("its Draco data cannot be decoded: {error}"))?;
        self.spend(mesh.num_faces(), size_of::<[u32; 3]>())?;

        let mut attributes = BTreeMap::new();
        for (name, &id) in &compressed.attributes {
            let Some(&accessor) = accessors.get(name) else { continue };
            let attribute = mesh
                .attribute_by_unique_id(id)
                .with_context(|| format!("its Draco data lacks {name}"))?;
            self.spend(mesh.num_points(), size_of::<[u32; 4]>())?;
            let elements = elements(attribute, mesh.num_points(), lookup(self.root, accessor)?);
            attributes.insert(name.clone(), elements.with_context(|| name.clone())?.into());
        }
        Ok(DracoMesh {
            attributes,
            indices: mesh.faces().iter().flatten().map(|point| point.0).collect(),
        })
    }
}

fn elements(attribute: &PointAttribute, count: usize, accessor: &Accessor) -> Result<Elements> {
    let component = match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Int32 | DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        other => bail!("its Draco data holds {other:?}, which glTF does not have"),
    };
    let (shape, width) = (valid(accessor.type_, "type")?, usize::from(attribute.num_components()));
    ensure!(shape.multiplicity() == width, "its Draco data has {width} numbers for a {shape:?}");
    ensure!(count > 0, "its Draco data has no vertices");
    let (size, stride) = (width * component.size(), attribute.byte_stride() as usize);
    let mut bytes = Vec::with_capacity(count * size);
    for point in 0..count as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
        let value = attribute.buffer().data().get(start..).and_then(|rest| rest.get(..size));
        bytes.extend_from_slice(value.context("its Draco data has too few values")?);
    }
    let normalized = accessor.normalized && component != ComponentType::F32;
    Ok(Elements { component, shape, normalized, count, bytes })
}

//! Cooked geometry as a Bevy `Mesh`, in the vertex formats that Bevy's shaders and picking expect.

use bevy_asset::RenderAssetUsages;
use bevy_math::Vec3;
use bevy_mesh::{
    Indices, Mesh, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values,
    VertexFormat,
    morph::{MAX_MORPH_WEIGHTS, MorphAttributes},
};
use bevy_platform::collections::HashMap;
use lip_assets::{
    Attribute, Components, Geometry, MorphTarget, Primitive, Semantic, Stream, Topology,
};
use std::ops::Range;
use tracing::warn;

#[derive(Clone, Copy)]
pub(super) struct MeshOptions<'a> {
    pub(super) usage: RenderAssetUsages,
    pub(super) custom_attributes: &'a HashMap<Box<str>, MeshVertexAttribute>,
    /// Whether the mesh is turned about Y, so that it faces Bevy's forward.
    pub(super) is_turned: bool,
    /// Bevy cannot draw a mesh that has joints and no skin.
    pub(super) has_skin: bool,
}

/// The finest level of detail of a primitive.
pub(super) fn convert(
    primitive: &Primitive,
    geometry: &Geometry,
    options: MeshOptions,
) -> Result<Mesh, String> {
    let mut mesh = Mesh::new(topology(primitive.topology)?, options.usage);
    for Attribute { semantic, stream } in &geometry.attributes {
        if matches!(semantic, Semantic::Joints(_) | Semantic::Weights(_)) && !options.has_skin {
            continue;
        }
        match attribute(semantic, stream, options) {
            Some((attribute, values)) => mesh.insert_attribute(attribute, values),
            None => warn!("Bevy's meshes have no place for the vertex attribute {semantic:?}"),
        }
    }
    let lod = primitive.lods[0];
    let range = lod.first as usize..(lod.first as usize).saturating_add(lod.count as usize);
    if let Some(indices) = indices(geometry, range)? {
        mesh.insert_indices(indices);
    }
    if !geometry.targets.is_empty() {
        let (targets, mut morphs) = (geometry.targets.len(), Vec::new());
        if targets > MAX_MORPH_WEIGHTS {
            return Err(format!(
                "it has {targets} morph targets, and Bevy takes {MAX_MORPH_WEIGHTS}"
            ));
        }
        let size = targets.saturating_mul(geometry.vertex_count());
        morphs.try_reserve_exact(size).map_err(|_| "there is no memory for its morph targets")?;
        for target in &geometry.targets {
            add_morph(&mut morphs, target, geometry.vertex_count(), options.is_turned);
        }
        mesh.set_morph_targets(morphs);
    }
    Ok(mesh)
}

fn topology(topology: Topology) -> Result<PrimitiveTopology, String> {
    Ok(match topology {
        Topology::Points => PrimitiveTopology::PointList,
        Topology::Lines => PrimitiveTopology::LineList,
        Topology::LineStrip => PrimitiveTopology::LineStrip,
        Topology::Triangles => PrimitiveTopology::TriangleList,
        Topology::TriangleStrip => PrimitiveTopology::TriangleStrip,
        Topology::LineLoop | Topology::TriangleFan => {
            return Err(format!("Bevy draws no {topology:?}: cook it with `gltf.optimize = true`"));
        }
    })
}

fn attribute(
    semantic: &Semantic,
    stream: &Stream,
    options: MeshOptions,
) -> Option<(MeshVertexAttribute, Values)> {
    let is_turned = options.is_turned;
    Some(match semantic {
        Semantic::Position => (Mesh::ATTRIBUTE_POSITION, spatial::<3>(stream, is_turned).into()),
        Semantic::Normal => (Mesh::ATTRIBUTE_NORMAL, spatial::<3>(stream, is_turned).into()),
        Semantic::Tangent => (Mesh::ATTRIBUTE_TANGENT, spatial::<4>(stream, is_turned).into()),
        Semantic::TexCoord(0) => (Mesh::ATTRIBUTE_UV_0, stream.vectors::<2>().into()),
        Semantic::TexCoord(1) => (Mesh::ATTRIBUTE_UV_1, stream.vectors::<2>().into()),
        Semantic::Color(0) => (Mesh::ATTRIBUTE_COLOR, stream.vectors::<4>().into()),
        Semantic::Weights(0) => (Mesh::ATTRIBUTE_JOINT_WEIGHT, stream.vectors::<4>().into()),
        Semantic::Joints(0) => {
            let joints = stream.vectors::<4>().into_iter().map(|it| it.map(|joint| joint as u16));
            (Mesh::ATTRIBUTE_JOINT_INDEX, Values::Uint16x4(joints.collect()))
        }
        Semantic::Custom(name) => {
            // Bevy leaves out the underscore that such names start with.
            let attribute =
                options.custom_attributes.get(name.strip_prefix('_').unwrap_or(name))?;
            (*attribute, custom(stream, attribute.format)?)
        }
        _ => return None,
    })
}

/// A game's own attribute, if the stream has or can be widened to the format that the game has named.
fn custom(stream: &Stream, format: VertexFormat) -> Option<Values> {
    use Components::{I8, I16, U8, U16, U32};
    use bytemuck::pod_collect_to_vec as copy;
    let bytes = stream.bytes();
    Some(match (format, &stream.components, stream.width) {
        (VertexFormat::Float32, ..) => Values::Float32(stream.vectors::<1>().into_flattened()),
        (VertexFormat::Float32x2, ..) => stream.vectors::<2>().into(),
        (VertexFormat::Float32x3, ..) => stream.vectors::<3>().into(),
        (VertexFormat::Float32x4, ..) => stream.vectors::<4>().into(),
        (VertexFormat::Uint32, U32(_), 1) => Values::Uint32(copy(bytes)),
        (VertexFormat::Uint32x2, U32(_), 2) => Values::Uint32x2(copy(bytes)),
        (VertexFormat::Uint32x3, U32(_), 3) => Values::Uint32x3(copy(bytes)),
        (VertexFormat::Uint32x4, U32(_), 4) => Values::Uint32x4(copy(bytes)),
        (VertexFormat::Uint16x2, U16(_), 2) => Values::Uint16x2(copy(bytes)),
        (VertexFormat::Uint16x4, U16(_), 4) => Values::Uint16x4(copy(bytes)),
        (VertexFormat::Unorm16x2, U16(_), 2) => Values::Unorm16x2(copy(bytes)),
        (VertexFormat::Unorm16x4, U16(_), 4) => Values::Unorm16x4(copy(bytes)),
        (VertexFormat::Sint16x2, I16(_), 2) => Values::Sint16x2(copy(bytes)),
        (VertexFormat::Sint16x4, I16(_), 4) => Values::Sint16x4(copy(bytes)),
        (VertexFormat::Snorm16x2, I16(_), 2) => Values::Snorm16x2(copy(bytes)),
        (VertexFormat::Snorm16x4, I16(_), 4) => Values::Snorm16x4(copy(bytes)),
        (VertexFormat::Uint8x4, U8(_), 4) => Values::Uint8x4(copy(bytes)),
        (VertexFormat::Unorm8x4, U8(_), 4) => Values::Unorm8x4(copy(bytes)),
        (VertexFormat::Sint8x4, I8(_), 4) => Values::Sint8x4(copy(bytes)),
        (VertexFormat::Snorm8x4, I8(_), 4) => Values::Snorm8x4(copy(bytes)),
        _ => return None,
    })
}

/// Reads points or directions, and turns them half way about Y if that is asked for.
fn spatial<const N: usize>(stream: &Stream, is_turned: bool) -> Vec<[f32; N]> {
    let mut vectors = stream.vectors::<N>();
    if is_turned {
        for vector in &mut vectors {
            vector[0] = -vector[0];
            vector[2] = -vector[2];
        }
    }
    vectors
}

/// Loading has not checked the indices, and Bevy indexes with them on the CPU too.
fn indices(geometry: &Geometry, range: Range<usize>) -> Result<Option<Indices>, String> {
    fn checked<T: Copy + Ord + Into<u32>>(
        all: &[T],
        range: Range<usize>,
        vertices: usize,
    ) -> Option<Vec<T>> {
        let indices = all.get(range)?;
        let last = indices.iter().copied().max();
        last.is_none_or(|last| (last.into() as usize) < vertices).then(|| indices.into())
    }
    let vertices = geometry.vertex_count();
    let indices = match geometry.indices.as_ref() {
        Some(lip_assets::Indices::U16(all)) => checked(all, range, vertices).map(Indices::U16),
        Some(lip_assets::Indices::U32(all)) => checked(all, range, vertices).map(Indices::U32),
        None if range == (0..vertices) => return Ok(None),
        None => (range.end <= vertices).then(|| Indices::U32(range.map(|it| it as u32).collect())),
    };
    Ok(Some(indices.ok_or_else(|| format!("an index leads beyond the {vertices} vertices"))?))
}

fn add_morph(
    morphs: &mut Vec<MorphAttributes>,
    target: &MorphTarget,
    vertices: usize,
    is_turned: bool,
) {
    let start = morphs.len();
    morphs.resize(start + vertices, MorphAttributes::new(Vec3::ZERO, Vec3::ZERO, Vec3::ZERO));
    for Attribute { semantic, stream } in &target.displacements {
        let member: fn(&mut MorphAttributes) -> &mut Vec3 = match semantic {
            Semantic::Position => |it| &mut it.position,
            Semantic::Normal => |it| &mut it.normal,
            Semantic::Tangent => |it| &mut it.tangent,
            _ => continue,
        };
        for (morph, displacement) in morphs[start..].iter_mut().zip(spatial::<3>(stream, is_turned))
        {
            *member(morph) = displacement.into();
        }
    }
}

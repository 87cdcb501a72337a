//! Cooks meshes: their primitives, attributes and morph targets.

use super::{
    accessor::check_shape,
    cooker::Cooker,
    document::{AttributeMap, PrimitiveData},
    extensions::{self, extensions_of},
    objects::{Object, lookup, valid},
};
use crate::assets::{Attribute, Bounds, Mesh, MorphTarget, Primitive, Semantic, Topology};
use anyhow::{Context, Result, ensure};
use gltf::json::{self, Accessor, Index, accessor::Type, mesh::Mode};
use lip::Array;

impl Cooker<'_> {
    pub(super) fn mesh(&mut self, index: usize, mesh: &json::Mesh) -> Result<Mesh> {
        let data = &self.source.document.meshes[index];
        let (target_count, mut joints) = (target_count(mesh), 0);
        let mut primitives = Vec::new();
        for (i, (primitive, data)) in mesh.primitives.iter().zip(&data.primitives).enumerate() {
            let mut cook = || {
                let found = data.targets.len();
                ensure!(
                    found == 0 || found == target_count,
                    "it has {found} morph targets, and another primitive has {target_count}"
                );
                let cooked = self.primitive(primitive, data)?;
                joints = joints.max(self.joints_used(&data.attributes)?);
                Ok(cooked)
            };
            primitives.push(cook().with_context(|| format!("primitives[{i}]"))?);
        }
        self.joints_needed.push(joints);
        let weights = mesh.weights.clone().unwrap_or_else(|| vec![0.0; target_count]);
        check_weights(&weights, target_count)?;
        let names = data.extras["targetNames"].as_array().filter(|it| it.len() == target_count);
        let names =
            names.into_iter().flatten().map(|name| name.as_str().unwrap_or_default().into());
        Ok(Mesh {
            name: mesh.title(),
            primitives: primitives.into(),
            weights: weights.into(),
            target_names: names.collect(),
        })
    }

    fn primitive(
        &mut self,
        primitive: &json::mesh::Primitive,
        data: &PrimitiveData,
    ) -> Result<Primitive> {
        for &index in data.attributes.values().chain(&primitive.indices) {
            let accessor = lookup(self.root, index)?;
            if accessor.buffer_view.is_none() && accessor.sparse.is_none() {
                extensions::check_uncompressed(|name| extensions_of!(primitive).has(name))?;
            }
        }
        let mut count = None;
        let attributes = self.attributes(&data.attributes, &mut count)?;
        let vertex_count = count.context("it has no attributes")?;
        let targets = data.targets.iter().enumerate().map(|(i, target)| {
            let displacements =
                self.attributes(target, &mut count).with_context(|| format!("targets[{i}]"))?;
            Ok(MorphTarget { displacements })
        });
        let targets = targets.collect::<Result<_>>()?;
        let bounds = data.attributes.get("POSITION").map(|&index| self.bounds(index));
        let indices = primitive.indices.map(|index| self.indices(index, vertex_count));
        Ok(Primitive {
            topology: topology(valid(primitive.mode, "mode")?),
            vertex_count,
            bounds: bounds.transpose()?.into(),
            attributes,
            indices: indices.transpose().context("indices")?.into(),
            material: self.optional_link(primitive.material)?,
            targets,
        })
    }

    /// Cooks attributes that must all have `count` elements. The first sets that if it is unknown.
    pub(super) fn attributes(
        &mut self,
        accessors: &AttributeMap,
        count: &mut Option<u32>,
    ) -> Result<Array<Attribute>> {
        let mut cook = |name: &str, index| {
            let (semantic, vertices) = (semantic(name), self.vertices(index)?);
            if let Some(shapes) = shapes(&semantic) {
                check_shape(index, vertices.shape, shapes)?;
            }
            let (found, expected) = (vertices.count, *count.get_or_insert(vertices.count));
            ensure!(
                found == expected,
                "accessors[{index}] has {found} elements, and another attribute has {expected}"
            );
            Ok(Attribute { semantic, stream: vertices.stream })
        };
        accessors
            .iter()
            .map(|(name, &index)| cook(name, index).with_context(|| name.clone()))
            .collect()
    }

    fn bounds(&mut self, positions: Index<Accessor>) -> Result<Bounds> {
        let range = self.vertices(positions)?.range;
        let range = range
            .with_context(|| format!("POSITION: accessors[{positions}] holds NaN or infinity"))?;
        let [min, max] = range.map(|[x, y, z, _]| [x, y, z]);
        Ok(Bounds { min, max })
    }

    /// One more than the largest joint index in these attributes.
    fn joints_used(&mut self, accessors: &AttributeMap) -> Result<usize> {
        let mut used = 0;
        for (name, &index) in accessors {
            if let (Semantic::Joints(_), Some([_, max])) =
                (semantic(name), self.vertices(index)?.range)
            {
                used = max.into_iter().fold(used, |used, joint| used.max((joint + 1.0) as usize));
            }
        }
        Ok(used)
    }
}

/// How many morph targets a mesh has.
pub(super) fn target_count(mesh: &json::Mesh) -> usize {
    mesh.primitives
        .iter()
        .find_map(|it| it.targets.as_ref().filter(|it| !it.is_empty()))
        .map_or(0, Vec::len)
}

pub(super) fn check_weights(weights: &[f32], targets: usize) -> Result<()> {
    ensure!(
        weights.len() == targets,
        "it has {} weights for {targets} morph targets",
        weights.len()
    );
    Ok(())
}

fn semantic(name: &str) -> Semantic {
    let set = name.split_once('_').and_then(|(kind, set)| Some((kind, set.parse().ok()?)));
    match (name, set) {
        ("POSITION", _) => Semantic::Position,
        ("NORMAL", _) => Semantic::Normal,
        ("TANGENT", _) => Semantic::Tangent,
        ("TRANSLATION", _) => Semantic::Translation,
        ("ROTATION", _) => Semantic::Rotation,
        ("SCALE", _) => Semantic::Scale,
        (_, Some(("TEXCOORD", set))) => Semantic::TexCoord(set),
        (_, Some(("COLOR", set))) => Semantic::Color(set),
        (_, Some(("JOINTS", set))) => Semantic::Joints(set),
        (_, Some(("WEIGHTS", set))) => Semantic::Weights(set),
        _ => Semantic::Custom(name.into()),
    }
}

/// The shapes that an attribute's elements may have, unless it is the game's own.
fn shapes(semantic: &Semantic) -> Option<&'static [Type]> {
    Some(match semantic {
        Semantic::TexCoord(_) => &[Type::Vec2],
        Semantic::Position | Semantic::Normal | Semantic::Translation | Semantic::Scale => {
            &[Type::Vec3]
        }
        Semantic::Tangent | Semantic::Color(_) => &[Type::Vec3, Type::Vec4],
        Semantic::Joints(_) | Semantic::Weights(_) | Semantic::Rotation => &[Type::Vec4],
        Semantic::Custom(_) => return None,
    })
}

fn topology(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::Points,
        Mode::Lines => Topology::Lines,
        Mode::LineLoop => Topology::LineLoop,
        Mode::LineStrip => Topology::LineStrip,
        Mode::Triangles => Topology::Triangles,
        Mode::TriangleStrip => Topology::TriangleStrip,
        Mode::TriangleFan => Topology::TriangleFan,
    }
}

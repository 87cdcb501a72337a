//! Cooks meshes: reads and checks their primitives, and cooks each distinct geometry once.

use super::{
    Tangents,
    accessor::check_shape,
    cooker::ModelCooker,
    document::{self, AttributeMap},
    draco::DracoExtension,
    elements::{Elements, parse_indices},
    extensions::{self, DRACO},
    geometry::{AttributeList, MaterialNeeds, PrimitiveData},
    objects::{Object, lookup, valid},
};
use anyhow::{Context, Result, ensure};
use gltf::json::{self, Accessor, Index, accessor::Type, mesh::Mode};
use lip::{Array, Ref};
use lip_assets::{
    Alpha, Bounds, Extension, Geometry, Lod, Material, Mesh, Primitive, Semantic, Topology,
};
use serde::Deserialize;
use serde_json::Value;
use std::{collections::HashMap, rc::Rc};

/// The accessors of a primitive. They are parsed here because `gltf` drops custom attributes, and
/// most attributes of morph targets.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct PrimitiveAccessors {
    attributes: AttributeMap,
    indices: Option<Index<Accessor>>,
    #[serde(default)]
    targets: Vec<AttributeMap>,
    #[serde(skip)]
    draco: Option<DracoExtension>,
}

#[derive(Clone)]
struct CookedGeometry {
    geometry: Ref<Geometry>,
    topology: Topology,
    bounds: Bounds,
    lods: Array<Lod>,
    joints_needed: usize,
}

#[derive(Default)]
pub(super) struct Geometries {
    /// The geometries cooked so far, with `None` for a primitive that has nothing to draw.
    cache: HashMap<(PrimitiveAccessors, Topology, MaterialNeeds), Option<CookedGeometry>>,
    /// For each mesh cooked so far, the joints that a skin needs to deform it.
    pub(super) joints_needed: Vec<usize>,
}

impl ModelCooker<'_, '_> {
    pub(super) fn mesh(
        &mut self,
        index: usize,
        mesh: &json::Mesh,
        materials: &[Material],
    ) -> Result<Mesh> {
        let (json, target_count) = (&self.json["meshes"][index], target_count(mesh));
        self.geometries.joints_needed.push(0);
        let mut primitives = Vec::new();
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let id = PrimitiveId { mesh: index, primitive: number };
            let cooked = self.primitive(id, primitive, target_count, materials);
            let Some(mut cooked) = cooked.with_context(|| format!("primitives[{number}]"))? else {
                continue;
            };
            if number != primitives.len() {
                let index = Extension::Numbers([number as f32].into());
                cooked.extensions.insert("gltf.index".into(), index);
            }
            primitives.push(cooked);
        }
        let weights = mesh.weights.clone().unwrap_or_else(|| vec![0.0; target_count]);
        let names = json["extras"]["targetNames"].as_array().filter(|it| it.len() == target_count);
        Ok(Mesh {
            name: mesh.title(),
            primitives: primitives.into(),
            weights: self.fitted_weights(weights, target_count, &format!("meshes[{index}]")),
            target_names: names
                .into_iter()
                .flatten()
                .map(|it| it.as_str().unwrap_or_default().into())
                .collect(),
            extras: document::extras(json),
            ..Mesh::default()
        })
    }

    pub(super) fn fitted_weights(
        &mut self,
        mut weights: Vec<f32>,
        targets: usize,
        owner: &str,
    ) -> Array<f32> {
        if weights.len() != targets {
            self.warn(format_args!(
                "{owner} has {} weights for {targets} morph targets, so it gets {targets}",
                weights.len()
            ));
            weights.resize(targets, 0.0);
        }
        weights.into()
    }

    fn primitive(
        &mut self,
        id: PrimitiveId,
        primitive: &json::mesh::Primitive,
        target_count: usize,
        materials: &[Material],
    ) -> Result<Option<Primitive>> {
        let json: &Value = &self.json["meshes"][id.mesh]["primitives"][id.primitive];
        let mut data: PrimitiveAccessors = document::read(json)?;
        // Decode the Draco data only if an accessor has no data of its own.
        let mut accessors = data
            .attributes
            .values()
            .chain(&data.indices)
            .filter_map(|&it| lookup(self.root, it).ok());
        if accessors.any(|it| it.buffer_view.is_none() && it.sparse.is_none()) {
            data.draco = extensions::get(json, DRACO)?;
        }
        let found = data.targets.len();
        ensure!(
            found == 0 || found == target_count,
            "it has {found} morph targets, and another primitive has {target_count}"
        );
        let material = self.item_ref("Material", primitive.material)?;
        let key = (
            data,
            topology(valid(primitive.mode, "mode")?),
            self.needs(primitive.material.map(|it| &materials[it.value()])),
        );
        if !self.geometries.cache.contains_key(&key) {
            let cooked = self.geometry(id, &key.0, key.1, key.2)?;
            self.geometries.cache.insert(key.clone(), cooked);
        }
        let Some(CookedGeometry { geometry, topology, bounds, lods, joints_needed }) =
            self.geometries.cache[&key].clone()
        else {
            self.warn(format_args!("{id} is left out, since it has nothing to draw"));
            return Ok(None);
        };
        let needed = &mut self.geometries.joints_needed[id.mesh];
        *needed = joints_needed.max(*needed);
        let (extras, extensions) = (document::extras(json), Default::default());
        Ok(Some(Primitive { geometry, material, topology, bounds, lods, extras, extensions }))
    }

    fn needs(&self, material: Option<&Material>) -> MaterialNeeds {
        let further_map = || {
            let extensions = material?
                .extensions
                .iter()
                .filter(|(name, _)| name.contains("Normal") || name.contains("anisotropy"));
            extensions
                .filter_map(
                    |(_, it)| if let Extension::Texture(slot) = it { Some(slot) } else { None },
                )
                .next()
        };
        let normal_map = material.and_then(|it| it.normal_texture.as_ref()).or_else(further_map);
        let tangents_from = match self.settings.tangents {
            Tangents::Never => None,
            Tangents::Needed => normal_map.map(|it| it.tex_coord),
            Tangents::Always => Some(normal_map.map_or(0, |it| it.tex_coord)),
        };
        MaterialNeeds {
            tangents_from,
            keeps_order: material.is_some_and(|it| it.alpha == Alpha::Blend),
        }
    }

    fn geometry(
        &mut self,
        id: PrimitiveId,
        data: &PrimitiveAccessors,
        topology: Topology,
        needs: MaterialNeeds,
    ) -> Result<Option<CookedGeometry>> {
        let Some(shape) = self.shape(id, data, topology)? else { return Ok(None) };
        self.spend(shape.peak_vertices(&self.settings, needs), shape.vertex_size())?;
        let mut warnings = Vec::new();
        let shape = shape.process(&self.settings, needs, &mut warnings)?;
        warnings.iter().for_each(|warning| self.warn(format_args!("{id} {warning}")));
        let Some(shape) = shape else { return Ok(None) };
        let geometry = self
            .add(format_args!("Mesh{}/Primitive{}", id.mesh, id.primitive), &shape.to_geometry())?;
        let (topology, bounds, joints_needed) =
            (shape.topology, shape.bounds(), shape.joints_needed());
        Ok(Some(CookedGeometry {
            geometry,
            topology,
            bounds,
            lods: shape.lods.into(),
            joints_needed,
        }))
    }

    /// Reads a primitive, unless it is empty.
    fn shape(
        &mut self,
        id: PrimitiveId,
        data: &PrimitiveAccessors,
        topology: Topology,
    ) -> Result<Option<PrimitiveData>> {
        for &index in data.attributes.values().chain(&data.indices) {
            let accessor = lookup(self.root, index)?;
            if accessor.count.0 == 0
                && (Some(index) == data.indices || data.attributes.get("POSITION") == Some(&index))
            {
                return Ok(None);
            }
        }
        let draco = data.draco.as_ref().map(|it| self.decode_draco(it, &data.attributes));
        let (decoded, draco_indices) =
            draco.transpose().context(DRACO)?.map(|it| (it.attributes, it.indices)).unzip();
        let decoded = decoded.unwrap_or_default();
        let read = |cooker: &mut Self, name: &str, index| {
            decoded.get(name).cloned().map_or_else(|| cooker.elements(index), Ok)
        };

        let Some((first, &index)) =
            data.attributes.get_key_value("POSITION").or(data.attributes.first_key_value())
        else {
            return Ok(None);
        };
        let positions = read(self, first, index).with_context(|| first.clone())?;
        if first == "POSITION" {
            check_shape(index, positions.shape, &[Type::Vec3]).context("POSITION")?;
        }
        let count = positions.count;
        let attributes = self.columns(id, &data.attributes, count, read)?;
        let targets = data.targets.iter().enumerate().map(|(number, target)| {
            let columns =
                self.columns(id, target, count, |cooker, _, index| cooker.elements(index));
            columns.with_context(|| format!("targets[{number}]"))
        });
        let targets = targets.collect::<Result<_>>()?;
        let (topology, indices) = match (draco_indices, data.indices) {
            (Some(indices), _) => (Topology::Triangles, Some(indices)),
            (None, Some(index)) => (topology, Some(self.indices(index).context("indices")?)),
            (None, None) => (topology, None),
        };
        if let Some(index) = indices.iter().flatten().find(|&&index| index as usize >= count) {
            anyhow::bail!("it has index {index}, which is out of range for {count} vertices");
        }
        Ok(Some(PrimitiveData::new(topology, attributes, targets, indices)))
    }

    /// Reads the attributes. One that is empty, has the wrong shape or does not have `count`
    /// elements is left out with a warning.
    fn columns(
        &mut self,
        id: PrimitiveId,
        accessors: &AttributeMap,
        count: usize,
        read: impl Fn(&mut Self, &str, Index<Accessor>) -> Result<Rc<Elements>>,
    ) -> Result<AttributeList> {
        let mut columns = AttributeList::new();
        for (name, &index) in accessors {
            let is_empty = lookup(self.root, index).with_context(|| name.clone())?.count.0 == 0;
            let elements = (!is_empty)
                .then(|| read(self, name, index))
                .transpose()
                .with_context(|| name.clone())?;
            let semantic = semantic(name);
            let fitting = elements.context("it is empty").and_then(|it| {
                ensure!(it.count == count, "it has {} elements for {count} vertices", it.count);
                shapes(&semantic)
                    .map_or(Ok(()), |shapes| check_shape(index, it.shape, shapes))
                    .map(|()| it)
            });
            match fitting {
                Ok(elements) => columns.push((semantic, elements)),
                Err(why) => self.warn(format_args!("{id}: {name} is left out, since {why}")),
            }
        }
        Ok(columns)
    }

    fn indices(&mut self, index: Index<Accessor>) -> Result<Vec<u32>> {
        let elements = self.elements(index)?;
        check_shape(index, elements.shape, &[Type::Scalar])?;
        self.spend(elements.count, size_of::<u32>())?;
        parse_indices(elements.component, &elements.bytes)
            .with_context(|| format!("accessors[{index}]"))
    }
}

/// Which primitive of which mesh.
#[derive(Clone, Copy)]
struct PrimitiveId {
    mesh: usize,
    primitive: usize,
}

impl std::fmt::Display for PrimitiveId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "meshes[{}].primitives[{}]", self.mesh, self.primitive)
    }
}

/// How many morph targets a mesh has.
pub(super) fn target_count(mesh: &json::Mesh) -> usize {
    mesh.primitives
        .iter()
        .find_map(|it| it.targets.as_ref().filter(|it| !it.is_empty()))
        .map_or(0, Vec::len)
}

fn semantic(name: &str) -> Semantic {
    let set = name.split_once('_').and_then(|(kind, set)| Some((kind, set.parse().ok()?)));
    match (name, set) {
        ("POSITION", _) => Semantic::Position,
        ("NORMAL", _) => Semantic::Normal,
        ("TANGENT", _) => Semantic::Tangent,
        (_, Some(("TEXCOORD", set))) => Semantic::TexCoord(set),
        (_, Some(("COLOR", set))) => Semantic::Color(set),
        (_, Some(("JOINTS", set))) => Semantic::Joints(set),
        (_, Some(("WEIGHTS", set))) => Semantic::Weights(set),
        _ => Semantic::Custom(name.into()),
    }
}

/// The shapes that an attribute's elements may have, or `None` for a custom attribute, which may
/// have any.
fn shapes(semantic: &Semantic) -> Option<&'static [Type]> {
    Some(match semantic {
        Semantic::TexCoord(_) => &[Type::Vec2],
        Semantic::Position | Semantic::Normal => &[Type::Vec3],
        Semantic::Tangent | Semantic::Color(_) => &[Type::Vec3, Type::Vec4],
        Semantic::Joints(_) | Semantic::Weights(_) => &[Type::Vec4],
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

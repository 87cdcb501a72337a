//! Adds the materials, meshes, nodes and skins of a cooked model as labelled assets.

use super::{
    hierarchy::{AnimatedTrees, node_name},
    locked::Locked,
    material::Variant,
    mesh::{self, MeshOptions},
    scene::transform,
    textures::Textures,
};
use bevy_asset::{Handle, LoadContext};
use bevy_ecs::error::Result;
use bevy_gltf::{
    GltfAssetLabel, GltfExtras, GltfLoaderSettings, GltfMaterial, GltfMesh, GltfNode,
    GltfPrimitive, GltfSkin, GltfSkinnedMeshBoundsPolicy,
    convert_coordinates::GltfConvertCoordinates,
};
use bevy_math::{Mat4, Vec3};
use bevy_mesh::{MeshVertexAttribute, skinning::SkinnedMeshInverseBindposes};
use bevy_platform::collections::{HashMap, HashSet};
use lip::Ref;
use lip_assets::{Extension, Material, Mesh, Model, Primitive};
use tracing::warn;

type Handles<A> = Vec<Handle<A>>;

/// One model with its settings, for the code that converts its parts.
pub(super) struct Parts<'a> {
    pub(super) model: &'a Model,
    pub(super) items: &'a Locked,
    pub(super) settings: &'a GltfLoaderSettings,
    pub(super) coordinates: GltfConvertCoordinates,
    pub(super) skinned_bounds: GltfSkinnedMeshBoundsPolicy,
    pub(super) has_standard_materials: bool,
    pub(super) trees: AnimatedTrees,
    pub(super) mesh_indices: HashMap<Ref<Mesh>, usize>,
    pub(super) material_indices: HashMap<Ref<Material>, usize>,
}

impl Parts<'_> {
    pub(super) fn mesh_index(&self, mesh: Ref<Mesh>) -> Result<usize> {
        Ok(*self.mesh_indices.get(&mesh).ok_or("a node has a mesh that its model does not list")?)
    }

    /// None for the default material.
    pub(super) fn material_index(&self, material: Ref<Material>) -> Result<Option<usize>> {
        match self.material_indices.get(&material) {
            None if !material.is_null() => {
                Err("a mesh has a material that its model does not list".into())
            }
            index => Ok(index.copied()),
        }
    }

    pub(super) fn add_material(
        &self,
        variant: Variant,
        textures: &mut Textures,
        context: &mut LoadContext,
    ) -> Result<Handle<GltfMaterial>> {
        let default = Material::default();
        let mut material =
            variant.index.map_or(&default, |it| &self.items[self.model.materials[it]]);
        if self.settings.load_materials.is_empty() {
            material = &default;
        }
        variant.add(material, self.has_standard_materials, textures, context)
    }

    pub(super) fn add_meshes(
        &self,
        materials: &[Handle<GltfMaterial>],
        custom_attributes: &HashMap<Box<str>, MeshVertexAttribute>,
        context: &mut LoadContext,
    ) -> Result<Handles<GltfMesh>> {
        let skinned_nodes = self.model.nodes.iter().filter(|node| node.skin.as_ref().is_some());
        let skinned: HashSet<_> = skinned_nodes.map(|node| node.mesh).collect();
        let mut handles = Vec::new();
        for (index, &this) in self.model.meshes.iter().enumerate() {
            let options = MeshOptions {
                usage: self.settings.load_meshes,
                custom_attributes,
                is_turned: self.coordinates.rotate_meshes,
                has_skin: skinned.contains(&this),
            };
            let mesh = &self.items[this];
            let mut primitives = Vec::new();
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                let label = primitive_label(index, number, primitive);
                let converted = self.convert_primitive(mesh, primitive, options);
                let converted = converted.map_err(|error| format!("{label}: {error}"))?;
                let number = source_index(number, primitive);
                let name = if mesh.name.is_empty() { "Mesh" } else { &mesh.name };
                let material = self.material_index(primitive.material)?;
                primitives.push(GltfPrimitive {
                    index: number,
                    parent_mesh_index: index,
                    name: if mesh.primitives.len() > 1 {
                        format!("{name}.{number}")
                    } else {
                        name.into()
                    },
                    mesh: context.add_labeled_asset(label.to_string(), converted),
                    material: material.and_then(|index| materials.get(index)).cloned(),
                    extras: extras(&primitive.extras),
                    material_extras: self
                        .items
                        .get(primitive.material)
                        .and_then(|it| extras(&it.extras)),
                });
            }
            let name = name_or(&mesh.name, "GltfMesh", index);
            let mesh = GltfMesh { index, name, primitives, extras: extras(&mesh.extras) };
            handles.push(context.add_labeled_asset(mesh.asset_label().to_string(), mesh));
        }
        Ok(handles)
    }

    fn convert_primitive(
        &self,
        mesh: &Mesh,
        primitive: &Primitive,
        options: MeshOptions,
    ) -> Result<bevy_mesh::Mesh, String> {
        let geometry = self.items.get(primitive.geometry).ok_or("it has no geometry")?;
        let mut converted = mesh::convert(primitive, geometry, options)?;
        if !geometry.targets.is_empty() && !mesh.target_names.is_empty() {
            converted.set_morph_target_names(
                mesh.target_names.iter().map(|it| it.to_string()).collect(),
            );
        }
        if options.has_skin
            && self.skinned_bounds == GltfSkinnedMeshBoundsPolicy::Dynamic
            && let Err(error) = converted.generate_skinned_mesh_bounds()
        {
            warn!("the mesh {:?} gets no bounds that follow its skin: {error}", mesh.name);
        }
        Ok(converted)
    }

    pub(super) fn add_nodes_and_skins(
        &self,
        meshes: &[Handle<GltfMesh>],
        context: &mut LoadContext,
    ) -> Result<(Handles<GltfNode>, Handles<GltfSkin>)> {
        let labels =
            (0..self.model.nodes.len()).map(|index| GltfAssetLabel::Node(index).to_string());
        let nodes: Vec<Handle<GltfNode>> = labels.map(|it| context.get_label_handle(it)).collect();
        let turn =
            if self.coordinates.rotate_meshes { Vec3::new(-1.0, 1.0, -1.0) } else { Vec3::ONE };
        let mut skins = Vec::new();
        for (index, skin) in self.model.skins.iter().enumerate() {
            let matrices = skin.joints.iter().map(|it| Mat4::from_cols_array(&it.inverse_bind));
            let matrices = Vec::from_iter(matrices.map(|matrix| matrix * Mat4::from_scale(turn)));
            let label = GltfAssetLabel::InverseBindMatrices(index).to_string();
            let skin = GltfSkin {
                index,
                name: name_or(&skin.name, "GltfSkin", index),
                joints: skin
                    .joints
                    .iter()
                    .map(|joint| nodes[joint.node as usize].clone())
                    .collect(),
                inverse_bind_matrices: context
                    .add_labeled_asset(label, SkinnedMeshInverseBindposes::from(matrices)),
                extras: extras(&skin.extras),
            };
            skins.push(context.add_labeled_asset(skin.asset_label().to_string(), skin));
        }
        for (index, node) in self.model.nodes.iter().enumerate() {
            let mesh = (!node.mesh.is_null()).then(|| self.mesh_index(node.mesh)).transpose()?;
            let node = GltfNode {
                index,
                name: node_name(self.model, index).into(),
                children: node
                    .children
                    .iter()
                    .map(|&child| nodes[child as usize].clone())
                    .collect(),
                mesh: mesh.map(|index| meshes[index].clone()),
                skin: node.skin.as_ref().map(|&index| skins[index as usize].clone()),
                transform: transform(&node.transform),
                is_animation_root: self.trees.is_root(index),
                extras: extras(&node.extras),
            };
            context.add_labeled_asset(node.asset_label().to_string(), node);
        }
        Ok((nodes, skins))
    }
}

pub(super) fn primitive_label(mesh: usize, number: usize, primitive: &Primitive) -> GltfAssetLabel {
    GltfAssetLabel::Primitive { mesh, primitive: source_index(number, primitive) }
}

/// A primitive's index in its glTF file, which differs if the cooker has left an earlier one out.
fn source_index(number: usize, primitive: &Primitive) -> usize {
    match primitive.extensions.get("gltf.index") {
        Some(Extension::Numbers(numbers)) if let [index] = numbers[..] => index as usize,
        _ => number,
    }
}

pub(super) fn extras(json: &str) -> Option<GltfExtras> {
    (!json.is_empty()).then(|| GltfExtras { value: json.into() })
}

fn name_or(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind}{index}") } else { name.into() }
}

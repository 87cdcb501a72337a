//! Cooks scenes, nodes and cameras.

use super::{
    cooker::Cooker,
    document::AttributeMap,
    extensions::{INSTANCING, extensions_of},
    hierarchy::Hierarchy,
    mesh::{check_weights, target_count},
    objects::{Object, lookup, valid},
};
use crate::assets::{Camera, Instances, Node, Projection, Scene, Transform};
use anyhow::{Context, Result, bail, ensure};
use gltf::json;
use serde::Deserialize;

#[derive(Deserialize)]
struct Instancing {
    attributes: AttributeMap,
}

impl Cooker<'_> {
    pub(super) fn scene(&self, scene: &json::Scene, hierarchy: &Hierarchy) -> Result<Scene> {
        let roots = scene.nodes.iter().map(|&node| match hierarchy.parent(node) {
            Some(parent) => bail!("nodes[{node}] is no root, but a child of nodes[{parent}]"),
            None => self.link(node),
        });
        Ok(Scene { name: scene.title(), roots: roots.collect::<Result<_>>()? })
    }

    pub(super) fn node(&mut self, node: &json::Node) -> Result<Node> {
        let weights = node.weights.as_deref().unwrap_or_default();
        if !weights.is_empty() {
            check_weights(weights, self.morph_targets(node)?)?;
        }
        let (mesh, skin) = (self.optional_link(node.mesh)?, self.optional_link(node.skin)?);
        if let (Some(mesh), Some(skin)) = (node.mesh, node.skin) {
            let needed = self.joints_needed[mesh.value()];
            let found = lookup(self.root, skin)?.joints.len();
            ensure!(
                needed <= found,
                "meshes[{mesh}] needs {needed} joints, and skins[{skin}] has {found}"
            );
        }
        let children = node.children.iter().flatten().map(|&child| self.link(child));
        Ok(Node {
            name: node.title(),
            transform: transform(node),
            children: children.collect::<Result<_>>()?,
            mesh,
            skin,
            camera: self.optional_link(node.camera)?,
            weights: weights.into(),
            instances: self.instances(node)?.into(),
        })
    }

    /// How many morph targets the node's mesh has.
    pub(super) fn morph_targets(&self, node: &json::Node) -> Result<usize> {
        node.mesh.map_or(Ok(0), |mesh| lookup(self.root, mesh).map(target_count))
    }

    fn instances(&mut self, node: &json::Node) -> Result<Option<Instances>> {
        let Some(Instancing { attributes }) = extensions_of!(node).get(INSTANCING)? else {
            return Ok(None);
        };
        let mut count = None;
        let attributes = self.attributes(&attributes, &mut count).context(INSTANCING)?;
        Ok(count.map(|count| Instances { count, attributes }))
    }
}

fn transform(node: &json::Node) -> Transform {
    match node.matrix {
        Some(matrix) => Transform::Matrix(matrix),
        None => Transform::Parts {
            translation: node.translation.unwrap_or_default(),
            rotation: node.rotation.unwrap_or_default().0,
            scale: node.scale.unwrap_or([1.0; 3]),
        },
    }
}

pub(super) fn camera(camera: &json::Camera) -> Result<Camera> {
    let projection = match valid(camera.type_, "type")? {
        json::camera::Type::Perspective => {
            let lens = camera.perspective.as_ref().context("it has no `perspective`")?;
            Projection::Perspective {
                y_fov: lens.yfov,
                aspect_ratio: lens.aspect_ratio.into(),
                near: lens.znear,
                far: lens.zfar.into(),
            }
        }
        json::camera::Type::Orthographic => {
            let lens = camera.orthographic.as_ref().context("it has no `orthographic`")?;
            Projection::Orthographic {
                half_size: [lens.xmag, lens.ymag],
                near: lens.znear,
                far: lens.zfar,
            }
        }
    };
    Ok(Camera { name: camera.title(), projection })
}

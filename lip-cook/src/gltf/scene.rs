//! Cooks scenes, nodes, cameras and lights.

use super::{
    cooker::ModelCooker,
    document::{AttributeMap, extras},
    extensions::{self, INSTANCING, LIGHTS},
    mesh::target_count,
    objects::{Object, checked, each, lookup, valid},
};
use anyhow::{Context, Result, ensure};
use glam::{Mat4, Quat, Vec3};
use gltf::json::{self, accessor::Type};
use lip::Array;
use lip_assets::{Camera, Light, LightShape, Model, Node, Projection, Scene, Transform};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Instancing {
    attributes: AttributeMap,
}

#[derive(Deserialize)]
struct NodeLight {
    light: u32,
}

#[derive(Default, Deserialize)]
struct Lights {
    #[serde(default)]
    lights: Vec<LightData>,
}

#[derive(Deserialize)]
struct LightData {
    #[serde(default)]
    name: String,
    #[serde(rename = "type")]
    kind: LightKind,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Cone,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum LightKind {
    Directional,
    Point,
    Spot,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

impl ModelCooker<'_, '_> {
    pub(super) fn add_scenes(&mut self, model: &mut Model) -> Result<()> {
        let (root, json) = (self.root, self.json);
        model.cameras = each(root, |index, it| camera(it, &json["cameras"][index]))?.into();
        model.lights = self.lights()?;
        let mut nodes = each(root, |index, node| self.node(index, node, model.lights.len()))?;
        self.make_trees(&mut nodes)?;
        let scenes = each(root, |index, it: &json::Scene| {
            let roots = it.nodes.iter().map(|&node| checked(root, node)).collect::<Result<_>>()?;
            let mut scene =
                Scene { name: it.title(), roots, extras: extras(&json["scenes"][index]) };
            self.drop_repeated_roots(index, &mut scene, &nodes).map(|()| scene)
        });
        model.scenes = scenes?.into();
        model.nodes = nodes.into();
        // Exporters write `"scene": 0` into files that have none.
        let default_scene = root.scene.filter(|_| !root.scenes.is_empty());
        model.default_scene = default_scene.map(|it| checked(root, it)).transpose()?.into();
        Ok(())
    }

    fn node(&mut self, index: usize, node: &json::Node, light_count: usize) -> Result<Node> {
        let (root, json) = (self.root, &self.json["nodes"][index]);
        let mesh = self.item_ref("Mesh", node.mesh)?;
        if let (Some(mesh), Some(skin)) = (node.mesh, node.skin) {
            let (needed, found) =
                (self.geometries.joints_needed[mesh.value()], lookup(root, skin)?.joints.len());
            ensure!(
                needed <= found,
                "meshes[{mesh}] needs {needed} joints, and skins[{skin}] has {found}"
            );
        }
        let light = extensions::get::<NodeLight>(json, LIGHTS)?.map(|it| it.light);
        if let Some(light) = light {
            ensure!(
                (light as usize) < light_count,
                "lights[{light}] is out of range: the file has {light_count}"
            );
        }
        let weights = match node.weights.clone().filter(|it| !it.is_empty()) {
            Some(weights) => {
                self.fitted_weights(weights, self.morph_targets(node)?, &format!("nodes[{index}]"))
            }
            None => Array::default(),
        };
        Ok(Node {
            name: node.title(),
            transform: self.transform(index, node),
            children: node
                .children
                .iter()
                .flatten()
                .map(|&child| checked(root, child))
                .collect::<Result<_>>()?,
            mesh,
            skin: node.skin.map(|it| checked(root, it)).transpose()?.into(),
            camera: node.camera.map(|it| checked(root, it)).transpose()?.into(),
            light: light.into(),
            weights,
            instances: self.instances(index).context(INSTANCING)?,
            extras: extras(json),
            ..Node::default()
        })
    }

    /// How many morph targets the node's mesh has.
    pub(super) fn morph_targets(&self, node: &json::Node) -> Result<usize> {
        node.mesh.map_or(Ok(0), |mesh| lookup(self.root, mesh).map(target_count))
    }

    fn transform(&mut self, index: usize, node: &json::Node) -> Transform {
        let Some(matrix) =
            node.matrix.as_ref().map(Mat4::from_cols_array).filter(|&it| it != Mat4::IDENTITY)
        else {
            let rotation = unit_rotation(node.rotation.unwrap_or_default().0);
            return Transform {
                translation: node.translation.unwrap_or_default(),
                rotation,
                scale: node.scale.unwrap_or([1.0; 3]),
            };
        };
        let (scale, rotation, translation) = decompose(matrix);
        let again = Mat4::from_scale_rotation_translation(scale, rotation, translation);
        if !again.abs_diff_eq(matrix, 1e-3 * scale.abs().max_element()) {
            self.warn(format_args!("nodes[{index}] loses the shear of its matrix"));
        }
        Transform {
            translation: translation.into(),
            rotation: rotation.into(),
            scale: scale.into(),
        }
    }

    fn instances(&mut self, index: usize) -> Result<Array<Transform>> {
        let instancing = extensions::get::<Instancing>(&self.json["nodes"][index], INSTANCING)?;
        let mut instances = Vec::new();
        for (name, &accessor) in instancing.iter().flat_map(|it| &it.attributes) {
            let (shape, member): (_, fn(&mut Transform) -> &mut [f32]) = match &**name {
                "TRANSLATION" => (Type::Vec3, |it| &mut it.translation),
                "ROTATION" => (Type::Vec4, |it| &mut it.rotation),
                "SCALE" => (Type::Vec3, |it| &mut it.scale),
                _ => {
                    self.warn(format_args!(
                        "nodes[{index}]: the attribute {name} of its instances is left out"
                    ));
                    continue;
                }
            };
            let numbers = self.floats(accessor, shape).with_context(|| name.clone())?;
            let values = numbers.chunks(shape.multiplicity());
            if instances.is_empty() {
                self.spend(values.len(), size_of::<Transform>())?;
                instances.resize(values.len(), Transform::default());
            }
            ensure!(
                values.len() == instances.len(),
                "{name} has {} elements, and another attribute has {}",
                values.len(),
                instances.len()
            );
            instances
                .iter_mut()
                .zip(values)
                .for_each(|(instance, value)| member(instance).copy_from_slice(value));
        }
        instances.iter_mut().for_each(|it| it.rotation = unit_rotation(it.rotation));
        Ok(instances.into())
    }

    fn lights(&mut self) -> Result<Array<Light>> {
        let Lights { lights } = extensions::get(self.json, LIGHTS)?.unwrap_or_default();
        let lights = lights.into_iter().enumerate().map(|(index, light)| {
            let mut intensity = light.intensity.unwrap_or(1.0);
            let shape = match light.kind {
                LightKind::Directional => LightShape::Directional,
                LightKind::Point => LightShape::Point,
                LightKind::Spot => LightShape::Spot {
                    inner_angle: light.spot.inner_cone_angle.unwrap_or(0.0),
                    outer_angle: light.spot.outer_cone_angle.unwrap_or(std::f32::consts::FRAC_PI_4),
                },
                LightKind::Other => {
                    self.warn(format_args!(
                        "lights[{index}] is dark, since its type is not one that glTF defines"
                    ));
                    intensity = 0.0;
                    LightShape::Point
                }
            };
            Light {
                name: light.name.into(),
                shape,
                color: light.color.unwrap_or([1.0; 3]),
                intensity,
                range: light.range.filter(|&range| range > 0.0).into(),
                extras: extras(&self.json["extensions"][LIGHTS]["lights"][index]),
            }
        });
        Ok(lights.collect())
    }
}

/// Normalises a quaternion, unless its length is already 1 within rounding error.
fn unit_rotation(rotation: [f32; 4]) -> [f32; 4] {
    let quaternion = glam::Vec4::from(rotation);
    if quaternion.is_normalized() {
        rotation
    } else {
        quaternion.normalize_or(glam::Vec4::W).into()
    }
}

/// Splits a matrix into scale, rotation and translation. Unlike glam's function, this accepts a
/// scale of 0, which artists use to hide a node.
fn decompose(matrix: Mat4) -> (Vec3, Quat, Vec3) {
    let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate());
    let mut scale = Vec3::from(axes.map(Vec3::length));
    axes = axes.map(Vec3::normalize_or_zero);
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        scale.x = -scale.x;
        axes[0] = -axes[0];
    }
    let x = axes[0].try_normalize().or(axes[1].cross(axes[2]).try_normalize()).unwrap_or(Vec3::X);
    let y = axes[1].reject_from_normalized(x).try_normalize().or(axes[2].cross(x).try_normalize());
    let y = y.unwrap_or_else(|| x.any_orthonormal_vector());
    (
        scale,
        Quat::from_mat3(&glam::Mat3::from_cols(x, y, x.cross(y))).normalize(),
        matrix.w_axis.truncate(),
    )
}

fn camera(camera: &json::Camera, json: &Value) -> Result<Camera> {
    let projection = match valid(camera.type_, "type")? {
        json::camera::Type::Perspective => {
            let lens = camera.perspective.as_ref().context("it has no `perspective`")?;
            Projection::Perspective {
                y_fov: lens.yfov,
                aspect_ratio: lens.aspect_ratio.filter(|&ratio| ratio > 0.0).into(),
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
    Ok(Camera { name: camera.title(), projection, extras: extras(json) })
}

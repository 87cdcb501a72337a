//! A model, and the hierarchy that places its meshes, cameras and lights.

use crate::{Animation, Extensions, Material, Mesh, Texture};
use lip::{Array, Lip, Opt, Ref, Str};

/// The main item of a cooked model file. It lists every asset in the source file's order, whether
/// or not a scene uses the asset.
///
/// Loading checks that its indices are in range, and that its nodes form trees.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(item, default, name = "LipModel", validate = Self::check)]
#[repr(C)]
pub struct Model {
    /// The source file's copyright notice.
    pub copyright: Str,
    /// The index of the scene to show first, if the file chooses one.
    pub default_scene: Opt<u32>,
    /// Every scene.
    pub scenes: Array<Scene>,
    /// Every node.
    pub nodes: Array<Node>,
    /// Every skin.
    pub skins: Array<Skin>,
    /// Every camera.
    pub cameras: Array<Camera>,
    /// Every light.
    pub lights: Array<Light>,
    /// Every mesh.
    pub meshes: Array<Ref<Mesh>>,
    /// Every material.
    pub materials: Array<Ref<Material>>,
    /// The texture of every image, or null for one that has been left out.
    pub textures: Array<Ref<Texture>>,
    /// Every animation.
    pub animations: Array<Ref<Animation>>,
    /// Custom JSON from the artist's tool, or empty.
    pub extras: Str,
    /// Additional values, by name.
    pub extensions: Extensions,
}

impl Model {
    fn check(&self) -> Result<(), String> {
        fn check_indices<'a>(
            what: &str,
            count: usize,
            indices: impl IntoIterator<Item = &'a u32>,
        ) -> Result<(), String> {
            match indices.into_iter().find(|&&index| index as usize >= count) {
                Some(index) => Err(format!("there is no {what} {index}")),
                None => Ok(()),
            }
        }
        let nodes = self.nodes.len();
        check_indices("scene", self.scenes.len(), self.default_scene.as_ref())?;
        check_indices("node", nodes, self.scenes.iter().flat_map(|it| &it.roots))?;
        for skin in &self.skins {
            check_indices(
                "node",
                nodes,
                skin.joints.iter().map(|it| &it.node).chain(skin.skeleton.as_ref()),
            )?;
        }
        for node in &self.nodes {
            check_indices("node", nodes, &node.children)?;
            check_indices("skin", self.skins.len(), node.skin.as_ref())?;
            check_indices("camera", self.cameras.len(), node.camera.as_ref())?;
            check_indices("light", self.lights.len(), node.light.as_ref())?;
        }
        self.check_trees()
    }

    /// Checks that no node has two parents, and that there is no cycle. Given the first, a node
    /// that cannot be reached from a root must be on or below a cycle.
    fn check_trees(&self) -> Result<(), String> {
        let mut has_parent = vec![false; self.nodes.len()];
        for &child in self.nodes.iter().flat_map(|it| &it.children) {
            if std::mem::replace(&mut has_parent[child as usize], true) {
                return Err(format!("node {child} has two parents"));
            }
        }
        let mut pending: Vec<_> = (0..self.nodes.len()).filter(|&node| !has_parent[node]).collect();
        let mut reached = 0;
        while let Some(node) = pending.pop() {
            reached += 1;
            pending.extend(self.nodes[node].children.iter().map(|&child| child as usize));
        }
        if reached == self.nodes.len() { Ok(()) } else { Err("the nodes have a cycle".into()) }
    }
}

/// Trees of nodes that are shown together.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(default, name = "LipScene")]
#[repr(C)]
pub struct Scene {
    /// The name that the artist chose.
    pub name: Str,
    /// The node index of each tree's root. If such a node has a parent, the parent is not part of
    /// the scene.
    pub roots: Array<u32>,
    /// Custom JSON from the artist's tool, or empty.
    pub extras: Str,
}

/// A node of the hierarchy, with what is attached to it. Its indices refer to the lists in
/// [`Model`].
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(default, name = "LipNode")]
#[repr(C)]
pub struct Node {
    /// The name that the artist chose.
    pub name: Str,
    /// The transform from the node's space to its parent's.
    pub transform: Transform,
    /// The indices of the child nodes.
    pub children: Array<u32>,
    /// The mesh to draw, or null.
    pub mesh: Ref<Mesh>,
    /// The index of the skin that deforms the mesh.
    pub skin: Opt<u32>,
    /// The index of a camera, which looks down the node's negative Z axis.
    pub camera: Opt<u32>,
    /// The index of a light, which shines down the node's negative Z axis.
    pub light: Opt<u32>,
    /// The weight of each morph target, or empty to use the mesh's.
    pub weights: Array<f32>,
    /// The transform of each instance of the mesh, in the node's space. If this is empty, the mesh
    /// is drawn once.
    pub instances: Array<Transform>,
    /// Custom JSON from the artist's tool, or empty.
    pub extras: Str,
    /// Additional values, by name.
    pub extensions: Extensions,
}

/// Scales, then rotates, then translates.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(default, name = "LipTransform")]
#[repr(C)]
pub struct Transform {
    /// The translation, in metres.
    pub translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// The scale along each axis.
    pub scale: [f32; 3],
}

impl Transform {
    /// The same transform as a matrix, in column-major order.
    ///
    /// ```
    /// let moved = lip_assets::Transform { translation: [1.0, 2.0, 3.0], ..Default::default() };
    /// assert_eq!(moved.matrix()[12..], [1.0, 2.0, 3.0, 1.0]);
    /// ```
    #[must_use]
    pub fn matrix(&self) -> [f32; 16] {
        let [x, y, z, w] = self.rotation;
        let rotated_axes = [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
            [2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)],
            [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)],
        ];
        std::array::from_fn(|index| match (index / 4, index % 4) {
            (3, 3) => 1.0,
            (_, 3) => 0.0,
            (3, row) => self.translation[row],
            (column, row) => rotated_axes[column][row] * self.scale[column],
        })
    }
}

/// The identity transform.
impl Default for Transform {
    fn default() -> Self {
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }
}

/// Binds a mesh's vertices to nodes.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(default, name = "LipSkin")]
#[repr(C)]
pub struct Skin {
    /// The name that the artist chose.
    pub name: Str,
    /// The index of the node at the root of the joints, if the file names one.
    pub skeleton: Opt<u32>,
    /// The joints that a vertex's joint indices refer to.
    pub joints: Array<Joint>,
    /// Custom JSON from the artist's tool, or empty.
    pub extras: Str,
}

/// One bone of a skin.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipJoint")]
#[repr(C)]
pub struct Joint {
    /// The index of the node that moves the joint.
    pub node: u32,
    /// The matrix from the mesh's space to the joint's space in the bind pose, in column-major
    /// order.
    pub inverse_bind: [f32; 16],
}

/// A directional light, point light or spotlight.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipLight")]
#[repr(C)]
pub struct Light {
    /// The name that the artist chose.
    pub name: Str,
    /// The kind of light.
    pub shape: LightShape,
    /// Linear red, green and blue.
    pub color: [f32; 3],
    /// In lux for a directional light, and in candela for the others.
    pub intensity: f32,
    /// How far the light reaches, or `None` for no limit.
    pub range: Opt<f32>,
    /// Custom JSON from the artist's tool, or empty.
    #[lip(default)]
    pub extras: Str,
}

/// The kind of a [`Light`], which says in which directions it shines.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipLightShape")]
#[repr(u8)]
pub enum LightShape {
    /// Along one direction, from infinitely far.
    Directional,
    /// In all directions.
    Point,
    /// In a cone.
    Spot {
        /// The angle from the axis at which the light starts to fade.
        inner_angle: f32,
        /// The angle from the axis at which the light has faded completely.
        outer_angle: f32,
    },
}

/// A camera. The node that refers to it gives its position and direction.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipCamera")]
#[repr(C)]
pub struct Camera {
    /// The name that the artist chose.
    pub name: Str,
    /// The camera's projection.
    pub projection: Projection,
    /// Custom JSON from the artist's tool, or empty.
    #[lip(default)]
    pub extras: Str,
}

/// The volume that a camera sees.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipProjection")]
#[repr(u8)]
pub enum Projection {
    /// A frustum.
    Perspective {
        /// The vertical field of view.
        y_fov: f32,
        /// Width over height, or none to follow the viewport.
        aspect_ratio: Opt<f32>,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane, or none for infinity.
        far: Opt<f32>,
    },
    /// A box.
    Orthographic {
        /// Half the box's width and height.
        half_size: [f32; 2],
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
}

//! A model, and the hierarchy that places its meshes and cameras.

use super::{Animation, Attribute, Image, Material, Mesh, Skin, Texture};
use lip::{Array, Lip, Opt, Ref, Str};

/// The root of one cooked file. It lists every asset in the file's order, used or not.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Model {
    /// The credit that the file asks for.
    pub copyright: Str,
    /// The glTF extensions that the file could not be read without.
    pub extensions_required: Array<Str>,
    /// The scene to show first, if the file chooses one.
    pub default_scene: Ref<Scene>,
    /// Every scene.
    pub scenes: Array<Ref<Scene>>,
    /// Every node.
    pub nodes: Array<Ref<Node>>,
    /// Every camera.
    pub cameras: Array<Ref<Camera>>,
    /// Every mesh.
    pub meshes: Array<Ref<Mesh>>,
    /// Every material.
    pub materials: Array<Ref<Material>>,
    /// Every texture.
    pub textures: Array<Ref<Texture>>,
    /// Every image.
    pub images: Array<Ref<Image>>,
    /// Every skin.
    pub skins: Array<Ref<Skin>>,
    /// Every animation.
    pub animations: Array<Ref<Animation>>,
}

/// Trees of nodes that are shown together.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Scene {
    /// The artist's name for it.
    pub name: Str,
    /// The root of each tree.
    pub roots: Array<Ref<Node>>,
}

/// A place in the hierarchy, and what is there.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Node {
    /// The artist's name for it.
    pub name: Str,
    /// From its own space to its parent's.
    pub transform: Transform,
    /// The nodes that move with it.
    pub children: Array<Ref<Node>>,
    /// What it draws, if anything.
    pub mesh: Ref<Mesh>,
    /// What deforms the mesh, if anything.
    pub skin: Ref<Skin>,
    /// What looks down its negative Z axis, if anything.
    pub camera: Ref<Camera>,
    /// The weight of each morph target, or empty to use the mesh's.
    pub weights: Array<f32>,
    /// Copies of the mesh that are drawn in one call.
    pub instances: Opt<Instances>,
}

/// A change of space, in the form that the artist gave.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Transform {
    /// Scales, then rotates, then translates.
    Parts {
        /// In metres.
        translation: [f32; 3],
        /// A unit quaternion: x, y, z, w.
        rotation: [f32; 4],
        /// Along each axis.
        scale: [f32; 3],
    },
    /// A 4 by 4 matrix, column by column.
    Matrix([f32; 16]),
}

/// The data for an instanced draw.
#[derive(Lip, Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Instances {
    /// How many copies there are.
    pub count: u32,
    /// Streams with one element for each copy.
    pub attributes: Array<Attribute>,
}

/// A lens.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Camera {
    /// The artist's name for it.
    pub name: Str,
    /// How it flattens the scene.
    pub projection: Projection,
}

/// The volume that a camera sees.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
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
        /// Half its width and height.
        half_size: [f32; 2],
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
}

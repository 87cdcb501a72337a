//! What moves: skins, and keyframes for nodes.

use super::Node;
use lip::{Array, Lip, Ref, Str};

/// Binds a mesh's vertices to nodes.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Skin {
    /// The artist's name for it.
    pub name: Str,
    /// The root of its joints, if the file names one.
    pub skeleton: Ref<Node>,
    /// What a vertex's joint indices count through.
    pub joints: Array<Joint>,
}

/// One bone of a skin.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Joint {
    /// The node that poses it.
    pub node: Ref<Node>,
    /// From the mesh's space to the joint's at rest, column by column.
    pub inverse_bind: [f32; 16],
}

/// Channels that play together.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item)]
#[repr(C)]
pub struct Animation {
    /// The artist's name for it.
    pub name: Str,
    /// The time of its last key.
    pub duration: f32,
    /// What it changes.
    pub channels: Array<Channel>,
}

/// The keys of one property of one node.
#[derive(Lip, Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Channel {
    /// The node that changes.
    pub node: Ref<Node>,
    /// What changes in it.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// The time of each key, in order.
    pub times: Array<f32>,
    /// The numbers of each key, one key after another.
    pub values: Array<f32>,
}

/// What a channel changes.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Property {
    /// Three numbers.
    Translation,
    /// Four numbers: a unit quaternion.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target.
    Weights,
}

/// How a value gets from one key to the next.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Interpolation {
    /// It jumps.
    Step,
    /// At a constant rate.
    Linear,
    /// Along a Hermite spline. Each key has an in-tangent, a value and an out-tangent.
    CubicSpline,
}

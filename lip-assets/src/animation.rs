//! Keyframes for a model's nodes.

use crate::Extensions;
use lip::{Array, Lip, Str};

/// A keyframe animation: a set of channels that play together.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(item, name = "LipAnimation")]
#[repr(C)]
pub struct Animation {
    /// The name that the artist gave the animation.
    pub name: Str,
    /// The time of the last key, in seconds.
    pub duration: f32,
    /// One channel for each animated property of a node.
    pub channels: Array<Channel>,
    /// Custom JSON from the artist's tool, or empty.
    #[lip(default)]
    pub extras: Str,
    /// Additional values, by name.
    #[lip(default)]
    pub extensions: Extensions,
}

/// The keys of one property of one node.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipChannel", validate = Self::check)]
#[repr(C)]
pub struct Channel {
    /// The index of the node in its model.
    pub node: u32,
    /// Which property of the node is animated.
    pub property: Property,
    /// How values between keys are computed.
    pub interpolation: Interpolation,
    /// The time of each key, in order. There is at least one.
    pub times: Array<f32>,
    /// The numbers of each key, one key after another.
    pub values: Array<f32>,
}

impl Channel {
    fn check(&self) -> Result<(), String> {
        let (keys, found) = (self.times.len(), self.values.len());
        let values = keys * self.interpolation.values_per_key();
        let fits = match self.property {
            Property::Translation | Property::Scale => found == 3 * values,
            Property::Rotation => found == 4 * values,
            Property::Weights => found.is_multiple_of(values),
        };
        if keys == 0 || !fits {
            return Err(format!("{found} numbers do not fit {keys} keys"));
        }
        Ok(())
    }
}

/// The property of a node that a [`Channel`] animates.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[lip(name = "LipProperty")]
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
#[lip(name = "LipInterpolation")]
#[repr(u8)]
pub enum Interpolation {
    /// The value stays constant, and jumps at the next key.
    Step,
    /// The value changes at a constant rate.
    Linear,
    /// The value follows a Hermite spline. Each key has an in-tangent, a value and an out-tangent.
    CubicSpline,
}

impl Interpolation {
    /// How many values are stored for each key: 3 for a cubic spline, and otherwise 1.
    #[must_use]
    pub fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

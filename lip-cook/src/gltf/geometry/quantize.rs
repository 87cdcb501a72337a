//! Stores attributes in 16 bits where that is precise enough. Positions are not quantised, so that
//! no cracks open between meshes.

use super::PrimitiveData;
use crate::gltf::elements::Elements;
use glam::Vec3;
use gltf::json::accessor::{ComponentType, Type};
use lip_assets::Semantic;

const BITS: u32 = 16;

impl PrimitiveData {
    pub(super) fn quantize(&mut self) {
        let weight_sets =
            self.attributes.iter().filter(|it| matches!(it.0, Semantic::Weights(_))).count();
        for (semantic, elements) in &mut self.attributes {
            let is_float = elements.component == ComponentType::F32;
            let quantized = match semantic {
                Semantic::Normal if is_float => Some(Elements::of(
                    Type::Vec3,
                    elements.vectors().into_iter().flat_map(direction),
                )),
                Semantic::Tangent if is_float => {
                    Some(Elements::of(Type::Vec4, elements.vectors().into_iter().flat_map(tangent)))
                }
                Semantic::TexCoord(_) if is_float => fractions(Type::Vec2, &elements.floats()),
                // A GPU would read the padding after three numbers as an alpha of 0.
                Semantic::Color(_) if is_float || elements.shape == Type::Vec3 => {
                    fractions(Type::Vec4, elements.vectors::<4>().as_flattened())
                }
                Semantic::Weights(_) if is_float && weight_sets == 1 => {
                    Some(Elements::of(Type::Vec4, elements.vectors().into_iter().flat_map(weights)))
                }
                _ => None,
            };
            if let Some(quantized) = quantized {
                *elements = quantized.into();
            }
        }
    }
}

fn signed(number: f32) -> i16 {
    meshopt::quantize_snorm(number, BITS) as i16
}

fn unsigned(number: f32) -> u16 {
    meshopt::quantize_unorm(number, BITS as i32) as u16
}

fn direction(vector: [f32; 3]) -> [i16; 3] {
    Vec3::from(vector).normalize_or(Vec3::Y).to_array().map(signed)
}

fn tangent([x, y, z, handedness]: [f32; 4]) -> [i16; 4] {
    let [x, y, z] = direction([x, y, z]);
    [x, y, z, signed(if handedness < 0.0 { -1.0 } else { 1.0 })]
}

/// Quantises to normalised `u16`, or returns `None` unless all numbers are from 0 to 1.
fn fractions(shape: Type, numbers: &[f32]) -> Option<Elements> {
    let fits = numbers.iter().all(|it| (0.0..=1.0).contains(it));
    fits.then(|| Elements::of(shape, numbers.iter().map(|&it| unsigned(it))))
}

/// Quantises joint weights so that they add up to exactly 1. Otherwise a vertex far from the origin
/// would drift.
fn weights(weights: [f32; 4]) -> [u16; 4] {
    let weights = weights.map(|it| if it.is_finite() { it.max(0.0) } else { 0.0 });
    let sum: f32 = weights.iter().sum();
    let mut shares = weights.map(|it| if sum > 0.0 { unsigned(it / sum) } else { 0 });
    let excess = shares.iter().map(|&it| i32::from(it)).sum::<i32>() - i32::from(u16::MAX);
    if let Some(largest) = shares.iter_mut().rev().max() {
        *largest = (i32::from(*largest) - excess) as u16;
    }
    shares
}

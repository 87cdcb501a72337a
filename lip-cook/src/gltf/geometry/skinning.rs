//! The joint indices of a primitive's vertices.

use super::{PrimitiveData, find};
use crate::gltf::elements::Elements;
use gltf::json::accessor::{ComponentType, Type};
use lip_assets::Semantic;

impl PrimitiveData {
    /// Converts joint indices to plain integers. An index whose weight is 0 becomes 0, since
    /// exporters leave arbitrary numbers there.
    pub(super) fn repair_joints(&mut self) {
        for at in 0..self.attributes.len() {
            let (Semantic::Joints(set), joints) = &self.attributes[at] else { continue };
            let weights = find(&self.attributes, &Semantic::Weights(*set)).map(Elements::floats);
            let has_weight =
                |index: usize| weights.as_ref().is_none_or(|weights| weights[index] != 0.0);
            let joint_indices =
                Elements { normalized: false, bytes: joints.bytes.clone(), ..**joints }.floats();
            let numbers = joint_indices
                .into_iter()
                .enumerate()
                .map(|(index, it)| if has_weight(index) { it } else { 0.0 });
            let mended = match joints.component {
                ComponentType::U8 => Elements::of(Type::Vec4, numbers.map(|it| it as u8)),
                _ => Elements::of(Type::Vec4, numbers.map(|it| it as u16)),
            };
            self.attributes[at].1 = Elements { normalized: false, ..mended }.into();
        }
    }

    /// How many joints a skin must have: one more than the largest joint index.
    pub(in crate::gltf) fn joints_needed(&self) -> usize {
        let sets = self.attributes.iter().filter(|it| matches!(it.0, Semantic::Joints(_)));
        sets.flat_map(|it| it.1.floats()).map(|joint| joint as usize + 1).max().unwrap_or(0)
    }
}

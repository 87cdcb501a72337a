//! The joint indices of a shape's vertices.

use super::{Shape, find};
use crate::gltf::elements::Elements;
use gltf::json::accessor::{ComponentType, Type};
use lip_assets::Semantic;

impl Shape {
    /// Makes joints integers, and gives joint 0 to those that have no weight, where exporters leave any number.
    pub(super) fn mend_skin(&mut self) {
        for at in 0..self.attributes.len() {
            let (Semantic::Joints(set), joints) = &self.attributes[at] else { continue };
            let weights = find(&self.attributes, &Semantic::Weights(*set)).map(Elements::floats);
            let pulls = |index: usize| weights.as_ref().is_none_or(|weights| weights[index] != 0.0);
            let whole =
                Elements { normalized: false, bytes: joints.bytes.clone(), ..**joints }.floats();
            let numbers = whole
                .into_iter()
                .enumerate()
                .map(|(index, it)| if pulls(index) { it } else { 0.0 });
            let mended = match joints.component {
                ComponentType::U8 => Elements::of(Type::Vec4, numbers.map(|it| it as u8)),
                _ => Elements::of(Type::Vec4, numbers.map(|it| it as u16)),
            };
            self.attributes[at].1 = Elements { normalized: false, ..mended }.into();
        }
    }

    /// One more than its largest joint index.
    pub(in crate::gltf) fn joints_needed(&self) -> usize {
        let sets = self.attributes.iter().filter(|it| matches!(it.0, Semantic::Joints(_)));
        sets.flat_map(|it| it.1.floats()).map(|joint| joint as usize + 1).max().unwrap_or(0)
    }
}

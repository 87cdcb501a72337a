//! The names of a model's nodes, and the ids by which animations target them.

use bevy_animation::AnimationTargetId;
use bevy_ecs::error::Result;
use lip_assets::{Animation, Model};
use std::borrow::Cow;

/// The deepest scene that is accepted, since Bevy spawns and despawns children by recursion.
pub(super) const MAX_DEPTH: usize = 1024;

pub(super) fn node_name(model: &Model, index: usize) -> Cow<'_, str> {
    match &*model.nodes[index].name {
        "" => format!("GltfNode{index}").into(),
        name => name.into(),
    }
}

/// The trees of a model's scenes in which an animation moves at least one node.
#[derive(Default)]
pub(super) struct AnimatedTrees {
    /// For each node in such a tree. Empty if there is none.
    targets: Vec<Option<AnimationTargetId>>,
    is_root: Vec<bool>,
}

impl AnimatedTrees {
    pub(super) fn new(model: &Model, animations: &[&Animation]) -> Result<Self> {
        if animations.is_empty() {
            return Ok(Self::default());
        }
        let mut is_moved = vec![false; model.nodes.len()];
        for node in animations.iter().flat_map(|it| &it.channels).map(|it| it.node) {
            let is_moved = is_moved.get_mut(node as usize);
            *is_moved.ok_or_else(|| {
                format!("an animation moves node {node}, which the model lacks")
            })? = true;
        }
        let mut this =
            Self { targets: vec![None; is_moved.len()], is_root: vec![false; is_moved.len()] };
        for root in model.scenes.iter().flat_map(|scene| &scene.roots).map(|&it| it as usize) {
            let tree = tree(model, root)?;
            if this.is_root[root] || !tree.iter().any(|&(node, _)| is_moved[node]) {
                continue;
            }
            this.is_root[root] = true;
            let mut path = Vec::new();
            for (node, depth) in tree {
                path.truncate(depth);
                path.push(node_name(model, node));
                this.targets[node] = Some(path.iter().collect());
            }
        }
        Ok(this)
    }

    pub(super) fn target(&self, node: usize) -> Option<AnimationTargetId> {
        *self.targets.get(node)?
    }

    pub(super) fn is_root(&self, node: usize) -> bool {
        self.is_root.get(node) == Some(&true)
    }
}

/// The nodes from `root` down with their depths, each before its children.
pub(super) fn tree(model: &Model, root: usize) -> Result<Vec<(usize, usize)>> {
    let (mut nodes, mut open) = (Vec::new(), vec![(root, 0)]);
    while let Some((node, depth)) = open.pop() {
        if depth == MAX_DEPTH {
            return Err(format!(
                "node {node} has more than the {MAX_DEPTH} levels that a scene may have"
            )
            .into());
        }
        nodes.push((node, depth));
        open.extend(
            model.nodes[node].children.iter().rev().map(|&child| (child as usize, depth + 1)),
        );
    }
    Ok(nodes)
}

//! Makes sure that a model's nodes form trees, so that an engine can walk them without checks.

use super::cooker::ModelCooker;
use anyhow::{Result, bail};
use lip_assets::{Node, Scene};
use std::collections::HashSet;

impl ModelCooker<'_, '_> {
    /// Fails if the nodes have a cycle. A node with several parents is copied for each parent,
    /// which is how engines show it.
    pub(super) fn make_trees(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        check_no_cycle(nodes)?;
        let original_count = nodes.len();
        let mut has_parent = vec![false; nodes.len()];
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            let mut seen = HashSet::new();
            let mut children =
                Vec::from_iter(node.children.iter().copied().filter(|&child| seen.insert(child)));
            for child in &mut children {
                if !has_parent[*child as usize] {
                    has_parent[*child as usize] = true;
                    continue;
                }
                if next < original_count {
                    self.warn(format_args!("nodes[{child}] has several parents, so each gets a copy, which is not animated"));
                }
                let copy = nodes[*child as usize].clone();
                let numbers = copy.children.len() + copy.weights.len() + 10 * copy.instances.len();
                self.spend(
                    1,
                    size_of::<Node>() + copy.name.len() + copy.extras.len() + 4 * numbers,
                )?;
                *child = nodes.len() as u32;
                nodes.push(copy);
                has_parent.push(true);
            }
            nodes[next].children = children.into();
            next += 1;
        }
        Ok(())
    }

    /// Drops the roots that the scene already contains. Some exporters list a root twice, or list
    /// every node as a root, and do not mean it to be drawn twice.
    pub(super) fn drop_repeated_roots(
        &mut self,
        index: usize,
        scene: &mut Scene,
        nodes: &[Node],
    ) -> Result<()> {
        let (mut in_scene, mut pending) = (HashSet::new(), scene.roots.to_vec());
        while let Some(node) = pending.pop() {
            pending.extend(
                nodes[node as usize].children.iter().filter(|&&child| in_scene.insert(child)),
            );
        }
        self.spend(in_scene.len(), 1)?;
        let roots =
            Vec::from_iter(scene.roots.iter().copied().filter(|&root| in_scene.insert(root)));
        if roots.len() < scene.roots.len() {
            self.warn(format_args!(
                "scenes[{index}] lists nodes that it has already, and shows each once"
            ));
        }
        scene.roots = roots.into();
        Ok(())
    }
}

/// Finds cycles by a topological sort: it repeatedly removes nodes that have no parent left. Any
/// node that remains is on or below a cycle.
fn check_no_cycle(nodes: &[Node]) -> Result<()> {
    let mut parents = vec![0_usize; nodes.len()];
    nodes.iter().flat_map(|it| &it.children).for_each(|&child| parents[child as usize] += 1);
    let mut pending = Vec::from_iter((0..nodes.len()).filter(|&node| parents[node] == 0));
    while let Some(node) = pending.pop() {
        for &child in &nodes[node].children {
            parents[child as usize] -= 1;
            if parents[child as usize] == 0 {
                pending.push(child as usize);
            }
        }
    }
    match parents.iter().position(|&count| count > 0) {
        Some(node) => bail!("the hierarchy has a cycle, at or above nodes[{node}]"),
        None => Ok(()),
    }
}

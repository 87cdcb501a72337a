//! Makes a model's nodes trees, so that an engine can walk them without looking.

use super::cooker::Cooker;
use anyhow::{Result, bail};
use lip_assets::{Node, Scene};
use std::collections::HashSet;

impl Cooker<'_, '_> {
    /// Refuses a cycle. A node that has several parents is copied for each, as engines show it.
    pub(super) fn make_trees(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        check_no_cycle(nodes)?;
        let (own_count, mut has_parent, mut next) = (nodes.len(), vec![false; nodes.len()], 0);
        while let Some(node) = nodes.get(next) {
            let mut seen = HashSet::new();
            let mut children =
                Vec::from_iter(node.children.iter().copied().filter(|&child| seen.insert(child)));
            for child in children
                .iter_mut()
                .filter(|child| std::mem::replace(&mut has_parent[**child as usize], true))
                .collect::<Vec<_>>()
            {
                if next < own_count {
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

    /// Some exporters list a root twice, or list every node. Neither is meant to show twice.
    pub(super) fn drop_repeated_roots(
        &mut self,
        index: usize,
        scene: &mut Scene,
        nodes: &[Node],
    ) -> Result<()> {
        let (mut below, mut open) = (HashSet::new(), scene.roots.to_vec());
        while let Some(node) = open.pop() {
            open.extend(nodes[node as usize].children.iter().filter(|&&child| below.insert(child)));
        }
        self.spend(below.len(), 1)?;
        let roots = Vec::from_iter(scene.roots.iter().copied().filter(|&root| below.insert(root)));
        if roots.len() < scene.roots.len() {
            self.warn(format_args!(
                "scenes[{index}] lists nodes that it has already, and shows each once"
            ));
        }
        scene.roots = roots.into();
        Ok(())
    }
}

/// Takes away nodes that have no parent left. Those that stay lie on a cycle, or below one.
fn check_no_cycle(nodes: &[Node]) -> Result<()> {
    let mut parents = vec![0_usize; nodes.len()];
    nodes.iter().flat_map(|it| &it.children).for_each(|&child| parents[child as usize] += 1);
    let mut open = Vec::from_iter((0..nodes.len()).filter(|&node| parents[node] == 0));
    while let Some(node) = open.pop() {
        for &child in &nodes[node].children {
            parents[child as usize] -= 1;
            open.extend((parents[child as usize] == 0).then_some(child as usize));
        }
    }
    match parents.iter().position(|&count| count > 0) {
        Some(node) => bail!("the hierarchy has a cycle, at or above nodes[{node}]"),
        None => Ok(()),
    }
}

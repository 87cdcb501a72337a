//! Checks that a model's nodes form trees, so that an engine can walk them without looking.

use super::objects::{each, lookup};
use anyhow::{Result, bail};
use gltf::json::{Index, Node, Root};

/// Invariant: following `parents` from any node ends at a root.
pub(super) struct Hierarchy {
    parents: Vec<Option<usize>>,
}

impl Hierarchy {
    pub(super) fn of(root: &Root) -> Result<Self> {
        let mut parents = vec![None; root.nodes.len()];
        each(root, |index, node: &Node| {
            for &child in node.children.iter().flatten() {
                lookup(root, child)?;
                if let Some(other) = parents[child.value()].replace(index) {
                    bail!(
                        "nodes[{child}] is already a child of nodes[{other}]: nodes must form \
                         trees, with no cycle and no shared child"
                    );
                }
            }
            Ok(())
        })?;
        // Each climb marks its path, and stops at any mark. To meet its own is to have gone round.
        let mut climbs = vec![None; parents.len()];
        for start in 0..parents.len() {
            let mut next = Some(start);
            while let Some(node) = next {
                match climbs[node] {
                    Some(climb) if climb == start => {
                        bail!("nodes[{node}] is its own ancestor: the hierarchy has a cycle")
                    }
                    Some(_) => break,
                    None => (climbs[node], next) = (Some(start), parents[node]),
                }
            }
        }
        Ok(Self { parents })
    }

    pub(super) fn parent(&self, node: Index<Node>) -> Option<usize> {
        *self.parents.get(node.value())?
    }
}

//! Arranges entries in a tree of folders, by the paths in their names.

use std::ops::Range;

/// A tree whose nodes are stored in pre-order: each node comes directly before its descendants.
#[derive(Default)]
pub(crate) struct NameTree {
    pub(crate) nodes: Vec<Node>,
    /// The path from the top down to the node that was added last.
    branch: Vec<usize>,
}

/// A folder, an entry, or an entry whose name is the folder of others.
pub(crate) struct Node {
    pub(crate) label: Box<str>,
    pub(crate) depth: usize,
    pub(crate) parent: Option<usize>,
    /// The index after the node's last descendant.
    pub(crate) end: usize,
    /// The index of the node's entry in the catalog, or `None` for a plain folder.
    pub(crate) entry: Option<usize>,
    /// The size of the node's own entry. `total` also includes all its descendants.
    pub(crate) own: u64,
    pub(crate) total: u64,
    /// The number of entries in the node and its descendants.
    pub(crate) count: usize,
}

/// A name is split into at most this many levels. The rest stays in the last label.
const MAX_DEPTH: usize = 64;

/// The folders of `name`, and then its last part. A `#` starts a part too, as in `fox.glb#Mesh0`.
pub(super) fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    name.splitn(MAX_DEPTH, ['/', '\\']).flat_map(|part| {
        let (file, within) =
            part.split_at(part.find('#').filter(|&at| at > 0).unwrap_or(part.len()));
        [file].into_iter().chain((!within.is_empty()).then_some(within))
    })
}

/// Adds the `label` of a node to the `path` of its parent.
pub(super) fn join(path: &mut String, label: &str) {
    if !path.is_empty() && !label.starts_with('#') {
        path.push('/');
    }
    path.push_str(label);
}

impl NameTree {
    /// Adds an entry, and returns its node. The entries of one folder must follow each other.
    pub(super) fn add<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a str>,
        entry: usize,
        bytes: u64,
    ) -> usize {
        let mut parts = parts.enumerate().peekable();
        while let Some((depth, part)) = parts.next() {
            let known = self.branch.get(depth).map(|&node| &self.nodes[node].label);
            if parts.peek().is_none() || !known.is_some_and(|it| it.eq_ignore_ascii_case(part)) {
                self.branch.truncate(depth);
                let (label, parent) = (part.into(), self.branch.last().copied());
                self.branch.push(self.nodes.len());
                self.nodes.push(Node {
                    label,
                    depth,
                    parent,
                    end: 0,
                    entry: None,
                    own: 0,
                    total: 0,
                    count: 0,
                });
            }
        }
        let end = self.nodes.len();
        for &above in &self.branch {
            let node = &mut self.nodes[above];
            node.end = end;
            node.total = node.total.saturating_add(bytes);
            node.count += 1;
        }
        self.nodes[end - 1].entry = Some(entry);
        self.nodes[end - 1].own = bytes;
        end - 1
    }

    pub(crate) fn has_children(&self, node: usize) -> bool {
        self.nodes[node].end > node + 1
    }

    /// The nodes directly below `node`.
    pub(crate) fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let Range { start, end } = node + 1..self.nodes[node].end;
        let within = move |node: usize| (node < end).then_some(node);
        std::iter::successors(within(start), move |&child| within(self.nodes[child].end))
    }

    /// `node`, its parent, and so on.
    pub(crate) fn upwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The path of `node`: the labels from the top down, joined.
    pub(crate) fn path(&self, node: usize) -> String {
        self.path_from(0, node)
    }

    /// The path of `node`, without the labels above `depth`.
    pub(crate) fn path_from(&self, depth: usize, node: usize) -> String {
        let branch =
            self.upwards(node).map(|it| &self.nodes[it]).take_while(|it| it.depth >= depth);
        let mut path = String::new();
        branch.collect::<Vec<_>>().iter().rev().for_each(|node| join(&mut path, &node.label));
        path
    }
}

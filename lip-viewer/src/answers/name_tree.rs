//! Entries in the folders that their names spell.

use std::ops::Range;

/// Its nodes are in the order of an outline: each comes before those below it.
#[derive(Default)]
pub(crate) struct NameTree {
    pub(crate) nodes: Vec<Node>,
    /// The nodes from the top down to the last one.
    way: Vec<usize>,
}

/// A folder, an entry, or an entry whose name is the folder of others.
pub(crate) struct Node {
    pub(crate) label: Box<str>,
    pub(crate) depth: usize,
    pub(crate) parent: Option<usize>,
    /// The node after the last one below it.
    pub(crate) end: usize,
    /// Its number in the catalog.
    pub(crate) entry: Option<usize>,
    /// Its own bytes, and those with all below it.
    pub(crate) own: u64,
    pub(crate) total: u64,
    /// The entries that it is or has.
    pub(crate) count: usize,
}

/// Deeper folders than this stay part of the name.
const DEEPEST: usize = 64;

/// The folders of `name`, and then its last part. A `#` starts a part too, as in `fox.glb#Mesh0`.
pub(super) fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    name.splitn(DEEPEST, ['/', '\\']).flat_map(|part| {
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
            let known = self.way.get(depth).map(|&node| &self.nodes[node].label);
            if parts.peek().is_none() || !known.is_some_and(|it| it.eq_ignore_ascii_case(part)) {
                self.way.truncate(depth);
                let (label, parent) = (part.into(), self.way.last().copied());
                self.way.push(self.nodes.len());
                let (end, entry, own, total, count) = Default::default();
                self.nodes.push(Node { label, depth, parent, end, entry, own, total, count });
            }
        }
        let end = self.nodes.len();
        for &above in &self.way {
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

    /// The labels from the top down to `node`.
    pub(crate) fn path(&self, node: usize) -> String {
        self.path_from(0, node)
    }

    /// The same without the labels above `depth`.
    pub(crate) fn path_from(&self, depth: usize, node: usize) -> String {
        let way = self.upwards(node).map(|it| &self.nodes[it]).take_while(|it| it.depth >= depth);
        let mut path = String::new();
        way.collect::<Vec<_>>().iter().rev().for_each(|node| join(&mut path, &node.label));
        path
    }
}

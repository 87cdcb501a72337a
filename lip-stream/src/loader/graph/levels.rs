//! Maintains, for each node, the highest level that can flow to it along the edges, which may form
//! cycles. The graph uses one instance for demand and one for status.
//!
//! A node has a level of its own, and takes any higher level from its suppliers, which are its
//! neighbours on one side. Its neighbours on the other side are its receivers. Each node remembers
//! its parent edge, over which its level came. Parent edges form trees, and the root of each tree
//! has its own level. So the nodes of a cycle cannot keep each other's levels up.
//!
//! An increase is simply propagated. A decrease is lazy: a node that loses its parent edge becomes
//! an orphan, and later searches its suppliers for another path to a tree's root. If there is none,
//! every node that the search visited is lowered together. So a level can be too high for a while,
//! but is never too low once the increases have been propagated. All work is done in small pieces.

use super::{
    FANOUT,
    edges::{EdgeId, EdgeSide, Edges, NodeId},
};
use crate::loader::fifo::Fifo;
use lip::storage::__private::Paged;

pub(super) type Level = u8;

/// Invariant: if `level` is above `own`, either the node is an orphan, or `parent_edge` leads to a
/// supplier whose level is at least as high. In any other case, `parent_edge` is only a hint of
/// where to start a search.
#[derive(Clone, Copy, Default)]
struct NodeLevel {
    level: Level,
    own: Level,
    parent_edge: Option<EdgeId>,
    is_orphan: bool,
    is_visited: bool,
}

/// A node on the path of a search.
struct SearchFrame {
    node: NodeId,
    /// The first edge to try. The search goes once round the node's supplier edges from here.
    start: EdgeId,
    /// The edge that was tried last.
    tried: Option<EdgeId>,
}

/// A depth-first search from one orphan.
#[derive(Default)]
struct OrphanSearch {
    level: Level,
    /// The highest level below `level` that the search has seen.
    next_best: Level,
    has_succeeded: bool,
    path: Vec<SearchFrame>,
    visited: Vec<NodeId>,
    /// The next edge to a receiver of the node that has just been lowered.
    falling: Option<EdgeId>,
}

pub(super) struct Levels {
    suppliers: EdgeSide,
    nodes: Paged<NodeLevel>,
    /// The nodes whose increase is still to be propagated, and the next edge to propagate one over.
    risen: Fifo<NodeId>,
    rising: Option<EdgeId>,
    orphans: Fifo<NodeId>,
    search: OrphanSearch,
    /// Each node whose level has changed, with its level before.
    changes: Vec<(NodeId, Level)>,
}

impl Levels {
    pub(super) fn new(suppliers: EdgeSide) -> Self {
        Self {
            suppliers,
            nodes: Paged::default(),
            risen: Fifo::default(),
            rising: None,
            orphans: Fifo::default(),
            search: OrphanSearch::default(),
            changes: Vec::new(),
        }
    }

    pub(super) fn level(&self, node: NodeId) -> Level {
        self.nodes[node.0].level
    }

    pub(super) fn own(&self, node: NodeId) -> Level {
        self.nodes[node.0].own
    }

    /// The supplier that a node's level comes from. `None` if the level is its own, or the node is
    /// an orphan.
    pub(super) fn supplier(&self, node: NodeId, edges: &Edges) -> Option<NodeId> {
        let entry = &self.nodes[node.0];
        let parent_edge =
            entry.parent_edge.filter(|_| entry.level > entry.own && !entry.is_orphan)?;
        Some(edges.end(parent_edge, self.suppliers))
    }

    /// Whether a search is in progress. No level or edge may be changed during a search.
    pub(super) fn is_searching(&self) -> bool {
        !self.search.visited.is_empty() || self.search.falling.is_some()
    }

    /// Whether [`advance`](Self::advance) has work.
    pub(super) fn is_busy(&self) -> bool {
        self.is_searching() || self.rising.is_some() || !self.risen.is_empty()
    }

    pub(super) fn has_orphans(&self) -> bool {
        !self.orphans.is_empty()
    }

    pub(super) fn pop_change(&mut self) -> Option<(NodeId, Level)> {
        self.changes.pop()
    }

    /// Initialises a node that has no edges.
    pub(super) fn reset(&mut self, node: NodeId, own: Level) {
        *self.nodes.grow_to(node.0) = NodeLevel { level: own, own, ..NodeLevel::default() };
    }

    pub(super) fn set_own(&mut self, node: NodeId, own: Level) {
        debug_assert!(!self.is_searching());
        let entry = &mut self.nodes[node.0];
        let was_root = entry.level == entry.own;
        entry.own = own;
        if own > entry.level {
            self.raise(node, own);
        } else if was_root {
            self.orphan(node);
        }
    }

    /// Raises an edge's receiver to the level of its supplier. `cap` gives the highest level that a
    /// receiver accepts.
    pub(super) fn offer(&mut self, edge: EdgeId, edges: &Edges, cap: impl Fn(NodeId) -> Level) {
        debug_assert!(!self.is_searching());
        let receiver = edges.end(edge, self.suppliers.opposite());
        let offered = self.level(edges.end(edge, self.suppliers));
        if offered > self.level(receiver) && offered.min(cap(receiver)) > self.level(receiver) {
            self.raise(receiver, offered.min(cap(receiver)));
            self.nodes[receiver.0].parent_edge = Some(edge);
        }
    }

    /// Drops all references to an edge. Call this just before the edge is removed.
    pub(super) fn forget_edge(&mut self, edge: EdgeId, edges: &Edges) {
        debug_assert!(!self.is_searching());
        if self.rising == Some(edge) {
            self.rising = edges.next(edge, self.suppliers.opposite());
        }
        let receiver = edges.end(edge, self.suppliers.opposite());
        if self.nodes[receiver.0].parent_edge == Some(edge) {
            self.nodes[receiver.0].parent_edge = edges.next(edge, self.suppliers);
            self.orphan(receiver);
        }
    }

    fn raise(&mut self, node: NodeId, level: Level) {
        let entry = &mut self.nodes[node.0];
        self.changes.push((node, entry.level));
        entry.level = level;
        entry.is_orphan = false;
        self.risen.push(node);
    }

    fn orphan(&mut self, node: NodeId) {
        let entry = &mut self.nodes[node.0];
        if entry.level > entry.own && !entry.is_orphan {
            entry.is_orphan = true;
            self.orphans.push(node);
        }
    }

    /// Starts the search for the next orphan. Returns the number of edges visited, or `None` if
    /// there is no orphan. Call this only when [`is_busy`](Self::is_busy) is false.
    pub(super) fn begin_search(&mut self, edges: &Edges) -> Option<usize> {
        let node = self.orphans.pop()?;
        let entry = &mut self.nodes[node.0];
        if !std::mem::take(&mut entry.is_orphan) || entry.level == entry.own {
            return Some(1);
        }
        self.search.level = entry.level;
        self.search.next_best = 0;
        self.search.has_succeeded = false;
        Some(self.visit(node, edges))
    }

    /// Does a little more of the current search or increase. Returns the number of edges visited.
    pub(super) fn advance(&mut self, edges: &Edges, cap: impl Fn(NodeId) -> Level) -> usize {
        let receivers = self.suppliers.opposite();
        if let Some(edge) = self.search.falling {
            self.search.falling = edges.next(edge, receivers);
            let receiver = edges.end(edge, receivers);
            let entry = &self.nodes[receiver.0];
            if entry.parent_edge == Some(edge) && entry.level > self.search.next_best {
                self.orphan(receiver);
            }
        } else if !self.search.path.is_empty() {
            return self.continue_search(edges);
        } else if let Some(node) = self.search.visited.pop() {
            self.nodes[node.0].is_visited = false;
            if !self.search.has_succeeded {
                self.fall(node, edges);
            }
        } else if let Some(edge) = self.rising {
            self.rising = edges.next(edge, receivers);
            self.offer(edge, edges, cap);
        } else if let Some(node) = self.risen.pop() {
            self.rising = edges.first(node, receivers);
        }
        1
    }

    fn continue_search(&mut self, edges: &Edges) -> usize {
        let Some(SearchFrame { node, start, tried }) = self.search.path.pop() else { return 0 };
        if self.search.has_succeeded {
            self.nodes[node.0].parent_edge = tried;
            return 1;
        }
        let edge = match tried {
            None => Some(start),
            Some(tried) => self.edge_after(node, tried, start, edges),
        };
        let Some(edge) = edge else { return 1 };
        self.search.path.push(SearchFrame { node, start, tried: Some(edge) });
        let supplier = edges.end(edge, self.suppliers);
        match self.classify(supplier) {
            SupplierKind::Root => self.search.has_succeeded = true,
            SupplierKind::Unexplored => return self.visit(supplier, edges),
            SupplierKind::DeadEnd => {}
        }
        1
    }

    /// Adds a node to the search. A supplier that ends the search is preferred to going deeper.
    fn visit(&mut self, node: NodeId, edges: &Edges) -> usize {
        let entry = &mut self.nodes[node.0];
        entry.is_visited = true;
        self.search.next_best = self.search.next_best.max(entry.own);
        self.search.visited.push(node);
        let Some(start) = entry.parent_edge.or(edges.first(node, self.suppliers)) else { return 1 };
        let mut next = Some(start);
        let mut edges_checked = 0;
        let mut can_go_further = false;
        while let Some(edge) = next.filter(|_| edges_checked < FANOUT) {
            edges_checked += 1;
            match self.classify(edges.end(edge, self.suppliers)) {
                SupplierKind::Root => {
                    self.search.has_succeeded = true;
                    self.nodes[node.0].parent_edge = Some(edge);
                    return edges_checked;
                }
                SupplierKind::Unexplored => can_go_further = true,
                SupplierKind::DeadEnd => {}
            }
            next = self.edge_after(node, edge, start, edges);
        }
        if can_go_further || next.is_some() {
            self.search.path.push(SearchFrame { node, start, tried: None });
        }
        edges_checked
    }

    /// A node's next supplier edge, wrapping round at the end. `None` once it is back at `start`.
    fn edge_after(
        &self,
        node: NodeId,
        edge: EdgeId,
        start: EdgeId,
        edges: &Edges,
    ) -> Option<EdgeId> {
        let next = edges.next(edge, self.suppliers).or_else(|| edges.first(node, self.suppliers));
        next.filter(|&next| next != start)
    }

    /// Classifies a supplier for the current search. Another orphan counts as a root: if that
    /// orphan's own search fails later, the searching node is orphaned again.
    fn classify(&mut self, supplier: NodeId) -> SupplierKind {
        let NodeLevel { level, own, is_orphan, is_visited, .. } = self.nodes[supplier.0];
        if is_visited {
            SupplierKind::DeadEnd
        } else if level < self.search.level {
            self.search.next_best = self.search.next_best.max(level);
            SupplierKind::DeadEnd
        } else if level > self.search.level || level == own || is_orphan {
            SupplierKind::Root
        } else {
            SupplierKind::Unexplored
        }
    }

    fn fall(&mut self, node: NodeId, edges: &Edges) {
        self.changes.push((node, self.search.level));
        self.nodes[node.0].level = self.search.next_best;
        self.orphan(node);
        self.search.falling = edges.first(node, self.suppliers.opposite());
    }
}

/// What a supplier means for the current search.
enum SupplierKind {
    Root,
    Unexplored,
    DeadEnd,
}

#[test]
fn levels_end_as_a_plain_fixed_point_gives_them_and_are_never_too_low() {
    const NODES: u32 = 12;
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let suppliers = [EdgeSide::Needs, EdgeSide::Users][seed as usize % 2];
        let (mut levels, mut edges) = (Levels::new(suppliers), Edges::default());
        (0..NODES).for_each(|node| levels.reset(NodeId(node), 0));
        let uncapped = |_| Level::MAX;
        for _ in 0..200 {
            let [node, other] = [(); 2].map(|()| NodeId(rng.u32(..NODES)));
            match rng.u8(..6) {
                0 => levels.set_own(node, rng.u8(..4)),
                1 => levels.set_own(node, 0),
                2 | 3 => levels.offer(edges.add(node, other), &edges, uncapped),
                _ if let Some(edge) = edges.first(node, EdgeSide::Needs) => {
                    levels.forget_edge(edge, &edges);
                    edges.remove_first(edge);
                }
                _ => {}
            }
            if rng.bool() {
                levels.advance(&edges, uncapped);
                continue;
            }
            for _ in 0..=if rng.bool() { rng.usize(..3) } else { 1000 } {
                if !levels.is_busy() {
                    levels.begin_search(&edges);
                }
                while levels.is_busy() {
                    levels.advance(&edges, uncapped);
                }
            }
            let mut expected: Vec<_> = (0..NODES).map(|node| levels.own(NodeId(node))).collect();
            for node in (0..NODES * NODES).map(|turn| turn % NODES) {
                for supplier in edges.neighbours(NodeId(node), suppliers) {
                    expected[node as usize] =
                        expected[node as usize].max(expected[supplier.0 as usize]);
                }
            }
            for (node, expected) in (0..).zip(expected) {
                let level = levels.level(NodeId(node));
                assert!(
                    level == expected || level > expected && levels.has_orphans(),
                    "seed {seed}"
                );
            }
        }
    }
}

//! Keeps, for each node, the highest level that flows to it along the edges, cycles included.
//!
//! A node has a level of its own, and takes any higher one from its suppliers: its neighbours on one
//! side. It remembers the edge that its level came by, its witness. Witnesses form trees whose roots
//! have their own level, so a cycle cannot keep itself up.
//!
//! A rise simply spreads. A node that loses its witness is an orphan, and later searches its
//! suppliers for another way to a root. If there is none, all that the search has visited falls
//! together. So a level can be too high for a while, but once the rises have spread it is never too
//! low. All work is done in small pieces.

use super::{
    FANOUT,
    edges::{EdgeId, EdgeSide, Edges, NodeId},
};
use crate::loader::fifo::Fifo;
use lip::storage::__private::Paged;

pub(super) type Level = u8;

/// Invariant: if `level` is above `own`, the node is an orphan or its witness leads to a supplier
/// whose level is at least as high. Any other witness only says where a search starts.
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
    /// Its supplying edges are tried once round, starting with this one.
    start: EdgeId,
    /// The edge that was tried last.
    tried: Option<EdgeId>,
}

/// A depth-first search from one orphan.
#[derive(Default)]
struct OrphanSearch {
    level: Level,
    /// The highest level below `level` that it has seen.
    next_best: Level,
    has_succeeded: bool,
    path: Vec<SearchFrame>,
    visited: Vec<NodeId>,
    /// The next edge to a receiver of the node that has just fallen.
    falling: Option<EdgeId>,
}

pub(super) struct Levels {
    suppliers: EdgeSide,
    nodes: Paged<NodeLevel>,
    /// Nodes that have risen, and the next edge over which one passes that on.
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

    /// The supplier that a node has its level from, unless the level is its own or it is an orphan.
    pub(super) fn supplier(&self, node: NodeId, edges: &Edges) -> Option<NodeId> {
        let entry = &self.nodes[node.0];
        let parent_edge =
            entry.parent_edge.filter(|_| entry.level > entry.own && !entry.is_orphan)?;
        Some(edges.end(parent_edge, self.suppliers))
    }

    /// Whether a search is under way. Nothing may change meanwhile.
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

    /// Starts a node that has no edges.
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

    /// Lets the supplier's level flow over an edge. `cap` gives the most that a receiver takes.
    pub(super) fn offer(&mut self, edge: EdgeId, edges: &Edges, cap: impl Fn(NodeId) -> Level) {
        debug_assert!(!self.is_searching());
        let receiver = edges.end(edge, self.suppliers.opposite());
        let offered = self.level(edges.end(edge, self.suppliers));
        if offered > self.level(receiver) && offered.min(cap(receiver)) > self.level(receiver) {
            self.raise(receiver, offered.min(cap(receiver)));
            self.nodes[receiver.0].parent_edge = Some(edge);
        }
    }

    /// Call it just before an edge is removed.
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

    /// Starts the search of the next orphan. Returns the edges that it has looked at, or `None` if
    /// there is no orphan. It must not be busy.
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

    /// Takes a search or a rise a little further. Returns the edges that it has looked at.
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

    /// The next supplying edge of a node, in a round that began at `start`.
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

    /// Another orphan counts as a root. If its own search fails, it orphans this node again.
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

/// Where a supplier takes a search.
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

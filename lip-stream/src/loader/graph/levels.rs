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
    edges::{EdgeId, Edges, NodeId, Side},
};
use crate::loader::fifo::Fifo;
use lip::storage::__private::Paged;

pub(super) type Level = u8;

/// Invariant: if `level` is above `own`, the node is an orphan or its witness leads to a supplier
/// whose level is at least as high. Any other witness only says where a search starts.
#[derive(Clone, Copy, Default)]
struct Label {
    level: Level,
    own: Level,
    witness: Option<EdgeId>,
    is_orphan: bool,
    is_visited: bool,
}

/// A node on the path of a search.
struct Stop {
    node: NodeId,
    /// Its supplying edges are tried once round, starting with this one.
    start: EdgeId,
    /// The edge that was tried last.
    tried: Option<EdgeId>,
}

/// A depth-first search from one orphan.
#[derive(Default)]
struct Search {
    level: Level,
    /// The highest level below `level` that it has seen.
    next_best: Level,
    has_succeeded: bool,
    path: Vec<Stop>,
    visited: Vec<NodeId>,
    /// The next edge to a receiver of the node that has just fallen.
    falling: Option<EdgeId>,
}

pub(super) struct Levels {
    suppliers: Side,
    labels: Paged<Label>,
    /// Nodes that have risen, and the next edge over which one passes that on.
    risen: Fifo<NodeId>,
    rising: Option<EdgeId>,
    orphans: Fifo<NodeId>,
    search: Search,
    /// Each node whose level has changed, with its level before.
    changes: Vec<(NodeId, Level)>,
}

impl Levels {
    pub(super) fn new(suppliers: Side) -> Self {
        Self {
            suppliers,
            labels: Paged::default(),
            risen: Fifo::default(),
            rising: None,
            orphans: Fifo::default(),
            search: Search::default(),
            changes: Vec::new(),
        }
    }

    pub(super) fn level(&self, node: NodeId) -> Level {
        self.labels[node.0].level
    }

    pub(super) fn own(&self, node: NodeId) -> Level {
        self.labels[node.0].own
    }

    /// The supplier that a node has its level from, unless the level is its own or it is an orphan.
    pub(super) fn supplier(&self, node: NodeId, edges: &Edges) -> Option<NodeId> {
        let label = &self.labels[node.0];
        let witness = label.witness.filter(|_| label.level > label.own && !label.is_orphan)?;
        Some(edges.end(witness, self.suppliers))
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
        *self.labels.grow_to(node.0) = Label { level: own, own, ..Label::default() };
    }

    pub(super) fn set_own(&mut self, node: NodeId, own: Level) {
        debug_assert!(!self.is_searching());
        let label = &mut self.labels[node.0];
        let was_root = label.level == label.own;
        label.own = own;
        if own > label.level {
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
            self.labels[receiver.0].witness = Some(edge);
        }
    }

    /// Call it just before an edge is removed.
    pub(super) fn forget_edge(&mut self, edge: EdgeId, edges: &Edges) {
        debug_assert!(!self.is_searching());
        if self.rising == Some(edge) {
            self.rising = edges.next(edge, self.suppliers.opposite());
        }
        let receiver = edges.end(edge, self.suppliers.opposite());
        if self.labels[receiver.0].witness == Some(edge) {
            self.labels[receiver.0].witness = edges.next(edge, self.suppliers);
            self.orphan(receiver);
        }
    }

    fn raise(&mut self, node: NodeId, level: Level) {
        let label = &mut self.labels[node.0];
        self.changes.push((node, label.level));
        label.level = level;
        label.is_orphan = false;
        self.risen.push(node);
    }

    fn orphan(&mut self, node: NodeId) {
        let label = &mut self.labels[node.0];
        if label.level > label.own && !label.is_orphan {
            label.is_orphan = true;
            self.orphans.push(node);
        }
    }

    /// Starts the search of the next orphan. Returns the edges that it has looked at, or `None` if
    /// there is no orphan. It must not be busy.
    pub(super) fn begin_search(&mut self, edges: &Edges) -> Option<usize> {
        let node = self.orphans.pop()?;
        let label = &mut self.labels[node.0];
        if !std::mem::take(&mut label.is_orphan) || label.level == label.own {
            return Some(1);
        }
        self.search.level = label.level;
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
            let label = &self.labels[receiver.0];
            if label.witness == Some(edge) && label.level > self.search.next_best {
                self.orphan(receiver);
            }
        } else if !self.search.path.is_empty() {
            return self.continue_search(edges);
        } else if let Some(node) = self.search.visited.pop() {
            self.labels[node.0].is_visited = false;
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
        let Some(Stop { node, start, tried }) = self.search.path.pop() else { return 0 };
        if self.search.has_succeeded {
            self.labels[node.0].witness = tried;
            return 1;
        }
        let edge = match tried {
            None => Some(start),
            Some(tried) => self.edge_after(node, tried, start, edges),
        };
        let Some(edge) = edge else { return 1 };
        self.search.path.push(Stop { node, start, tried: Some(edge) });
        let supplier = edges.end(edge, self.suppliers);
        match self.judge(supplier) {
            Lead::Root => self.search.has_succeeded = true,
            Lead::Further => return self.visit(supplier, edges),
            Lead::Nowhere => {}
        }
        1
    }

    /// Adds a node to the search. A supplier that ends the search is preferred to going deeper.
    fn visit(&mut self, node: NodeId, edges: &Edges) -> usize {
        let label = &mut self.labels[node.0];
        label.is_visited = true;
        self.search.next_best = self.search.next_best.max(label.own);
        self.search.visited.push(node);
        let Some(start) = label.witness.or(edges.first(node, self.suppliers)) else { return 1 };
        let mut next = Some(start);
        let mut looked = 0;
        let mut can_go_further = false;
        while let Some(edge) = next.filter(|_| looked < FANOUT) {
            looked += 1;
            match self.judge(edges.end(edge, self.suppliers)) {
                Lead::Root => {
                    self.search.has_succeeded = true;
                    self.labels[node.0].witness = Some(edge);
                    return looked;
                }
                Lead::Further => can_go_further = true,
                Lead::Nowhere => {}
            }
            next = self.edge_after(node, edge, start, edges);
        }
        if can_go_further || next.is_some() {
            self.search.path.push(Stop { node, start, tried: None });
        }
        looked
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
    fn judge(&mut self, supplier: NodeId) -> Lead {
        let Label { level, own, is_orphan, is_visited, .. } = self.labels[supplier.0];
        if is_visited {
            Lead::Nowhere
        } else if level < self.search.level {
            self.search.next_best = self.search.next_best.max(level);
            Lead::Nowhere
        } else if level > self.search.level || level == own || is_orphan {
            Lead::Root
        } else {
            Lead::Further
        }
    }

    fn fall(&mut self, node: NodeId, edges: &Edges) {
        self.changes.push((node, self.search.level));
        self.labels[node.0].level = self.search.next_best;
        self.orphan(node);
        self.search.falling = edges.first(node, self.suppliers.opposite());
    }
}

/// Where a supplier takes a search.
enum Lead {
    Root,
    Further,
    Nowhere,
}

#[test]
fn levels_end_as_a_plain_fixed_point_gives_them_and_are_never_too_low() {
    const NODES: u32 = 12;
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let suppliers = [Side::Needs, Side::Users][seed as usize % 2];
        let (mut levels, mut edges) = (Levels::new(suppliers), Edges::default());
        (0..NODES).for_each(|node| levels.reset(NodeId(node), 0));
        let uncapped = |_| Level::MAX;
        for _ in 0..200 {
            let [node, other] = [(); 2].map(|()| NodeId(rng.u32(..NODES)));
            match rng.u8(..6) {
                0 => levels.set_own(node, rng.u8(..4)),
                1 => levels.set_own(node, 0),
                2 | 3 => levels.offer(edges.add(node, other), &edges, uncapped),
                _ if let Some(edge) = edges.first(node, Side::Needs) => {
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

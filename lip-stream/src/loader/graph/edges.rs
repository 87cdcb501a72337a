//! The graph's edges. Each edge is in two linked lists: its user's needs, and its need's users.

use lip::storage::__private::{Paged, Slab};
use std::{iter::successors, num::NonZeroU32};

/// A node's index, which is reused after the node is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::loader) struct NodeId(pub(in crate::loader) u32);

/// One more than the edge's index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct EdgeId(NonZeroU32);

/// Which of a node's edges are meant.
#[derive(Clone, Copy)]
pub(super) enum EdgeSide {
    /// The edges to the nodes that it needs.
    Needs,
    /// The edges from the nodes that need it.
    Users,
}

impl EdgeSide {
    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Needs => Self::Users,
            Self::Users => Self::Needs,
        }
    }
}

struct Edge {
    /// Indexed by [`EdgeSide`]: the need and the user.
    ends: [NodeId; 2],
    /// Indexed by [`EdgeSide`]: the user's next edge to a need, and the need's next edge from a
    /// user.
    next: [Option<EdgeId>; 2],
    previous_user: Option<EdgeId>,
}

#[derive(Default)]
pub(super) struct Edges {
    all: Slab<Edge>,
    /// For each node, its first edge on each side.
    first: Paged<[Option<EdgeId>; 2]>,
}

impl Edges {
    fn edge(&self, id: EdgeId) -> &Edge {
        &self.all[id.0.get() - 1]
    }

    fn edge_mut(&mut self, id: EdgeId) -> &mut Edge {
        &mut self.all[id.0.get() - 1]
    }

    pub(super) fn first(&self, node: NodeId, side: EdgeSide) -> Option<EdgeId> {
        self.first.get(node.0)?[side as usize]
    }

    pub(super) fn next(&self, edge: EdgeId, side: EdgeSide) -> Option<EdgeId> {
        self.edge(edge).next[side as usize]
    }

    /// The need or the user of an edge.
    pub(super) fn end(&self, edge: EdgeId, side: EdgeSide) -> NodeId {
        self.edge(edge).ends[side as usize]
    }

    pub(super) fn neighbours(&self, node: NodeId, side: EdgeSide) -> impl Iterator<Item = NodeId> {
        let edges = successors(self.first(node, side), move |&edge| self.next(edge, side));
        edges.map(move |edge| self.end(edge, side))
    }

    pub(super) fn add(&mut self, user: NodeId, need: NodeId) -> EdgeId {
        let next_user = self.first(need, EdgeSide::Users);
        let next = [self.first(user, EdgeSide::Needs), next_user];
        let index = self.all.insert(Edge { ends: [need, user], next, previous_user: None });
        let id = EdgeId(NonZeroU32::MIN.saturating_add(index));
        if let Some(next_user) = next_user {
            self.edge_mut(next_user).previous_user = Some(id);
        }
        self.first.grow_to(user.0)[EdgeSide::Needs as usize] = Some(id);
        self.first.grow_to(need.0)[EdgeSide::Users as usize] = Some(id);
        id
    }

    /// Removes an edge, which must be the first in its user's list of needs.
    pub(super) fn remove_first(&mut self, id: EdgeId) {
        let Edge { ends: [need, user], next: [next_need, next_user], previous_user } =
            self.all.remove(id.0.get() - 1);
        self.first[user.0][EdgeSide::Needs as usize] = next_need;
        match previous_user {
            Some(previous) => self.edge_mut(previous).next[EdgeSide::Users as usize] = next_user,
            None => self.first[need.0][EdgeSide::Users as usize] = next_user,
        }
        if let Some(next_user) = next_user {
            self.edge_mut(next_user).previous_user = previous_user;
        }
    }
}

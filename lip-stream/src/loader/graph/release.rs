//! Releases the nodes that nothing wants, or keeps them as spare items.

use super::{EdgeSide, Graph, Node, NodeId, ReleasedNode, SpareKind, Status, Watcher};
use lip::{ItemId, MemoryClass};

impl<W: Watcher> Graph<W> {
    /// Checks the next node that may be unwanted. Returns `None` if the queue is empty. Otherwise
    /// returns the steps taken, and the node if it was released. `is_cached` says whether to keep
    /// an unwanted item.
    pub(in crate::loader) fn release_next(
        &mut self,
        is_cached: impl Fn(NodeId, ItemId) -> bool,
    ) -> Option<(usize, Option<ReleasedNode>)> {
        let id = self.queues.to_release.pop()?;
        let is_due = |node: &mut Node| std::mem::take(&mut node.is_queued_for_release);
        if !self.nodes.get_mut(id.0).is_some_and(is_due) || self.demand(id).is_some() {
            return Some((1, None));
        }
        let node = &self.nodes[id.0];
        if node.id == ItemId::NULL && self.edges.first(id, EdgeSide::Users).is_some() {
            return Some((1, None));
        }
        let is_intact =
            node.is_stored && !node.is_fetching && self.own_status(id) == Status::Complete;
        if is_intact && is_cached(id, node.id) {
            self.set_spare_kind(id, Some(SpareKind::Cached));
            return Some((1, None));
        }
        let (steps, released) = self.evict(id);
        Some((steps, Some(released)))
    }

    /// The next failed item to unload. `None` if the queue is empty, and `Some(None)` for a stale
    /// entry.
    pub(in crate::loader) fn pop_to_unload(&mut self) -> Option<Option<ItemId>> {
        let id = self.queues.to_unload.pop()?;
        if !self.is_stored(id) || self.own_status(id) != Status::Failed {
            return Some(None);
        }
        self.nodes[id.0].is_stored = false;
        self.update_spare_kind(id);
        Some(Some(self.nodes[id.0].id))
    }

    /// Releases a node that no root leads to. Also returns the steps taken.
    pub(in crate::loader) fn evict(&mut self, id: NodeId) -> (usize, ReleasedNode) {
        debug_assert_eq!(self.demand.level(id), 0);
        let node = &mut self.nodes[id.0];
        let unload = std::mem::take(&mut node.is_stored).then_some(node.id);
        node.ignores_listings = true;
        self.end_fetch(id);
        self.set_spare_kind(id, None);
        let steps = 2 + self.cut_needs(id);
        if self.nodes[id.0].listings > 0 || self.edges.first(id, EdgeSide::Users).is_some() {
            self.set_own_status(id, Status::Loading);
        } else {
            self.status.reset(id, 0);
            if self.nodes.remove(id.0).id == ItemId::NULL {
                self.unlinked.remove(&id);
            } else {
                self.index.remove(id.0);
                self.items -= 1;
            }
        }
        (steps, ReleasedNode { node: id, unload })
    }

    /// The spare item to evict first from a pool.
    pub(in crate::loader) fn first_spare(&self, pool: MemoryClass) -> Option<(NodeId, SpareKind)> {
        self.spare.first(pool)
    }

    pub(super) fn queue_for_release(&mut self, node: NodeId) {
        if !std::mem::replace(&mut self.nodes[node.0].is_queued_for_release, true) {
            self.queues.to_release.push(node);
        }
    }

    /// Updates whether a node is spare. A stored item without demand is left as it is, because only
    /// `release_next` decides whether to cache it.
    pub(super) fn update_spare_kind(&mut self, node: NodeId) {
        let kind = match self.demand(node) {
            _ if !self.nodes[node.0].is_stored => None,
            Some(demand) => (!demand.is_needed).then_some(SpareKind::Listed),
            None => return,
        };
        self.set_spare_kind(node, kind);
    }

    fn set_spare_kind(&mut self, id: NodeId, kind: Option<SpareKind>) {
        let node = &mut self.nodes[id.0];
        if node.spare.map(|key| key.kind) != kind {
            if let Some(key) = node.spare {
                self.spare.remove(id, key);
            }
            node.spare = kind.map(|kind| self.spare.add(id, node.pool, kind));
        }
    }
}

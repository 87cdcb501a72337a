//! Forwarding nodes. The node of a renamed item has one edge, to the node of the id that supplies
//! it.
//!
//! Renames are rare, so each change is propagated at once, whatever the budget.

use super::{Graph, NodeId, Status, Watcher};
use lip::ItemId;

impl<W: Watcher> Graph<W> {
    /// The item that a node forwards to, if it is a forwarding node.
    fn forwarded_to(&self, node: NodeId) -> Option<ItemId> {
        let is_forwarding = !self.is_stored(node) && self.own_status(node) == Status::Complete;
        self.item(self.needs(node).next().filter(|_| is_forwarding)?)
    }

    /// Makes a node forward to the item `to`. If the node's own item was stored, returns its id for
    /// the caller to unload. The roots above it have been notified by then.
    pub(in crate::loader) fn forward(&mut self, node: NodeId, to: ItemId) -> Option<ItemId> {
        self.work(usize::MAX);
        if self.forwarded_to(node) == Some(to) {
            return None;
        }
        self.end_fetch(node);
        self.revision += 1;
        self.nodes[node.0].size = 0;
        let was_stored = std::mem::take(&mut self.nodes[node.0].is_stored);
        self.update_spare_kind(node);
        self.set_needs(node, &[to].into());
        self.work(usize::MAX);
        self.item(node).filter(|_| was_stored)
    }

    /// Turns a forwarding node back into an absent item.
    pub(in crate::loader) fn stop_forwarding(&mut self, node: NodeId) {
        if self.forwarded_to(node).is_some() {
            self.work(usize::MAX);
            self.cut_needs(node);
            self.set_own_status(node, Status::Loading);
            self.queue_work_for(node);
            self.work(usize::MAX);
        }
    }
}

//! Loads a renamed item under one of its ids, and makes the nodes of its other ids forward to that
//! id.

use super::Finder;
use crate::loader::{context::UpdateContext, graph::NodeId};
use lip::ItemId;

impl Finder {
    /// Makes `node` forward if another id supplies its item `id`. Returns whether another id does,
    /// in which case the node needs no fetch.
    pub(super) fn follow_redirect(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        id: ItemId,
    ) -> bool {
        if cx.storage.redirects().ids_of(id).is_empty() {
            return false;
        }
        let supplier = cx.mounts.supplying_id(id, cx.storage.redirects());
        // The supplier must not forward back to this node, because the cycle would count as
        // complete with nothing loaded.
        if let Some(node) = cx.graph.find(supplier) {
            cx.graph.stop_forwarding(node);
        }
        if supplier == id {
            return false;
        }
        if cx.graph.demand(node).is_none() {
            self.evict(cx, node);
            return true;
        }
        cx.transfers.cancel(node);
        self.forget(node);
        cx.after_unlock.unload.extend(cx.graph.forward(node, supplier));
        true
    }
}

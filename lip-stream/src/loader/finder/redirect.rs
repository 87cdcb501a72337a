//! Loads a renamed item under one of its ids, and has the nodes of the others lead to that.

use super::Finder;
use crate::loader::{context::UpdateContext, graph::NodeId};
use lip::ItemId;

impl Finder {
    /// Says whether another id supplies the item `id` of `node`, which then needs no fetching.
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
        // The supplier must not lead back, as a cycle would be complete with nothing loaded.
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

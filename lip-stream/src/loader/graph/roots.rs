//! The roots of the graph, and the load lists that keep items until a root leads to them.

use super::{Graph, Level, ListedNodes, NodeId, Status, Watcher};
use crate::Priority;
use lip::ItemId;

impl<W: Watcher> Graph<W> {
    /// Makes a node a root, or changes its priority. It will be reported as settled at least once.
    pub(in crate::loader) fn set_root(&mut self, node: NodeId, priority: Priority) {
        if !std::mem::replace(&mut self.nodes[node.0].is_root, true) {
            self.report_if_settled(node);
        }
        self.demand.set_own(node, priority as Level + 1);
        self.report_changes();
    }

    pub(in crate::loader) fn watch(&mut self, root: NodeId, watcher: W) {
        self.watchers[root.0] = Some(watcher);
    }

    /// Makes a root an ordinary node again, and drops its watcher and its load list.
    pub(in crate::loader) fn remove_root(&mut self, node: NodeId) {
        self.watchers[node.0] = None;
        self.end_list(node);
        self.nodes[node.0].is_root = false;
        self.demand.set_own(node, 0);
        self.queue_work_for(node);
    }

    pub(in crate::loader) fn report_if_settled(&mut self, root: NodeId) {
        if self.status(root) != Status::Loading {
            self.queues.settled.push(root);
        }
    }

    /// The next root that has settled, with its status. The status is `None` for a stale entry.
    pub(in crate::loader) fn pop_settled(&mut self) -> Option<(NodeId, Option<Status>)> {
        let node = self.queues.settled.pop()?;
        let is_root = self.nodes.get(node.0).is_some_and(|it| it.is_root);
        Some((node, is_root.then(|| self.status(node)).filter(|&it| it != Status::Loading)))
    }

    /// Starts the load list of a node that will become a root. The node is the list's first entry,
    /// so that it is not released in the meantime.
    pub(in crate::loader) fn begin_list(&mut self, root: NodeId, len: usize, priority: Priority) {
        self.lists.insert(root, ListedNodes { nodes: Vec::new(), len: len.saturating_add(1) });
        self.add_listing(root, root, priority);
    }

    /// Adds an item to a root's list. The caller fetches it if it [is absent](Self::is_absent).
    pub(in crate::loader) fn list(
        &mut self,
        root: NodeId,
        id: ItemId,
        priority: Priority,
    ) -> NodeId {
        if let Some(list) = self.lists.get_mut(&root).filter(|list| list.nodes.len() == 1) {
            list.nodes.reserve_exact(list.len.min(1 << 24));
        }
        let node = self.add_item(id);
        self.add_listing(root, node, priority);
        node
    }

    fn add_listing(&mut self, root: NodeId, id: NodeId, priority: Priority) {
        let node = &mut self.nodes[id.0];
        // The count overflows only if a list names the same item again and again.
        let Some(listings) = node.listings.checked_add(1) else { return };
        node.listings = listings;
        node.ignores_listings = false;
        self.lists.entry(root).or_default().nodes.push(id);
        self.set_listed_priority(id, priority);
    }

    /// Sets an item's priority from a list. If several lists name the item, the highest priority so
    /// far wins.
    fn set_listed_priority(&mut self, id: NodeId, priority: Priority) {
        let node = &mut self.nodes[id.0];
        if node.listings == 1 || priority > node.listed_priority {
            node.listed_priority = priority;
        }
        if node.is_fetching || node.is_stored {
            self.queue_work_for(id);
        }
    }

    /// Changes the priority of one entry of a root's list. Returns whether the list has that entry.
    pub(in crate::loader) fn reprioritise_listed(
        &mut self,
        root: NodeId,
        entry: usize,
        priority: Priority,
    ) -> bool {
        let Some(&node) = self.listed(root).get(entry) else { return false };
        self.set_listed_priority(node, priority);
        true
    }

    pub(in crate::loader) fn end_list(&mut self, root: NodeId) {
        if let Some(list) = self.lists.remove(&root) {
            self.queues.expired_lists.push(list.nodes);
        }
    }

    /// Removes one entry of a list that has ended. Returns whether there was any work.
    pub(in crate::loader) fn unlist_next(&mut self) -> bool {
        let Some(list) = self.queues.expired_lists.last_mut() else { return false };
        match list.pop() {
            Some(node) => {
                self.nodes[node.0].listings -= 1;
                if self.nodes[node.0].listings == 0 && self.demand.level(node) == 0 {
                    self.queue_work_for(node);
                }
            }
            None => _ = self.queues.expired_lists.pop(),
        }
        true
    }
}

//! Read-only queries of the graph. They accept the id of a removed node, unless a method says
//! otherwise.

use super::{Demand, Graph, NodeId, SpareKind, Status, edges::EdgeSide, levels::Level};
use crate::Priority;
use lip::{ItemId, MemoryClass};
use std::collections::{HashMap, HashSet, VecDeque, hash_map::Entry};

/// What a node adds to the progress of a load.
pub(in crate::loader) struct NodeProgress {
    pub(in crate::loader) is_item: bool,
    /// Whether the node has arrived or failed, so that its needs are known.
    pub(in crate::loader) is_done: bool,
    /// 0 until the item has been looked up.
    pub(in crate::loader) size: u32,
    pub(in crate::loader) filled: u32,
    pub(in crate::loader) pool: MemoryClass,
    /// For a group, the needs that are still to be linked.
    pub(in crate::loader) unlinked: usize,
}

/// A number of items, and their bytes.
#[derive(Clone, Copy, Default)]
pub(in crate::loader) struct Footprint {
    pub(in crate::loader) items: usize,
    pub(in crate::loader) bytes: u64,
}

fn status_of(level: Level) -> Status {
    [Status::Complete, Status::Failed, Status::Loading][usize::from(level)]
}

impl<W> Graph<W> {
    pub(in crate::loader) fn find(&self, id: ItemId) -> Option<NodeId> {
        self.index.find(id, |node| self.nodes[node].id).map(NodeId)
    }

    /// The id of a node that is an item.
    pub(in crate::loader) fn item(&self, node: NodeId) -> Option<ItemId> {
        Some(self.nodes.get(node.0)?.id).filter(|&id| id != ItemId::NULL)
    }

    pub(in crate::loader) fn item_count(&self) -> usize {
        self.items
    }

    /// An exclusive upper bound on all node ids.
    pub(in crate::loader) fn node_id_limit(&self) -> u32 {
        self.nodes.end()
    }

    pub(in crate::loader) fn revision(&self) -> u64 {
        self.revision
    }

    pub(in crate::loader) fn demand(&self, id: NodeId) -> Option<Demand> {
        let node = self.nodes.get(id.0)?;
        let needed = [None, Some(Priority::Low), Some(Priority::Normal), Some(Priority::High)];
        let needed = needed[usize::from(self.demand.level(id))];
        let listed = (node.listings > 0 && !node.ignores_listings).then_some(node.listed_priority);
        Some(Demand { priority: needed.max(listed)?, is_needed: needed.is_some() })
    }

    /// The status of a node that exists.
    pub(in crate::loader) fn status(&self, node: NodeId) -> Status {
        status_of(self.status.level(node))
    }

    /// The status of a node that exists, without regard to what it needs.
    pub(in crate::loader) fn own_status(&self, node: NodeId) -> Status {
        status_of(self.status.own(node))
    }

    pub(in crate::loader) fn is_stored(&self, node: NodeId) -> bool {
        self.nodes.get(node.0).is_some_and(|node| node.is_stored)
    }

    pub(in crate::loader) fn is_fetching(&self, node: NodeId) -> bool {
        self.nodes.get(node.0).is_some_and(|node| node.is_fetching)
    }

    pub(in crate::loader) fn is_root(&self, node: NodeId) -> bool {
        self.nodes.get(node.0).is_some_and(|node| node.is_root)
    }

    /// Whether the node is an item that has not arrived and is not being fetched.
    pub(in crate::loader) fn is_absent(&self, node: NodeId) -> bool {
        self.item(node).is_some()
            && !self.is_fetching(node)
            && self.own_status(node) == Status::Loading
    }

    /// The content hash of the item's stored version, if that version is usable. It is not usable
    /// after it has failed, or while it is being reloaded.
    pub(in crate::loader) fn usable_version(&self, node: NodeId) -> Option<u64> {
        let is_usable = self.is_stored(node) && self.own_status(node) == Status::Complete;
        is_usable.then(|| self.nodes[node.0].content)
    }

    pub(in crate::loader) fn watcher(&self, root: NodeId) -> Option<&W> {
        self.watchers.get(root.0)?.as_ref()
    }

    pub(in crate::loader) fn watchers(&self) -> impl Iterator<Item = &W> {
        (0..self.node_id_limit()).filter_map(|node| self.watcher(NodeId(node)))
    }

    pub(in crate::loader) fn needs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.edges.neighbours(node, EdgeSide::Needs)
    }

    /// What a root's load list has named so far.
    pub(in crate::loader) fn listed(&self, root: NodeId) -> &[NodeId] {
        self.lists.get(&root).map_or(&[], |list| &list.nodes)
    }

    /// How many entries a root's load list has after its first `seen`, if it has a list.
    pub(in crate::loader) fn list_entries_after(&self, root: NodeId, seen: usize) -> Option<usize> {
        self.lists.get(&root).map(|list| list.len.saturating_sub(seen))
    }

    pub(in crate::loader) fn spare_kind(&self, node: NodeId) -> Option<SpareKind> {
        Some(self.nodes.get(node.0)?.spare?.kind)
    }

    pub(in crate::loader) fn node_progress(&self, id: NodeId) -> Option<NodeProgress> {
        let node = self.nodes.get(id.0)?;
        let is_item = node.id != ItemId::NULL;
        let unlinked = if is_item { None } else { self.unlinked.get(&id) };
        Some(NodeProgress {
            is_item,
            is_done: self.own_status(id) != Status::Loading,
            size: node.size,
            filled: node.filled,
            pool: node.pool,
            unlinked: unlinked.map_or(0, |(_, range)| range.len()),
        })
    }

    /// The failed node that makes `root` fail, and the item that refers to that node. `None` means
    /// that the root's status is not confirmed yet.
    pub(in crate::loader) fn failure_origin(
        &self,
        root: NodeId,
    ) -> Option<(NodeId, Option<ItemId>)> {
        let mut node = root;
        let mut referrer = None;
        while self.own_status(node) != Status::Failed {
            referrer = self.item(node).or(referrer);
            node = self.status.supplier(node, &self.edges)?;
        }
        Some((node, referrer))
    }

    /// The nearest root that leads to a node, and the items on the way from there.
    pub(in crate::loader) fn chain_to(&self, node: NodeId) -> Option<(NodeId, Vec<ItemId>)> {
        let mut reached_from = HashMap::from([(node, None)]);
        let mut open = VecDeque::from([node]);
        while let Some(next) = open.pop_front() {
            if self.is_root(next) {
                let way = std::iter::successors(Some(next), |node| reached_from[node]);
                return Some((next, way.filter_map(|node| self.item(node)).collect()));
            }
            for user in self.edges.neighbours(next, EdgeSide::Users) {
                if let Entry::Vacant(entry) = reached_from.entry(user) {
                    entry.insert(Some(next));
                    open.push_back(user);
                }
            }
        }
        None
    }

    /// A root whose load list names the node.
    pub(in crate::loader) fn root_that_lists(&self, node: NodeId) -> Option<NodeId> {
        self.lists.iter().find(|(_, list)| list.nodes.contains(&node)).map(|(&root, _)| root)
    }

    /// The stored items that a root leads to, as `[exclusive, shared]`. An item is shared if
    /// another root leads to it too.
    pub(in crate::loader) fn footprints(&self, root: NodeId) -> [Footprint; 2] {
        let all = self.reach(vec![root]);
        let is_wanted_elsewhere = |&node: &NodeId| {
            let mut users = self.edges.neighbours(node, EdgeSide::Users);
            (node != root && self.is_root(node))
                || users.any(|user| !all.contains(&user) && self.demand.level(user) > 0)
        };
        let shared = self.reach(all.iter().copied().filter(is_wanted_elsewhere).collect());
        let mut exclusive_total = Footprint::default();
        let mut shared_total = Footprint::default();
        for node in all.iter().filter(|&&node| self.is_stored(node)) {
            let footprint =
                if shared.contains(node) { &mut shared_total } else { &mut exclusive_total };
            footprint.items += 1;
            footprint.bytes += u64::from(self.nodes[node.0].size);
        }
        [exclusive_total, shared_total]
    }

    /// These nodes, and all that they lead to.
    fn reach(&self, mut open: Vec<NodeId>) -> HashSet<NodeId> {
        let mut reached: HashSet<_> = open.iter().copied().collect();
        while let Some(node) = open.pop() {
            open.extend(self.needs(node).filter(|&need| reached.insert(need)));
        }
        reached
    }
}

//! The dependency graph that all loads share. It tracks which items are wanted, and which are
//! complete.
//!
//! The graph does no I/O and has no access to the storage. Callers report events to it, and take
//! the work to do from its queues. Demand flows from the roots down to their needs, and status
//! flows back up.
//!
//! A node is an item or a group. The node of a renamed item may just forward to the node of its
//! other id. A group node has needs but no content, and is unrelated to the groups of a unit. It is
//! one of these:
//!
//! - the root of a load of several items
//! - the staging root of a replacement
//! - a slice of the needs of a node that has more than [`FANOUT`]
//!
//! While the graph [is busy](Graph::is_busy), callers may only call [`work`](Graph::work). At any
//! other time two invariants hold. A `Complete` node is in the storage with everything that it
//! leads to, and every node that a load leads to has demand.

mod edges;
mod forward;
mod inspect;
mod levels;
mod release;
mod roots;
mod spare;

pub(super) use edges::NodeId;
pub(super) use inspect::{Footprint, NodeProgress};
pub(super) use spare::SpareKind;

use super::fifo::{ByPriority, Fifo};
use crate::Priority;
use edges::{EdgeSide, Edges};
use levels::{Level, Levels};
use lip::{
    ItemId, MemoryClass,
    storage::__private::{IdIndex, Paged, Slab},
};
use spare::{SpareItems, SpareKey};
use std::{collections::BTreeMap, ops::Range, sync::Arc};

/// The most edges from one node, so that linking or cutting them all is a short step.
const FANOUT: usize = 64;

/// Visiting this many edges costs one step of a budget.
const EDGES_PER_STEP: usize = 12;

/// This many searches cost one step if each ends at once, as a search from a leaf does.
const SHORT_SEARCHES_PER_STEP: usize = 4;

/// The ids that an item refers to, or the roots of a load.
pub(super) type Needs = Arc<[ItemId]>;

/// The loading status of a node together with everything that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Complete = 0,
    /// Something has failed, and nothing is still loading.
    Failed = 1,
    Loading = 2,
}

/// How much an item is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Demand {
    pub(super) priority: Priority,
    /// Whether a root leads to the item. If not, the item is only in a load list.
    pub(super) is_needed: bool,
}

/// An observer of a root's status.
pub(super) trait Watcher {
    /// Called when the root's status gets worse, before any of its items is unloaded.
    fn unsettle(&self);
}

/// A node that the graph has released because nothing wants it.
pub(super) struct ReleasedNode {
    pub(super) node: NodeId,
    /// The item to take out of the storage.
    pub(super) unload: Option<ItemId>,
}

struct Node {
    /// Null for a group.
    id: ItemId,
    /// The content hash of the version in the storage, or 0 if that is not known.
    content: u64,
    /// The item's size in memory once it has been looked up, and how many of those bytes have
    /// arrived.
    size: u32,
    filled: u32,
    pool: MemoryClass,
    /// How many load lists name the item, and the priority that they give it.
    listings: u16,
    listed_priority: Priority,
    /// Set when the item is evicted, so that the lists that name it do not fetch it again.
    ignores_listings: bool,
    is_stored: bool,
    /// Whether the finder or the transfers are working on a version of the item.
    is_fetching: bool,
    is_root: bool,
    is_queued_for_release: bool,
    spare: Option<SpareKey>,
}

/// The nodes, edges and work queues. Handles read the graph too, to count their progress.
pub(super) struct Graph<W> {
    nodes: Slab<Node>,
    index: IdIndex,
    items: usize,
    edges: Edges,
    /// Each node's demand: 0 if no root leads to it, or else its priority plus one.
    demand: Levels,
    status: Levels,
    watchers: Paged<Option<W>>,
    /// For each root, the nodes that its load list has named so far.
    lists: BTreeMap<NodeId, ListedNodes>,
    /// For each group whose edges have not been added yet, its slice of the needs.
    unlinked: BTreeMap<NodeId, (Needs, Range<usize>)>,
    spare: SpareItems,
    /// Increases when a stored node's needs or size change, which invalidates cached progress
    /// counts.
    revision: u64,
    queues: Queues,
}

#[derive(Default)]
struct ListedNodes {
    nodes: Vec<NodeId>,
    /// The number of nodes once the whole list has been walked.
    len: usize,
}

/// The work queues. An entry may be stale, or may refer to an earlier node with the same id.
#[derive(Default)]
struct Queues {
    to_link: ByPriority<Fifo<NodeId>>,
    to_fetch: ByPriority<Fifo<NodeId>>,
    to_release: Fifo<NodeId>,
    /// Items that have failed while a version of them was in the storage.
    to_unload: Fifo<NodeId>,
    /// Items that are being fetched, and whose demand has changed.
    demand_changed: Fifo<NodeId>,
    /// Roots that are no longer loading.
    settled: Fifo<NodeId>,
    /// Items whose old version became unusable while a replacement was being fetched.
    interrupted: Fifo<NodeId>,
    /// The nodes of load lists that have ended, whose `listings` still have to be decremented.
    expired_lists: Vec<Vec<NodeId>>,
}

impl<W> Default for Graph<W> {
    fn default() -> Self {
        Self {
            nodes: Slab::default(),
            index: IdIndex::default(),
            items: 0,
            edges: Edges::default(),
            demand: Levels::new(EdgeSide::Users),
            status: Levels::new(EdgeSide::Needs),
            watchers: Paged::default(),
            lists: BTreeMap::new(),
            unlinked: BTreeMap::new(),
            spare: SpareItems::default(),
            revision: 0,
            queues: Queues::default(),
        }
    }
}

/// The highest demand level that may flow into each node. Priority matters only to nodes that are
/// still loading, so a complete node takes only the lowest level. A new handle to a large loaded
/// graph then costs nothing.
fn demand_cap(status: &Levels) -> impl Fn(NodeId) -> Level {
    |node| if status.level(node) == Status::Complete as Level { 1 } else { Level::MAX }
}

/// Nodes, and what they need.
impl<W: Watcher> Graph<W> {
    /// Returns an item's node, and adds it if there is none. The caller must give a new node demand
    /// or a listing.
    pub(super) fn add_item(&mut self, id: ItemId) -> NodeId {
        self.find(id).unwrap_or_else(|| {
            let node = self.add_node(id);
            self.index.insert(id, node.0);
            self.items += 1;
            node
        })
    }

    /// Adds a group node, which is loading until [`set_needs`](Self::set_needs) is called for it.
    pub(super) fn add_group(&mut self) -> NodeId {
        self.add_node(ItemId::NULL)
    }

    fn add_node(&mut self, id: ItemId) -> NodeId {
        let node = NodeId(self.nodes.insert(Node {
            id,
            content: 0,
            size: 0,
            filled: 0,
            pool: MemoryClass::Main,
            listings: 0,
            listed_priority: Priority::Low,
            ignores_listings: false,
            is_stored: false,
            is_fetching: false,
            is_root: false,
            is_queued_for_release: false,
            spare: None,
        }));
        self.watchers.grow_to(node.0);
        self.demand.reset(node, 0);
        self.status.reset(node, Status::Loading as Level);
        node
    }

    /// Replaces the needs of a node that has arrived. Returns the steps taken.
    pub(super) fn set_needs(&mut self, node: NodeId, needs: &Needs) -> usize {
        self.link(node, needs, 0..needs.len())
    }

    fn link(&mut self, node: NodeId, needs: &Needs, range: Range<usize>) -> usize {
        let steps = self.cut_needs(node);
        let mut ids_per_edge = 1;
        while range.len() > ids_per_edge * FANOUT {
            ids_per_edge *= FANOUT;
        }
        for start in range.clone().step_by(ids_per_edge) {
            let need = if ids_per_edge > 1 {
                let group = self.add_group();
                self.unlinked
                    .insert(group, (needs.clone(), start..range.end.min(start + ids_per_edge)));
                let priority = self.demand(node).unwrap_or_default().priority;
                self.queues.to_link[priority].push(group);
                group
            } else if needs[start] == ItemId::NULL {
                continue;
            } else {
                self.add_item(needs[start])
            };
            self.add_edge(node, need);
        }
        self.set_own_status(node, Status::Complete);
        steps + 1 + range.len().div_ceil(ids_per_edge) / 2
    }

    /// Adds the edges of the next unlinked group of this priority.
    pub(super) fn link_next(&mut self, priority: Priority) -> Option<usize> {
        let group = self.queues.to_link[priority].pop()?;
        let Some((needs, range)) = self.unlinked.remove(&group) else { return Some(1) };
        Some(self.link(group, &needs, range))
    }

    fn add_edge(&mut self, user: NodeId, need: NodeId) {
        let edge = self.edges.add(user, need);
        self.demand.offer(edge, &self.edges, demand_cap(&self.status));
        self.status.offer(edge, &self.edges, |_| Level::MAX);
    }

    /// Removes the edges from a node to its needs. Returns the steps taken.
    fn cut_needs(&mut self, node: NodeId) -> usize {
        let mut cut = 0;
        while let Some(edge) = self.edges.first(node, EdgeSide::Needs) {
            let need = self.edges.end(edge, EdgeSide::Needs);
            self.demand.forget_edge(edge, &self.edges);
            self.status.forget_edge(edge, &self.edges);
            self.edges.remove_first(edge);
            if self.demand(need).is_none() && self.edges.first(need, EdgeSide::Users).is_none() {
                self.queue_for_release(need);
            }
            cut += 1;
        }
        if cut > 0 && self.demand(node).is_some() {
            self.revision += 1;
        }
        cut / 2
    }

    fn set_own_status(&mut self, node: NodeId, status: Status) {
        self.status.set_own(node, status as Level);
        self.report_changes();
    }
}

/// Fetching items.
impl<W: Watcher> Graph<W> {
    /// The next item of this priority that may have to be fetched.
    pub(super) fn pop_to_fetch(&mut self, priority: Priority) -> Option<NodeId> {
        self.queues.to_fetch[priority].pop()
    }

    pub(super) fn pop_demand_changed(&mut self) -> Option<NodeId> {
        self.queues.demand_changed.pop()
    }

    pub(super) fn pop_interrupted(&mut self) -> Option<NodeId> {
        self.queues.interrupted.pop()
    }

    /// Marks the item as being fetched. A failed item goes back to loading.
    pub(super) fn begin_fetch(&mut self, node: NodeId) {
        self.nodes[node.0].is_fetching = true;
        if self.own_status(node) == Status::Failed {
            self.set_own_status(node, Status::Loading);
        }
    }

    /// Notes that nothing is being fetched for the item any more.
    pub(super) fn end_fetch(&mut self, node: NodeId) {
        self.nodes[node.0].is_fetching = false;
        self.nodes[node.0].filled = 0;
    }

    pub(super) fn set_size(&mut self, id: NodeId, size: usize, pool: MemoryClass) {
        let node = &mut self.nodes[id.0];
        node.size = size as u32;
        node.filled = 0;
        node.pool = pool;
    }

    pub(super) fn add_filled(&mut self, node: NodeId, bytes: usize) {
        let node = &mut self.nodes[node.0];
        node.filled = node.size.min(node.filled.saturating_add(bytes as u32));
    }

    /// Marks an item as stored, and links its needs. Returns the steps taken.
    pub(super) fn mark_arrived(&mut self, node: NodeId, content: u64, needs: &Needs) -> usize {
        self.mark_stored(node, content);
        self.set_needs(node, needs)
    }

    /// Notes that an item has been replaced by a version whose needs are those of `group`.
    pub(super) fn replace(
        &mut self,
        node: NodeId,
        content: u64,
        size: usize,
        group: Option<NodeId>,
    ) -> usize {
        self.revision += 1;
        self.nodes[node.0].size = size as u32;
        self.mark_stored(node, content);
        let steps = self.cut_needs(node);
        if let Some(group) = group {
            self.add_edge(node, group);
            self.remove_root(group);
        }
        self.report_changes();
        1 + steps
    }

    fn mark_stored(&mut self, node: NodeId, content: u64) {
        self.end_fetch(node);
        self.nodes[node.0].is_stored = true;
        self.nodes[node.0].content = content;
        self.update_spare_kind(node);
    }

    /// Forgets an item's content hash, because the version in the storage is no longer the one that
    /// was fetched.
    #[cfg(feature = "live")]
    pub(super) fn forget_content(&mut self, id: ItemId) {
        if let Some(node) = self.find(id) {
            self.nodes[node.0].content = 0;
        }
    }

    /// Marks a node as failed. Any stored version is unloaded later, after the roots above it have
    /// been notified.
    pub(super) fn fail(&mut self, node: NodeId) {
        self.end_fetch(node);
        self.cut_needs(node);
        self.set_own_status(node, Status::Failed);
        if self.nodes[node.0].is_stored {
            self.queues.to_unload.push(node);
        }
    }

    /// Queues a usable item to be fetched again, and notifies the watchers above it at once.
    pub(super) fn reload(&mut self, id: ItemId) {
        self.work(usize::MAX);
        let Some(node) = self.find(id).filter(|&node| self.usable_version(node).is_some()) else {
            return;
        };
        self.set_own_status(node, Status::Loading);
        if self.nodes[node.0].is_fetching {
            self.queues.interrupted.push(node);
        }
        self.queue_work_for(node);
        self.work(usize::MAX);
    }

    /// As [`reload`](Self::reload), for an item that the engine has unloaded.
    pub(super) fn mark_unloaded(&mut self, id: ItemId) {
        self.reload(id);
        if let Some(node) = self.find(id) {
            self.nodes[node.0].is_stored = false;
            self.update_spare_kind(node);
        }
    }
}

/// Propagating changes.
impl<W: Watcher> Graph<W> {
    pub(super) fn is_busy(&self) -> bool {
        self.demand.is_busy() || self.status.is_busy()
    }

    /// Propagates changes until the graph is no longer busy, or for about `limit` steps. Returns
    /// the steps taken.
    pub(super) fn work(&mut self, limit: usize) -> usize {
        let mut edges = 0;
        while edges / EDGES_PER_STEP < limit {
            edges += if self.status.is_busy() {
                self.status.advance(&self.edges, |_| Level::MAX)
            } else if self.demand.is_busy() {
                self.demand.advance(&self.edges, demand_cap(&self.status))
            } else {
                break;
            };
            edges += 2 * self.report_changes();
        }
        edges / EDGES_PER_STEP
    }

    /// Starts a few searches for nodes that may have finished loading.
    pub(super) fn lower_status(&mut self) -> Option<usize> {
        let mut steps = 1 + self.status.begin_search(&self.edges)? / EDGES_PER_STEP;
        for _ in 1..SHORT_SEARCHES_PER_STEP {
            steps += self.work(1);
            if self.is_busy() {
                break;
            }
            match self.status.begin_search(&self.edges) {
                Some(edges) => steps += edges / EDGES_PER_STEP,
                None => break,
            }
        }
        Some(steps)
    }

    /// Starts one search for a node whose demand may have fallen.
    pub(super) fn lower_demand(&mut self) -> Option<usize> {
        Some(1 + self.demand.begin_search(&self.edges)? / EDGES_PER_STEP)
    }

    /// Queues work and notifies watchers for the levels that have changed. Returns the number of
    /// changes.
    fn report_changes(&mut self) -> usize {
        let mut count = 0;
        while let Some((node, _)) = self.demand.pop_change() {
            self.queue_work_for(node);
            count += 1;
        }
        while let Some((node, before)) = self.status.pop_change() {
            if self.nodes[node.0].is_root {
                if self.status.level(node) > before
                    && let Some(watcher) = self.watcher(node)
                {
                    watcher.unsettle();
                }
                self.report_if_settled(node);
            }
            count += 1;
        }
        count
    }

    /// Queues the work that a node's current demand calls for: a fetch, a link or a release.
    fn queue_work_for(&mut self, node: NodeId) {
        if self.nodes[node.0].is_fetching {
            self.queues.demand_changed.push(node);
        }
        self.update_spare_kind(node);
        match self.demand(node) {
            None => self.queue_for_release(node),
            Some(demand) if self.is_absent(node) => {
                self.queues.to_fetch[demand.priority].push(node)
            }
            Some(demand)
                if self.own_status(node) == Status::Loading && self.item(node).is_none() =>
            {
                self.queues.to_link[demand.priority].push(node);
            }
            Some(_) => {}
        }
    }

    /// Whether there are needs that have not been followed yet.
    pub(super) fn is_linking(&self) -> bool {
        !self.unlinked.is_empty()
    }

    /// Whether work is queued that may unload something.
    pub(super) fn is_releasing(&self) -> bool {
        let queues = &self.queues;
        let is_unloading = !queues.to_release.is_empty() || !queues.to_unload.is_empty();
        is_unloading || !queues.expired_lists.is_empty() || self.demand.has_orphans()
    }

    pub(super) fn is_idle(&self) -> bool {
        let Queues { to_link, to_fetch, demand_changed, settled, interrupted, .. } = &self.queues;
        !(self.is_busy() || self.is_releasing() || self.status.has_orphans())
            && [to_link, to_fetch].iter().all(|queues| queues.all(Fifo::is_empty))
            && [demand_changed, settled, interrupted].into_iter().all(Fifo::is_empty)
    }
}

//! Counts a load's progress on the thread that asks for it, so that progress costs nothing until
//! then.

use super::LoadRequest;
use crate::loader::{
    LoadProgress,
    context::LoadGraph,
    graph::{NodeId, NodeProgress},
};
use lip::MemoryClass;
use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// How many nodes are visited each time that the graph is locked.
const NODES_PER_LOCK: usize = 1024;

/// While a load is in progress, one call recounts at most this many nodes, and counts as many new
/// ones.
const NODES_PER_CALL: usize = 16 * NODES_PER_LOCK;

/// All counters together track at most this many awaited nodes, plus twice the number of nodes in
/// the graph. Otherwise thousands of loads that share their items would take memory in proportion
/// to loads times items.
const EXTRA_AWAITED_NODES: usize = 64 << 10;

/// The highest fraction that a load reports before it has ended.
const NEARLY_DONE: f64 = 0.999;

#[derive(Default)]
pub(super) struct ProgressCounter {
    /// The incremental count, which is kept between calls while the load is in progress.
    walk: Option<GraphWalk>,
    sums: ProgressSums,
    /// If `sums` are final, the graph's revision and the request's settlement count at that time.
    final_for: Option<(u64, u32)>,
    /// The highest fraction that has been reported.
    fraction: f64,
}

#[derive(Clone, Copy, Default)]
struct ProgressSums {
    items: usize,
    bytes: u64,
    /// Among the items that have arrived, those that refer to others.
    referrers: usize,
    /// How many items are still to arrive, and how many of them have no known size yet.
    awaited: usize,
    unmeasured: usize,
    /// For each memory class, the total size of the items whose size is known.
    total_bytes: [u64; 3],
}

/// A resumable walk over the nodes that one root leads to.
struct GraphWalk {
    /// A sparse bit set of the nodes that have been discovered.
    seen: BTreeMap<u32, u64>,
    uncounted: Vec<NodeId>,
    awaited: VecDeque<AwaitedNode>,
    /// How many entries of the root's load list have been discovered.
    listed: usize,
    sums: ProgressSums,
    counted_nodes: Arc<AtomicUsize>,
}

/// A node that is still to arrive, and what it has added to the sums.
struct AwaitedNode {
    node: NodeId,
    items: u32,
    size: u32,
    filled: u32,
    pool: MemoryClass,
}

impl ProgressCounter {
    pub(super) fn progress(&self) -> LoadProgress {
        let ProgressSums { items, bytes, awaited, total_bytes, .. } = self.sums;
        LoadProgress::new(
            [items, items + awaited],
            [bytes, total_bytes.iter().sum()],
            self.fraction,
        )
    }

    pub(super) fn bytes_in(&self, pool: MemoryClass) -> u64 {
        self.sums.total_bytes[pool as usize]
    }

    /// Brings the count up to date. `settlement` is how often the request has settled, or `None`
    /// while it is loading.
    pub(super) fn update(&mut self, request: &LoadRequest, settlement: Option<u32>) {
        if settlement.is_some() {
            self.fraction = 1.0;
        }
        let Some(root) = request.node() else { return };
        let shared = &request.shared;
        let Some(settlement) = settlement else {
            self.final_for = None;
            if self.fraction > NEARLY_DONE {
                // The load had ended, and a reload, a retry or a mount has started it again.
                self.fraction = 0.0;
            }
            let walk =
                self.walk.get_or_insert_with(|| GraphWalk::new(root, shared.counted_nodes.clone()));
            let mut left = walk.awaited.len().min(NODES_PER_CALL);
            while left > 0 {
                let graph = shared.read();
                for _ in 0..left.min(NODES_PER_LOCK) {
                    walk.recount_oldest(&graph);
                }
                left = left.saturating_sub(NODES_PER_LOCK);
            }
            for _ in 0..NODES_PER_CALL / NODES_PER_LOCK {
                if !walk.count_more(&shared.read(), root, true) {
                    break;
                }
            }
            let unseen = shared.read().list_entries_after(root, walk.listed);
            let unknown = walk.uncounted.len() + unseen.unwrap_or(0);
            self.sums = walk.sums;
            self.sums.awaited += unknown;
            self.sums.unmeasured += unknown;
            self.fraction =
                self.fraction.max(self.sums.estimate(unseen.is_some()).min(NEARLY_DONE));
            return;
        };
        let moment = Some((shared.read().revision(), settlement));
        if self.final_for != moment {
            self.final_for = moment;
            self.walk = None;
            let mut walk = GraphWalk::new(root, shared.counted_nodes.clone());
            while walk.count_more(&shared.read(), root, false) {}
            self.sums = walk.sums;
        }
    }
}

impl ProgressSums {
    /// The fraction of the bytes that has arrived, with an estimate for unknown sizes and
    /// undiscovered items.
    fn estimate(&self, has_list: bool) -> f64 {
        let known = self.total_bytes.iter().sum::<u64>() as f64;
        let measured = self.items + self.awaited - self.unmeasured;
        let mut total = known + self.unmeasured as f64 * known / measured.max(1) as f64;
        if !has_list && self.items > 0 {
            // Assume that awaited items refer to further items as often as the arrived ones did.
            let hidden = (self.awaited * self.referrers) as f64 / self.items as f64;
            total += hidden * self.bytes as f64 / self.items as f64;
        }
        self.bytes as f64 / total.max(1.0)
    }
}

impl GraphWalk {
    fn new(root: NodeId, counted_nodes: Arc<AtomicUsize>) -> Self {
        let (seen, uncounted, awaited, sums) = Default::default();
        let mut walk = Self { seen, uncounted, awaited, listed: 0, sums, counted_nodes };
        walk.discover(root);
        walk
    }

    fn discover(&mut self, node: NodeId) {
        let word = self.seen.entry(node.0 / 64).or_default();
        let bit = 1 << (node.0 % 64);
        if *word & bit == 0 {
            *word |= bit;
            self.uncounted.push(node);
        }
    }

    /// Counts some of the uncounted nodes. Returns whether to continue.
    fn count_more(&mut self, graph: &LoadGraph, root: NodeId, is_loading: bool) -> bool {
        if is_loading
            && self.counted_nodes.load(Relaxed)
                > EXTRA_AWAITED_NODES + 2 * graph.node_id_limit() as usize
        {
            return false;
        }
        let listed = if is_loading { graph.listed(root) } else { &[] };
        for _ in 0..NODES_PER_LOCK {
            match (self.uncounted.pop(), listed.get(self.listed)) {
                (Some(node), _) => self.count(graph, node),
                (None, Some(&node)) => {
                    self.listed += 1;
                    self.discover(node);
                }
                (None, None) => return false,
            }
        }
        true
    }

    fn count(&mut self, graph: &LoadGraph, node: NodeId) {
        let Some(progress) = graph.node_progress(node) else { return };
        self.sums.total_bytes[progress.pool as usize] += u64::from(progress.size);
        if progress.is_done {
            let mut needs = graph.needs(node).peekable();
            if progress.is_item {
                self.sums.items += 1;
                self.sums.bytes += u64::from(progress.size);
                if needs.peek().is_some() {
                    self.sums.referrers += 1;
                }
            }
            for need in needs {
                self.discover(need);
            }
            return;
        }
        let items = if progress.is_item { 1 } else { progress.unlinked };
        self.sums.bytes += u64::from(progress.filled);
        self.sums.awaited += items;
        if progress.size == 0 {
            self.sums.unmeasured += items;
        }
        let NodeProgress { size, filled, pool, .. } = progress;
        self.awaited.push_back(AwaitedNode { node, items: items as u32, size, filled, pool });
        self.counted_nodes.fetch_add(1, Relaxed);
    }

    /// Recounts the awaited node that was counted longest ago.
    fn recount_oldest(&mut self, graph: &LoadGraph) {
        let Some(AwaitedNode { node, items, size, filled, pool }) = self.awaited.pop_front() else {
            return;
        };
        self.counted_nodes.fetch_sub(1, Relaxed);
        self.sums.total_bytes[pool as usize] -= u64::from(size);
        self.sums.bytes -= u64::from(filled);
        self.sums.awaited -= items as usize;
        if size == 0 {
            self.sums.unmeasured -= items as usize;
        }
        self.count(graph, node);
    }
}

impl Drop for GraphWalk {
    fn drop(&mut self) {
        self.counted_nodes.fetch_sub(self.awaited.len(), Relaxed);
    }
}

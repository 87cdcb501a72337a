//! Counts how far a load has come, on the thread that asks. A load that nobody asks costs nothing.

use super::Request;
use crate::loader::{
    LoadProgress,
    context::LoadGraph,
    graph::{NodeId, Share},
};
use lip::MemoryClass;
use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// The nodes that are looked at each time that the graph is locked.
const NODES_PER_LOCK: usize = 1024;

/// While a load goes on, one call looks again at this many nodes, and at as many new ones.
const NODES_PER_CALL: usize = 16 * NODES_PER_LOCK;

/// All counters together wait for at most this many nodes, beside twice those that there are. So
/// thousands of loads that share their items cannot take memory in proportion to the product.
const SPARE_NODES: usize = 64 << 10;

/// The most that a load reports before it has ended.
const NEARLY_DONE: f64 = 0.999;

#[derive(Default)]
pub(super) struct Counter {
    /// The count that is under way, while the load is.
    tally: Option<Tally>,
    sums: Sums,
    /// The graph's revision, and the request's settlement, that `sums` are final for.
    final_for: Option<(u64, u32)>,
    /// The highest that has been reported.
    fraction: f64,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    items: usize,
    bytes: u64,
    /// Among the items that have arrived, those that refer to others.
    referrers: usize,
    /// The items that are still to arrive, and those of them whose size is not known yet.
    awaited: usize,
    unmeasured: usize,
    /// By memory class, the known size of all.
    total_bytes: [u64; 3],
}

struct Tally {
    /// A bit for each node that has been met.
    met: BTreeMap<u32, u64>,
    uncounted: Vec<NodeId>,
    awaited: VecDeque<Awaited>,
    /// How many entries of the root's load list have been met.
    listed: usize,
    sums: Sums,
    counted_nodes: Arc<AtomicUsize>,
}

/// A node that is still to arrive, and what it has added to the sums.
struct Awaited {
    node: NodeId,
    items: u32,
    size: u32,
    filled: u32,
    pool: MemoryClass,
}

impl Counter {
    pub(super) fn progress(&self) -> LoadProgress {
        let Sums { items, bytes, awaited, total_bytes, .. } = self.sums;
        LoadProgress::new(
            [items, items + awaited],
            [bytes, total_bytes.iter().sum()],
            self.fraction,
        )
    }

    pub(super) fn bytes_in(&self, pool: MemoryClass) -> u64 {
        self.sums.total_bytes[pool as usize]
    }

    /// Counts on. `settlement` says for which time the request has settled, unless it is loading.
    pub(super) fn catch_up(&mut self, request: &Request, settlement: Option<u32>) {
        if settlement.is_some() {
            self.fraction = 1.0;
        }
        let Some(root) = request.node() else { return };
        let desk = &request.desk;
        let Some(settlement) = settlement else {
            self.final_for = None;
            let tally =
                self.tally.get_or_insert_with(|| Tally::new(root, desk.counted_nodes.clone()));
            let mut left = tally.awaited.len().min(NODES_PER_CALL);
            while left > 0 {
                let graph = desk.read();
                for _ in 0..left.min(NODES_PER_LOCK) {
                    tally.look_again(&graph);
                }
                left = left.saturating_sub(NODES_PER_LOCK);
            }
            for _ in 0..NODES_PER_CALL / NODES_PER_LOCK {
                if !tally.count_more(&desk.read(), root, true) {
                    break;
                }
            }
            let unmet = desk.read().unlisted(root, tally.listed);
            let unknown = tally.uncounted.len() + unmet.unwrap_or(0);
            self.sums = tally.sums;
            self.sums.awaited += unknown;
            self.sums.unmeasured += unknown;
            self.fraction = self.fraction.max(self.sums.estimate(unmet.is_some()).min(NEARLY_DONE));
            return;
        };
        let moment = Some((desk.read().revision(), settlement));
        if self.final_for != moment {
            self.final_for = moment;
            self.tally = None;
            let mut tally = Tally::new(root, desk.counted_nodes.clone());
            while tally.count_more(&desk.read(), root, false) {}
            self.sums = tally.sums;
        }
    }
}

impl Sums {
    /// The share of the bytes that has arrived, with a guess at what is not known yet.
    fn estimate(&self, has_list: bool) -> f64 {
        let known = self.total_bytes.iter().sum::<u64>() as f64;
        let measured = self.items + self.awaited - self.unmeasured;
        let mut total = known + self.unmeasured as f64 * known / measured.max(1) as f64;
        if !has_list && self.items > 0 {
            // What is awaited refers to more as often as what has arrived did.
            let hidden = (self.awaited * self.referrers) as f64 / self.items as f64;
            total += hidden * self.bytes as f64 / self.items as f64;
        }
        self.bytes as f64 / total.max(1.0)
    }
}

impl Tally {
    fn new(root: NodeId, counted_nodes: Arc<AtomicUsize>) -> Self {
        let (met, uncounted, awaited, sums) = Default::default();
        let mut tally = Self { met, uncounted, awaited, listed: 0, sums, counted_nodes };
        tally.meet(root);
        tally
    }

    fn meet(&mut self, node: NodeId) {
        let word = self.met.entry(node.0 / 64).or_default();
        let bit = 1 << (node.0 % 64);
        if *word & bit == 0 {
            *word |= bit;
            self.uncounted.push(node);
        }
    }

    /// Counts some of the nodes that have not been counted. Says whether to go on.
    fn count_more(&mut self, graph: &LoadGraph, root: NodeId, is_loading: bool) -> bool {
        if is_loading && self.counted_nodes.load(Relaxed) > SPARE_NODES + 2 * graph.end() as usize {
            return false;
        }
        let listed = if is_loading { graph.listed(root) } else { &[] };
        for _ in 0..NODES_PER_LOCK {
            match (self.uncounted.pop(), listed.get(self.listed)) {
                (Some(node), _) => self.count(graph, node),
                (None, Some(&node)) => {
                    self.listed += 1;
                    self.meet(node);
                }
                (None, None) => return false,
            }
        }
        true
    }

    fn count(&mut self, graph: &LoadGraph, node: NodeId) {
        let Some(share) = graph.share(node) else { return };
        self.sums.total_bytes[share.pool as usize] += u64::from(share.size);
        if share.is_done {
            let mut needs = graph.needs(node).peekable();
            if share.is_item {
                self.sums.items += 1;
                self.sums.bytes += u64::from(share.size);
                if needs.peek().is_some() {
                    self.sums.referrers += 1;
                }
            }
            for need in needs {
                self.meet(need);
            }
            return;
        }
        let items = if share.is_item { 1 } else { share.unlinked };
        self.sums.bytes += u64::from(share.filled);
        self.sums.awaited += items;
        if share.size == 0 {
            self.sums.unmeasured += items;
        }
        let Share { size, filled, pool, .. } = share;
        self.awaited.push_back(Awaited { node, items: items as u32, size, filled, pool });
        self.counted_nodes.fetch_add(1, Relaxed);
    }

    /// Counts the node anew that has been awaited for the longest without a look.
    fn look_again(&mut self, graph: &LoadGraph) {
        let Some(Awaited { node, items, size, filled, pool }) = self.awaited.pop_front() else {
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

impl Drop for Tally {
    fn drop(&mut self) {
        self.counted_nodes.fetch_sub(self.awaited.len(), Relaxed);
    }
}

//! Rechecks items against the mounts, after a change of mounts, files or languages, or to retry
//! failures.

use super::Finder;
use crate::{
    loader::{
        LoadError,
        context::UpdateContext,
        graph::{NodeId, Status},
    },
    mount::Affected,
};
use std::{
    collections::{VecDeque, btree_set},
    mem::take,
    ops::Range,
    sync::Arc,
};

/// The passes in progress. They run round-robin, so that a small pass does not wait for a large
/// one.
#[derive(Default)]
pub(in crate::loader) struct Rechecks {
    passes: VecDeque<RecheckPass>,
    retries: usize,
}

enum RecheckPass {
    Items(Affected),
    /// All nodes, for a change that affects more items than the graph has.
    Nodes(Range<u32>),
    /// The nodes of an affected item's other ids, if it has been renamed.
    OtherIds(Vec<NodeId>),
    Failed(btree_set::IntoIter<NodeId>),
}

impl Rechecks {
    pub(in crate::loader) fn is_idle(&self) -> bool {
        self.passes.is_empty()
    }

    /// Whether a failure may be about to be tried again.
    pub(in crate::loader) fn is_retrying(&self) -> bool {
        self.retries > 0
    }

    /// Queues a recheck of the `affected` items. `nodes` is the graph's node id limit.
    pub(in crate::loader) fn add(&mut self, affected: Affected, nodes: u32) {
        match affected.len() {
            0 => {}
            len if len <= nodes as usize => self.passes.push_back(RecheckPass::Items(affected)),
            _ if nodes > 0 => self.passes.push_back(RecheckPass::Nodes(0..nodes)),
            _ => {}
        }
    }

    /// Queues a retry of everything that has failed.
    pub(in crate::loader) fn retry(&mut self, finder: &mut Finder) {
        self.retry_for_room(finder);
        self.add_retry(take(&mut finder.otherwise_failed).into_iter());
    }

    /// Queues a retry of everything that found no room.
    pub(in crate::loader) fn retry_for_room(&mut self, finder: &mut Finder) {
        self.add_retry(take(&mut finder.lacking_room).into_iter());
    }

    fn add_retry(&mut self, nodes: btree_set::IntoIter<NodeId>) {
        if nodes.len() > 0 {
            self.retries += 1;
            self.passes.push_back(RecheckPass::Failed(nodes));
        }
    }

    /// Does one step of bringing a mount up to date with its files.
    pub(in crate::loader) fn install_next(
        &mut self,
        cx: &mut UpdateContext<'_>,
        finder: &mut Finder,
    ) -> Option<usize> {
        if !cx.mounts.is_installing() {
            if !take(&mut finder.has_refreshed) {
                return None;
            }
            self.retry(finder);
            return Some(1);
        }
        if let Some(installed) = cx.mounts.install_next() {
            if let Some(conflict) = installed.conflict {
                cx.errors.add(LoadError::of_file(Arc::new(conflict)));
            }
            if let Some(head) = &installed.head {
                cx.storage.add_redirects(head);
            }
            self.add(installed.affected, cx.graph.node_id_limit());
            finder.has_refreshed = true;
        }
        Some(2)
    }

    /// Rechecks the next item of the pass whose turn it is.
    pub(in crate::loader) fn recheck_next(
        &mut self,
        cx: &mut UpdateContext<'_>,
        finder: &mut Finder,
    ) -> Option<usize> {
        let mut pass = self.passes.pop_front()?;
        let next = match &mut pass {
            RecheckPass::Items(ids) => ids.next().map(|id| {
                let others = cx.storage.redirects().ids_of(id).iter().filter(|&&it| it != id);
                let nodes: Vec<_> = others.filter_map(|&other| cx.graph.find(other)).collect();
                if !nodes.is_empty() {
                    self.passes.push_back(RecheckPass::OtherIds(nodes));
                }
                cx.graph.find(id)
            }),
            RecheckPass::OtherIds(nodes) => nodes.pop().map(Some),
            RecheckPass::Nodes(nodes) => nodes.next().map(|node| Some(NodeId(node))),
            RecheckPass::Failed(nodes) => {
                nodes.next().map(|node| Some(node).filter(|&it| !cx.graph.is_fetching(it)))
            }
        };
        let Some(node) = next else {
            if let RecheckPass::Failed(_) = pass {
                self.retries -= 1;
            }
            return Some(1);
        };
        self.passes.push_back(pass);
        Some(node.map_or(1, |node| finder.recheck(cx, node)))
    }
}

impl Finder {
    /// Compares an item with what the mounts currently supply, and fetches it if they differ.
    /// Returns the steps taken.
    pub(in crate::loader) fn recheck(&mut self, cx: &mut UpdateContext<'_>, node: NodeId) -> usize {
        let waits_for_job = self.attempts.get(&node).is_some_and(|attempt| attempt.job.is_some());
        if cx.graph.item(node).is_none() || cx.graph.is_absent(node) || waits_for_job {
            return 1;
        }
        debug_assert!(cx.graph.is_fetching(node) || cx.graph.own_status(node) != Status::Loading);
        self.attempts.remove(&node);
        self.fetch(cx, node, None);
        1 + cx.mounts.steps_to_find()
    }
}

//! Walks load lists, so that their items are fetched without waiting for references to be followed.

use crate::{
    Priority,
    loader::{
        context::UpdateContext, fifo::ByPriority, finder::Finder, graph::NodeId, transfers::BatchId,
    },
    mount::ListCursor,
};
use lip::ItemId;
use std::collections::BTreeMap;

/// Thousands of lists of the same items would cost more than they save. So a load skips its list
/// once there are more than `MANY_ENTRIES` entries, and also more than `MANY_ENTRIES_PER_ITEM` for
/// each item. That counts the entries in use, and the useless ones of lists that have just ended.
const MANY_ENTRIES: usize = 16 << 10;
const MANY_ENTRIES_PER_ITEM: usize = 2;

/// A list that is being read.
struct ListWalk {
    root: NodeId,
    list: ListCursor,
}

/// A list whose load has not settled.
struct ListInUse {
    priority: Priority,
    /// The list's key in `walks`, until its walk has ended.
    walk_key: u64,
    entries_read: usize,
    /// The entries that fetched nothing, because their items were loaded or on their way.
    useless_entries: usize,
}

#[derive(Default)]
pub(super) struct Lists {
    /// Lists of the same priority are walked one after the other, so that the drive does not seek
    /// between them.
    walks: ByPriority<BTreeMap<u64, ListWalk>>,
    last_walk_key: u64,
    in_use: BTreeMap<NodeId, ListInUse>,
    entries_in_use: usize,
    /// The useless entries of the lists that have ended since `walks` was last empty.
    ended_useless_entries: usize,
    lists_in_use: ByPriority<usize>,
    /// The batch that the last entry joined. The next entry is likely to join it too.
    growing: Option<BatchId>,
    /// The lists whose priority has changed, and the next entry that is to get the new one.
    reprioritised: BTreeMap<NodeId, usize>,
}

impl Lists {
    pub(super) fn is_walking(&self) -> bool {
        !self.walks.all(BTreeMap::is_empty)
    }

    pub(super) fn is_walking_at(&self, priority: Priority) -> bool {
        !self.walks[priority].is_empty()
    }

    pub(super) fn is_in_use_at(&self, priority: Priority) -> bool {
        self.lists_in_use[priority] > 0
    }

    pub(super) fn is_idle(&self) -> bool {
        !self.is_walking() && self.reprioritised.is_empty()
    }

    pub(super) fn growing(&self) -> Option<BatchId> {
        self.growing.filter(|_| self.is_walking())
    }

    /// Queues the list of a node that is not a root yet.
    pub(super) fn begin(
        &mut self,
        cx: &mut UpdateContext<'_>,
        root: NodeId,
        list: ListCursor,
        priority: Priority,
    ) {
        if !self.is_walking() {
            self.ended_useless_entries = 0;
        }
        self.last_walk_key += 1;
        let walk_key = self.last_walk_key;
        self.in_use
            .insert(root, ListInUse { priority, walk_key, entries_read: 0, useless_entries: 0 });
        self.lists_in_use[priority] += 1;
        cx.graph.begin_list(root, list.list.len(), priority);
        self.walks[priority].insert(walk_key, ListWalk { root, list });
    }

    /// Handles one entry of a list of this priority. Returns the steps taken, and the list's node
    /// if the walk has ended. The caller must make that node a root at once.
    pub(super) fn walk(
        &mut self,
        cx: &mut UpdateContext<'_>,
        priority: Priority,
        finder: &mut Finder,
    ) -> Option<(usize, Option<NodeId>)> {
        let mut first = self.walks[priority].first_entry()?;
        let walk = first.get_mut();
        let root = walk.root;
        let in_use = self.in_use.get_mut(&root)?;
        let many = MANY_ENTRIES.max(MANY_ENTRIES_PER_ITEM * cx.graph.item_count());
        if in_use.entries_read == 0 && self.entries_in_use + self.ended_useless_entries > many {
            self.end(cx, root);
            return Some((1, Some(root)));
        }
        let Some((id, copy)) = walk.list.next(cx.mounts) else {
            first.remove();
            return Some((1, Some(root)));
        };
        in_use.entries_read += 1;
        self.entries_in_use += 1;
        let node = (id != ItemId::NULL).then(|| cx.graph.list(root, id, priority));
        let Some(node) = node.filter(|&node| cx.graph.is_absent(node)) else {
            in_use.useless_entries += 1;
            return Some((1, None));
        };
        self.growing = finder.fetch(cx, node, copy.as_ref()).or(self.growing);
        Some((1 + cx.mounts.steps_to_find(), None))
    }

    pub(super) fn set_priority(&mut self, root: NodeId, priority: Priority) {
        let Some(in_use) = self.in_use.get_mut(&root).filter(|it| it.priority != priority) else {
            return;
        };
        let before = std::mem::replace(&mut in_use.priority, priority);
        self.lists_in_use[before] -= 1;
        self.lists_in_use[priority] += 1;
        if let Some(walk) = self.walks[before].remove(&in_use.walk_key) {
            self.last_walk_key += 1;
            in_use.walk_key = self.last_walk_key;
            self.walks[priority].insert(in_use.walk_key, walk);
        }
        self.reprioritised.insert(root, 0);
    }

    /// Applies a list's new priority to one more of its entries.
    pub(super) fn reprioritise_next(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
        let mut next = self.reprioritised.first_entry()?;
        let root = *next.key();
        let entry = *next.get();
        *next.get_mut() += 1;
        if !cx.graph.reprioritise_listed(root, entry, self.in_use[&root].priority) {
            next.remove();
        }
        Some(1)
    }

    /// Ends a root's list, if it has one. Items that only the list wanted can then be unloaded.
    pub(super) fn end(&mut self, cx: &mut UpdateContext<'_>, root: NodeId) {
        let Some(in_use) = self.in_use.remove(&root) else { return };
        let ListInUse { priority, walk_key, entries_read, useless_entries } = in_use;
        self.lists_in_use[priority] -= 1;
        self.entries_in_use -= entries_read;
        self.ended_useless_entries += useless_entries;
        self.reprioritised.remove(&root);
        self.walks[priority].remove(&walk_key);
        cx.graph.end_list(root);
    }
}

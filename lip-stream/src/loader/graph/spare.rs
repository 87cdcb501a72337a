//! The items in the storage that no load needs, in the order in which they give up their room.

use super::NodeId;
use lip::MemoryClass;
use std::collections::BTreeSet;

/// Why an item that no load needs is in the storage. The first kind goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::loader) enum SpareKind {
    Cached,
    Listed,
}

/// Where a node stands among the spare ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SpareKey {
    pool: u8,
    pub(super) kind: SpareKind,
    /// It may wrap, which only upsets the order for a while.
    age: u32,
}

#[derive(Default)]
pub(super) struct SpareItems {
    all: BTreeSet<(SpareKey, NodeId)>,
    added: u32,
}

impl SpareItems {
    pub(super) fn add(&mut self, node: NodeId, pool: MemoryClass, kind: SpareKind) -> SpareKey {
        self.added = self.added.wrapping_add(1);
        let key = SpareKey { pool: pool as u8, kind, age: self.added };
        self.all.insert((key, node));
        key
    }

    pub(super) fn remove(&mut self, node: NodeId, key: SpareKey) {
        self.all.remove(&(key, node));
    }

    /// The item of a pool that is the first to go.
    pub(super) fn first(&self, pool: MemoryClass) -> Option<(NodeId, SpareKind)> {
        let start = SpareKey { pool: pool as u8, kind: SpareKind::Cached, age: 0 };
        let &(key, node) = self.all.range((start, NodeId(0))..).next()?;
        (key.pool == start.pool).then_some((node, key.kind))
    }
}

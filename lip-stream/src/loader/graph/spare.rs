//! Spare items, which are in the storage although no load needs them, in the order of their
//! eviction.

use super::NodeId;
use lip::MemoryClass;
use std::collections::BTreeSet;

/// Why a spare item is in the storage. Cached items are evicted before listed ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::loader) enum SpareKind {
    Cached,
    Listed,
}

/// A spare item's position in the eviction order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SpareKey {
    pool: u8,
    pub(super) kind: SpareKind,
    /// A sequence number. It may wrap, which only disturbs the order for a while.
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

    /// The spare item to evict first from a pool.
    pub(super) fn first(&self, pool: MemoryClass) -> Option<(NodeId, SpareKind)> {
        let start = SpareKey { pool: pool as u8, kind: SpareKind::Cached, age: 0 };
        let &(key, node) = self.all.range((start, NodeId(0))..).next()?;
        (key.pool == start.pool).then_some((node, key.kind))
    }
}

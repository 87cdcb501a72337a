//! Batches: the wanted items of one part of a unit, which are reserved, read and committed together.

use super::room::{Waiter, WaiterKey};
use crate::{
    MountId, Priority,
    loader::{
        fifo::{ByPriority, PRIORITIES},
        graph::{Demand, NodeId},
    },
    mount::ItemCopy,
    scheduler::{RequestId, Source},
};
use lip::{
    Error, MemoryClass,
    storage::{__private::Paged, Reserving},
};
use std::{collections::BTreeMap, num::NonZeroU32};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::loader) struct BatchId(NonZeroU32);

impl BatchId {
    pub(super) const MIN: Self = Self(NonZeroU32::MIN);
    pub(super) const MAX: Self = Self(NonZeroU32::MAX);
}

/// Identifies one part of one version of a unit. Keys sort in the order of the parts on a disc.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PartKey {
    mount: MountId,
    unit: u32,
    version: u64,
    part: u32,
}

impl PartKey {
    pub(super) fn of(copy: &ItemCopy) -> Self {
        let version = copy.unit.file.number();
        let part = copy.part_number() as u32;
        Self { mount: copy.mount, unit: copy.unit_number, version, part }
    }
}

pub(super) struct Batch {
    pub(super) part: PartKey,
    /// Any one of the part's items, which gives access to the unit and the part.
    pub(super) any_copy: ItemCopy,
    pub(super) source: Source,
    pub(super) pool: MemoryClass,
    /// Whether the batch's items replace versions that are still in use.
    pub(super) is_replacement: bool,
    pub(super) stage: BatchStage,
    /// The priority under which the batch is indexed.
    pub(super) priority: Priority,
    /// The batch's former place in the wait queue, to which it returns if moving items does not
    /// help.
    pub(super) last_wait: Option<(WaiterKey, Waiter)>,
    /// The members. The list may have former members and duplicates until [`Batches::sort_members`]
    /// is called.
    pub(super) nodes: Vec<NodeId>,
    /// The number of members of each priority.
    members: ByPriority<u32>,
    needed_members: u32,
}

pub(super) enum BatchStage {
    Queued,
    /// The block is being read for another batch, and will then be in the cache.
    WaitingForCache,
    /// The batch waits for room. It has the error of its last try, or `None` if it has not been
    /// allowed to try yet.
    Waiting(WaiterKey, Option<Error>),
    /// Items are being moved to make room. The option is `None` only within `move_next`.
    Moving(Option<Reserving>),
    Reading(Vec<RequestId>),
    /// The batch has been passed on for committing, with its items or its error.
    Finished,
}

impl Batch {
    pub(super) fn new(
        any_copy: ItemCopy,
        source: Source,
        pool: MemoryClass,
        is_replacement: bool,
    ) -> Self {
        Self {
            part: PartKey::of(&any_copy),
            any_copy,
            source,
            pool,
            is_replacement,
            stage: BatchStage::Queued,
            priority: Priority::Low,
            last_wait: None,
            nodes: Vec::new(),
            members: ByPriority::default(),
            needed_members: 0,
        }
    }

    /// The highest priority of any member. `None` if the batch is empty.
    pub(super) fn highest_priority(&self) -> Option<Priority> {
        PRIORITIES.into_iter().find(|&priority| self.members[priority] > 0)
    }

    pub(super) fn is_needed(&self) -> bool {
        self.needed_members > 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct BatchMember {
    pub(super) batch: BatchId,
    /// The item's index in its unit's head.
    pub(super) index: u32,
    pub(super) demand: Demand,
}

/// All batches, and which one each node is a member of.
#[derive(Default)]
pub(super) struct Batches {
    all: BTreeMap<BatchId, Batch>,
    members: Paged<Option<BatchMember>>,
    last_id: u32,
    replacements: usize,
}

impl Batches {
    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    /// How many members are replacements.
    pub(super) fn replacements(&self) -> usize {
        self.replacements
    }

    pub(super) fn get(&self, id: BatchId) -> Option<&Batch> {
        self.all.get(&id)
    }

    pub(super) fn get_mut(&mut self, id: BatchId) -> Option<&mut Batch> {
        self.all.get_mut(&id)
    }

    /// Adds a batch under an id that no other batch has, and for which `is_taken` returns false.
    pub(super) fn add(&mut self, batch: Batch, is_taken: impl Fn(BatchId) -> bool) -> BatchId {
        loop {
            self.last_id = self.last_id.wrapping_add(1);
            let id = NonZeroU32::new(self.last_id).map(BatchId);
            if let Some(id) = id.filter(|&id| !self.all.contains_key(&id) && !is_taken(id)) {
                self.all.insert(id, batch);
                return id;
            }
        }
    }

    /// Removes a batch that has no member.
    pub(super) fn remove(&mut self, id: BatchId) -> Option<Batch> {
        self.all.remove(&id)
    }

    pub(super) fn member(&self, node: NodeId) -> Option<BatchMember> {
        *self.members.get(node.0)?
    }

    /// Makes a node that is in no batch a member of one.
    pub(super) fn join(&mut self, node: NodeId, member: BatchMember) {
        self.count(node, member).nodes.push(node);
    }

    fn count(&mut self, node: NodeId, member: BatchMember) -> &mut Batch {
        *self.members.grow_to(node.0) = Some(member);
        let batch = self.all.get_mut(&member.batch).expect("a member's batch exists");
        batch.members[member.demand.priority] += 1;
        if member.demand.is_needed {
            batch.needed_members += 1;
        }
        if batch.is_replacement {
            self.replacements += 1;
        }
        batch
    }

    pub(super) fn leave(&mut self, node: NodeId) -> Option<BatchMember> {
        let member = self.members.get_mut(node.0)?.take()?;
        let batch = self.all.get_mut(&member.batch).expect("a member's batch exists");
        batch.members[member.demand.priority] -= 1;
        if member.demand.is_needed {
            batch.needed_members -= 1;
        }
        if batch.is_replacement {
            self.replacements -= 1;
        }
        Some(member)
    }

    /// Changes a member's demand. Returns its batch, or `None` if the node is in no batch.
    pub(super) fn set_demand(&mut self, node: NodeId, demand: Demand) -> Option<BatchId> {
        let member = self.leave(node)?;
        self.count(node, BatchMember { demand, ..member });
        Some(member.batch)
    }

    /// Sorts a batch's `nodes` into the order of the head, and removes duplicates and former
    /// members. Returns the members' indices in the head.
    pub(super) fn sort_members(&mut self, id: BatchId) -> Vec<u32> {
        let Some(batch) = self.all.get_mut(&id) else { return Vec::new() };
        let indexed = |&node: &NodeId| {
            self.members[node.0].filter(|member| member.batch == id).map(|it| (it.index, node))
        };
        let mut members: Vec<_> = batch.nodes.iter().filter_map(indexed).collect();
        members.sort_unstable();
        members.dedup();
        let (indices, nodes) = members.into_iter().unzip();
        batch.nodes = nodes;
        indices
    }
}

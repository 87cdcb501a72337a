//! What a game can ask about its mounts, and about why its memory is in use.

use super::{
    graph::{Footprint, SpareKind},
    requests::{LoadRequest, SharedState},
};
use crate::{
    MountId,
    mount::{ItemCopy, Mounts},
};
use lip::{ItemId, Language, MemoryClass, Storage, storage::Total};
use std::{cmp::Reverse, sync::Arc};

/// An item as the mounts have it, whether it is loaded or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MountedItem {
    /// Its id.
    pub id: ItemId,
    /// Its name, unless its unit is stripped.
    pub name: Option<String>,
    /// The bytes that it takes in memory, without the items that it refers to.
    pub size: usize,
    /// Its memory class.
    pub class: MemoryClass,
    /// Its language, unless it is common to all.
    pub language: Option<Language>,
    /// The mount that supplies it.
    pub mount: MountId,
    /// The path of a unit of that mount that has it.
    pub file: String,
}

/// Why a loader keeps an item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Why {
    /// What keeps it.
    pub keeper: Keeper,
    /// The name of the load, if one keeps it.
    pub load: Option<String>,
    /// The shortest way to the item. Each of these refers to the next, and the last is the item.
    pub chain: Vec<ItemId>,
}

/// What keeps an item loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keeper {
    /// A handle leads to it.
    Handle = 0,
    /// The load list of a load that has not ended names it.
    List = 1,
    /// The new version of another item, which is about to take the old one's place, leads to it.
    Replacement = 2,
    /// Nothing needs it, and it is [cached](crate::LoaderOptions::cache_unused).
    Cache = 3,
    /// Nothing does, and it goes in one of the next updates.
    Nothing = 4,
}

/// The loaded items that one load leads to. Released ones count with their sizes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadMemory {
    /// The name of the load.
    pub load: String,
    /// What would go if it were dropped.
    pub exclusive: Total,
    /// What other loads lead to as well.
    pub shared: Total,
}

impl From<ItemCopy> for MountedItem {
    fn from(copy: ItemCopy) -> Self {
        let item = copy.item();
        Self {
            id: item.id,
            name: item.name.map(Into::into),
            size: item.size,
            class: item.class,
            language: copy.unit.entry.language,
            mount: copy.mount,
            file: copy.unit.path().into(),
        }
    }
}

/// What a load is called: the name that it was asked for by, or that of its item.
fn name_of(request: &LoadRequest, storage: &Storage) -> String {
    let item = request.item();
    let name = request.name().or_else(|| storage.name_of(item?)).map(String::from);
    name.or(item.map(|item| item.to_string())).unwrap_or_else(|| "(several items)".into())
}

pub(super) fn locate(shared: &SharedState, mounts: &Mounts, item: ItemId) -> Option<MountedItem> {
    let winner = mounts.find(item).into_iter().next()?;
    let graph = shared.read();
    let content = graph.find(item).and_then(|node| graph.usable_version(node));
    let mut copies = [winner.clone()].into_iter().chain(mounts.all_copies(item));
    Some(copies.find(|copy| Some(copy.item().content_hash) == content).unwrap_or(winner).into())
}

pub(super) fn why(shared: &SharedState, storage: &Storage, item: ItemId) -> Option<Why> {
    let graph = shared.read();
    let node =
        graph.find(item).filter(|&node| graph.is_stored(node) || graph.demand(node).is_some())?;
    let load = |root| graph.watcher(root).map(|request| name_of(request, storage));
    if let Some((root, chain)) = graph.chain_to(node) {
        let keeper =
            if graph.watcher(root).is_some() { Keeper::Handle } else { Keeper::Replacement };
        return Some(Why { keeper, load: load(root), chain });
    }
    let lister = graph.demand(node).and_then(|_| graph.root_that_lists(node));
    let keeper = match lister {
        Some(_) => Keeper::List,
        None if graph.spare_kind(node) == Some(SpareKind::Cached) => Keeper::Cache,
        None => Keeper::Nothing,
    };
    Some(Why { keeper, load: lister.and_then(load), chain: vec![item] })
}

/// Some loads with their names, whose memory any thread can count.
pub(crate) struct Census(Vec<(Arc<LoadRequest>, String)>);

impl Census {
    pub(super) fn new(requests: Vec<Arc<LoadRequest>>, storage: &Storage) -> Self {
        Self(requests.into_iter().map(|it| (it.clone(), name_of(&it, storage))).collect())
    }

    /// The load with the most exclusive bytes comes first.
    pub(crate) fn count(self) -> Vec<LoadMemory> {
        let total = |Footprint { items, bytes }| {
            let mut total = Total::default();
            total.items = items;
            total.bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
            total
        };
        let count = |(request, load): (Arc<LoadRequest>, String)| {
            let graph = request.shared().read();
            let footprints = request.node().map(|root| graph.footprints(root));
            let [exclusive, shared] = footprints.unwrap_or_default().map(total);
            LoadMemory { load, exclusive, shared }
        };
        let mut all: Vec<_> = self.0.into_iter().map(count).collect();
        all.sort_by_cached_key(|it| {
            (Reverse((it.exclusive.bytes, it.shared.bytes)), it.load.clone())
        });
        all
    }
}

//! Queries about what is mounted, and about why items are in memory.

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

/// A description of a mounted item, which may or may not be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MountedItem {
    /// The item's id.
    pub id: ItemId,
    /// The item's name. `None` if its unit is stripped.
    pub name: Option<String>,
    /// The item's size in memory in bytes, without the items that it refers to.
    pub size: usize,
    /// The item's memory class.
    pub class: MemoryClass,
    /// The item's language. `None` if the item is common to all languages.
    pub language: Option<Language>,
    /// The mount that supplies the item.
    pub mount: MountId,
    /// The path of a unit in that mount that contains the item.
    pub file: String,
}

/// Why a loader keeps an item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Why {
    /// What keeps the item loaded.
    pub keeper: Keeper,
    /// The name of the load that keeps the item, if a load does.
    pub load: Option<String>,
    /// The shortest chain of references to the item. Each entry refers to the next, and the last is
    /// the item itself.
    pub chain: Vec<ItemId>,
}

/// What keeps an item loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keeper {
    /// A handle needs the item, directly or through references.
    Handle = 0,
    /// The item is in the load list of a load that is still in progress.
    List = 1,
    /// The item is needed by the new version of another item, which is about to replace its old
    /// version.
    Replacement = 2,
    /// Nothing needs the item, but it is [cached](crate::LoaderOptions::cache_unused).
    Cache = 3,
    /// Nothing keeps the item, so one of the next updates will unload it.
    Nothing = 4,
}

/// The memory of the loaded items that one load needs. Released items count at their full size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadMemory {
    /// The name of the load.
    pub load: String,
    /// The items that would be unloaded if the load were dropped.
    pub exclusive: Total,
    /// The items that other loads need too.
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

/// A load's display name: the name by which it was requested, or else its item's name.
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

/// A snapshot of some loads and their names, so that any thread can count their memory.
pub(crate) struct Census(Vec<(Arc<LoadRequest>, String)>);

impl Census {
    pub(super) fn new(requests: Vec<Arc<LoadRequest>>, storage: &Storage) -> Self {
        Self(requests.into_iter().map(|it| (it.clone(), name_of(&it, storage))).collect())
    }

    /// Counts each load's memory. The load with the most exclusive bytes comes first.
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

//! Finds the regions of a graph: the load lists, and the items and raw files that nothing needs.

use super::{Graph, Node, mark_from, needed};
use lip::{Error, ItemId};
use lip_pack::Regions;
use std::collections::HashMap;

/// Some roots that load together.
#[derive(Clone)]
pub(super) struct GraphRegion {
    /// A region without a name is called after its first root.
    name: Option<String>,
    pub(super) roots: Vec<Node>,
    /// Whether the region is a load list or comes from `with_regions`.
    pub(super) is_listed: bool,
}

impl Graph<'_> {
    /// Uses `regions` instead of the build's load lists.
    ///
    /// # Errors
    /// If no item has the name of a root.
    pub fn with_regions(mut self, regions: &Regions) -> Result<Self, Error> {
        let names = regions.regions.iter().flat_map(|region| &region.roots);
        let mut nodes_by_name: HashMap<_, Vec<_>> =
            names.map(|it| (ItemId::hash_of(it), Vec::new())).collect();
        for item in &self.build.overlay.items {
            if let Some(nodes) = nodes_by_name.get_mut(&item.id.name_hash()) {
                nodes.extend(self.node_of(item.id));
            }
        }
        self.regions.clear();
        for region in &regions.regions {
            let mut roots = Vec::new();
            for name in &region.roots {
                match &nodes_by_name[&ItemId::hash_of(name)][..] {
                    [] => roots.push(self.find(name)?),
                    nodes => roots.extend(nodes),
                }
            }
            self.regions.push(GraphRegion {
                name: Some(region.name.clone()),
                roots,
                is_listed: true,
            });
        }
        self.add_unlisted_regions();
        Ok(self)
    }

    pub(super) fn listed_regions(&self) -> Vec<GraphRegion> {
        let regions = self.build.lists().map(|(list, _)| GraphRegion {
            name: Some(&list.name).filter(|name| !name.is_empty()).cloned(),
            roots: list.roots.iter().filter_map(|&root| self.node_of(root)).collect(),
            is_listed: true,
        });
        regions.filter(|region| !region.roots.is_empty()).collect()
    }

    /// Adds the fewest one-root regions that make every node reachable from a region. For a cycle
    /// that nothing leads to, any one member becomes the root.
    pub(super) fn add_unlisted_regions(&mut self) {
        let next = |node| needed(self.edges_of(self.versions(node)));
        let (mut is_listed, mut found) = (vec![false; self.node_limit()], Vec::new());
        let listed = self.regions.iter().flat_map(|region| &region.roots).copied();
        mark_from(listed, next, &mut is_listed, &mut found);
        let mut keep_unreached = |candidates: &mut dyn Iterator<Item = Node>| {
            let mut is_reached = is_listed.clone();
            let is_new = |&node: &Node| {
                found.clear();
                mark_from([node], next, &mut is_reached, &mut found);
                !found.is_empty()
            };
            candidates.filter(is_new).collect::<Vec<_>>()
        };
        // After the first pass, a candidate can be reachable only from a later candidate. A second
        // pass, backwards, drops each such candidate.
        let candidates = keep_unreached(&mut self.nodes());
        let tops = keep_unreached(&mut candidates.into_iter().rev());
        let region = |top| GraphRegion { name: None, roots: vec![top], is_listed: false };
        self.regions.extend(tops.into_iter().rev().map(region));
    }

    pub(super) fn name_of(&self, region: &GraphRegion) -> String {
        region.name.clone().unwrap_or_else(|| self.asset(region.roots[0]).title())
    }

    /// The index in `regions` of the region called `name`.
    pub(super) fn region_named(&self, name: &str) -> Option<usize> {
        let hash = Some(ItemId::hash_of(name));
        self.regions.iter().position(|region| region.name.as_deref().map(ItemId::hash_of) == hash)
    }
}

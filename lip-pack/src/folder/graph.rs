//! Follows `Ref`s through a folder's items, to make load lists.

use super::{PackWarning, base::Base, needs::Dependencies};
use crate::{PackError, Regions};
use lip::{Error, ItemId};
use lip_stream::archive::{ListedItem, LoadList, UnitEntry};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The default load lists together may have this many entries for each item and each reference,
/// plus `SPARE_ENTRIES`. Without a limit, ten thousand props that share a library would each list
/// all of it.
const ENTRIES_PER_NODE_OR_EDGE: usize = 8;
const SPARE_ENTRIES: usize = 64 << 10;

/// Following this many references costs as much as one entry.
const REFERENCES_PER_ENTRY: usize = 8;

/// An item in all its languages.
struct Node<'a> {
    id: ItemId,
    name: &'a str,
    size: u32,
    /// The nodes that this item's `Ref`s lead to. Dangling references are left out.
    needs: Vec<usize>,
    /// Whether the item is in the folder, and no `Ref` names it.
    is_unreferenced: bool,
}

/// An item of the base game that the folder needs, in one language.
pub(super) struct GameItem {
    pub(super) id: ItemId,
    pub(super) size: u32,
    pub(super) former_ids: Vec<ItemId>,
    /// The targets of the item's `Ref`s, or `None` if it has no schema.
    pub(super) needs: Option<Vec<ItemId>>,
}

/// The items, in the order of their files, with an edge for each `Ref`.
#[derive(Default)]
pub(super) struct DependencyGraph<'a> {
    nodes: Vec<Node<'a>>,
    numbers: HashMap<ItemId, usize>,
    /// How many items have references that are unknown.
    items_without_schema: usize,
    short_lists: usize,
}

impl<'a> DependencyGraph<'a> {
    pub(super) fn new(
        units: &'a [UnitEntry],
        needs: &Dependencies,
        game_items: &[GameItem],
    ) -> Self {
        let mut graph = Self::default();
        let items = || units.iter().flat_map(|unit| unit.head().items());
        items().for_each(|it| graph.add_node(it.id, it.name, it.size as u32, true));
        game_items.iter().for_each(|it| graph.add_node(it.id, None, it.size, false));
        let former = game_items.iter().flat_map(|it| it.former_ids.iter().map(|&old| (old, it.id)));
        for (old, new) in units.iter().flat_map(|unit| unit.head().redirects()).chain(former) {
            if let Some(&number) = graph.numbers.get(&new) {
                graph.numbers.entry(old).or_insert(number);
            }
        }
        items().for_each(|item| graph.add_needs(item.id, needs.of(&item)));
        game_items.iter().for_each(|it| graph.add_needs(it.id, it.needs.as_deref()));
        graph
    }

    /// As `new`, but also adds the items of `game` that the units need, or that `roots` name.
    pub(super) fn with_game(
        units: &'a [UnitEntry],
        needs: &Dependencies,
        game: &Base<'_>,
        roots: &mut dyn Iterator<Item = &String>,
    ) -> Result<Self, Error> {
        if game.is_empty() {
            return Ok(Self::new(units, needs, &[]));
        }
        let items = || units.iter().flat_map(|unit| unit.head().items());
        let names = roots.map(|name| ItemId::hash_of(name)).collect();
        let needed = items().flat_map(|item| needs.of(&item).unwrap_or_default()).copied();
        let wanted = needed.chain(game.named(&names)).collect();
        let game_items = game.game_items(wanted, items().map(|item| item.id).collect())?;
        Ok(Self::new(units, needs, &game_items))
    }

    fn add_node(&mut self, id: ItemId, name: Option<&'a str>, size: u32, is_unreferenced: bool) {
        let number = *self.numbers.entry(id).or_insert(self.nodes.len());
        if number == self.nodes.len() {
            self.nodes.push(Node { id, name: "", size, needs: Vec::new(), is_unreferenced });
        }
        let node = &mut self.nodes[number];
        node.name = name.unwrap_or(node.name);
        node.size = node.size.max(size);
    }

    fn add_needs(&mut self, id: ItemId, needs: Option<&[ItemId]>) {
        if needs.is_none() {
            self.items_without_schema += 1;
        }
        let own = self.numbers[&id];
        let needs = needs.unwrap_or_default().iter().filter_map(|id| self.numbers.get(id));
        for &need in needs.filter(|&&need| need != own) {
            self.nodes[need].is_unreferenced = false;
            self.nodes[own].needs.push(need);
        }
    }

    /// The warnings for the lists that have been made so far, if any of them are incomplete.
    pub(super) fn warnings(&self) -> impl Iterator<Item = PackWarning> + use<> {
        let items_without_schema = (self.items_without_schema > 0)
            .then_some(PackWarning::NoSchema(self.items_without_schema));
        let short = (self.short_lists > 0).then_some(PackWarning::ShortLists(self.short_lists));
        items_without_schema.into_iter().chain(short)
    }

    /// Makes one load list for each of `names`. If `names` is empty, it makes the default lists.
    pub(super) fn lists(&mut self, names: &[String]) -> Result<Vec<LoadList>, PackError> {
        if names.is_empty() {
            return Ok(self.default_lists(|_| true));
        }
        let hashes: HashSet<_> = names.iter().map(|name| ItemId::hash_of(name)).collect();
        let roots = self.nodes_by_name(|node| hashes.contains(&node.id.name_hash()));
        if let Some(unknown) = names.iter().find(|it| !roots.contains_key(&ItemId::hash_of(it))) {
            return Err(PackError::UnknownRoot { name: unknown.clone(), region: None });
        }
        Ok(roots.values().map(|roots| self.item_list(roots, self.all_reachable(roots))).collect())
    }

    /// Makes the default lists: one for each item that `is_chosen`, needs other items, and is named
    /// by no `Ref`.
    pub(super) fn default_lists(&mut self, is_chosen: impl Fn(ItemId) -> bool) -> Vec<LoadList> {
        let candidates =
            self.nodes_by_name(|it| it.is_unreferenced && !it.needs.is_empty() && is_chosen(it.id));
        let mut candidates: Vec<_> = candidates
            .into_values()
            .map(|roots| (self.node_and_edge_count(&roots), roots))
            .collect();
        // Levels have many references of their own, and gain most from a list.
        candidates.sort_by_key(|&(own_count, _)| std::cmp::Reverse(own_count));
        let all: Vec<_> = (0..self.nodes.len()).collect();
        let (mut spare, mut lists) =
            (SPARE_ENTRIES + ENTRIES_PER_NODE_OR_EDGE * self.node_and_edge_count(&all), Vec::new());
        for (own_count, roots) in candidates {
            let own = ENTRIES_PER_NODE_OR_EDGE * own_count;
            let (mut reached, cost) = self.reach(&roots, own + spare);
            if cost > own + spare {
                reached.truncate(own_count);
                self.short_lists += 1;
            }
            spare = spare.saturating_sub(cost.saturating_sub(own));
            lists.push(self.item_list(&roots, reached));
        }
        lists.sort_unstable_by_key(|list| list.name_hash);
        lists
    }

    /// One list for each region, in their order.
    pub(super) fn region_lists(&self, regions: &Regions) -> Result<Vec<LoadList>, PackError> {
        let nodes_by_name = self.nodes_by_name(|_| true);
        let mut lists = Vec::new();
        for region in &regions.regions {
            let mut roots = Vec::new();
            for name in &region.roots {
                let (name, region) = (name.clone(), Some(region.name.clone()));
                let found = nodes_by_name.get(&ItemId::hash_of(&name));
                roots.extend(found.ok_or(PackError::UnknownRoot { name, region })?);
            }
            roots.sort_unstable();
            roots.dedup();
            lists.push(self.list(&region.name, &roots, self.all_reachable(&roots)));
        }
        Ok(lists)
    }

    /// Makes the list `old` of an earlier build again for this build. Returns `None` if all its
    /// roots have gone.
    pub(super) fn renewed(&self, old: &LoadList) -> Option<LoadList> {
        let roots: Vec<_> =
            old.roots.iter().filter_map(|id| self.numbers.get(id)).copied().collect();
        let mut list = self.list(&old.name, &roots, self.all_reachable(&roots));
        list.name_hash = old.name_hash;
        (!roots.is_empty()).then_some(list)
    }

    /// Whether [`default_lists`](Self::default_lists) could have made `list`.
    pub(super) fn is_default_list(&self, list: &LoadList) -> bool {
        let is_unreferenced =
            |id| self.numbers.get(id).is_some_and(|&it| self.nodes[it].is_unreferenced);
        list.roots.iter().all(|id| id.name_hash() == list.name_hash && is_unreferenced(id))
    }

    /// The nodes that are `chosen`, by the hashes of their names.
    fn nodes_by_name(&self, chosen: impl Fn(&Node<'_>) -> bool) -> BTreeMap<u64, Vec<usize>> {
        let mut nodes_by_name = BTreeMap::<_, Vec<_>>::new();
        for (number, node) in self.nodes.iter().enumerate().filter(|(_, node)| chosen(node)) {
            nodes_by_name.entry(node.id.name_hash()).or_default().push(number);
        }
        nodes_by_name
    }

    /// The number of `nodes` plus the number of their references.
    fn node_and_edge_count(&self, nodes: &[usize]) -> usize {
        nodes.iter().map(|&node| 1 + self.nodes[node].needs.len()).sum()
    }

    fn all_reachable(&self, roots: &[usize]) -> Vec<usize> {
        self.reach(roots, usize::MAX).0
    }

    /// A breadth-first search from `roots`. Returns the nodes that it reached, and its cost in
    /// entries. It stops once the cost is over `limit`.
    fn reach(&self, roots: &[usize], limit: usize) -> (Vec<usize>, usize) {
        let mut seen = HashSet::new();
        let mut reached: Vec<_> = roots.iter().copied().filter(|&it| seen.insert(it)).collect();
        let (mut next, mut followed) = (0, 0);
        let cost = |entries: usize, followed: usize| entries + followed / REFERENCES_PER_ENTRY;
        'search: while let Some(&node) = reached.get(next) {
            for &need in &self.nodes[node].needs {
                followed += 1;
                if seen.insert(need) {
                    reached.push(need);
                }
                if cost(reached.len(), followed) > limit {
                    break 'search;
                }
            }
            next += 1;
        }
        let cost = cost(reached.len(), followed);
        (reached, cost)
    }

    /// A list that is named after its `roots`, which all have one name.
    fn item_list(&self, roots: &[usize], reached: Vec<usize>) -> LoadList {
        let first = &self.nodes[roots[0]];
        let mut list = self.list(first.name, roots, reached);
        list.name_hash = first.id.name_hash();
        list
    }

    fn list(&self, name: &str, roots: &[usize], mut reached: Vec<usize>) -> LoadList {
        let mut list = LoadList::new(name, roots.iter().map(|&it| self.nodes[it].id).collect());
        reached.sort_unstable();
        let item = |number: usize| ListedItem::new(self.nodes[number].id, self.nodes[number].size);
        list.items = reached.into_iter().map(item).collect();
        list
    }
}

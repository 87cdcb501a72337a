//! Follows `Ref`s through a folder's items, to make load lists.

use super::needs::Needs;
use crate::{PackError, RegionRoots, Regions, regions::name_hash};
use lip::ItemId;
use lip_stream::archive::{ListedItem, LoadList, UnitEntry};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// An item in all its languages.
#[derive(Default)]
struct Node<'a> {
    name: &'a str,
    size: u32,
    /// Indices of nodes. A reference to an item that is not in the folder is left out.
    needs: Vec<usize>,
    is_needed: bool,
}

/// The items in the order of their files.
pub(super) struct Graph<'a>(Vec<(ItemId, Node<'a>)>);

impl<'a> Graph<'a> {
    pub(super) fn new(units: &'a [UnitEntry], needs: &Needs) -> Self {
        let (mut nodes, mut numbers) = (Vec::<(_, Node<'a>)>::new(), HashMap::new());
        let items = || units.iter().flat_map(|unit| unit.head().items());
        for item in items() {
            numbers.entry(item.id).or_insert_with(|| {
                nodes.push((item.id, Node::default()));
                nodes.len() - 1
            });
        }
        for (old, new) in units.iter().flat_map(|unit| unit.head().redirects()) {
            if let Some(&number) = numbers.get(&new) {
                numbers.entry(old).or_insert(number);
            }
        }
        for item in items() {
            let (own, needs) = (numbers[&item.id], needs.of(&item).unwrap_or_default());
            for &need in needs.iter().filter_map(|id| numbers.get(id)).filter(|&&it| it != own) {
                nodes[need].1.is_needed = true;
                nodes[own].1.needs.push(need);
            }
            let node = &mut nodes[own].1;
            (node.name, node.size) =
                (item.name.unwrap_or(node.name), node.size.max(item.size as u32));
        }
        Self(nodes)
    }

    /// One list for each of `names`, or with none, for each name that only `SoftRef`s lead to.
    pub(super) fn lists(&self, names: &[String]) -> Result<Vec<LoadList>, PackError> {
        let hashes: BTreeSet<_> = names.iter().map(|name| name_hash(name)).collect();
        let mut roots = BTreeMap::<_, Vec<_>>::new();
        for (number, (id, node)) in self.0.iter().enumerate() {
            let is_top = names.is_empty() && !node.is_needed && !node.needs.is_empty();
            if is_top || hashes.contains(&id.name_hash()) {
                roots.entry(id.name_hash()).or_default().push(number);
            }
        }
        if let Some(unknown) = names.iter().find(|name| !roots.contains_key(&name_hash(name))) {
            return Err(PackError::UnknownRoot { name: unknown.clone(), region: None });
        }
        let list = |(name_hash, roots): (u64, Vec<usize>)| {
            let mut list = self.list(self.0[roots[0]].1.name, roots);
            list.name_hash = name_hash;
            list
        };
        Ok(roots.into_iter().map(list).collect())
    }

    /// One list for each region, in their order.
    pub(super) fn region_lists(&self, regions: &Regions) -> Result<Vec<LoadList>, PackError> {
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        for (number, (id, _)) in self.0.iter().enumerate() {
            namesakes.entry(id.name_hash()).or_default().push(number);
        }
        let list = |region: &RegionRoots| {
            let mut roots = BTreeSet::new();
            for name in &region.roots {
                let unknown = || PackError::UnknownRoot {
                    name: name.clone(),
                    region: Some(region.name.clone()),
                };
                roots.extend(namesakes.get(&name_hash(name)).ok_or_else(unknown)?);
            }
            Ok(self.list(&region.name, roots.into_iter().collect()))
        };
        regions.regions.iter().map(list).collect()
    }

    fn list(&self, name: &str, mut frontier: Vec<usize>) -> LoadList {
        let mut list = LoadList::new(name, frontier.iter().map(|&it| self.0[it].0).collect());
        let mut reached = BTreeSet::new();
        while let Some(number) = frontier.pop() {
            if reached.insert(number) {
                frontier.extend(&self.0[number].1.needs);
            }
        }
        let item = |number: usize| ListedItem::new(self.0[number].0, self.0[number].1.size);
        list.items = reached.into_iter().map(item).collect();
        list
    }
}

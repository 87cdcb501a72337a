//! The entries that pass the item list's filter, in the chosen order.

use super::{
    NameSearch,
    name_tree::{NameTree, parts_of},
};
use crate::{
    Failure,
    document::{Catalog, Entry, Findings, Key, Snapshot},
    jobs::{Progress, Shared},
};
use lip::TypeHash;
use std::{cmp::Reverse, collections::HashMap};

/// In a tree with no more rows than this, all folders start open.
const OPEN_UP_TO: usize = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum SortOrder {
    #[default]
    Folders,
    File,
    Name,
    Size,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Filter {
    pub(crate) search: String,
    pub(crate) ty: Option<TypeHash>,
    pub(crate) only_damaged: bool,
    pub(crate) order: SortOrder,
}

/// All that a listing depends on.
#[derive(Clone, PartialEq)]
pub(crate) struct ListingQuery {
    pub(crate) snapshot: Snapshot,
    pub(crate) catalog: Shared<Catalog>,
    pub(crate) findings: Findings,
    pub(crate) filter: Filter,
}

/// The states that are marked on an entry. A folder has the marks of all entries in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub(crate) is_edited: bool,
    pub(crate) is_damaged: bool,
    pub(crate) dangles: bool,
}

pub(crate) struct Listing {
    /// A flat list is a tree with no folders.
    pub(crate) tree: NameTree,
    /// The marks of each node.
    pub(crate) marks: Vec<Marks>,
    /// Whether each node starts open. A node without children counts as open.
    pub(crate) starts_open: Vec<bool>,
    /// The nodes that have children, by path.
    pub(crate) folders: HashMap<String, usize>,
    pub(crate) is_search: bool,
    /// The node with the shortest name. If the user has typed a full name, this is its node.
    pub(crate) best_match: Option<usize>,
    pub(crate) catalog: Shared<Catalog>,
    /// The node of each entry of the catalog, or `None` if the filter hides the entry.
    nodes: Vec<Option<usize>>,
}

impl Listing {
    pub(crate) fn of(query: &ListingQuery, progress: &Progress) -> Result<Shared<Self>, Failure> {
        let ListingQuery { snapshot, catalog, findings, filter } = query;
        let (entries, search) = (catalog.entries(), NameSearch::new(&filter.search));
        let mut numbers = match filter.order {
            SortOrder::File => (0..entries.len()).collect(),
            _ => catalog.by_name().to_vec(),
        };
        numbers.retain(|&number| {
            let entry = &entries[number];
            filter.ty.is_none_or(|ty| ty == entry.key.id.type_hash())
                && (!filter.only_damaged || findings.damage.get(entry.key).is_some())
                && search.matches(entry)
        });
        progress.check()?;
        if filter.order == SortOrder::Size {
            numbers.sort_by_key(|&number| Reverse(entries[number].size));
        }
        let shortest = numbers.iter().copied().min_by_key(|&number| entries[number].name.len());
        let (mut tree, mut nodes) = (NameTree::default(), vec![None; entries.len()]);
        for number in numbers {
            let (name, size) = (&*entries[number].name, snapshot.size_of(&entries[number]));
            nodes[number] = Some(match filter.order == SortOrder::Folders {
                true => tree.add(parts_of(name), number, size),
                false => tree.add([name].into_iter(), number, size),
            });
        }
        // A search opens the folders above each match, but not the matching item's own children.
        let (is_search, is_small) =
            (!filter.search.trim().is_empty(), tree.nodes.len() <= OPEN_UP_TO);
        let starts_open = (0..tree.nodes.len()).map(|node| match tree.nodes[node].entry {
            None => is_search || is_small,
            Some(_) => !tree.has_children(node) || (is_small && !is_search),
        });
        let folders = (0..tree.nodes.len()).filter(|&node| tree.has_children(node));
        let mut listing = Self {
            marks: vec![Marks::default(); tree.nodes.len()],
            starts_open: starts_open.collect(),
            folders: folders.map(|node| (tree.path(node), node)).collect(),
            is_search,
            best_match: shortest.and_then(|number| nodes[number]),
            catalog: catalog.clone(),
            tree,
            nodes,
        };
        listing.mark(snapshot.edits.keys().copied(), |marks| marks.is_edited = true);
        listing.mark(findings.damage.iter().map(|it| it.0), |marks| marks.is_damaged = true);
        let dangling = findings.links.iter().flat_map(|links| &links.with_dangling);
        listing.mark(dangling.copied(), |marks| marks.dangles = true);
        Ok(listing.into())
    }

    pub(crate) fn entry(&self, node: usize) -> Option<&Entry> {
        self.tree.nodes[node].entry.map(|number| &self.catalog.entries()[number])
    }

    pub(crate) fn node_of(&self, key: Key) -> Option<usize> {
        self.nodes[self.catalog.number_of(key)?]
    }

    fn mark(&mut self, keys: impl Iterator<Item = Key>, set: fn(&mut Marks)) {
        for key in keys {
            if let Some(node) = self.node_of(key) {
                self.tree.upwards(node).for_each(|node| set(&mut self.marks[node]));
            }
        }
    }
}

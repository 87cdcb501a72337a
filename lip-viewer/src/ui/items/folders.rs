//! Which folders of a listing are open, and the rows that follow from that.

use crate::answers::Listing;
use std::collections::HashMap;

#[derive(Clone, Default)]
pub(super) struct Folders {
    /// The folders that the user has opened or closed, by path, and whether each is open.
    chosen: HashMap<String, bool>,
    /// Like `chosen`, but for the current search.
    chosen_in_search: HashMap<String, bool>,
    /// Whether each node of the listing is open.
    is_open: Vec<bool>,
    /// The nodes that are in no closed folder.
    pub(super) rows: Vec<usize>,
}

impl Folders {
    /// A copy that keeps only the user's choices, for a listing that has not been computed yet.
    pub(super) fn for_another_listing(&self) -> Self {
        Self { chosen: self.chosen.clone(), ..Self::default() }
    }

    /// Switches to a new listing, and applies the user's choices to it.
    pub(super) fn adopt(&mut self, listing: &Listing, has_another_filter: bool) {
        if has_another_filter {
            self.chosen_in_search.clear();
        }
        self.is_open.clone_from(&listing.starts_open);
        for (path, &is_open) in
            if listing.is_search { &self.chosen_in_search } else { &self.chosen }
        {
            if let Some(&node) = listing.folders.get(path) {
                self.is_open[node] = is_open;
            }
        }
        self.find_rows(listing);
    }

    /// Whether `node` is open, or `None` if it has no children.
    pub(super) fn is_open(&self, listing: &Listing, node: usize) -> Option<bool> {
        listing.tree.has_children(node).then(|| self.is_open[node])
    }

    pub(super) fn row_of(&self, node: usize) -> Option<usize> {
        self.rows.binary_search(&node).ok()
    }

    /// Opens those of `nodes` that are closed, and closes the others.
    pub(super) fn toggle(&mut self, listing: &Listing, nodes: &[usize]) {
        for &node in nodes {
            self.is_open[node] ^= true;
            let chosen =
                if listing.is_search { &mut self.chosen_in_search } else { &mut self.chosen };
            chosen.insert(listing.tree.path(node), self.is_open[node]);
        }
        if !nodes.is_empty() {
            self.find_rows(listing);
        }
    }

    /// Opens the folders that `node` is in.
    pub(super) fn reveal(&mut self, listing: &Listing, node: usize) {
        let above = listing.tree.upwards(node).skip(1);
        let closed: Vec<_> = above.filter(|&folder| !self.is_open[folder]).collect();
        self.toggle(listing, &closed);
    }

    fn find_rows(&mut self, listing: &Listing) {
        self.rows.clear();
        let mut node = 0;
        while let Some(&is_open) = self.is_open.get(node) {
            self.rows.push(node);
            node = if is_open { node + 1 } else { listing.tree.nodes[node].end };
        }
    }
}

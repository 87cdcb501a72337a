//! The references from and to one item, and those that lead nowhere.

use super::{Edge, Graph, Node, Reference};
use crate::{Asset, BuildItem};
use lip::{ItemId, Language};
use lip_pack::__private::starts_of;

/// A reference to something that the build does not have.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DanglingEdge<'a> {
    /// The item that has the reference.
    pub item: BuildItem<'a>,
    /// The kind of reference.
    pub reference: Reference,
    /// The id of the missing item or raw file.
    pub target: ItemId,
    /// The target's name as the reference was written, or `None` if the item's unit is stripped.
    pub name: Option<&'a str>,
}

/// The stored form of a [`DanglingEdge`]. `from` is the overlay index of the item that has the
/// reference.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DeadEdge {
    pub(super) from: u32,
    pub(super) target: ItemId,
    pub(super) reference: Reference,
    pub(super) name: Option<Box<str>>,
}

/// All edges, sorted by the node that they lead to.
pub(super) struct Incoming {
    edges: Vec<Edge>,
    /// The index in `edges` of each node's first edge, followed by the number of edges.
    starts: Vec<u32>,
}

impl<'a> Graph<'a> {
    /// The items and raw files that the item `id` in `language` refers to.
    ///
    /// Each target comes once, with the strongest kind of reference to it. A localised target is
    /// given in `language` if it has that version.
    pub fn references_from(
        &self,
        id: ItemId,
        language: Option<Language>,
    ) -> impl Iterator<Item = (Asset<'a>, Reference)> {
        let items = &self.build.overlay.items;
        let own = self.build.overlay.find(id, language).map_or(0..0, |number| number..number + 1);
        self.edges_of(own).iter().map(move |&(_, to, reference)| {
            let version = self.versions(to).find(|&number| items[number].language == language);
            (self.asset(version.map_or(to, |number| number as u32)), reference)
        })
    }

    /// The items that refer to the item or raw file `id`. Each comes once, with its strongest kind
    /// of reference.
    pub fn references_to(&self, id: ItemId) -> impl Iterator<Item = (BuildItem<'a>, Reference)> {
        let edges = self.node_of(id).map_or(&[][..], |node| self.edges_to(node));
        edges.iter().map(|&(from, _, reference)| (self.build.item_at(from as usize), reference))
    }

    /// The references that lead nowhere, grouped by item. Each pair of item and target comes once.
    pub fn dangling_edges(&self) -> impl ExactSizeIterator<Item = DanglingEdge<'_>> {
        self.dangling_edges.iter().map(|edge| DanglingEdge {
            item: self.build.item_at(edge.from as usize),
            reference: edge.reference,
            target: edge.target,
            name: edge.name.as_deref(),
        })
    }

    pub(super) fn edges_to(&self, node: Node) -> &[Edge] {
        let Incoming { edges, starts } = self.incoming.get_or_init(|| {
            let mut edges = self.edges.clone();
            edges.sort_unstable_by_key(|&(from, to, _)| (to, from));
            let starts = starts_of(edges.iter().map(|edge| edge.1), self.node_limit());
            Incoming { edges, starts }
        });
        &edges[starts[node as usize] as usize..starts[node as usize + 1] as usize]
    }
}

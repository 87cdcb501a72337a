//! The references from and to one item, and those that lead nowhere.

use super::{Edge, Graph, Node, Reference};
use crate::{Asset, BuildItem};
use lip::{ItemId, Language};
use lip_pack::__private::starts_of;

/// A reference to something that the build does not have.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DeadEnd<'a> {
    /// The item that has the reference.
    pub item: BuildItem<'a>,
    /// The kind of reference.
    pub reference: Reference,
    /// What it refers to.
    pub target: ItemId,
    /// The name that it was written with, unless its unit is stripped.
    pub name: Option<&'a str>,
}

/// A [`DeadEnd`] of the item with the number `from` in the overlay.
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
    /// For each node where its edges start, and then where the last ones end.
    starts: Vec<u32>,
}

impl<'a> Graph<'a> {
    /// What the item `id` of `language` refers to, each once and by its strongest reference. A
    /// localised item comes in `language` if it can.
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

    /// The items that refer to the item or raw file `id`, each once and by its strongest reference.
    pub fn references_to(&self, id: ItemId) -> impl Iterator<Item = (BuildItem<'a>, Reference)> {
        let edges = self.node_of(id).map_or(&[][..], |node| self.edges_to(node));
        edges.iter().map(|&(from, _, reference)| (self.build.item_at(from as usize), reference))
    }

    /// The references that lead nowhere, once for each item and target. Those of one item follow
    /// each other.
    pub fn dead_ends(&self) -> impl ExactSizeIterator<Item = DeadEnd<'_>> {
        self.dead_ends.iter().map(|edge| DeadEnd {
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

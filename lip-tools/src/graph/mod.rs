//! The references among a build's items and raw files.

mod neighbours;
mod regions;
mod size;
mod why;

pub use neighbours::DanglingEdge;
pub use size::{Breakdown, BreakdownEntry, Cost, RegionSize};
pub use why::{Chain, Link, Why};

use crate::{Asset, Build, BuildFile, BuildItem, Progress};
use lip::{
    Error, FileRef, ItemId, Language,
    value::{OwnedValue, Value, View},
};
use lip_pack::__private::starts_of;
use neighbours::{DeadEdge, Incoming};
use regions::GraphRegion;
use std::{collections::HashMap, fmt, ops::Range, sync::OnceLock};

/// An item in all its languages, or a raw file. An item's node is the overlay index of its first
/// version. The raw files are numbered after the last overlay index.
type Node = u32;

/// How an item refers to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Reference {
    /// A `Ref`, so the two items load together.
    Hard,
    /// A `FileRef`. The file counts towards the item's size on disc.
    File,
    /// A `SoftRef`, which the game follows when it chooses.
    Soft,
}

impl Reference {
    fn of(value: Value<'_>, target: ItemId) -> Self {
        match value.view() {
            View::Ref(_) => Self::Hard,
            _ if target.type_hash() == FileRef::TYPE_HASH => Self::File,
            _ => Self::Soft,
        }
    }
}

/// A reference: the overlay index of the item that holds it, its target, and its kind.
type Edge = (u32, Node, Reference);

/// The references of some items.
#[derive(Default)]
pub(crate) struct FoundReferences {
    edges: Vec<Edge>,
    dangling_edges: Vec<DeadEdge>,
}

/// All references in a [`Build`]. The graph tells why an item is in the build, and what it costs.
///
/// The graph's **regions** are what a game may ask for. Each load list of the build is a region. So
/// is each item or raw file that no load list loads, and that no `Ref` or `FileRef` names.
///
/// ```standalone_crate
/// # use lip::{Lip, Ref, Target, UnitWriter};
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Material { roughness: f32 }
/// # #[derive(Lip)] #[lip(item)] #[repr(C)] struct Mesh { material: Ref<Material> }
/// # let folder = tempfile::tempdir()?;
/// # let castle = folder.path().join("castle.lip");
/// # let mut unit = UnitWriter::new(Target::HOST);
/// # let material = unit.add("stone", &Material { roughness: 0.5 })?;
/// # unit.add("tower", &Mesh { material })?;
/// # unit.save(&castle)?;
/// // The mesh "tower" has a `Ref` to the material "stone".
/// let build = lip_tools::Build::open(&castle)?;
/// let graph = build.graph(&|_| ())?;
/// assert_eq!(graph.why("stone", 5)?.chains[0].region, "tower");
/// assert_eq!(graph.size_of("tower", None)?.size.exclusive.count(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Graph<'a> {
    build: &'a Build,
    files: Vec<BuildFile<'a>>,
    /// The node of each raw file, by the hash of its name.
    file_nodes: HashMap<u64, Node>,
    /// Sorted.
    edges: Vec<Edge>,
    /// The index in `edges` of each overlay item's first edge, followed by the number of edges.
    starts: Vec<u32>,
    incoming: OnceLock<Incoming>,
    /// Sorted.
    dangling_edges: Vec<DeadEdge>,
    /// The size in memory of each edited item, by its number in the overlay.
    edited_sizes: HashMap<u32, u64>,
    regions: Vec<GraphRegion>,
}

impl Build {
    /// Builds the graph of references, by reading every item on all cores.
    ///
    /// # Errors
    /// If an item is damaged, or has no schema.
    pub fn graph(&self, progress: Progress<'_>) -> Result<Graph<'_>, Error> {
        self.graph_with(progress, |_, read| read)
    }

    /// Builds the graph as [`graph`](Self::graph) does, but can go on past unreadable items.
    ///
    /// `on_item` is called with the result of reading each item, and returns an error to stop. An
    /// unreadable item has no references in the graph.
    ///
    /// # Errors
    /// The first error of `on_item`, in the order of the items.
    pub fn graph_with<E: Send>(
        &self,
        progress: Progress<'_>,
        on_item: impl Fn(BuildItem<'_>, Result<(), Error>) -> Result<(), E> + Sync,
    ) -> Result<Graph<'_>, E> {
        let graph = Graph::without_edges(self);
        let runs =
            self.visit_items(None, progress, |found: &mut FoundReferences, item, read| {
                let added = read.and_then(|read| {
                    graph.add_edges(item, read.value()?, found);
                    Ok(())
                });
                on_item(item, added.map_err(|error| item.blame(error)))
            })?;
        Ok(graph.with_edges(runs))
    }
}

impl<'a> Graph<'a> {
    pub(crate) fn without_edges(build: &'a Build) -> Self {
        let files: Vec<_> = build.files().collect();
        let hashes = files.iter().map(|file| file.entry().name_hash());
        let file_nodes = hashes.zip(build.overlay.items.len() as Node..).collect();
        let (edges, starts, incoming, dangling_edges, edited_sizes, regions) = Default::default();
        Self {
            build,
            files,
            file_nodes,
            edges,
            starts,
            incoming,
            dangling_edges,
            edited_sizes,
            regions,
        }
    }

    /// Adds the references in `value`, the value of `item`, to `found`. Returns `false` if any of
    /// them dangles.
    pub(crate) fn add_edges(
        &self,
        item: BuildItem<'_>,
        value: &OwnedValue,
        found: &mut FoundReferences,
    ) -> bool {
        let (from, known_dead_ends) = (item.number as u32, found.dangling_edges.len());
        for (value, target) in value.references() {
            let reference = Reference::of(value, target);
            match self.node_of(target) {
                Some(node) => found.edges.push((from, node, reference)),
                None => {
                    let name = value.reference_name().map(Box::from);
                    found.dangling_edges.push(DeadEdge { from, target, reference, name });
                }
            }
        }
        found.dangling_edges.len() == known_dead_ends
    }

    pub(crate) fn with_edges(mut self, all: impl IntoIterator<Item = FoundReferences>) -> Self {
        self.set_edges(all);
        self.regions = self.listed_regions();
        self.add_unlisted_regions();
        self
    }

    fn set_edges(&mut self, all: impl IntoIterator<Item = FoundReferences>) {
        for found in all {
            self.edges.extend(found.edges);
            self.dangling_edges.extend(found.dangling_edges);
        }
        self.edges.sort_unstable();
        self.edges.dedup_by_key(|&mut (from, to, _)| (from, to));
        self.dangling_edges.sort_unstable();
        self.dangling_edges.dedup_by_key(|it| (it.from, it.target));
        let froms = self.edges.iter().map(|edge| edge.0);
        self.starts = starts_of(froms, self.build.overlay.items.len());
    }

    /// Returns the graph as it would be if the edited items had these values. Nothing is read, and
    /// sizes on disc do not change. An edit of an item that the build lacks is ignored.
    #[must_use]
    pub fn with_edits<'v>(
        &self,
        edits: impl IntoIterator<Item = (ItemId, Option<Language>, &'v OwnedValue)>,
    ) -> Self {
        let (mut graph, mut new) = (Self::without_edges(self.build), FoundReferences::default());
        let mut sizes = HashMap::new();
        for (id, language, value) in edits {
            if let Some(item) = self.build.item(id, language) {
                graph.add_edges(item, value, &mut new);
                sizes.insert(item.number as u32, value.bytes().len() as u64);
            }
        }
        let stays = |from: u32| !sizes.contains_key(&from);
        let old = FoundReferences {
            edges: self.edges.iter().filter(|it| stays(it.0)).copied().collect(),
            dangling_edges: self
                .dangling_edges
                .iter()
                .filter(|it| stays(it.from))
                .cloned()
                .collect(),
        };
        graph.set_edges([old, new]);
        graph.edited_sizes = self.edited_sizes.clone().into_iter().chain(sizes).collect();
        graph.regions = self.regions.iter().filter(|it| it.is_listed).cloned().collect();
        graph.add_unlisted_regions();
        graph
    }

    /// The node that a reference to `id` leads to.
    fn node_of(&self, id: ItemId) -> Option<Node> {
        if id.type_hash() == FileRef::TYPE_HASH {
            return self.file_nodes.get(&id.name_hash()).copied();
        }
        self.build.versions(id).next().map(|number| number as Node)
    }

    /// Finds the item or raw file that a user has named by `text`.
    fn find(&self, text: &str) -> Result<Node, Error> {
        let item = self.build.find(text).map(|versions| versions[0].number as Node);
        item.or_else(|error| self.file_nodes.get(&ItemId::hash_of(text)).copied().ok_or(error))
    }

    /// One more than the highest node.
    fn node_limit(&self) -> usize {
        self.build.overlay.items.len() + self.files.len()
    }

    /// All nodes, in the order in which they are stored.
    fn nodes(&self) -> impl Iterator<Item = Node> {
        let items =
            self.build.stored_order.iter().copied().filter(|&it| self.node_of_version(it) == it);
        items.chain(self.build.overlay.items.len() as Node..self.node_limit() as Node)
    }

    /// The node of the item at the overlay index `number`.
    fn node_of_version(&self, number: u32) -> Node {
        let items = &self.build.overlay.items[..number as usize];
        let id = self.build.overlay.items[number as usize].id;
        number - items.iter().rev().take_while(|it| it.id == id).count() as u32
    }

    /// The overlay indices of a node's versions, one for each language. A raw file has none.
    fn versions(&self, node: Node) -> Range<usize> {
        let rest = self.build.overlay.items.get(node as usize..).unwrap_or_default();
        node as usize..node as usize + rest.iter().take_while(|it| it.id == rest[0].id).count()
    }

    fn edges_of(&self, versions: Range<usize>) -> &[Edge] {
        if versions.is_empty() {
            return &[];
        }
        &self.edges[self.starts[versions.start] as usize..self.starts[versions.end] as usize]
    }

    /// An item by its number in the overlay, or a raw file by its node.
    fn asset(&self, number: u32) -> Asset<'a> {
        match (number as usize).checked_sub(self.build.overlay.items.len()) {
            Some(file) => Asset::File(self.files[file]),
            None => Asset::Item(self.build.item_at(number as usize)),
        }
    }
}

/// The targets of the `Ref`s and `FileRef`s among `edges`.
fn needed(edges: &[Edge]) -> impl Iterator<Item = Node> {
    edges.iter().filter(|edge| edge.2 != Reference::Soft).map(|edge| edge.1)
}

/// A breadth-first search that marks `roots` and all nodes that they lead to. Each node that it
/// marks is appended to `found`. It does not search past nodes that were marked before.
fn mark_from<I: Iterator<Item = Node>>(
    roots: impl IntoIterator<Item = Node>,
    next: impl Fn(Node) -> I,
    is_marked: &mut [bool],
    found: &mut Vec<Node>,
) {
    let mut mark = |node: Node, found: &mut Vec<Node>| {
        if !std::mem::replace(&mut is_marked[node as usize], true) {
            found.push(node);
        }
    };
    let mut done = found.len();
    roots.into_iter().for_each(|root| mark(root, found));
    while let Some(&node) = found.get(done) {
        next(node).for_each(|node| mark(node, found));
        done += 1;
    }
}

impl fmt::Debug for Graph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("build", self.build).finish_non_exhaustive()
    }
}

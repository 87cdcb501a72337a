//! The chains of references from the regions to one item.

use super::{Edge, Graph, Node, Reference};
use crate::{Asset, BuildItem, ItemReader};
use lip::{Error, Path};

/// Why a build has an item or a raw file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Why<'a> {
    /// The item or raw file that was asked about.
    pub target: Asset<'a>,
    /// The shortest chain from each region that leads to the target. Chains without a `SoftRef`,
    /// whose regions load the target, come first.
    pub chains: Vec<Chain<'a>>,
    /// The number of chains that the limit has left out.
    pub omitted_count: usize,
}

/// A chain of references from a region to an item or a raw file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chain<'a> {
    /// The region's name.
    pub region: String,
    /// Whether the region is a load list. Otherwise it is an item or raw file that nothing needs.
    pub is_listed: bool,
    /// The links, starting at the region's root. The list is empty if the target is that root.
    pub links: Vec<Link<'a>>,
}

/// One item of a [`Chain`], and how it refers to the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Link<'a> {
    /// The item that has the reference.
    pub item: BuildItem<'a>,
    /// The kind of reference.
    pub reference: Reference,
    next: Node,
}

impl<'a> Graph<'a> {
    /// Finds up to `limit` chains of references that lead to `name`. That is the name of a raw
    /// file, or an item as [`Build::find`](crate::Build::find) takes it.
    ///
    /// # Errors
    /// If the build has no such item or file.
    pub fn why(&self, name: &str, limit: usize) -> Result<Why<'a>, Error> {
        let target = self.find(name)?;
        let (order, next_edges) = self.referrers_of(target);
        let mut ranks = vec![None; self.node_limit()];
        order.iter().enumerate().for_each(|(rank, &node)| ranks[node as usize] = Some(rank));
        let nearest_roots = self.regions.iter().filter_map(|region| {
            Some((region.roots.iter().filter_map(|&root| ranks[root as usize]).min()?, region))
        });
        let mut nearest_roots: Vec<_> = nearest_roots.collect();
        nearest_roots.sort_by_key(|&(rank, _)| rank);
        let chains = nearest_roots.iter().take(limit).map(|&(rank, region)| {
            let first = next_edges[order[rank] as usize];
            let edges = std::iter::successors(first, |&(_, next, _)| next_edges[next as usize]);
            let link = |(from, next, reference): Edge| Link {
                item: self.build.item_at(from as usize),
                reference,
                next,
            };
            Chain {
                region: self.name_of(region),
                is_listed: region.is_listed,
                links: edges.map(link).collect(),
            }
        });
        let omitted_count = nearest_roots.len().saturating_sub(limit);
        Ok(Why { target: self.asset(target), chains: chains.collect(), omitted_count })
    }

    /// The path of the member that holds the reference of `link`. This reads the item again.
    ///
    /// # Errors
    /// If the item can no longer be read.
    pub fn member(&self, link: Link<'_>, reader: &mut ItemReader) -> Result<Path, Error> {
        let item = reader.read(link.item)?;
        let mut references = item.value()?.references();
        let found = references.find(|&(value, id)| {
            self.node_of(id) == Some(link.next) && Reference::of(value, id) == link.reference
        });
        Ok(found.map(|(value, _)| value.path()).unwrap_or_default())
    }

    /// Returns all nodes that lead to `target`, nearest first, and each node's next edge towards
    /// it. Nodes that reach it only through a `SoftRef` come after all others.
    fn referrers_of(&self, target: Node) -> (Vec<Node>, Vec<Option<Edge>>) {
        let (mut order, mut next_edges) = (vec![target], vec![None; self.node_limit()]);
        for follows_soft in [false, true] {
            let mut done = 0;
            while let Some(&node) = order.get(done) {
                let edges = self.edges_to(node);
                for &edge in edges.iter().filter(|edge| follows_soft || edge.2 != Reference::Soft) {
                    let referrer = self.node_of_version(edge.0);
                    if referrer != target && next_edges[referrer as usize].is_none() {
                        next_edges[referrer as usize] = Some(edge);
                        order.push(referrer);
                    }
                }
                done += 1;
            }
        }
        (order, next_edges)
    }
}

//! What regions and items cost with all that they need.

use super::{Graph, Node, mark_from, needed};
use crate::{Asset, Progress};
use lip::{Error, Language, MemoryClass};
use lip_pack::__private::Tally;
use rayon::prelude::*;
use std::{
    cmp::Reverse,
    ops::{Add, AddAssign},
};

/// The size of a set of items and raw files, in memory and on disc.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    count: u64,
    memory: [u64; MemoryClass::ALL.len()],
    disc: u64,
}

impl Cost {
    /// The number of items and raw files.
    #[must_use]
    pub fn count(self) -> u64 {
        self.count
    }

    /// The bytes that the items take in memory, without the padding between them.
    #[must_use]
    pub fn memory(self) -> u64 {
        self.memory.iter().sum()
    }

    /// The bytes that the items take in each memory class.
    pub fn memory_by_class(self) -> impl Iterator<Item = (MemoryClass, u64)> {
        MemoryClass::ALL.into_iter().zip(self.memory)
    }

    /// The stored size of one copy of everything. A block's stored size is divided among its items
    /// in proportion to their sizes.
    #[must_use]
    pub fn disc(self) -> u64 {
        self.disc
    }

    fn rank(self) -> Reverse<(u64, u64)> {
        Reverse((self.memory(), self.disc))
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.memory.iter_mut().zip(other.memory).for_each(|(own, more)| *own += more);
        self.disc = self.disc.saturating_add(other.disc);
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

/// What a region or an item costs, with all that it needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RegionSize {
    /// The name of the region or item.
    pub name: String,
    /// The cost of what no other region needs. Removing the region or item would save this much.
    pub exclusive: Cost,
    /// The cost of what other regions need too.
    pub shared: Cost,
}

impl RegionSize {
    /// The exclusive and the shared cost together.
    #[must_use]
    pub fn total(&self) -> Cost {
        self.exclusive + self.shared
    }
}

/// The cost of one region or item, with each item and raw file that it needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breakdown<'a> {
    /// The exclusive and shared totals.
    pub size: RegionSize,
    /// The roots and everything that they need, largest first.
    pub parts: Vec<BreakdownEntry<'a>>,
}

/// One item or raw file of a [`Breakdown`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BreakdownEntry<'a> {
    /// The item or raw file.
    pub asset: Asset<'a>,
    /// The cost of this asset alone, without what it needs.
    pub cost: Cost,
    /// Whether other regions need this asset too.
    pub is_shared: bool,
}

/// The graph with each localised item in one language.
struct LocalisedGraph<'g, 'a> {
    graph: &'g Graph<'a>,
    /// For each node, the version that loads.
    versions: Vec<u32>,
    /// For each node, the cost of that version.
    costs: Vec<Cost>,
    /// The nodes that node `n` needs are `needs[starts[n]..starts[n + 1]]`.
    needs: Vec<Node>,
    starts: Vec<u32>,
}

/// Which regions need a node.
#[derive(Clone, Copy, PartialEq)]
enum NeededBy {
    None,
    One(u32),
    Many,
}

impl<'a> Graph<'a> {
    /// The cost of each region, sorted by memory with the largest first. Localised items count in
    /// `language`. `None` means the build's first language in alphabetical order.
    #[must_use]
    pub fn sizes(&self, language: Option<Language>, progress: Progress<'_>) -> Vec<RegionSize> {
        let view = LocalisedGraph::new(self, language);
        let owners = view.owners();
        let mut exclusive = vec![Cost::default(); self.regions.len()];
        // For each region, the shared nodes that are its roots, or that its exclusive nodes need
        // directly.
        let mut entries: Vec<Vec<Node>> = self.regions.iter().map(|it| it.roots.clone()).collect();
        for (node, &owner) in (0..).zip(&owners) {
            if let NeededBy::One(region) = owner {
                exclusive[region as usize] += view.cost(node);
                entries[region as usize].extend(view.needs(node));
            }
        }
        entries
            .iter_mut()
            .for_each(|it| it.retain(|&node| owners[node as usize] == NeededBy::Many));
        let shared = view.costs_from(entries, progress);
        let sizes = self.regions.iter().zip(exclusive).zip(shared);
        let size = |((region, exclusive), shared)| RegionSize {
            name: self.name_of(region),
            exclusive,
            shared,
        };
        let mut sizes: Vec<_> = sizes.map(size).collect();
        sizes.sort_by_cached_key(|size| size.total().rank());
        sizes
    }

    /// The cost of the load list, item or raw file `name`. An item's exclusive cost is what the
    /// regions would no longer need if the item were removed.
    ///
    /// # Errors
    /// If the build has nothing of that name.
    pub fn size_of(&self, name: &str, language: Option<Language>) -> Result<Breakdown<'a>, Error> {
        let (view, region) = (LocalisedGraph::new(self, language), self.region_named(name));
        let mut is_shared = vec![false; self.node_limit()];
        let (name, roots) = match region {
            Some(region) => {
                (self.name_of(&self.regions[region]), self.regions[region].roots.clone())
            }
            None => {
                let node = self.find(name)?;
                is_shared[node as usize] = true;
                (view.asset(node).to_string(), vec![node])
            }
        };
        let others = self.regions.iter().enumerate().filter(|&(number, _)| Some(number) != region);
        let others = others.flat_map(|(_, region)| &region.roots).copied();
        mark_from(others, |node| view.needs(node), &mut is_shared, &mut Vec::new());
        if region.is_none() {
            // The item was marked only to stop the search from going through it.
            is_shared[roots[0] as usize] = false;
        }
        let mut nodes = Vec::new();
        mark_from(roots, |node| view.needs(node), &mut vec![false; self.node_limit()], &mut nodes);
        let part = |node| BreakdownEntry {
            asset: view.asset(node),
            cost: view.cost(node),
            is_shared: is_shared[node as usize],
        };
        let mut parts: Vec<_> = nodes.into_iter().map(part).collect();
        parts.sort_by_key(|part| part.cost.rank());
        let sum = |shared| {
            parts
                .iter()
                .filter(|it| it.is_shared == shared)
                .fold(Cost::default(), |sum, it| sum + it.cost)
        };
        Ok(Breakdown { size: RegionSize { name, exclusive: sum(false), shared: sum(true) }, parts })
    }
}

impl<'g, 'a> LocalisedGraph<'g, 'a> {
    fn new(graph: &'g Graph<'a>, language: Option<Language>) -> Self {
        let (build, items) = (graph.build, &graph.build.overlay.items);
        let language = language.or_else(|| build.languages().first().copied());
        let version = |node: Node| {
            let own = graph.versions(node).find(|&number| items[number].language == language);
            own.map_or(node, |number| number as u32)
        };
        let versions: Vec<_> = (0..graph.node_limit() as Node).map(version).collect();
        let (mut needs, mut starts) = (Vec::new(), vec![0]);
        for version in versions.iter().map(|&it| it as usize) {
            // The numbers after the items are raw files, which have no references.
            if version < items.len() {
                needs.extend(needed(graph.edges_of(version..version + 1)));
            }
            starts.push(needs.len() as u32);
        }
        let mut costs = vec![Cost { count: 1, ..Cost::default() }; graph.node_limit()];
        for (item, stored) in build.stored_sizes() {
            let (entry, cost) = (item.entry(), &mut costs[item.number]);
            let edited = graph.edited_sizes.get(&(item.number as u32)).copied();
            cost.memory[entry.class as usize] = edited.unwrap_or(entry.size as u64);
            cost.disc = stored;
        }
        for (cost, file) in costs[items.len()..].iter_mut().zip(&graph.files) {
            cost.disc = file.entry().size;
        }
        // A node's number is never higher than its version's, so each cost is read before it is
        // overwritten.
        versions.iter().enumerate().for_each(|(node, &it)| costs[node] = costs[it as usize]);
        Self { graph, versions, costs, needs, starts }
    }

    fn asset(&self, node: Node) -> Asset<'a> {
        self.graph.asset(self.versions[node as usize])
    }

    fn cost(&self, node: Node) -> Cost {
        self.costs[node as usize]
    }

    fn needs(&self, node: Node) -> impl Iterator<Item = Node> {
        let [start, end] = [node, node + 1].map(|it| self.starts[it as usize] as usize);
        self.needs[start..end].iter().copied()
    }

    /// Finds which regions need each node. No node is expanded more than twice.
    fn owners(&self) -> Vec<NeededBy> {
        let (mut owners, mut pending) = (vec![NeededBy::None; self.graph.node_limit()], Vec::new());
        for (number, region) in (0..).zip(&self.graph.regions) {
            pending.extend(&region.roots);
            while let Some(node) = pending.pop() {
                let owner = &mut owners[node as usize];
                *owner = match *owner {
                    NeededBy::None => NeededBy::One(number),
                    NeededBy::One(other) if other != number => NeededBy::Many,
                    _ => continue,
                };
                pending.extend(self.needs(node));
            }
        }
        owners
    }

    /// For each set of nodes, the cost of all that they lead to.
    ///
    /// Each set is sorted with the nodes first that are in most sets, and then the sets are sorted.
    /// Sets that share a large library thus become neighbours with a common prefix, whose cost is
    /// added up only once.
    fn costs_from(&self, mut sets: Vec<Vec<Node>>, progress: Progress<'_>) -> Vec<Cost> {
        let mut popularity = vec![0_u32; self.graph.node_limit()];
        sets.iter().flatten().for_each(|&node| popularity[node as usize] += 1);
        for set in &mut sets {
            set.sort_unstable_by_key(|&node| (Reverse(popularity[node as usize]), node));
            set.dedup();
        }
        let mut order: Vec<_> = (0..sets.len()).collect();
        order.sort_unstable_by_key(|&set| &sets[set]);
        let tally = Tally::new(sets.len() as u64, progress);
        let run_length = order.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        let runs = order.par_chunks(run_length).flat_map_iter(|run| {
            let (mut is_marked, mut marked) = (vec![false; self.graph.node_limit()], Vec::new());
            // For each node of the previous set: the length of `marked` and the cost so far, once
            // that node had been searched.
            let mut steps: Vec<(Node, usize, Cost)> = Vec::new();
            let (sets, tally) = (&sets, &tally);
            run.iter().map(move |&set| {
                steps
                    .truncate(steps.iter().zip(&sets[set]).take_while(|(a, b)| a.0 == **b).count());
                let (_, kept, mut cost) = steps.last().copied().unwrap_or_default();
                marked.drain(kept..).for_each(|node: Node| is_marked[node as usize] = false);
                for &node in &sets[set][steps.len()..] {
                    let before = marked.len();
                    mark_from([node], |node| self.needs(node), &mut is_marked, &mut marked);
                    marked[before..].iter().for_each(|&node| cost += self.cost(node));
                    steps.push((node, marked.len(), cost));
                }
                tally.add(1);
                (set, cost)
            })
        });
        let mut costs: Vec<_> = runs.collect();
        costs.sort_unstable_by_key(|&(set, _)| set);
        costs.into_iter().map(|(_, cost)| cost).collect()
    }
}

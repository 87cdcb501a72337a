//! The size of an item or a load list with all its dependencies, as a tree of groups and folders.

use super::{
    Line, Report, Topic,
    name_tree::{NameTree, join, parts_of},
};
use crate::{
    Failure,
    document::{Key, Links, Snapshot},
    inspect::text,
    jobs::{Progress, Shared},
};
use lip::{ItemId, Lip, MemoryClass};
use lip_assets::{Texels, Texture};
use std::{cmp::Reverse, collections::HashMap};

/// An item that consists of at most this many entries, such as a texture and its mips, is drawn as
/// one tile.
const PARTS_OF_ONE_TILE: usize = 256;

#[derive(Clone, PartialEq)]
pub(crate) enum SizeSubject {
    Item(Key),
    LoadList(String),
    Everything,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Measure {
    #[default]
    Memory,
    Disc,
}

#[derive(Clone, PartialEq)]
pub(crate) struct SizeQuery {
    pub(crate) snapshot: Snapshot,
    pub(crate) links: Shared<Links>,
    pub(crate) subject: SizeSubject,
    pub(crate) measure: Measure,
    /// Whether to include the mip levels that load only on request.
    pub(crate) has_fine_mips: bool,
}

/// Whether only the subject needs an entry, or others do too. If the subject is everything, all
/// entries are exclusive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sharing {
    Exclusive,
    Shared,
}

pub(crate) struct SizeMap {
    /// The levels below the root are exclusive or shared (unless the subject is everything), the
    /// memory class, and then the folders.
    pub(crate) tree: NameTree,
    pub(crate) snapshot: Snapshot,
    /// The totals, as a line of text.
    pub(crate) summary: String,
    /// The sharing of each entry of the catalog, or `None` if the entry is not in the map.
    sharing: Vec<Option<Sharing>>,
    /// The depth at which the folders start.
    first_folder: usize,
    /// The item that a folder is named after, if there is one. For example, a texture owns the
    /// folder of its mips.
    owners: HashMap<usize, Key>,
}

impl SizeQuery {
    /// The subject's name, and the sharing of each entry of the catalog that the subject needs.
    fn needs(&self) -> Result<(String, Vec<Option<Sharing>>), Failure> {
        let (catalog, graph) = (&self.snapshot.catalog, self.links.graph());
        let breakdown = match &self.subject {
            SizeSubject::Everything => {
                let all = vec![Some(Sharing::Exclusive); catalog.entries().len()];
                return Ok(("Everything".into(), all));
            }
            SizeSubject::LoadList(name) => graph.size_of(name, None)?,
            SizeSubject::Item(key) => {
                let entry = catalog.get(*key).ok_or("the item is gone")?;
                graph.size_of(&entry.unique_name(), key.language)?
            }
        };
        let mut needs = vec![None; catalog.entries().len()];
        for part in &breakdown.parts {
            let key = Key::of(part.asset);
            let has_mips = self.has_fine_mips && key.id.type_hash() == Texture::ID;
            let used = has_mips.then(|| graph.references_from(key.id, key.language));
            let used = used.into_iter().flatten().map(|(asset, _)| Key::of(asset));
            let mips = used.filter(|piece| piece.id.type_hash() == Texels::ID);
            for number in mips.chain([key]).filter_map(|key| catalog.number_of(key)) {
                let sharing = if part.is_shared { Sharing::Shared } else { Sharing::Exclusive };
                needs[number] = needs[number].max(Some(sharing));
            }
        }
        Ok((breakdown.size.name, needs))
    }
}

impl SizeMap {
    pub(crate) fn of(query: &SizeQuery, progress: &Progress) -> Result<Shared<Self>, Failure> {
        let (snapshot, (name, sharing)) = (&query.snapshot, query.needs()?);
        let entries = snapshot.catalog.entries();
        let by_name = snapshot.catalog.by_name().iter();
        let mut parts: Vec<_> = by_name.filter_map(|&it| Some((sharing[it]?, it))).collect();
        parts.sort_by_key(|&(sharing, it)| (sharing, entries[it].class.map(|class| class as u8)));
        progress.check()?;

        let mut tree = NameTree::default();
        let (mut memory, mut disc, mut shared) = (0_u64, 0_u64, 0_u64);
        for &(sharing, number) in &parts {
            let entry = &entries[number];
            let in_memory = entry.class.map_or(0, |_| snapshot.size_of(entry));
            memory += in_memory;
            disc = disc.saturating_add(entry.stored);
            let bytes = if query.measure == Measure::Memory { in_memory } else { entry.stored };
            let group = match sharing {
                _ if query.subject == SizeSubject::Everything => None,
                Sharing::Exclusive => Some("Exclusive"),
                Sharing::Shared => Some("Shared"),
            };
            shared = shared.saturating_add(if sharing == Sharing::Shared { bytes } else { 0 });
            if bytes > 0 {
                let groups = [&*name].into_iter().chain(group).chain([class_name(entry.class)]);
                tree.add(groups.chain(parts_of(&entry.name)), number, bytes);
            }
        }
        let [mut memory, mut disc] = [(memory, "in memory"), (disc, "on disc")]
            .map(|(bytes, place)| format!("{} {place}", text::size(bytes)));
        if query.subject != SizeSubject::Everything {
            let measured = if query.measure == Measure::Memory { &mut memory } else { &mut disc };
            *measured += &format!(" ({} shared)", text::size(shared));
        }
        let summary = format!("{}: {memory}, {disc}", text::count(parts.len(), "item"));
        let first_folder = if query.subject == SizeSubject::Everything { 2 } else { 3 };
        let by_name: HashMap<_, _> =
            entries.iter().map(|it| (it.key.id.name_hash(), it.key)).collect();
        let folders = (0..tree.nodes.len()).filter(|&node| tree.has_children(node));
        let owner = |node| by_name.get(&ItemId::hash_of(&tree.path_from(first_folder, node)));
        let folders = folders.filter(|&node| tree.nodes[node].depth >= first_folder);
        let owners = folders.filter_map(|node| Some((node, *owner(node)?))).collect();
        Ok(Self { tree, snapshot: snapshot.clone(), summary, sharing, first_folder, owners }.into())
    }

    /// The memory class of the first entry at or below `node`, and whether that is shared.
    pub(crate) fn group_of(&self, node: usize) -> (Option<MemoryClass>, bool) {
        let first = self.tree.nodes[node..].iter().find_map(|node| node.entry).unwrap_or_default();
        let class = self.snapshot.catalog.entries()[first].class;
        (class, self.sharing[first] == Some(Sharing::Shared))
    }

    /// The nearest node, from `node` upwards, that holds more than its first child.
    pub(crate) fn fork_above(&self, node: usize) -> usize {
        let forks = |&node: &usize| self.tree.nodes[node].total > self.tree.nodes[node + 1].total;
        self.tree.upwards(node).find(forks).unwrap_or(0)
    }

    pub(crate) fn key_of(&self, node: usize) -> Option<Key> {
        let own = self.tree.nodes[node].entry.map(|it| self.snapshot.catalog.entries()[it].key);
        own.or_else(|| self.owners.get(&node).copied())
    }

    /// Whether the treemap shows the children of `node` when there is room for them.
    pub(crate) fn is_folder(&self, node: usize) -> bool {
        let is_one_tile =
            self.owners.contains_key(&node) && self.tree.nodes[node].count <= PARTS_OF_ONE_TILE;
        self.tree.has_children(node) && !is_one_tile
    }

    /// The nodes directly below `node`, the largest first.
    pub(super) fn largest_children(&self, node: usize) -> Vec<usize> {
        let mut children: Vec<_> = self.tree.children(node).collect();
        children.sort_by_key(|&child| Reverse(self.tree.nodes[child].total));
        children
    }

    /// Descends through folders that have only one child. Returns the last node, and the joined
    /// labels.
    pub(super) fn collapsed(&self, mut node: usize) -> (usize, String) {
        let nodes = &self.tree.nodes;
        let mut label = nodes[node].label.to_string();
        while nodes[node].depth >= self.first_folder
            && self.key_of(node).is_none()
            && nodes[node + 1].end == nodes[node].end
        {
            node += 1;
            join(&mut label, &nodes[node].label);
        }
        (node, label)
    }

    fn list(&self, report: &mut Report<'_>, parent: usize, depth: usize) -> Result<(), Failure> {
        for child in self.largest_children(parent) {
            let (node, text) = self.collapsed(child);
            let own = self.key_of(node).map(|key| Line::of_key(&self.snapshot, key));
            let items = || Line::default().note(text::count(self.tree.nodes[node].count, "item"));
            let line = Line { text, ..own.unwrap_or_else(items) }.size(self.tree.nodes[node].total);
            match self.tree.has_children(node) {
                true => report.group(line, depth < self.first_folder, |report| {
                    self.list(report, node, depth + 1)
                })?,
                false => report.add(line),
            }
        }
        Ok(())
    }
}

fn class_name(class: Option<MemoryClass>) -> &'static str {
    match class {
        Some(MemoryClass::Main) => "Main memory",
        Some(MemoryClass::Gpu) => "GPU memory",
        Some(_) => "Auxiliary memory",
        None => "Raw files",
    }
}

/// The descendants of one node as an outline, largest first.
impl Topic for (Shared<SizeMap>, usize) {
    const LABEL: &str = "Listing the sizes";

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure> {
        let (map, top) = self;
        map.tree.nodes.get(*top).map_or(Ok(()), |node| map.list(report, *top, node.depth))
    }
}

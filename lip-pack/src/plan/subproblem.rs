//! Divides a manifest's assets into subproblems for the search, and pieces that are stored once.

use super::{Arrangement, Group, Problem, Stretch, piece::Piece, previous::PreviousLayout};
use crate::{Manifest, Usage};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

/// The loaded or the streamed assets. They are read at different times, so each is planned alone.
pub(super) struct Subproblem {
    pub(super) usage: Usage,
    pub(super) problem: Problem,
    /// The assets of each of the problem's groups.
    assets: Vec<Vec<u32>>,
    /// The site of each of the problem's previous stretches.
    sites: Vec<u32>,
}

/// What assets must have in common to be one group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey<'a> {
    needed_by: Vec<u32>,
    sites: &'a [u32],
    unchanged: bool,
}

/// Returns the subproblems, with no budget yet, and the pieces that are stored once.
pub(super) fn sort(
    manifest: &Manifest,
    previous: Option<&PreviousLayout>,
    seek_bytes: f64,
) -> (Vec<Subproblem>, Vec<Piece>) {
    let mut searched = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    let mut stored_once = BTreeMap::<_, Vec<_>>::new();
    for (index, needed_by) in needs(manifest).into_iter().enumerate() {
        let sites = previous.map_or(&[][..], |it| &it.sites[index]);
        let usage = match manifest.assets[index].usage {
            Usage::Loaded if needed_by.is_empty() => Usage::Once,
            usage => usage,
        };
        let assets = if needed_by.is_empty() || matches!(usage, Usage::Music | Usage::Once) {
            stored_once.entry((usage, sites.first().copied(), needed_by)).or_default()
        } else {
            let unchanged = previous.is_some_and(|it| it.unchanged[index]);
            let groups = searched.entry(usage).or_default();
            groups.entry(GroupKey { needed_by, sites, unchanged }).or_default()
        };
        assets.push(index as u32);
    }
    let subproblems = (searched.into_iter())
        .map(|(usage, groups)| Subproblem::new(manifest, previous, usage, groups, seek_bytes));
    let pieces = (stored_once.into_iter())
        .map(|((usage, site, readers), assets)| Piece::new(manifest, usage, readers, assets, site));
    (subproblems.collect(), pieces.collect())
}

/// The regions that need each asset.
fn needs(manifest: &Manifest) -> Vec<Vec<u32>> {
    let mut needs = vec![Vec::new(); manifest.assets.len()];
    for (region, index) in manifest.regions.iter().zip(0..) {
        for &asset in &region.assets {
            let regions = &mut needs[asset as usize];
            if regions.last() != Some(&index) {
                regions.push(index);
            }
        }
    }
    needs
}

impl Subproblem {
    fn new(
        manifest: &Manifest,
        previous: Option<&PreviousLayout>,
        usage: Usage,
        groups: BTreeMap<GroupKey, Vec<u32>>,
        seek_bytes: f64,
    ) -> Self {
        let readers = |site: u32| previous.map_or(&[][..], |it| &it.readers[site as usize]);
        let sites: BTreeSet<_> = groups.keys().flat_map(|it| it.sites).copied().collect();
        let sites: Vec<_> = sites.into_iter().collect();
        let group = |(key, assets): (GroupKey, Vec<u32>)| {
            let stretches = key.sites.iter().filter_map(|it| sites.binary_search(it).ok());
            let group = Group {
                needed_by: key.needed_by,
                bytes: assets.iter().map(|&asset| manifest.copy_size(asset)).sum(),
                previous: stretches.map(|index| index as u32).collect(),
                unchanged: key.unchanged,
            };
            (group, assets)
        };
        let mut groups: Vec<_> = groups.into_iter().map(group).collect();
        groups.sort_by_key(|(group, _)| Reverse(group.bytes));
        let (groups, assets): (_, Vec<Vec<u32>>) = groups.into_iter().unzip();
        // A stretch may need a bucket for each language.
        let keys: BTreeSet<_> =
            assets.iter().flatten().map(|&it| manifest.assets[it as usize].group).collect();
        let mut problem = Problem {
            groups,
            weights: manifest.weights(),
            previous: sites.iter().map(|&site| readers(site).to_vec()).collect(),
            seek_bytes,
            stretch_bytes: manifest.framing.bucket * keys.len() as u64,
            budget: 0,
        };
        problem.adopt_copies();
        Self { usage, problem, assets, sites }
    }

    pub(super) fn pieces(&self, manifest: &Manifest, arrangement: Arrangement) -> Vec<Piece> {
        let piece = |stretch: Stretch| {
            let assets = stretch.groups.iter().flat_map(|&it| &self.assets[it as usize]);
            let site = stretch.origin.map(|origin| self.sites[origin as usize]);
            Piece::new(manifest, self.usage, stretch.readers, assets.copied().collect(), site)
        };
        arrangement.into_iter().map(piece).collect()
    }
}

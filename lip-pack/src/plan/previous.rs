//! Finds the assets and regions of a manifest in the layout of an earlier build.

use crate::{Layout, Manifest, PlanError};
use std::collections::{HashMap, VecDeque};

/// An earlier layout, with assets and regions renumbered as in the current manifest. Adjacent
/// buckets with the same readers count as one *site*, which has the index of its first bucket.
pub(super) struct PreviousLayout {
    /// The regions that read each bucket.
    pub(super) readers: Vec<Vec<u32>>,
    /// The sites that held each asset, in ascending order.
    pub(super) sites: Vec<Vec<u32>>,
    /// Whether each asset is as it was.
    pub(super) unchanged: Vec<bool>,
    /// Each asset's index in the earlier manifest. Sorting by it keeps the order within a bucket,
    /// with new assets last.
    pub(super) rank: Vec<usize>,
}

impl PreviousLayout {
    pub(super) fn new(manifest: &Manifest, layout: &Layout) -> Result<Self, PlanError> {
        let count = manifest.assets.len();
        // A layout from another tool has no names, so its indices must be this manifest's.
        let now = if layout.assets.is_empty() {
            (0..count).map(Some).collect()
        } else {
            let old = layout.assets.iter().map(|it| it.name.as_str());
            match_names(old, manifest.assets.iter().map(|it| it.name.as_str()))
        };
        layout.check_indices(now.len())?;
        let mut previous = Self {
            readers: vec![Vec::new(); layout.buckets.len()],
            sites: vec![Vec::new(); count],
            unchanged: vec![false; count],
            rank: vec![usize::MAX; count],
        };
        for (old, new) in now.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?))) {
            let (asset, fingerprint) = (&manifest.assets[new], layout.assets.get(old));
            previous.unchanged[new] =
                fingerprint.is_none_or(|it| it.size == asset.size && it.hash == asset.hash);
            previous.rank[new] = old;
        }

        let old_names = layout.regions.iter().map(|it| it.name.as_str());
        let regions = match_names(old_names, manifest.regions.iter().map(|it| it.name.as_str()));
        for (reads, region) in layout.regions.iter().zip(regions) {
            for &bucket in &reads.buckets {
                previous.readers[bucket as usize].extend(region.map(|it| it as u32));
            }
        }
        previous.readers.iter_mut().for_each(|readers| readers.sort_unstable());

        let mut site = 0;
        for (index, bucket) in layout.buckets.iter().enumerate() {
            let readers = &previous.readers[index];
            if readers.is_empty() || *readers != previous.readers[site as usize] {
                site = index as u32;
            }
            for asset in bucket.assets.iter().filter_map(|&old| now[old as usize]) {
                let sites = &mut previous.sites[asset];
                if sites.last() != Some(&site) {
                    sites.push(site);
                }
            }
        }
        Ok(previous)
    }

    /// Whether the previous layout has an up-to-date copy of `asset` at `site`.
    pub(super) fn holds(&self, asset: u32, site: Option<u32>) -> bool {
        let asset = asset as usize;
        self.unchanged[asset] && site.is_some_and(|site| self.sites[asset].contains(&site))
    }
}

/// For each old name, its index among the new names, in any spelling. Repeated names are paired in
/// order.
fn match_names<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> Vec<Option<usize>> {
    let mut indices = HashMap::<_, VecDeque<_>>::new();
    new.enumerate().for_each(|(index, name)| {
        indices.entry(lip::ItemId::hash_of(name)).or_default().push_back(index)
    });
    old.map(|name| indices.get_mut(&lip::ItemId::hash_of(name))?.pop_front()).collect()
}

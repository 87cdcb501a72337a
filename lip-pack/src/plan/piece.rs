//! Pieces, which are stretches of disc with their assets, and how a sequence of them becomes a
//! layout.

use super::previous::PreviousLayout;
use crate::{Bucket, Layout, Manifest, RegionBuckets, Usage, layout::AssetFingerprint};
use std::collections::BTreeSet;

/// Assets that the same regions read: one bucket for each [`Asset::group`](crate::Asset) in it.
pub(super) struct Piece {
    pub(super) usage: Usage,
    /// The regions that read the piece, in ascending order.
    pub(super) readers: Vec<u32>,
    pub(super) assets: Vec<u32>,
    /// The size in bytes, including framing.
    pub(super) bytes: u64,
    /// The piece's site in the previous layout, if it has one.
    pub(super) site: Option<u32>,
}

impl Piece {
    pub(super) fn new(
        manifest: &Manifest,
        usage: Usage,
        readers: Vec<u32>,
        assets: Vec<u32>,
        site: Option<u32>,
    ) -> Self {
        let groups: BTreeSet<_> =
            assets.iter().map(|&it| manifest.assets[it as usize].group).collect();
        let copies: u64 = assets.iter().map(|&asset| manifest.copy_size(asset)).sum();
        let bytes = copies + manifest.framing.bucket * groups.len() as u64;
        Self { usage, readers, assets, bytes, site }
    }
}

pub(super) fn bytes_of<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> u64 {
    pieces.into_iter().map(|piece| piece.bytes).sum()
}

pub(super) fn layout_of(
    manifest: &Manifest,
    previous: Option<&PreviousLayout>,
    pieces: Vec<Piece>,
) -> Layout {
    let mut regions: Vec<_> = (manifest.regions.iter())
        .map(|region| RegionBuckets { name: region.name.clone(), buckets: Vec::new() })
        .collect();
    let group = |asset: u32| manifest.assets[asset as usize].group;
    let mut buckets = Vec::new();
    for Piece { readers, mut assets, .. } in pieces {
        assets.sort_by_key(|&it| (group(it), previous.map(|old| old.rank[it as usize]), it));
        for assets in assets.chunk_by(|&a, &b| group(a) == group(b)) {
            readers.iter().for_each(|&it| regions[it as usize].buckets.push(buckets.len() as u32));
            buckets.push(Bucket { assets: assets.to_vec() });
        }
    }
    let fingerprints = (manifest.assets.iter()).map(|it| AssetFingerprint {
        name: it.name.clone(),
        size: it.size,
        hash: it.hash.clone(),
    });
    Layout { buckets, regions, assets: fingerprints.collect() }
}

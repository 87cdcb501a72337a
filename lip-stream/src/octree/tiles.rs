//! The tiles of one octree: makes them, brings them up to date, and remembers what has changed.

use super::{
    Cell, CutOptions, Octree, Tile,
    encode::{Root, encode},
    plan::TilePlan,
    tile::{Extent, Link},
};
use crate::limits::MAX_TILE_GROWTH;
use lip::{Error, SoftRef, UnitWriter};
use std::{
    cmp::Reverse,
    collections::BTreeMap,
    ops::{Range, RangeInclusive},
};

/// Identifies a tile by the level of its roots and its first key. Coarse tiles sort first.
pub(super) type TileId = (Reverse<u8>, u64);

pub(super) struct Tiles {
    pub(super) name: String,
    depth: u8,
    pub(super) options: CutOptions,
    pub(super) now: BTreeMap<TileId, Tile>,
    /// For each tile that has been touched since the last write, its earlier content, if it
    /// existed.
    pub(super) before: BTreeMap<TileId, Option<Tile>>,
}

impl Tiles {
    pub(super) fn new(name: &str, octree: &Octree, options: CutOptions) -> Self {
        let (now, before) = Default::default();
        Self { name: name.into(), depth: octree.depth, options, now, before }
    }

    pub(super) fn name_of(&self, (Reverse(level), key): TileId) -> String {
        match &self.name {
            name if level == self.depth => name.clone(),
            name => format!("{name}/{level}-{:o}", key >> (3 * level)),
        }
    }

    pub(super) fn write(&self, tile_id: TileId, unit: &mut UnitWriter) -> Result<String, Error> {
        let name = self.name_of(tile_id);
        unit.end_block();
        unit.add(&name, &self.now[&tile_id])?;
        unit.end_block();
        Ok(name)
    }

    /// Makes a new tile, and all below it.
    pub(super) fn cut(&mut self, TilePlan { roots, keys, floor }: TilePlan<'_, '_>) -> Extent {
        let (mut tile, lowest) = encode(roots, keys.clone(), floor);
        tile.size_limit = tile.size().max(self.options.min_size.into()) * MAX_TILE_GROWTH;
        let finer = self.cut_below(&lowest, keys);
        self.store(tile, finer)
    }

    /// Makes new tiles for those of `branches` that lie within `keys`.
    fn cut_below(&mut self, branches: &[Root<'_>], keys: Range<u64>) -> Vec<Extent> {
        match within(branches, &keys) {
            [] => Vec::new(),
            roots => {
                self.options.plan_below(roots, keys).into_iter().map(|it| self.cut(it)).collect()
            }
        }
    }

    /// Brings a tile and the tiles below it up to date. If it has become empty or too large,
    /// removes them all and returns `None`.
    pub(super) fn refresh(
        &mut self,
        tile_id: TileId,
        branches: &[Root<'_>],
        edited: &[RangeInclusive<u64>],
    ) -> Option<Extent> {
        let old = &self.now[&tile_id];
        let [start, end] = old.extent.keys;
        let is_here = |keys: &&RangeInclusive<u64>| *keys.start() < end && start <= *keys.end();
        let edited: Vec<_> = edited.iter().filter(is_here).cloned().collect();
        if edited.is_empty() {
            return Some(old.extent);
        }
        let roots = within(branches, &(start..end));
        let encoded = (!roots.is_empty()).then(|| encode(roots, start..end, old.floor));
        let Some((tile, lowest)) = encoded.filter(|it| it.0.size() <= old.size_limit) else {
            self.remove(tile_id);
            return None;
        };
        let (tile, links) = (Tile { size_limit: old.size_limit, ..tile }, old.links.to_vec());
        let (mut finer, mut key) = (Vec::new(), start);
        for link in links {
            let Some(kept) = self.refresh(tile_id_of(&link.extent), &lowest, &edited) else {
                continue;
            };
            finer.extend(self.cut_below(&lowest, key..kept.keys[0]));
            finer.push(kept);
            key = kept.keys[1];
        }
        finer.extend(self.cut_below(&lowest, key..end));
        Some(self.store(tile, finer))
    }

    fn store(&mut self, mut tile: Tile, finer: Vec<Extent>) -> Extent {
        let mut first = tile.present.len() as u32;
        for extent in finer {
            let name = self.name_of(tile_id_of(&extent));
            tile.links.push(Link { extent, tile: SoftRef::named(&name), first });
            first += extent.roots;
        }
        let (extent, tile_id) = (tile.extent, tile_id_of(&tile.extent));
        let old = self.now.insert(tile_id, tile);
        self.before.entry(tile_id).or_insert(old);
        extent
    }

    fn remove(&mut self, tile_id: TileId) {
        let Some(old) = self.now.remove(&tile_id) else { return };
        for link in &old.links {
            self.remove(tile_id_of(&link.extent));
        }
        self.before.entry(tile_id).or_insert(Some(old));
    }
}

pub(super) fn top_of(octree: &Octree) -> [Root<'_>; 1] {
    [Root { cell: Cell::root(octree.depth), branch: &octree.root }]
}

pub(super) fn tile_id_of(extent: &Extent) -> TileId {
    (Reverse(extent.level), extent.keys[0])
}

fn within<'a, 'tree>(branches: &'a [Root<'tree>], keys: &Range<u64>) -> &'a [Root<'tree>] {
    let from = |key| branches.partition_point(|root| root.cell.key() < key);
    &branches[from(keys.start)..from(keys.end)]
}

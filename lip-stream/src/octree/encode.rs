//! Lays some levels of an octree out as a tile.

use super::{
    Cell, Material, Tile,
    tile::{Extent, FORMAT_VERSION, Materials, ranks},
    tree::Branch,
};
use std::{array, ops::Range};

/// A branch with its cell. A slice of roots is never empty, is of one level, and is in Morton
/// order.
#[derive(Clone, Copy)]
pub(super) struct Root<'a> {
    pub(super) cell: Cell,
    pub(super) branch: &'a Branch,
}

/// Encodes the levels from `roots` down to `floor` as a tile, still without links. Also returns the
/// branches on its lowest level.
pub(super) fn encode<'a>(roots: &[Root<'a>], keys: Range<u64>, floor: u8) -> (Tile, Vec<Root<'a>>) {
    let (mut present, mut branching) = (Vec::new(), Vec::new());
    let (mut leaves, mut details) = (Vec::new(), Vec::new());
    let mut branches = roots.to_vec();
    for level in (floor..roots[0].cell.level()).rev() {
        for Root { cell, branch } in std::mem::take(&mut branches) {
            let mut masks = [0, 0];
            for (octant, child) in branch.children.iter().enumerate() {
                let Some(material) = child.material() else { continue };
                masks[0] |= 1 << octant;
                if let Some(branch) = child.branch() {
                    masks[1] |= 1 << octant;
                    details.push(material);
                    branches.push(Root { cell: cell.child(octant), branch });
                } else {
                    leaves.push(material);
                }
            }
            present.push(masks[0]);
            branching.extend((level > 0).then_some(masks[1]));
        }
    }
    let tile = Tile {
        extent: extent(roots, keys),
        size_limit: 0,
        ranks: ranks(&present, &branching).collect(),
        present: present.into(),
        branching: branching.into(),
        leaves: planes(&leaves),
        details: planes(&details),
        links: lip::Array::default(),
        extension: lip::Array::default(),
        floor,
        version: FORMAT_VERSION,
    };
    (tile, branches)
}

fn extent(roots: &[Root<'_>], keys: Range<u64>) -> Extent {
    let (mut stamp, mut low, mut high) = (crc32fast::Hasher::new(), [u32::MAX; 3], [0; 3]);
    for Root { cell, .. } in roots {
        stamp.update(&cell.key().to_le_bytes());
        let Range { start, end } = cell.bounds();
        low = array::from_fn(|axis| low[axis].min(start[axis]));
        high = array::from_fn(|axis| high[axis].max(end[axis]));
    }
    Extent {
        keys: [keys.start, keys.end],
        bounds: [low, high],
        roots: roots.len() as u32,
        stamp: stamp.finalize(),
        level: roots[0].cell.level(),
    }
}

fn planes(materials: &[Material]) -> Materials {
    let plane = |byte: usize| materials.iter().map(|it| it.get().to_le_bytes()[byte]).collect();
    let is_wide = materials.iter().any(|it| it.get() > 0xff);
    Materials { low: plane(0), high: if is_wide { plane(1) } else { lip::Array::default() } }
}

#[test]
fn a_tile_of_a_later_release_is_read_or_asks_for_that_release() {
    let octree = super::Octree::new(2).unwrap();
    let (tile, _) = encode(&super::tiles::top_of(&octree), 0..8, 0);
    let load = |tile: &Tile| lip::load::<Tile>(lip::to_bytes(tile)?);
    let extended = Tile { extension: [1, 2, 3].into(), ..tile };
    assert_eq!(load(&extended).unwrap().levels(), 0..1);
    let error = load(&Tile { version: 2, ..extended }).unwrap_err();
    assert!(error.to_string().contains("newer release"), "{error}");
}

//! The item that an octree is cut into, and the rules that a file must keep.
//!
//! Games' own items hold references to this type, so its name and members can never change. A later
//! release uses `extension` and `version`.
//!
//! The doc comments of the `Lip` types are stored in each file's schema, so changing them changes
//! the bytes that are written.

use super::Material;
use crate::limits::MAX_OCTREE_DEPTH;
use lip::{Array, Lip, SoftRef};
use std::ops::Range;

/// What the arrays of a tile mean.
pub(super) const FORMAT_VERSION: u8 = 1;

/// How many masks share an entry of [`Tile::ranks`].
pub(super) const RANK_STEP: usize = 32;

/// Some levels of an octree, below a run of neighbouring nodes. An octree goes by its top tile.
///
/// Its branches are numbered level by level, from its roots on. Those on its lowest level have no
/// masks here: they are the roots of finer tiles.
#[derive(Lip, Debug, PartialEq)]
#[lip(item, name = "LipOctreeTile", validate = Self::check)]
#[repr(C)]
pub struct Tile {
    pub(super) extent: Extent,
    /// The size past which an edit cuts it again.
    pub(super) size_limit: u64,
    /// For each branch, a bit for each child that is not empty.
    pub(super) present: Array<u8>,
    /// For each branch above level 1, a bit for each child that is a branch.
    pub(super) branching: Array<u8>,
    /// The leaves and the branches that come before the children of every 32nd branch.
    pub(super) ranks: Array<[u32; 2]>,
    /// The material of each leaf.
    pub(super) leaves: Materials,
    /// The material that stands for each branch, other than the roots.
    pub(super) details: Materials,
    /// The finer tiles, in Morton order.
    pub(super) links: Array<Link>,
    /// Room for later releases. Version 1 writes none, and ignores it.
    pub(super) extension: Array<u8>,
    /// The level of its lowest nodes.
    pub(super) floor: u8,
    /// The version of its format.
    pub(super) version: u8,
}

/// Where a tile belongs. A tile and the link to it must agree on all of this.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[lip(name = "LipOctreeExtent")]
#[repr(C)]
pub(super) struct Extent {
    /// The first key in Morton order that it answers for, and the one after the last.
    pub(super) keys: [u64; 2],
    /// The box around its roots.
    pub(super) bounds: [[u32; 3]; 2],
    /// How many roots it has.
    pub(super) roots: u32,
    /// The CRC-32 of their keys.
    pub(super) stamp: u32,
    /// Their level.
    pub(super) level: u8,
}

#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipOctreeLink")]
#[repr(C)]
pub(super) struct Link {
    pub(super) extent: Extent,
    pub(super) tile: SoftRef<Tile>,
    /// The number of the branch that is the tile's first root.
    pub(super) first: u32,
}

/// Material numbers with their low and high bytes apart, which compresses better.
#[derive(Lip, Debug, PartialEq)]
#[lip(name = "LipOctreeMaterials")]
#[repr(C)]
pub(super) struct Materials {
    pub(super) low: Array<u8>,
    /// Empty if all would be 0.
    pub(super) high: Array<u8>,
}

impl Materials {
    pub(super) fn get(&self, index: usize) -> Option<Material> {
        let high = self.high.get(index).copied().unwrap_or(0);
        Material::new(u16::from_le_bytes([self.low[index], high]))
    }

    fn are(&self, count: usize) -> bool {
        self.low.len() == count
            && match self.high.len() {
                0 => !self.low.contains(&0),
                len => len == count && (0..count).all(|index| self.get(index).is_some()),
            }
    }
}

impl Tile {
    /// The box of voxels that the tile adds detail to. Mesh this box again when the tile is loaded
    /// or unloaded.
    #[must_use]
    pub fn bounds(&self) -> Range<[u32; 3]> {
        self.extent.bounds()
    }

    /// The levels of the nodes that the tile adds.
    #[must_use]
    pub fn levels(&self) -> Range<u8> {
        self.floor..self.extent.level
    }

    /// The tile's size as [`CutOptions::min_size`](super::CutOptions::min_size) counts it: the
    /// bytes of its masks, and one byte for each node.
    #[must_use]
    pub fn size(&self) -> u64 {
        let arrays = [&self.present, &self.branching, &self.leaves.low, &self.details.low];
        arrays.iter().map(|array| array.len() as u64).sum()
    }

    pub(super) fn is_top(&self) -> bool {
        let Extent { keys, roots, level, .. } = self.extent;
        roots == 1 && keys == [0, 1 << (3 * level)]
    }

    /// Which children of a branch are leaves, and which are branches.
    pub(super) fn masks(&self, branch: usize) -> [u8; 2] {
        let branches = self.branching.get(branch).copied().unwrap_or(0);
        [self.present[branch] & !branches, branches]
    }

    /// The indices in `leaves` and in `details` of a branch's first children.
    pub(super) fn rank(&self, branch: usize) -> [usize; 2] {
        let [leaves, details] = self.ranks[branch / RANK_STEP];
        let before = count(&self.present, &self.branching, branch - branch % RANK_STEP..branch);
        [leaves as usize + before[0], details as usize + before[1]]
    }

    fn check(&self) -> Result<(), &'static str> {
        let Extent { level, roots, .. } = self.extent;
        if self.version != FORMAT_VERSION {
            return Err("the tile has an unknown format version: it needs a newer release of LIP");
        }
        if self.floor >= level || level > MAX_OCTREE_DEPTH {
            return Err("the tile's levels are out of range");
        }
        let lowest = self.check_masks().ok_or("the tile's masks do not make a tree")?;
        let [leaves, details] = count(&self.present, &self.branching, 0..self.present.len());
        if !self.leaves.are(leaves) || !self.details.are(details) {
            return Err("the tile does not have one material for each node");
        }
        if roots == 0 || !ranks(&self.present, &self.branching).eq(self.ranks.iter().copied()) {
            return Err("the tile's counts do not match its masks");
        }
        self.check_links(lowest).ok_or("the tile's links do not match its lowest branches")
    }

    /// Checks that the masks form a tree. Returns the numbers of the branches on the lowest level.
    fn check_masks(&self) -> Option<Range<usize>> {
        let (mut branches, mut above_voxels) = (0..self.extent.roots as usize, 0);
        for level in self.levels().rev() {
            let present = self.present.get(branches.clone())?;
            let branching = if level == 0 { &[] } else { self.branching.get(branches.clone())? };
            if present.iter().zip(branching).any(|(present, branching)| branching & !present != 0) {
                return None;
            }
            above_voxels += branching.len();
            branches = branches.end..branches.end.checked_add(ones(branching))?;
        }
        let lengths = [self.present.len(), self.branching.len()];
        (lengths == [branches.start, above_voxels]).then_some(branches)
    }

    /// Checks the links. Their key ranges must nest and never overlap, so that no tile matches two
    /// links and a walk meets no tile twice.
    fn check_links(&self, lowest: Range<usize>) -> Option<()> {
        let (mut branch, [mut key, last_key]) = (lowest.start as u64, self.extent.keys);
        for &Link { extent: Extent { keys: [start, end], roots, level, .. }, first, .. } in
            &self.links
        {
            let is_in_order = key <= start && start < end && end <= last_key;
            if !is_in_order || u64::from(first) != branch || roots == 0 || level != self.floor {
                return None;
            }
            branch += u64::from(roots);
            key = end;
        }
        (branch == lowest.end as u64).then_some(())
    }
}

impl Extent {
    pub(super) fn bounds(&self) -> Range<[u32; 3]> {
        self.bounds[0]..self.bounds[1]
    }
}

fn ones(masks: &[u8]) -> usize {
    masks.iter().map(|mask| mask.count_ones() as usize).sum()
}

/// How many children of some branches are leaves, and how many are branches.
fn count(present: &[u8], branching: &[u8], branches: Range<usize>) -> [usize; 2] {
    let end = branches.end.min(branching.len());
    let details = ones(&branching[branches.start.min(end)..end]);
    [ones(&present[branches]) - details, details]
}

pub(super) fn ranks(present: &[u8], branching: &[u8]) -> impl Iterator<Item = [u32; 2]> {
    (0..present.len()).step_by(RANK_STEP).scan([0, 0], |sum: &mut [usize; 2], start| {
        let (before, end) = (*sum, present.len().min(start + RANK_STEP));
        let [leaves, details] = count(present, branching, start..end);
        *sum = [before[0] + leaves, before[1] + details];
        Some(before.map(|count| count as u32))
    })
}

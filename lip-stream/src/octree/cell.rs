//! The cubes that an octree divides space into, and their order.

use std::{array, ops::Range};

/// The cube of one node, in voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Invariant: multiples of the width, and below `2^MAX_OCTREE_DEPTH`.
    corner: [u32; 3],
    level: u8,
}

impl Cell {
    pub(super) fn root(depth: u8) -> Self {
        Self { corner: [0; 3], level: depth }
    }

    /// The cell's lowest voxel.
    #[must_use]
    pub fn corner(self) -> [u32; 3] {
        self.corner
    }

    /// The cell's level: 0 for a voxel, and one more for each doubling of the width.
    #[must_use]
    pub fn level(self) -> u8 {
        self.level
    }

    /// The number of voxels along one edge.
    #[must_use]
    pub fn width(self) -> u32 {
        1 << self.level
    }

    /// The number of voxels in the cell.
    #[must_use]
    pub fn volume(self) -> u64 {
        1 << (3 * self.level)
    }

    /// The box from the cell's lowest voxel to the one past its highest.
    #[must_use]
    pub fn bounds(self) -> Range<[u32; 3]> {
        self.corner..self.corner.map(|low| low + self.width())
    }

    /// Whether `voxel` is in the cell.
    #[must_use]
    pub fn contains(self, [x, y, z]: [u32; 3]) -> bool {
        let [left, front, bottom] = self.corner;
        ((x ^ left) | (y ^ front) | (z ^ bottom)) >> self.level == 0
    }

    /// Bits 0, 1 and 2 of an octant choose the upper half in x, y and z.
    pub(super) fn child(self, octant: usize) -> Self {
        let level = self.level - 1;
        let corner =
            array::from_fn(|axis| self.corner[axis] | (octant as u32 >> axis & 1) << level);
        Self { corner, level }
    }

    pub(super) fn key(self) -> u64 {
        key_of(self.corner)
    }
}

/// Which octant holds `voxel`, within the cell of `level` that holds it.
pub(super) fn octant_of([x, y, z]: [u32; 3], level: u8) -> usize {
    let shift = level - 1;
    (x >> shift & 1 | (y >> shift & 1) << 1 | (z >> shift & 1) << 2) as usize
}

/// A voxel's *key*: its index in Morton order, which is the order of a depth-first walk of the
/// octants.
pub(super) fn key_of(voxel: [u32; 3]) -> u64 {
    let levels = u32::BITS - (voxel[0] | voxel[1] | voxel[2]).leading_zeros();
    (1..=levels as u8).rev().fold(0, |key, level| key << 3 | octant_of(voxel, level) as u64)
}

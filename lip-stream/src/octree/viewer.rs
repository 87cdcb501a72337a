//! Where octrees are seen from, and how much detail shows there.

use super::Cell;
use std::{array, ops::Range};

/// A camera: its position, and how much detail it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewer {
    /// The viewer's position.
    pub position: [f64; 3],
    /// The greatest distance at which a node still shows, in widths of that node. So single voxels
    /// show up to this many voxels away, and each doubling of the distance halves the resolution.
    pub detail: f64,
}

/// Where an octree lies in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The position of the lowest corner of voxel `[0, 0, 0]`.
    pub origin: [f64; 3],
    /// The octree's x, y and z axes, which must be of length 1 and at right angles.
    pub axes: [[f64; 3]; 3],
    /// The width of a voxel.
    pub voxel_size: f64,
}

impl Viewer {
    /// A viewer at `position`. A `detail` of infinity shows every voxel from anywhere.
    #[must_use]
    pub fn new(position: [f64; 3], detail: f64) -> Self {
        Self { position, detail }
    }

    /// A viewer whose screen has room for `nodes` across a `field_of_view` in radians. `nodes` is
    /// the screen's height in pixels, divided by the pixels that the smallest node should cover.
    #[must_use]
    pub fn with_screen(position: [f64; 3], field_of_view: f64, nodes: f64) -> Self {
        Self::new(position, nodes / (2.0 * (field_of_view / 2.0).tan()))
    }

    /// The same viewer, in the voxels of an octree that lies at `pose`.
    #[must_use]
    pub fn relative_to(self, pose: &Pose) -> Self {
        let offset: [f64; 3] = array::from_fn(|axis| self.position[axis] - pose.origin[axis]);
        let along = |axis: [f64; 3]| axis.iter().zip(offset).map(|(a, b)| a * b).sum::<f64>();
        Self { position: pose.axes.map(|axis| along(axis) / pose.voxel_size), ..self }
    }

    /// Whether the viewer is near enough to show the children of `cell`. Its position must be in
    /// voxels.
    #[must_use]
    pub fn opens(&self, cell: Cell) -> bool {
        self.distance_to(&cell.bounds()) < self.reach(cell.level())
    }

    /// The distance within which the viewer shows the children of a node of `level`.
    pub(super) fn reach(&self, level: u8) -> f64 {
        self.detail * f64::from(1 << level) / 2.0
    }

    pub(super) fn distance_to(&self, voxels: &Range<[u32; 3]>) -> f64 {
        let gap = |axis: usize| {
            let at = self.position[axis];
            at - at.max(voxels.start[axis].into()).min(voxels.end[axis].into())
        };
        (0..3).map(|axis| gap(axis).powi(2)).sum::<f64>().sqrt()
    }
}

impl Pose {
    /// At `origin`, not turned, with voxels of width 1.
    #[must_use]
    pub fn at(origin: [f64; 3]) -> Self {
        Self { origin, axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], voxel_size: 1.0 }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

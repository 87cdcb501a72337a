//! Why an octree cannot be made, edited or read back.

use crate::limits::MAX_OCTREE_DEPTH;
use lip::__private::Class;
use lip::ItemId;
use std::fmt;

/// Why an octree cannot be made, edited or read back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OctreeError {
    /// The octree would be deeper than [`MAX_OCTREE_DEPTH`].
    #[non_exhaustive]
    TooWide {
        /// The width that was asked for.
        width: u32,
    },
    /// A voxel lies outside the octree.
    #[non_exhaustive]
    Outside {
        /// The voxel.
        voxel: [u32; 3],
        /// The octree's width.
        width: u32,
    },
    /// A tile is not loaded, or belongs to another version or another place.
    MissingTile(ItemId),
}

impl fmt::Display for OctreeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooWide { width } => {
                let limit = 1 << MAX_OCTREE_DEPTH;
                write!(f, "an octree is at most {limit} voxels wide, not {width}")
            }
            Self::Outside { voxel, width } => {
                write!(f, "voxel {voxel:?} is outside an octree that is {width} wide")
            }
            Self::MissingTile(id) => {
                write!(f, "tile {id} is not loaded, or is from another version of the octree")
            }
        }
    }
}

impl std::error::Error for OctreeError {}

impl OctreeError {
    pub(crate) fn class(&self) -> Class {
        if let Self::MissingTile(_) = self { Class::NotFound } else { Class::Other }
    }
}

lip::__classed_error!(OctreeError);

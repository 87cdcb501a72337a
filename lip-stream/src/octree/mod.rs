//! Streams sparse voxel octrees at the level of detail that viewers can see.
//!
//! An exporter builds an [`Octree`], and a [`CutOctree`] turns it into [`Tile`] items. In the game,
//! an [`OctreeClient`] loads the visible tiles through a [`Loader`](crate::Loader), and an
//! [`OctreeView`] reads them in place. `docs/octrees.md` is the manual.

mod cell;
mod client;
mod cut;
mod encode;
mod error;
mod plan;
mod tile;
mod tiles;
mod tree;
mod view;
mod viewer;

pub use cell::Cell;
pub use client::{ClientOptions, ClientStatus, OctreeClient, OctreeId};
pub use cut::{Changes, CutOctree};
pub use error::OctreeError;
pub use plan::CutOptions;
pub use tile::Tile;
pub use tree::{Material, Octree};
pub use view::{Below, Node, OctreeView};
pub use viewer::{Pose, Viewer};

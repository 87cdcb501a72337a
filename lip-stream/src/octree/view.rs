//! Walks the tiles that are loaded as one tree, in place.

use super::{Cell, Material, Octree, OctreeError, Tile, Viewer};
use lip::{Reader, Ref, SoftRef, Storage};
use std::fmt;

/// As much of an octree as is loaded.
#[derive(Clone, Copy)]
pub struct OctreeView<'a> {
    source: TileSource<'a>,
    pub(super) top: &'a Tile,
}

#[derive(Clone, Copy)]
enum TileSource<'a> {
    Storage(&'a Storage),
    Reader(&'a Reader),
}

/// A node that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The node's cube.
    pub cell: Cell,
    /// A leaf's material, or for a branch the material that stands for its children.
    pub material: Material,
    /// Whether the node has children, and whether they are loaded.
    pub below: Below,
}

/// What lies below a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Below {
    /// Nothing: the node is a leaf, all of one material.
    Nothing,
    /// Children, which are loaded.
    Children,
    /// Children in this tile, which is not loaded.
    Missing(SoftRef<Tile>),
}

impl<'a> TileSource<'a> {
    fn get(self, tile: Ref<Tile>) -> Option<&'a Tile> {
        match self {
            Self::Storage(storage) => storage.get(tile),
            Self::Reader(reader) => reader.get(tile),
        }
    }

    fn view(self, top: Ref<Tile>) -> Option<OctreeView<'a>> {
        Some(OctreeView { source: self, top: self.get(top).filter(|tile| tile.is_top())? })
    }
}

impl<'a> OctreeView<'a> {
    /// The octree whose top tile is `top`, once that is loaded.
    #[must_use]
    pub fn new(storage: &'a Storage, top: impl Into<Ref<Tile>>) -> Option<Self> {
        TileSource::Storage(storage).view(top.into())
    }

    /// As [`new`](Self::new), for a mesher or a renderer on another thread.
    #[must_use]
    pub fn from_reader(reader: &'a Reader, top: impl Into<Ref<Tile>>) -> Option<Self> {
        TileSource::Reader(reader).view(top.into())
    }

    /// The number of voxels along one edge.
    #[must_use]
    pub fn width(&self) -> u32 {
        1 << self.top.extent.level
    }

    /// Calls `open` for each of the top eight octants that is not empty. Where it returns true, the
    /// node's loaded children are visited next, depth first.
    pub fn walk(&self, mut open: impl FnMut(Node) -> bool) {
        self.walk_below(self.top, 0, Cell::root(self.top.extent.level), &mut open);
    }

    /// Visits the nodes to draw for `viewer`, whose position must be in voxels. They cover every
    /// voxel once.
    pub fn shown(&self, viewer: &Viewer, mut draw: impl FnMut(Node)) {
        self.walk(|node| {
            let opens = node.below == Below::Children && viewer.opens(node.cell);
            if !opens {
                draw(node);
            }
            opens
        });
    }

    /// The smallest loaded node that contains `voxel`, or `None` if the voxel is known to be empty.
    #[must_use]
    pub fn get(&self, voxel: [u32; 3]) -> Option<Node> {
        let mut found = None;
        self.walk(|node| {
            let has_it = node.cell.contains(voxel);
            if has_it && node.below != Below::Children {
                found = Some(node);
            }
            has_it
        });
        found
    }

    /// A copy that can be edited.
    ///
    /// # Errors
    /// If a tile is missing.
    pub fn to_octree(&self) -> Result<Octree, OctreeError> {
        let (mut octree, mut missing) = (Octree::new(self.width())?, None);
        self.walk(|Node { cell, material, below }| {
            match below {
                Below::Nothing => octree.put(cell.corner(), cell.level(), material),
                Below::Children => {}
                Below::Missing(tile) => missing = Some(OctreeError::MissingTile(tile.id())),
            }
            missing.is_none()
        });
        octree.root.summarise_all(octree.depth);
        missing.map_or(Ok(octree), Err)
    }

    fn walk_below(
        &self,
        tile: &'a Tile,
        at: usize,
        cell: Cell,
        open: &mut impl FnMut(Node) -> bool,
    ) {
        let ([leaves, branches], [mut leaf, mut detail]) = (tile.masks(at), tile.rank(at));
        for octant in (0..8).filter(|octant| (leaves | branches) >> octant & 1 == 1) {
            let cell = cell.child(octant);
            let node = |material: Option<Material>, below| Node {
                cell,
                material: material.expect("a tile has no material 0"),
                below,
            };
            if leaves >> octant & 1 == 1 {
                open(node(tile.leaves.get(leaf), Below::Nothing));
                leaf += 1;
                continue;
            }
            let masks = self.find_masks(tile, tile.extent.roots as usize + detail);
            let below = masks.map_or_else(Below::Missing, |_| Below::Children);
            if let (true, Ok((tile, at))) = (open(node(tile.details.get(detail), below)), masks) {
                self.walk_below(tile, at, cell, open);
            }
            detail += 1;
        }
    }

    /// The tile that has the masks of a branch, and the branch's number there.
    fn find_masks(
        &self,
        tile: &'a Tile,
        branch: usize,
    ) -> Result<(&'a Tile, usize), SoftRef<Tile>> {
        if branch < tile.present.len() {
            return Ok((tile, branch));
        }
        let link = &tile.links[tile.links.partition_point(|it| it.first as usize <= branch) - 1];
        let finer = self.source.get(link.tile.into()).filter(|finer| finer.extent == link.extent);
        Ok((finer.ok_or(link.tile)?, branch - link.first as usize))
    }
}

impl fmt::Debug for OctreeView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OctreeView").field("width", &self.width()).finish_non_exhaustive()
    }
}

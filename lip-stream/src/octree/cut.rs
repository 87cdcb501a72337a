//! An octree with its tiles, which edits keep up to date.

use super::{
    CutOptions, Material, Octree, OctreeError, OctreeView, Tile,
    cell::key_of,
    tiles::{Tiles, tile_id_of, top_of},
    tree::last_of,
};
use lip::{Error, Ref, SoftRef, Storage, UnitWriter};
use std::{
    cmp::Reverse,
    fmt, mem,
    ops::{Range, RangeInclusive},
};

/// An octree, cut into [`Tile`] items. Edits leave the cuts where they are, so they rewrite only the
/// tiles that they touch.
pub struct CutOctree {
    octree: Octree,
    tiles: Tiles,
    /// The keys that edits may have touched since the tiles were brought up to date.
    edited: Vec<RangeInclusive<u64>>,
}

/// The names of the tiles that edits have affected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The tiles that are new or different.
    pub written: Vec<String>,
    /// The tiles that nothing links to any more. If they stay in an archive, they only waste space.
    pub removed: Vec<String>,
}

impl CutOctree {
    /// Cuts `octree`. The top tile is called `name`, and the others lie under `name/`.
    #[must_use]
    pub fn new(name: &str, octree: Octree, options: CutOptions) -> Self {
        let mut tiles = Tiles::new(name, &octree, options);
        tiles.cut(options.plan_top(&top_of(&octree)));
        Self { octree, tiles, edited: Vec::new() }
    }

    /// Reads back the octree called `name` from its loaded tiles, to edit it further.
    ///
    /// # Errors
    /// If `storage` lacks one of its tiles.
    pub fn open(name: &str, storage: &Storage, options: CutOptions) -> Result<Self, OctreeError> {
        let top = Ref::named(name);
        let view = OctreeView::new(storage, top).ok_or(OctreeError::MissingTile(top.id()))?;
        let octree = view.to_octree()?;
        let (mut tiles, mut extents) = (Tiles::new(name, &octree, options), vec![view.top.extent]);
        while let Some(extent) = extents.pop() {
            let reference = Ref::<Tile>::named(&tiles.name_of(tile_id_of(&extent)));
            let tile = storage.get(reference).filter(|tile| tile.extent == extent);
            let tile = tile.ok_or(OctreeError::MissingTile(reference.id()))?;
            extents.extend(tile.links.iter().map(|link| link.extent));
            tiles.now.insert(tile_id_of(&extent), lip::to_authored(tile));
        }
        Ok(Self { octree, tiles, edited: Vec::new() })
    }

    /// The voxels, with all edits.
    #[must_use]
    pub fn octree(&self) -> &Octree {
        &self.octree
    }

    /// As [`Octree::set`].
    ///
    /// # Errors
    /// If the voxel is outside.
    pub fn set(&mut self, voxel: [u32; 3], material: Option<Material>) -> Result<(), OctreeError> {
        self.octree.set(voxel, material)?;
        self.edited.push(key_of(voxel)..=key_of(voxel));
        Ok(())
    }

    /// As [`Octree::fill`].
    ///
    /// # Errors
    /// If a part of the box is outside.
    pub fn fill(
        &mut self,
        voxels: Range<[u32; 3]>,
        material: Option<Material>,
    ) -> Result<(), OctreeError> {
        self.octree.fill(voxels.clone(), material)?;
        self.edited.extend(last_of(&voxels).map(|last| key_of(voxels.start)..=key_of(last)));
        Ok(())
    }

    /// Adds all tiles to `unit`, each in a block of its own, and returns a reference to the top
    /// tile.
    ///
    /// # Errors
    /// If the unit already has an item with the name of one of the tiles.
    pub fn write(&mut self, unit: &mut UnitWriter) -> Result<SoftRef<Tile>, Error> {
        self.apply_edits();
        self.tiles.now.keys().try_for_each(|&tile_id| self.tiles.write(tile_id, unit).map(drop))?;
        self.tiles.before.clear();
        Ok(SoftRef::named(&self.tiles.name))
    }

    /// Adds to `unit` the tiles that have changed since they were last written or opened. Mounted
    /// over the earlier tiles, the unit acts as a patch.
    ///
    /// # Errors
    /// As for [`write`](Self::write). The changes are then kept for the next call.
    pub fn write_changes(&mut self, unit: &mut UnitWriter) -> Result<Changes, Error> {
        self.apply_edits();
        let mut changes = Changes::default();
        for (&tile_id, before) in &self.tiles.before {
            match self.tiles.now.get(&tile_id) {
                now if now == before.as_ref() => {}
                Some(_) => changes.written.push(self.tiles.write(tile_id, unit)?),
                None => changes.removed.push(self.tiles.name_of(tile_id)),
            }
        }
        self.tiles.before.clear();
        Ok(changes)
    }

    fn apply_edits(&mut self) {
        let (top, edited) = (top_of(&self.octree), mem::take(&mut self.edited));
        let tile_id = (Reverse(self.octree.depth), 0);
        if !edited.is_empty() && self.tiles.refresh(tile_id, &top, &edited).is_none() {
            self.tiles.cut(self.tiles.options.plan_top(&top));
        }
    }
}

impl fmt::Debug for CutOctree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CutOctree").field("name", &self.tiles.name).finish_non_exhaustive()
    }
}

//! The octree that an exporter or an editor holds whole, and changes.

use super::{Cell, OctreeError, cell::octant_of};
use crate::limits::MAX_OCTREE_DEPTH;
use std::{array, fmt, num::NonZeroU16, ops::Range};

/// What a voxel is made of. The numbers are the game's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Material(NonZeroU16);

impl Material {
    /// The material with this number, or `None` for 0, which is empty space.
    #[must_use]
    pub fn new(number: u16) -> Option<Self> {
        NonZeroU16::new(number).map(Self)
    }

    /// The material's number.
    #[must_use]
    pub fn get(self) -> u16 {
        self.0.get()
    }
}

/// A cube of voxels, in which any node that is all of one material is one leaf.
///
/// ```
/// use lip_stream::octree::{Material, Octree};
///
/// let rock = Material::new(7);
/// let mut octree = Octree::new(100)?;
/// octree.fill([0, 0, 0]..[10, 10, 10], rock)?;
/// octree.set([5, 5, 5], None)?;
/// assert_eq!(octree.width(), 128);
/// assert_eq!([octree.get([4, 5, 5]), octree.get([5, 5, 5])], [rock, None]);
/// # Ok::<(), lip_stream::octree::OctreeError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Octree {
    pub(super) depth: u8,
    pub(super) root: Branch,
}

/// Invariant, between calls: no branch here has eight equal leaves.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Child {
    Leaf(Option<Material>),
    Branch(Box<Branch>),
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Branch {
    pub(super) children: [Child; 8],
    /// What is drawn in place of the children: the material that most of them show.
    material: Option<Material>,
    /// The bytes that the branch and all below it take in tiles.
    pub(super) size: u64,
}

impl Octree {
    /// An empty octree. Its `width` is rounded up to a power of two, and is at least 2.
    ///
    /// # Errors
    /// If the octree would be deeper than [`MAX_OCTREE_DEPTH`].
    pub fn new(width: u32) -> Result<Self, OctreeError> {
        Self::from_voxels(width, [])
    }

    /// An octree of these voxels. This is quicker than calling [`set`](Self::set) for each. If a
    /// voxel is given twice, the later material wins.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if a voxel is outside it.
    pub fn from_voxels(
        width: u32,
        voxels: impl IntoIterator<Item = ([u32; 3], Material)>,
    ) -> Result<Self, OctreeError> {
        if width > 1 << MAX_OCTREE_DEPTH {
            return Err(OctreeError::TooWide { width });
        }
        let depth = width.max(2).next_power_of_two().ilog2() as u8;
        let mut octree = Self { depth, root: Branch::of(None) };
        for (voxel, material) in voxels {
            octree.check(voxel)?;
            octree.put(voxel, 0, material);
        }
        octree.root.summarise_all(depth);
        Ok(octree)
    }

    /// The number of voxels along one edge.
    #[must_use]
    pub fn width(&self) -> u32 {
        1 << self.depth
    }

    /// The material of a voxel, or `None` if it is empty or outside.
    #[must_use]
    pub fn get(&self, voxel: [u32; 3]) -> Option<Material> {
        self.check(voxel).ok()?;
        let (mut branch, mut level) = (&self.root, self.depth);
        loop {
            match &branch.children[octant_of(voxel, level)] {
                Child::Leaf(material) => return *material,
                Child::Branch(below) => {
                    branch = below;
                    level -= 1;
                }
            }
        }
    }

    /// Changes one voxel.
    ///
    /// # Errors
    /// If the voxel is outside the octree.
    pub fn set(&mut self, voxel: [u32; 3], material: Option<Material>) -> Result<(), OctreeError> {
        self.check(voxel)?;
        self.fill(voxel..voxel.map(|low| low + 1), material)
    }

    /// Changes a box of voxels, in a time that grows with its surface.
    ///
    /// # Errors
    /// If a part of the box is outside the octree. Nothing is changed then.
    pub fn fill(
        &mut self,
        voxels: Range<[u32; 3]>,
        material: Option<Material>,
    ) -> Result<(), OctreeError> {
        if let Some(last) = last_of(&voxels) {
            self.check(last)?;
            self.root.fill(Cell::root(self.depth), &voxels, material);
        }
        Ok(())
    }

    fn check(&self, voxel: [u32; 3]) -> Result<(), OctreeError> {
        let is_inside = Cell::root(self.depth).contains(voxel);
        if is_inside { Ok(()) } else { Err(OctreeError::Outside { voxel, width: self.width() }) }
    }

    /// Makes a leaf of the cell of `level` at `corner`. [`Branch::summarise_all`] must follow.
    pub(super) fn put(&mut self, corner: [u32; 3], level: u8, material: Material) {
        let (mut branch, mut at) = (&mut self.root, self.depth);
        while at > level + 1 {
            branch = branch.children[octant_of(corner, at)].split();
            at -= 1;
        }
        branch.children[octant_of(corner, at)] = Child::Leaf(Some(material));
    }
}

/// The highest voxel of a box, or `None` if the box is empty.
pub(super) fn last_of(Range { start, end }: &Range<[u32; 3]>) -> Option<[u32; 3]> {
    (0..3).all(|axis| start[axis] < end[axis]).then(|| end.map(|past| past - 1))
}

impl Child {
    pub(super) fn material(&self) -> Option<Material> {
        match self {
            Self::Leaf(material) => *material,
            Self::Branch(branch) => branch.material,
        }
    }

    pub(super) fn branch(&self) -> Option<&Branch> {
        if let Self::Branch(branch) = self { Some(branch) } else { None }
    }

    fn split(&mut self) -> &mut Branch {
        match self {
            Self::Branch(branch) => branch,
            Self::Leaf(material) => {
                *self = Self::Branch(Box::new(Branch::of(*material)));
                self.split()
            }
        }
    }

    fn merge(&mut self) {
        if let Some(Branch { children: [first @ Self::Leaf(_), rest @ ..], .. }) = self.branch()
            && rest.iter().all(|child| child == first)
        {
            *self = first.clone();
        }
    }
}

impl Branch {
    fn of(material: Option<Material>) -> Self {
        Self { children: array::from_fn(|_| Child::Leaf(material)), material, size: 0 }
    }

    fn fill(&mut self, cell: Cell, voxels: &Range<[u32; 3]>, material: Option<Material>) {
        for (octant, child) in self.children.iter_mut().enumerate() {
            let Range { start, end } = cell.child(octant).bounds();
            if (0..3).all(|axis| voxels.start[axis] <= start[axis] && end[axis] <= voxels.end[axis])
            {
                *child = Child::Leaf(material);
            } else if (0..3).all(|it| voxels.start[it] < end[it] && start[it] < voxels.end[it])
                && *child != Child::Leaf(material)
            {
                child.split().fill(cell.child(octant), voxels, material);
                child.merge();
            }
        }
        self.summarise(cell.level());
    }

    pub(super) fn summarise_all(&mut self, level: u8) {
        for child in &mut self.children {
            if let Child::Branch(branch) = child {
                branch.summarise_all(level - 1);
                child.merge();
            }
        }
        self.summarise(level);
    }

    /// Computes the branch's material and size from those of its children.
    fn summarise(&mut self, level: u8) {
        let shown = self.children.each_ref().map(Child::material);
        let votes = |material: &Material| shown.iter().filter(|it| **it == Some(*material)).count();
        let mut materials = shown.into_iter().flatten();
        let first = materials.next();
        let is_agreed = materials.all(|it| Some(it) == first);
        self.material =
            if is_agreed { first } else { shown.into_iter().flatten().max_by_key(votes) };
        self.size = self.own_size(level) + self.branches().map(|it| it.size).sum::<u64>();
    }

    fn branches(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(Child::branch)
    }

    /// The bytes of the branch's masks, plus one for each child that has a material.
    fn own_size(&self, level: u8) -> u64 {
        u64::from(level.min(2)) + self.children.iter().filter_map(Child::material).count() as u64
    }

    /// The bytes that the branch takes in a tile whose lowest nodes are of level `floor`.
    pub(super) fn size_down_to(&self, level: u8, floor: u8) -> u64 {
        match floor {
            0 => self.size,
            _ if level == floor => 0,
            _ => {
                let below = self.branches().map(|it| it.size_down_to(level - 1, floor));
                self.own_size(level) + below.sum::<u64>()
            }
        }
    }
}

impl fmt::Debug for Octree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Octree").field("width", &self.width()).finish_non_exhaustive()
    }
}

//! The tree itself, and the tiles that it is cut into.

use super::world::*;
use lip::{
    Storage,
    storage::{Admit, LoadOptions},
};
use lip_stream::octree::{
    Below, CutOctree, CutOptions, Material, Octree, OctreeError, OctreeView, Tile,
};

#[test]
fn an_octree_holds_what_an_array_would() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut octree, mut array) = (Octree::new(13).unwrap(), [None; 16 * 16 * 16]);
    let voxel = |index: usize| [index % 16, index / 16 % 16, index / 256].map(|it| it as u32);
    for _ in 0..60 {
        let start = [0; 3].map(|_| random.u32(..16));
        let (end, material) = (start.map(|it| random.u32(it..=16)), Material::new(random.u16(..3)));
        octree.fill(start..end, material).unwrap();
        let is_in = |at: [u32; 3]| (0..3).all(|axis| (start[axis]..end[axis]).contains(&at[axis]));
        (0..array.len()).filter(|&it| is_in(voxel(it))).for_each(|it| array[it] = material);
    }
    assert!((0..array.len()).all(|index| octree.get(voxel(index)) == array[index]));
    let voxels = (0..array.len()).filter_map(|index| Some((voxel(index), array[index]?)));
    assert_eq!(octree, Octree::from_voxels(16, voxels).unwrap());
}

#[test]
fn what_lies_outside_is_refused() {
    assert!(matches!(Octree::new(u32::MAX), Err(OctreeError::TooWide { width: u32::MAX, .. })));
    let mut octree = Octree::new(8).unwrap();
    let error = octree.fill([0; 3]..[4, 9, 4], Material::new(1)).unwrap_err();
    assert_eq!(error.to_string(), "voxel [3, 8, 3] is outside an octree that is 8 wide");
    assert!(octree.set([u32::MAX; 3], Material::new(1)).is_err());
    assert_eq!((octree.get([8, 0, 0]), &octree), (None, &Octree::new(8).unwrap()));
}

#[test]
fn empty_solid_and_vast_octrees_come_back_as_they_were() {
    let (empty, width) = (Octree::new(0).unwrap(), 1 << 21);
    let mut solid = Octree::new(width).unwrap();
    solid.fill([0; 3]..[width; 3], Material::new(0x100)).unwrap();
    let mut pierced = solid.clone();
    pierced.set([width - 1; 3], None).unwrap();
    for octree in [empty, solid, pierced, hills()] {
        for options in [CutOptions::default(), small_tiles(0)] {
            let storage = loaded(&written(&mut CutOctree::new(NAME, octree.clone(), options)));
            assert_eq!(OctreeView::new(&storage, top()).unwrap().to_octree().unwrap(), octree);
        }
    }
}

#[test]
fn tiles_have_the_least_size_and_the_last_levels_are_whole() {
    let storage = loaded(hills_unit());
    assert!(storage.len() > 200, "{}", storage.len());
    for (reference, tile) in storage.iter::<Tile>() {
        assert!(reference == top() || (256..1280).contains(&tile.size()), "{}", tile.size());
        assert_ne!(tile.levels().start, 1);
    }
}

#[test]
fn a_missing_node_shows_the_material_of_most_of_its_children() {
    let [stone, moss] = [1, 700].map(|number| Material::new(number).unwrap());
    let voxels = [([0, 0, 0], moss), ([2, 0, 0], moss), ([2, 2, 2], stone)];
    let octree = Octree::from_voxels(16, voxels).unwrap();
    let unit = written(&mut CutOctree::new(NAME, octree, small_tiles(0)));
    let mut storage = Storage::with_capacity(1 << 16);
    let admit = |id| if id == top().id() { Admit::Replace } else { Admit::Skip };
    storage.load_bytes_with(&unit, &LoadOptions::new().admit(&admit)).unwrap();

    let reader = storage.reader();
    let view = OctreeView::from_reader(&reader, top()).unwrap();
    let node = view.get([1, 1, 1]).unwrap();
    let Below::Missing(tile) = node.below else { panic!("{node:?}") };
    assert_eq!((node.cell.width(), node.material, view.get([4, 0, 0])), (4, moss, None));
    assert_eq!(view.to_octree(), Err(OctreeError::MissingTile(tile.id())));
    assert!(CutOctree::open(NAME, &storage, CutOptions::default()).is_err());
}

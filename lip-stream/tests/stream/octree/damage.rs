//! Tiles that are damaged, or that do not belong together.

use super::world::*;
use lip::{Checksums, Ref};
use lip_stream::octree::{
    ClientOptions, CutOctree, Material, Octree, OctreeError, OctreeView, Pose, Tile, Viewer,
};

#[test]
fn a_tile_with_any_byte_changed_is_refused_or_can_be_walked() {
    let voxels =
        (0..90).map(|n| ([n % 32, n * 7 % 32, n / 8], Material::new(n as u16 * 3 + 1).unwrap()));
    let octree = Octree::from_voxels(32, voxels).unwrap();
    let mut storage = loaded(&written(&mut CutOctree::new(NAME, octree, small_tiles(100))));
    let finer = storage.iter::<Tile>().map(|it| it.0).find(|&it| it != top()).unwrap();
    let [mut refused, mut walked] = [0, 0];
    for reference in [top(), finer] {
        let sound = lip::to_authored(storage.get(reference).unwrap());
        let bytes = lip::to_bytes(&sound).unwrap().to_vec();
        for at in 0..bytes.len() {
            let mut bytes = bytes.clone();
            bytes[at] ^= 1 << (at % 5);
            let Ok(tile) = lip::load_with::<Tile>(bytes, Checksums::Skip) else {
                refused += 1;
                continue;
            };
            storage.replace(reference, &tile).unwrap();
            if let Ok(mut cut) = CutOctree::open(NAME, &storage, small_tiles(100)) {
                cut.fill([0; 3]..[9; 3], Material::new(1)).unwrap();
                walked += usize::from(!written(&mut cut).is_empty());
            }
        }
        storage.replace(reference, &sound).unwrap();
    }
    assert!(refused > 150 && walked > 50, "{refused} refused, {walked} walked");
}

#[test]
fn a_tile_in_the_wrong_place_counts_as_missing() {
    let storage = loaded(hills_unit());
    let (id, name) = storage.names().find(|(_, name)| name.starts_with("land/2-")).unwrap();
    let mut game = Game::new(hills_unit(), ClientOptions::default());
    // It leads back to the tiles above it.
    game.mount(&unit_of(|unit| _ = unit.add(name, storage.get(top()).unwrap()).unwrap()));
    game.client.add(top(), Pose::default());
    let status = game.settle(&[Viewer::new([0.0; 3], f64::INFINITY)]);
    assert!(status.mismatched == 1 && !status.is_complete(), "{status:?}");
    assert_eq!(game.view().to_octree(), Err(OctreeError::MissingTile(id)));
    assert!(OctreeView::new(&storage, Ref::named(name)).is_none());
}

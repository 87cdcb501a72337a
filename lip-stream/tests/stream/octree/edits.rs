//! Edits, and the patches that they make.

use super::world::*;
use lip::storage::{Admit, LoadOptions};
use lip_stream::octree::{
    Changes, ClientOptions, CutOctree, Material, Octree, OctreeView, Pose, Tile, Viewer,
};

fn patch(cut: &mut CutOctree) -> (Changes, Vec<u8>) {
    let mut changes = Changes::default();
    let unit = unit_of(|unit| changes = cut.write_changes(unit).unwrap());
    (changes, unit)
}

fn reopened_hills() -> CutOctree {
    CutOctree::open(NAME, &loaded(hills_unit()), small_tiles(256)).unwrap()
}

#[test]
fn an_edit_rewrites_only_the_tiles_that_it_touches() {
    let (mut cut, voxel) = (reopened_hills(), [0, 77, 12]);
    assert_eq!(written(&mut cut), hills_unit());
    let old = cut.octree().get(voxel);
    assert!(old.is_some());

    cut.set(voxel, None).unwrap();
    cut.set(voxel, old).unwrap();
    assert_eq!(patch(&mut cut).0, Changes::default());

    cut.set(voxel, Material::new(999)).unwrap();
    let (changes, unit) = patch(&mut cut);
    assert_eq!((changes.written.len(), changes.removed.len()), (1, 0));
    let storage = loaded(&unit);
    let (_, tile) = storage.iter::<Tile>().next().unwrap();
    assert!(
        tile.levels().contains(&0) && (tile.bounds().start[1]..tile.bounds().end[1]).contains(&77)
    );

    // High in the air, it needs a new node on every level.
    cut.set([200, 200, 200], old).unwrap();
    let (changes, _) = patch(&mut cut);
    assert!(changes.written.len() <= 3 && changes.written[0] == NAME, "{changes:?}");
}

#[test]
fn patches_of_random_edits_give_the_edited_octree() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let options = small_tiles([0, 16, 64, 256][seed as usize % 4]);
        let mut cut = CutOctree::new(NAME, Octree::new(64).unwrap(), options);
        let mut storage = loaded(&written(&mut cut));
        for round in 0..16 {
            for _ in 0..random.usize(1..4) {
                let (start, reach) = ([0; 3].map(|_| random.u32(..64)), 2 << random.u32(..5));
                let end = start.map(|low| (low + random.u32(1..reach)).min(64));
                cut.fill(start..end, Material::new(random.u16(..3) * 200)).unwrap();
            }
            let replace = LoadOptions::new().admit(&|_| Admit::Replace);
            storage.load_bytes_with(&patch(&mut cut).1, &replace).unwrap();
            let found = OctreeView::new(&storage, top()).unwrap().to_octree();
            assert_eq!(found.as_ref(), Ok(cut.octree()), "seed {seed}, round {round}");
            if round % 5 == 4 {
                cut = CutOctree::open(NAME, &storage, options).unwrap();
            }
        }
    }
}

#[test]
fn an_overgrown_tile_is_cut_again_and_an_emptied_one_goes() {
    let mut cut = CutOctree::new(NAME, Octree::new(64).unwrap(), small_tiles(256));
    written(&mut cut);
    for index in 0..64 * 64 {
        cut.set([index % 64, index / 64, 5], Material::new(1)).unwrap();
    }
    let (grown, unit) = patch(&mut cut);
    assert!(loaded(&unit).iter::<Tile>().all(|(_, tile)| tile.size() <= 1024));

    cut.fill([0; 3]..[64; 3], None).unwrap();
    let (emptied, _) = patch(&mut cut);
    assert_eq!((&emptied.written[..], &emptied.removed[..]), grown.written.split_at(1));
    assert!(emptied.removed.len() > 8);
}

#[test]
fn a_patch_reaches_a_running_game_which_reads_nothing_else() {
    let mut game = Game::new(hills_unit(), ClientOptions::default());
    game.client.add(top(), Pose::default());
    let viewers = [Viewer::new([0.0; 3], f64::INFINITY)];
    game.settle(&viewers);
    game.served();

    let mut cut = reopened_hills();
    cut.fill([100, 100, 0]..[105, 103, 90], Material::new(40)).unwrap();
    let (mut changes, unit) = patch(&mut cut);
    game.mount(&unit);
    assert!(game.settle(&viewers).is_complete());
    assert_eq!(&game.view().to_octree().unwrap(), cut.octree());
    let mut served = game.served();
    served.sort();
    changes.written.sort();
    assert_eq!(served, changes.written);
}

//! MagicaVoxel's scene graph. The demo's tests have its damaged files.

use crate::{
    fixtures::{transform, two_towers, vox, vox_model},
    project::{Project, named, warnings},
};
use lip_assets::VoxelScene;

pub(crate) fn assert_is_two_towers(scene: &VoxelScene) {
    let [plain, turned] = &*scene.instances else { panic!("{scene:?}") };
    assert_eq!((&*plain.name, plain.translation, plain.hidden), ("keep", [99, -1, -2], false));
    // A quarter turn about z.
    assert_eq!(
        (turned.rotation, turned.translation),
        ([[0, -1, 0], [1, 0, 0], [0, 0, 1]], [101, 9, -2])
    );
    assert_eq!(
        (&*turned.layer, turned.hidden, &*scene.materials[&7]["_type"]),
        ("drafts", true, "_emit")
    );
}

fn cooked(file: Vec<u8>) -> (VoxelScene, String) {
    let project = Project::new();
    let report = project.write("a.vox", file).cook();
    (named::<VoxelScene>(&project.storage(), "a.vox").clone(), warnings(&report).concat())
}

#[test]
fn models_are_placed_by_their_middles_through_all_groups() {
    let (scene, warning) = cooked(two_towers());
    assert_is_two_towers(&scene);
    assert!(warning.starts_with("model 0 has voxels of colour 0"));
}

#[test]
fn without_a_graph_that_can_be_followed_models_are_at_the_origin() {
    let model = vox_model([2; 3], &[[0, 0, 0, 1]]);
    for (nodes, cause) in [
        (vec![], ""),
        (vec![transform(0, 0, &[], &[])], "it has a cycle"),
        (vec![transform(0, 9, &[], &[])], "there is no node 9"),
        (vec![transform(0, 1, &[], &[("_r", b"3")])], "node 0 has a bad transform"),
    ] {
        let (scene, warning) = cooked(vox(&[vec![model.clone()], nodes].concat()));
        assert!(warning.contains(cause) && warning.is_empty() == cause.is_empty(), "{warning}");
        assert_eq!(scene.instances.iter().map(|it| it.translation).collect::<Vec<_>>(), [[-1; 3]]);
    }
}

//! MagicaVoxel's scene graph. The demo's tests have its damaged files.

use crate::{
    fixtures::{chunk, numbers, properties, vox, vox_model},
    project::{Project, named, warnings},
};
use lip_assets::VoxelScene;

fn transform(id: u32, child: u32, own: &[(&str, &[u8])], frame: &[(&str, &[u8])]) -> Vec<u8> {
    chunk(
        b"nTRN",
        &[
            &numbers(&[id]),
            &properties(own),
            &numbers(&[child, u32::MAX, id, 1]),
            &properties(frame),
        ],
    )
}

fn group(id: u32, children: &[u32]) -> Vec<u8> {
    chunk(b"nGRP", &[&numbers(&[id, 0, children.len() as u32]), &numbers(children)])
}

/// One model, twice. Its nodes are not in the order of their ids, and one has a name in Shift JIS.
pub(crate) fn two_towers() -> Vec<u8> {
    vox(&[
        vox_model([3, 2, 4], &[[0, 0, 0, 7], [1, 0, 0, 0], [2, 1, 3, 1]]),
        transform(0, 1, &[], &[("_t", b"100 0 0")]),
        transform(4, 3, &[("_name", b"\x93\x83")], &[("_t", b"0 10 0"), ("_r", b"17")]),
        group(1, &[2, 4]),
        transform(2, 3, &[("_name", b"keep")], &[]),
        chunk(b"nSHP", &[&numbers(&[3, 0, 1, 0, 0])]),
        chunk(b"LAYR", &[&numbers(&[4]), &properties(&[("_name", b"drafts"), ("_hidden", b"1")])]),
        chunk(b"MATL", &[&numbers(&[7]), &properties(&[("_type", b"_emit")])]),
    ])
}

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

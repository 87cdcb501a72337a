//! MagicaVoxel files: the samples, streamed from nginx, and damaged ones.

use crate::demo;
use lip::Storage;
use lip_assets::VoxelScene;
use lip_cook::SingleFile;
use lip_pack::FolderPacker;
use lip_stream::{
    Archive, Loader,
    device::HttpFolder,
    octree::{Below, OctreeClient, OctreeView, Pose, Viewer},
};
use lip_testing::nginx::Nginx;
use serde_json::{Map, Value, json};
use std::fs;

#[test]
fn every_sample_has_its_figures_and_streams_from_nginx_voxel_for_voxel() {
    let Some(data) = lip_testing::sample("vox") else { return };
    let expected = fs::read(data.join("expected.json")).unwrap();
    let expected: Map<String, Value> = serde_json::from_slice(&expected).unwrap();
    let [cooked, packed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for (name, expected) in &expected {
        let unit = cooked.path().join(name).with_extension("lip");
        demo(&[&"cook", &data.join(name), &"-o", &unit, &"--name", name]).unwrap();
        let printed = demo(&[&"stats", &unit, &"--json"]).unwrap();
        assert_eq!(&serde_json::from_str::<Value>(&printed).unwrap(), expected, "{name}");
    }

    let Some(nginx) = Nginx::start("") else { return };
    let archive = packed.path().join("samples.lipa");
    FolderPacker::new().pack(&cooked, &archive).unwrap();
    nginx.publish("samples.lipa", &fs::read(archive).unwrap());
    let mut loader = Loader::new(Storage::with_capacity(4 << 20)).unwrap();
    loader
        .mount(Archive::open_in(HttpFolder::new(&nginx.url("")).unwrap(), "samples.lipa").unwrap());
    for name in expected.keys() {
        let (set, mut client) = (loader.load::<VoxelScene>(name), OctreeClient::default());
        loader.wait(&set).unwrap();
        let models = loader.get(&set).unwrap().models.iter();
        let octrees: Vec<_> = models.map(|it| client.add(it.octree, Pose::default())).collect();
        while !client.update(&mut loader, &[Viewer::new([0.0; 3], f64::INFINITY)]).is_settled() {
            loader.finish();
        }
        let source = dot_vox::load_bytes(&fs::read(data.join(name)).unwrap()).unwrap();
        assert_eq!(octrees.len(), source.models.len());
        for (octree, model) in octrees.into_iter().zip(&source.models) {
            assert!(is_same(client.view(&loader, octree).unwrap(), model), "{name}");
        }
        let palette: Vec<[u8; 4]> = source.palette.iter().map(Into::into).collect();
        assert_eq!(loader.get(&set).unwrap().palette[..], palette);
    }
    let requests = nginx.requests();
    assert!(requests.len() > expected.len() && requests.iter().all(|it| it.status == 206));
}

/// Compares two full arrays, so that a voxel too many shows as well as one too few.
fn is_same(view: OctreeView<'_>, model: &dot_vox::Model) -> bool {
    let width = view.width();
    let index = |[x, y, z]: [u32; 3]| ((z * width + y) * width + x) as usize;
    let [mut source, mut streamed] = [(); 2].map(|()| vec![0; width.pow(3) as usize]);
    for voxel in &model.voxels {
        source[index([voxel.x, voxel.y, voxel.z].map(Into::into))] = u16::from(voxel.i) + 1;
    }
    view.shown(&Viewer::new([0.0; 3], f64::INFINITY), |node| {
        assert_eq!(node.below, Below::Nothing);
        let ([x, y, z], side) = (node.cell.corner(), node.cell.width());
        for row in 0..side * side {
            let start = index([x, y + row % side, z + row / side]);
            streamed[start..][..side as usize].fill(node.material.get());
        }
    });
    source == streamed
}

fn chunk(id: &[u8; 4], content: &[u8], children: &[u8]) -> Vec<u8> {
    let [own, below] = [content, children].map(|it| (it.len() as u32).to_le_bytes());
    [id, &own, &below, content, children].concat()
}

fn file(chunks: &[&[u8]]) -> Vec<u8> {
    [&b"VOX \x96\0\0\0"[..], &chunk(b"MAIN", &[], &chunks.concat())].concat()
}

fn size(size: [u32; 3]) -> Vec<u8> {
    chunk(b"SIZE", size.map(u32::to_le_bytes).as_flattened(), &[])
}

fn voxels(count: u32, voxels: &[[u8; 4]]) -> Vec<u8> {
    chunk(b"XYZI", &[&count.to_le_bytes(), voxels.as_flattened()].concat(), &[])
}

fn two_models() -> Vec<u8> {
    let pair = voxels(2, &[[0, 0, 0, 255], [255, 1, 2, 1]]);
    file(&[&size([256, 2, 3]), &pair, &chunk(b"NOTE", b"hi", &[]), &size([0; 3]), &voxels(0, &[])])
}

#[test]
fn a_file_is_known_by_its_content_and_never_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let [model, unit, again] = ["é model", "a.lip", "b.lip"].map(|it| folder.path().join(it));
    fs::write(&model, two_models()).unwrap();
    assert!(demo(&[&"cook", &model, &"-o", &model]).unwrap_err().contains("model's own files"));
    for output in [&unit, &again] {
        demo(&[&"cook", &model, &"-o", output]).unwrap();
    }
    assert_eq!(fs::read(&unit).unwrap(), fs::read(&again).unwrap());
    let stats: Value = serde_json::from_str(&demo(&[&"stats", &unit, &"--json"]).unwrap()).unwrap();
    let sizes = [[256, 2, 3], [0; 3]];
    assert_eq!(stats, json!({"models": 2, "sizes": sizes, "voxels": 2, "color_index_sum": 256}));
    assert!(demo(&[&"stats", &unit]).unwrap().contains("sizes            256x2x3, 0x0x0\n"));
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let (cube, one) = (size([2; 3]), voxels(1, &[[1; 4]]));
    let nested =
        (0..100_000).rev().flat_map(|below: u32| [*b"nGRP", [0; 4], (below * 12).to_le_bytes()]);
    let cases = [
        (Vec::new(), "not a MagicaVoxel file"),
        (file(&[]), "no model"),
        (file(&[&cube, &one])[..50].to_vec(), "chunk MAIN declares 44 bytes, and only 30 are left"),
        (file(&[&cube, &voxels(u32::MAX, &[[1; 4]])]), "declares 4294967295 voxels, and holds 1"),
        (file(&[&cube, &one, &one]), "at byte 64: chunk XYZI has no SIZE"),
        (file(&[&cube, &one, &cube]), "has no XYZI"),
        ([file(&[&cube, &one]), cube.clone()].concat(), "after the end of its MAIN chunk"),
        (file(&[&size([1; 3]), &one]), "model 0: voxel [1, 1, 1] is outside its size [1, 1, 1]"),
        (file(&[&size([u32::MAX; 3]), &one]), "at most 2097152 voxels wide"),
        (file(&[&cube, &one, &chunk(b"RGBA", &[0; 8], &[])]), "RGBA has 8 bytes"),
        (file(&[&chunk(b"\x1b[2\xff", &[], &[]), &cube, &one]), r"\x1b[2\xff is not the id"),
        (file(&[nested.collect::<Vec<_>>().as_flattened()]), "nGRP has children"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let [model, unit] = ["bad.vox", "bad.lip"].map(|it| folder.path().join(it));
    for (bytes, cause) in cases {
        fs::write(&model, bytes).unwrap();
        let error = demo(&[&"cook", &model, &"-o", &unit]).unwrap_err();
        assert!(error.contains("bad.vox") && error.contains(cause) && !unit.exists(), "{error}");
    }
}

#[test]
fn no_cut_or_changed_byte_panics() {
    let (sound, folder) = (two_models(), tempfile::tempdir().unwrap());
    let opens = |bytes: &[u8]| {
        fs::write(folder.path().join("a.vox"), bytes).unwrap();
        let error = SingleFile::new(folder.path().join("a.vox")).cook().err();
        error.inspect(|it| assert!(!it.to_string().contains("panicked"), "{it}")).is_none()
    };
    assert!(opens(&sound) && !(0..sound.len()).any(|len| opens(&sound[..len])));
    let changed = |at: usize| [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat();
    assert!((0..sound.len()).filter(|&at| !opens(&changed(at))).count() > sound.len() / 2);
}

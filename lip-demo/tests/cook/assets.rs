//! Checks cooked assets by value.

use crate::triangle;
use lip::{Storage, Target, UnitWriter};
use lip_demo::{
    assets::{Alpha, ImageFormat, Property, Semantic, Wrap},
    cook::cook_file,
};
use std::fs;

#[test]
fn materials_skins_morphs_and_animations_keep_their_values() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::write(&path, triangle(folder.path()).to_string()).unwrap();
    let mut unit = UnitWriter::new(Target::HOST);
    let model = cook_file(&path, &mut unit).unwrap();
    let mut storage = Storage::with_capacity(1 << 20);
    storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
    let model = storage.get(model).unwrap();

    let node = storage.get(model.nodes[0]).unwrap();
    assert_eq!(storage.get(node.children[0]).unwrap().name.as_str(), "arm");
    let joint = storage.get(node.skin).unwrap().joints[0];
    assert_eq!(
        (joint.node, &joint.inverse_bind[..6]),
        (model.nodes[1], &[1., 0., 0., 0., 0., 1.][..])
    );

    let mesh = storage.get(node.mesh).unwrap();
    assert_eq!((&*mesh.weights, mesh.target_names[0].as_str()), (&[0.5][..], "blush"));
    let morph = &mesh.primitives[0].targets[0].displacements[0];
    assert_eq!((&morph.semantic, morph.stream.stride.get()), (&Semantic::Color(0), 4));
    assert_eq!(morph.stream.values(&storage).unwrap(), [0., 0., 0., 1. / 255., 0., 1., 0., 0., 0.]);

    let material = storage.get(mesh.primitives[0].material).unwrap();
    assert_eq!((material.roughness, material.alpha), (0.25, Alpha::Mask { cutoff: 0.5 }));
    let slot = material.normal_texture.as_ref().unwrap();
    assert_eq!(slot.transform.scale, [2., 3.]);
    let texture = storage.get(slot.texture).unwrap();
    assert_eq!(texture.sampler.wrap, [Wrap::Repeat, Wrap::Clamp]);
    let image = storage.get(texture.image).unwrap();
    assert_eq!((image.format, &*image.bytes), (ImageFormat::Png, &b"\x89PNG"[..]));

    let channel = &storage.get(model.animations[0]).unwrap().channels[0];
    assert_eq!((channel.node, channel.property), (model.nodes[1], Property::Scale));
    assert_eq!(*channel.times, [0., 1.5]);
    assert_eq!(*channel.values, [1., 0., 0., 0., 2., 0.]);
}

#[test]
fn how_the_json_was_saved_makes_no_difference() {
    let folder = tempfile::tempdir().unwrap();
    let cook = |bytes: &[u8]| {
        let (path, mut unit) = (folder.path().join("a.gltf"), UnitWriter::new(Target::HOST));
        fs::write(&path, bytes).unwrap();
        cook_file(&path, &mut unit).unwrap();
        unit.into_bytes().unwrap()
    };
    let json = triangle(folder.path());
    let plain = cook(json.to_string().as_bytes());
    let windows = format!("\u{feff}{json:#}").replace('\n', "\r\n").replace(": 48", ": 48.0");
    assert!(cook(windows.as_bytes()) == plain);
    assert!(cook(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()) == plain);
}

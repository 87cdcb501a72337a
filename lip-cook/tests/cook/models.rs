//! Scenes, materials and animations, and what real exporters write.

use crate::{
    fixtures::{Gltf, data_uri, everything, swatch},
    gpu::texels,
    project::{Project, named, warnings},
};
use lip::{Ref, Storage};
use lip_assets::{
    Alpha, Animation, Extension, LightShape, Material, Model, Property, TextureFormat, Wrap,
};
use serde_json::{Value, json};

fn cooked(gltf: &Gltf) -> (Storage, Vec<String>) {
    let project = Project::new();
    let report = project.write("a.gltf", gltf.bytes()).cook();
    (project.storage(), warnings(&report).into_iter().map(Into::into).collect())
}

pub(crate) fn assert_is_everything(storage: &Storage, name: &str) {
    let model = named::<Model>(storage, name);
    let (body, eye) = (&model.nodes[0], &model.nodes[1]);
    assert_eq!(
        (&*body.name, &*body.extras, &*body.children),
        ("Body", r#"{"boss":null,"index":-1,"mass":2.0}"#, &[1][..])
    );
    assert_eq!(
        (eye.transform.translation, eye.transform.scale, eye.light, eye.camera),
        ([5., 6., 7.], [2.; 3], 0.into(), 0.into())
    );
    assert!(
        (eye.transform.rotation[2] - 0.5_f32.sqrt()).abs() < 1e-6
            && model.skins[0].joints[0].node == 1
    );
    assert_eq!(
        (model.lights[0].shape, model.lights[0].intensity),
        (LightShape::Spot { inner_angle: 0.0, outer_angle: 0.5 }, 40.0)
    );
    let channel = &storage[model.animations[0]].channels[0];
    assert_eq!(
        (channel.node, channel.property, &*channel.times, &*channel.values),
        (1, Property::Scale, &[0., 1.5][..], &[1., 1., 1., 2., 2., 2.][..])
    );

    let primitive = &storage[body.mesh].primitives[0];
    assert_eq!(
        (primitive.bounds.max, storage[primitive.geometry].vertex_count()),
        ([1., 1., 0.], 4)
    );
    let material = &storage[primitive.material];
    assert_eq!(
        (material.roughness, material.alpha, &*material.extras),
        (0.25, Alpha::Mask { cutoff: 0.5 }, r#"{"sound":"wood"}"#)
    );
    let color = material.base_color_texture.as_ref().unwrap();
    assert_eq!(
        (color.transform.scale, color.sampler.wrap),
        ([2., 3.], [Wrap::Repeat, Wrap::Clamp])
    );
    assert!(texels(storage, &storage[color.texture], 0)[0][0] >= 254);
    assert_eq!(
        material.extensions["KHR_materials_transmission.transmissionFactor"],
        Extension::Numbers([0.5].into())
    );
    let packed = material.occlusion_texture.as_ref().unwrap();
    assert_eq!(
        material.extensions["KHR_materials_transmission.transmissionTexture"],
        Extension::Texture(*packed)
    );
    assert_eq!(*model.textures, [color.texture, packed.texture]);
    assert_eq!(
        [color, packed].map(|it| storage[it.texture].layout.format),
        [TextureFormat::BC7_SRGB, TextureFormat::BC7]
    );
}

#[test]
fn every_kind_of_asset_keeps_its_values() {
    let (storage, warnings) = cooked(&everything());
    assert_is_everything(&storage, "a.gltf");
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn an_image_that_its_own_step_would_cook_wrongly_is_cooked_in_the_model_until_a_rule_says_what_it_is()
 {
    let mut gltf = Gltf::square();
    let map = gltf.texture("1234.png");
    gltf.material(json!({"normalTexture": map}));
    let project = Project::new();
    project.write("a.gltf", gltf.bytes()).write("1234.png", swatch(4, [128, 128, 255, 255]));
    for (settings, name, outputs) in
        [("", "a.gltf#Image0", 1), ("texture.usage = 'normal'", "1234.png", 2)]
    {
        project.rule("*.png", settings).cook();
        let storage = project.storage();
        let texture = named::<Material>(&storage, "a.gltf#Material0")
            .normal_texture
            .as_ref()
            .unwrap()
            .texture;
        assert_eq!(
            (texture, storage[texture].layout.format, project.outputs().len()),
            (Ref::named(name), TextureFormat::BC5, outputs)
        );
    }
}

#[test]
fn specular_and_glossiness_become_metalness_and_roughness() {
    let convert = |specular: Value| {
        let mut gltf = Gltf::square();
        // Gold, and a gloss of 0.8.
        gltf.texture(&data_uri(&swatch(4, [255, 226, 155, 204])));
        gltf.material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": specular}}));
        let storage = cooked(&gltf).0;
        (named::<Material>(&storage, "a.gltf#Material0").clone(), storage)
    };
    let (plastic, _) = convert(
        json!({"diffuseTexture": {"index": 0}, "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.75}),
    );
    assert!(
        plastic.metallic < 1e-3
            && plastic.roughness == 0.25
            && (plastic.base_color[0] - 1.0).abs() < 1e-3
    );
    assert_eq!(plastic.base_color_texture.as_ref().unwrap().texture, Ref::named("a.gltf#Image0"));

    let (gold, storage) =
        convert(json!({"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0}}));
    let [color, packed] = [gold.base_color_texture, gold.metallic_roughness_texture]
        .map(|it| texels(&storage, &storage[it.as_ref().unwrap().texture], 0)[0]);
    let is_near = |a: [u8; 4], b: [u8; 4]| a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2);
    assert!(
        is_near(color, [255, 226, 155, 255]) && is_near(packed, [255, 51, 255, 255]),
        "{color:?} {packed:?}"
    );
}

#[test]
fn what_exporters_write_and_engines_forgive_cooks_and_what_is_left_out_is_named() {
    let changed = |pointer: &str, value: Value| {
        let mut gltf = everything();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match gltf.0.pointer_mut(parent).unwrap() {
            Value::Array(elements) => elements.push(value),
            object => object[key] = value,
        }
        cooked(&gltf)
    };
    for (pointer, value, warning) in [
        ("/nodes/-", json!({"children": [0]}), ""),
        ("/nodes/-", Value::Null, ""),
        ("/nodes/1/mesh", json!(-1), ""),
        ("/scenes/-", json!({}), ""),
        ("/materials/0/normalTexture", json!({"index": -1}), ""),
        ("/meshes/0/primitives/0/attributes/NORMAL", json!(-1), ""),
        ("/nodes/1/matrix", json!([0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]), ""),
        (
            "/nodes/1/matrix",
            json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]),
            "nodes[1] loses the shear",
        ),
        ("/scenes/0/nodes/-", json!(1), "scenes[0] lists nodes that it has already"),
        ("/nodes/-", json!({"children": [1]}), "nodes[1] has several parents"),
        ("/meshes/0/weights", json!([1]), "meshes[0] has 1 weights for 0 morph targets"),
        (
            "/animations/0/channels/0/target",
            json!({"path": "pointer"}),
            "animations[0].channels[0] is left out",
        ),
        ("/animations/0/channels/0/target/path", json!("weights"), "nodes[1] has no morph targets"),
        ("/accessors/2/count", json!(0), "meshes[0].primitives[0] is left out"),
        ("/images/0/uri", json!("data:image/png;base64,iVBORw=="), "images[0] is left out: "),
        (
            "/images/-",
            json!({"uri": "unused.png"}),
            "images[2] is left out, since no material uses it",
        ),
        ("/nodes/0/extensions", json!({"ACME_fur": {}}), "the extension ACME_fur is left out"),
    ] {
        let (storage, warnings) = changed(pointer, value);
        assert!(
            warnings.len() == usize::from(!warning.is_empty())
                && warnings.concat().contains(warning),
            "{pointer}: {warnings:?}"
        );
        assert_eq!(*named::<Model>(&storage, "a.gltf").scenes[0].roots, [0], "{pointer}");
    }
}

#[test]
fn keys_that_go_backwards_are_sorted() {
    let mut gltf = everything();
    gltf.0["animations"][0]["samplers"][0]["input"] = gltf.floats(&[[2.], [1.]]).into();
    let (storage, warnings) = cooked(&gltf);
    let channel = &named::<Animation>(&storage, "a.gltf#Animation0").channels[0];
    assert!(
        *channel.times == [1., 2.]
            && channel.values[0] == 2.0
            && warnings[0].contains("go backwards")
    );
}

#[test]
fn a_model_that_stands_for_more_than_its_size_justifies_is_refused() {
    let mut gltf = Gltf::square();
    // Each pair of nodes is the parent of the next pair, so there are 2^40 paths.
    let pairs = (0..80).map(|it| json!({"children": [it / 2 * 2 + 2, it / 2 * 2 + 3]}));
    gltf.0["nodes"] = pairs.chain([json!({}), json!({})]).collect();
    assert!(Project::new().write("a.gltf", gltf.bytes()).failure().contains("over 64 MiB"));
}

#[test]
fn a_file_cannot_give_a_model_a_cycle_or_an_index_out_of_range() {
    let mut model = named::<Model>(&cooked(&everything()).0, "a.gltf").clone();
    for (children, cause) in [
        ([0], "the nodes have a cycle"),
        ([1], "node 1 has two parents"),
        ([2], "there is no node 2"),
    ] {
        model.nodes[1].children = children.into();
        assert_eq!(lip::to_bytes(&model).unwrap_err().kind().to_string(), cause);
    }
}

#[test]
fn the_matrix_of_a_transform_is_that_of_glam() {
    let rotation = glam::Quat::from_xyzw(1.0, -2.0, 3.0, 4.0).normalize();
    let (scale, translation) = ([2.0, -3.0, 5.0], [7.0, 8.0, 9.0]);
    let ours = lip_assets::Transform { translation, rotation: rotation.into(), scale }.matrix();
    let theirs =
        glam::Mat4::from_scale_rotation_translation(scale.into(), rotation, translation.into());
    assert!(glam::Mat4::from_cols_array(&ours).abs_diff_eq(theirs, 1e-5));
}

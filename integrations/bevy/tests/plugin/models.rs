//! Cooked models, held against what `bevy_gltf` makes of their sources.

use crate::{
    samples::{samples, try_load},
    support::*,
};
use bevy::{
    animation::AnimationTargetId,
    gltf::{
        GltfLoaderSettings, GltfMesh, GltfNode, GltfPlugin, GltfSkin,
        convert_coordinates::GltfConvertCoordinates,
    },
    mesh::{MeshVertexAttribute, VertexAttributeValues, VertexFormat, skinning::SkinnedMesh},
    prelude::*,
};
use bevy_lip::LipLoader;
use serde_json::json;
use std::collections::BTreeSet;

fn path_of<A: Asset>(handle: &Handle<A>) -> String {
    handle.path().map(ToString::to_string).unwrap_or_default()
}

/// Adding 0 turns -0 into 0.
fn rounded(numbers: impl IntoIterator<Item = f32>) -> Vec<f32> {
    numbers.into_iter().map(|it| (it * 200.0).round() / 200.0 + 0.0).collect()
}

fn corners(mesh: &Mesh) -> Vec<Vec3> {
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    match mesh.indices() {
        Some(indices) => indices.iter().map(|index| positions[index].into()).collect(),
        None => positions.iter().copied().map(Vec3::from).collect(),
    }
}

fn describe_material(app: &App, material: &StandardMaterial) -> Vec<String> {
    let field = |(index, value): (usize, &dyn PartialReflect)| {
        let value = match value.try_downcast_ref::<Option<Handle<Image>>>() {
            Some(image) => {
                format!("{:?}", image.as_ref().map(|it| (app.get(it).size(), &app.get(it).sampler)))
            }
            None => format!("{value:?}").replace("-0.0,", "0.0,").replace("-0.0)", "0.0)"),
        };
        format!("{}: {value}", material.name_at(index).unwrap())
    };
    let fields = (0..material.field_len()).map(|index| (index, material.field_at(index).unwrap()));
    fields.map(field).collect()
}

/// A line for each entity, in the order of the hierarchy.
fn describe_entity(app: &App, world: &World, entity: Entity, lines: &mut Vec<String>) {
    let components = world.inspect_entity(entity).unwrap().map(|it| it.type_id());
    let name = |entity| world.get::<Name>(entity).map(Name::as_str);
    let matrix = world.get::<Transform>(entity).map(|it| rounded(it.to_matrix().to_cols_array()));
    lines.push(format!(
        "{:?} {matrix:?} {:?}",
        name(entity),
        world.get::<AnimationTargetId>(entity)
    ));
    lines.push(format!("{:?} has {:?}", name(entity), BTreeSet::from_iter(components)));
    lines.extend(world.get::<Mesh3d>(entity).map(|it| path_of(it)));
    lines.extend(world.get::<Projection>(entity).map(|it| format!("{it:?}")));
    lines.extend(world.get::<DirectionalLight>(entity).map(|it| format!("{it:?}")));
    lines.extend(world.get::<MorphWeights>(entity).map(|it| format!("{:?}", it.weights())));
    if let Some(skin) = world.get::<SkinnedMesh>(entity) {
        lines.push(format!("{:?}", Vec::from_iter(skin.joints.iter().map(|&joint| name(joint)))));
        lines.push(format!("{:?}", &app.get(&skin.inverse_bindposes)[..]));
    }
    if let Some(material) = world.get::<MeshMaterial3d<StandardMaterial>>(entity) {
        lines.push(path_of(material));
        lines.extend(describe_material(app, app.get(material)));
    }
    for &child in world.get::<Children>(entity).into_iter().flatten() {
        describe_entity(app, world, child, lines);
    }
}

fn describe(app: &App, model: &Handle<Gltf>) -> Vec<String> {
    fn names<A: Asset>(map: &bevy::platform::collections::HashMap<Box<str>, Handle<A>>) -> String {
        format!("{:?}", BTreeSet::from_iter(map.iter().map(|(name, it)| (name, path_of(it)))))
    }
    let model = app.get(model);
    let mut lines =
        vec![names(&model.named_scenes), names(&model.named_meshes), names(&model.named_materials)];
    lines.extend([
        names(&model.named_nodes),
        names(&model.named_skins),
        names(&model.named_animations),
    ]);
    lines.extend(model.default_scene.iter().map(path_of));
    for GltfNode { name, children, is_animation_root, .. } in
        model.nodes.iter().map(|it| app.get(it))
    {
        lines.push(format!(
            "{name} {is_animation_root} {:?}",
            Vec::from_iter(children.iter().map(path_of))
        ));
    }
    let skins = model.skins.iter().map(|it| app.get(it));
    lines.extend(BTreeSet::from_iter(
        skins.map(|it: &GltfSkin| format!("{} {}", it.name, it.joints.len())),
    ));
    for primitive in model.meshes.iter().flat_map(|it| &app.get::<GltfMesh>(it).primitives) {
        let mesh = app.get(&primitive.mesh);
        let corners = corners(mesh);
        let area: f32 =
            corners.as_chunks().0.iter().map(|&[a, b, c]| Triangle3d::new(a, b, c).area()).sum();
        let attributes = Vec::from_iter(mesh.attributes().map(|(it, _)| (it.name, it.format)));
        lines.push(format!(
            "{} {attributes:?} {area:.2e} {:?}",
            primitive.name,
            mesh.morph_target_names()
        ));
    }
    for clip in model.animations.iter().map(|it| app.get(it)) {
        let curves =
            BTreeSet::from_iter(clip.curves().iter().map(|(target, it)| (*target, it.len())));
        lines.push(format!("{} {curves:?}", clip.duration()));
    }
    for WorldAsset { world } in model.scenes.iter().map(|it| app.get(it)) {
        let mut tops = world.try_query_filtered::<Entity, With<Name>>().unwrap();
        let top = tops.iter(world).find(|&it| world.get::<ChildOf>(it).is_none()).unwrap();
        describe_entity(app, world, top, &mut lines);
    }
    lines
}

#[test]
fn each_sample_has_the_assets_labels_and_entities_that_bevy_gltf_gives_it() {
    let Some(samples) = samples() else { return };
    let (mut ours, mut theirs) = (app(samples.plugin()), samples.plain_app());
    let (mut unlike, mut only_ours) = (Vec::new(), Vec::new());
    for path in &samples.models {
        let cooked = ours.load::<Gltf>(path);
        let Some(source) = try_load(&mut theirs, path) else {
            only_ours.push(path.split('/').next().unwrap());
            continue;
        };
        let (found, expected) = (describe(&ours, &cooked), describe(&theirs, &source));
        if let Some(pair) = found.iter().zip(&expected).find(|(found, expected)| found != expected)
        {
            println!("{path}:\n  {}\n  {}", pair.0, pair.1);
        }
        if found != expected {
            unlike.push(path.split('/').next().unwrap());
        }
    }
    let quantized_or_compressed =
        ["AnimatedMorphCube", "FoxMeshopt", "OrientationTestNormalized", "RiggedFigureDraco"];
    only_ours.retain(|name| !quantized_or_compressed.contains(name));
    assert_eq!(only_ours, ["MeshPrimitiveModes"]);
    // `bevy_gltf` draws one instance only.
    assert_eq!(unlike, ["SimpleInstancing"]);
}

#[test]
fn several_labels_of_one_model_load_at_once() {
    let Some(samples) = samples() else { return };
    let mut app = app(samples.plugin());
    let (server, path) = (app.server(), "Fox/Fox.glb");
    let scene: Handle<WorldAsset> = server.load(GltfAssetLabel::Scene(0).from_asset(path));
    let run: Handle<AnimationClip> = server.load(GltfAssetLabel::Animation(2).from_asset(path));
    let fur: Handle<Image> = server.load(GltfAssetLabel::Texture(0).from_asset(path));
    let material: Handle<StandardMaterial> = server.load("Fox/Fox.glb#Material0/std");
    for asset in
        [scene.id().untyped(), run.id().untyped(), fur.id().untyped(), material.id().untyped()]
    {
        app.wait(asset).unwrap();
    }
    assert_eq!(app.get(&fur).size(), UVec2::splat(1024));
    assert_eq!(app.get(&material).base_color_texture, Some(fur));

    app.world_mut().spawn(WorldAssetRoot(scene));
    app.run_until(|world| {
        world.query::<&SkinnedMesh>().iter(world).any(|skin| skin.joints.len() == 24)
    });
    app.run_until(|world| world.resource::<LipLoader>().storage().is_empty());
}

#[test]
fn settings_turn_a_model_and_leave_parts_out_as_in_bevy_gltf() {
    let Some(samples) = samples() else { return };
    let (mut ours, mut theirs) = (app(samples.plugin()), samples.plain_app());
    let set = |it: &mut GltfLoaderSettings| {
        it.convert_coordinates =
            Some(GltfConvertCoordinates { rotate_scene_entity: true, rotate_meshes: true });
        it.load_cameras = false;
        it.load_animations = false;
        it.override_sampler = true;
    };
    for path in ["Fox/Fox.glb", "Cameras/Cameras.gltf"] {
        let [found, expected] = [&mut ours, &mut theirs].map(|app| {
            let model = app.server().load_builder().with_settings(set).load(path);
            app.wait(&model).unwrap();
            let mesh = app.get(&app.get(&app.get::<Gltf>(&model).meshes[0]).primitives[0].mesh);
            (describe(app, &model), corners(mesh).into_iter().reduce(Vec3::min))
        });
        assert_eq!(found, expected);
    }
}

#[test]
fn labels_count_as_in_the_source_where_the_cooked_model_has_fewer_parts() {
    let project = Project::new();
    // As a normal map, the image needs a texture of the model's own.
    project.image("art/bumps.png", 8, |_, _| [128, 128, 255, 255]).square(
        "art/a.gltf",
        "bumps.png",
        |gltf| {
            gltf["samplers"] = json!([{ "wrapS": 33071 }]);
            gltf["textures"] = json!([{ "source": 0 }, { "source": 0, "sampler": 0 }]);
            gltf["materials"] = json!([{ "normalTexture": { "index": 1 } }]);
            let primitives = gltf["meshes"][0]["primitives"].as_array_mut().unwrap();
            primitives.insert(0, json!({ "attributes": { "TEXCOORD_0": 1 } }));
        },
    );
    let mut app = app(project.cook().pack());
    let bumps = app.load::<Image>("a.gltf#Texture1");
    let bevy::image::ImageSampler::Descriptor(sampler) = &app.get(&bumps).sampler else { panic!() };
    assert_eq!(sampler.address_mode_u, bevy::image::ImageAddressMode::ClampToEdge);
    let mesh = app.load::<Mesh>("a.gltf#Mesh0/Primitive1");
    assert_eq!(app.get(&mesh).indices().unwrap().len(), 6);
}

#[test]
fn a_games_own_vertex_attribute_arrives() {
    const WIND: MeshVertexAttribute =
        MeshVertexAttribute::new("Wind", 1234, VertexFormat::Float32x2);
    let project = Project::new();
    project.image("art/a.png", 4, noise);
    project.square("art/a.gltf", "a.png", |gltf| {
        gltf["meshes"][0]["primitives"][0]["attributes"]["_WIND"] = 1.into()
    });
    let gltf = GltfPlugin::default().add_custom_vertex_attribute("WIND", WIND);
    let mut app = App::new();
    app.add_plugins((project.cook().pack(), plugins(default()).set(gltf)));
    let mut app = start(app);
    let mesh = app.load::<Mesh>("a.gltf#Mesh0/Primitive0");
    let wind: &VertexAttributeValues = app.get(&mesh).attribute(WIND).unwrap();
    assert_eq!(wind, app.get(&mesh).attribute(Mesh::ATTRIBUTE_UV_0).unwrap());
}

#[test]
fn a_new_cook_reloads_a_spawned_scene() {
    let project = Project::new();
    project.image("art/a.png", 4, noise).square("art/a.gltf", "a.png", |_| ()).cook();
    let mut app = app_with(project.plugin("assets"), watching());
    let scene = app.load("a.gltf#Scene0");
    app.world_mut().spawn(WorldAssetRoot(scene));
    let has = |name: &'static str| {
        move |world: &mut World| world.query::<&Name>().iter(world).any(|it| it.as_str() == name)
    };
    app.run_until(has("GltfNode0"));
    project.square("art/a.gltf", "a.png", |gltf| gltf["nodes"][0]["name"] = "Door".into()).cook();
    app.run_until(has("Door"));
    assert!(!has("GltfNode0")(app.world_mut()));
}

#[test]
fn all_samples_load_at_once_through_little_memory() {
    let Some(samples) = samples() else { return };
    let mut app = app(samples.plugin().staging_memory(3 << 20).item_memory(1 << 20));
    let models: Vec<Handle<Gltf>> =
        samples.models.iter().map(|it| app.server().load(it.clone())).collect();
    for model in &models {
        assert_eq!(app.wait(model), Ok(()));
    }
}

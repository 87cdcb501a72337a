//! Real models and textures, which are cooked, packed and loaded.

use crate::{
    geometry::corners,
    gpu::{Gpu, psnr, texels},
    project::{Project, named, sound},
};
use dot_vox::SceneNode;
use lip::{MemoryClass, Ref, Storage, storage::Pool};
use lip_assets::{
    Geometry, Mesh, MipStreamer, Model, Semantic, Texture, TextureFormat, VoxelScene,
};
use lip_cook::{Cooker, Report, SingleFile};
use lip_stream::{Loader, Mount, Priority};
use std::path::Path;

fn cook(source: &Path) -> (Project, Report) {
    let project = Project::new();
    let report = sound(Cooker::new(source, project.path("out")).cook().unwrap());
    (project, report)
}

fn single(path: &Path, settings: &str) -> Storage {
    let unit = SingleFile::new(path).name("m").settings(settings).cook().unwrap().unit;
    let mut storage = Storage::with_capacity(64 << 20);
    storage.load_bytes(&unit.into_bytes().unwrap()).unwrap();
    storage
}

#[test]
fn every_gltf_sample_cooks_packs_and_streams_with_all_its_mips() {
    let Some(data) = lip_testing::sample("gltf") else { return };
    let (project, report) = cook(&data);
    lip_pack::FolderPacker::new().pack(project.path("out"), project.path("game.lipa")).unwrap();
    let storage =
        Storage::new(Pool::compacting(8 << 20), [(MemoryClass::Gpu, Pool::compacting(16 << 20))]);
    let (mut loader, mut gpu) = (Loader::new(storage.unwrap()).unwrap(), Gpu::default());
    loader.mount(Mount::open(project.path("game.lipa")).unwrap());
    let mut streamer = MipStreamer::new(&mut loader, u64::MAX).unwrap();
    let models = loader.mounted::<Model>();
    let expected: serde_json::Map<_, _> =
        serde_json::from_slice(&std::fs::read(data.join("expected.json")).unwrap()).unwrap();
    assert_eq!(models.len(), expected.len());
    let all = loader.load_all(models.iter().map(|it| it.id), Priority::Normal);
    for _ in 0..2 {
        gpu.textures.keys().for_each(|&texture| streamer.appears(texture, 1e6));
        streamer.finish(&mut loader, &mut gpu, |_, _| Ok::<_, ()>(())).unwrap();
    }
    assert!(
        all.is_ready()
            && gpu.textures.len() > 30
            && gpu.textures.values().all(|it| it.shown == Some(0))
    );

    let storage = project.storage();
    for step in report.steps.iter().filter(|it| storage.contains(Ref::<Texture>::named(&it.source)))
    {
        let (texture, source) = (
            named::<Texture>(&storage, &step.source),
            image::open(data.join(&step.source)).unwrap().into_rgba8(),
        );
        let channels = if texture.layout.format == TextureFormat::BC5 { 2 } else { 4 };
        let quality = psnr(&texels(&storage, texture, 0), source.as_chunks().0, channels);
        assert!(quality > 35.0, "{}: {quality}", step.source);
    }
}

fn all_corners(storage: &Storage, semantic: &Semantic) -> Vec<Vec<f64>> {
    let primitive = &named::<Mesh>(storage, "m#Mesh0").primitives[0];
    corners(primitive, &storage[primitive.geometry], semantic.clone())
}

#[test]
fn draco_and_meshopt_give_the_models_that_they_were_made_from() {
    let Some(data) = lip_testing::sample("gltf") else { return };
    let [plain, draco] = ["RiggedFigure", "RiggedFigureDraco"]
        .map(|it| single(&data.join(it).join("RiggedFigure.gltf"), ""));
    let points = |storage| {
        let [positions, joints] =
            [Semantic::Position, Semantic::Joints(0)].map(|it| all_corners(storage, &it));
        Vec::from_iter(positions.into_iter().zip(joints))
    };
    let (expected, found) = (points(&plain), points(&draco));
    let is_near = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 2e-3);
    assert!(
        found.len() == expected.len()
            && found
                .iter()
                .all(|it| expected.iter().any(|own| is_near(&it.0, &own.0) && it.1[0] == own.1[0]))
    );

    // Its positions are on a grid, and its skin scales them back.
    let [plain, meshopt] =
        ["Fox", "FoxMeshopt"].map(|it| single(&data.join(it).join("Fox.glb"), ""));
    let proportions = |storage| {
        let bounds = named::<Mesh>(storage, "m#Mesh0").primitives[0].bounds;
        [0, 1].map(|axis| {
            f64::from((bounds.max[axis] - bounds.min[axis]) / (bounds.max[2] - bounds.min[2]))
        })
    };
    assert!(is_near(&proportions(&plain), &proportions(&meshopt)));
    assert_eq!(
        all_corners(&plain, &Semantic::Position).len(),
        all_corners(&meshopt, &Semantic::Position).len()
    );
    let rotations = meshopt
        .iter::<lip_assets::Animation>()
        .flat_map(|it| &it.1.channels)
        .filter(|it| it.property == lip_assets::Property::Rotation);
    assert!(
        rotations.flat_map(|it| it.values.chunks(4)).all(|it| (it
            .iter()
            .map(|it| it * it)
            .sum::<f32>()
            - 1.0)
            .abs()
            < 1e-2)
    );
}

#[test]
fn generated_tangents_agree_with_those_that_an_exporter_has_written() {
    let Some(path) = lip_testing::sample("gltf/AlphaBlendModeTest/AlphaBlendModeTest.gltf") else {
        return;
    };
    let project = Project::new();
    let text = std::fs::read_to_string(&path).unwrap().replace("\"TANGENT\"", "\"_AUTHORED\"");
    let mut json: serde_json::Value = serde_json::from_str(&text).unwrap();
    json["buffers"][0]["uri"] =
        std::path::absolute(path.with_extension("bin")).unwrap().to_str().into();
    json["materials"].as_array_mut().unwrap().fill(serde_json::json!({}));
    project.write("a.gltf", json.to_string()).rule("*", "gltf.tangents = 'always'").cook();
    let (storage, mut compared) = (project.storage(), 0);
    for (_, geometry) in storage.iter::<Geometry>() {
        let Some(authored) = geometry.attribute(&Semantic::Custom("_AUTHORED".into())) else {
            continue;
        };
        for (own, authored) in geometry
            .attribute(&Semantic::Tangent)
            .unwrap()
            .values()
            .chunks(4)
            .zip(authored.values().chunks(4))
        {
            assert!(
                own.iter().zip(authored).all(|(a, b)| (a - b).abs() < 0.05),
                "{own:?} {authored:?}"
            );
            compared += 1;
        }
    }
    assert!(compared > 20);
}

#[test]
fn every_vox_sample_has_a_place_for_each_shape_of_its_graph() {
    let Some(data) = lip_testing::sample("vox") else { return };
    let (project, report) = cook(&data);
    lip_pack::FolderPacker::new().pack(project.path("out"), project.path("game.lipa")).unwrap();
    let storage = project.storage();
    for step in report.steps.iter().filter(|it| it.source.ends_with(".vox")) {
        let file = dot_vox::load_bytes(&std::fs::read(data.join(&step.source)).unwrap()).unwrap();
        let is_shape = |node: u32| matches!(file.scenes[node as usize], SceneNode::Shape { .. });
        let shapes = file
            .scenes
            .iter()
            .filter(|it| matches!(it, SceneNode::Transform { child, .. } if is_shape(*child)))
            .count();
        let scene = named::<VoxelScene>(&storage, &step.source);
        assert_eq!(
            (scene.instances.len(), &step.warnings),
            (shapes.max(file.models.len()), &vec![]),
            "{}",
            step.source
        );
    }
}

//! The sample models: cooked, as they are, and as glTF with the cooker's tangents and KTX2 textures.

use crate::{ROUNDS, judge, median, milliseconds_since, prepared, wait_for};
use bevy::{
    image::{CompressedImageFormatSupport, CompressedImageFormats},
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    winit::WinitPlugin,
};
use bevy_lip::LipPlugin;
use lip_cook::Cooker;
use lip_pack::FolderPacker;
use std::{
    env,
    path::{Path, PathBuf},
    time::Instant,
};

#[derive(Clone, Copy)]
enum Source<'a> {
    Archive(&'a Path),
    Folder(&'a Path),
}

/// All of Bevy but a window and a GPU, and the milliseconds that opening the source has taken.
fn app(source: Source) -> (App, f64) {
    let (mut app, mut assets, start) = (App::new(), AssetPlugin::default(), Instant::now());
    match source {
        Source::Archive(path) => _ = app.add_plugins(LipPlugin::new(path.display().to_string())),
        Source::Folder(path) => assets.file_path = path.display().to_string(),
    }
    let opening = milliseconds_since(start);
    let render_creation = WgpuSettings { backends: None, ..default() }.into();
    let plugins = DefaultPlugins.set(RenderPlugin { render_creation, ..default() }).set(assets);
    app.add_plugins(plugins.disable::<WinitPlugin>().disable::<LogPlugin>());
    app.insert_resource(CompressedImageFormatSupport(CompressedImageFormats::BC));
    app.finish();
    app.cleanup();
    // Bevy's own shaders load first.
    for _ in 0..50 {
        std::thread::sleep(crate::PAUSE);
        app.update();
    }
    (app, opening)
}

fn load(app: &App, model: &str) -> Handle<Gltf> {
    app.world().resource::<AssetServer>().load(PathBuf::from(model))
}

/// The bytes that the renderer would upload: of textures, and of meshes.
fn gpu_bytes(app: &App) -> [usize; 2] {
    let images = app.world().resource::<Assets<Image>>().iter();
    let meshes = app.world().resource::<Assets<Mesh>>().iter();
    let mesh_size = |mesh: &Mesh| {
        let morphs = mesh.morph_targets().map_or(0, |it| size_of_val(&it[..]));
        mesh.get_vertex_buffer_size()
            + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len)
            + morphs
    };
    [
        images.filter_map(|(_, it)| it.data.as_ref().map(Vec::len)).sum(),
        meshes.map(|(_, it)| mesh_size(it)).sum(),
    ]
}

/// The milliseconds until all models are loaded with their dependencies, and their GPU bytes.
fn time(source: Source, models: &[String]) -> (f64, [usize; 2]) {
    let (mut app, opening) = app(source);
    let (before, start) = (gpu_bytes(&app), Instant::now());
    let handles = Vec::from_iter(models.iter().map(|model| load(&app, model)));
    assert_eq!(wait_for(&mut app, &handles), 0);
    let time = opening + milliseconds_since(start);
    // Images that nothing uses go in the next frames.
    (0..3).for_each(|_| app.update());
    let after = gpu_bytes(&app);
    (time, [0, 1].map(|kind| after[kind] - before[kind]))
}

pub(crate) fn compare() -> Result<bool> {
    let art = env::var_os("LIP_MODELS").map(PathBuf::from).or_else(|| lip_testing::sample("gltf"));
    let Some(art) = art.map(|it| it.canonicalize()).transpose()? else { return Ok(true) };
    let work = tempfile::tempdir()?;
    let [cooked, archive, prepared] =
        ["cooked", "models.lipa", "prepared"].map(|it| work.path().join(it));
    let report = Cooker::new(&art, &cooked).cook()?;
    FolderPacker::new().pack(&cooked, &archive)?;

    let mut models = Vec::from_iter(report.steps.into_iter().map(|step| step.source));
    models.retain(|name| name.ends_with(".gltf") || name.ends_with(".glb"));
    let (all, mut plain) = (models.len(), app(Source::Folder(&art)).0);
    models.retain(|model| {
        let handle = load(&plain, model);
        wait_for(&mut plain, [&handle]) == 0
    });
    drop(plain);
    let mut lip = app(Source::Archive(&archive)).0;
    for model in &models {
        let handle = load(&lip, model);
        assert_eq!(wait_for(&mut lip, [&handle]), 0, "{model}");
        prepared::write(lip.world(), &handle, &art, &prepared, model)?;
    }
    drop(lip);

    let ways = [
        ("LIP", Source::Archive(&archive)),
        ("`bevy_gltf`", Source::Folder(&art)),
        ("`bevy_gltf`, with tangents and KTX2 made beforehand", Source::Folder(&prepared)),
    ];
    let mut samples = ways.map(|_| (Vec::new(), [0; 2]));
    for _ in 0..ROUNDS {
        for ((_, source), (times, bytes)) in ways.iter().zip(&mut samples) {
            let (milliseconds, gpu_bytes) = time(*source, &models);
            times.push(milliseconds);
            *bytes = gpu_bytes;
        }
    }
    let results = samples.map(|(times, bytes)| (median(times), bytes.map(|it| it as f64 / 1e6)));
    println!(
        "\n| {} of {all} models with | Time | Times LIP's | Textures on the GPU | Meshes |",
        models.len()
    );
    println!("| --- | ---: | ---: | ---: | ---: |");
    for ((name, _), (time, [textures, meshes])) in ways.iter().zip(results) {
        println!(
            "| {name} | {time:.1} ms | {:.2} | {textures:.1} MB | {meshes:.1} MB |",
            time / results[0].0
        );
    }
    Ok(judge("Against bevy_gltf", results[1].0 / results[0].0, 5.0))
}

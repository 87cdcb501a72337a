//! An asset that cannot load fails alone, through Bevy's events, with LIP's message.

use crate::{
    items::{Level, quarry},
    support::*,
};
use bevy::{
    asset::{AssetLoadError, AssetLoadFailedEvent, AssetMetaCheck, io::AssetReaderError},
    image::{CompressedImageFormatSupport, CompressedImageFormats},
    prelude::*,
};
use bevy_lip::prelude::*;
use lip::{Array, Lip, Str, Target, value::UnitReader};
use std::fs;

/// The error in the one event that loading `path` gives.
fn event_for<A: Asset>(app: &mut App, path: &'static str) -> AssetLoadError {
    let (handle, mut events) = (app.server().load::<A>(path), Vec::new());
    app.run_until(|world| {
        events.extend(world.resource_mut::<Messages<AssetLoadFailedEvent<A>>>().drain());
        !events.is_empty()
    });
    assert_eq!(Vec::from_iter(events.iter().map(|it| it.id)), [handle.id()]);
    events.remove(0).error
}

#[track_caller]
fn assert_says(error: impl ToString, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

/// Flips a bit within the first place of the file that has `bytes`.
fn damage(project: &Project, file: &str, bytes: &[u8]) {
    let mut content = fs::read(project.path(file)).unwrap();
    let place = content.windows(bytes.len()).position(|it| it == bytes).unwrap();
    content[place] ^= 1;
    project.write(file, content);
}

#[test]
fn a_missing_file_is_not_found_and_gets_the_nearest_name() {
    let project = Project::new();
    let mut app = app(project.write("assets/notes/wall.txt", "here").pack());
    let error = event_for::<Note>(&mut app, "notes/wal.txt");
    assert!(matches!(error, AssetLoadError::AssetReaderError(AssetReaderError::NotFound(_))));
    assert_says(error, &["notes/wal.txt is in no mount\n  the nearest name is \"notes/wall.txt\""]);
    assert_eq!(app.note("notes/wall.txt"), "here");
}

#[test]
fn a_missing_archive_is_named_by_each_asset_that_it_would_have_had() {
    let mut app = app(Project::new().plugin("gone.lipa"));
    assert_says(event_for::<Note>(&mut app, "a.txt"), &["a mount is missing", "gone.lipa"]);
}

#[test]
fn a_damaged_file_fails_beside_its_neighbours() {
    let project = Project::new();
    let lip = project.write("assets/a.txt", "first").write("assets/b.txt", "second").pack();
    damage(&project, "game.lipa", b"second");
    let mut app = app(lip);
    assert_says(event_for::<Note>(&mut app, "b.txt"), &["b.txt", "checksum"]);
    assert_eq!(app.note("a.txt"), "first");
}

#[test]
fn a_damaged_texture_fails_and_the_model_that_uses_it_loads() {
    let project = Project::new();
    project.write("art/lip-cook.toml", format!("{PLAIN}unit.compression = \"none\""));
    project.image("art/wall.png", 16, noise).square("art/house.gltf", "wall.png", |_| ());
    let lip = project.cook().pack();
    damage(&project, "game.lipa", [noise(5, 5), noise(6, 5)].as_flattened());
    let mut app = app(lip);
    assert_says(event_for::<Image>(&mut app, "wall.png"), &["wall.png", "checksum"]);

    let house = app.server().load::<WorldAsset>("house.gltf#Scene0");
    assert_says(app.wait(&house).unwrap_err(), &["wall.png", "checksum"]);
    assert!(app.server().is_loaded(&house));
}

#[test]
fn an_outdated_item_says_which_member_differs() {
    /// The golden file's has `points: Array<[u32; 3]>`.
    #[derive(Lip)]
    #[lip(item)]
    #[repr(C)]
    struct Valley {
        points: Array<[f32; 3]>,
        flags: Array<u64>,
        signs: Array<Str>,
    }
    let project = quarry();
    let mut old = UnitReader::open("../../tests/golden/v1-additions/fastest.lip").unwrap();
    old.to_target(Target::HOST).unwrap().save(project.path("assets/valleys.lip")).unwrap();
    let mut app = app(project.plugin("assets"));
    app.init_item::<Level>().init_item::<Valley>();
    assert_says(
        event_for::<InPlace<Valley>>(&mut app, "7"),
        &["another version", "Valley.points", "u32"],
    );
    app.load::<InPlace<Level>>("levels/quarry");
    assert_says(event_for::<InPlace<Valley>>(&mut app, "levels/empty"), &["levels/empty", "Level"]);
}

#[test]
fn a_model_that_cannot_fit_names_the_setting_to_raise() {
    let project = Project::new();
    project.image("art/a.png", 4, noise).square("art/a.gltf", "a.png", |_| ());
    let mut app = app(project.cook().pack().staging_memory(256));
    assert_says(event_for::<Gltf>(&mut app, "a.gltf"), &["a.gltf", "LipPlugin::staging_memory"]);
}

#[test]
fn a_format_that_the_gpu_lacks_names_the_option_to_cook_with() {
    let project = Project::new();
    let mut app = App::new();
    app.add_plugins((project.image("art/a.png", 4, noise).cook().pack(), plugins(default())));
    app.insert_resource(CompressedImageFormatSupport(CompressedImageFormats::ASTC_LDR));
    assert_says(event_for::<Image>(&mut start(app), "a.png"), &["Bc7", "--textures"]);
}

#[test]
fn another_loader_is_told_why_a_cooked_file_has_no_bytes() {
    let project = Project::new();
    let lip = project.image("art/a.png", 4, noise).cook().pack();
    let mut app = app_with(lip, AssetPlugin { meta_check: AssetMetaCheck::Never, ..default() });
    assert_says(event_for::<Image>(&mut app, "a.png"), &["a.png is cooked", "meta_check"]);
}

#[test]
fn a_scene_that_is_too_deep_is_refused() {
    let project = Project::new();
    project.image("art/a.png", 4, noise).square("art/a.gltf", "a.png", |gltf| {
        let chain = (1..=1024).map(|child| serde_json::json!({ "children": [child] }));
        gltf["nodes"] = chain.chain([serde_json::json!({})]).collect();
    });
    assert_says(event_for::<Gltf>(&mut app(project.cook().pack()), "a.gltf"), &["1024 levels"]);
}

#[test]
fn a_model_with_a_null_part_fails() {
    let project = Project::new();
    let mut unit = lip::UnitWriter::new(Target::HOST);
    unit.add("odd.glb", &lip_assets::Model { meshes: [lip::Ref::NULL].into(), ..default() })
        .unwrap();
    unit.save(project.path("assets/odd.lip")).unwrap();
    assert_says(event_for::<Gltf>(&mut app(project.pack()), "odd.glb"), &["null mesh"]);
}

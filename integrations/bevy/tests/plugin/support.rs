//! Apps, and projects on disk for them to load.

use bevy::{
    asset::{AssetLoader, LoadContext, RecursiveDependencyLoadState, UntypedAssetId, io::Reader},
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    winit::WinitPlugin,
};
use bevy_lip::LipPlugin;
use lip_cook::Cooker;
use lip_pack::FolderPacker;
use lip_stream::Archive;
use serde_json::{Value, json};
use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A text file, which starts with the asset's setting. `include PATH` stands for that file,
/// which the loader blocks its thread for, as some third-party loaders do.
#[derive(Asset, TypePath, Debug)]
pub(crate) struct Note(pub(crate) String);

#[derive(TypePath)]
struct NoteLoader;

impl AssetLoader for NoteLoader {
    type Asset = Note;
    type Settings = String;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        prefix: &String,
        context: &mut LoadContext<'_>,
    ) -> Result<Note> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        if let Some(path) = bytes.strip_prefix(b"include ") {
            bytes =
                bevy::tasks::block_on(context.read_asset_bytes(String::from_utf8(path.into())?))?;
        }
        Ok(Note(prefix.clone() + str::from_utf8(&bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        &["txt"]
    }
}

/// All of Bevy but a window and a GPU.
pub(crate) fn plugins(assets: AssetPlugin) -> impl PluginGroup {
    let render_creation = WgpuSettings { backends: None, ..default() }.into();
    let plugins = DefaultPlugins.set(RenderPlugin { render_creation, ..default() }).set(assets);
    plugins.disable::<WinitPlugin>().disable::<LogPlugin>()
}

pub(crate) fn start(mut app: App) -> App {
    app.init_asset::<Note>().register_asset_loader(NoteLoader);
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        std::thread::yield_now();
    }
    app.finish();
    app.cleanup();
    app
}

pub(crate) fn app_with(lip: LipPlugin, assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((lip, plugins(assets)));
    start(app)
}

pub(crate) fn app(lip: LipPlugin) -> App {
    app_with(lip, default())
}

pub(crate) fn watching() -> AssetPlugin {
    AssetPlugin { watch_for_changes_override: Some(true), ..default() }
}

pub(crate) fn text(path: &Path) -> String {
    path.to_str().unwrap().into()
}

pub(crate) trait Game {
    fn server(&self) -> AssetServer;
    #[track_caller]
    fn run_until(&mut self, is_done: impl FnMut(&mut World) -> bool);
    /// Updates until the asset is loaded with its dependencies, or gives the message of its failure.
    fn wait(&mut self, asset: impl Into<UntypedAssetId>) -> Result<(), String>;
    #[track_caller]
    fn load<A: Asset>(&mut self, path: &str) -> Handle<A>;
    #[track_caller]
    fn failure<A: Asset>(&mut self, path: &str) -> String;
    #[track_caller]
    fn get<A: Asset>(&self, handle: &Handle<A>) -> &A;
    #[track_caller]
    fn note(&mut self, path: &str) -> String;
}

impl Game for App {
    fn server(&self) -> AssetServer {
        self.world().resource::<AssetServer>().clone()
    }

    fn run_until(&mut self, mut is_done: impl FnMut(&mut World) -> bool) {
        let start = Instant::now();
        while !is_done(self.world_mut()) {
            assert!(start.elapsed() < PATIENCE, "it has not happened");
            self.update();
        }
    }

    fn wait(&mut self, asset: impl Into<UntypedAssetId>) -> Result<(), String> {
        let (id, server) = (asset.into(), self.server());
        self.run_until(|_| !server.recursive_dependency_load_state(id).is_loading());
        match server.recursive_dependency_load_state(id) {
            RecursiveDependencyLoadState::Failed(error) => Err(error.to_string()),
            _ => Ok(()),
        }
    }

    fn load<A: Asset>(&mut self, path: &str) -> Handle<A> {
        let handle = self.server().load(path.to_owned());
        self.wait(&handle).unwrap();
        handle
    }

    fn failure<A: Asset>(&mut self, path: &str) -> String {
        let handle = self.server().load::<A>(path.to_owned());
        self.wait(&handle).unwrap_err()
    }

    fn get<A: Asset>(&self, handle: &Handle<A>) -> &A {
        self.world().resource::<Assets<A>>().get(handle).unwrap()
    }

    fn note(&mut self, path: &str) -> String {
        let handle = self.load::<Note>(path);
        self.get(&handle).0.clone()
    }
}

/// A folder with `art`, which cooks to `assets`, which packs to `game.lipa`.
pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn plugin(&self, name: &str) -> LipPlugin {
        LipPlugin::new(text(&self.path(name)))
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub(crate) fn image(
        &self,
        name: &str,
        side: u32,
        texel: impl Fn(u32, u32) -> [u8; 4],
    ) -> &Self {
        image::RgbaImage::from_fn(side, side, |x, y| texel(x, y).into())
            .save(self.path(name))
            .unwrap();
        self
    }

    /// A square of 2 m that faces +Z, with `image` on it. `edit` may change the file's JSON.
    pub(crate) fn square(&self, name: &str, image: &str, edit: impl FnOnce(&mut Value)) -> &Self {
        let corners = [[-1., 1.], [-1., -1.], [1., -1.], [-1., 1.], [1., -1.], [1., 1_f32]];
        let positions = corners.iter().flat_map(|&[x, y]| [x, y, 0.0]);
        let uvs = corners.iter().flat_map(|&[x, y]| [0.5 + x / 2.0, 0.5 - y / 2.0]);
        let buffer = Path::new(name).with_extension("bin");
        self.write(&text(&buffer), Vec::from_iter(positions.chain(uvs).flat_map(f32::to_le_bytes)));
        let mut gltf = json!({
            "asset": { "version": "2.0" },
            "buffers": [{ "uri": buffer.file_name().unwrap().to_str(), "byteLength": 120 }],
            "bufferViews": [{ "buffer": 0, "byteLength": 120 }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0] },
                { "bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 6, "type": "VEC2" },
            ],
            "images": [{ "uri": image }],
            "textures": [{ "source": 0 }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "extensions": { "KHR_materials_unlit": {} } }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
            "nodes": [{ "mesh": 0 }],
            "scenes": [{ "nodes": [0] }],
        });
        edit(&mut gltf);
        self.write(name, gltf.to_string())
    }

    pub(crate) fn cook(&self) -> &Self {
        self.cook_from(&self.path("art"))
    }

    pub(crate) fn cook_from(&self, art: &Path) -> &Self {
        let report = Cooker::new(art, self.path("assets")).cook().unwrap();
        assert_eq!(Vec::from_iter(report.failures()), []);
        self
    }

    pub(crate) fn pack(&self) -> LipPlugin {
        FolderPacker::new().pack(self.path("assets"), self.path("game.lipa")).unwrap();
        self.plugin("game.lipa")
    }

    pub(crate) fn pack_patch(&self, name: &str) -> String {
        let base = Archive::open(self.path("game.lipa")).unwrap();
        FolderPacker::new().base(&base).pack(self.path("assets"), self.path(name)).unwrap();
        text(&self.path(name))
    }
}

/// A rule that keeps all texels as they are.
pub(crate) const PLAIN: &str = "[[rule]]\nfiles = \"*\"\ntexture.format = \"plain\"\n";

/// Texels that no two places of a small image share, and that do not compress.
pub(crate) fn noise(x: u32, y: u32) -> [u8; 4] {
    let [red, green, blue, ..] =
        fastrand::Rng::with_seed(u64::from(x) << 32 | u64::from(y)).u64(..).to_le_bytes();
    [red, green, blue, 255]
}

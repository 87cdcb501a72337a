//! A Bevy app that loads text files. `integrations/web/tests/bevy.test.js` runs it in a browser.

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetPlugin, AssetServer, Assets, Handle, LoadContext, LoadState,
    io::Reader,
};
use bevy_lip::LipPlugin;
use bevy_reflect::TypePath;
use std::io;
use wasm_bindgen::prelude::wasm_bindgen;

#[derive(Asset, TypePath)]
struct Text(String);

#[derive(TypePath)]
struct TextLoader;

impl AssetLoader for TextLoader {
    type Asset = Text;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Text> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        String::from_utf8(bytes).map(Text).map_err(io::Error::other)
    }
}

/// An app with some archives, and the texts that it has asked for before they were open.
#[wasm_bindgen]
pub struct Game {
    app: App,
    texts: Vec<Handle<Text>>,
}

#[wasm_bindgen]
impl Game {
    /// Mounts the archives at these URLs, and loads `paths`.
    #[wasm_bindgen(constructor)]
    pub fn new(archives: Vec<String>, paths: Vec<String>) -> Self {
        let mut app = App::new();
        let lip = archives.into_iter().fold(LipPlugin::empty(), LipPlugin::mount);
        app.add_plugins((lip, TaskPoolPlugin::default(), AssetPlugin::default()));
        app.init_asset::<Text>().register_asset_loader(TextLoader);
        app.finish();
        app.cleanup();
        let server = app.world().resource::<AssetServer>();
        let texts = paths.into_iter().map(|path| server.load(path)).collect();
        Self { app, texts }
    }

    /// Runs a frame. Gives each text or its error, once none is loading.
    pub fn update(&mut self) -> Option<Vec<String>> {
        self.app.update();
        let world = self.app.world();
        let outcome = |text: &Handle<Text>| match world.resource::<AssetServer>().load_state(text) {
            LoadState::Failed(error) => Some(error.to_string()),
            _ => Some(world.resource::<Assets<Text>>().get(text)?.0.clone()),
        };
        self.texts.iter().map(outcome).collect()
    }
}

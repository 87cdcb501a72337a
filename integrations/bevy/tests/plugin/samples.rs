//! The sample models, cooked once for all tests.

use crate::support::{Game, plugins, start, text};
use bevy::prelude::*;
use bevy_lip::LipPlugin;
use lip_cook::Cooker;
use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

pub(crate) struct Samples {
    pub(crate) folder: PathBuf,
    pub(crate) models: Vec<String>,
    cooked: PathBuf,
}

pub(crate) fn samples() -> Option<&'static Samples> {
    static SAMPLES: LazyLock<Option<Samples>> = LazyLock::new(|| {
        let folder = lip_testing::sample("gltf")?.canonicalize().unwrap();
        let list: serde_json::Map<_, _> =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let cooked = Path::new(env!("CARGO_TARGET_TMPDIR")).join("samples");
        assert_eq!(Cooker::new(&folder, &cooked).cook().unwrap().failures().count(), 0);
        Some(Samples { folder, models: list.keys().cloned().collect(), cooked })
    });
    SAMPLES.as_ref()
}

impl Samples {
    pub(crate) fn plugin(&self) -> LipPlugin {
        LipPlugin::new(text(&self.cooked))
    }

    pub(crate) fn sources(&self) -> AssetPlugin {
        AssetPlugin { file_path: text(&self.folder), ..default() }
    }

    /// An app without LIP, in which `bevy_gltf` loads the sources.
    pub(crate) fn plain_app(&self) -> App {
        let mut app = App::new();
        app.add_plugins(plugins(self.sources()));
        start(app)
    }
}

/// None if the model fails, as those do that `bevy_gltf` has no decoder for.
pub(crate) fn try_load(app: &mut App, path: &str) -> Option<Handle<Gltf>> {
    let model = app.server().load(path.to_owned());
    app.wait(&model).ok().map(|()| model)
}

//! The plugin and its settings.

use crate::{
    LipLoader, LipServer, items, loader,
    mounts::{self, MountPaths},
    regions,
    source::{self, Source},
};
use bevy_app::{App, Plugin};
use bevy_asset::{AssetServer, io::AssetSourceId};
use lip::{MemoryClass, Storage, storage::Pool};
use lip_stream::LoaderOptions;
use std::time::Duration;

/// A browser commits all of a pool at once, and other systems only the pages that are used.
const DEFAULT_STAGING: usize = if cfg!(target_family = "wasm") { 64 << 20 } else { 256 << 20 };

/// Makes archives and folders Bevy's default asset source. Add it before `DefaultPlugins`.
///
/// Paths start where Bevy's `assets` folder would be. On the web they are URLs of archives.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_lip::LipPlugin;
/// let lip = LipPlugin::new("game.lipa").mount("patch1.lipa").mods("mods").development_folder("assets");
/// App::new().add_plugins((lip, DefaultPlugins)).run();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct LipPlugin {
    paths: MountPaths,
    item_memory: usize,
    staging_memory: usize,
    update_time: Duration,
    options: LoaderOptions,
    #[cfg(feature = "cooked")]
    mip_budget: Option<u64>,
}

/// Mounts the folder `assets` where there is one, and otherwise `assets.lipa`.
impl Default for LipPlugin {
    fn default() -> Self {
        Self::new("assets.lipa").development_folder("assets")
    }
}

impl LipPlugin {
    /// Mounts the archive or the folder at `path`.
    pub fn new(path: impl Into<String>) -> Self {
        Self::empty().mount(path)
    }

    /// Mounts nothing, for a game that gives [`LipLoader::mount`] a server or a device of its own.
    pub fn empty() -> Self {
        Self {
            paths: MountPaths::default(),
            item_memory: 64 << 20,
            staging_memory: DEFAULT_STAGING,
            update_time: Duration::from_millis(2),
            options: LoaderOptions::new(),
            #[cfg(feature = "cooked")]
            mip_budget: None,
        }
    }

    /// Mounts a patch, a DLC or a folder over the earlier mounts.
    pub fn mount(mut self, path: impl Into<String>) -> Self {
        self.paths.shipped.push(path.into());
        self
    }

    /// Mounts each archive and folder in `folder` over all else, in the order of their names.
    /// The folder need not exist, and the web has none.
    pub fn mods(mut self, folder: impl Into<String>) -> Self {
        self.paths.mods = Some(folder.into());
        self
    }

    /// Names a folder that is mounted in place of the archive and its patches, if it exists.
    pub fn development_folder(mut self, folder: impl Into<String>) -> Self {
        self.paths.development = Some(folder.into());
        self
    }

    /// Sets the bytes for all items that are read in place. The default is 64 MiB.
    pub fn item_memory(self, bytes: usize) -> Self {
        Self { item_memory: bytes, ..self }
    }

    /// Sets the bytes that vertices and texels pass through. They must hold the vertices of the
    /// largest model. The default is 256 MiB, and 64 MiB on the web.
    pub fn staging_memory(self, bytes: usize) -> Self {
        Self { staging_memory: bytes, ..self }
    }

    /// Sets the most time that each of the loader's two updates in a frame takes. The default is 2 ms.
    pub fn update_time(self, time: Duration) -> Self {
        Self { update_time: time, ..self }
    }

    /// Sets the loader's options. A game with [mods](Self::mods) will want
    /// [`fall_back`](LoaderOptions::fall_back), which applies to items and not to raw files.
    pub fn options(self, options: LoaderOptions) -> Self {
        Self { options, ..self }
    }

    /// Streams the textures of cooked models within this many bytes of GPU memory.
    /// [`MipStreaming`](crate::MipStreaming) says how. Without a budget, textures load whole.
    #[cfg(feature = "cooked")]
    pub fn mip_budget(self, bytes: u64) -> Self {
        Self { mip_budget: Some(bytes), ..self }
    }

    fn loader(&self) -> Result<lip_stream::Loader, lip::Error> {
        let staging = (MemoryClass::Gpu, Pool::compacting(self.staging_memory));
        let mut storage = Storage::new(Pool::compacting(self.item_memory), [staging])?;
        storage.enable_events()?;
        Ok(mounts::new_loader(storage)?.with_options(self.options))
    }
}

impl Plugin for LipPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            !app.world().contains_resource::<AssetServer>(),
            "add `LipPlugin` before `DefaultPlugins`, since `AssetPlugin` fixes the asset sources"
        );
        let loader = self.loader().unwrap_or_else(|error| panic!("LIP cannot start: {error}"));
        let folder = self.paths.development.as_deref().unwrap_or("assets");
        let (source, start) = Source::new(&loader, folder);
        source::register(app, AssetSourceId::Default, &source);

        let mut loader = LipLoader::new(loader, source.clone(), start, self.update_time);
        #[cfg(feature = "cooked")]
        crate::cooked::build(app, &mut loader, self.mip_budget);
        loader.begin_mounting(mounts::open(&self.paths));
        app.insert_resource(loader);
        loader::build(app);
        items::build(app);
        regions::build(app);
    }

    fn finish(&self, app: &mut App) {
        let source = app.world().resource::<LipLoader>().source().clone();
        let assets = app.world().resource::<AssetServer>().clone();
        app.insert_resource(LipServer::new(assets, source));
    }

    // The renderer says what the GPU can do in its own `finish`, which comes after this plugin's.
    #[cfg(feature = "cooked")]
    fn cleanup(&self, app: &mut App) {
        crate::cooked::register_loaders(app);
    }
}

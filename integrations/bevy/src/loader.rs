//! The loader as a Bevy resource, and the system that updates it.

use crate::{
    directory::{Directory, ItemKind},
    mounts::{Opened, Opening},
    source::{Source, StartGate},
};
use bevy_app::{App, Last, PreUpdate};
use bevy_asset::AssetServer;
use bevy_ecs::{
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
};
use lip_stream::{Loader, Mount, MountId};
use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};
use tracing::{error, warn};

/// The systems that update the [`LipLoader`], in `PreUpdate` and again in `Last`.
/// Items move, change and go only there.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct LipSystems;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Request,
    Update,
    Collect,
}

/// The loader is updated twice in a frame, so that the frame's requests are being read while it is
/// presented.
pub(crate) fn schedules() -> [InternedScheduleLabel; 2] {
    [PreUpdate.intern(), Last.intern()]
}

/// The [`Loader`] behind the asset source, which it derefs to: for mounts, languages, the storage and
/// the read log. The plugin updates it, and takes its events, errors and finished loads, so a game
/// must not. It logs the errors that fail no asset.
#[derive(Resource)]
pub struct LipLoader {
    loader: Loader,
    source: Source,
    update_time: Duration,
    kinds: Vec<ItemKind>,
    /// The version of the mounts that the source's directory lists. `None` forces a new listing.
    listed_version: Option<u64>,
    opening: Option<Opening>,
    start: Option<StartGate>,
    failed_mounts: Vec<String>,
    /// Problems that wait for the first frame, because Bevy's log starts after this plugin.
    unlogged: Vec<String>,
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    watchers: crate::reload::Watchers,
}

pub(crate) fn build(app: &mut App) {
    for schedule in schedules() {
        let steps = (Step::Request, Step::Update, Step::Collect).chain().in_set(LipSystems);
        app.configure_sets(schedule, steps).add_systems(schedule, update.in_set(Step::Update));
    }
}

impl LipLoader {
    pub(crate) fn new(
        loader: Loader,
        source: Source,
        start: StartGate,
        update_time: Duration,
    ) -> Self {
        Self {
            loader,
            source,
            update_time,
            kinds: Vec::new(),
            listed_version: None,
            opening: None,
            start: Some(start),
            failed_mounts: Vec::new(),
            unlogged: Vec::new(),
            #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
            watchers: Default::default(),
        }
    }

    /// Mounts as [`Loader::mount`] does. The very next `AssetServer::load` finds the new assets.
    ///
    /// Loaded [`InPlace`](crate::InPlace) items and streamed textures that it overrides are replaced.
    /// Other assets stay as they are until `AssetServer::reload` is called with the very path that
    /// they were loaded by, label included. A model's image files have paths of their own.
    ///
    /// `Mount::open` starts at the working directory, and the plugin's own paths at
    /// `FileAssetReader::get_base_path()`.
    pub fn mount(&mut self, mount: impl Into<Mount>) -> MountId {
        let id = self.loader.mount(mount);
        self.list_mounts();
        id
    }

    /// Unmounts as [`Loader::unmount`] does. The very next `AssetServer::load` no longer sees the
    /// mount.
    pub fn unmount(&mut self, mount: MountId) -> Option<Mount> {
        let mount = self.loader.unmount(mount);
        self.list_mounts();
        mount
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn add_kind(&mut self, kind: ItemKind) {
        self.kinds.push(kind);
        self.listed_version = None;
    }

    pub(crate) fn begin_mounting(&mut self, opening: Opening) {
        self.opening = Some(opening);
        self.mount_opened();
        self.list_mounts();
    }

    fn mount_opened(&mut self) {
        let Some(all) = self.opening.as_ref().and_then(|it| it.try_recv().ok()) else { return };
        self.opening = None;
        self.listed_version = None;
        for opened in all {
            match opened {
                Ok(opened) => self.add_opened(opened),
                Err(error) => {
                    self.unlogged.push(error.to_string());
                    self.failed_mounts.push(error.to_string());
                }
            }
        }
    }

    fn add_opened(&mut self, opened: Opened) {
        self.unlogged.extend(opened.mount.problems().iter().map(ToString::to_string));
        let _id = self.loader.mount(opened.mount);
        #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
        match opened.watcher {
            Some(Ok(watcher)) => self.watchers.add(_id, watcher),
            Some(Err(error)) => self.unlogged.push(error.to_string()),
            None => {}
        }
    }

    fn list_mounts(&mut self) {
        let version = Some(self.loader.mounts_version());
        if self.listed_version != version {
            self.listed_version = version;
            let directory = Directory::new(&self.loader, &self.kinds, self.failed_mounts.clone());
            self.source.set_directory(directory);
        }
    }
}

fn update(mut this: ResMut<LipLoader>, assets: Res<AssetServer>) {
    let this = &mut *this;
    this.mount_opened();
    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    this.watchers.refresh_saved_files(&mut this.loader);
    this.loader.update(this.update_time);

    // When many files have been saved, the mounts are listed once, after the last.
    if this.start.is_some() || !this.loader.is_refreshing() {
        this.list_mounts();
        #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
        this.watchers.announce(&this.source, &assets);
    }
    if this.opening.is_none() {
        this.start = None;
    }
    this.source.update(&assets);
    this.unlogged.drain(..).for_each(|problem| error!("{problem}"));
    this.loader.take_errors().iter().for_each(|error| warn!("{error}"));
}

impl Deref for LipLoader {
    type Target = Loader;

    fn deref(&self) -> &Loader {
        &self.loader
    }
}

impl DerefMut for LipLoader {
    fn deref_mut(&mut self) -> &mut Loader {
        &mut self.loader
    }
}

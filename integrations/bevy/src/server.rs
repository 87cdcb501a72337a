//! Priorities and progress, which Bevy's `AssetServer` lacks.

use crate::{Priority, Progress, directory::name_of, source::Source, tracker::Tracker};
use bevy_asset::{Asset, AssetPath, AssetServer, Handle, UntypedAssetId, UntypedHandle};
use bevy_ecs::resource::Resource;
use std::{any::TypeId, sync::Arc};

/// Loads assets at a priority, and follows their progress. Clones are cheap.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_lip::prelude::*;
/// fn enter_the_cave(lip: Res<LipServer>, mut commands: Commands) {
///     let cave = lip.load_with_priority("cave.glb#Scene0", Priority::High);
///     commands.spawn((lip.progress([&cave]), WorldAssetRoot(cave)));
/// }
///
/// fn show_the_bar(mut progress: Single<&mut Progress>) {
///     println!("{:.0}%", 100.0 * progress.fraction());
/// }
/// ```
#[derive(Resource, Clone)]
pub struct LipServer {
    pub(crate) assets: AssetServer,
    pub(crate) source: Source,
}

impl LipServer {
    pub(crate) fn new(assets: AssetServer, source: Source) -> Self {
        Self { assets, source }
    }

    /// As [`AssetServer::load`], whose priority is `Normal`. The textures of a cooked model get the
    /// same priority. If the file is loading already, its priority can rise but never fall.
    #[must_use = "dropping the handle cancels the load"]
    pub fn load_with_priority<'a, A: Asset>(
        &self,
        path: impl Into<AssetPath<'a>>,
        priority: Priority,
    ) -> Handle<A> {
        self.load_erased(TypeId::of::<A>(), path.into(), priority).typed()
    }

    pub(crate) fn load_erased(
        &self,
        asset_type: TypeId,
        path: AssetPath,
        priority: Priority,
    ) -> UntypedHandle {
        let tracker = self.tracker(&path);
        tracker.raise_priority(priority);
        self.assets.load_builder().with_guard(tracker).load_erased(asset_type, path)
    }

    /// Changes the priority of an asset that is loading, however it was asked for.
    pub fn set_priority(&self, asset: impl Into<UntypedAssetId>, priority: Priority) {
        if let Some(path) = self.assets.get_path(asset) {
            let tracker = self.tracker(&path);
            tracker.set_priority(priority);
            self.source.trackers().keep_while_loading(tracker, path.into_owned());
        }
    }

    /// The progress of some assets and all that they need. A handle may be that of a folder.
    #[must_use]
    pub fn progress(&self, assets: impl IntoIterator<Item: Into<UntypedAssetId>>) -> Progress {
        Progress::new(self.clone(), assets.into_iter().map(Into::into).collect())
    }

    pub(crate) fn tracker(&self, path: &AssetPath) -> Arc<Tracker> {
        self.source.trackers().get(&name_of(path.path()))
    }
}

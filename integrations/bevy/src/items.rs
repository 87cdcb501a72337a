//! A game's own types as assets, which systems read in place.

use crate::{
    LipLoader,
    directory::{ItemKind, name_of},
    loader::{Step, schedules},
    source::Source,
    tracker::Read,
};
use bevy_app::App;
use bevy_asset::{
    Asset, AssetApp, AssetId, AssetLoader, AssetServer, Assets, LoadContext, UntypedAssetId,
    VisitAssetDependencies, io::Reader,
};
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_platform::collections::HashSet;
use bevy_reflect::TypePath;
use lip::{Item, ItemId, Ref, Storage, storage::Event};
use lip_stream::{LoadError, Loader};
use std::{any::type_name, marker::PhantomData, ops::Index};

/// The asset that keeps a `T` loaded, with all that its `Ref`s lead to. Its path is the item's name.
///
/// Register it with [`init_item`](ItemApp::init_item), even where a message of Bevy's advises
/// `init_asset`.
///
/// [`Items`] reads it. Bevy's `AssetEvent::Modified` comes when the item or one that it leads to has
/// been replaced, by hot reload, a mount or a language, and when it has been lost or has come back.
/// While it is lost, as after an unmount, Bevy still calls it loaded, and [`Items::get`] gives `None`.
#[derive(Debug)]
pub struct InPlace<T>(lip_stream::Handle<T>);

impl<T: Item> InPlace<T> {
    /// The item's reference, by which a storage finds it.
    #[must_use]
    pub fn reference(&self) -> Ref<T> {
        self.0.reference()
    }
}

impl<T: Item> Asset for InPlace<T> {}

impl<T> VisitAssetDependencies for InPlace<T> {
    fn visit_dependencies(&self, _: &mut impl FnMut(UntypedAssetId)) {}
}

impl<T: Item> TypePath for InPlace<T> {
    fn type_path() -> &'static str {
        type_name::<Self>()
    }

    fn short_type_path() -> &'static str {
        type_name::<Self>()
    }
}

/// Reads [`InPlace`] assets with no copy and no lock, so any number of systems run in parallel.
///
/// Indexing with a `Ref` of any type gives that item, and panics if the `Ref` is null.
///
/// ```no_run
/// use bevy::prelude::*;
/// use bevy_lip::prelude::*;
/// use lip::{Array, Lip, Ref};
///
/// #[derive(Lip)]
/// #[lip(item)]
/// #[repr(C)]
/// struct Monster { health: u32 }
///
/// #[derive(Lip)]
/// #[lip(item)]
/// #[repr(C)]
/// struct Level { monsters: Array<Ref<Monster>> }
///
/// #[derive(Resource)]
/// struct Current(Handle<InPlace<Level>>);
///
/// fn load(assets: Res<AssetServer>, mut commands: Commands) {
///     commands.insert_resource(Current(assets.load("levels/quarry")));
/// }
///
/// fn count(current: Res<Current>, levels: Items<Level>) {
///     let Some(level) = levels.get(&current.0) else { return };
///     println!("{}", level.monsters.iter().map(|&it| levels[it].health).sum::<u32>());
/// }
///
/// App::new()
///     .add_plugins((LipPlugin::default(), DefaultPlugins))
///     .init_item::<Level>()
///     .add_systems(Startup, load)
///     .add_systems(Update, count)
///     .run();
/// ```
#[derive(SystemParam)]
pub struct Items<'w, T: Item> {
    loader: Res<'w, LipLoader>,
    assets: Res<'w, Assets<InPlace<T>>>,
}

impl<T: Item> Items<'_, T> {
    /// The item, while it is loaded with all that it needs.
    pub fn get(&self, asset: impl Into<AssetId<InPlace<T>>>) -> Option<&T> {
        self.loader.get(&self.assets.get(asset)?.0)
    }

    /// The storage, which has the loaded items of all types.
    #[must_use]
    pub fn storage(&self) -> &Storage {
        self.loader.storage()
    }
}

impl<T: Item, U: Item> Index<Ref<U>> for Items<'_, T> {
    type Output = U;

    fn index(&self, item: Ref<U>) -> &U {
        &self.storage()[item]
    }
}

/// Adds a game's own types to an [`App`].
pub trait ItemApp {
    /// Lets `AssetServer` load [`InPlace<T>`]. Call it after adding `DefaultPlugins`.
    /// The types that a `T` refers to need no call.
    fn init_item<T: Item>(&mut self) -> &mut Self;
}

impl ItemApp for App {
    fn init_item<T: Item>(&mut self) -> &mut Self {
        let has_server = self.world().contains_resource::<AssetServer>();
        assert!(has_server, "add `DefaultPlugins` before calling `init_item`");
        if self.world().contains_resource::<Assets<InPlace<T>>>() {
            return self;
        }
        let loader = self.world_mut().get_resource_mut::<LipLoader>();
        let mut loader = loader.expect("add `LipPlugin` before calling `init_item`");
        loader.add_kind(ItemKind { list: Loader::mounted::<T>, cooked: None });
        let source = loader.source().clone();
        for schedule in schedules() {
            let report = report_changes::<T>.after(find_changes).in_set(Step::Collect);
            self.add_systems(schedule, report);
        }
        self.init_asset::<InPlace<T>>()
            .register_asset_loader(InPlaceLoader::<T> { source, item: PhantomData })
    }
}

struct InPlaceLoader<T> {
    source: Source,
    item: PhantomData<fn() -> T>,
}

impl<T: Item> TypePath for InPlaceLoader<T> {
    fn type_path() -> &'static str {
        type_name::<Self>()
    }

    fn short_type_path() -> &'static str {
        type_name::<Self>()
    }
}

impl<T: Item> AssetLoader for InPlaceLoader<T> {
    type Asset = InPlace<T>;
    type Settings = ();
    type Error = LoadError;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<InPlace<T>, LoadError> {
        let (name, trackers) = (name_of(context.path().path()), self.source.trackers());
        let (handle, _tracking) = trackers.get(&name).track(|priority| {
            let handle = trackers.requester().load_with::<T>(&name, priority);
            (Read::Items { load: handle.clone().into(), leads_to_more: false }, handle)
        });
        handle.await.map(InPlace)
    }
}

#[derive(Resource, Default)]
struct Changes {
    /// The items that the last update has changed, and those that lead to them.
    changed: HashSet<ItemId>,
    /// The items whose loads have failed, and may yet come back.
    lost: HashSet<ItemId>,
}

pub(crate) fn build(app: &mut App) {
    app.init_resource::<Changes>();
    for schedule in schedules() {
        app.add_systems(schedule, find_changes.in_set(Step::Collect));
    }
}

fn find_changes(mut loader: ResMut<LipLoader>, mut changes: ResMut<Changes>) {
    let Changes { changed, lost } = &mut *changes;
    changed.clear();
    let mut open = Vec::new();
    loader.storage_mut().drain_events(|event, _| {
        if let Event::Replaced { item, .. } = event {
            open.push(item.id());
        }
    });
    while let Some(item) = open.pop() {
        if changed.insert(item) {
            open.extend(loader.storage().referrers(item));
        }
    }
    for load in loader.drain_finished() {
        let Some(item) = load.item() else { continue };
        let has_flipped = if load.is_ready() { lost.remove(&item) } else { lost.insert(item) };
        if has_flipped {
            changed.insert(item);
        }
    }
}

fn report_changes<T: Item>(changes: Res<Changes>, mut assets: ResMut<Assets<InPlace<T>>>) {
    if changes.changed.is_empty() {
        return;
    }
    let changed = assets.iter().filter(|(_, it)| changes.changed.contains(&it.reference().id()));
    for id in Vec::from_iter(changed.map(|(id, _)| id)) {
        // Borrowing an asset mutably is what makes Bevy send `Modified`.
        assets.get_mut(id).map(|asset| asset.into_inner());
    }
}

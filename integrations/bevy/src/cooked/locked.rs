//! The items of one fetch, locked so that a task can read them in place.

use crate::directory::is_within_model;
use bevy_platform::collections::HashMap;
use lip::{Item, ItemId, Ref, Storage, storage::Lock};
use lip_assets::{Extension, Extensions, Material, Model, Texels, Texture, TextureSlot};
use lip_stream::{Load, LoadState, Loader, Priority, Requester};
use std::{any::Any, ops::Index};

pub(super) enum Wanted {
    Model(String),
    Texture(String),
    Texels(Vec<Ref<Texels>>),
}

impl Wanted {
    pub(super) fn load(&self, requester: &Requester, priority: Priority) -> Load {
        match self {
            Self::Model(name) => requester.load_with::<Model>(name, priority).into(),
            Self::Texture(name) => requester.load_with::<Texture>(name, priority).into(),
            Self::Texels(pieces) => requester.load_all(pieces.iter().map(|it| it.id()), priority),
        }
    }
}

/// The reference to the `T` called `name`. `Ref::named` would keep the name for good.
pub(super) fn named<T: Item>(name: &str) -> Ref<T> {
    Ref::from_id(ItemId::new(T::ID, name)).expect("it is the id of a `T`")
}

#[derive(Default)]
pub(super) struct Locked {
    /// A `Lock<T>` for each item, where `T` is the type in the item's id.
    items: HashMap<ItemId, Box<dyn Any + Send + Sync>>,
    /// The paths of a model's textures that are assets of their own.
    texture_files: HashMap<Ref<Texture>, String>,
}

impl Locked {
    pub(super) fn get<T: Item>(&self, item: Ref<T>) -> Option<&T> {
        self.items.get(&item.id())?.downcast_ref::<Lock<T>>().map(|lock| &**lock)
    }

    pub(super) fn file_of(&self, texture: Ref<Texture>) -> Option<&str> {
        self.texture_files.get(&texture).map(String::as_str)
    }

    /// Locks the items that have arrived, and returns whether all of them have.
    pub(super) fn gather(
        &mut self,
        wanted: &Wanted,
        state: &LoadState,
        loader: &mut Loader,
    ) -> bool {
        match (wanted, state) {
            // The mip streamer releases the pieces that it sees, so each is locked once it is there.
            (Wanted::Texels(pieces), _) => {
                self.lock_transient(pieces, matches!(state, LoadState::Ready), loader)
            }
            (_, LoadState::Loading) => false,
            (Wanted::Model(name), _) => self.lock_model(named(name), loader).is_some(),
            (Wanted::Texture(_), LoadState::Failed(_)) => false,
            (Wanted::Texture(name), _) => {
                self.lock_texture(named(name), loader.storage()).is_some()
            }
        }
    }

    /// Locks those of `items` that are in the storage, and returns whether all are. Once their load
    /// `has_finished`, a missing item must have been released, so it is loaded again.
    fn lock_transient<T: Item>(
        &mut self,
        items: &[Ref<T>],
        has_finished: bool,
        loader: &mut Loader,
    ) -> bool {
        let mut has_all = true;
        for item in present(items) {
            if self.get(item).is_none() && self.lock(item, loader.storage()).is_none() {
                has_all = false;
                if has_finished {
                    loader.reload(item);
                }
            }
        }
        has_all
    }

    fn lock<'a, T: Item>(&mut self, item: Ref<T>, storage: &'a Storage) -> Option<&'a T> {
        if !self.items.contains_key(&item.id()) {
            self.items.insert(item.id(), Box::new(storage.lock(item)?));
        }
        storage.get(item)
    }

    /// Locks a texture, and also its coarse pieces that are in the storage, which saves reading
    /// them again.
    fn lock_texture(&mut self, texture: Ref<Texture>, storage: &Storage) -> Option<()> {
        for &piece in &self.lock(texture, storage)?.coarse {
            self.lock(piece, storage);
        }
        Some(())
    }

    /// Locks a model and its parts. A texture with a file of its own may be missing, and then fails
    /// later as a separate asset.
    fn lock_model(&mut self, model: Ref<Model>, loader: &mut Loader) -> Option<()> {
        let storage = loader.storage();
        let model = self.lock(model, storage)?;
        let mut slots: Vec<_> = textures_in(&model.extensions).collect();
        let mut geometries = Vec::new();
        for mesh in present(&model.meshes) {
            geometries.extend(self.lock(mesh, storage)?.primitives.iter().map(|it| it.geometry));
        }
        for material in present(&model.materials) {
            slots.extend(slots_of(self.lock(material, storage)?));
        }
        for animation in present(&model.animations) {
            self.lock(animation, storage)?;
        }
        for texture in slots.into_iter().map(|slot| slot.texture).filter(|it| !it.is_null()) {
            let file =
                loader.locate(texture).and_then(|it| it.name).filter(|it| !is_within_model(it));
            let locked = self.lock_texture(texture, storage);
            match file {
                Some(file) => _ = self.texture_files.insert(texture, file),
                None => locked?,
            }
        }
        self.lock_transient(&geometries, true, loader).then_some(())
    }
}

/// Panics for an item that is not a part of the fetch.
impl<T: Item> Index<Ref<T>> for Locked {
    type Output = T;

    fn index(&self, item: Ref<T>) -> &T {
        self.get(item).expect("a delivery has all that its model lists")
    }
}

fn present<T: Item>(items: &[Ref<T>]) -> impl Iterator<Item = Ref<T>> {
    items.iter().copied().filter(|it| !it.is_null())
}

fn slots_of(material: &Material) -> impl Iterator<Item = &TextureSlot> {
    let own = [
        &material.base_color_texture,
        &material.metallic_roughness_texture,
        &material.normal_texture,
        &material.occlusion_texture,
        &material.emissive_texture,
    ];
    own.into_iter().filter_map(|slot| slot.as_ref()).chain(textures_in(&material.extensions))
}

fn textures_in(extensions: &Extensions) -> impl Iterator<Item = &TextureSlot> {
    extensions.values().filter_map(|extension| match extension {
        Extension::Texture(slot) => Some(slot),
        _ => None,
    })
}

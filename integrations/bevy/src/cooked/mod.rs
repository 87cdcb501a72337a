//! Loads cooked images and models, as the same assets that Bevy's own loaders make of their
//! sources.

mod animation;
mod fetch;
pub(crate) mod format;
mod hierarchy;
mod image;
mod locked;
mod material;
mod mesh;
mod model;
mod parts;
mod scene;
mod texels;
mod textures;

use crate::{
    LipLoader,
    directory::{CookedKind, ItemKind},
    mips::{self, MipApp, MipStreaming, StreamedImages},
    source::{self, Source},
};
use bevy_app::App;
use bevy_asset::{
    AssetApp, AssetLoader, Assets,
    meta::{AssetAction, AssetMeta, AssetMetaDyn},
};
use bevy_gltf::GltfLoader;
use bevy_image::{CompressedImageFormatSupport, CompressedImageFormats, Image, ImageLoader};
use bevy_reflect::TypePath;
use fetch::{Fetcher, Fetches};
use image::TextureLoader;
use lip_assets::{Model, Texture};
use lip_stream::Loader;
use model::ModelLoader;
use std::sync::LazyLock;

/// The asset source whose textures stream: `streamed://wall.png`.
pub(crate) const STREAMED: &str = "streamed";

static TEXTURE: CookedKind = CookedKind {
    loader: TextureLoader::type_path,
    source_loader: ImageLoader::type_path,
    default_meta: || {
        static META: LazyLock<Vec<u8>> = LazyLock::new(default_meta::<TextureLoader>);
        &META
    },
};

static MODEL: CookedKind = CookedKind {
    loader: ModelLoader::type_path,
    source_loader: GltfLoader::type_path,
    default_meta: || {
        static META: LazyLock<Vec<u8>> = LazyLock::new(default_meta::<ModelLoader>);
        &META
    },
};

fn default_meta<L: AssetLoader>() -> Vec<u8> {
    let action = AssetAction::Load { loader: L::type_path().into(), settings: Default::default() };
    AssetMetaDyn::serialize(&AssetMeta::<L, ()>::new(action))
}

/// The state that the image loader and the model loader share.
#[derive(Clone)]
struct Services {
    source: Source,
    fetcher: Fetcher,
    formats: CompressedImageFormats,
    /// None without a budget for mips.
    streamed: Option<StreamedImages>,
}

pub(crate) fn build(app: &mut App, loader: &mut LipLoader, mip_budget: Option<u64>) {
    loader.add_kind(ItemKind { list: Loader::mounted::<Texture>, cooked: Some(&TEXTURE) });
    loader.add_kind(ItemKind { list: Loader::mounted::<Model>, cooked: Some(&MODEL) });
    source::register(app, STREAMED.into(), loader.source());
    fetch::build(app, loader);
    app.stream_mips_of::<bevy_pbr::StandardMaterial>();
    if let Some(budget) = mip_budget {
        mips::build(app, loader, budget);
    }
}

pub(crate) fn register_loaders(app: &mut App) {
    let world = app.world();
    let support = world.get_resource::<CompressedImageFormatSupport>();
    let services = Services {
        source: world.resource::<LipLoader>().source().clone(),
        fetcher: world.resource::<Fetches>().fetcher(),
        // Without a renderer, as on a server, no image ever meets a GPU.
        formats: support.map_or(CompressedImageFormats::all(), |it| it.0),
        streamed: world.get_resource::<MipStreaming>().map(MipStreaming::images),
    };
    if services.streamed.is_some() {
        mips::connect_renderer(app, services.formats);
    }
    if app.world().contains_resource::<Assets<Image>>() {
        app.register_asset_loader(TextureLoader(services.clone()));
    }
    if let Some(loader) = ModelLoader::new(app, services) {
        app.register_asset_loader(loader);
    }
}

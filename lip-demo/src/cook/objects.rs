//! Checked access to a document's arrays, and the asset that each kind of object becomes.

use crate::assets;
use anyhow::{Context, Result, bail};
use gltf::json::{self, Index, Root, validation::Checked};
use lip::{Item, Str};

/// An element of one of glTF's top-level arrays.
pub(super) trait Object: Sized {
    /// The array's key, which is also the folder of its items.
    const ARRAY: &'static str;

    fn all(root: &Root) -> &[Self];

    /// The artist's name for it, which may be empty.
    fn name(&self) -> &str;

    fn title(&self) -> Str {
        self.name().into()
    }
}

/// An object that becomes an item.
pub(super) trait Cooked: Object {
    type Asset: Item;
}

macro_rules! objects {
    ($($key:literal: $object:ty $(=> $asset:ty)?,)+) => {$(
        impl Object for $object {
            const ARRAY: &'static str = $key;

            fn all(root: &Root) -> &[Self] {
                root.as_ref()
            }

            fn name(&self) -> &str {
                self.name.as_deref().unwrap_or_default()
            }
        }

        $(impl Cooked for $object {
            type Asset = $asset;
        })?
    )+};
}

objects! {
    "accessors": json::Accessor,
    "animations": json::Animation => assets::Animation,
    "buffers": json::Buffer,
    "bufferViews": json::buffer::View,
    "cameras": json::Camera => assets::Camera,
    "images": json::Image => assets::Image,
    "materials": json::Material => assets::Material,
    "meshes": json::Mesh => assets::Mesh,
    "nodes": json::Node => assets::Node,
    "samplers": json::texture::Sampler,
    "scenes": json::Scene => assets::Scene,
    "skins": json::Skin => assets::Skin,
    "textures": json::Texture => assets::Texture,
}

pub(super) fn lookup<T: Object>(root: &Root, index: Index<T>) -> Result<&T> {
    let all = T::all(root);
    all.get(index.value()).with_context(|| {
        format!("{}[{index}] is out of range: the file has {}", T::ARRAY, all.len())
    })
}

/// Maps every object of one kind, and says in an error which it was.
pub(super) fn each<T: Object, U>(
    root: &Root,
    mut map: impl FnMut(usize, &T) -> Result<U>,
) -> Result<Vec<U>> {
    let objects = T::all(root).iter().enumerate();
    objects.map(|(i, it)| map(i, it).with_context(|| format!("{}[{i}]", T::ARRAY))).collect()
}

/// The value of the enumeration `member`.
pub(super) fn valid<T: Copy>(value: Checked<T>, member: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => bail!("its {member} is not one that glTF defines"),
    }
}

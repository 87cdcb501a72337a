//! Checked access to a document's arrays.

use anyhow::{Context, Result, bail};
use gltf::json::{self, Index, Root, validation::Checked};
use lip::Str;

/// An element of one of glTF's top-level arrays.
pub(super) trait Object: Sized {
    /// The array's key.
    const ARRAY: &'static str;

    fn all(root: &Root) -> &[Self];

    /// The name that the artist gave the object, which may be empty.
    fn title(&self) -> Str;
}

macro_rules! objects {
    ($($key:literal: $object:ty,)+) => {$(
        impl Object for $object {
            const ARRAY: &'static str = $key;

            fn all(root: &Root) -> &[Self] {
                root.as_ref()
            }

            fn title(&self) -> Str {
                self.name.as_deref().unwrap_or_default().into()
            }
        }
    )+};
}

objects! {
    "accessors": json::Accessor,
    "animations": json::Animation,
    "buffers": json::Buffer,
    "bufferViews": json::buffer::View,
    "cameras": json::Camera,
    "images": json::Image,
    "materials": json::Material,
    "meshes": json::Mesh,
    "nodes": json::Node,
    "samplers": json::texture::Sampler,
    "scenes": json::Scene,
    "skins": json::Skin,
    "textures": json::Texture,
}

pub(super) fn lookup<T: Object>(root: &Root, index: Index<T>) -> Result<&T> {
    let all = T::all(root);
    all.get(index.value()).with_context(|| {
        format!("{}[{index}] is out of range: the file has {}", T::ARRAY, all.len())
    })
}

/// Checks that `index` is in range, and returns it as a number.
pub(super) fn checked<T: Object>(root: &Root, index: Index<T>) -> Result<u32> {
    lookup(root, index).map(|_| index.value() as u32)
}

/// Maps every object of one kind. An error says which object caused it.
pub(super) fn each<T: Object, U>(
    root: &Root,
    mut map: impl FnMut(usize, &T) -> Result<U>,
) -> Result<Vec<U>> {
    let objects = T::all(root).iter().enumerate();
    objects.map(|(i, it)| map(i, it).with_context(|| format!("{}[{i}]", T::ARRAY))).collect()
}

/// Unwraps an enumeration, or fails with an error that names `member`.
pub(super) fn valid<T: Copy>(value: Checked<T>, member: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => bail!("its {member} is not one that glTF defines"),
    }
}

//! The glTF extensions that the exporter honours, and those that it must refuse.

use super::document;
use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const WEBP: &str = "EXT_texture_webp";
pub(super) const BASISU: &str = "KHR_texture_basisu";

const HONOURED: [&str; 7] = [
    INSTANCING,
    EMISSIVE_STRENGTH,
    UNLIT,
    TEXTURE_TRANSFORM,
    WEBP,
    BASISU,
    "KHR_mesh_quantization",
];

const COMPRESSION: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The extensions of one glTF object, if it has any.
#[derive(Clone, Copy)]
pub(super) struct Extensions<'a>(pub(super) Option<&'a Map<String, Value>>);

/// The [`Extensions`] of an object. Each of `gltf`'s types has its own type for them.
macro_rules! extensions_of {
    ($object:expr) => {
        $crate::cook::extensions::Extensions($object.extensions.as_ref().map(|it| &it.others))
    };
}
pub(super) use extensions_of;

impl Extensions<'_> {
    pub(super) fn has(self, name: &str) -> bool {
        self.0.is_some_and(|all| all.contains_key(name))
    }

    pub(super) fn get<T: DeserializeOwned>(self, name: &'static str) -> Result<Option<T>> {
        self.0.and_then(|all| all.get(name)).map(document::read).transpose().context(name)
    }
}

/// Refuses a file whose `extensionsRequired` lists what would be ignored.
pub(super) fn check_required(required: &Value) -> Result<()> {
    let names = required.as_array().into_iter().flatten().filter_map(Value::as_str);
    let refused: Vec<_> = names.filter(|name| !HONOURED.contains(name)).collect();
    ensure!(
        refused.is_empty(),
        "it requires {}, which this exporter does not support: export it again without",
        refused.join(" and ")
    );
    Ok(())
}

/// Refuses data that has no plain copy, if `is_used` says that it is compressed.
///
/// Such a file should require the extension. One that does not would cook to zeros.
pub(super) fn check_uncompressed(is_used: impl Fn(&str) -> bool) -> Result<()> {
    match COMPRESSION.into_iter().find(|name| is_used(name)) {
        Some(name) => bail!("its only data is compressed with {name}: export it again without"),
        None => Ok(()),
    }
}

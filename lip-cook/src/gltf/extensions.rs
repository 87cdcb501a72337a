//! The glTF extensions that the importer honours, those that it leaves out, and those that it must refuse.

use super::document;
use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeSet;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// The extensions that give a texture an alternative image.
pub(super) const IMAGE_SOURCES: [&str; 3] =
    ["EXT_texture_webp", "KHR_texture_basisu", "MSFT_texture_dds"];

/// A model still looks right without these extensions, so they are ignored even if the file
/// requires them.
const DISPENSABLE: [&str; 4] =
    ["KHR_materials_variants", "KHR_animation_pointer", "KHR_xmp", "KHR_xmp_json_ld"];

fn is_supported(name: &str) -> bool {
    let own = [INSTANCING, LIGHTS, TEXTURE_TRANSFORM, DRACO, "KHR_mesh_quantization"];
    own.iter().chain(&MESHOPT).chain(&IMAGE_SOURCES).any(|&it| it == name)
}

/// One extension of an object, if the object has it.
pub(super) fn get<T: DeserializeOwned>(object: &Value, name: &'static str) -> Result<Option<T>> {
    object["extensions"].get(name).map(document::read).transpose().context(name)
}

/// Fails if `extensionsRequired` lists an extension that the importer neither supports nor can
/// ignore.
pub(super) fn check_required(required: &Value) -> Result<()> {
    let names = required.as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_accepted = |name: &&str| {
        is_supported(name) || DISPENSABLE.contains(name) || name.starts_with("KHR_materials_")
    };
    let refused: Vec<_> = names.filter(|name| !is_accepted(name)).collect();
    ensure!(
        refused.is_empty(),
        "it requires {}, which this importer does not support: export it again without",
        refused.join(" and ")
    );
    Ok(())
}

/// The extensions anywhere in a document that the importer ignores. A material's extensions are not
/// among them, since the cooked material keeps them all.
pub(super) fn left_out(document: &Value) -> BTreeSet<&str> {
    let (mut names, mut pending) = (BTreeSet::new(), vec![(document, false)]);
    while let Some((json, is_material)) = pending.pop() {
        match json {
            Value::Array(elements) => pending.extend(elements.iter().map(|it| (it, is_material))),
            Value::Object(members) => {
                let own =
                    members.get("extensions").and_then(Value::as_object).filter(|_| !is_material);
                names.extend(own.into_iter().flat_map(|it| it.keys()).map(String::as_str));
                let members = members.iter().filter(|(key, _)| *key != "extras");
                pending.extend(members.map(|(key, value)| (value, key == "materials")));
            }
            _ => {}
        }
    }
    names.retain(|name| !is_supported(name));
    names
}

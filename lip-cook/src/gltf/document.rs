//! Parses a model's JSON, however it was saved, into the `gltf` crate's description of it.
//!
//! That crate's validation is not used: it panics on some bad indices and refuses some valid
//! files. Each index and enumeration is checked where it is read.

use super::extensions;
use anyhow::{Context, Result, ensure};
use gltf::json::{Accessor, Index, Root};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Marks an index that the file leaves out. No file can contain this index: see [`normalize`].
pub(super) const ABSENT: usize = u32::MAX as usize;

/// Accessors by the name of their attribute.
pub(super) type AttributeMap = BTreeMap<String, Index<Accessor>>;

/// The members that hold an index, for which some exporters write -1 to mean none.
const OPTIONAL_INDICES: [&str; 13] = [
    "bufferView",
    "camera",
    "index",
    "indices",
    "inverseBindMatrices",
    "material",
    "mesh",
    "node",
    "sampler",
    "scene",
    "skeleton",
    "skin",
    "source",
];

pub(super) struct Document {
    pub(super) root: Root,
    /// The document as plain JSON, for the members that `gltf` drops. Extensions and extras are
    /// read only from here, since which of them `gltf` keeps depends on the features that other
    /// crates enable.
    pub(super) json: Value,
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = lip::value::json::decode_text(bytes)?;
        // Some exporters pad a GLB's JSON with zeros, and some editors end a file with Ctrl-Z.
        let text = text.trim_end_matches(['\0', '\x1a', ' ', '\t', '\r', '\n']);
        ensure!(!text.is_empty(), "the file is empty");
        let mut json: Value = serde_json::from_str(text).context("the JSON is not valid")?;
        normalize(&mut json);
        check_version(&json["asset"])?;
        extensions::check_required(&json["extensionsRequired"])?;
        fill_defaults(&mut json);
        Ok(Self { root: read(&core_of(&json))?, json })
    }
}

/// Deserializes `json`, with the member's path in any error.
pub(super) fn read<T: DeserializeOwned>(json: &Value) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| anyhow::anyhow!("{error}"))
}

/// An object's `extras` as JSON text, or an empty string.
pub(super) fn extras(object: &Value) -> lip::Str {
    object.get("extras").map(Value::to_string).unwrap_or_default().into()
}

/// Turns whole numbers such as `1.0` into integers. Removes members that are null, and indices that
/// are -1.
///
/// Integers from [`ABSENT`] up become floats, unless they are sizes. `gltf` then refuses them as
/// indices, where it would have kept their low 32 bits.
fn normalize(json: &mut Value) {
    match json {
        Value::Number(number) => match number.as_f64() {
            Some(value) if value >= ABSENT as f64 => *json = value.into(),
            Some(value) if value.is_sign_positive() && value.fract() == 0.0 => {
                *json = (value as u32).into();
            }
            Some(value) => *json = value.into(),
            None => {}
        },
        Value::Array(elements) => elements.iter_mut().for_each(normalize),
        Value::Object(members) => {
            let is_no_index = |key: &str, value: &Value| {
                OPTIONAL_INDICES.contains(&key) && value.as_f64() == Some(-1.0)
            };
            members.retain(|key, value| !value.is_null() && !is_no_index(key, value));
            for (key, value) in members.iter_mut() {
                match &**key {
                    "extras" => value.sort_all_objects(),
                    "byteLength" | "byteOffset" | "count" if value.is_u64() => {}
                    "attributes" | "targets" => {
                        normalize(value);
                        remove_absent_attributes(value);
                    }
                    _ => normalize(value),
                }
            }
            members.sort_keys();
        }
        _ => {}
    }
}

fn remove_absent_attributes(json: &mut Value) {
    match json {
        Value::Array(targets) => targets.iter_mut().for_each(remove_absent_attributes),
        Value::Object(attributes) => attributes.retain(|_, index| index.as_f64() != Some(-1.0)),
        _ => {}
    }
}

fn check_version(asset: &Value) -> Result<()> {
    let version = asset["version"]
        .as_str()
        .context(r#"this is not glTF: asset.version is not a string such as "2.0""#)?;
    ensure!(
        version.split('.').next() == Some("2"),
        "this is glTF {version}: export it as glTF 2.0"
    );
    let least = asset["minVersion"].as_str().unwrap_or("2.0");
    ensure!(least == "2.0", "it needs a reader of glTF {least}: export it as glTF 2.0");
    Ok(())
}

/// Adds the members that glTF lets a file leave out and `gltf` does not.
fn fill_defaults(json: &mut Value) {
    fn each<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for array in ["nodes", "scenes", "materials", "samplers", "textures"] {
        each(json, array).filter(|it| it.is_null()).for_each(|it| *it = json!({}));
    }
    for scene in each(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    let channels = each(json, "animations").flat_map(|animation| each(animation, "channels"));
    for target in channels.filter_map(|channel| channel.get_mut("target")?.as_object_mut()) {
        target.entry("node").or_insert(ABSENT.into());
    }
}

/// A copy of the JSON for `gltf` to parse. It has no extensions, extras, URIs,
/// `pbrMetallicRoughness` or texture references of materials.
fn core_of(json: &Value) -> Value {
    match json {
        Value::Array(elements) => elements.iter().map(core_of).collect(),
        Value::Object(members) => {
            let is_core = |(key, _): &(&String, &Value)| {
                !matches!(&***key, "extras" | "extensions" | "uri" | "pbrMetallicRoughness")
                    && !key.ends_with("Texture")
            };
            Value::Object(
                members
                    .iter()
                    .filter(is_core)
                    .map(|(key, value)| (key.clone(), core_of(value)))
                    .collect(),
            )
        }
        other => other.clone(),
    }
}

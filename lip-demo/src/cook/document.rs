//! Parses a model's JSON, however it was saved, into the `gltf` crate's description of it.
//!
//! That crate's validation is not used: it panics on some bad indices and refuses some valid
//! files. Each index and enumeration is checked where it is read.

use super::extensions;
use anyhow::{Context, Result, ensure};
use gltf::json::{Accessor, Index, Root};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use twox_hash::XxHash3_64;

/// Stands for an index that the file leaves out. No file can spell it: see [`normalize`].
pub(super) const ABSENT: usize = u32::MAX as usize;

/// Accessors by the name of their attribute.
pub(super) type AttributeMap = BTreeMap<String, Index<Accessor>>;

pub(super) struct Document {
    pub(super) root: Root,
    /// Invariant: it has the same meshes and primitives as `root`.
    pub(super) meshes: Vec<MeshData>,
    /// Depends on what the JSON says, and not on how it is laid out or encoded.
    pub(super) hash: u64,
}

/// The parts of a mesh that `gltf` drops: custom attributes, most morphs, and their names.
#[derive(Deserialize)]
pub(super) struct MeshData {
    pub(super) primitives: Vec<PrimitiveData>,
    #[serde(default)]
    pub(super) extras: Value,
}

#[derive(Deserialize)]
pub(super) struct PrimitiveData {
    pub(super) attributes: AttributeMap,
    #[serde(default)]
    pub(super) targets: Vec<AttributeMap>,
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Meshes {
            #[serde(default)]
            meshes: Vec<MeshData>,
        }

        let text = lip::value::json::decode_text(bytes)?;
        // Some exporters pad a GLB's JSON with zeros, and some editors end a file with Ctrl-Z.
        let text = text.trim_end_matches(['\0', '\x1a', ' ', '\t', '\r', '\n']);
        ensure!(!text.is_empty(), "the file is empty");
        let mut json: Value = serde_json::from_str(text).context("the JSON is not valid")?;
        normalize(&mut json);
        check_version(&json["asset"])?;
        extensions::check_required(&json["extensionsRequired"])?;
        let hash = XxHash3_64::oneshot(&serde_json::to_vec(&json)?);
        fill_defaults(&mut json);
        let meshes = read::<Meshes>(&json)?.meshes;
        remove_extras(&mut json);
        Ok(Self { root: read(&json)?, meshes, hash })
    }
}

/// Deserializes `json`, with the member's path in any error.
pub(super) fn read<T: DeserializeOwned>(json: &Value) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| anyhow::anyhow!("{error}"))
}

/// Makes `1.0` an integer, and a null member an absent one.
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
            members.retain(|_, value| !value.is_null());
            for (key, value) in members.iter_mut() {
                if !(matches!(&**key, "byteLength" | "byteOffset" | "count") && value.is_u64()) {
                    normalize(value);
                }
            }
            members.sort_keys();
        }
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
    for scene in each(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    let channels = each(json, "animations").flat_map(|animation| each(animation, "channels"));
    for target in channels.filter_map(|channel| channel.get_mut("target")?.as_object_mut()) {
        target.entry("node").or_insert(ABSENT.into());
    }
}

/// `extras` may be any JSON, but `gltf` reads only objects there.
fn remove_extras(json: &mut Value) {
    match json {
        Value::Array(elements) => elements.iter_mut().for_each(remove_extras),
        Value::Object(members) => {
            members.remove("extras");
            members.values_mut().for_each(remove_extras);
        }
        _ => {}
    }
}

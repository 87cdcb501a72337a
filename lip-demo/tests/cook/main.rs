//! Runs `lip-demo cook` and `lip-demo stats` on sample models and on tiny ones.

mod names;
mod refusals;
mod samples;
mod targets;
mod vox;

use serde_json::{Value, json};
use std::{ffi::OsStr, fs, path::Path, process::Command};

/// Runs the command, and returns what it printed or its error message.
fn demo(arguments: &[&dyn AsRef<OsStr>]) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_lip-demo")).args(arguments).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(2) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("it crashed: {output:?}"),
    }
}

/// Writes the buffer of a skinned, morphed and animated triangle into `folder`, and returns its JSON.
fn triangle(folder: &Path) -> Value {
    let floats = [0f32, 0., 0., 1., 0., 0., 0., 2., 0., 0., 1.5];
    let mut bytes: Vec<_> = floats.iter().flat_map(|it| it.to_le_bytes()).collect();
    bytes.extend([2, 1, 0, 255]);
    fs::write(folder.join("é b.bin"), bytes).unwrap();
    let accessor = |at, ty, count, shape| json!({"bufferView": 0, "byteOffset": at, "componentType": ty, "count": count, "type": shape});
    json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "%C3%A9%20b.bin", "byteLength": 48}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "accessors": [
            accessor(0, 5126, 3, "VEC3"), accessor(44, 5121, 3, "SCALAR"),
            accessor(36, 5126, 2, "SCALAR"), accessor(12, 5126, 2, "VEC3"),
            {"componentType": 5121, "normalized": true, "count": 3, "type": "VEC3", "sparse": {
                "count": 1, "indices": {"bufferView": 0, "byteOffset": 45, "componentType": 5121},
                "values": {"bufferView": 0, "byteOffset": 45}}}
        ],
        "meshes": [{"weights": [0.5], "extras": {"targetNames": ["blush"]}, "primitives": [
            {"attributes": {"POSITION": 0}, "indices": 1, "material": 0, "targets": [{"COLOR_0": 4}]}]}],
        "nodes": [{"name": "Arm", "mesh": 0, "skin": 0, "children": [1]}, {"name": "arm"}],
        "skins": [{"joints": [1]}],
        "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"roughnessFactor": 0.25},
            "normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 3]}}}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapT": 33071}],
        "images": [{"uri": "data:image/png;base64,iVBORw=="}],
        "animations": [{"samplers": [{"input": 2, "output": 3}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}}]}]
    })
}

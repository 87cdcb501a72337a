//! Writes Bevy meshes as a glTF file, which stands in for an artist's export.

use bevy::{mesh::VertexAttributeValues, prelude::*};
use serde_json::{Value, json};
use std::{fs, path::Path};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

/// Saves one primitive for each mesh, with the image at the relative path beside it.
pub(crate) fn save(path: &Path, parts: &[(Mesh, &str)]) -> Result {
    let (mut buffer, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |bytes: &[u8], mut accessor: Value| {
        accessor["bufferView"] = views.len().into();
        views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len() }));
        buffer.extend(bytes);
        accessors.push(accessor);
        accessors.len() - 1
    };
    let mut primitives = Vec::new();
    for (material, (mesh, _)) in parts.iter().enumerate() {
        let indices: Vec<_> = mesh.indices().ok_or("a mesh has no indices")?.iter().collect();
        let bytes = Vec::from_iter(indices.iter().flat_map(|&index| (index as u32).to_le_bytes()));
        let indices = add(
            &bytes,
            json!({ "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" }),
        );
        let mut primitive = json!({ "indices": indices, "material": material, "attributes": {} });
        for (name, attribute, shape) in [
            ("POSITION", Mesh::ATTRIBUTE_POSITION, "VEC3"),
            ("NORMAL", Mesh::ATTRIBUTE_NORMAL, "VEC3"),
            ("TEXCOORD_0", Mesh::ATTRIBUTE_UV_0, "VEC2"),
        ] {
            let values: &VertexAttributeValues =
                mesh.attribute(attribute).ok_or("a mesh lacks an attribute")?;
            let accessor = json!({ "componentType": FLOAT, "count": values.len(), "type": shape });
            primitive["attributes"][name] = add(values.get_bytes(), accessor).into();
        }
        primitives.push(primitive);
    }
    let material = |index| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": index }, "metallicFactor": 0 } });
    let buffer_path = path.with_extension("bin");
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": buffer_path.file_name().and_then(|it| it.to_str()), "byteLength": buffer.len() }],
        "bufferViews": views,
        "accessors": accessors,
        "images": Vec::from_iter(parts.iter().map(|(_, image)| json!({ "uri": image }))),
        "samplers": [{ "wrapS": 33071, "wrapT": 33071 }],
        "textures": Vec::from_iter((0..parts.len()).map(|index| json!({ "source": index, "sampler": 0 }))),
        "materials": Vec::from_iter((0..parts.len()).map(material)),
        "meshes": [{ "primitives": primitives }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }],
    });
    fs::write(buffer_path, buffer)?;
    Ok(fs::write(path, file.to_string())?)
}

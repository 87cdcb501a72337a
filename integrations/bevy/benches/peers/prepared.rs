//! Rewrites a glTF file as a careful team would ship it: with the vertices that Bevy needs, and with
//! KTX2 textures. Both come from the cooked model, so the two differ only in their containers.

use bevy::{
    gltf::{GltfMaterial, GltfMesh, gltf},
    mesh::{Indices, VertexAttributeValues},
    prelude::*,
    render::render_resource::TextureFormat,
};
use serde_json::{Value, json};
use std::{collections::BTreeMap, fs, path::Path};

/// The one buffer that the new accessors share.
struct Buffer {
    index: usize,
    bytes: Vec<u8>,
}

impl Buffer {
    /// Returns the index of the new accessor.
    fn add(&mut self, json: &mut Value, bytes: &[u8], mut accessor: Value) -> usize {
        let view = json!({ "buffer": self.index, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        accessor["bufferView"] = push(&mut json["bufferViews"], view).into();
        push(&mut json["accessors"], accessor)
    }
}

fn push(list: &mut Value, element: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().expect("glTF has a list here");
    list.push(element);
    list.len() - 1
}

fn get<'a, A: Asset>(world: &'a World, handle: &Handle<A>) -> &'a A {
    world.resource::<Assets<A>>().get(handle).expect("the model is loaded")
}

/// Writes the model `name` of the folder `art` into `out`. It keeps its name, whatever its container was.
pub(crate) fn write(
    world: &World,
    cooked: &Handle<Gltf>,
    art: &Path,
    out: &Path,
    name: &str,
) -> Result {
    let (from, to) = (art.join(name), out.join(name));
    fs::create_dir_all(to.with_file_name(""))?;
    let source = gltf::Gltf::from_slice(&fs::read(&from)?)?;
    let mut json = serde_json::to_value(source.document.as_json())?;
    let stem =
        to.file_stem().and_then(|it| it.to_str()).ok_or("a name is no text")?.replace(' ', "_");
    let save = |suffix: String, bytes: &[u8]| {
        let file = format!("{stem}.{suffix}");
        fs::write(to.with_file_name(&file), bytes).map(|()| file)
    };

    // A buffer keeps only the views that no image has, so that the peer reads no PNG in vain.
    let image_views = Vec::from_iter(
        json["images"].as_array().into_iter().flatten().filter_map(|it| it["bufferView"].as_u64()),
    );
    if let Some(blob) = &source.blob {
        let mut kept = Vec::new();
        for (index, view) in (0..).zip(json["bufferViews"].as_array_mut().into_iter().flatten()) {
            let [offset, length] =
                ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
            let length = if image_views.contains(&index) { 4 } else { length };
            view["byteOffset"] = kept.len().into();
            view["byteLength"] = length.into();
            kept.extend(&blob[offset..][..length]);
            kept.resize(kept.len().next_multiple_of(4), 0);
        }
        json["buffers"][0] =
            json!({ "uri": save("0.bin".into(), &kept)?, "byteLength": kept.len() });
    }
    for entry in from.with_file_name("").read_dir()? {
        let path = entry?.path();
        if let Some(file) =
            path.file_name().filter(|_| path.extension().is_some_and(|it| it == "bin"))
        {
            fs::copy(&path, to.with_file_name(file))?;
        }
    }

    let cooked = get(world, cooked);
    let mut buffer =
        Buffer { index: json["buffers"].as_array().map_or(0, Vec::len), bytes: Vec::new() };
    for mesh in cooked.meshes.iter().map(|it| get::<GltfMesh>(world, it)) {
        for primitive in &mesh.primitives {
            let mut entry = json["meshes"][mesh.index]["primitives"][primitive.index].clone();
            let has = |name: &str| entry["attributes"].get(name).is_some();
            let vertices = get(world, &primitive.mesh);
            let lacks_tangents =
                vertices.contains_attribute(Mesh::ATTRIBUTE_TANGENT) && !has("TANGENT");
            if (lacks_tangents || !has("NORMAL")) && !vertices.has_morph_targets() {
                replace_vertices(&mut entry, vertices, &mut buffer, &mut json);
                json["meshes"][mesh.index]["primitives"][primitive.index] = entry;
            }
        }
    }
    if !buffer.bytes.is_empty() {
        push(
            &mut json["buffers"],
            json!({ "uri": save("new.bin".into(), &buffer.bytes)?, "byteLength": buffer.bytes.len() }),
        );
    }

    // Each use of a texture gets the cooked image of that use.
    let (mut images, mut textures, mut files) = (Value::Null, Value::Null, BTreeMap::new());
    for (index, material) in cooked.materials.iter().enumerate() {
        for (pointer, image) in uses(world, material) {
            let Some(info) = json["materials"][index].pointer(pointer).cloned() else { continue };
            let mut texture =
                json["textures"][info["index"].as_u64().unwrap_or(0) as usize].clone();
            if !files.contains_key(&image.id()) {
                let uri = save(format!("{}.ktx2", files.len()), &ktx2_of(get(world, &image))?)?;
                texture["source"] = push(&mut images, json!({ "uri": uri })).into();
                files.insert(image.id(), push(&mut textures, texture));
            }
            if let Some(info) = json["materials"][index].pointer_mut(pointer) {
                info["index"] = files[&image.id()].into();
            }
        }
    }
    if !files.is_empty() {
        json["images"] = images;
        json["textures"] = textures;
    }
    Ok(fs::write(to, json.to_string())?)
}

/// Where a material's JSON names each texture, and the cooked image.
fn uses(world: &World, material: &Handle<GltfMaterial>) -> Vec<(&'static str, Handle<Image>)> {
    let own = get(world, material);
    let mut all = vec![
        ("/pbrMetallicRoughness/baseColorTexture", own.base_color_texture.clone()),
        ("/pbrMetallicRoughness/metallicRoughnessTexture", own.metallic_roughness_texture.clone()),
        ("/normalTexture", own.normal_map_texture.clone()),
        ("/occlusionTexture", own.occlusion_texture.clone()),
        ("/emissiveTexture", own.emissive_texture.clone()),
    ];
    let label = material.path().map(|path| format!("{path}/std")).unwrap_or_default();
    if let Some(standard) = world.resource::<AssetServer>().get_handle::<StandardMaterial>(label) {
        let standard = get(world, &standard);
        all.extend([
            (
                "/extensions/KHR_materials_transmission/transmissionTexture",
                standard.specular_transmission_texture.clone(),
            ),
            (
                "/extensions/KHR_materials_volume/thicknessTexture",
                standard.thickness_texture.clone(),
            ),
            (
                "/extensions/KHR_materials_specular/specularTexture",
                standard.specular_texture.clone(),
            ),
            (
                "/extensions/KHR_materials_specular/specularColorTexture",
                standard.specular_tint_texture.clone(),
            ),
        ]);
    }
    all.into_iter().filter_map(|(pointer, image)| Some((pointer, image?))).collect()
}

fn replace_vertices(primitive: &mut Value, mesh: &Mesh, buffer: &mut Buffer, json: &mut Value) {
    let old_positions = json["accessors"]
        [primitive["attributes"]["POSITION"].as_u64().unwrap_or(0) as usize]
        .clone();
    primitive["attributes"] = json!({});
    for (name, attribute) in [
        ("POSITION", Mesh::ATTRIBUTE_POSITION),
        ("NORMAL", Mesh::ATTRIBUTE_NORMAL),
        ("TANGENT", Mesh::ATTRIBUTE_TANGENT),
        ("TEXCOORD_0", Mesh::ATTRIBUTE_UV_0),
        ("TEXCOORD_1", Mesh::ATTRIBUTE_UV_1),
        ("COLOR_0", Mesh::ATTRIBUTE_COLOR),
        ("JOINTS_0", Mesh::ATTRIBUTE_JOINT_INDEX),
        ("WEIGHTS_0", Mesh::ATTRIBUTE_JOINT_WEIGHT),
    ] {
        let Some(values) = mesh.attribute(attribute) else { continue };
        let (component, shape) = match values {
            VertexAttributeValues::Float32x2(_) => (5126, "VEC2"),
            VertexAttributeValues::Float32x3(_) => (5126, "VEC3"),
            VertexAttributeValues::Float32x4(_) => (5126, "VEC4"),
            _ => (5123, "VEC4"),
        };
        let mut accessor =
            json!({ "componentType": component, "count": values.len(), "type": shape });
        if name == "POSITION" {
            ["min", "max"].into_iter().for_each(|key| accessor[key] = old_positions[key].clone());
        }
        primitive["attributes"][name] = buffer.add(json, values.get_bytes(), accessor).into();
    }
    if let Some((indices, bytes)) = mesh.indices().zip(mesh.get_index_buffer_bytes()) {
        let component = if let Indices::U16(_) = indices { 5123 } else { 5125 };
        let accessor =
            json!({ "componentType": component, "count": indices.len(), "type": "SCALAR" });
        primitive["indices"] = buffer.add(json, bytes, accessor).into();
    }
}

/// The image with no supercompression, which is the quickest for Bevy to load.
fn ktx2_of(image: &Image) -> Result<Vec<u8>> {
    use ktx2::{Format, Header, Index, LevelIndex};
    let descriptor = &image.texture_descriptor;
    let format = match descriptor.format.remove_srgb_suffix() {
        TextureFormat::Bc7RgbaUnorm => Format::BC7_UNORM_BLOCK,
        TextureFormat::Bc5RgUnorm => Format::BC5_UNORM_BLOCK,
        TextureFormat::Bc4RUnorm => Format::BC4_UNORM_BLOCK,
        TextureFormat::Rgba8Unorm => Format::R8G8B8A8_UNORM,
        TextureFormat::Rg8Unorm => Format::R8G8_UNORM,
        TextureFormat::R8Unorm => Format::R8_UNORM,
        other => return Err(format!("{other:?} is not prepared").into()),
    };
    // The format's description is only its own length, since Bevy goes by the format's number.
    let description = 4_u32.to_le_bytes();
    let description_offset =
        Header::LENGTH + descriptor.mip_level_count as usize * LevelIndex::LENGTH;
    let index = Index {
        dfd_byte_offset: description_offset as u32,
        dfd_byte_length: 4,
        kvd_byte_offset: 0,
        kvd_byte_length: 0,
        sgd_byte_offset: 0,
        sgd_byte_length: 0,
    };
    let header = Header {
        format: Some(format),
        type_size: 1,
        pixel_width: image.width(),
        pixel_height: image.height(),
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: descriptor.mip_level_count,
        supercompression_scheme: None,
        index,
    };
    let (mut file, mut byte_offset) =
        (header.as_bytes().to_vec(), (description_offset + description.len()) as u64);
    for size in (0..).map_while(|level| descriptor.mip_level_size(level)) {
        let byte_length = descriptor.format.theoretical_memory_footprint(size);
        file.extend(
            LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length }
                .as_bytes(),
        );
        byte_offset += byte_length;
    }
    file.extend(description);
    file.extend(image.data.as_ref().ok_or("an image has no texels")?);
    Ok(file)
}

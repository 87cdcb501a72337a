//! Small sources, made in code.

use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};
use std::io::Cursor;

pub(crate) fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    RgbaImage::from_fn(width, height, |x, y| texel(x, y).into())
        .write_to(&mut file, ImageFormat::Png)
        .unwrap();
    file.into_inner()
}

/// An image of one colour.
pub(crate) fn swatch(side: u32, texel: [u8; 4]) -> Vec<u8> {
    png(side, side, |_, _| texel)
}

/// A DDS file of 4 by 4 texels with one level. Its pixel format is the flags, the code, the bits and the masks.
pub(crate) fn dds(pixel_format: [u32; 7], caps2: u32, data: &[u8]) -> Vec<u8> {
    let mut words = [0_u32; 31];
    words[..4].copy_from_slice(&[124, 0x1007, 4, 4]);
    words[18] = 32;
    words[19..26].copy_from_slice(&pixel_format);
    words[26..28].copy_from_slice(&[0x1000, caps2]);
    [b"DDS ", words.map(u32::to_le_bytes).as_flattened(), data].concat()
}

pub(crate) fn dds_code(code: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
}

pub(crate) fn data_uri(bytes: &[u8]) -> String {
    bytes.iter().fold("data:application/octet-stream,".into(), |uri: String, byte| {
        uri + &format!("%{byte:02x}")
    })
}

/// A glTF document in the making. Each accessor has a buffer of its own.
pub(crate) struct Gltf(pub(crate) Value);

impl Gltf {
    /// One node with one primitive of these positions.
    pub(crate) fn of(positions: &[[f32; 3]]) -> Self {
        let mut gltf = Self(json!({
            "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}], "buffers": [], "bufferViews": [], "accessors": [],
        }));
        gltf.attribute("POSITION", positions);
        gltf
    }

    /// A square in the plane of x and y that faces +z, with the image upright on it.
    pub(crate) fn square() -> Self {
        let mut gltf = Self::of(&[[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]]);
        gltf.attribute("TEXCOORD_0", &[[0., 1.], [1., 1.], [1., 0.], [0., 0.]]);
        gltf.indices(&[0, 1, 2, 0, 2, 3]);
        gltf
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.0["meshes"][0]["primitives"][0]
    }

    pub(crate) fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(values).into();
    }

    pub(crate) fn indices(&mut self, indices: &[u32]) {
        self.primitive()["indices"] =
            self.accessor(bytemuck::cast_slice(indices), 5125, indices.len(), 1).into();
    }

    pub(crate) fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.accessor(bytemuck::cast_slice(values.as_flattened()), 5126, values.len(), N)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, count: usize, width: usize) -> usize {
        let index = self.0["accessors"].as_array().unwrap().len();
        let shape = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
        self.push("buffers", json!({"byteLength": bytes.len(), "uri": data_uri(bytes)}));
        self.push("bufferViews", json!({"buffer": index, "byteLength": bytes.len()}));
        self.push(
            "accessors",
            json!({"bufferView": index, "componentType": component, "count": count, "type": shape}),
        )
    }

    pub(crate) fn push(&mut self, array: &str, object: Value) -> usize {
        let array = self
            .0
            .as_object_mut()
            .unwrap()
            .entry(array)
            .or_insert(json!([]))
            .as_array_mut()
            .unwrap();
        array.push(object);
        array.len() - 1
    }

    /// A use of the image at `uri`, as a material has it.
    pub(crate) fn texture(&mut self, uri: &str) -> Value {
        let image = self.push("images", json!({"uri": uri}));
        json!({"index": self.push("textures", json!({"source": image}))})
    }

    pub(crate) fn material(&mut self, material: Value) {
        self.primitive()["material"] = self.push("materials", material).into();
    }

    pub(crate) fn bytes(&self) -> String {
        self.0.to_string()
    }
}

/// A MagicaVoxel file of these chunks.
pub(crate) fn vox(chunks: &[Vec<u8>]) -> Vec<u8> {
    let children = chunks.concat();
    [b"VOX \xc8\0\0\0MAIN\0\0\0\0", &numbers(&[children.len() as u32])[..], &children].concat()
}

fn chunk(id: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [id, &numbers(&[content.len() as u32, 0])[..], &content].concat()
}

fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn properties(pairs: &[(&str, &[u8])]) -> Vec<u8> {
    let text = |bytes: &[u8]| [&numbers(&[bytes.len() as u32])[..], bytes].concat();
    let pairs_as_bytes =
        pairs.iter().flat_map(|(key, value)| [text(key.as_bytes()), text(value)].concat());
    numbers(&[pairs.len() as u32]).into_iter().chain(pairs_as_bytes).collect()
}

pub(crate) fn vox_model(size: [u32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    [
        chunk(b"SIZE", &[&numbers(&size)]),
        chunk(b"XYZI", &[&numbers(&[voxels.len() as u32]), voxels.as_flattened()]),
    ]
    .concat()
}

/// A model with something of every kind.
pub(crate) fn everything() -> Gltf {
    let mut gltf = Gltf::square();
    let [color, packed] =
        [[255, 0, 0, 255], [9, 99, 199, 255]].map(|it| gltf.texture(&data_uri(&swatch(4, it))));
    gltf.0["textures"][0]["sampler"] =
        gltf.push("samplers", json!({"wrapT": 33071, "minFilter": 0})).into();
    gltf.material(json!({
        "alphaMode": "MASK", "occlusionTexture": packed, "extras": {"sound": "wood"},
        "pbrMetallicRoughness": {"roughnessFactor": 0.25, "metallicRoughnessTexture": packed,
            "baseColorTexture": {"index": color["index"], "extensions": {"KHR_texture_transform": {"scale": [2, 3]}}}},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.5, "transmissionTexture": packed}},
    }));
    gltf.0["extensionsRequired"] = json!(["KHR_lights_punctual"]);
    gltf.0["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 40, "spot": {"outerConeAngle": 0.5}}]}});
    gltf.0["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}]);
    gltf.0["nodes"] = json!([
        {"name": "Body", "mesh": 0, "skin": 0, "children": [1], "extras": {"mass": 2.0, "boss": null, "index": -1}},
        {"camera": 0, "matrix": [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
    ]);
    gltf.0["skins"] = json!([{"joints": [1]}]);
    let (input, output) = (gltf.floats(&[[0.], [1.5]]), gltf.floats(&[[1.; 3], [2.; 3]]));
    gltf.0["animations"] = json!([{"samplers": [{"input": input, "output": output}], "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}}]}]);
    gltf
}

pub(crate) fn transform(
    id: u32,
    child: u32,
    own: &[(&str, &[u8])],
    frame: &[(&str, &[u8])],
) -> Vec<u8> {
    chunk(
        b"nTRN",
        &[
            &numbers(&[id]),
            &properties(own),
            &numbers(&[child, u32::MAX, id, 1]),
            &properties(frame),
        ],
    )
}

fn group(id: u32, children: &[u32]) -> Vec<u8> {
    chunk(b"nGRP", &[&numbers(&[id, 0, children.len() as u32]), &numbers(children)])
}

/// One model, twice. Its nodes are not in the order of their ids, and one has a name in Shift JIS.
pub(crate) fn two_towers() -> Vec<u8> {
    vox(&[
        vox_model([3, 2, 4], &[[0, 0, 0, 7], [1, 0, 0, 0], [2, 1, 3, 1]]),
        transform(0, 1, &[], &[("_t", b"100 0 0")]),
        transform(4, 3, &[("_name", b"\x93\x83")], &[("_t", b"0 10 0"), ("_r", b"17")]),
        group(1, &[2, 4]),
        transform(2, 3, &[("_name", b"keep")], &[]),
        chunk(b"nSHP", &[&numbers(&[3, 0, 1, 0, 0])]),
        chunk(b"LAYR", &[&numbers(&[4]), &properties(&[("_name", b"drafts"), ("_hidden", b"1")])]),
        chunk(b"MATL", &[&numbers(&[7]), &properties(&[("_type", b"_emit")])]),
    ])
}

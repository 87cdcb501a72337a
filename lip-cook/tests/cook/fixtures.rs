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

pub(crate) fn chunk(id: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [id, &numbers(&[content.len() as u32, 0])[..], &content].concat()
}

pub(crate) fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

pub(crate) fn properties(pairs: &[(&str, &[u8])]) -> Vec<u8> {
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

//! Decodes a buffer view that meshopt has compressed.

use super::extensions::{self, MESHOPT};
use anyhow::{Result, bail, ensure};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use gltf::json::{Buffer, Index};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CompressedView {
    pub(super) buffer: Index<Buffer>,
    #[serde(default)]
    pub(super) byte_offset: u64,
    pub(super) byte_length: u64,
    pub(super) byte_stride: usize,
    pub(super) count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl CompressedView {
    pub(super) fn of(view: &Value) -> Result<Option<Self>> {
        Ok(extensions::get(view, MESHOPT[0])?.or(extensions::get(view, MESHOPT[1])?))
    }

    /// Decodes the view. The checks here repeat meshopt's assertions, since a failed assertion in
    /// C++ would abort the process.
    pub(super) fn decode(&self, encoded: &[u8]) -> Result<Vec<u8>> {
        let &Self { count, byte_stride: stride, mode, filter, .. } = self;
        ensure!(
            !matches!(mode, Mode::Triangles) || count.is_multiple_of(3),
            "{count} indices do not divide into triangles"
        );
        let bytes = match (mode, stride) {
            (Mode::Attributes, _) => decode_vertices(encoded, count, stride)?,
            (Mode::Triangles, 2) => to_bytes(meshopt::decode_index_buffer::<u16>(encoded, count))?,
            (Mode::Triangles, 4) => to_bytes(meshopt::decode_index_buffer::<u32>(encoded, count))?,
            (Mode::Indices, 2) => to_bytes(meshopt::decode_index_sequence::<u16>(encoded, count))?,
            (Mode::Indices, 4) => to_bytes(meshopt::decode_index_sequence::<u32>(encoded, count))?,
            _ => bail!("compressed indices cannot have a stride of {stride}"),
        };
        Ok(match (filter, stride) {
            (Filter::None, _) => bytes,
            (Filter::Octahedral, 4) => filtered(&bytes, meshopt::decode_filter_oct::<i8>),
            (Filter::Octahedral, 8) => filtered(&bytes, meshopt::decode_filter_oct::<i16>),
            (Filter::Quaternion, 8) => filtered(&bytes, meshopt::decode_filter_quat),
            (Filter::Color, 4) => filtered(&bytes, meshopt::decode_filter_color::<u8>),
            (Filter::Color, 8) => filtered(&bytes, meshopt::decode_filter_color::<u16>),
            (Filter::Exponential, 4..) => filtered(&bytes, meshopt::decode_filter_exp::<1>),
            _ => bail!("the filter {filter:?} cannot have a stride of {stride}"),
        })
    }
}

fn to_bytes<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> Result<Vec<u8>> {
    let Ok(decoded) = decoded else { bail!("its meshopt data is damaged") };
    Ok(cast_slice(&decoded).to_vec())
}

fn filtered<T: Pod>(bytes: &[u8], filter: fn(&mut [T])) -> Vec<u8> {
    let mut elements = pod_collect_to_vec(bytes);
    filter(&mut elements);
    cast_slice(&elements).to_vec()
}

/// meshopt's decoder takes the stride from the vertex type, so this instantiates it for each
/// possible stride.
fn decode_vertices(encoded: &[u8], count: usize, stride: usize) -> Result<Vec<u8>> {
    #[derive(Clone)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    fn decode<const WORDS: usize>(encoded: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(encoded, count)?;
        Ok(vertices.iter().flat_map(|vertex| vertex.0).collect())
    }

    macro_rules! by_stride {
        ($($words:literal)+) => {
            match (stride / 4, stride % 4) {
                $(($words, 0) => decode::<$words>,)+
                _ => bail!("compressed vertices cannot have a stride of {stride}"),
            }
        };
    }
    let decode = by_stride!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    );
    to_bytes(decode(encoded, count))
}

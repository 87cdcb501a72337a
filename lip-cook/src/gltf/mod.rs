//! Turns a glTF or GLB file into a [`Model`](lip_assets::Model) with all its assets.

mod accessor;
mod animation;
mod budget;
mod cooker;
mod document;
mod draco;
mod elements;
mod extensions;
mod geometry;
mod glb;
mod hierarchy;
mod images;
mod material;
mod mesh;
mod meshopt_view;
mod objects;
mod scene;
mod source;
mod specular;
mod uri;

use crate::{Importer, texture};
use serde::Deserialize;

const NAME: &str = "gltf";
const VERSION: u32 = 2;

/// The `gltf` table of a rule in `lip-cook.toml`.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GltfSettings {
    /// Whether triangles without normals get flat ones.
    normals: bool,
    tangents: Tangents,
    /// Whether equal vertices are merged, and triangles and vertices put in the GPU's best order.
    optimize: bool,
    /// Whether attributes other than positions are stored in 16 bits where they fit.
    quantize: bool,
    /// The maximum number of levels of detail, not counting the full mesh.
    lods: u8,
}

impl Default for GltfSettings {
    fn default() -> Self {
        Self { normals: true, tangents: Tangents::Needed, optimize: true, quantize: true, lods: 4 }
    }
}

/// Which triangles without tangents get them.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tangents {
    Never,
    /// Only triangles whose material has a normal map.
    Needed,
    Always,
}

pub(crate) fn importer() -> Importer {
    let importer = Importer::new(NAME, VERSION + texture::VERSION, |step| Ok(cooker::cook(step)?));
    importer.files("*.gltf").files("*.glb").check_settings::<GltfSettings>()
}

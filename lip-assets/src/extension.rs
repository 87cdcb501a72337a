//! The room that stored types have to grow.

use crate::TextureSlot;
use lip::{Array, Block, Lip, Map, SoftRef, Str};

/// What an asset has beyond its members, by name. A reader passes over the names that it does not know.
///
/// A glTF material's extensions are here as `KHR_materials_ior.ior`, for instance.
pub type Extensions = Map<Str, Extension>;

/// One value among [`Extensions`].
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipExtension")]
#[repr(u8)]
pub enum Extension {
    /// A number, a vector or a colour.
    Numbers(Array<f32>),
    /// Text, which may be JSON.
    Text(Str),
    /// A texture, which loads with the asset.
    Texture(TextureSlot),
    /// Bulk data, which loads on request.
    Data(SoftRef<Block<16>>),
}

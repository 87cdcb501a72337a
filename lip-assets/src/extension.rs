//! Named values, which let the stored types grow without changing their members.

use crate::TextureSlot;
use lip::{Array, Block, Lip, Map, SoftRef, Str};

/// An asset's additional values, by name. Code that reads them should ignore names that it does not
/// know.
///
/// For example, a glTF material's index of refraction is stored as `KHR_materials_ior.ior`.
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

//! The game's item types. The exporter writes these structs, and the game uses them where they land.

use lip::{Array, Lip, Ref};

/// One square kilometre. Its `Ref`s are all that a region needs to say.
#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Tile {
    /// In metres, row by row over a square.
    pub(super) heights: Array<u16>,
    pub(super) kits: Array<Ref<Kit>>,
}

/// What a village, a harbour or a wood is built from. Tiles all over the world use it.
#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Kit {
    pub(super) meshes: Array<Ref<Prop>>,
    pub(super) sounds: Array<Ref<Sound>>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Prop {
    pub(super) texture: Ref<Surface>,
    pub(super) positions: Array<[i16; 4]>,
    pub(super) indices: Array<u16>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Surface {
    /// Of 4 by 4 texels each, as a GPU reads them.
    pub(super) blocks: Array<u64>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
pub(super) struct Sound {
    pub(super) encoded: Array<u8>,
}

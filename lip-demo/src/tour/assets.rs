//! The item types of the tour's game.

use lip::{Array, Block, Lip, Ref, SoftRef, Str};

#[derive(Lip, PartialEq)]
#[lip(item)]
#[repr(C)]
pub(super) struct Level {
    pub(super) title: Str,
    pub(super) next: SoftRef<Level>,
    pub(super) placements: Array<Placement>,
}

#[derive(Lip, PartialEq)]
#[repr(C)]
pub(super) struct Placement {
    pub(super) prop: Ref<Prop>,
    pub(super) tag: Str,
    pub(super) position: [f32; 3],
    pub(super) yaw: f32,
}

#[derive(Lip, PartialEq)]
#[lip(item)]
#[repr(C)]
pub(super) struct Prop {
    pub(super) title: Str,
    pub(super) surface: Ref<Surface>,
    /// A position and texture coordinates each.
    pub(super) vertices: Block<4096, [f32; 5]>,
    pub(super) indices: Block<4096, u16>,
}

#[derive(Lip, PartialEq)]
#[lip(item)]
#[repr(C)]
pub(super) struct Surface {
    pub(super) texels: Block<4096, [u8; 4]>,
    pub(super) side: u32,
    pub(super) roughness: f32,
}

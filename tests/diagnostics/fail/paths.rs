//! Paths that lead nowhere, or to another type.

use lip::{Array, Lip, Opt, Weak, path};

#[derive(Lip)]
#[repr(C)]
struct Rig {
    poses: Array<f32>,
    rest: Opt<u8>,
}

fn main() {
    let _ = path!(Rig, poses.first());
    let _ = path!(Rig, poses[1..]);
    let _ = path!(Rig, poses[1..=2]);
    let _ = path!(Rig, bones[0]);
    let _ = path!(Rig, poses["hip"]);
    let _ = path!(Rig, poses?);
    let _: Weak<u8> = path!(Rig, poses[0]).into();
}

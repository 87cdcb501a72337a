//! What is asserted when a description is evaluated.

use lip::{Lip, Padding};

#[derive(Lip)]
#[lip(explicit_padding)]
#[repr(C)]
struct Between {
    kind: u8,
    count: u32,
}

#[derive(Lip)]
#[lip(explicit_padding)]
#[repr(C, align(16))]
struct Tail {
    position: [f32; 3],
    kind: [u8; 3],
}

#[derive(Lip)]
#[lip(explicit_padding(all_targets))]
#[repr(C)]
struct OnlyNarrow {
    count: u32,
    padding: Padding<4, 0>,
    stamp: u64,
}

#[derive(Lip)]
#[repr(C)]
struct Backwards {
    #[lip(range = 1.0..=0.0)]
    share: f32,
}

#[derive(Lip)]
#[lip(flags(A))]
#[repr(C)]
struct Signed(i8);

impl Signed {
    const A: Self = Self(1);
}

#[derive(Lip)]
#[repr(C, align(131072))]
struct Overaligned(u8);

fn main() {}

//! Types whose layout is not defined, or cannot be checked.

use lip::Lip;

#[derive(Lip)]
struct NoRepr {
    a: u8,
}

#[derive(Lip)]
#[repr(C)]
struct HoldsNoRepr(NoRepr, u8);

#[derive(Lip)]
enum NoTag {
    A,
}

#[derive(Lip)]
#[repr(C)]
enum TagOfC {
    A,
}

#[derive(Lip)]
#[repr(usize)]
enum WordTag {
    A,
}

#[derive(Lip)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Lip)]
#[repr(C)]
union Either {
    a: u8,
}

#[derive(Lip)]
#[repr(C)]
struct Lifetime<'a>(std::marker::PhantomData<&'a ()>);

fn main() {}

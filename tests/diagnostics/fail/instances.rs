//! A generic type is checked once code that uses an instance is built.

use lip::Lip;

#[derive(Lip)]
#[lip(explicit_padding)]
#[repr(C)]
struct Tagged<T> {
    tag: u8,
    value: T,
}

fn main() {
    let _ = Tagged::<u16>::TYPE.name();
}

//! Options that are unknown, malformed or out of place.

use lip::Lip;

#[derive(Lip)]
#[lip(itme)]
#[lip(name = "A", name = "B")]
#[lip(explicit_padding(everywhere))]
#[lip(class = Gpu, transient)]
#[lip(exclusive(mode = [A]))]
#[repr(C)]
struct OnType;

#[derive(Lip)]
#[repr(C)]
struct OnMembers {
    #[lip(hidden)]
    unknown: u8,
    #[lip(base)]
    second: u8,
    #[lip(range = 0..10)]
    half_open: u8,
    #[lip(name = "a.b")]
    dotted: u8,
    #[lip(name = "second")]
    repeated: u8,
}

#[derive(Lip)]
#[lip(default, explicit_padding, bitflags)]
#[repr(u8)]
enum OnEnum {
    #[lip(exposed)]
    A(#[lip(base)] u8),
    #[lip(name = "A")]
    B,
}

#[derive(Lip)]
#[lip(flags(A), exclusive(mode = [A, B]), default)]
#[repr(C)]
struct TwoWords(u8, u8);

#[derive(Lip)]
#[lip(item, class = Vram)]
#[repr(C)]
struct NoSuchClass;

#[derive(Lip)]
#[lip(validate = wrong_hook)]
#[repr(C)]
struct Hooked;

fn wrong_hook(_: &u8) -> Result<(), String> {
    Ok(())
}

fn main() {}

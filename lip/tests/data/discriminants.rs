//! Declarations that the compiler reads otherwise than they look.

#![allow(overflowing_literals)]

use crate::round_trip;
use lip::{
    Lip,
    schema::{EnumRepr, Kind},
};
use std::num::NonZero;

#[derive(Lip, Debug, PartialEq)]
#[repr(i32)]
enum Status {
    Fine = 0,
    Failed(NonZero<u32>) = 0x8000_4005,
    Worse,
}

#[test]
fn a_literal_that_wraps_is_described_as_the_compiler_has_it() {
    let Kind::Enum(it) = Status::TYPE.kind() else { unreachable!() };
    let tags: Vec<_> = it.variants().iter().map(|variant| variant.tag()).collect();
    assert_eq!(tags, [0, -0x7fff_bffb, -0x7fff_bffa]);

    let mut status = round_trip(&Status::Worse);
    status.edit().set(Status::Failed(NonZero::new(7).unwrap()));
    assert_eq!(*round_trip(&*status), Status::Failed(NonZero::new(7).unwrap()));
}

#[test]
fn raw_identifiers_in_a_repr_count() {
    #[derive(Lip, Debug, PartialEq)]
    #[repr(r#C, r#u8)]
    enum Packet {
        Small(u8),
        Large(u64),
    }

    let Kind::Enum(it) = Packet::TYPE.kind() else { unreachable!() };
    assert_eq!(it.repr(), EnumRepr::C);
    assert_eq!(
        *round_trip(&[Packet::Small(5), Packet::Large(6)]),
        [Packet::Small(5), Packet::Large(6)]
    );
}

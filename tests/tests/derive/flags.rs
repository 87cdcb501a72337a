//! Flag sets: with constants of their own, and in both forms of bitflags.

use crate::reloaded;
use lip::{Checksums, Lip, schema::Kind};
use std::fmt::Debug;

#[derive(Debug, PartialEq, Lip)]
#[lip(flags(SHADOW, ADD, MULTIPLY, LOW, HIGH, ULTRA))]
#[lip(exclusive(blend = [ADD, MULTIPLY], quality = [LOW, HIGH, ULTRA]))]
#[repr(C)]
struct Own {
    bits: u16,
}

impl Own {
    const SHADOW: Self = Self { bits: 1 };
    const ADD: Self = Self { bits: 2 };
    const MULTIPLY: Self = Self { bits: 4 };
    const LOW: Self = Self { bits: 0x100 };
    const HIGH: Self = Self { bits: 0x200 };
    const ULTRA: Self = Self { bits: 0x300 };
}

macro_rules! with_flags {
    ($($head:tt)*) => {
        bitflags::bitflags! {
            $($head)* {
                const SHADOW = 1;
                const ADD = 2;
                const MULTIPLY = 4;
                const LOW = 0x100;
                const HIGH = 0x200;
                const ULTRA = 0x300;
            }
        }
    };
}

with_flags! {
    #[derive(Debug, PartialEq, Lip)]
    #[lip(bitflags, exclusive(blend = [ADD, MULTIPLY], quality = [LOW, HIGH, ULTRA]))]
    #[repr(transparent)]
    struct Declared: u16
}

#[derive(Debug, PartialEq, Lip)]
#[lip(bitflags, exclusive(blend = [ADD, MULTIPLY], quality = [LOW, HIGH, ULTRA]))]
#[repr(transparent)]
struct Implemented(u16);

with_flags!(impl Implemented: u16);

fn assert_keeps_the_rules<F: Lip + Debug + PartialEq>(make: fn(u16) -> F) {
    let Kind::Flags(set) = F::TYPE.kind() else { panic!() };
    let listed: Vec<_> = set.flags().iter().map(|flag| (flag.name, flag.bits)).collect();
    let expected =
        [("SHADOW", 1), ("ADD", 2), ("MULTIPLY", 4), ("LOW", 256), ("HIGH", 512), ("ULTRA", 768)];
    assert_eq!(listed, expected);
    let groups: Vec<_> = set.groups().iter().map(|group| (group.name, group.choices)).collect();
    assert_eq!(groups, [("blend", &set.flags()[1..3]), ("quality", &set.flags()[3..])]);

    for bits in [0, 0x103, 0x305] {
        assert_eq!(*reloaded(&make(bits)), make(bits));
    }
    for (bits, message) in [
        (0x007, "expected at most one flag of the group `blend`, found ADD and MULTIPLY"),
        (0x411, "no flag has the bits 0x410"),
    ] {
        let at_write = lip::to_bytes(&[make(0), make(bits)]).unwrap_err();
        let mut unit = lip::to_bytes(&[make(0), make(0)]).unwrap().to_vec();
        *unit.last_chunk_mut().unwrap() = bits.to_ne_bytes();
        let at_load = lip::load_with::<[F; 2]>(unit, Checksums::Skip).unwrap_err();
        for error in [at_write, at_load] {
            assert_eq!(error.kind().to_string(), message);
            assert_eq!(error.path().unwrap().to_string(), "[1]");
        }
    }
}

#[test]
fn a_set_of_own_constants_is_checked_at_write_and_load() {
    assert_keeps_the_rules(|bits| Own { bits });
}

#[test]
fn a_set_that_bitflags_declares_is_checked_at_write_and_load() {
    assert_keeps_the_rules(Declared::from_bits_retain);
}

#[test]
fn a_set_that_bitflags_implements_is_checked_at_write_and_load() {
    assert_keeps_the_rules(Implemented);
}

#[test]
fn an_unnamed_flag_lets_any_bits_through() {
    bitflags::bitflags! {
        #[derive(Lip)]
        #[lip(bitflags)]
        #[repr(transparent)]
        struct Open: u64 {
            const FIRST = 1;
            const _ = !0;
        }
    }

    assert_eq!(reloaded(&Open::from_bits_retain(1 << 63)).bits(), 1 << 63);
}

#[test]
fn a_loaded_set_is_edited_as_a_whole() {
    let mut loaded = reloaded(&Declared::ADD);
    loaded.edit().set(Declared::MULTIPLY | Declared::SHADOW);
    assert_eq!(loaded.bits(), 5);
}

#[test]
fn a_flags_name_bits_and_groups_are_in_the_version() {
    macro_rules! version {
        ($($option:meta)?; $($flag:ident = $bits:literal),*) => {{
            #[derive(Lip)]
            #[lip(flags($($flag),*), $($option)?)]
            #[repr(C)]
            struct Set(u8);
            impl Set { $(const $flag: Self = Self($bits);)* }
            Set::TYPE.version()
        }};
    }

    let version = version!(; A = 1, B = 2);
    assert_eq!(version, version!(; A = 1, B = 2));
    assert_ne!(version, version!(; A = 1, B = 4));
    assert_ne!(version, version!(; A = 1, C = 2));
    assert_ne!(version, version!(exclusive(mode = [A, B]); A = 1, B = 2));
}

//! Types that break a lint, and are exempt from it.

use lip::Lip;

/// Is deprecated as a whole.
#[deprecated = "for the test"]
#[derive(Clone, Copy, Debug, PartialEq, Lip)]
#[lip(item)]
#[repr(C)]
pub struct Retired(u8);

/// Has a deprecated member, and a member of a deprecated type.
#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Legacy {
    #[deprecated = "for the test"]
    old: u8,
    #[allow(deprecated)]
    retired: Retired,
}

/// Has a deprecated variant.
#[derive(Debug, PartialEq, Lip)]
#[repr(u8)]
pub enum Mode {
    /// The old way.
    #[deprecated = "for the test"]
    Old(u8),
}

/// Has names in the style of C.
#[expect(non_camel_case_types, non_snake_case, non_upper_case_globals, reason = "for the test")]
#[derive(Lip)]
#[repr(C)]
#[allow(missing_debug_implementations)]
pub struct c_style<element, const count: usize> {
    mValues: [element; count],
}

/// Is a deprecated polymorphic trait.
#[lip::poly]
#[deprecated = "for the test"]
pub trait Obsolete {}

#[lip::poly]
#[allow(deprecated)]
impl Obsolete for Retired {}

/// Forbids what generated code might wish to allow.
#[forbid(deprecated, dead_code, non_snake_case, unreachable_patterns, clippy::all)]
pub mod strict {
    /// Needs no exemption.
    #[derive(Debug, PartialEq, lip::Lip)]
    #[repr(C)]
    pub struct Plain(pub u8);
}

#[cfg(test)]
#[allow(deprecated)]
mod tests {
    use super::{super::assert_survives, *};

    #[test]
    fn types_that_are_exempt_from_lints_load_as_written() {
        assert_survives(&Legacy { old: 1, retired: Retired(2) });
        assert_survives(&Mode::Old(3));
        assert_survives(&strict::Plain(4));
        let bytes = lip::to_bytes(&c_style { mValues: [5u8, 6] }).unwrap();
        assert_eq!(lip::load::<c_style<u8, 2>>(bytes).unwrap().mValues, [5, 6]);
    }
}

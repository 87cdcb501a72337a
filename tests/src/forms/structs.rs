//! Structs of every shape and visibility.

use lip::{Array, Lip, Opt, Ptr, Str, Weak};
use std::{marker::PhantomData, num::NonZero};

/// Has no members.
#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Unit;

/// Has numbered members.
#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Tuple(pub u8, Str, pub(crate) Unit, (), [u64; 0], NonZero<u16>);

/// Is laid out as its one member that has a size.
#[derive(Debug, PartialEq, Lip)]
#[repr(transparent)]
pub struct Transparent(PhantomData<str>, u64, ());

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
#[repr(align(64))]
struct Private {
    _unused: char,
}

/// Holds a private type, and members of each visibility.
#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Public {
    private: Private,
    pub(super) parent: bool,
    pub(in crate::forms) path: u8,
}

/// Has members in some builds only.
#[derive(Debug, PartialEq, Lip)]
#[cfg_attr(not(false), repr(C), lip(name = "Chosen"))]
pub struct Configured(#[cfg(false)] Vec<u8>, #[cfg_attr(false, lip(unknown))] u16);

macro_rules! behind_a_pointer {
    ($ty:ty) => { Opt<Ptr<$ty>> };
}

/// Names itself as `Self`.
#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
pub struct Recursive
where
    Self: Sized,
{
    children: Array<Self>,
    next: behind_a_pointer!(Self),
    parent: Weak<Self>,
    levels: [u8; Self::LEVELS],
}

impl Recursive {
    const LEVELS: usize = 2;
}

macro_rules! record {
    ($(#[$meta:meta])* $vis:vis $name:ident { $($member:ident: $ty:ty = $default:expr),* }) => {
        $(#[$meta])*
        #[derive(Debug, PartialEq, Lip)]
        #[repr(C)]
        $vis struct $name { own: u8, $(#[lip(default = $default)] $member: $ty),* }
    };
}

record! {
    /// Comes from a macro.
    pub Generated { title: Str = "untitled", sizes: [u16; 2] = [1, 2] }
}

macro_rules! pair {
    ($(#[$meta:meta])* $name:ident, $range:expr) => {
        $(#[$meta])*
        #[derive(Debug, PartialEq, Lip)]
        #[lip(crate = $crate::forms::structs::renamed)]
        #[repr(C)]
        pub struct $name(pub(crate) u8, #[lip(range = $range)] u8);
    };
}

use lip as renamed;

pair! {
    /// Comes from a macro that has its own path to `lip`.
    GeneratedTuple, 1..=2
}

/// Has a destructor, so that nothing can be moved out of it.
#[derive(Debug, Default, PartialEq, Lip)]
#[lip(default)]
#[repr(C)]
pub struct Dropping(Array<u8>);

impl Drop for Dropping {
    fn drop(&mut self) {
        self.0 = Array::new();
    }
}

#[cfg(test)]
mod tests {
    use super::{super::assert_survives, *};

    #[test]
    fn unit_tuple_and_transparent_structs_load_as_written() {
        assert_survives(&Unit);
        assert_survives(&Tuple(1, "two".into(), Unit, (), [], NonZero::<u16>::MAX));
        assert_survives(&Transparent(PhantomData, u64::MAX, ()));
    }

    #[test]
    fn private_and_aligned_members_load_as_written() {
        assert_survives(&Public { private: Private { _unused: 'é' }, parent: true, path: 3 });
    }

    #[test]
    fn only_configured_members_and_options_count() {
        assert_survives(&Configured(513));
        assert_eq!(Configured::TYPE.name(), "Chosen");
    }

    #[test]
    fn a_member_may_name_self() {
        let node =
            |children, next| Recursive { children, next, parent: Weak::NULL, levels: [1, 2] };
        let leaf = || node(Array::new(), Opt::None);
        assert_survives(&node([leaf(), leaf()].into(), Opt::Some(Ptr::new(leaf()))));
    }

    #[test]
    fn a_type_from_a_macro_loads_as_written() {
        assert_survives(&Generated { own: 1, title: "keep".into(), sizes: [3, 4] });
        assert_survives(&GeneratedTuple(1, 2));
    }

    #[test]
    fn a_loaded_value_is_not_dropped() {
        assert_survives(&Dropping([1, 2].into()));
    }

    #[test]
    fn types_inside_a_function_load_as_written() {
        const LEN: usize = 2;
        #[derive(Debug, PartialEq, Lip)]
        #[repr(C)]
        struct Inner([u8; LEN]);
        #[derive(Debug, PartialEq, Lip)]
        #[lip(item)]
        #[repr(C)]
        struct InFunction(Ptr<Inner>);

        assert_survives(&InFunction(Ptr::new(Inner([1, 2]))));
        assert!(lip::registry::item_types().any(|item| item.ty().name() == "InFunction"));
    }
}

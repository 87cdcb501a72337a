//! The types that can be the keys of a map, and their order in files.

use super::{FileRef, Lip, Ref, SoftRef, Str};
use crate::Item;
use core::{cmp::Ordering, num::NonZero};

/// A type whose order the format defines, so that it can be the key of a [`Map`](crate::Map).
///
/// Keys are integers, `NonZero`, `char`, `bool`, `Str`, references, and arrays of keys. The derive
/// adds fieldless enums and newtypes of a key, if they are `Ord`. Their `Ord` must be the derived
/// one, because tools sort keys without the game's code. Writing or loading a map refuses any other
/// order.
///
/// ```
/// use lip::{Lip, Map};
///
/// #[derive(Lip, PartialEq, Eq, PartialOrd, Ord)]
/// #[repr(u8)]
/// enum Slot { Head, Hand }
///
/// let worn = Map::from([(Slot::Hand, 7u16), (Slot::Head, 2)]);
/// assert_eq!(lip::load::<Map<Slot, u16>>(lip::to_bytes(&worn)?)?[&Slot::Hand], 7);
/// # Ok::<(), lip::Error>(())
/// ```
///
/// Only the derive and this crate implement it: its hidden items may change in any release.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a `lip::Map`",
    note = "keys are integers, `char`, `bool`, `Str`, references, fieldless enums, and newtypes and arrays of those, all `Ord`"
)]
pub trait MapKey: Lip + Ord {
    /// Whether the type's `Ord` is the user's code, and so may differ from `__order`.
    #[doc(hidden)]
    const __HAS_OWN_ORDER: bool = true;

    /// The order in files.
    #[doc(hidden)]
    fn __order(a: &Self, b: &Self) -> Ordering;

    /// The total length in bytes of all strings in the key.
    #[doc(hidden)]
    #[inline]
    fn __text_len(_this: &Self) -> usize {
        0
    }
}

/// The items of a `MapKey` whose `Ord` is the order in files.
macro_rules! ordered_as_in_files {
    () => {
        const __HAS_OWN_ORDER: bool = false;

        #[inline]
        fn __order(a: &Self, b: &Self) -> Ordering {
            a.cmp(b)
        }
    };
}

macro_rules! keys {
    ($($key:ty),*) => {$(
        impl MapKey for $key {
            ordered_as_in_files!();
        }
    )*};
}

macro_rules! integer_keys {
    ($($integer:ty),*) => { keys!($($integer, NonZero<$integer>),*); };
}

integer_keys!(u8, u16, u32, u64, i8, i16, i32, i64);
keys!(bool, char, FileRef);
#[cfg(feature = "uuid")]
keys!(uuid::Uuid);

impl<T: Item> MapKey for Ref<T> {
    ordered_as_in_files!();
}

impl<T: Item> MapKey for SoftRef<T> {
    ordered_as_in_files!();
}

impl MapKey for Str {
    ordered_as_in_files!();

    #[inline]
    fn __text_len(this: &Self) -> usize {
        this.len()
    }
}

impl<K: MapKey, const N: usize> MapKey for [K; N] {
    const __HAS_OWN_ORDER: bool = K::__HAS_OWN_ORDER;

    #[inline]
    fn __order(a: &Self, b: &Self) -> Ordering {
        let mut orders = a.iter().zip(b).map(|(a, b)| K::__order(a, b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    #[inline]
    fn __text_len(this: &Self) -> usize {
        this.iter().map(K::__text_len).fold(0, usize::saturating_add)
    }
}

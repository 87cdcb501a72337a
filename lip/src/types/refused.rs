//! Tells users of common standard types which member type to use instead.
//!
//! Each gets an `impl Lip` that needs a trait which nothing implements, so that the compiler
//! shows that trait's message. Unlike a look at the type's name, this sees through aliases and
//! leaves a game's own `String` alone. `Box` cannot have such an impl beside that of smart members, so
//! the message of `Lip` itself covers it.

use super::{Copier, Lip};
use crate::{TypeHash, error::Fault, schema::Type, write::Writer};
use alloc::{collections::BTreeMap, string::String, sync::Arc, vec::Vec};

macro_rules! refuse {
    ($($why:ident: $label:literal for $([$($generics:tt)*] $ty:ty),+;)*) => {$(
        #[diagnostic::on_unimplemented(message = "`{Self}` cannot be loaded in place", label = $label)]
        pub trait $why<'a> {}

        $(
            #[doc(hidden)]
            // SAFETY: no type meets the bound.
            unsafe impl<$($generics)*> Lip for $ty where for<'a> Self: $why<'a> + Send + Sync + 'static {
                const ID: TypeHash = TypeHash::named("");
                const TYPE: &'static Type = <()>::TYPE;

                fn __write(_: &Self, _: &mut Writer<'_>, _: usize) -> Result<(), Fault> {
                    unreachable!()
                }

                fn __duplicate(_: &Self, _: &mut Copier<'_>) -> Self {
                    unreachable!()
                }
            }
        )+
    )*};
}

refuse! {
    UseArray: "use `lip::Array<T>`" for [T] Vec<T>;
    UseStr: "use `lip::Str`" for [] String;
    UseOpt: "use `lip::Opt<T>`, whose layout is defined" for [T] Option<T>;
    UseMap: "use `lip::Map<K, V>`" for [K, V] BTreeMap<K, V>;
    UseWeak: "own the value with `lip::Ptr<T>`, and share it with `lip::Weak<T>` or `lip::Ref<T>`"
        for [T: ?Sized] Arc<T>;
    UseFixedWidth: "its size depends on the target: use an integer of 32 or 64 bits"
        for [] usize, [] isize;
    UseTwoWords: "its alignment depends on the target: use `[u64; 2]`" for [] u128, [] i128;
}

#[cfg(feature = "std")]
refuse! {
    UseSortedMap: "use `lip::Map<K, V>`" for [K, V, S] std::collections::HashMap<K, V, S>;
}

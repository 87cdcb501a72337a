//! Declares a shape once, for every contender.
//!
//! Members are written with `Text`, `List` and `Maybe`, which each representation defines in its own
//! terms. `flat/shapes.fbs` repeats the shapes for FlatBuffers, and the compiler checks that it agrees.

pub(crate) type Text = String;
pub(crate) type List<T> = Vec<T>;
pub(crate) type Maybe<T> = Option<T>;

/// Copies a native value into the representation `T`.
pub(crate) trait Mirror<T> {
    fn mirror(&self) -> T;
}

/// Implements [`Mirror`], given the conversion.
macro_rules! mirror {
    ([$($generics:tt)*] $from:ty => $to:ty, |$value:ident| $body:expr) => {
        impl<$($generics)*> $crate::data::shape::Mirror<$to> for $from {
            fn mirror(&self) -> $to {
                let $value = self;
                $body
            }
        }
    };
    ($($same:ty),+) => { $($crate::data::shape::mirror!([] $same => $same, |it| *it);)+ };
}

mirror!(bool, u8, u16, u32, u64, f32, f64);
mirror!([] String => String, |it| it.clone());
mirror!([] String => lip::Str, |it| it.as_str().into());
mirror!([A: Mirror<B>, B] Vec<A> => Vec<B>, |it| it.iter().map(A::mirror).collect());
mirror!([A: Mirror<B>, B] Vec<A> => lip::Array<B>, |it| it.iter().map(A::mirror).collect());
mirror!([A: Mirror<B>, B] Option<A> => Option<B>, |it| it.as_ref().map(A::mirror));
mirror!([A: Mirror<B>, B] Option<A> => lip::Opt<B>, |it| it.as_ref().map(A::mirror).into());

/// Enums without data.
macro_rules! choices {
    ($(enum $name:ident { $($variant:ident),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, lip::Lip, rkyv::Archive, rkyv::Serialize)]
        #[derive(bitcode::Encode, bitcode::Decode, epserde::Epserde, musli_zerocopy::ZeroCopy)]
        #[epserde(deep_copy)]
        #[repr(u8)]
        pub(crate) enum $name { $($variant),+ }

        impl $name {
            const ALL: &[Self] = &[$(Self::$variant),+];
        }

        const _: () = {
            use $crate::{data::shape::mirror, fingerprint::feed, flat::{self, shapes_generated as fb}};

            mirror!($name);
            $crate::contenders::stored_as_is!($name);
            feed!([] $name => |it, digest| digest.word(*it as u64));
            feed!([] fb::$name => |it, digest| digest.word(it.0.into()));
            feed!([] rkyv::Archived<$name>
                => |it, digest| digest.word(match it { $(Self::$variant => $name::$variant as u64),+ }));

            impl flat::Inline for $name {
                type Flat = fb::$name;

                #[inline]
                fn flat(&self) -> fb::$name {
                    match self { $(Self::$variant => fb::$name::$variant),+ }
                }
            }
        };
    )+};
}

/// Structs without pointers or padding: zero-copy types to epserde, and structs to FlatBuffers.
macro_rules! plain {
    ($(struct $name:ident { $($member:ident: $ty:ty),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, lip::Lip, rkyv::Archive, rkyv::Serialize)]
        #[derive(bitcode::Encode, bitcode::Decode, epserde::Epserde, musli_zerocopy::ZeroCopy)]
        #[epserde(zero_copy)]
        #[lip(explicit_padding)]
        #[repr(C)]
        pub(crate) struct $name { $(pub(crate) $member: $ty),+ }

        const _: () = {
            use $crate::{data::shape::mirror, fingerprint::feed, flat::{self, shapes_generated as fb}};

            mirror!($name);
            $crate::contenders::stored_as_is!($name);
            feed!([] $name, [] rkyv::Archived<$name>
                => |it, digest| { $(let digest = it.$member.feed(digest);)+ digest });
            feed!([] fb::$name
                => |it, digest| { $(let digest = it.$member().feed(digest);)+ digest });

            impl flat::Inline for $name {
                type Flat = fb::$name;

                #[inline]
                fn flat(&self) -> fb::$name {
                    fb::$name::new($(flat::Argument::argument(&self.$member.flat())),+)
                }
            }
        };
    )+};
}

/// Structs that own things, each followed by the name of its FlatBuffers arguments.
///
/// The native type serves rkyv and bitcode. LIP's is in `in_place`, and epserde's in `eps`, where each
/// member has a type parameter, as epserde needs in order to borrow it.
macro_rules! records {
    ($(struct $name:ident, $arguments:ident { $($member:ident: $ty:ty),+ $(,)? })+) => {
        $(
            #[derive(Clone, rkyv::Archive, rkyv::Serialize, bitcode::Encode, bitcode::Decode)]
            pub(crate) struct $name { $(pub(crate) $member: $ty),+ }
        )+

        #[allow(unused_imports, reason = "not every shape has every kind of member")]
        pub(crate) mod in_place {
            use super::*;
            use lip::{Array as List, Opt as Maybe, Str as Text};
            $(
                #[derive(lip::Lip)]
                #[lip(item)]
                #[repr(C)]
                pub(crate) struct $name { $(pub(crate) $member: $ty),+ }
            )+
        }

        #[allow(non_camel_case_types, reason = "type parameters are named for their members")]
        pub(crate) mod generic {$(
            #[derive(epserde::Epserde)]
            #[epserde(deep_copy)]
            pub(crate) struct $name<$($member),+> { $(pub(crate) $member: $member),+ }
        )+}

        #[allow(non_camel_case_types, reason = "as above")]
        pub(crate) mod musli {$(
            #[derive(musli_zerocopy::ZeroCopy)]
            #[repr(C)]
            pub(crate) struct $name<$($member: musli_zerocopy::ZeroCopy),+> { $(pub(crate) $member: $member),+ }
        )+}

        pub(crate) mod eps {
            use super::*;
            $(pub(crate) type $name = generic::$name<$($ty),+>;)+
        }

        $(#[allow(non_camel_case_types, reason = "as above")]
        const _: () = {
            use $crate::{data::shape::mirror, fingerprint::feed, flat::{self, shapes_generated as fb}};

            mirror!([] $name => in_place::$name,
                |it| in_place::$name { $($member: it.$member.mirror()),+ });
            mirror!([] $name => eps::$name, |it| eps::$name { $($member: it.$member.mirror()),+ });
            feed!(
                [] $name,
                [] in_place::$name,
                [] rkyv::Archived<$name>,
                [$($member: Fingerprint),+] generic::$name<$($member),+>
                => |it, digest| { $(let digest = it.$member.feed(digest);)+ digest }
            );
            feed!([] fb::$name<'_>
                => |it, digest| { $(let digest = it.$member().feed(digest);)+ digest });

            impl $crate::contenders::ToMusli for $name {
                type Stored = musli::$name<$(<$ty as $crate::contenders::ToMusli>::Stored),+>;

                #[inline]
                fn store(&self, buffer: &mut musli_zerocopy::OwnedBuf) -> Self::Stored {
                    musli::$name { $($member: self.$member.store(buffer)),+ }
                }

                #[inline]
                fn feed_stored(
                    stored: &Self::Stored,
                    buffer: &musli_zerocopy::Buf,
                    digest: $crate::fingerprint::Digest,
                ) -> $crate::fingerprint::Digest {
                    $(let digest = <$ty>::feed_stored(&stored.$member, buffer, digest);)+
                    digest
                }
            }

            impl flat::Pack for $name {
                type Packed = flatbuffers::WIPOffset<fb::$name<'static>>;

                #[inline]
                fn pack(&self, builder: &mut flat::Builder) -> Self::Packed {
                    $(let $member = self.$member.pack(builder);)+
                    let arguments = fb::$arguments { $($member: flat::Argument::argument(&$member)),+ };
                    fb::$name::create(&mut builder.buffer, &arguments)
                }
            }

            impl flat::Element for $name {
                type Stored = flatbuffers::ForwardsUOffset<fb::$name<'static>>;

                #[inline]
                fn pack_all(items: &[Self], builder: &mut flat::Builder) -> flat::List<Self::Stored> {
                    flat::pack_indirect(items, builder)
                }
            }

            impl $crate::contenders::FlatRoot for $name {
                type Table<'a> = fb::$name<'a>;
            }
        };)+
    };
}

pub(crate) use {choices, mirror, plain, records};

/// What a file that declares shapes needs in scope.
pub(crate) mod prelude {
    pub(crate) use super::{List, Maybe, Mirror, Text, choices, plain, records};
    pub(crate) use crate::fingerprint::Fingerprint;
    pub(crate) use lip_benches::Rng;
}

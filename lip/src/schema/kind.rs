//! The forms that a type can take.

use super::{Member, Scalar, Target, Type, layout::placed};
use crate::{BadValue, ItemType};

/// Returns the type that a pointer points to. It is a function so that types can be recursive.
pub type TypeFn = fn() -> &'static Type;

/// What a [`Type`] is made of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// A number, `bool` or `char`.
    Scalar(Scalar),
    /// An integer that is never zero.
    NonZero(Scalar),
    /// An integer whose bits have names.
    Flags(Flags),
    /// `[T; N]`.
    FixedArray {
        /// `T`.
        element: &'static Type,
        /// `N`.
        len: usize,
    },
    /// A struct.
    Struct(Struct),
    /// An enum with an integer tag.
    Enum(Enum),
    /// [`Opt`](crate::Opt).
    Opt(&'static Type),
    /// [`Ptr`](crate::Ptr).
    Ptr(TypeFn),
    /// [`Array`](crate::Array).
    Array(TypeFn),
    /// [`Str`](crate::Str).
    Str,
    /// [`Block`](crate::Block).
    Block {
        /// The plain data that it holds.
        element: &'static Type,
        /// The alignment asked for. The element's own still holds if it is stricter.
        align: usize,
    },
    /// [`Map`](crate::Map): an array of structs with the members `key` and `value`.
    Map(TypeFn),
    /// [`Weak`](crate::Weak).
    Weak(TypeFn),
    /// [`WeakArray`](crate::WeakArray).
    WeakArray(TypeFn),
    /// [`Poly`](crate::Poly).
    Poly {
        /// The name of the trait.
        trait_name: &'static str,
    },
    /// [`Ref`](crate::Ref).
    Ref(fn() -> &'static ItemType),
    /// [`SoftRef`](crate::SoftRef).
    SoftRef(fn() -> &'static ItemType),
    /// [`Padding`](crate::Padding).
    Padding {
        /// The size in bytes on 64-bit targets.
        size: usize,
        /// The size in bytes on 32-bit targets.
        size32: usize,
    },
    /// [`Runtime`](crate::Runtime).
    Runtime,
}

/// A struct's members.
#[derive(Clone, Copy, Debug)]
pub struct Struct {
    members: &'static [Member],
    align: usize,
}

impl Struct {
    #[doc(hidden)]
    pub const fn new(members: &'static [Member], align: usize) -> Self {
        Self { members, align }
    }

    /// The members, in the order of declaration and of memory.
    #[must_use]
    pub const fn members(&self) -> &'static [Member] {
        self.members
    }

    /// The `N` of `repr(align(N))`, or 1.
    #[must_use]
    pub const fn align(&self) -> usize {
        self.align
    }

    /// Each member with its offset on `target`.
    pub fn offsets(
        &self,
        target: Target,
    ) -> impl Iterator<Item = (&'static Member, usize)> + use<> {
        placed(0, self.members, target)
    }
}

/// Where an enum's payload lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnumRepr {
    /// As in `repr(u8)`: each variant's members follow the tag as in a struct.
    Primitive,
    /// As in `repr(C, u8)`: the tag is followed by a union of the variants.
    C,
}

/// An enum's tag and variants.
#[derive(Clone, Copy, Debug)]
pub struct Enum {
    tag: Scalar,
    repr: EnumRepr,
    variants: &'static [Variant],
    align: usize,
    host_payload_start: usize,
}

impl Enum {
    #[doc(hidden)]
    pub const fn new(
        tag: Scalar,
        repr: EnumRepr,
        variants: &'static [Variant],
        align: usize,
    ) -> Self {
        let mut it = Self { tag, repr, variants, align, host_payload_start: 0 };
        it.host_payload_start = it.compute_payload_start(Target::HOST);
        it
    }

    /// The type of the tag, which is at offset 0.
    #[must_use]
    pub const fn tag(&self) -> Scalar {
        self.tag
    }

    /// Where the payload lies.
    #[must_use]
    pub const fn repr(&self) -> EnumRepr {
        self.repr
    }

    /// The variants, in the order of declaration.
    #[must_use]
    pub const fn variants(&self) -> &'static [Variant] {
        self.variants
    }

    /// The `N` of `repr(align(N))`, or 1.
    #[must_use]
    pub const fn align(&self) -> usize {
        self.align
    }

    /// The variant with this tag.
    #[must_use]
    pub fn variant(&self, tag: i128) -> Option<&'static Variant> {
        let likely = usize::try_from(tag).ok().and_then(|index| self.variants.get(index));
        likely.into_iter().chain(self.variants).find(|variant| variant.tag == tag)
    }

    /// Each member of `variant` with its offset from the start of the enum on `target`.
    pub fn offsets(
        &self,
        variant: &Variant,
        target: Target,
    ) -> impl Iterator<Item = (&'static Member, usize)> + use<> {
        placed(self.payload_start(target), variant.members, target)
    }

    pub(crate) const fn payload_start(&self, target: Target) -> usize {
        if target.lays_out_like_host() {
            self.host_payload_start
        } else {
            self.compute_payload_start(target)
        }
    }
}

/// One variant of an enum.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    name: &'static str,
    doc: &'static str,
    aliases: &'static [&'static str],
    tag: i128,
    members: &'static [Member],
}

impl Variant {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        doc: &'static str,
        tag: i128,
        members: &'static [Member],
    ) -> Self {
        Self { name, doc, aliases: &[], tag, members }
    }

    #[doc(hidden)]
    pub const fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// The variant's earlier names, from `#[lip(alias)]`.
    #[must_use]
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// The name.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The doc comment.
    #[must_use]
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// The value of the tag.
    #[must_use]
    pub const fn tag(&self) -> i128 {
        self.tag
    }

    /// The members of the payload.
    #[must_use]
    pub const fn members(&self) -> &'static [Member] {
        self.members
    }
}

/// A set of flags in an unsigned integer.
#[derive(Clone, Copy, Debug)]
pub struct Flags {
    bits: Scalar,
    flags: &'static [Flag],
    groups: &'static [FlagGroup],
    aliases: &'static [(&'static str, &'static str)],
    known: u64,
}

/// One flag of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flag {
    /// The name of the flag's constant.
    pub name: &'static str,
    /// The flag's bit or bits.
    pub bits: u64,
}

/// Flags that exclude each other, like radio buttons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagGroup {
    /// The group's name.
    pub name: &'static str,
    /// The flags to choose from. Among the bits of all these flags, a value has either none, or
    /// exactly those of one flag.
    pub choices: &'static [Flag],
}

const fn union(flags: &[Flag]) -> u64 {
    let (mut bits, mut i) = (0, 0);
    while i < flags.len() {
        bits |= flags[i].bits;
        i += 1;
    }
    bits
}

impl Flags {
    #[doc(hidden)]
    #[track_caller]
    pub const fn new(bits: &Type, flags: &'static [Flag], groups: &'static [FlagGroup]) -> Self {
        let Kind::Scalar(bits @ (Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64)) =
            *bits.kind()
        else {
            panic!("the bits of a flag set must be `u8`, `u16`, `u32` or `u64`")
        };
        Self { bits, flags, groups, aliases: &[], known: union(flags) }
    }

    #[doc(hidden)]
    pub const fn with_aliases(self, aliases: &'static [(&'static str, &'static str)]) -> Self {
        Self { aliases, ..self }
    }

    /// The aliases from `#[lip(alias(FLAG = "OLD"))]`, each as a flag's name and its earlier name.
    #[must_use]
    pub const fn aliases(&self) -> &'static [(&'static str, &'static str)] {
        self.aliases
    }

    /// The integer type that holds the flags.
    #[must_use]
    pub const fn bits(&self) -> Scalar {
        self.bits
    }

    /// Every flag.
    #[must_use]
    pub const fn flags(&self) -> &'static [Flag] {
        self.flags
    }

    /// The exclusivity groups.
    #[must_use]
    pub const fn groups(&self) -> &'static [FlagGroup] {
        self.groups
    }

    #[inline]
    pub(crate) fn check(&self, bits: u64) -> Result<(), BadValue> {
        if bits & !self.known != 0 {
            return Err(BadValue::UnknownFlags { bits: bits & !self.known });
        }
        self.groups.iter().try_for_each(|group| {
            let chosen = bits & union(group.choices);
            if chosen == 0 || group.choices.iter().any(|flag| flag.bits == chosen) {
                return Ok(());
            }
            Err(BadValue::ExclusiveFlags { group, bits: chosen })
        })
    }
}

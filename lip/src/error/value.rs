//! The ways in which one member can be wrong.

use crate::{
    PathStep, TypeHash,
    schema::{FlagGroup, Type},
};
use alloc::string::String;
use core::fmt;

/// Why a member's bytes are not a valid value of its type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "fields hold what was expected and found")]
pub enum BadValue {
    /// A `bool` other than 0 or 1.
    Bool { found: u8 },
    /// A `char` that is not a Unicode scalar value.
    Char { found: u32 },
    /// A `NonZero` of zero.
    Zero,
    /// A tag that no variant has.
    Tag { found: i128 },
    /// Bits that no flag has.
    UnknownFlags { bits: u64 },
    /// Flags that exclude each other.
    ExclusiveFlags { group: &'static FlagGroup, bits: u64 },
    /// An owning pointer to more elements than the item has room for.
    Length { found: usize, room: usize },
    /// Data that needs more alignment than its item has.
    Alignment { needed: usize, item: usize },
    /// An item whose values do not end where its strings start.
    End { expected: usize, found: usize },
    /// A string pool that ends in bytes which no string uses.
    UnusedStrings { unused: usize },
    /// A string pool that is not UTF-8.
    Utf8,
    /// A string outside the pool, or one that splits a character.
    Str { offset: usize, len: usize, pool: usize },
    /// A map whose key at `index` is not greater than the key before it.
    KeyOrder { index: usize },
    /// A reference to an item of another type.
    RefType { expected: &'static Type, found: TypeHash },
    /// A weak pointer that does not point to a value of its type within the item.
    WeakTarget { expected: &'static Type, offset: usize, len: usize },
    /// Bytes that must be zero on disk: an owning pointer, a `Runtime`, or the slot of a `Ref`.
    NotZero,
}

impl fmt::Display for BadValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool { found } => write!(f, "expected a bool (0 or 1), found {found}"),
            Self::Char { found } => write!(f, "expected a char, found {found:#x}"),
            Self::Zero => f.write_str("expected a number other than 0, found 0"),
            Self::Tag { found } => write!(f, "no variant has the tag {found}"),
            Self::UnknownFlags { bits } => write!(f, "no flag has the bits {bits:#x}"),
            Self::ExclusiveFlags { group, bits } => {
                write!(f, "expected at most one flag of the group `{}`, found", group.name)?;
                let set = group.choices.iter().filter(|flag| flag.bits & bits != 0);
                set.enumerate().try_for_each(|(i, flag)| {
                    write!(f, "{} {}", if i == 0 { "" } else { " and" }, flag.name)
                })
            }
            Self::Length { found, room } => {
                write!(f, "the item has room for {room} elements, found a length of {found}")
            }
            Self::Alignment { needed, item } => {
                write!(f, "needs an alignment of {needed}, but the item has only {item}")
            }
            Self::End { expected, found } => {
                write!(f, "expected the values to end at offset {expected}, found {found}")
            }
            Self::UnusedStrings { unused } => {
                write!(f, "no string has the last {unused} bytes of the item")
            }
            Self::Utf8 => f.write_str("the item's strings are not UTF-8"),
            Self::Str { offset, len, pool } => write!(
                f,
                "expected whole characters within {pool} bytes of strings, \
                 found {len} bytes at offset {offset}"
            ),
            Self::KeyOrder { index } => {
                write!(f, "expected keys in rising order, found key {index} out of order")
            }
            Self::RefType { expected, found } => write!(
                f,
                "expected a reference to a `{expected}` (type id {}), found type id {found}",
                expected.id()
            ),
            Self::WeakTarget { expected, offset, len } => {
                write!(f, "the item does not own {len} of `{expected}` at offset {offset}")
            }
            Self::NotZero => f.write_str("expected zero in a slot that is filled at run time"),
        }
    }
}

/// Why a path does not lead to a value, or not to one that a weak pointer may point to.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "fields hold what was expected and found")]
pub enum BadLink {
    /// The value at that point has no such member, element or active variant.
    NoStep { step: PathStep, from: String },
    /// An index or a range passes the end of an array.
    OutOfBounds { step: PathStep, len: usize },
    /// The path ends at a value of another type.
    WrongType { expected: String, found: String },
    /// A `Weak` leads to several elements, or a `WeakArray` to a value that is not in an array.
    WrongCount,
    /// The path passes through an `Opt` that is `None`.
    Absent,
    /// The target is in the payload of an enum or an `Opt`.
    InPayload,
    /// An edit or a migration has removed the target.
    Removed,
}

impl fmt::Display for BadLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoStep { step, from } => write!(f, "this `{from}` has no `{step}`"),
            Self::OutOfBounds { step, len } => write!(f, "`{step}` is outside {len} elements"),
            Self::WrongType { expected, found } => {
                write!(f, "expected a `{expected}`, found a `{found}`")
            }
            Self::WrongCount => f.write_str(
                "a `Weak` points at one value, and a `WeakArray` at an array or a range",
            ),
            Self::Removed => f.write_str("the target would be gone"),
            Self::Absent => f.write_str("an `Opt` on the way is `None`"),
            Self::InPayload => f.write_str(
                "the target is in the payload of an enum, which an edit could replace; \
                 put it behind a `Ptr`",
            ),
        }
    }
}

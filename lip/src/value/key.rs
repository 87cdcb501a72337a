//! The keys of a map, in the order that the format defines.

use super::{Value, View};
use crate::ItemId;
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::fmt;

/// A map key in a form that can be compared. All keys of one map use the same variant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key<'a> {
    /// An integer, `bool` or `char`, or the tag of an enum.
    Integer(i128),
    Text(Cow<'a, [u8]>),
    Item(ItemId),
    /// The members of a struct, or the elements of an array.
    Parts(Vec<Key<'a>>),
}

impl<'a> Key<'a> {
    pub(super) fn of_entry(entry: Value<'a>) -> Self {
        let View::Struct(members) = entry.view() else {
            unreachable!("a schema's maps have entries")
        };
        Self::of(members.value(0))
    }

    /// The key that `key` holds. Keys contain no pointers except strings, so the recursion goes no
    /// deeper than types nest.
    fn of(key: Value<'a>) -> Self {
        if let Some(text) = key.text_bytes() {
            return Self::Text(text.into());
        }
        match key.view() {
            View::Integer(number) => Self::Integer(number),
            View::Bool(it) => Self::Integer(it.into()),
            View::Char(it) => Self::Integer(u32::from(it).into()),
            View::Enum(variant, _) => Self::Integer(variant.tag),
            View::Struct(members) => Self::Parts(members.map(|(_, it)| Self::of(it)).collect()),
            View::Elements(elements) => Self::Parts(elements.map(Self::of).collect()),
            _ => Self::Item(key.item_id()),
        }
    }

    pub(super) fn text_len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Parts(parts) => parts.iter().map(Self::text_len).fold(0, usize::saturating_add),
            _ => 0,
        }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Text(text) => write!(f, "{:?}", String::from_utf8_lossy(text)),
            Self::Item(id) => id.fmt(f),
            Self::Parts(parts) if let [only] = &parts[..] => only.fmt(f),
            Self::Parts(parts) => {
                let parts = parts.iter().map(|part| fmt::from_fn(move |f| part.fmt(f)));
                f.debug_list().entries(parts).finish()
            }
        }
    }
}

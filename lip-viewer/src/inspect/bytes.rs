//! What each byte of an item is for.

use lip::{
    schema::Shape,
    value::{Elements, OwnedValue, Value, View},
};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// A number, a tag or text.
    Data,
    /// Part of a pointer, a length, a reference or a slot that loading fills.
    Pointer,
    Padding,
}

/// The role of the byte at `offset`, the value that it belongs to, and the offset up to which both
/// stay the same.
pub(crate) fn role_at(item: &OwnedValue, offset: usize) -> (Role, Option<Value<'_>>, usize) {
    let Some(value) = item.value_at(offset) else { return (Role::Padding, None, offset + 1) };
    let own = value.range();
    let (role, end) = match (&value.ty().shape, value.text_range()) {
        (_, Some(text)) if text.contains(&offset) => (Role::Data, text.end),
        (Shape::Scalar(_) | Shape::NonZero(_) | Shape::Flags(_), _) => (Role::Data, own.end),
        _ if let Some(tag) = value.tag_range().filter(|it| it.contains(&offset)) => {
            (Role::Data, tag.end)
        }
        (Shape::Struct { .. } | Shape::Enum { .. } | Shape::Opt(_) | Shape::Padding { .. }, _) => {
            (Role::Padding, offset + 1)
        }
        _ => (Role::Pointer, own.end),
    };
    (role, Some(value), end.max(offset + 1))
}

/// The bytes elsewhere in the item that `value` owns directly, if there are any.
pub(crate) fn owned_bytes(value: Value<'_>) -> Option<Range<usize>> {
    let bytes = value.text_range().or_else(|| match value.view() {
        View::Opt(inner) => owned_bytes(inner?),
        View::Ptr(inner) | View::Poly(inner) => Some(inner.range()),
        View::Elements(_) if matches!(value.ty().shape, Shape::FixedArray { .. }) => None,
        View::Elements(elements) => Some(elements.range()),
        _ => None,
    });
    bytes.filter(|bytes| !bytes.is_empty())
}

/// The elements of `value`, if it is an array of numbers or of vectors.
pub(super) fn numbers(value: Value<'_>) -> Option<Elements<'_>> {
    let inner = value.innermost();
    match inner.text_range().is_none().then(|| inner.view())? {
        View::Elements(all) if all.get(0)?.ty().is_uniform() => Some(all),
        _ => None,
    }
}

/// The bytes of `value`'s numbers, if it is an `Array` or a `Block` of them.
pub(crate) fn data_bytes(value: Value<'_>) -> Option<Range<usize>> {
    let is_fixed = matches!(value.innermost().ty().shape, Shape::FixedArray { .. });
    numbers(value).filter(|_| !is_fixed).map(|all| all.range())
}

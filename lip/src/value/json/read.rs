//! Reads JSON as a value of a given type.

use super::syntax::{self, unexpected};
use crate::{
    ErrorKind,
    limits::MAX_DEPTH,
    schema::{FlagSet, MemberNode, Node, NodeId, Scalar, Schema, Shape},
    value::{
        build::{Content, Sequence, ValueSource, WeakTarget},
        spelling,
    },
};
use alloc::{borrow::Cow, format, vec::Vec};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::value::RawValue;

/// The shape of `ty`, and then the shape inside each `Ptr`. With `opts`, each `Opt` is entered too.
fn shapes(schema: &Schema, ty: NodeId, opts: bool) -> impl Iterator<Item = &Shape> {
    let inner = move |shape: &&Shape| match **shape {
        Shape::Ptr(to) => Some(&schema[to].shape),
        Shape::Opt(value) if opts => Some(&schema[value].shape),
        _ => None,
    };
    core::iter::successors(Some(&schema[ty].shape), inner).take(MAX_DEPTH)
}

/// The shape that decides how a `ty` that is not `None` is written.
pub(super) fn innermost(schema: &Schema, ty: NodeId) -> &Shape {
    shapes(schema, ty, true).last().expect("there is the type's own")
}

/// Whether any text can be a value, even `12` or `true`.
pub(super) fn takes_text(shape: &Shape) -> bool {
    matches!(shape, Shape::Str | Shape::Scalar(Scalar::Char))
}

/// Whether an `Opt` of `ty` writes its value under the key `Some`. That is needed when the value
/// itself can be `null`.
pub(super) fn needs_some(schema: &Schema, ty: NodeId) -> bool {
    match shapes(schema, ty, false).last() {
        Some(Shape::Ref(_) | Shape::SoftRef(_)) => matches!(schema[ty].shape, Shape::Ptr(_)),
        Some(Shape::Opt(_) | Shape::Weak(_) | Shape::WeakArray(_)) => true,
        Some(Shape::Padding { .. } | Shape::Runtime) => true,
        _ => false,
    }
}

pub(super) fn is_byte(node: &Node) -> bool {
    matches!(node.shape, Shape::Scalar(Scalar::U8))
}

/// Reads `json` as a value of the type `ty`. After an error, `part` is the text at fault.
pub(in crate::value) fn content<'a>(
    schema: &'a Schema,
    ty: NodeId,
    json: &'a RawValue,
    part: &mut &'a str,
) -> Result<Content<'a>, ErrorKind> {
    let node = &schema[ty];
    let expected = |what: &str| unexpected(json, what);
    let text = |what| syntax::string(json).ok_or_else(|| expected(what));
    Ok(match node.shape {
        Shape::Padding { .. }
        | Shape::Runtime
        | Shape::Opt(_)
        | Shape::Weak(_)
        | Shape::WeakArray(_)
            if syntax::is_null(json) =>
        {
            Content::Zeros
        }
        Shape::Ref(_) | Shape::SoftRef(_) if syntax::is_null(json) => Content::Zeros,
        Shape::Padding { .. } | Shape::Runtime => return Err(expected("null")),
        Shape::Scalar(it) | Shape::NonZero(it) => Content::Bits(scalar(it, json)?),
        Shape::Flags(ref set) => Content::Bits(flags(node, set, json)?),
        Shape::Str => Content::Text(text("a string")?),
        Shape::Struct { members: ref all, .. } => {
            Content::Members(None, members(schema, node, all, json, part)?)
        }
        Shape::Enum { ref variants, .. } => {
            let (name, payload) = match syntax::string(json) {
                Some(name) => (name, empty_object()),
                None => {
                    only_entry(json, "a variant's name, or an object with that as its one key")?
                }
            };
            let variant = spelling::variant(node, variants, &name)?;
            Content::Members(Some(variant), members(schema, node, &variant.members, payload, part)?)
        }
        Shape::Opt(value)
            if needs_some(schema, value)
                && let Ok((key, value)) = only_entry(json, "Some")
                && key == "Some" =>
        {
            Content::Inner(ValueSource::Json(value))
        }
        Shape::Opt(_) | Shape::Ptr(_) => Content::Inner(ValueSource::Json(json)),
        Shape::Poly => {
            let (name, value) = match syntax::string(json) {
                Some(name) => (name, empty_object()),
                None => only_entry(json, "an object with a type's name as its one key")?,
            };
            Content::Implementor(
                spelling::implementor(schema, node, &name)?,
                ValueSource::Json(value),
            )
        }
        Shape::Map(_) if let Some(entries) = syntax::list(json) => {
            Content::Elements(entries.len(), Sequence::Json(entries.into_iter()))
        }
        Shape::Map(_) => {
            let entries = syntax::object(json).ok_or_else(|| expected("an object"))?;
            let sources = entries.iter().map(|&(key, value)| ValueSource::JsonEntry(key, value));
            Content::Elements(entries.len(), sources.collect())
        }
        Shape::FixedArray { element, .. }
        | Shape::Array(element)
        | Shape::Block { element, .. } => {
            let (len, sources) = elements(node, &schema[element], json)?;
            if let Shape::FixedArray { len: fixed, .. } = node.shape
                && len != fixed
            {
                return Err(ErrorKind::mismatch(format!("{fixed} elements"), format!("{len}")));
            }
            Content::Elements(len, sources)
        }
        Shape::Weak(_) | Shape::WeakArray(_) => {
            const PATH: &str = "null, or a path such as \"bones[3]\"";
            Content::Link(WeakTarget::Path(text(PATH)?.parse().map_err(|_| expected(PATH))?))
        }
        Shape::Ref(to) | Shape::SoftRef(to) => {
            let text = text("null, or an item's name")?;
            let (id, is_name) = spelling::item_id(to, &text);
            Content::Item(id, is_name.then_some(text))
        }
    })
}

fn empty_object() -> &'static RawValue {
    serde_json::from_str("{}").expect("it is JSON")
}

fn only_entry<'a>(
    json: &'a RawValue,
    expected: &str,
) -> Result<(Cow<'a, str>, &'a RawValue), ErrorKind> {
    let entry = match syntax::object(json).as_deref() {
        Some(&[(key, value)]) => syntax::string(key).map(|key| (key, value)),
        _ => None,
    };
    entry.ok_or_else(|| unexpected(json, expected))
}

/// Reads a scalar, with or without quotes. Large and non-finite numbers, and the keys of a map,
/// need quotes.
pub(super) fn scalar(scalar: Scalar, json: &RawValue) -> Result<u64, ErrorKind> {
    let quoted = syntax::string(json);
    let text = quoted.as_deref().unwrap_or(if scalar == Scalar::Char { "" } else { json.get() });
    spelling::scalar(scalar, text).map_err(|expected| unexpected(json, expected))
}

/// Reads a flag set from a list of flags and numbers, or from one string that joins them with `|`.
fn flags(node: &Node, set: &FlagSet, json: &RawValue) -> Result<u64, ErrorKind> {
    let bits =
        |json| spelling::flags(node, set, syntax::string(json).as_deref().unwrap_or(json.get()));
    let all = syntax::list(json).unwrap_or_else(|| Vec::from([json]));
    all.into_iter().try_fold(0, |union, json| Ok(union | bits(json)?))
}

/// Whether `entries` spell a newtype out as `{"0": value}`, and are not the bare value of its member.
fn is_spelled_out(
    schema: &Schema,
    members: &[MemberNode],
    entries: &[(&RawValue, &RawValue)],
) -> bool {
    let inner = innermost(schema, members[0].ty);
    let is_member = |key: &str| {
        members.iter().any(|it| it.name == key || it.notes.aliases.iter().any(|it| it == key))
    };
    match (entries, inner) {
        ([], Shape::Struct { .. } | Shape::Map(_)) => schema.default_of(&members[0]).is_some(),
        // `{"0": x}` is a bare map with the key 0, unless `x` could itself be a map.
        ([(_, value)], Shape::Map(_)) if !value.get().starts_with(['{', '[', 'n']) => false,
        _ => entries.iter().all(|(key, _)| syntax::string(key).is_some_and(|key| is_member(&key))),
    }
}

/// Reads the members of a struct or a variant from an object, from a list of all members, or from
/// the bare value of a newtype.
fn members<'a>(
    schema: &Schema,
    node: &Node,
    members: &[MemberNode],
    json: &'a RawValue,
    part: &mut &'a str,
) -> Result<Sequence<'a>, ErrorKind> {
    let entries = syntax::object(json);
    let is_bare = schema.newtype_member(members).is_some()
        && !entries.as_ref().is_some_and(|entries| is_spelled_out(schema, members, entries));
    let values = match entries {
        _ if is_bare => Vec::from([Some(json)]),
        Some(entries) => {
            let place = |name: &str, likely| spelling::member(node, members, name, likely);
            syntax::keyed(entries, members.len(), place, part)?
        }
        None => {
            let list = syntax::list(json).ok_or_else(|| unexpected(json, "an object"))?;
            let holds_data = members.iter().map(|member| schema[member.ty].holds_data());
            let count = holds_data.clone().filter(|&it| it).count();
            if list.len() != count {
                let expected = format!("an object, or a list of {count} members");
                return Err(ErrorKind::mismatch(expected, format!("a list of {}", list.len())));
            }
            let mut list = list.into_iter();
            holds_data.map(|holds_data| holds_data.then(|| list.next())?).collect()
        }
    };
    let source = |(index, member): (usize, &MemberNode)| match values.get(index) {
        Some(&Some(json)) => Ok(ValueSource::Json(json)),
        _ => spelling::check_optional(schema, member).map(|()| ValueSource::Blank),
    };
    members.iter().enumerate().map(source).collect()
}

fn elements<'a>(
    node: &Node,
    element: &Node,
    json: &'a RawValue,
) -> Result<(usize, Sequence<'a>), ErrorKind> {
    if let Some(list) = syntax::list(json) {
        return Ok((list.len(), Sequence::Json(list.into_iter())));
    }
    if !is_byte(element) {
        return Err(unexpected(json, "a list"));
    }
    let may_be_uuid = matches!(node.shape, Shape::FixedArray { len: 16, .. });
    let bytes = syntax::string(json).and_then(|text| {
        let uuid = may_be_uuid.then(|| spelling::uuid(&text)).flatten();
        uuid.map(Vec::from).or_else(|| BASE64_STANDARD.decode(&*text).ok())
    });
    let expected = if may_be_uuid {
        "a list, a UUID, or bytes in Base64"
    } else {
        "a list, or bytes in Base64"
    };
    let bytes = bytes.ok_or_else(|| unexpected(json, expected))?;
    Ok((bytes.len(), Sequence::Bytes(bytes)))
}

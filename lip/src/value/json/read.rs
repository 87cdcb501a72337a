//! Reads JSON as a value of a given type.

use super::{
    names, numbers,
    syntax::{self, none_of, unexpected},
};
use crate::{
    ErrorKind, ItemId,
    limits::MAX_DEPTH,
    schema::{FlagSet, MemberNode, Node, NodeId, Scalar, Schema, Shape},
    value::build::{Content, Link, Sequence, Source},
};
use alloc::{borrow::Cow, format, vec::Vec};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::value::RawValue;

/// The shapes from `ty` on, through each `Ptr`, and with `opts` through each `Opt`.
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

/// Whether an `Opt` of `ty` writes its value under the key `Some`, as that could be `null` itself.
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

/// What `json` makes of a `ty`. `part` is left at the text that an error is about.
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
        Shape::Ref(_) | Shape::SoftRef(_) if syntax::is_null(json) => Content::Item(ItemId::NULL),
        Shape::Padding { .. } | Shape::Runtime => return Err(expected("null")),
        Shape::Scalar(it) | Shape::NonZero(it) => Content::Bits(scalar(it, json)?),
        Shape::Flags(ref set) => Content::Bits(flags(node, set, json)?),
        Shape::Str => Content::Text(text("a string")?),
        Shape::Struct { members: ref all, .. } => {
            Content::Members(None, members(schema, node, all, json, part)?)
        }
        Shape::Enum { ref variants, .. } => {
            let (name, payload) = match syntax::string(json) {
                Some(name) => (name, serde_json::from_str("{}").expect("it is JSON")),
                None => {
                    only_entry(json, "a variant's name, or an object with that as its one key")?
                }
            };
            let variant =
                variants.iter().find(|variant| variant.name == name).ok_or_else(|| {
                    let names = variants.iter().map(|variant| &*variant.name);
                    none_of(&format!("a variant of `{}`", node.name), names, &name)
                })?;
            Content::Members(Some(variant), members(schema, node, &variant.members, payload, part)?)
        }
        Shape::Opt(value) if needs_some(schema, value) => {
            const FORMS: &str = "null, or an object with the one key \"Some\"";
            let entry = only_entry(json, FORMS).ok().filter(|entry| entry.0 == "Some");
            Content::Inner(Source::Json(entry.ok_or_else(|| expected(FORMS))?.1))
        }
        Shape::Opt(_) | Shape::Ptr(_) => Content::Inner(Source::Json(json)),
        Shape::Poly => {
            let (name, value) = only_entry(json, "an object with a type's name as its one key")?;
            Content::Implementor(root(schema, &name)?, Source::Json(value))
        }
        Shape::Map(_) => {
            let entries = syntax::object(json).ok_or_else(|| expected("an object"))?;
            let sources = entries.iter().map(|&(key, value)| Source::JsonEntry(key, value));
            Content::Elements(entries.len(), sources.collect())
        }
        Shape::FixedArray { element, .. }
        | Shape::Array(element)
        | Shape::Block { element, .. } => {
            let (len, sources) = elements(&schema[element], json)?;
            if let Shape::FixedArray { len: fixed, .. } = node.shape
                && len != fixed
            {
                return Err(ErrorKind::mismatch(format!("{fixed} elements"), format!("{len}")));
            }
            Content::Elements(len, sources)
        }
        Shape::Weak(_) | Shape::WeakArray(_) => {
            const PATH: &str = "null, or a path such as \"bones[3]\"";
            Content::Link(Link::Path(text(PATH)?.parse().map_err(|_| expected(PATH))?))
        }
        Shape::Ref(to) | Shape::SoftRef(to) => {
            Content::Item(names::item_id(to, &text("null, or an item's name")?))
        }
    })
}

/// The root of `schema` that is called `name`.
pub(super) fn root(schema: &Schema, name: &str) -> Result<NodeId, ErrorKind> {
    schema.root_named(name).ok_or_else(|| {
        none_of("a type of the schema", schema.roots().map(|(root, _)| &*schema[root].name), name)
    })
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

/// A number may stand in quotes, as large and non-finite ones must.
pub(super) fn scalar(scalar: Scalar, json: &RawValue) -> Result<u64, ErrorKind> {
    let quoted = syntax::string(json);
    let text = quoted.as_deref().map_or(json.get(), str::trim);
    let (bits, expected) = match (scalar, scalar.integers()) {
        (Scalar::Bool, _) => (syntax::boolean(json).map(u64::from), "true or false".into()),
        (Scalar::Char, _) => {
            (quoted.and_then(|it| it.parse::<char>().ok()).map(u64::from), "one character".into())
        }
        (_, Some(all)) => match numbers::integer(text).filter(|number| all.contains(number)) {
            Some(number) => return Ok(number as u64),
            None => (None, format!("an integer from {} to {}", all.start(), all.end())),
        },
        (_, None) => match numbers::float(scalar, text) {
            Some(bits) => return Ok(bits),
            None => (None, format!("a number that fits an `{}`", scalar.name())),
        },
    };
    bits.ok_or_else(|| unexpected(json, expected))
}

/// A list of flags and numbers, or one of those alone.
fn flags(node: &Node, set: &FlagSet, json: &RawValue) -> Result<u64, ErrorKind> {
    let bits = |json| {
        let name = syntax::string(json);
        let flag = set.flags.iter().find(|flag| name.as_deref() == Some(&*flag.0));
        flag.map(|flag| flag.1).or_else(|| scalar(set.bits, json).ok()).ok_or_else(|| {
            let names = set.flags.iter().map(|flag| &*flag.0);
            none_of(
                &format!("a flag of `{}`", node.name),
                names,
                name.as_deref().unwrap_or(json.get()),
            )
        })
    };
    let all = syntax::list(json).unwrap_or_else(|| Vec::from([json]));
    all.into_iter().try_fold(0, |union, json| Ok(union | bits(json)?))
}

fn members<'a>(
    schema: &Schema,
    node: &Node,
    members: &[MemberNode],
    json: &'a RawValue,
    part: &mut &'a str,
) -> Result<Sequence<'a>, ErrorKind> {
    let entries = syntax::object(json).ok_or_else(|| unexpected(json, "an object"))?;
    let place = |name: &str, likely: usize| {
        let is_it = |&index: &usize| members.get(index).is_some_and(|it| it.name == name);
        let was_it = || members.iter().position(|it| it.notes.aliases.iter().any(|it| it == name));
        [likely].into_iter().chain(0..members.len()).find(is_it).or_else(was_it).ok_or_else(|| {
            none_of(
                &format!("a member of `{}`", node.name),
                members.iter().map(|it| &*it.name),
                name,
            )
        })
    };
    let source = |(member, json): (&MemberNode, Option<&'a RawValue>)| match json {
        Some(json) => Ok(Source::Json(json)),
        None if !schema[member.ty].holds_data() => Ok(Source::Blank),
        None if schema.default_of(member).is_some() => Ok(Source::Default),
        None => Err(ErrorKind::Json { what: format!("the member `{}` is missing", member.name) }),
    };
    members.iter().zip(syntax::keyed(entries, members.len(), place, part)?).map(source).collect()
}

fn elements<'a>(element: &Node, json: &'a RawValue) -> Result<(usize, Sequence<'a>), ErrorKind> {
    if let Some(list) = syntax::list(json) {
        return Ok((list.len(), Sequence::Json(list.into_iter())));
    }
    if !is_byte(element) {
        return Err(unexpected(json, "a list"));
    }
    let bytes = syntax::string(json).and_then(|text| BASE64_STANDARD.decode(&*text).ok());
    let bytes = bytes.ok_or_else(|| unexpected(json, "a list, or bytes in Base64"))?;
    Ok((bytes.len(), Sequence::Bytes(bytes)))
}

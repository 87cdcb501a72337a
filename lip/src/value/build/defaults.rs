//! The values that are used when no source supplies one.

use super::{Content, Origin, Sequence, ValueSource};
use crate::{
    BadLink, ErrorKind, Path, PathStep,
    schema::{MemberNode, Node, NodeId, Schema, Shape, VariantNode, node::DeclaredDefault},
};
use alloc::string::String;

/// The content for `how`, which is [`ValueSource::Default`] or [`ValueSource::Blank`].
pub(super) fn content<'a>(
    schema: &'a Schema,
    ty: NodeId,
    member: Option<&'a MemberNode>,
    how: ValueSource<'a>,
) -> Result<Content<'a>, ErrorKind> {
    let is_blank = matches!(how, ValueSource::Blank);
    let none = || ErrorKind::NoDefault { ty: schema[ty].name.clone() };
    if let Some(member) = member {
        if let Some(default) = schema.default_of(member) {
            return Ok(Content::Instead(ValueSource::Value(default, Origin::Other)));
        }
        if !is_blank && matches!(member.notes.default, DeclaredDefault::Unwritable) {
            return Err(none());
        }
    }
    Ok(match &schema[ty].shape {
        Shape::Struct { .. } => Content::Members(None, Sequence::Repeated(how)),
        Shape::FixedArray { len, .. } => Content::Elements(*len, Sequence::Repeated(how)),
        Shape::Ptr(_) => Content::Inner(how),
        Shape::NonZero(_) if is_blank => Content::Bits(1),
        Shape::Enum { variants, .. } if is_blank => blank(variants.first().ok_or_else(none)?),
        Shape::NonZero(_) | Shape::Enum { .. } | Shape::Poly => return Err(none()),
        _ => Content::Zeros,
    })
}

fn blank(variant: &VariantNode) -> Content<'_> {
    Content::Members(Some(variant), Sequence::Repeated(ValueSource::Blank))
}

/// The content for [`ValueSource::Filled`].
pub(super) fn filled<'a>(node: &Node) -> Content<'a> {
    match node.shape {
        Shape::Opt(_) => Content::Inner(ValueSource::Blank),
        Shape::Ptr(_) => Content::Inner(ValueSource::Filled),
        _ => Content::Instead(ValueSource::Blank),
    }
}

/// The content for [`ValueSource::Variant`].
pub(super) fn variant<'a>(
    schema: &Schema,
    node: &'a Node,
    name: &'a str,
) -> Result<Content<'a>, ErrorKind> {
    let found = match &node.shape {
        Shape::Enum { variants, .. } => variants.iter().find(|it| it.name == name).map(blank),
        Shape::Opt(_) | Shape::Ptr(_) => Some(Content::Inner(ValueSource::Variant(name))),
        Shape::Poly => {
            let root = schema.root_named(name).filter(|&root| schema.may_hold(node, root));
            root.map(|root| Content::Implementor(root, ValueSource::Blank))
        }
        _ => None,
    };
    found.ok_or_else(|| {
        let step = PathStep::Name(String::from(name).into());
        let path = Path::from_iter([step.clone()]);
        ErrorKind::BadPath { path, cause: BadLink::NoStep { step, from: node.name.clone() } }
    })
}

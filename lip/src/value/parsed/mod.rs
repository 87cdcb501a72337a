//! A value that serde has read by a schema, with LIP's names, aliases and messages.

mod seed;

pub(crate) use seed::{Seed, StaticSchema};

use super::{
    Input,
    build::{Content, ValueSource, WeakTarget},
};
use crate::{
    ItemId, Path,
    schema::{Node, NodeId},
};
use alloc::{boxed::Box, string::String, vec::Vec};

/// A deserialized value, which is valid for the type that it was read as.
pub(crate) enum Parsed {
    /// A member that was left out, and has its default.
    Absent,
    Zeros,
    Bits(u64),
    Text(String),
    Item(ItemId, Option<String>),
    Link(Path),
    /// The tag of a variant, or none for a struct, and each member.
    Members(Option<i128>, Vec<Parsed>),
    Inner(Box<Parsed>),
    Implementor(NodeId, Box<Parsed>),
    Elements(Vec<Parsed>),
}

impl Parsed {
    pub(crate) fn as_input(&self) -> Input<'_> {
        Input { source: ValueSource::Parsed(self), json: None }
    }

    /// The builder's content for this value. `node` is the type that it was read as.
    pub(super) fn content<'a>(&'a self, node: &'a Node) -> Content<'a> {
        let sources = |parts: &'a [Self]| parts.iter().map(ValueSource::Parsed).collect();
        match self {
            Self::Absent => Content::Instead(ValueSource::Blank),
            Self::Zeros => Content::Zeros,
            Self::Bits(bits) => Content::Bits(*bits),
            Self::Text(text) => Content::Text(text.into()),
            Self::Item(id, name) => Content::Item(*id, name.as_ref().map(Into::into)),
            Self::Link(path) => Content::Link(WeakTarget::Path(path.clone())),
            Self::Members(tag, members) => {
                Content::Members(tag.and_then(|tag| node.variant(tag)), sources(members))
            }
            Self::Inner(inner) => Content::Inner(ValueSource::Parsed(inner)),
            Self::Implementor(ty, inner) => Content::Implementor(*ty, ValueSource::Parsed(inner)),
            Self::Elements(elements) => Content::Elements(elements.len(), sources(elements)),
        }
    }
}

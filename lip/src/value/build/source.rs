//! The sources that a builder makes values from.

use super::{Builder, PendingValue, WeakTarget, defaults, matching::Matcher};
use crate::{
    ErrorKind, ItemId, Path, PathStep,
    schema::{MemberNode, NodeId, VariantNode},
    value::{Elements, Loss, Value, View, data::ValuePlace},
};
use alloc::{borrow::Cow, string::String, vec, vec::Vec};
#[cfg(feature = "json")]
use {crate::value::external::Part, serde_json::value::RawValue};

/// What one value is made from.
#[derive(Clone, Copy)]
pub(in crate::value) enum ValueSource<'a> {
    /// Another value, whose members and variants are matched by name.
    Value(Value<'a>, Origin),
    /// The member's default, or else the type's zero value.
    Default,
    /// As `Default`, but an enum gets its first variant and a `NonZero` is 1.
    Blank,
    /// This variant, with blank members.
    Variant(&'a str),
    /// As `Blank`, but an `Opt` holds a blank value instead of `None`.
    Filled,
    #[cfg(feature = "json")]
    Json(&'a RawValue),
    /// The key and the value of a map's entry.
    #[cfg(feature = "json")]
    JsonEntry(&'a RawValue, &'a RawValue),
    /// One of the builder's external values.
    #[cfg(feature = "json")]
    External(Part),
    #[cfg(feature = "serde")]
    Parsed(&'a crate::value::parsed::Parsed),
}

/// Whether a value is part of the item that is being rebuilt.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::value) enum Origin {
    /// Weak pointers follow the value to its new offset, and an edit may apply to the value.
    Original,
    Other,
}

/// A change to one value of the original.
#[derive(Clone, Copy)]
pub(in crate::value) enum Edit<'a> {
    Replace(ValueSource<'a>),
    Insert(usize, ValueSource<'a>),
    Remove(usize),
}

/// What a source yields for a value of some type. Each variant is valid only for the shapes that
/// can hold it.
pub(in crate::value) enum Content<'a> {
    Zeros,
    Bits(u64),
    Text(Cow<'a, str>),
    /// A reference, with its name unless the original item has the name already.
    Item(ItemId, Option<Cow<'a, str>>),
    Link(WeakTarget<'a>),
    Members(Option<&'a VariantNode>, Sequence<'a>),
    /// The value in an `Opt` or behind a `Ptr`.
    Inner(ValueSource<'a>),
    Implementor(NodeId, ValueSource<'a>),
    Elements(usize, Sequence<'a>),
    /// The old value cannot be converted to the type.
    Unconvertible,
    /// Use this other source.
    Instead(ValueSource<'a>),
}

/// The sources of consecutive members or elements. Past its end, the sequence yields defaults.
pub(in crate::value) enum Sequence<'a> {
    Repeated(ValueSource<'a>),
    Listed(vec::IntoIter<ValueSource<'a>>),
    Values(Elements<'a>, Origin),
    /// The original's elements before and after an edit, with the inserted element between them
    /// unless the edit is a removal.
    Spliced(Elements<'a>, Option<ValueSource<'a>>, Elements<'a>),
    #[cfg(feature = "json")]
    Json(vec::IntoIter<&'a RawValue>),
    /// The elements of an array of `u8`, one byte for each.
    #[cfg(feature = "json")]
    Bytes(Vec<u8>),
    /// This external value, and those after it in its list.
    #[cfg(feature = "json")]
    External(Part),
}

impl<'a> Sequence<'a> {
    pub(super) fn one(source: ValueSource<'a>) -> Self {
        Self::Repeated(source)
    }

    pub(super) fn next(&mut self) -> ValueSource<'a> {
        let original = |value| ValueSource::Value(value, Origin::Original);
        let next = match self {
            Self::Repeated(source) => Some(*source),
            Self::Listed(rest) => rest.next(),
            Self::Values(rest, origin) => {
                rest.next().map(|value| ValueSource::Value(value, *origin))
            }
            Self::Spliced(before, new, after) => before
                .next()
                .map(original)
                .or_else(|| new.take())
                .or_else(|| after.next().map(original)),
            #[cfg(feature = "json")]
            Self::Json(rest) => rest.next().map(ValueSource::Json),
            #[cfg(feature = "json")]
            Self::Bytes(_) => None,
            #[cfg(feature = "json")]
            Self::External(next) => {
                let part = *next;
                next.index += 1;
                Some(ValueSource::External(part))
            }
        };
        next.unwrap_or(ValueSource::Default)
    }
}

impl<'a> FromIterator<ValueSource<'a>> for Sequence<'a> {
    fn from_iter<I: IntoIterator<Item = ValueSource<'a>>>(sources: I) -> Self {
        Self::Listed(Vec::from_iter(sources).into_iter())
    }
}

/// The value that a source is asked to fill.
#[derive(Clone, Copy)]
pub(super) struct Destination<'a> {
    pub(super) ty: NodeId,
    pub(super) member: Option<&'a MemberNode>,
    /// `None` if the value is only inspected, and not written.
    pub(super) place: Option<ValuePlace>,
}

/// Data that the new type cannot hold: the member's name if a whole member is lost, and the reason.
pub(super) type LostData = (Option<String>, String);

impl<'a> Builder<'a> {
    /// What `source` yields for the value of `pending`. The result is never [`Content::Instead`] or
    /// [`Content::Unconvertible`].
    pub(super) fn content(
        &mut self,
        pending: PendingValue<'a>,
        source: ValueSource<'a>,
    ) -> Result<Content<'a>, ErrorKind> {
        let (source, mut lost) = (self.or_default(pending, source)?, Vec::new());
        let content = self.resolve_source(
            Destination {
                ty: pending.place.ty,
                member: pending.member,
                place: Some(pending.place),
            },
            source,
            &mut lost,
        );
        lost.into_iter().try_for_each(|lost| self.record_loss(pending.place, lost))?;
        self.without_unconvertible(pending, content?)
    }

    /// As [`content`](Self::content), but appends the losses to `lost` for the caller to handle.
    pub(super) fn resolve_source(
        &mut self,
        Destination { ty, member, place }: Destination<'a>,
        mut source: ValueSource<'a>,
        lost: &mut Vec<LostData>,
    ) -> Result<Content<'a>, ErrorKind> {
        let schema = self.schema;
        loop {
            let content = match source {
                ValueSource::Value(value, origin) => {
                    if let (Origin::Original, Some(place)) = (origin, place) {
                        self.links.note(value, schema[ty].id, place);
                    }
                    let edit =
                        self.edit.filter(|it| origin == Origin::Original && it.0 == value.place);
                    match edit {
                        Some((_, edit)) => edit.applied_to(value),
                        None => self.matched(ty, value, origin, lost),
                    }
                }
                ValueSource::Default | ValueSource::Blank => {
                    defaults::content(schema, ty, member, source)?
                }
                ValueSource::Variant(name) => defaults::variant(schema, &schema[ty], name)?,
                ValueSource::Filled => defaults::filled(&schema[ty]),
                #[cfg(feature = "serde")]
                ValueSource::Parsed(parsed) => parsed.content(&schema[ty]),
                #[cfg(feature = "json")]
                ValueSource::Json(json) => {
                    self.budget.spend(json.get().len())?;
                    let mut part = json.get();
                    let content = crate::value::json::content(schema, ty, json, &mut part);
                    self.json = self.json.map(|(whole, _)| (whole, part));
                    content?
                }
                #[cfg(feature = "json")]
                ValueSource::JsonEntry(key, value) => Content::Members(
                    None,
                    [key, value].into_iter().map(ValueSource::Json).collect(),
                ),
                #[cfg(feature = "json")]
                ValueSource::External(part) => {
                    let values = self.external.as_mut().expect(super::HAS_EXTERNAL);
                    values.read(part, ty)?.content(&schema[ty])
                }
            };
            match content {
                Content::Instead(other) => source = other,
                Content::Unconvertible => source = ValueSource::Default,
                Content::Item(id, name) => {
                    let current = self.redirects.map_or(id, |redirects| redirects.current(id));
                    return Ok(Content::Item(current, name.filter(|_| current == id)));
                }
                content => return Ok(content),
            }
        }
    }

    pub(super) fn matched(
        &mut self,
        ty: NodeId,
        old: Value<'a>,
        origin: Origin,
        lost: &mut Vec<LostData>,
    ) -> Content<'a> {
        Matcher { schema: self.schema, origin, lost, successors: &mut self.successors }
            .content(ty, old)
    }

    /// Records a loss in the value at `place`, or fails if losses are not allowed.
    pub(super) fn record_loss(
        &mut self,
        place: ValuePlace,
        (member, what): LostData,
    ) -> Result<(), ErrorKind> {
        let Some(losses) = &mut self.losses else { return Err(ErrorKind::Loss { what }) };
        let path = Value::new(self.schema, &self.data, place).path();
        let any_index = |step: &PathStep| {
            if let PathStep::Index(_) = step { PathStep::Each } else { step.clone() }
        };
        let member = member.map(|name| PathStep::Name(name.into()));
        let path: Path = path.steps().iter().map(any_index).chain(member).collect();
        Loss::note(losses, &self.schema[self.data.root()].name, path, what);
        Ok(())
    }
}

impl<'a> Edit<'a> {
    /// The content of `value` after this edit. For an insertion or a removal, `value` must be an
    /// array and the index within its bounds.
    fn applied_to(self, value: Value<'a>) -> Content<'a> {
        let (index, inserted, removed_count) = match self {
            Self::Replace(source) => return Content::Instead(source),
            Self::Insert(index, source) => (index, Some(source), 0),
            Self::Remove(index) => (index, None, 1),
        };
        let View::Elements(all) = value.view() else { unreachable!("the editor has checked") };
        let slice = |range| all.slice(range).expect("the editor has checked");
        let (before, after) = (slice(0..index), slice(index + removed_count..all.len()));
        let len = if inserted.is_some() { all.len() + 1 } else { all.len() - 1 };
        Content::Elements(len, Sequence::Spliced(before, inserted, after))
    }
}
